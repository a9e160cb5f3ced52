"""A cron expression: read, put in words, and when it fires."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import count as counting
from itertools import islice
from typing import Literal

from refrain.errors import Code, RefrainError
from refrain.flow.dates import MONTHS, WEEKDAYS

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
    "@annually": "0 0 1 1 *",
}
_LONGEST = (31, 29, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31)
_HINT = 'Give the minute, hour, day of the month, month and weekday in quotes: "0 7 * * 1-5" is 07:00 on weekdays.'


@dataclass(frozen=True)
class _Field:
    name: str
    low: int
    high: int
    words: Sequence[str] = ()


_WEEKDAY = _Field("weekday", 0, 7, (WEEKDAYS[-1], *WEEKDAYS[:-1]))
_FIELDS = (
    _Field("minute", 0, 59),
    _Field("hour", 0, 23),
    _Field("day", 1, 31),
    _Field("month", 1, 12, MONTHS),
    _WEEKDAY,
)


@dataclass(frozen=True)
class Cron:
    text: str  # in a form that every cron reads alike
    minutes: tuple[int, ...]
    hours: tuple[int, ...]
    days: tuple[int, ...]
    months: tuple[int, ...]
    weekdays: tuple[int, ...]  # Monday is 1 and Sunday 7
    either_day: bool  # the day of the month or the weekday is enough

    def fires_on(self, day: date) -> bool:
        matches = (day.day in self.days, day.isoweekday() in self.weekdays)
        return day.month in self.months and (any(matches) if self.either_day else all(matches))


def parse(when: str) -> Cron:
    written = " ".join(when.lower().split())
    if written.startswith("@") and written not in _SHORTHANDS:
        raise _no_schedule(when, "it names no recurring time", f"Use one of {', '.join(_SHORTHANDS)}, or five fields.")
    fields = _SHORTHANDS.get(written, written).split()
    if len(fields) != len(_FIELDS):
        raise _no_schedule(when, f"it needs 5 fields and has {len(fields)}")
    read = [[_item(when, item, field) for item in text.split(",")] for text, field in zip(fields, _FIELDS, strict=True)]
    minutes, hours, days, months, weekdays = (tuple(sorted({n for _, some in items for n in some})) for items in read)
    # cron takes a field for unrestricted by its first character, so */2 is one too.
    either_day = not fields[2].startswith("*") and not fields[4].startswith("*")
    if not either_day and days[0] > max(_LONGEST[month - 1] for month in months):
        raise _no_schedule(when, f"it never fires, as none of its months has a day {days[0]}", "Choose an earlier day.")
    if either_day and (len(days) == 31 or len(weekdays) == 7):
        days, weekdays, either_day = tuple(range(1, 32)), tuple(range(1, 8)), False
    text = written if written in _SHORTHANDS else " ".join(",".join(item for item, _ in items) for items in read)
    return Cron(text, minutes, hours, days, months, weekdays, either_day)


def _item(when: str, item: str, field: _Field) -> tuple[str, list[int]]:
    """One item of a list: how to write it, and its values. Names become numbers, as crons differ over them."""
    parts = re.fullmatch(r"(?:\*|(\w{1,9})(?:-(\w{1,9}))?)(?:/(\d{1,9}))?", item, re.ASCII)
    if not parts:
        raise _no_schedule(when, f'its {field.name} "{item}" is not a value, a range or a step')
    first = _value(when, parts[1], field) if parts[1] else field.low
    last = _value(when, parts[2] or parts[1], field) if parts[1] else field.high
    if field is _WEEKDAY and last == 0 < first:
        last = 7
    if first > last:
        raise _no_schedule(
            when, f'its {field.name} range "{item}" runs backwards', "Write it as two ranges, with a comma."
        )
    if parts[3] and parts[1] and not parts[2]:
        raise _no_schedule(when, f'the step in "{item}" has no range', f"Write {first}-{field.high}/{parts[3]}.")
    step, most = int(parts[3] or 1), field.high - field.low + 1
    if not 1 <= step <= most:
        raise _no_schedule(
            when, f'the step in "{item}" is not from 1 to {most}', f"A step counts within the {field.name} field."
        )
    span = "*" if not parts[1] else f"{first}-{last}" if parts[2] else f"{first}"
    values = [value or 7 if field is _WEEKDAY else value for value in range(first, last + 1, step)]
    return span + (f"/{step}" if parts[3] else ""), values


def _value(when: str, word: str, field: _Field) -> int:
    for number, name in enumerate(field.words, field.low):
        if word in (name.lower(), name.lower()[:3]):
            return number
    if word.isdigit() and field.low <= int(word) <= field.high:
        return int(word)
    names = f" or a name such as {field.words[1][:3].lower()}" if field.words else ""
    raise _no_schedule(when, f'its {field.name} "{word}" is not from {field.low} to {field.high}{names}')


def next_times(when: str, after: datetime, count: int) -> list[datetime]:
    """Times on the clock of `after`'s zone."""
    cron = parse(when)
    days = filter(cron.fires_on, (after.date() + timedelta(distance) for distance in counting()))
    clock = [time(hour, minute) for hour in cron.hours for minute in cron.minutes]
    moments = (datetime.combine(day, at, after.tzinfo) for day in days for at in clock)
    return list(islice((moment for moment in moments if moment > after), count))


def finest_unit(when: str) -> Literal["day", "hour", "minute"]:
    """How finely a run's id must be dated for two firings never to share one."""
    cron = parse(when)
    return "minute" if cron.minutes[1:] else "hour" if cron.hours[1:] else "day"


def describe(when: str) -> str:
    cron = parse(when)
    days = f"on {'days' if cron.days[1:] else 'day'} {_said(cron.days)} of the month" if len(cron.days) < 31 else ""
    weekdays = _said(cron.weekdays, lambda number: WEEKDAYS[number - 1]) if len(cron.weekdays) < 7 else ""
    if days and weekdays:
        days += (
            f", and also on {weekdays}" if cron.either_day else f", if that is a {weekdays.replace(' and ', ' or ')}"
        )
    elif not days:
        days = f"on {weekdays}" if weekdays else "every day"
    months = f", in {_said(cron.months, lambda number: MONTHS[number - 1])}" if len(cron.months) < 12 else ""
    return f"{_times(cron)} {days}{months}"


def _times(cron: Cron) -> str:
    if len(cron.minutes) * len(cron.hours) <= 6:
        return "at " + _joined([f"{hour:02}:{minute:02}" for hour in cron.hours for minute in cron.minutes])
    hours = "" if len(cron.hours) == 24 else f"{'hours' if cron.hours[1:] else 'hour'} {_said(cron.hours)}"
    step = 60 // len(cron.minutes)
    if cron.minutes[1:] and cron.minutes == tuple(range(0, 60, step)):
        return ("every minute" if step == 1 else f"every {step} minutes") + (f" of {hours}," if hours else ",")
    return f"at {'minutes' if cron.minutes[1:] else 'minute'} {_said(cron.minutes)} of {hours or 'every hour'},"


def spans(values: Sequence[int], name: Callable[[int], str], through: str) -> list[str]:
    """Each value by name; three or more in a row as a range."""
    runs: list[list[int]] = []
    for value in values:
        if runs and runs[-1][-1] == value - 1:
            runs[-1].append(value)
        else:
            runs.append([value])
    return [text for run in runs for text in ([name(run[0]) + through + name(run[-1])] if run[2:] else map(name, run))]


def _said(values: Sequence[int], name: Callable[[int], str] = str) -> str:
    return _joined(spans(values, name, " to "))


def _joined(words: list[str]) -> str:
    return f"{', '.join(words[:-1])} and {words[-1]}" if words[1:] else words[0]


def _no_schedule(when: str, why: str, hint: str = _HINT) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, f'"{when}" is not a schedule: {why}.', hint)
