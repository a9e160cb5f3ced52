"""An item of a tree. Its children lie inside it, so a step on it goes to its own label or its own box."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.action import Action
from refrain.acting.widgets import half_ticked
from refrain.acting.widgets.base import WidgetStep
from refrain.flow.verbs import Trait
from refrain.surfaces.protocol import NotActionable, Receipt
from refrain.targeting.element import Element


def fits(action: Action, element: Element) -> bool:
    if action.has(Trait.TOGGLES):
        return "boxed" in element.traits
    return action.verb in ("click", "dblclick", "hover") and "branch" in element.traits


async def set_value(step: WidgetStep) -> Receipt:
    item, kind = step.gesture.element, "box" if step.action.has(Trait.TOGGLES) else "label"
    assert item
    own = [each.element for each in await step.finder.surface.parts(item, "tree item") if each.kind == kind]
    if not own:
        raise NotActionable("it changed as it was about to be used")
    gesture = replace(step.gesture, element=own[0])
    if half_ticked.fits(step.action, own[0]):
        return await half_ticked.set_value(replace(step, gesture=gesture))
    return await step.sender.send(gesture)
