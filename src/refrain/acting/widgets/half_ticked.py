"""A box that is half ticked. Only the page knows whether a click ticks it or clears it, so it may take two."""

from __future__ import annotations

import time
from dataclasses import replace

from refrain.acting.action import Action
from refrain.acting.widgets.base import WidgetStep
from refrain.flow.verbs import Trait
from refrain.surfaces.protocol import Receipt
from refrain.targeting.element import Element


def fits(action: Action, element: Element) -> bool:
    return action.has(Trait.TOGGLES) and "mixed" in element.traits


async def set_value(step: WidgetStep) -> Receipt:
    """Clicks it once, and once more if that put it into the other state."""
    element, surface = step.gesture.element, step.finder.surface
    assert element
    await step.send(step.gesture)
    await surface.settle(time.monotonic() + step.action.timeout)
    # The click may have renamed the box, as from "Select all" to "Select none", or drawn it anew.
    recalled = await surface.recall(element.handle)
    box = recalled[1] if recalled else await step.find()
    if "mixed" not in box.traits:
        await step.send(replace(step.gesture, element=box))  # nothing is sent to a box that is as it should be
        await surface.settle(time.monotonic() + step.action.timeout)
    return Receipt(await surface.state(box))
