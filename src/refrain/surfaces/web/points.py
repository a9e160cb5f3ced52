"""Input at a point of the window, where there is no node to aim at."""

from __future__ import annotations

from contextlib import suppress

from refrain.surfaces.protocol import Gesture
from refrain.surfaces.web.keyboard import type_keys
from refrain.surfaces.web.pointer import DRAG_STEPS, moved
from refrain.surfaces.web.tab import Asking, Gone, Tab


async def deliver_at(tab: Tab, gesture: Gesture) -> None:
    mouse, keyboard, (x, y) = tab.page.mouse, tab.page.keyboard, gesture.at[0]
    with suppress(Gone, Asking):
        await tab.race(mouse.move(x, y))
        if gesture.verb == "drag":
            end = (
                dict(zip("xy", gesture.at[1], strict=True))
                if gesture.at[1:]
                else moved({"x": x, "y": y}, gesture.options["by"])
            )
            await tab.race(mouse.down())
            await tab.race(mouse.move(end["x"], end["y"], steps=DRAG_STEPS))
            await tab.race(mouse.up())
        elif gesture.verb != "hover":
            await tab.race(mouse.click(x, y, click_count=2 if gesture.verb == "dblclick" else 1))
        if gesture.verb == "fill":
            await tab.race(keyboard.press("ControlOrMeta+a"))
            await tab.race(keyboard.press("Backspace"))
            await type_keys(tab, " ".join(gesture.values[0].splitlines()))
