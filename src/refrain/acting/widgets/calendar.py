"""Picks days in a field's calendar. What each of its arrows does is learnt by pressing it."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from datetime import date

from refrain.acting.verify.moments import Moment
from refrain.acting.widgets import segments
from refrain.acting.widgets.base import WidgetStep
from refrain.surfaces.control_state import Locale
from refrain.surfaces.parts import Part
from refrain.surfaces.protocol import Gesture, NotActionable, Selector
from refrain.targeting.element import Element

_MOST_TURNS = 1500  # 125 years, a month at a time
_REACTION_TIMEOUT = 2.0  # seconds for a calendar to open, or to show another month

Parts = Sequence[Part]


async def pick(step: WidgetStep, field: Element, moments: Sequence[Moment], locale: Locale) -> bool:
    """Returns False if the field opens no calendar."""
    if not await _open(step, field):
        return False
    for moment in moments:
        assert moment.day
        await _click(step, await _turn_to(step, field, moment.day))
        await step.finder.surface.settle(step.deadline)
    if any(each.clock for each in moments):
        await segments.enter(step, field, "calendar", moments, locale)
    buttons = _of_kind(await step.finder.surface.parts(field, "calendar"), "button")
    if confirms := [each for each in buttons if step.finder.lexicon.is_exactly("assent", each.element.name)]:
        await _click(step, confirms[0])
        await step.finder.surface.settle(step.deadline)
    return True


def next_turner(away: int, turners: Sequence[str], moves: Mapping[str, int]) -> str | None:
    """The arrow to press for a month that is `away`. `turners` go from left to right, and `moves` are those known."""
    toward = list(turners if away < 0 else reversed(turners))
    has_years = len(toward) >= 4  # those are the outer ones
    if has_years and abs(away) < 12:
        toward[:2] = toward[1::-1]
    helping = [each for each in toward if abs(away - moves.get(each, 0)) < abs(away)]
    untried = [each for each in toward if each not in moves]
    if helping and not (has_years and toward[0] in untried):
        return min(helping, key=lambda each: abs(away - moves[each]))
    return next(iter(untried), None)


async def opens_at_a_click(step: WidgetStep, field: Element) -> bool:
    """For a field that may be no date field, so that the buttons beside it are left alone."""
    surface = step.finder.surface
    if _months(await surface.parts(field, "closed calendar")):
        return True
    step.admit_click(field)
    await step.send(step.as_verb("click"))
    await surface.settle(step.deadline, motion=True)
    return bool(_months(await surface.parts(field, "calendar")))


async def _open(step: WidgetStep, field: Element) -> bool:
    if _months(await step.finder.surface.parts(field, "closed calendar")):
        return True
    step.admit_click(field)
    await step.send(step.as_verb("click"))
    parts = await _wait_for(step, field, 1, lambda parts: bool(_months(parts)))
    for opener in _of_kind(parts, "opener"):
        await _click(step, opener)
        parts = await _wait_for(step, field, 1, lambda parts: bool(_months(parts)))
    return bool(_months(parts))


async def _turn_to(step: WidgetStep, field: Element, day: date) -> Part:
    wanted = day.year * 12 + day.month
    moves: dict[str, int] = {}
    parts = await _wait_for(step, field, day.day, lambda parts: bool(_months(parts)))
    may_set_year = True
    for _ in range(_MOST_TURNS):
        if not (months := _months(parts)):
            break
        if wanted in months:
            if "disabled" in months[wanted].element.traits:
                break
            return months[wanted]
        first, years = min(months), _of_kind(parts, "year")
        turners = {each.element.path: each for each in sorted(_of_kind(parts, "turner"), key=lambda p: p.element.box)}
        turner = None
        if may_set_year and years and abs(wanted - first) > 12:
            may_set_year = False
            await _set_year(step, years[0].element, str(day.year))
        elif turner := next_turner(wanted - first, list(turners), moves):
            await _click(step, turners[turner])
        else:
            break
        parts = await _wait_for_turn(step, field, day.day, first)
        if turner:
            moves[turner] = min(_months(parts), default=first) - first
    raise NotActionable(f"its calendar does not offer {day.isoformat()}", final=True)


async def _set_year(step: WidgetStep, element: Element, year: str) -> None:
    if element.tag != "select":
        await step.send(Gesture("type", element, (year,), {"clear": "true"}))
    elif (state := await step.finder.surface.state(element)) and year in state.numbered_options:
        await step.send(Gesture("select", element, (year,)))


async def _wait_for_turn(step: WidgetStep, field: Element, day: int, first: int) -> Parts:
    return await _wait_for(step, field, day, lambda parts: min(_months(parts), default=first) != first)


async def _wait_for(step: WidgetStep, field: Element, day: int, is_there: Callable[[Parts], bool]) -> Parts:
    surface, give_up = step.finder.surface, time.monotonic() + min(_REACTION_TIMEOUT, step.action.timeout)
    while True:
        is_late = time.monotonic() > give_up
        if is_there(parts := await surface.parts(field, "calendar", day)) or is_late:
            return parts
        await surface.pause()


async def _click(step: WidgetStep, part: Part) -> None:
    await step.click(Selector(f"the calendar's {part.element}", handle=part.element.handle))


def _of_kind(parts: Parts, kind: str) -> list[Part]:
    return [each for each in parts if each.kind == kind]


def _months(parts: Parts) -> dict[int, Part]:
    """By their count from the year 0."""
    return {int(each.says[:4]) * 12 + int(each.says[5:]): each for each in _of_kind(parts, "month") if each.says}
