"""Plays a person at an X display with xdotool. It asks the open session where each target is on the screen."""

import asyncio
import os
import subprocess
import time

from refrain.acting.locate.ready import wait_until_quiet
from refrain.session.selectors import parse_selector
from refrain.surfaces.desktop.elements import key_in


class DesktopUser:
    def __init__(self, inline, variables=None):
        self._inline, self._side = inline, inline.live.session.current
        self._environment = os.environ | (variables or self._side.surface.variables)

    def xdotool(self, *words):
        subprocess.run(["xdotool", *map(str, words)], env=self._environment, check=True)

    def click(self, target):
        self.xdotool("mousemove", *self._inline.wait(self._point(target)), "sleep", 0.2, "click", 1, "sleep", 0.45)

    async def _point(self, target):
        surface = self._side.surface
        surface.set_deadline(time.monotonic() + 20)
        await wait_until_quiet(surface, 3)
        element = await self._side.actor.wait_for(parse_selector(target, str, {}), "snapshot", 20)
        if self._side.name == "desktop":
            return surface._app.latest.by_key[key_in(element.handle)].visible_box.centre
        x, y, width, height = await surface.box_of(element)
        page = surface._tabs.current.page
        await page.evaluate(
            "addEventListener('mousemove', (e) => (window.corner = [e.screenX - e.clientX, e.screenY - e.clientY]), true)"
        )
        for nudge in range(100):
            await asyncio.to_thread(
                self.xdotool, "getactivewindow", "mousemove", "--window", "%1", 6, 300 + nudge, "sleep", 0.05
            )
            if corner := await page.evaluate("window.corner"):
                return round(corner[0] + x + width / 2), round(corner[1] + y + height / 2)
        raise AssertionError("the pointer never reached the page")
