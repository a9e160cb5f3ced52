"""Knows what labels and messages mean. The words are data: `words.toml` here, and the user's `lexicon.toml`."""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.files import read_toml
from refrain.home import home
from refrain.lexicon.meaning import Meanings, Relation
from refrain.lexicon.text import fold, phrases

FORMAT = 1


class Lexicon:
    """Named lists of phrases, and ways to look for them in a text. `kind` is the name of a list in `words.toml`."""

    def __init__(self, lists: Mapping[str, list[str]]) -> None:
        self._lists = lists
        self._patterns: dict[tuple[str, bool], re.Pattern[str]] = {}

    @functools.cached_property
    def meanings(self) -> Meanings:
        return Meanings(self._lists)

    def warm_up(self) -> None:
        """Compiles the patterns that the first steps would otherwise wait for."""
        self.meanings.senses("")
        for kind in ("failure", "validation", "commit"):
            self._pattern(kind, "")

    def words(self, kind: str) -> list[str]:
        return self._lists[kind]

    def find(self, kind: str, text: str) -> str:
        """Gives the first phrase of that kind in the text, or ""."""
        match = self._pattern(kind, text).search(fold(text))
        return match[0] if match else ""

    def starts_with(self, kind: str, text: str) -> bool:
        return bool(self._pattern(kind, text).match(_trimmed(text)))

    def is_exactly(self, kind: str, text: str) -> bool:
        """Says whether the whole text is one phrase of that kind, apart from punctuation around it."""
        return bool(self._pattern(kind, text).fullmatch(_trimmed(text)))

    def signs_out(self, label: str) -> bool:
        return self.meanings.compare("sign out", label) is Relation.SAME

    def without(self, kind: str, text: str) -> str:
        """Gives the folded text with every phrase of that kind blanked out."""
        return self._pattern(kind, text).sub(" ", fold(text))

    def _pattern(self, kind: str, text: str) -> re.Pattern[str]:
        key = kind, text.isascii()
        if key not in self._patterns:
            self._patterns[key] = phrases(self._lists[kind], for_ascii=text.isascii())
        return self._patterns[key]


def _trimmed(text: str) -> str:
    return re.sub(r"^\W+|\W+$", "", fold(text)) or fold(text)


@functools.cache
def _shipped() -> dict[str, Any]:
    return read_toml(Path(__file__).with_name("words.toml"), FORMAT)


def load_lexicon() -> Lexicon:
    """Loads the shipped words, and adds those of `lexicon.toml` under REFRAIN_HOME to each list."""
    path = Path(home(), "lexicon.toml")
    lists = {kind: list(words) for kind, words in _shipped().items() if kind != "format"}
    for kind, words in read_toml(path, FORMAT).items():
        if kind == "format":
            continue
        if kind not in lists:
            raise RefrainError(Code.INVALID_INPUT, f'{path}: there is no list "{kind}".', did_you_mean(kind, lists))
        if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
            raise RefrainError(Code.INVALID_INPUT, f'{path}: "{kind}" is not a list of texts.', 'Write ["a", "b"].')
        lists[kind] += words
    return Lexicon(lists)
