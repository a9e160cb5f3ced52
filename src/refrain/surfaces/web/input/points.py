"""Sends input to a point of the window, where there is no element to guard."""

from __future__ import annotations

from contextlib import suppress

from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.input.keyboard import type_keys
from refrain.surfaces.web.input.mouse import DRAG_STEPS, Mouse, shifted
from refrain.surfaces.web.input.platform import held_keys_of
from refrain.surfaces.web.node import Point
from refrain.surfaces.web.tab import DialogOpened, PageGone


async def click(delivery: Delivery, times: int = 1) -> None:
    held_keys = await held_keys_of(delivery.gesture, delivery.tab)
    mouse = Mouse(delivery.tab, _points(delivery)[0], delivery.gesture, held_keys)
    async with mouse.modifiers_held():
        with suppress(PageGone, DialogOpened):
            await mouse.send([mouse.move()])  # by itself, because a canvas may find what is under it only as it draws
            await mouse.send(mouse.clicks(times))


async def double_click(delivery: Delivery) -> None:
    await click(delivery, times=2)


async def hover(delivery: Delivery) -> None:
    mouse = Mouse(delivery.tab, _points(delivery)[0], delivery.gesture)
    with suppress(PageGone, DialogOpened):
        await mouse.send([mouse.move()])


async def drag(delivery: Delivery) -> None:
    tab, (start, *others) = delivery.tab, _points(delivery)
    end = others[0] if others else shifted(start, delivery.gesture.options["by"])
    with suppress(PageGone, DialogOpened):
        await tab.race(tab.page.mouse.move(start["x"], start["y"]))
        await tab.race(tab.page.mouse.down())
        await tab.race(tab.page.mouse.move(end["x"], end["y"], steps=DRAG_STEPS))
        await tab.race(tab.page.mouse.up())


async def fill(delivery: Delivery) -> None:
    tab = delivery.tab
    mouse = Mouse(tab, _points(delivery)[0], delivery.gesture)
    with suppress(PageGone, DialogOpened):
        await mouse.send([mouse.move()])
        await mouse.send(mouse.clicks(1))
        await tab.race(tab.page.keyboard.press("ControlOrMeta+a"))
        await tab.race(tab.page.keyboard.press("Backspace"))
        await type_keys(tab, " ".join(delivery.gesture.values[0].splitlines()))


def _points(delivery: Delivery) -> list[Point]:
    return [{"x": x, "y": y} for x, y in delivery.gesture.at]
