"""The commands that only show what is there, and are not recorded: `snapshot`, `find`, `apps`, and some screenshots."""

from __future__ import annotations

import asyncio
import itertools
import os
import time
from typing import Any

from refrain.acting.actor import Actor
from refrain.acting.binding import check_picture_path
from refrain.acting.locate.ready import refuse_while_dialog_is_open
from refrain.acting.steps.screenshot import picture_of
from refrain.errors import Code, RefrainError
from refrain.fallback_vision import Box, Screenshot
from refrain.files import state_folder, write_atomically
from refrain.lexicon.text import shorten
from refrain.session.commands import Command
from refrain.session.context import SessionContext
from refrain.session.view import SNAPSHOT_BYTES, View
from refrain.session.vision import LARGEST
from refrain.targeting.element import CONTROLS

_MARKED = CONTROLS | {"clickable"}


def is_a_look(command: Command) -> bool:
    if command.name == "screenshot":
        return command.flag("annotate") or not command.texts("file")
    return command.name in ("snapshot", "find")


async def look(context: SessionContext, actor: Actor, command: Command, timeout: float) -> dict[str, Any]:
    surface = actor.surface
    context.runtime.fence.check_place(surface.url)
    refuse_while_dialog_is_open(surface, command.name)
    if command.name == "screenshot":
        return await _screenshot(context, actor, command)
    if command.name == "find" and not command.text("text").strip():
        raise RefrainError(Code.INVALID_INPUT, "find needs some text.", "As in `browser find A-1042`.")
    selector = context.drafter.selector(command)
    element = await actor.wait_for(selector, "snapshot", timeout) if selector else None
    limit = None if command.flag("all") else SNAPSHOT_BYTES
    outline = await surface.outline(
        budget=limit or 10**9, element=element, interactive=command.flag("interactive"), text=command.text("text")
    )
    if command.name == "find" and not outline.lines:
        raise RefrainError(Code.NOT_FOUND, f'The page does not say "{command.text("text")}".', "Try a shorter text.")
    if command.name == "snapshot":
        context.recording.vision_gate.checked(command.surface)
        context.view.owes_page &= element is not None
    return {"url": surface.url, "snapshot": context.view.snapshot(outline, limit)}


async def apps(timeout: float) -> dict[str, Any]:
    from refrain.surfaces.desktop.platforms import list_apps

    try:
        return {"apps": await asyncio.wait_for(list_apps(), timeout)}
    except TimeoutError:
        raise RefrainError(Code.TIMEOUT, "The desktop does not answer.", "Raise --timeout.") from None


async def _screenshot(context: SessionContext, actor: Actor, command: Command) -> dict[str, Any]:
    name = f"{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}.png"
    path, pixel_finder = command.path("file") or state_folder("screenshots") / name, actor.pixel_finder
    check_picture_path(str(path))
    why = "Marks are for finding your way" if command.flag("annotate") else "It has no FILE"
    data: dict[str, Any] = {"path": str(path), "notes": [f"{why}, so this picture is not a step of the flow."]}
    context.vision.shown = screen = None if command.flag("full") else await pixel_finder.screen()
    if screen and command.flag("annotate"):
        png, data["marks"] = await _annotated(context.view, actor, await pixel_finder.covered(screen))
    else:
        png = await picture_of(actor.surface, pixel_finder, context.recording.vault, whole=command.flag("full"))
    write_atomically(path, png)
    return data


async def _annotated(view: View, actor: Actor, screen: Screenshot) -> tuple[bytes, list[dict[str, str]]]:
    """Marks each control with its ref. All else that OCR finds gets a number, and is reached by its point."""
    from refrain.fallback_vision import pixels

    outline = await actor.surface.outline(budget=10**6, interactive=True)
    parts = {part.handle: part for line in outline.lines for part in line.parts if part.handle and part.role in _MARKED}
    boxes = await actor.surface.boxes(parts)
    refs = {Box(*box): parts[handle] for handle, box in boxes.items() if box[2] * box[3] < LARGEST}
    numbers, marked = itertools.count(1), []
    for box in await actor.pixel_finder.in_thread(pixels.marks, screen, list(refs)):
        part = refs.get(box)
        text = part.name if part else await actor.pixel_finder.in_thread(pixels.read, screen, box)
        marked.append((view.ref(part) if part else str(next(numbers)), box, shorten(text, 60)))
    png = pixels.annotate(screen, [(mark, box) for mark, box, _ in marked])
    return png, [{"mark": mark, "at": str(box), "text": text} for mark, box, text in marked]
