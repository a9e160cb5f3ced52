"""Finds an option or an attribute that would have no effect, because of what is or is not given beside it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Only:
    """When something has an effect. Each condition is a name, or `name=a|b` for one with such a value."""

    given: str = ""
    without: tuple[str, ...] = ()
    unless: str = ""  # with this, it has an effect whatever else is given
    hint: str = ""


ALWAYS = Only()


@dataclass(frozen=True)
class Clash:
    """`name` has no effect: either `other` is missing, or it is in the way."""

    name: str
    other: str
    values: tuple[str, ...]  # of `other`, if only some count
    is_missing: bool
    hint: str


def first_clash(rules: Iterable[tuple[str, Only]], given: Mapping[str, str]) -> Clash | None:
    """`rules` has the condition of each name, and `given` the value of each name that is given."""
    for name, only in rules:
        if name not in given or (only.unless and _holds(only.unless, given)):
            continue
        if only.given and not _holds(only.given, given):
            return Clash(name, *_parts(only.given), is_missing=True, hint=only.hint)
        if other := next((each for each in only.without if _holds(each, given)), ""):
            return Clash(name, *_parts(other), is_missing=False, hint=only.hint)
    return None


def _parts(condition: str) -> tuple[str, tuple[str, ...]]:
    name, _, values = condition.partition("=")
    return name, tuple(values.split("|")) if values else ()


def _holds(condition: str, given: Mapping[str, str]) -> bool:
    name, values = _parts(condition)
    return name in given and (not values or given[name] in values)
