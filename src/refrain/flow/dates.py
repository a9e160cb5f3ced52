"""Reads dates as people write them, and formats them. Nothing here depends on the clock, platform or locale."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from datetime import date, timedelta

from refrain.errors import Code, RefrainError

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")

_MONTH = {name.lower()[:cut]: n for n, name in enumerate(MONTHS, 1) for cut in (3, None)} | {"sept": 9}
_WEEKDAY = {name.lower()[:cut]: n for n, name in enumerate(WEEKDAYS) for cut in (3, None)} | {"tues": 1, "thurs": 3}
_MONTHS_IN = {"month": 1, "quarter": 3, "year": 12}
_DAYS_AWAY = {
    "today": 0,
    "yesterday": -1,
    "tomorrow": 1,
    "day before yesterday": -2,
    "day after tomorrow": 2,
    "今天": 0,
    "今日": 0,
    "昨天": -1,
    "昨日": -1,
    "明天": 1,
    "明日": 1,
    "前天": -2,
    "后天": 2,
    "大前天": -3,
    "大后天": 3,
}
_WHICH = {
    "last": -1,
    "previous": -1,
    "this": 0,
    "current": 0,
    "next": 1,
    "": 0,
    "上上": -2,
    "上": -1,
    "前": -1,
    "去": -1,
    "本": 0,
    "这": 0,
    "今": 0,
    "当": 0,
    "下": 1,
    "明": 1,
    "下下": 2,
}
_UNIT = {"天": "day", "日": "day", "周": "week", "星期": "week", "月": "month", "季度": "quarter", "季": "quarter"}
_UNIT["年"] = "year"
_COUNT = {"a": 1, "an": 1, "两": 2} | {
    word: n
    for words in ("one two three four five six seven eight nine ten", "一 二 三 四 五 六 七 八 九 十")
    for n, word in enumerate(words.split(), 1)
}
_SIMPLIFIED = str.maketrans("後週個這兩當號", "后周个这两当号")
_A_COUNT = rf"(\d{{1,9}}|{'|'.join(_COUNT)})"
_A_UNIT = "(day|week|month|quarter|year)s?"
_MIDNIGHT = r"(?:[t ]0?0:00(?::00(?:\.0+)?)?(?:z|[+-]\d\d:?\d\d)?)?"


class Day(date):
    """A date that a flow has read. Like any date, it prints in ISO form."""

    __slots__ = ()


def day(text: str, today: date) -> Day:
    """Reads a date such as "2027-03-04", "3 days ago" or "上月底". An ambiguous one such as 03/04/2027 is refused."""
    words = " ".join(unicodedata.normalize("NFKC", text).lower().split()).translate(_SIMPLIFIED)
    try:
        found = _written(words) or _relative(re.sub(r"\bthe ", "", words), today) or _chinese(words, today)
    except (ValueError, OverflowError):
        raise _wrong(f'"{text}" is no day of the calendar.', "Check its year, month and day.") from None
    if found:
        return Day(found.year, found.month, found.day)
    if parts := re.fullmatch(r"(\d\d?)([/.-])(\d\d?)\2(\d{4})", words):
        raise _ambiguous(text, int(parts[1]), int(parts[3]), int(parts[4]))
    if re.search(r"\d:\d\d", words):
        raise _wrong(f'"{text}" has a time of day, which a date would lose.', "Write the day alone, as 2027-03-04.")
    raise _wrong(
        f'"{text}" is not a date.', 'Write it as 2027-03-04, or as "yesterday", "3 days ago" or "first of last month".'
    )


def _written(words: str) -> date | None:
    if parts := re.fullmatch(rf"(\d{{4}})([-/.])(\d\d?)\2(\d\d?){_MIDNIGHT}", words):
        return date(int(parts[1]), int(parts[3]), int(parts[4]))
    if parts := re.fullmatch(r"(\d{4})年(\d\d?)月(\d\d?)[日号]?", words.replace(" ", "")):
        return date(int(parts[1]), int(parts[2]), int(parts[3]))
    match re.split(r"[ ,./-]+", re.sub(r"(?<=\d)(?:st|nd|rd|th)\b(?: of)?", "", words)):
        case [first, second, year] if re.fullmatch(r"\d{4}", year):
            month, number = (first, second) if first in _MONTH else (second, first)
            if month in _MONTH and number.isdecimal():
                return date(int(year), _MONTH[month], int(number))
    return None


def _relative(words: str, today: date) -> date | None:
    if words in _DAYS_AWAY:
        return today + timedelta(_DAYS_AWAY[words])
    if parts := re.fullmatch(rf"{_A_COUNT} {_A_UNIT} (ago|from now|from today)", words):
        return _moved(today, _count(parts[1]) * (-1 if parts[3] == "ago" else 1), parts[2])
    if parts := re.fullmatch(rf"in {_A_COUNT} {_A_UNIT}", words):
        return _moved(today, _count(parts[1]), parts[2])
    if parts := re.fullmatch(r"(last|previous|next) (?:week|business |work|working )day", words):
        return _nearest(today, _WHICH[parts[1]], range(5))
    if parts := re.fullmatch(rf"(last|previous|this|next) ({'|'.join(_WEEKDAY)})", words):
        if parts[1] == "this":
            return _start(today, 0, "week") + timedelta(_WEEKDAY[parts[2]])
        return _nearest(today, _WHICH[parts[1]], range(_WEEKDAY[parts[2]], _WEEKDAY[parts[2]] + 1))
    edge = "(?:(first|start|beginning)|last|end)(?: day)?"
    if parts := re.fullmatch(rf"{edge} of (?:(last|previous|this|current|next) )?(week|month|quarter|year)", words):
        return (_start if parts[1] else _end)(today, _WHICH[parts[2] or ""], parts[3])
    return None


def _chinese(words: str, today: date) -> date | None:
    words, units = words.replace(" ", ""), "|".join(_UNIT)
    if parts := re.fullmatch(rf"{_A_COUNT}个?({units})[以之]?([前后])", words):
        if parts[2] in "月日" and "个" not in words:  # 3月前 also means "before March"
            return None
        return _moved(today, _count(parts[1]) * (-1 if parts[3] == "前" else 1), _UNIT[parts[2]])
    if parts := re.fullmatch("([上前下])一?个?工作日", words):
        return _nearest(today, _WHICH[parts[1]], range(5))
    if parts := re.fullmatch("(上上|下下|[上本这下])个?(?:周|星期)([一二三四五六日天])", words):
        return _start(today, _WHICH[parts[1]], "week") + timedelta(min("一二三四五六日天".index(parts[2]), 6))
    period = "(上上|下下|[上去本这今当下明]?)个?(月|季度?|年)"
    if parts := re.fullmatch(f"{period}的?[月年]?(?:(初|第一天)|末|底|最后一天)", words):
        return (_start if parts[3] else _end)(today, _WHICH[parts[1]], _UNIT[parts[2]])
    return None


def _count(word: str) -> int:
    return _COUNT.get(word) or int(word)


def _moved(today: date, count: int, unit: str) -> date:
    if unit not in _MONTHS_IN:
        return today + timedelta(count * (7 if unit == "week" else 1))
    last = _end(today, count * _MONTHS_IN[unit], "month")
    return last.replace(day=min(today.day, last.day))


def _start(today: date, periods_away: int, unit: str) -> date:
    if unit == "week":
        return today + timedelta(7 * periods_away - today.weekday())
    length = _MONTHS_IN[unit]
    year, month = divmod(((today.year * 12 + today.month - 1) // length + periods_away) * length, 12)
    return date(year, month + 1, 1)


def _end(today: date, periods_away: int, unit: str) -> date:
    return _start(today, periods_away + 1, unit) - timedelta(1)


def _nearest(today: date, direction: int, weekdays: range) -> date:
    days = (today + timedelta(direction * distance) for distance in range(1, 8))
    return next(found for found in days if found.weekday() in weekdays)


def _ambiguous(text: str, first: int, second: int, year: int) -> RefrainError:
    readings: list[date] = []
    for month, number in dict.fromkeys([(second, first), (first, second)]):
        try:
            readings.append(date(year, month, number))
        except ValueError:
            continue
    if not readings:
        return _wrong(f'"{text}" is no day of the calendar.', "Check its year, month and day.")
    named = " or ".join(format_day(reading, "%-d %B %Y") for reading in readings)
    # Taking 13/04 but not 03/04 would let a job work late in a month and stop early in the next.
    why = f"it may be {named}" if readings[1:] else "dates in this form may have the day or the month first"
    return _wrong(f'"{text}" is ambiguous: {why}.', f"Write {' or '.join(map(str, readings))}.")


_NUMBERS: dict[str, tuple[int, Callable[[date], int]]] = {  # directive: width, value
    "Y": (4, lambda d: d.year),
    "y": (2, lambda d: d.year % 100),
    "m": (2, lambda d: d.month),
    "d": (2, lambda d: d.day),
    "j": (3, lambda d: d.timetuple().tm_yday),
    "G": (4, lambda d: d.isocalendar().year),
    "V": (2, lambda d: d.isocalendar().week),
    "u": (1, lambda d: d.isoweekday()),
    "w": (1, lambda d: d.isoweekday() % 7),
}
_TEXTS: dict[str, Callable[[date], str]] = {
    "B": lambda d: MONTHS[d.month - 1],
    "b": lambda d: MONTHS[d.month - 1][:3],
    "A": lambda d: WEEKDAYS[d.weekday()],
    "a": lambda d: WEEKDAYS[d.weekday()][:3],
    "e": lambda d: f"{d.day:2}",
    "F": lambda d: format_day(d, "%Y-%m-%d"),
    "%": lambda _: "%",
}


def format_day(day: date, pattern: str) -> str:
    def fill(directive: re.Match[str]) -> str:
        bare, letter = directive.groups()
        if letter in _NUMBERS:
            width, value = _NUMBERS[letter]
            return str(value(day)).zfill(0 if bare else width)
        if letter in _TEXTS and not bare:
            return _TEXTS[letter](day)
        known = " ".join(f"%{letter}" for letter in [*_NUMBERS, "-d", "-m", *_TEXTS])
        raise _wrong(f'The date format "{pattern}" has the unknown directive "{directive[0]}".', f"Use {known}.")

    if "%" not in pattern:
        raise _wrong(f'The date format "{pattern}" shows no part of a date.', "Write it like %d/%m/%Y.")
    return re.sub(r"%(-?)(.?)", fill, pattern, flags=re.DOTALL)


def _wrong(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
