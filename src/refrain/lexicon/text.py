"""Normalises the texts of pages, so that they compare equal however they are typeset."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterable

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
# A class with those ranges takes 3 ms to compile. Keep it out of patterns that are made for each value.
_IN_CJK = re.compile(f"[{CJK}]")
_INVISIBLE = re.compile("[\u00ad\u200b\u200e\u200f\u2060\ufeff\ue000-\uf8ff]")  # the last range holds icon fonts
_LABEL_MARKS = re.compile(r"^[*＊\s]+|(?:[:：*＊…\s]|\.\.\.)+$")


def squeeze(text: str) -> str:
    """Collapses white space, and drops invisible characters."""
    return " ".join(_INVISIBLE.sub("", text).split())


@functools.lru_cache(maxsize=8192)
def fold(text: str) -> str:
    """Gives a text in which white space, case and character width make no difference."""
    if text.isascii():
        return " ".join(text.lower().split())
    text = squeeze(unicodedata.normalize("NFKC", text)).casefold().replace("’", "'")
    if not has_cjk(text):
        return text
    return re.sub(r"(?<=(.)) (?=(.))", lambda gap: "" if all(map(has_cjk, gap.groups())) else " ", text)


def has_cjk(text: str) -> bool:
    return _IN_CJK.search(text) is not None


def touches_a_word(text: str, start: int, end: int) -> bool:
    """Whether a letter, a digit or an underscore stands beside this part. In a script with no spaces, none counts."""
    beside = text[max(start - 1, 0) : start] + text[end : end + 1]
    return any(each == "_" or _is_spaced_letter(each) for each in beside)


def _is_spaced_letter(character: str) -> bool:
    """Whether it is a letter or a digit of a script that puts spaces between words."""
    return character.isalnum() and not has_cjk(character)


def tidy(label: str) -> str:
    """Drops a label's colon, its ellipsis, and the star that marks a required field."""
    label = squeeze(label)
    return _LABEL_MARKS.sub("", label) or label


def same_label(one: str, other: str) -> bool:
    return fold(tidy(one)) == fold(tidy(other))


def snake_case(label: str) -> str:
    spaced = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", unicodedata.normalize("NFKC", label))
    return re.sub(r"[\W_]+", "_", spaced).strip("_").lower()


def path_words(url: str) -> str:
    """Gives the words of an address after its host."""
    return re.sub(r"[\W_]+", " ", re.sub(r"^\w+://[^/]*", "", url)).strip()


def is_a_sentence(text: str) -> bool:
    """Whether it has letters and a full stop. One that trails off, as "Saving..." does, is not over."""
    return bool(re.search(r"[^\W\d].*(?<!\.)[.!。！]$", text))


def shorten(text: str, limit: int) -> str:
    text = squeeze(text)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def has_words(text: str, part: str) -> bool:
    """Whether `part` is in the text without cutting through a word or a number, as "inv-1" would in "inv-12"."""
    text, part = fold(text), fold(part)

    def cuts(at: int) -> bool:
        return 0 < at < len(text) and _is_spaced_letter(text[at - 1]) and _is_spaced_letter(text[at])

    start = text.find(part)
    while start >= 0 and (cuts(start) or cuts(start + len(part))):
        start = text.find(part, start + 1)
    return start >= 0


def phrases(words: Iterable[str]) -> re.Pattern[str]:
    """Gives a regex for any of the words, longest first. It matches whole words, except in scripts with no spaces."""
    ordered = sorted(filter(None, map(fold, words)), key=len, reverse=True)
    unspaced = [re.escape(word) for word in ordered if has_cjk(word)]
    spaced = "|".join(re.escape(word) for word in ordered if not has_cjk(word)) or "(?!)"
    return re.compile("|".join([*unspaced, rf"(?<![^\W{CJK}])(?:{spaced})(?![^\W{CJK}])"]))
