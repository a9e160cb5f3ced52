"""What opens and shuts a tree's branch or a folded section. A click that was recorded to open it never shuts it."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.action import Action
from refrain.acting.widgets.base import WidgetStep
from refrain.surfaces.protocol import Receipt, Surface
from refrain.targeting.element import Element, ElementCapture


def fits(action: Action, element: Element) -> bool:
    has_opened = action.bound is not None and action.bound.has("unfolds")
    return action.verb == "click" and has_opened and "folds" in element.traits and not action.effect


async def set_value(step: WidgetStep) -> Receipt:
    return Receipt(needless=True)


async def as_it_proved(surface: Surface, capture: ElementCapture | None) -> ElementCapture | None:
    """After a recorded step. Not every icon in a branch opens it, so one keeps its trait only if it has done so."""
    if capture is None or "unfolds" not in (element := capture.element).traits:
        return capture
    recalled = None if surface.dialog else await surface.recall(element.handle)
    if recalled and "folds" in recalled[1].traits:
        return capture
    return replace(capture, element=replace(element, traits=tuple(t for t in element.traits if t != "unfolds")))
