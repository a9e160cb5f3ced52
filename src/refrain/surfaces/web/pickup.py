"""Gives a turn to each timer that may pick up a page's last edits. `isPickupDue` in js/hook.js says which those are."""

from __future__ import annotations

from typing import Any

from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.tab import DialogOpened, PageGone


def note_edit(frame: Frame, status: dict[str, Any]) -> None:
    """Takes the frame's status at the end of the step. A page with no such timer is never asked about them."""
    if (hook := status["hook"]) and (frame.edits or hook["may_pick_up"]):
        frame.edits = frame.edits[0] if frame.edits else hook["step"], hook["now"]


async def wait(top: Frame) -> bool:
    """Says whether it had to."""
    try:
        waited = [await frame.call("awaitPickup", *frame.edits) for frame in list(top.subtree()) if frame.edits]
    except (PageGone, DialogOpened):
        return True
    return any(waited)


def forget_edits(top: Frame) -> None:
    for frame in top.subtree():
        frame.edits = None
