"""A date or a time that cannot be typed as one text: a field of segments, or one that only its calendar sets."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.action import Action
from refrain.acting.verify.moments import Moment, is_moment, moment_of
from refrain.acting.verify.values import ends_of_range, holds
from refrain.acting.widgets import calendar, segments
from refrain.acting.widgets.base import WidgetStep
from refrain.errors import Code
from refrain.surfaces.control_state import Locale
from refrain.surfaces.protocol import NotActionable, Receipt
from refrain.targeting.element import Element


def fits(action: Action, element: Element) -> bool:
    if action.verb != "fill" or "password" in element.traits:
        return False
    return _takes_no_text(element, action.values[0]) or (element.type == "text" and _is_impossible(action.values[0]))


async def set_value(step: WidgetStep) -> Receipt:
    field, text, surface = step.gesture.element, step.action.values[0], step.finder.surface
    assert field
    if not _takes_no_text(field, text):
        return await _type_unless_a_date(step, field)
    locale = state.locale if (state := await surface.state(field)) else Locale()
    moments = _moments(text, locale)
    if "segmented" in field.traits:
        if text.strip() and not moments:
            raise _invalid("it takes a date such as 2027-03-04, or a time such as 14:30")
        await segments.enter(step, field, "segments", moments, locale)
    elif not (moments and all(each.day for each in moments) and await calendar.pick(step, field, moments, locale)):
        await step.send(step.gesture)  # it is no date field, and may be read-only only until it has the focus
        return Receipt()
    state = await surface.state(field) or await surface.state(await step.find())
    # The widget was told which is the day and which the month, so the field may show them in either order.
    is_right = state and holds(text, state.value, replace(state.locale, date_order=""))
    return Receipt(state, spelled=state.value if state and is_right else "")


def _takes_no_text(field: Element, text: str) -> bool:
    only_opens = "readonly" in field.traits or ("opens" in field.traits and "editable" not in field.traits)
    return "segmented" in field.traits or (only_opens and any(map(str.isdecimal, text)))


def _is_impossible(text: str) -> bool:
    try:
        moment_of(text, Locale())
    except ValueError:
        return is_moment(text, Locale()) and ":" not in text
    return False


async def _type_unless_a_date(step: WidgetStep, field: Element) -> Receipt:
    """A picker may go on showing a day that does not exist, and hand in none. To any other field it is just text."""
    if await calendar.opens_at_a_click(step, field):
        raise _invalid(f'"{step.action.values[0]}" is no day of the calendar')
    await step.send(step.gesture)
    return Receipt()


def _moments(text: str, locale: Locale) -> list[Moment]:
    """One, or the two ends of a range. None if the text is no date or time."""
    try:
        found = [moment_of(end, locale) for end in ends_of_range(text)]
    except ValueError:
        raise _invalid(f'"{text}" is no day of the calendar, or no time of day') from None
    return [each for each in found if each] if all(found) and len(found) <= 2 else []


def _invalid(reason: str) -> NotActionable:
    return NotActionable(reason, final=True, code=Code.INVALID_INPUT)
