"""Reads dates as people write them, and formats them. Nothing here depends on the clock, platform or locale."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from datetime import date, timedelta

from refrain.errors import Code, RefrainError
from refrain.flow.month_names import month_number

MONTHS = (
    *("January", "February", "March", "April", "May", "June"),
    *("July", "August", "September", "October", "November", "December"),
)
WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
ORDERS = ("dmy", "mdy", "ymd")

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
_MIDNIGHT = re.compile(r"(?:t|,? )(?:0?0:00(?::00(?:\.0+)?)?(?:z|[+-]\d\d:?\d\d)?|12:00(?::00)? ?am)$")
_YEARS_BACK, _YEARS_AHEAD = 50, 10


class Day(date):
    """A date that a flow has read. Like any date, it prints in ISO form."""

    __slots__ = ()


def day(text: str, today: date) -> Day:
    """Reads a date such as "2027-03-04", "3 days ago" or "上月底". An ambiguous one such as 03/04/2027 is refused."""
    if len(text) == 10 and text[4] == text[7] == "-":  # the plain spelling, which all rows of a large batch have
        with suppress(ValueError):
            return Day.fromisoformat(text)
    words = _simplified(text)
    try:
        found = _written(words, today) or _relative(re.sub(r"\bthe ", "", words), today) or _chinese(words, today)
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


def readings(text: str, today: date) -> dict[str, date]:
    """Gives the date for each order of day, month and year under which the text is one.

    A date whose form shows its order, such as 2027-11-25 or 25 Nov 2027, is given for all of them.
    """
    words = _MIDNIGHT.sub("", _simplified(text))
    if not (parts := re.fullmatch(r"(\d\d?)([/.-]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?", words)):
        with suppress(ValueError):
            return dict.fromkeys(ORDERS, found) if (found := _written(words, today)) else {}
        return {}
    by_order = {}
    for order in ORDERS:
        part = dict(zip(order, (parts[1], parts[3], parts[4]), strict=True))
        if year := _year(part["y"], today):
            with suppress(ValueError):
                by_order[order] = date(year, int(part["m"]), int(part["d"]))
    return by_order


def _simplified(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).lower().split()).translate(_SIMPLIFIED)


def _written(words: str, today: date) -> date | None:
    words = _MIDNIGHT.sub("", words)
    if parts := re.fullmatch(r"(\d{4})([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?", words):
        return date(int(parts[1]), int(parts[3]), int(parts[4]))
    if parts := re.fullmatch(r"(\d{4})[年년](\d\d?)[月월](\d\d?)[日号일]?", words.replace(" ", "")):
        return date(int(parts[1]), int(parts[2]), int(parts[3]))
    if parts := re.fullmatch(r"((?:19|20)\d\d)(0\d|1[0-2])(\d\d)", words):
        return date(int(parts[1]), int(parts[2]), int(parts[3]))
    bare = re.sub(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|г)\b", "", words)
    match [word for word in re.split(r"[ ,./-]+", bare) if word and word not in _WEEKDAY]:
        case [first, second, last] if year := _year(last, today):
            name, number = (second, first) if first.isdecimal() else (first, second)
            if number.isdecimal() and (month := month_number(name)):
                return date(year, month, int(number))
    return None


def _year(digits: str, today: date) -> int | None:
    """Two digits stand for a year only if it is near, since 45 may be a birth in 1945 or a loan's end in 2045."""
    if not digits.isdecimal() or len(digits) not in (2, 4):
        return None
    if len(digits) == 4:
        return int(digits)
    earliest = today.year - _YEARS_BACK
    year = earliest + (int(digits) - earliest) % 100
    return year if year <= today.year + _YEARS_AHEAD else None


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
