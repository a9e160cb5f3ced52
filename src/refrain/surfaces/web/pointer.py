"""Trusted mouse input, aimed by the page and checked by it as it arrives."""

from __future__ import annotations

import asyncio
import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from refrain.errors import Code
from refrain.surfaces.protocol import Gesture, NotActionable
from refrain.surfaces.web.frames import Call, Frame
from refrain.surfaces.web.tab import Asking, Gone

if TYPE_CHECKING:
    from cdp_use.cdp.input.commands import DispatchMouseEventParameters

DRAG_STEPS = 12
Point = dict[str, float]


@dataclass(frozen=True)
class Node:
    frame: Frame
    handle: str

    async def call(self, name: str, *args: Any) -> Any:
        return await self.frame.call(name, self.handle, *args)

    async def prepare(self, by: Literal["pointer", "hover", "keys", "text", "script"]) -> dict[str, Any]:
        try:
            return unobstructed(await self.call("prepare", by))
        except Gone:
            raise NotActionable("its page went away") from None

    async def point(self, by: Literal["pointer", "hover"]) -> Point:
        """Where in the window the element can be hit."""
        point: Point = (await self.prepare(by))["point"]
        try:
            for frame in self.frame.line():
                if frame.parent:
                    point = unobstructed(await frame.parent.call("liftPoint", frame.owner, point, by == "pointer"))[
                        "point"
                    ]
            if self.frame.is_remote:  # the browser routes input by what each process last drew
                await asyncio.gather(*(frame.call("twoFrames") for frame in self.frame.line()))
        except (Gone, NotActionable) as error:
            await self.disarm()
            raise (error if isinstance(error, NotActionable) else NotActionable("its page went away")) from None
        return point

    async def disarm(self, ahead: Sequence[Call] = ()) -> list[str]:
        """What the guard of each frame saw, from the element's own upward; nothing if the page has moved on."""
        if self.frame.tab.leaving:
            return []
        with suppress(Gone, Asking):
            if self.frame.is_alone:
                return [await self.frame.call("disarm", ahead=ahead)]
            return list(await asyncio.gather(*(frame.call("disarm") for frame in self.frame.line())))
        return []

    async def check_last(self, gesture: Gesture) -> None:
        if gesture.last_check:
            if gesture.may_write:
                await self.frame.call("reacted", True)
            await gesture.last_check()

    async def confirm(self, *, reads_back: bool = False) -> None:
        state, pulse = [("stateOf", (self.handle,))] * reads_back, ("pulse", (True,))
        foreseen, self.frame.foreseen = self.frame.foreseen, []
        seen = await self.disarm([*state, pulse, *state, *foreseen])
        if "blocked" in seen or (seen[:1] == ["waiting"] and self.frame.is_remote):
            raise NotActionable("it moved or changed just as it was to be used, so the input was stopped")


def unobstructed(answer: dict[str, Any]) -> dict[str, Any]:
    if "obstacle" in answer:
        code = Code(answer.get("code", Code.NOT_ACTIONABLE))
        raise NotActionable(answer["obstacle"], final="final" in answer, covered="covered" in answer, code=code)
    return answer


async def click(node: Node, gesture: Gesture, times: int = 1) -> None:
    point = await node.point("pointer")
    events = [_mouse("mouseMoved", point)]
    for count in range(1, times + 1):
        events += [_mouse("mousePressed", point, count), _mouse("mouseReleased", point, count)]
    with suppress(Gone, Asking):  # the click closed its tab, or opened a dialog
        if gesture.last_check:
            await _send(node, events[:2])
            try:
                await node.check_last(gesture)
            except BaseException:
                await node.frame.call("callOff")
                await _send(node, events[2:3])
                await node.disarm()
                raise
            del events[:2]
        await _send(node, events)
        await node.confirm()


async def hover(node: Node) -> None:
    point = await node.point("hover")
    with suppress(Gone, Asking):
        await _send(node, [_mouse("mouseMoved", point)])


async def drag(node: Node, onto: Node | None, by: str) -> None:
    """Through Playwright's mouse, which also carries HTML5 drags."""
    tab = node.frame.tab
    mouse = tab.page.mouse
    await node.call("carry")
    try:
        if onto:
            await onto.point("hover")
        start = await node.point("pointer")
        await tab.race(mouse.move(start["x"], start["y"]))
        await tab.race(mouse.down())
        try:
            await node.confirm()
            end = await onto.point("hover") if onto else moved(start, by)
        except NotActionable:
            await tab.race(mouse.up())
            raise
    finally:
        with suppress(Gone, Asking):
            await node.frame.call("carry", None)
    with suppress(Gone, Asking):
        await tab.race(mouse.move(end["x"], end["y"], steps=DRAG_STEPS))
        await node.frame.call("twoFrames")  # libraries pick the drop target when they next draw
        # A sortable list makes room only once the pointer is past an item's middle.
        past = {axis: end[axis] + (math.copysign(2, end[axis] - start[axis]) if onto else 0) for axis in "xy"}
        await tab.race(mouse.move(past["x"], past["y"], steps=2))
        await tab.race(mouse.up())


def moved(point: Point, by: str) -> Point:
    across, down = map(int, by.split(","))
    return {"x": point["x"] + across, "y": point["y"] + down}


def _mouse(
    kind: Literal["mouseMoved", "mousePressed", "mouseReleased"], point: Point, count: int = 0
) -> DispatchMouseEventParameters:
    return {
        "type": kind,
        "x": point["x"],
        "y": point["y"],
        "button": "left" if count else "none",
        "buttons": int(kind == "mousePressed"),
        "clickCount": count,
    }


async def _send(node: Node, events: list[DispatchMouseEventParameters]) -> None:
    """All at once: the browser keeps their order, and a move sent alone waits for the next frame."""
    await node.frame.tab.send_all("Input.dispatchMouseEvent", events)
