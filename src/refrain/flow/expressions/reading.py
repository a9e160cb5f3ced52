"""Reads a value as the number, date or truth that it stands for. What is unclear is an error, and never a guess."""

from __future__ import annotations

import datetime
import functools
import re
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.flow import dates, numbers, params
from refrain.flow.expressions import limits

_PLAIN = re.compile(r"-?[0-9]{1,30}(?:\.[0-9]{1,2})?")  # it has one reading, and most numbers are written so
_LONGEST_SHOWN = 200
_CUT_IT_OUT = "Cut the number out first, as with between() or replace()."


class Text(str):
    """A text that the flow has put in quotes or through `string`. It equals only the very same text."""

    __slots__ = ()


def unclear(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)


def shown(value: Any) -> str:
    """A text is shown whole or not at all, since a part of a secret would escape masking."""
    match value:
        case str():
            return f'"{value}"' if len(value) <= _LONGEST_SHOWN else f"a text of {len(value):,} characters"
        case bool():
            return str(value).lower()
        case Mapping():
            return "a row"
        case Collection():
            return "a list"
    return str(value)


def is_number(value: Any) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def readings(value: Any) -> set[Decimal]:
    """The numbers that a value can stand for."""
    limits.spend()
    if isinstance(value, str):
        return _text_readings(value)
    return {Decimal(str(value))} if is_number(value) else set()


@functools.lru_cache(maxsize=8)  # one comparison asks several times
def _text_readings(text: str) -> set[Decimal]:
    return {Decimal(text)} if _PLAIN.fullmatch(text) else numbers.readings(text)


def number(value: Any, mark: numbers.Mark | None = None) -> Decimal:
    """`mark` is the decimal mark of a text, where it is known."""
    if mark and isinstance(value, str):
        if not (spelling := numbers.spellings(value).get(mark)):
            raise unclear(f'{shown(value)} is not a number with the decimal mark "{mark}"', _CUT_IT_OUT)
        return Decimal(spelling)
    match sorted(readings(value)):
        case [only]:
            return only
        case [less, more]:
            hint = "Name its decimal mark: write | float('.') or | float(',') after it."
            raise unclear(f"{shown(value)} may be {less.normalize():f} or {more.normalize():f}", hint)
    if not isinstance(value, str):
        hint = "Use | length to count a list, or name one of its cells." if isinstance(value, Collection) else ""
        raise unclear(f"{shown(value)} is not a number", hint or "Give it a number.")
    hint = _CUT_IT_OUT if value.strip() else "If it may be empty, say what that means, as with | default(0, true)."
    raise unclear(f"{shown(value)} is not a number", hint)


def column(values: Sequence[Any]) -> list[Decimal]:
    """Reads the numbers of one list. If only one decimal mark fits all of its texts, that mark holds."""
    if all(len(readings(each)) < 2 for each in values):
        return [number(each) for each in values]
    marks = set(numbers.MARKS)
    for each in values:
        limits.spend()
        marks &= numbers.spellings(each).keys() if isinstance(each, str) else marks
    mark = marks.pop() if len(marks) == 1 else None
    return [number(each, mark) for each in values]


def day(value: Any, today: datetime.date) -> datetime.date:
    limits.spend()
    if isinstance(value, datetime.date):
        return value
    if not isinstance(value, str) or len(value) > _LONGEST_SHOWN:
        raise unclear(f"{shown(value)} is not a date", "Write a date in quotes, as '2027-03-04'.")
    return dates.day(value, today)


def boolean(value: Any) -> bool | None:
    """What a parameter of the type boolean would make of it, if anything."""
    return params.truth_of(str(value))


def truth(value: Any) -> bool:
    """Whether a value holds as a condition. A checkbox is read as text, and no one means "false" to be true."""
    if not isinstance(value, str):
        return bool(value)
    if value.strip().lower() in ("", "false"):
        return False
    if boolean(value) is False or readings(value) == {0}:
        hint = """Say what is meant: != '' for any text, == true for a yes, or != 0 for a number."""
        raise unclear(f"as a condition, {shown(value)} may mean false, or a text that is not empty", hint)
    return True
