"""Blanks out of a label or an address whatever the fence cannot tell apart, so that one verdict serves for many."""

from __future__ import annotations

import functools
import re
from urllib.parse import unquote, unquote_plus

from refrain.lexicon import Lexicon, shipped_languages
from refrain.lexicon.text import CJK, fold
from refrain.policy import Policy

_WORD = re.compile(rf"[^\W\d_{CJK}]+|[\u3400-\u9fff]")
_ORIGIN = re.compile(r"(?:\w+://)?[^/]*")
_HOST_OR_ID = re.compile(r"(://[^/]*)|[0-9]{3,}")
_QUERY_VALUE = re.compile(r"(?<==)[^&#]+")


class Outlines:
    """The fence knows only the words of the lexicon and of its rules, and only the long numbers that a rule has."""

    def __init__(self, policy: Policy, lexicon: Lexicon) -> None:
        rules = (*policy.forbid, *policy.confirm, *policy.allow)
        ruled = fold(" ".join(text for rule in rules for text in (rule.label, rule.url, rule.request)))
        self._lexicon, self._ruled_words = lexicon, set(_WORD.findall(ruled))
        self._ruled_numbers = set(re.findall(r"[0-9]+", re.sub(r"://[^/ ]*", "", ruled)))
        self._word = functools.cache(self._outline_of_word)

    def of_text(self, text: str) -> str:
        """Keeps every word. Hosts also keep their numbers."""
        if any(number in text for number in self._ruled_numbers):
            return text
        return _HOST_OR_ID.sub(lambda found: found[1] or "0" * len(found[0]), text)

    def of_label(self, label: str) -> str:
        return self.of_text(_WORD.sub(lambda word: self._word(word[0]), fold(label)))

    def of_address(self, address: str) -> str:
        """The origin stays, and so do the keys of a query, since the fence has its own names for some of those."""
        if not address.startswith(("/", "http://", "https://")):
            return address
        page, mark, query = address.partition("?")
        query = query and _QUERY_VALUE.sub(lambda value: self.of_label(unquote_plus(value[0])), query)
        origin = origin_in(page)
        path = page.removeprefix(origin)
        # Rules see a path both as it is sent and as it reads.
        read = self.of_label(unquote(path)) if "%" in path else ""
        return f"{origin}{self.of_label(path)} {read}{mark}{query}"

    def _outline_of_word(self, word: str) -> str:
        # The lexicon also knows its words in the plural, and a rule with a wildcard may match part of a word.
        is_known = not self._vocabulary.isdisjoint((word, word.removesuffix("s"), re.sub("ies$", "y", word)))
        return word if is_known or any(part in word for part in self._ruled_words) else "\0"

    @functools.cached_property
    def _vocabulary(self) -> set[str]:
        kinds = (kind for kind in shipped_languages()["en"] if kind != "format")
        return set(_WORD.findall(fold(" ".join(phrase for kind in kinds for phrase in self._lexicon.words(kind)))))


def origin_in(address: str) -> str:
    """Gives an address up to the end of its host, which needs no scheme before it."""
    return origin[0] if (origin := _ORIGIN.match(address)) else ""
