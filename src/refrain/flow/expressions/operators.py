"""Compares and calculates by what values mean. All that a page says is text, also when it is a number."""

from __future__ import annotations

import datetime
import operator
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from typing import Any

from refrain.errors import RefrainError
from refrain.flow import dates, numbers
from refrain.flow.expressions import limits, reading
from refrain.flow.expressions.reading import Text, is_number, readings, shown, unclear

ORDERINGS = {"gt": operator.gt, "gteq": operator.ge, "lt": operator.lt, "lteq": operator.le}
_ARITHMETIC: dict[str, Callable[[Fraction, Fraction], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
}
_CODE = re.compile(r"\s*(?:0\d|\+\d)")  # as a postal code or a telephone number starts
_DIGITS = re.compile(r"\d(?:[\d.,']*\d)?")
_DAY_OR_MONTH_FIRST = re.compile(r"\s*\d\d?([./-])\d\d?\1\d{4}\s*")
# A fraction, a group of digits, a minus, a part of a date or an hour of twelve: none of these is in order as text.
_UNORDERED = re.compile(r"(?i)\d[.,/'’]\d|\d\s\d{3}\b|(?<!\w)[-−]\d|\d ?[ap]\.?m\b|\d\W+(?:19|20)\d\d\b")
_CURRENCY_WORD = re.compile(numbers.CURRENCY_WORD)
_SIGNS = {"EUR": "€", "USD": "$", "GBP": "£", "JPY": "¥", "INR": "₹"}
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_QUANTITY = re.compile(r"(?:\d+ ?[^\W\d]{1,7}\.? ?){1,3}")  # such as 2 GB, 1h 5m or 5 Dec
_MONTH_AND_DAY = re.compile(r"(?i)(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.? \d\d?")


def compare(left: Any, how: str, right: Any, today: datetime.date) -> bool:
    """`how` is Jinja's name for the operator."""
    if how in ORDERINGS:
        return bool(ORDERINGS[how](*_keys([left, right], today, lambda pair: [reading.number(each) for each in pair])))
    holds = _contains(right, left, today) if how in ("in", "notin") else equal(left, right, today)
    return holds == (how in ("eq", "in"))


def sort_keys(values: Sequence[Any], today: datetime.date) -> list[Any]:
    """Gives a key for each value of one list, by which they are in order."""
    return _keys(values, today, reading.column)


def equal(left: Any, right: Any, today: datetime.date) -> bool:
    limits.spend(sum(limits.text_size(each) for each in (left, right) if _kind(each) in (Mapping, Collection)))
    if left == right:
        return True
    text, other = (left, right) if isinstance(left, str) else (right, left)
    match text, other:
        case str(), str():
            return _is_other_spelling(text, other, today)
        case str(), bool():
            return reading.boolean(text) is other
        case str(), int() | float():
            return _spells_number(text, other)
        case str(), datetime.date():
            return _spells_day(text, other, today)
    if None not in (left, right) and _kind(left) != _kind(right):
        raise unclear(f"{shown(left)} can never equal {shown(right)}", "Compare two values of one kind.")
    return False


def calculate(left: Any, sign: str, right: Any) -> Any:
    """Calculates exactly, so that 0.1 + 0.2 is 0.3."""
    if sign == "**":
        raise unclear("** is not offered", "Multiply instead.")
    if sign == "%" and isinstance(left, str) and "%" in left:
        return formatted(left, right)
    if sign == "+" and _are_joined(left, right):
        limits.require(len(left) + len(right))
        return Text(left + right) if isinstance(left, Text) or isinstance(right, Text) else left + right
    if any(isinstance(each, datetime.date | datetime.timedelta) for each in (left, right)):
        if isinstance(left, datetime.date) and isinstance(right, int) and sign in ("+", "-"):
            return left + datetime.timedelta(right if sign == "+" else -right)
        return _ARITHMETIC[sign](left, right)
    one, other = (Decimal(each) if isinstance(each, bool) else reading.number(each) for each in (left, right))
    if sign in ("/", "//", "%") and not other:
        raise unclear("it divides by zero", "Keep that case out with an <if>.")
    result = _ARITHMETIC[sign](Fraction(one), Fraction(other))
    is_whole = sign != "/" and not any(isinstance(each, float) for each in (left, right)) and result.denominator == 1
    return int(result) if is_whole else float(result)


def formatted(pattern: str, given: Any) -> str:
    limits.require_percent_format(pattern, given if isinstance(given, tuple) else [given])
    if isinstance(given, str) or (isinstance(given, tuple) and len(given) == 1):
        value = given if isinstance(given, str) else given[0]
        wants_a_number = re.search(r"%[-+ #0]*\d*(?:\.\d+)?[dfi]", pattern.replace("%%", ""))
        given = (float(reading.number(value)) if wants_a_number and isinstance(value, str) else value,)
    return str(pattern % given)


def _are_joined(left: Any, right: Any) -> bool:
    if not (isinstance(left, str) and isinstance(right, str)):
        return isinstance(left, list | tuple) and isinstance(right, list | tuple)
    if not (isinstance(left, Text) or isinstance(right, Text)) and readings(left) and readings(right):
        hint = "To add them, write | float after one. To join them, write ~ for +."
        raise unclear(f"{shown(left)} + {shown(right)} may be a sum, or one text after the other", hint)
    return True


def _kind(value: Any) -> type:
    return next((kind for kind in (str, Mapping, Collection, datetime.date) if isinstance(value, kind)), object)


def _contains(whole: Any, part: Any, today: datetime.date) -> bool:
    if isinstance(whole, str):
        limits.spend(len(whole) // 100)
        return bool(part in whole)
    return part in whole or any(equal(part, each, today) for each in whole)


def _is_other_spelling(one: str, other: str, today: datetime.date) -> bool:
    """Whether two different texts are one number or day. A code is no number, and currencies differ."""
    if any(isinstance(each, Text) or len(each) > 100 for each in (one, other)):
        return False
    if _is_same_day(one, other, today):
        return True
    if any(map(_CODE.match, (one, other))) or len(_currencies((one, other))) > 1:
        return False
    one, other = (_CURRENCY_WORD.sub("", each, count=1) for each in (one, other))
    if not (readings(one) and readings(one) & readings(other)):
        return False
    may_be_versions = all(re.fullmatch(r"\d+\.\d*[1-9]0*", each) for each in (one, other))  # as 3.1 and 3.10
    if one != other and may_be_versions:
        hint = "Write | float after one to compare numbers, or | string to compare texts."
        raise unclear(f"{shown(one)} and {shown(other)} are one number, but two texts", hint)
    return reading.number(one) == reading.number(other)


def _is_same_day(one: str, other: str, today: datetime.date) -> bool:
    if not (_YEAR.search(one) and _YEAR.search(other)) or re.sub(r"\d", "0", one) == re.sub(r"\d", "0", other):
        return False  # two dates of one form have their parts in one order
    days, other_days = (set(dates.readings(each, today).values()) for each in (one, other))
    if days & other_days and len(days | other_days) > 1:
        raise unclear(f"{shown(one)} and {shown(other)} may be one day, or two", "Write the date with its year first.")
    return bool(days & other_days)


def _currencies(texts: Iterable[str]) -> set[str]:
    found = set()
    for text in texts:
        found |= {sign for sign in text if unicodedata.category(sign) == "Sc"} or set(_CURRENCY_WORD.findall(text))
    return {_SIGNS.get(each, each) for each in found}


def _spells_number(text: str, number: float) -> bool:
    wanted = reading.number(number)
    candidates = readings(text) or {each for digits in _DIGITS.findall(text) for each in readings(digits)}
    if abs(wanted) not in map(abs, candidates):
        return False
    if re.fullmatch(r"\s*0\d+\s*", text):
        hint = "Write | int after it if it is a number. If it is a code, compare it with a text in quotes."
        raise unclear(f"{shown(text)} may be a code, or the number {number}", hint)
    return reading.number(text) == wanted


def _spells_day(text: str, day: datetime.date, today: datetime.date) -> bool:
    try:
        return reading.day(text, today) == day
    except RefrainError:
        if re.search(r"\d", text):  # it may well be this day, in a spelling that cannot be read
            raise
        return False


def _keys(values: Sequence[Any], today: datetime.date, read: Callable[[Sequence[Any]], list[Decimal]]) -> list[Any]:
    if any(isinstance(each, datetime.date) for each in values):
        return [reading.day(each, today) for each in values]
    if any(is_number(each) or readings(each) for each in values):
        if len(_currencies(each for each in values if isinstance(each, str))) > 1:
            raise unclear("amounts in different currencies have no order", "Compare amounts of one currency.")
        return read(values)
    if not all(isinstance(each, str) for each in values):
        return list(values)
    with suppress(ValueError):
        return [datetime.datetime.fromisoformat(each.strip()) for each in values]
    if any(_is_date(each, today) for each in values):
        return [reading.day(each, today) for each in values]
    return _text_keys(values)


def _is_date(text: str, today: datetime.date) -> bool:
    with suppress(RefrainError):
        return bool(_DAY_OR_MONTH_FIRST.fullmatch(text) or (re.search(r"\d{4}", text) and reading.day(text, today)))
    return False


def _text_keys(texts: Sequence[str]) -> list[Any]:
    """Digits count as the whole number that they are, so INV-9 comes before INV-10."""
    limits.spend(limits.text_size(texts) * 5)
    odd = next(filter(_UNORDERED.search, texts), None) if all(re.search(r"\d", each) for each in texts) else None
    are_measures = any(all(map(each.fullmatch, texts)) for each in (_QUANTITY, _MONTH_AND_DAY))
    if are_measures and len({re.sub(r"[\d\s]+|s\b", "", each) for each in texts}) > 1:  # of different units or months
        odd = texts[0]
    if odd:
        hint = "Cut the number or the date out first, as with between() or replace()."
        raise unclear(f"{shown(odd)} is neither a number nor a date, and as text it would be out of order", hint)
    return [re.sub(r"0*(\d+)", lambda digits: f"{len(digits[1]):07}{digits[1]}", each) for each in texts]
