"""Clicks, hovers over and drags elements. The page picks the point, and its guard checks each event as it arrives."""

from __future__ import annotations

import math
from contextlib import nullcontext, suppress
from typing import TYPE_CHECKING

from refrain.surfaces.protocol import Gesture, NotActionable
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.input.mouse import DRAG_STEPS, Mouse, shifted
from refrain.surfaces.web.input.platform import held_keys_of
from refrain.surfaces.web.node import Node
from refrain.surfaces.web.tab import DialogOpened, PageGone

if TYPE_CHECKING:
    from cdp_use.cdp.input.commands import DispatchMouseEventParameters as MouseEvent

_LIFT = 12  # pixels


async def click(delivery: Delivery, times: int = 1) -> None:
    node, gesture = delivery.node, delivery.gesture
    held_keys = await held_keys_of(gesture, node.frame.tab)
    mouse = Mouse(node.frame.tab, await node.point("pointer"), gesture, held_keys)
    async with mouse.modifiers_held():
        with suppress(PageGone, DialogOpened):  # the click closed its tab, or opened a dialog
            events = [mouse.move(), *mouse.clicks(times)]
            if gesture.last_check:
                events = await _up_to_last_check(node, mouse, gesture, events)
            async with node.frame.sending(mouse.send(events), "pointerup", times, calm=gesture.calm):
                await node.confirm()


async def _up_to_last_check(node: Node, mouse: Mouse, gesture: Gesture, events: list[MouseEvent]) -> list[MouseEvent]:
    """Runs the gesture's last check as late as the click can still be called off. Gives the events that remain."""
    # A press moves the focus, at which a page may change its fields, and only the release makes the click. But a
    # context menu opens at the press.
    early = [] if gesture.button == "right" else events[:2]
    try:
        async with node.frame.sending(mouse.send(early), "pointerdown") if early else nullcontext():
            await node.run_last_check(gesture)
    except BaseException:
        with suppress(PageGone, DialogOpened):  # either would pass for the click's own effect
            await node.frame.call("cancelInput")
            if early:
                await mouse.send(events[2:3])  # the release, which the guard swallows
        await node.disarm()
        raise
    return events[len(early) :]


async def double_click(delivery: Delivery) -> None:
    await click(delivery, times=2)


async def hover(delivery: Delivery) -> None:
    node = delivery.node
    mouse = Mouse(node.frame.tab, await node.point("hover"), delivery.gesture)
    with suppress(PageGone, DialogOpened):
        await mouse.send([mouse.move()])


async def drag(delivery: Delivery) -> None:
    """Uses Playwright's mouse, which also carries HTML5 drags."""
    node, gesture = delivery.node, delivery.gesture
    onto = delivery.tabs.node(gesture.partner.handle) if gesture.partner else None
    if onto:
        onto = Node(onto.frame, await onto.call("dropZone", node.handle))
    tab = node.frame.tab
    mouse = tab.page.mouse
    await node.call("setDragged")
    try:
        if onto:
            await onto.point("hover")
        start = await node.point("pointer")
        await tab.race(mouse.move(start["x"], start["y"]))
        await tab.race(mouse.down())
        try:
            await node.confirm()
            end = await onto.point("hover") if onto else shifted(start, gesture.options.get("by", ""))
        except NotActionable:
            await tab.race(mouse.up())
            raise
    finally:
        with suppress(PageGone, DialogOpened):
            await node.frame.call("setDragged", None)
    with suppress(PageGone, DialogOpened):
        # Libraries lift an item after its first few pixels, and measure the lists when they next draw.
        share = min(1, _LIFT / (math.dist((start["x"], start["y"]), (end["x"], end["y"])) or 1))
        lifted = {axis: start[axis] + (end[axis] - start[axis]) * share for axis in "xy"}
        await tab.race(mouse.move(lifted["x"], lifted["y"], steps=2))
        await node.frame.call("twoFrames")
        await tab.race(mouse.move(end["x"], end["y"], steps=DRAG_STEPS))
        await node.frame.call("twoFrames")  # libraries pick the drop target when they next draw
        # A sortable list makes room only once the pointer is past an item's middle.
        past = {axis: end[axis] + (math.copysign(2, end[axis] - start[axis]) if onto else 0) for axis in "xy"}
        await tab.race(mouse.move(past["x"], past["y"], steps=2))
        await node.frame.call("awaitRoomMade")
        await tab.race(mouse.move(past["x"], past["y"]))
        await node.frame.call("twoFrames")
        await tab.race(mouse.up())
