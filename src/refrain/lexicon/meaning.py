"""Compares two labels by meaning: the same in other words, the opposite, a wider command, or something else."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterable
from enum import StrEnum

from refrain.lexicon.phrase_set import PhraseSet
from refrain.lexicon.text import CJK, fold

NOT = "<not>"
_WORD = re.compile(rf"[{CJK}]|\d+(?:[.,]\d+)*|[^\W\d_{CJK}]+(?:'[st])?[+#]*")
_NEGATING_PREFIXES = ("un", "dis", "de", "non", "in")


class Relation(StrEnum):
    SAME = "says the same"
    FULLER = "adds or drops only what the page is about"
    PARTIAL = "adds or drops other words"
    UNRELATED = "says something else"
    OTHER = "means something else"
    WIDER = "changes what it applies to"
    OPPOSITE = "says the opposite"

    @property
    def is_a_veto(self) -> bool:
        return self in (Relation.OTHER, Relation.WIDER, Relation.OPPOSITE)


class Meanings:
    """Maps words to senses. A sense stands for a set of synonyms, such as "delete", "remove" and "删除"."""

    def __init__(self, words: Callable[[str], list[str]], english: Callable[[str], list[str]]) -> None:
        """`words` gives a list of the lexicon by its name, and `english` gives its English part."""
        self.senses = functools.lru_cache(maxsize=20_000)(self._senses)
        self._meaning: dict[str, str] = {}
        self.actions, self.things = self._add_meanings(words("actions")), self._add_meanings(words("things"))
        self._meaning |= {fold(word): NOT for word in words("negations")}
        self._meaning |= {fold(word): "" for word in words("fillers") if fold(word) not in self._meaning}
        self._meaning |= {fold(word): fold(word) for word in words("scope") if fold(word) not in self._meaning}
        self._phrases = PhraseSet(word for word in self._meaning if word != "+")
        self.nouns = self.things - {
            sense for word in (*english("done"), *english("scope")) for sense in self.senses(word)
        }
        self._english = {word for line in (*english("actions"), *english("things")) for word in _synonyms(line)}
        self.scope = {self._meaning[fold(word)] for word in words("scope")}
        self._opposites = {
            frozenset(sense for side in _synonyms(line) for sense in self.senses(side) or [side])
            for line in words("opposites")
        }
        self._need_their_object = {sense for word in words("need_their_object") for sense in self.senses(word)}

    def _senses(self, text: str) -> tuple[str, ...]:
        """Gives the senses of a text in order, without punctuation and filler words."""
        text = re.sub(r"\b((?:[a-z]\.){2,})", lambda initials: initials[0].replace(".", ""), fold(text))
        text = re.sub(r"(?<=\w) \+ (?=\w)", " & ", text)
        senses: list[str] = []
        position = 0
        for start, end in self._phrases.spans(text):
            senses += [*map(self._sense, _WORD.findall(text, position, start)), self._meaning[text[start:end]]]
            position = end
        senses += map(self._sense, _WORD.findall(text, position))
        return tuple(filter(None, senses))

    def knows(self, text: str) -> bool:
        return any(sense in self.actions or sense in self.things for sense in self.senses(text))

    def is_generic(self, text: str) -> bool:
        """Whether it is made of an interface's own words alone, and so names no record."""
        senses = self.senses(text)
        return bool(senses) and all(sense in self.actions or sense in self.things for sense in senses)

    def is_foreign(self, text: str) -> bool:
        """Whether it is one of the lexicon's words from a language other than English."""
        sense = self._meaning.get(fold(text))
        return (sense in self.actions or sense in self.things) and fold(text) not in self._english

    def compare(self, then: str, now: str, context: Iterable[str] = ()) -> Relation:
        """Says how a label has changed. `context` holds what the page is about, such as its headings."""
        old, new = self._label(then), self._label(now)
        if not old or not new:
            return Relation.SAME if fold(then) == fold(now) else Relation.UNRELATED
        dropped, added = set(old) - set(new), set(new) - set(old)
        changed = dropped | added
        if not changed:
            # "Transfer from A to B" is not "Transfer from B to A".
            is_reversed = {"from", "to"} & set(old) and list(dict.fromkeys(old)) != list(dict.fromkeys(new))
            return Relation.OPPOSITE if is_reversed else Relation.SAME
        has_opposites = len(changed) < 12 and any(self._opposed(one, other) for one in dropped for other in added)
        if NOT in changed or has_opposites:
            return Relation.OPPOSITE
        shared = set(old) & set(new)
        if changed & self.scope and shared:
            return Relation.WIDER
        if any(sense[0].isdigit() for sense in changed) and (shared or all(sense[0].isdigit() for sense in changed)):
            return Relation.OTHER
        if dropped and added:
            known = self.actions | self.things
            swaps_meaning = (dropped & known and added & known) or (shared and changed & self.actions)
            return Relation.OTHER if swaps_meaning else Relation.UNRELATED
        if changed & self.actions and shared & self.actions:
            return Relation.OTHER
        if shared <= self._need_their_object:
            return Relation.WIDER
        about = {sense for text in context for sense in self.senses(text)} - self.actions
        return Relation.FULLER if changed <= about else Relation.PARTIAL

    def is_no_translation(self, then: str, now: str) -> bool:
        """Whether `now` cannot be `then` in another language. Unknown words may stand for those that seem dropped."""
        relation = self.compare(then, now)
        added = set(self.senses(now)) - set(self.senses(then))
        known = self.actions | self.things | self.scope
        is_plain = any(sense in known or sense[0].isdigit() for sense in added) or not added
        return relation is Relation.OPPOSITE or (relation.is_a_veto and is_plain)

    def _label(self, text: str) -> tuple[str, ...]:
        senses = self.senses(text)
        # In "保存更改" and "Save change", the second verb is only the thing that is saved.
        return senses[:1] if senses[1:] == ("edit",) and senses[0] in ("save", "submit", "apply", "ok") else senses

    def _opposed(self, one: str, other: str) -> bool:
        undone = any(prefix + one == other or prefix + other == one for prefix in _NEGATING_PREFIXES)
        return undone or frozenset((one, other)) in self._opposites

    def _sense(self, word: str) -> str:
        word = word.removesuffix("'s")
        if word.endswith("ies"):
            singular = re.sub(r"(?<=[a-z]{2})ies$", "y", word)
        else:
            singular = re.sub(r"(?<=[a-z]{2}[^sui])s$", "", word)
        return self._meaning.get(singular, singular) if singular not in ("new", "change") else word

    def _add_meanings(self, lines: list[str]) -> set[str]:
        """Gives each line of synonyms one sense, and returns those senses."""
        meanings = set()
        for synonyms in map(_synonyms, lines):
            meaning = next(
                (self._meaning[word] for word in synonyms if word in self._meaning), synonyms[0] if synonyms else ""
            )
            self._meaning |= dict.fromkeys(synonyms, meaning)
            meanings.add(meaning)
        return meanings


def _synonyms(line: str) -> list[str]:
    return [word for word in map(fold, re.split("[,，]", line)) if word]
