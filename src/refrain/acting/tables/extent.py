"""Reads what a page shows about the size of a table: its counts, its page numbers and its buttons.

A count is known by its arithmetic, in any language: "1-25 of 240" is one only beside 25 rows.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from refrain.lexicon import Lexicon
from refrain.surfaces.table import NearbyControl, NearbyText, NumberRun, Table

NUMBER = re.compile(r"(\d{1,3}(?:[,.'’\s]\d{3})+(?!\d)|\d+)")
_ARROWS = set(">›»→▶▸❯")
_YEARS = range(1990, 2100)
_MOST_NUMBERS = 6


@dataclass(frozen=True)
class Extent:
    """Each text is a sign that there is more, in words for a message."""

    count: str = ""  # a count of rows or pages
    markup: str = ""  # aria-rowcount or aria-setsize
    columns: str = ""  # aria-colcount
    numbered: str = ""  # a later page's number
    link: str = ""  # a control that is marked as the next
    button: str = ""  # a control that is only worded like a pager's
    selector: str = ""  # of such a control, for a hint
    is_last: bool = False  # something shows that this is the last page

    @property
    def stated(self) -> str:
        return self.count or self.markup

    @property
    def offered(self) -> str:
        return self.numbered or self.link or self.button


def extent_of(page: Table, lexicon: Lexicon, *, rows_read: int, pages_read: int) -> Extent:
    """`page` is the last one that was read. The two numbers include it."""
    around = page.surroundings
    ranges = _ranges(page)
    shares = [(text, *found) for text in around.texts for found in _shares(text, lexicon, rows_read, pages_read)]
    counts = [(text, total > rows_read + len(page.remarks) * pages_read) for text, total in ranges]
    counts = counts or [(text, part < whole) for text, part, whole in shares]
    stating = sorted((text.text for text, is_short in counts if is_short), key=len)
    runs = [found for run in around.runs if (found := _place_in(run, pages_read))]
    turners = [control for control in around.controls if _turns(control, lexicon)]
    enabled = [control for control in turners if control.is_enabled]
    numbered = [f"a link to page {current + 1}" for current, has_next in runs if has_next]
    links = [_named(control) for control in enabled if control.says_next]
    accounted = rows_read + len(page.remarks) + page.footers
    width = max(map(len, [page.columns, *page.rows]))
    ends = [bool(counts), bool(runs) and not any(has_next for _, has_next in runs), bool(turners) and not enabled]
    return Extent(
        count=f'"{stating[0]}"' if stating else "",
        markup=f"that it has {page.declared_rows:,} rows" if page.declared_rows > accounted else "",
        columns=f"that it has {page.declared_columns:,} columns" if page.declared_columns > width > 0 else "",
        numbered=numbered[0] if numbered else "",
        link=links[0] if links else "",
        button=_named(enabled[0]) if enabled else "",
        selector=_selector(enabled),
        is_last=not stating and (any(ends) or len(page.rows) < page.declared_rows <= accounted),
    )


def stated_total(page: Table) -> int:
    """Gives the 240 of "1-25 of 240" beside the page, or else 0."""
    return next((total for _, total in _ranges(page)), 0)


def _ranges(page: Table) -> list[tuple[NearbyText, int]]:
    sizes = {len(page.records), len(page.records) + len(page.remarks)}
    return [(text, total) for text in page.surroundings.texts if (total := _total_of_range(text, sizes))]


def _numbers(text: str) -> tuple[list[int], list[str]]:
    """Gives a text's numbers and what is between them; nothing for a date, a time or an amount."""
    parts = NUMBER.split(text)
    written, between = parts[1::2], [part.strip() for part in parts[2:-1:2]]
    if len(written) > _MOST_NUMBERS:
        return [], []
    return [-1 if re.match(r"0\d", each) else int(re.sub(r"\D", "", each)) for each in written], between


def _total_of_range(text: NearbyText, sizes: set[int]) -> int:
    """Gives the 240 of "1-25 of 240" or "240件中 1～25件", or else 0. `sizes` are how many rows the range may have."""
    numbers, between = _numbers(text.text)
    for at, (first, last) in enumerate(pairwise(numbers)):
        if first < 0 or last - first + 1 not in sizes - {0} or between[at] in ("", ".", ",", ":", "/"):
            continue
        after = [(numbers[at + 2], between[at + 1])] if at + 2 < len(numbers) else []
        before = [(numbers[at - 1], between[at - 1])] if at else []
        for total, joint in after + before:
            is_a_year = total in _YEARS and last <= 31 and not text.in_pager and first > 1
            if total >= last and joint not in ("", ".", ":", between[at]) and not is_a_year:
                return total
    return 0


def _shares(text: NearbyText, lexicon: Lexicon, rows_read: int, pages_read: int) -> Iterator[tuple[int, int]]:
    """Yields the two numbers of "Page 2 of 10" or "25 of 240", where the first is as many as were read."""
    numbers, between = _numbers(text.text)
    if len(numbers) != 2 or between[0] in ("", ".", ",", ":", "-", "–") or len(between[0]) > 16:
        return
    is_about_pages = text.in_pager or bool(lexicon.find("pages", text.text))
    # Any text may begin with 1, or with a small number that happens to be that of the rows.
    is_of_pages = is_about_pages or pages_read > 1
    is_of_rows = rows_read > 0 and (is_about_pages or rows_read >= 5) and not re.search(r"[$€£¥%]", text.text)
    part, whole = sorted(numbers) if is_about_pages and between[0] != "/" else numbers
    if part <= whole and ((is_of_pages and part == pages_read) or (is_of_rows and part == rows_read)):
        yield part, whole


def _place_in(run: NumberRun, pages_read: int) -> tuple[int, bool] | None:
    """Gives the current page of a numbered pager, and whether one follows it."""
    others = {each.number for each in run.numbers if not each.is_current}
    marked = [each.number for each in run.numbers if each.is_current and others & {each.number - 1, each.number + 1}]
    if pages_read in marked or (not marked and run.in_pager and pages_read in others):
        return pages_read, pages_read + 1 in others
    return (marked[0], marked[0] + 1 in others) if marked and run.in_pager else None


def _turns(control: NearbyControl, lexicon: Lexicon) -> bool:
    name = control.name.strip()
    is_arrow = bool(name) and set(name) <= _ARROWS and control.in_pager
    return control.says_next or is_arrow or lexicon.is_exactly("next_page", name)


def _named(control: NearbyControl) -> str:
    return f'the control "{control.name}"' if control.name else "a control for the next page"


def _selector(controls: list[NearbyControl]) -> str:
    named = [each for each in controls if each.role and each.name and not {*each.name} & {*"\"'\\"}]
    return f'role={named[0].role}[name="{named[0].name}"]' if named else ""
