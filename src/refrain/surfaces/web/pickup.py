"""Lets a page pick up an edit by a timer, before the next step hands it in.

Such a page copies a control's value into a hidden field or a variable, and a quick Save would send the old one. Which
timer does that cannot be seen, so each that might gets one turn. `pickupTimes` in js/hook.js says which those are.
"""

from __future__ import annotations

import time
from contextlib import suppress
from typing import Any

from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.tab import DialogOpened, PageGone


def note(frame: Frame, status: dict[str, Any], *, was_edited: bool) -> None:
    """Keeps from a frame's status when its "quick" timers, and "all" of them, will have fired."""
    if not status["began"]:  # it is another document
        frame.pickup_due.clear()
    elif was_edited and status["hook"]:
        for kind, milliseconds in status["hook"]["pickup"].items():
            if milliseconds >= 0:
                frame.pickup_due[kind] = max(frame.pickup_due.get(kind, 0), time.monotonic() + milliseconds / 1000)


async def wait(top: Frame, *, fully: bool) -> None:
    for frame in list(top.subtree()):
        if due := frame.pickup_due.pop("all" if fully else "quick", None):
            # Timers fire in the order in which they are due, so the page's come before ours however busy it is.
            with suppress(PageGone, DialogOpened):
                await frame.call("sleep", max(0, due - time.monotonic()) * 1000 + 1)
