"""Whether the page is ready for a step: no dialog in the way, its scripts loaded, and its element listening."""

from __future__ import annotations

import time

from refrain.acting.action import Action
from refrain.errors import Code, RefrainError
from refrain.flow.verbs import Trait
from refrain.lexicon.text import shorten
from refrain.surfaces.protocol import NotActionable, Surface
from refrain.targeting.element import Element

QUIET_TIMEOUT = 3.0  # seconds to wait for a page that is never quiet
_SHARE_FOR_SCRIPTS = 0.75  # of a step's time-out; after that, it is taken whether or not its scripts have come


def refuse_while_dialog_is_open(surface: Surface, verb: str) -> None:
    if (dialog := surface.dialog) and verb != "dialog":
        message = f'The page is asking "{shorten(dialog.text, 200)}", and takes nothing else until answered.'
        raise RefrainError(Code.DIALOG_OPEN, message, "Answer it with `dialog accept` or `dialog dismiss`.")


async def wait_until_quiet(surface: Surface, timeout: float) -> None:
    give_up = time.monotonic() + min(timeout, QUIET_TIMEOUT)
    while time.monotonic() < give_up and await surface.busy():
        await surface.pause()


async def check_ready(surface: Surface, action: Action, element: Element, waited: float) -> None:
    """Raises NotActionable while input would be lost on the element. It is never sent twice, so this must wait."""
    if element.pixels or action.has(Trait.PASSIVE):
        return
    if waited < action.timeout * _SHARE_FOR_SCRIPTS:
        await _check_listening(surface, action, element)
    wanted = action.bound.patterns.get("choice") if action.bound else None
    if wanted and not wanted.is_all_of(element.choice):
        would = f'would pick "{element.choice}"' if element.choice else "would pick nothing"
        raise NotActionable(f'the key {would}, not "{wanted}"', code=Code.EXPECTATION_FAILED)


async def _check_listening(surface: Surface, action: Action, element: Element) -> None:
    if await surface.busy(scripts_only=True):
        raise NotActionable("its page is still loading scripts")
    bound = action.bound
    lost_its_listener = bound and any(bound.has(each) and each not in element.traits for each in ("wired", "handled"))
    is_dead = "dead" in element.traits and action.has(Trait.ACTIVATES)
    if (lost_its_listener and is_dead) or ((lost_its_listener or is_dead) and await surface.busy()):
        raise NotActionable("nothing listens to it yet")
