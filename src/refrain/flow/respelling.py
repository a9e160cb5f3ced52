"""The ways in which a site spells a value, or a sentence about a count, when it gives them back."""

from __future__ import annotations

import functools
import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

from refrain.errors import RefrainError
from refrain.flow import dates, numbers
from refrain.lexicon.volatile import MOMENT

_LONGEST_VALUE = 300
_ELLIPSIS = re.compile(r" ?\[?(?:…|\.\.\.)\]?")
_SHORTEST_START = 4  # characters, of a value that is cut short
_NUMBER = re.compile(r"(?<![\w.,])(?<!\d-)-?\d+(?:[.,']\d+| \d{3}\b)*(?!\w|[.,-]\d)")
_COUNTER = r"(?:[ _-]?\(\d{1,4}\)|[ _-]\d{1,4}|(?<!\d)\d{1,4})"  # as in "report (2)", "report-1" and "Untitled3"
_EXTENSION = re.compile(r"(?<=\S)\.[a-z][a-z0-9]{0,5}$")
_SINGULAR_VERBS = {"have": "has", "were": "was", "are": "is", "sind": "ist", "ont": "a", "sont": "est"}
_ENDING = re.compile(r"(?<=[^\W\d]{3})(?:[aeiouyns]{1,3}|[аеиоыяьв]{1,2})$")


def plain(text: str) -> str:
    """Gives a text in which case, accents, and the kind of space make no difference."""
    bare = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return re.sub(r"\s+", " ", unicodedata.normalize("NFC", bare))


def replace_value(text: str, value: str, by: str, *, numbered: bool = False) -> str:
    """Puts `by` wherever the text has the value in any spelling: as a slug, cut short, or as the same number or day.

    With `numbered`, a file's name may also have gained the number of a duplicate.
    """
    if len(value) > _LONGEST_VALUE:
        return _replace_cut(text, value, by)
    if amounts := numbers.readings(value):
        return _NUMBER.sub(lambda found: by if numbers.readings(found[0]) & amounts else found[0], text)
    if MOMENT.fullmatch(value) and (day := _day(value)):
        return MOMENT.sub(lambda found: by if _day(found[0]) == day else found[0], text)
    return _replace_cut(_replace_words(text, value, by, numbered=numbered), value, by)


def with_values_restored(text: str, values: Iterable[str], *, numbered: bool) -> str:
    """Gives the text as it would read if the site had repeated each value exactly."""
    ordered = sorted(set(filter(str.strip, values)), key=len, reverse=True)
    marks = {value: chr(0xF0000 + at) for at, value in enumerate(ordered)}  # so that no value is sought in another
    for value, mark in marks.items():
        text = replace_value(text, value, mark, numbered=numbered)
    return text.translate({ord(mark): value for value, mark in marks.items()})


def without_counters(text: str) -> str:
    """Gives "Untitled.md" for "Untitled3.md": the first of its kind had no number."""
    return re.sub(rf"(?<=[^\W\d]){_COUNTER}(?![\w-]|[.,]\d)", "", text)


def uninflected(text: str) -> str:
    """Gives the same for "1 entry was saved" and "1 entries were saved". The text must be `plain`."""

    def stem(word: re.Match[str]) -> str:
        return word[0] if word[0] == "been" else _ENDING.sub("", _SINGULAR_VERBS.get(word[0], word[0]))

    return re.sub(r"\b[^\W\d_]+\b", stem, text)


def _day(text: str) -> date | None:
    with suppress(RefrainError):
        return dates.day(text, date.today()) if re.search(r"\d{4}", text) else None
    return None


def _replace_words(text: str, value: str, by: str, *, numbered: bool) -> str:
    lowered = unicodedata.normalize("NFC", value).lower()
    extension = _EXTENSION.search(lowered)
    name = _words_regex(lowered[: extension.start()] if extension else lowered)
    if not name:
        return text
    if extension:
        name += (f"{_COUNTER}?" if numbered else "") + rf"[\W_]{extension[0][1:]}"
    # A slug loses the punctuation at a value's ends, and a text may keep it.
    before, after = (re.escape(re.findall(edge, lowered)[0]) for edge in (r"^[\W_]*", r"[\W_]*$"))
    start = r"(?<![a-z0-9])" if re.match(r"[\W_]*[a-z0-9]", plain(lowered)) else ""
    end = r"(?![a-z0-9])" if re.search(r"[a-z0-9][\W_]*$", plain(lowered)) else ""
    return re.sub(f"(?:{before})?{start}{name}{end}(?:{after})?", lambda _: by, text, flags=re.IGNORECASE)


def _words_regex(value: str) -> str:
    """Its letters and digits, with any punctuation between its words. Two numbers never run together."""
    regex, last = "", ""
    for word in re.findall(r"[^\W_]+", value):
        if last:
            regex += r"[\W_]{1,5}" if last[-1].isdigit() and word[0].isdigit() else r"[\W_]{0,5}"
        regex, last = regex + "".join(map(_letter_regex, word)), word
    return regex


@functools.cache
def _letter_regex(letter: str) -> str:
    bare = re.escape(plain(letter))
    return bare if bare == letter else f"(?:{re.escape(letter)}|{bare}{'e?' if letter in 'äöü' else ''})"


def _replace_cut(text: str, value: str, by: str) -> str:
    """Finds "Quarterly rep…" and "Quarterly…2031.csv"."""
    whole = " ".join(value.split())
    for cut in reversed(list(_ELLIPSIS.finditer(text))):
        before, after = text[: cut.start()], text[cut.end() :]
        sizes = range(min(len(whole), len(before)), _SHORTEST_START - 1, -1)
        head = next((size for size in sizes if before[-size:].lower() == whole[:size].lower()), 0)
        if head and not re.search("[A-Za-z0-9]$", before[:-head]):
            sizes = range(min(len(whole) - head, len(after)), 1, -1)
            tail = next((size for size in sizes if after[:size].lower() == whole[-size:].lower()), 0)
            text = before[:-head] + by + after[tail:]
    return text
