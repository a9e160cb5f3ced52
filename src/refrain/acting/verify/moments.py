"""Whether two texts name the same date or time, however a page spells it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date, time

from refrain.errors import RefrainError
from refrain.flow import dates
from refrain.flow.clock import Clock, around_clock, on_24_hours, without_half
from refrain.flow.date_words import ENGLISH, MONTHS
from refrain.lexicon.text import fold, has_cjk
from refrain.surfaces.control_state import Locale

_LONGEST = 80  # characters
_WORD = re.compile(r"[^\s\d.,:;/()'_+\-–]+")
_ENGLISH = {"t", "z", "utc", "at", *ENGLISH.fillers}
_BARE_CLOCK = re.compile(r"(\d\d?)(?:[.,]?(\d\d))?")

Day = tuple[int | None, int, int | None]  # the year and the day of the month may be left out


@dataclass(frozen=True)
class _Written:
    """A text taken apart, before any order is given to its numbers."""

    numbers: tuple[str, ...]
    month: int  # 0 unless it is named
    clock: Clock | None
    dotted: bool
    strange: frozenset[str]  # its words that belong to no date


@dataclass(frozen=True)
class Moment:
    day: date | None
    clock: time | None


def moment_of(text: str, locale: Locale) -> Moment | None:
    """A whole date, a time, or both. Raises ValueError for one that does not exist, such as 30 February."""
    written = _taken_apart(text, locale)
    if written is None or written.strange:
        written = _taken_apart(_spelled_out(text, locale), locale)
    if written is None:
        return None
    clock = time(*written.clock) if written.clock else None
    if not written.numbers:
        return Moment(None, clock) if clock else None
    year, month, day = _read(written, locale.date_order or "ymd") or (None, 0, None)
    return Moment(date(year, month, day), clock) if year and year >= 100 and day else None


def half_of_day(text: str, locale: Locale) -> str:
    """Gives "am" or "pm" for the page's word for it, and "" for any other."""
    return _without_half(fold(text), locale)[1]


def is_moment(text: str, locale: Locale) -> bool:
    """Whether it plainly is a date or a time. That includes a day which its month does not have."""
    written = _taken_apart(text, locale)
    if written is None or written.strange:
        return False
    is_whole = len(written.numbers) == 3 or bool(written.month)
    return bool(written.clock) or (is_whole and any(_day(written, order) for order in dates.ORDERS))


def same_moment(wanted: str, shown: str, locale: Locale) -> bool:
    given, found = _taken_apart(wanted, locale), _taken_apart(shown, locale)
    if found is None or not (is_moment(wanted, locale) or _has_parts(found)):
        return False
    if found.clock and not found.numbers and (bare := _bare_clock(wanted, locale)):
        return bare == found.clock
    if given and given.clock and not given.numbers and not found.clock:
        return given.clock == _bare_clock(shown, locale)
    if given is None or given.strange != found.strange:
        given = _taken_apart(_spelled_out(wanted, locale), locale)
    if given is None or given.strange != found.strange:
        return False
    if given.clock and given.clock != (found.clock or (0, 0, 0)):
        return False
    if not given.numbers:
        return bool(given.clock) and not found.numbers
    # Both are read in one order, so that a day and a month that changed places never pass.
    orders = [locale.date_order] if locale.date_order else dates.ORDERS
    return any(_same_day(_read(given, order), _read(found, order)) for order in orders)


def _has_parts(written: _Written) -> bool:
    """Whether it is more than a number with a mark in it."""
    is_a_month = len(written.numbers) == 2 and not written.dotted and 4 in map(len, written.numbers)
    return bool(written.clock or written.month) or len(written.numbers) == 3 or is_a_month


def _taken_apart(text: str, locale: Locale) -> _Written | None:
    if len(text) > _LONGEST or not re.search(r"\d", text):
        return None
    text, half = _without_half(fold(text), locale)
    before, clock, after = around_clock(text, half)
    text = f"{before} {after}"
    numbers, month, strange = tuple(re.findall(r"\d+", text)), 0, set()
    fillers = _ENGLISH | _words_of(locale.words)
    for filler in sorted((each for each in fillers if has_cjk(each[0])), key=len, reverse=True):
        text = text.replace(filler, " ")
    for word in _WORD.findall(text):
        named = _month_named(word, locale, loosely=word not in fillers)
        if not named and word[0] in fillers and not word.isascii():  # Hebrew joins "in" to the month
            named = _month_named(word[1:], locale, loosely=False)
        if named and len(numbers) < 3 and not (month and word in fillers):  # Spanish "mar" is also Tuesday
            month = named
        elif word not in fillers:
            strange.add(word)
    return _Written(numbers, month, clock, bool(re.search(r"\d\. ?\d", text)), frozenset(strange))


def _words_of(phrases: tuple[str, ...]) -> set[str]:
    return {word for phrase in phrases for word in _WORD.findall(fold(phrase))}


def _without_half(text: str, locale: Locale) -> tuple[str, str]:
    return without_half(text, list(map(fold, locale.morning)), list(map(fold, locale.afternoon)))


def _bare_clock(text: str, locale: Locale) -> Clock | None:
    """Reads the short forms that time fields take: 9, 930, 9.30, 2pm."""
    text, half = _without_half(fold(text), locale)
    parts = _BARE_CLOCK.fullmatch(text.strip())
    return (on_24_hours(int(parts[1]), half), int(parts[2] or 0), 0) if parts else None


def _month_named(word: str, locale: Locale, *, loosely: bool) -> int:
    names = [(fold(name).rstrip("."), n) for n, own in enumerate(locale.months, 1) for name in own]
    names += [(name.lower()[:cut], n) for n, name in enumerate(MONTHS, 1) for cut in (3, None)]
    fits = {n for name, n in names if name == word}
    if not fits and loosely and len(word) >= 3:  # libraries have their own short forms: Sept, Mrz
        shortened = re.compile(".*".join(map(re.escape, word)))
        fits = {n for name, n in names if shortened.match(name)}
    return fits.pop() if len(fits) == 1 else 0


def _spelled_out(text: str, locale: Locale) -> str:
    """Some date fields take words such as "tomorrow"."""
    try:
        return dates.day(text, date.fromisoformat(locale.today)).isoformat() if locale.today else ""
    except RefrainError:
        return ""


def _read(written: _Written, order: str) -> Day | None:
    """In the page's order, unless the text itself allows only another."""
    if written.dotted and order == "mdy":  # nobody puts the month first between dots
        order = "dmy"
    if found := _day(written, order):
        return found
    others = {each for other in ("dmy", "mdy") if (each := _day(written, other))}
    if not others:
        return _day(written, "ymd")
    return others.pop() if len(others) == 1 else None


def _day(written: _Written, order: str) -> Day | None:
    numbers = list(written.numbers)
    if len(numbers) == 1 and not written.month and len(numbers[0]) in (6, 8):
        widths = (2 if part != "y" else len(numbers[0]) - 4 for part in order)
        parts = re.fullmatch("".join(f"(.{{{width}}})" for width in widths), numbers[0])
        numbers = list(parts.groups()) if parts else []
    if written.month:
        order = order.replace("m", "")
    elif len(numbers) == 3 and len(numbers[0]) == 4:
        order = "ymd"
    if len(numbers) == len(order) - 1:  # a month of a year, or a day with no year
        order = order.replace("d" if 4 in map(len, numbers) else "y", "")
    if len(order) == 2 and "y" in order and len(numbers) == 2 and 4 in map(len, numbers):
        order = "y" + order.replace("y", "") if len(numbers[0]) == 4 else order.replace("y", "") + "y"
    if len(numbers) != len(order):
        return None
    named = dict(zip(order, numbers, strict=True))
    if len(named.get("y", "00")) not in (2, 4) or len(named.get("d", "") + named.get("m", "")) > 4:
        return None
    year, day = (int(named[part]) if part in named else None for part in "yd")
    year = year and dates.gregorian(year)
    month = written.month or int(named["m"])
    is_possible = 1 <= month <= 12 and (day is None or 1 <= day <= 31) and not (year and 100 <= year < 1800)
    return (year, month, day) if is_possible else None


def _same_day(given: Day | None, found: Day | None) -> bool:
    if given is None or found is None or given[1:] != found[1:]:
        return False
    if given[0] is None or found[0] is None:
        return True
    return given[0] == found[0] or (min(given[0], found[0]) < 100 and given[0] % 100 == found[0] % 100)
