"""Knows what labels and messages mean. The words are data: the files in `languages/`, and the user's `lexicon.toml`."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.files import read_toml
from refrain.home import home
from refrain.lexicon.meaning import Meanings, Relation
from refrain.lexicon.phrase_set import PhraseSet
from refrain.lexicon.text import fold

FORMAT = 1
_USED_BY_MOST_STEPS = ("failure", "validation", "commit", "irreversible", "harmless", "changes", "creates", "assent")
_POLITE_ENDING = re.compile("(?:する|します|しました|하기|합니다|하세요)$")  # after a Japanese or Korean verb


class Lexicon:
    """Named lists of phrases, and ways to look for them in a text. `kind` is the name of a list in `en.toml`."""

    def __init__(self, languages: Mapping[str, Mapping[str, Any]]) -> None:
        """`languages` holds what each file says, by its language's tag. English comes first."""
        self._languages = languages
        self._sets: dict[tuple[str, bool], PhraseSet] = {}

    @functools.cached_property
    def meanings(self) -> Meanings:
        return Meanings(self.words, lambda kind: self._languages["en"][kind])

    @functools.cached_property
    def shipped(self) -> Lexicon:
        """The same without the user's words."""
        languages = {name: lists for name, lists in self._languages.items() if name != "user"}
        return Lexicon(languages) if self._languages.get("user") else self

    def warm_up(self) -> None:
        """Prepares the lists that the first steps would otherwise wait for."""
        self.meanings.senses("")
        for kind in _USED_BY_MOST_STEPS:
            self._set(kind)

    def words(self, kind: str) -> list[str]:
        english = self._languages["en"]
        others = (lists.get(kind, ()) for lists in self._languages.values() if lists is not english)
        return [*english[kind], *itertools.chain(*others), *(self.words("changes") if kind == "acts" else ())]

    def find(self, kind: str, text: str) -> str:
        """Gives the first phrase of that kind in the text, or ""."""
        text = fold(text)
        start, end = next(self._set(kind).spans(text), (0, 0))
        return text[start:end]

    def starts_with(self, kind: str, text: str) -> bool:
        """Says whether a phrase of that kind leads the text. In a language that puts its verb last, it may end it."""
        text = _trimmed(text)
        if any(start == 0 for start, _ in self._set(kind).spans(text)):
            return True
        ends = len(text), len(_POLITE_ENDING.sub("", text))
        return any(end in ends for _, end in self._set(kind, verb_last=True).spans(text))

    def is_exactly(self, kind: str, text: str) -> bool:
        """Says whether the whole text is one phrase of that kind, apart from punctuation around it."""
        text = _trimmed(text)
        return text in self._set(kind) or _POLITE_ENDING.sub("", text) in self._set(kind)

    def signs_out(self, label: str) -> bool:
        return self.meanings.compare("sign out", label) is Relation.SAME

    def without(self, kind: str, text: str) -> str:
        """Gives the folded text with every phrase of that kind blanked out."""
        return self._set(kind).blanked(fold(text))

    def without_false_friends(self, text: str, language: str) -> str:
        """Gives the folded text without the words that are harmless in that language, such as "de" or "pt-BR"."""
        lists = self._languages.get(language.partition("-")[0].lower(), {})
        return PhraseSet(map(fold, lists.get("false_friends", ()))).blanked(fold(text))

    def _set(self, kind: str, *, verb_last: bool = False) -> PhraseSet:
        if (kind, verb_last) not in self._sets:
            files = [lists for lists in self._languages.values() if lists.get("verb_last")]
            words = [word for lists in files for word in lists.get(kind, ())] if verb_last else self.words(kind)
            self._sets[kind, verb_last] = PhraseSet(map(fold, words))
        return self._sets[kind, verb_last]


@functools.lru_cache(maxsize=1024)
def _trimmed(text: str) -> str:
    return re.sub(r"^\W+|\W+$", "", fold(text)) or fold(text)


@functools.cache
def shipped_languages() -> dict[str, dict[str, Any]]:
    """Gives what each file of `languages/` says, by its name. English comes first."""
    paths = sorted(Path(__file__).with_name("languages").glob("*.toml"), key=lambda path: (path.stem != "en", path))
    return {path.stem: read_toml(path, FORMAT) for path in paths}


def load_lexicon() -> Lexicon:
    """Loads the shipped words, and adds those of `lexicon.toml` under REFRAIN_HOME to each list."""
    path = Path(home(), "lexicon.toml")
    kinds = [kind for kind in shipped_languages()["en"] if kind != "format"]
    own = {kind: words for kind, words in read_toml(path, FORMAT).items() if kind != "format"}
    for kind, words in own.items():
        if kind not in kinds:
            raise RefrainError(Code.INVALID_INPUT, f'{path}: there is no list "{kind}".', did_you_mean(kind, kinds))
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise RefrainError(Code.INVALID_INPUT, f'{path}: "{kind}" is not a list of texts.', 'Write ["a", "b"].')
    return Lexicon({**shipped_languages(), "user": own})
