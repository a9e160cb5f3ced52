"""Sends the events of a mouse, which pages take for a person's."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

from refrain.surfaces.web.node import Point
from refrain.surfaces.web.tab import Tab

if TYPE_CHECKING:
    from cdp_use.cdp.input.commands import DispatchMouseEventParameters

DRAG_STEPS = 12


class Mouse:
    """The mouse at one point of a tab."""

    def __init__(self, tab: Tab, point: Point) -> None:
        self._tab, self._point = tab, point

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
            "button": "left" if count else "none",
            "buttons": int(kind == "mousePressed"),
            "clickCount": count,
        }


def shifted(point: Point, by: str) -> Point:
    """`by` is pixels across and down, such as "120,0"."""
    across, down = map(int, by.split(","))
    return {"x": point["x"] + across, "y": point["y"] + down}
