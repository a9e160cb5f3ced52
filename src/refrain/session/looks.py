"""`snapshot`, `find` and `screenshot`, which are never recorded."""

from __future__ import annotations

import os
import time
from typing import Any

from refrain.acting.action import Action
from refrain.errors import Code, RefrainError
from refrain.files import state_folder, write_atomically
from refrain.session.opened import Opened
from refrain.session.verbs import Command
from refrain.session.view import SNAPSHOT_BYTES


async def look(opened: Opened, command: Command, timeout: float) -> dict[str, Any]:
    surface = opened.surface
    opened.actor.pursuer.refuse_while_asking(Action(command.verb))
    if command.verb == "screenshot":
        path = (
            command.path("file")
            or state_folder("screenshots") / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.png"
        )
        write_atomically(path, await surface.screenshot(whole=command.flag("full")))
        return {"path": str(path)}
    if command.verb == "find" and not command.text("text").strip():
        raise RefrainError(Code.INVALID_INPUT, "find needs some text.", "As in `browser find A-1042`.")
    address = opened.drafter.address(command)
    element = await opened.actor.pursuer.wait_for(address, "snapshot", timeout) if address else None
    limit = None if command.flag("all") else SNAPSHOT_BYTES
    outline = await surface.outline(
        budget=limit or 10**9, element=element, interactive=command.flag("interactive"), text=command.text("text")
    )
    if command.verb == "find" and not outline.lines:
        raise RefrainError(Code.NOT_FOUND, f'The page does not say "{command.text("text")}".', "Try a shorter text.")
    return {"url": surface.url, "snapshot": opened.view.snapshot(outline, limit)}
