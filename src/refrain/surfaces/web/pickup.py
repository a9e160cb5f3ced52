"""Gives a turn to each timer that may pick up a page's last edits. `isPickupDue` in js/hook.js says which those are."""

from __future__ import annotations

from typing import Any

from refrain.surfaces.protocol import Edit
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.tab import DialogOpened, PageGone


def note_edit(statuses: dict[Frame, dict[str, Any]], edit: Edit) -> None:
    """Takes the last statuses of the edited frame and those above it. A page with no such timer is never asked."""
    hooks = {frame: status["hook"] for frame, status in statuses.items() if status["hook"]}
    if any(frame.edited_at or hook["may_pick_up"] for frame, hook in hooks.items()):
        for frame, hook in hooks.items():
            frame.edited_at = hook["now"]
            if edit is Edit.TYPING:
                frame.typing_steps.add(hook["step"])


async def wait(frames: list[Frame], *, debounces: bool) -> bool:
    """Says whether it had to."""
    waited = False
    try:
        for frame in frames:
            waited |= await frame.call("awaitPickup", frame.edited_at, [*frame.typing_steps] if debounces else [])
    except (PageGone, DialogOpened):
        return True
    return waited


def forget_edits(frame: Frame) -> None:
    frame.edited_at, frame.typing_steps = 0, set()
