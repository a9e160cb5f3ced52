"""A select that the page draws itself: a combobox or a listbox."""

from __future__ import annotations

import time

from refrain.acting.action import Action
from refrain.acting.verify.values import mentions
from refrain.acting.widgets.base import WidgetStep
from refrain.surfaces.protocol import NotActionable, Receipt, Selector, Surface
from refrain.targeting.element import Element


def fits(action: Action, element: Element) -> bool:
    return action.verb == "select" and element.tag != "select"


async def set_value(step: WidgetStep) -> Receipt:
    """Opens the list, and clicks each option. A list with a search field gets each label typed first."""
    element, surface = step.gesture.element, step.finder.surface
    assert element
    if step.action.options.get("clear") == "true":
        raise NotActionable("the page draws this list, so only its own controls can clear it", final=True)
    if element.role != "listbox":
        await step.send(step.as_verb("click"))
    for label in dict.fromkeys(step.action.values):
        if "editable" in element.traits:
            await step.send(step.as_verb("type", label, clear="true"))
        await surface.settle(time.monotonic() + step.action.timeout)
        option = await _option(surface, label)
        if "selected" in (await step.click(option)).traits and await _was_taken_out(step, option, label):
            await step.click(option)
    return Receipt()


async def _was_taken_out(step: WidgetStep, option: Selector, label: str) -> bool:
    """A list that takes several options drops one that is clicked again. Others mark as selected what is only lit."""
    surface, element = step.finder.surface, step.gesture.element
    assert element
    await surface.settle(time.monotonic() + step.action.timeout)
    state = None if "editable" in element.traits or element.role == "listbox" else await surface.state(element)
    if state and mentions(state.value, label):
        return False
    return any("selected" not in each.traits for each in (await surface.look_up(option, "click")).elements)


async def _option(surface: Surface, label: str) -> Selector:
    async def shows(selector: Selector) -> bool:
        return bool((await surface.look_up(selector, "click")).count)

    written = f'the option "{label}"'
    has_no_roles = not await shows(Selector("", role="option")) and await shows(Selector("", name=label))
    return Selector(written, role="" if has_no_roles else "option", name=label)
