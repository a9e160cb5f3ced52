"""Finds any of many phrases in a text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from refrain.lexicon.text import CJK, has_cjk, touches_a_word

_HANGUL = re.compile("[\uac00-\ud7af]")
_TOKEN = re.compile(rf"[^\W{CJK}]+|\S")


class PhraseSet:
    """Matches whole words, except in scripts with no spaces. Phrases and texts must be folded already.

    Phrases are looked up by their first word, since a regex of thousands takes too long to compile at every start.
    """

    def __init__(self, phrases: Iterable[str]) -> None:
        self._by_first_word: dict[str, list[str]] = {}
        self._all = frozenset(filter(None, phrases))
        for phrase in sorted(self._all, key=len, reverse=True):
            if first := _TOKEN.match(phrase):
                self._by_first_word.setdefault(first[0], []).append(phrase)

    def __contains__(self, text: str) -> bool:
        return text in self._all

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Yields where each phrase starts and ends, from the left. Of two that overlap, the first and longest wins."""
        end = 0
        for token in _TOKEN.finditer(text):
            start = token.start()
            for phrase in self._by_first_word.get(token[0], ()) if start >= end else ():
                if text.startswith(phrase, start) and _stands_alone(text, start, start + len(phrase)):
                    end = start + len(phrase)
                    yield start, end
                    break

    def blanked(self, text: str) -> str:
        """Gives the text with a space in place of each phrase."""
        for start, end in reversed(list(self.spans(text))):
            text = f"{text[:start]} {text[end:]}"
        return text


def _stands_alone(text: str, start: int, end: int) -> bool:
    if end == start + 1 and _HANGUL.match(text, start):  # one Korean syllable is part of too many words
        return not (_HANGUL.match(text, end) or (start > 0 and _HANGUL.match(text, start - 1)))
    return not touches_a_word(text, start, end) or has_cjk(text[start:end])
