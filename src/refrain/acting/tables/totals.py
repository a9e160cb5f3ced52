"""A lone number beside a table, such as "240 results". It is known for the total once a recording had as many rows."""

from __future__ import annotations

import re
from collections.abc import Iterator

from refrain.acting.tables.extent import NUMBER
from refrain.lexicon import Lexicon
from refrain.surfaces.table import NearbyText, Table

_WORD = re.compile(r"[^\W\d_]+")
_LONGEST = 80


def total_wording(page: Table, rows: int, lexicon: Lexicon) -> str:
    """Gives the words beside a number that equals the rows, as "# results", or else "". Much is 0 or 1 by chance."""
    equal = [(len(text), wording) for wording, number, text in _lone_numbers(page, lexicon) if number == rows > 1]
    return min(equal)[1] if equal else ""


def unmet_total(page: Table, rows: int, wording: str, lexicon: Lexicon) -> str:
    """Quotes the text of that wording if it says that there are more rows, or gives ""."""
    found = [(number, len(text), text) for each, number, text in _lone_numbers(page, lexicon) if each == wording]
    return f'"{min(found)[2]}"' if found and min(found)[0] > rows else ""


def _lone_numbers(page: Table, lexicon: Lexicon) -> Iterator[tuple[str, int, str]]:
    for text in page.surroundings.texts:
        parts = NUMBER.split(text.text)
        if len(parts) == 3 and _may_be_a_total(text, parts[0].strip(), lexicon):
            before, after = _WORD.findall(parts[0])[-1:], _WORD.findall(parts[2])[:1]
            if before or after:
                yield " ".join([*before, "#", *after]).casefold(), int(re.sub(r"\D", "", parts[1])), text.text


def _may_be_a_total(text: NearbyText, before: str, lexicon: Lexicon) -> bool:
    """ "Top 10", "Last 7 days" and "10 per page" stay as they are when there are fewer rows."""
    if text.in_control or len(text.text) > _LONGEST or re.search(r"[$€£¥%]", text.text):
        return False
    is_worded_so = not before or before[-1] in ":：(（[" or bool(lexicon.find("totals", text.text))
    return is_worded_so and not lexicon.find("pages", text.text)
