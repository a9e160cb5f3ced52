"""Sends the events of a mouse, which pages take for a person's."""

from __future__ import annotations

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Literal, cast

from refrain.surfaces.protocol import Gesture
from refrain.surfaces.web.node import Point
from refrain.surfaces.web.tab import Tab

if TYPE_CHECKING:
    from cdp_use.cdp.input.commands import DispatchMouseEventParameters
    from cdp_use.cdp.input.types import MouseButton

DRAG_STEPS = 12
_BUTTON_BITS = {"left": 1, "right": 2, "middle": 4}
_MODIFIER_BITS = {"Alt": 1, "Control": 2, "Meta": 4, "Shift": 8}


class Mouse:
    """The mouse at one point of a tab, with the gesture's button, and the keys that are held meanwhile."""

    def __init__(self, tab: Tab, point: Point, gesture: Gesture, held_keys: Sequence[str] = ()) -> None:
        self._tab, self._point = tab, point
        self._button, self._keys = gesture.button, held_keys

    @asynccontextmanager
    async def modifiers_held(self) -> AsyncIterator[None]:
        """Holds the keys down meanwhile, for pages that follow key events and not the flags of a click."""
        try:
            for key in self._keys:
                await self._tab.hold_key(key)
            yield
        finally:
            await self._tab.release_keys()

    def move(self) -> DispatchMouseEventParameters:
        return self._event("mouseMoved")

    def clicks(self, times: int) -> list[DispatchMouseEventParameters]:
        """Gives a press and a release for each click."""
        events = []
        for count in range(1, times + 1):
            events += [self._event("mousePressed", count), self._event("mouseReleased", count)]
        return events

    async def send(self, events: Sequence[DispatchMouseEventParameters]) -> None:
        """Sends them all at once: the browser keeps their order, and a move sent alone waits for the next frame."""
        await self._tab.send_all("Input.dispatchMouseEvent", events)

    def _event(
        self, kind: Literal["mouseMoved", "mousePressed", "mouseReleased"], count: int = 0
    ) -> DispatchMouseEventParameters:
        return {
            "type": kind,
            "x": self._point["x"],
            "y": self._point["y"],
            "button": cast("MouseButton", self._button) if count else "none",
            "buttons": _BUTTON_BITS[self._button] if kind == "mousePressed" else 0,
            "modifiers": sum(_MODIFIER_BITS[key] for key in self._keys),
            "clickCount": count,
        }


def shifted(point: Point, by: str) -> Point:
    """`by` is pixels across and down, such as "120,0"."""
    across, down = map(int, by.split(","))
    return {"x": point["x"] + across, "y": point["y"] + down}
