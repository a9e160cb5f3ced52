"""Counts the commands that the DOM could not serve. Two in a row on one subgoal unlock vision."""

from __future__ import annotations

import shlex
from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.flow.verbs import Trait
from refrain.recorder.escalation import VisionGate
from refrain.session.commands import Command
from refrain.session.draft import Draft
from refrain.session.vision import ACTIONS
from refrain.surfaces.protocol import Selector

_MISSES = (Code.NOT_FOUND, Code.AMBIGUOUS_TARGET, Code.STALE_REF, Code.NOT_ACTIONABLE)


def count(
    gate: VisionGate, command: Command, draft: Draft | None, error: RefrainError, *, automatic: bool
) -> Command | None:
    """Notes a failed command. If that unlocks vision: returns the command to try at once, or adds a hint."""
    if not _is_a_dom_failure(error, command) or gate.unchecked_surface:
        return None
    gate.failed(f"{command.name}: {error.message}")
    if not gate.is_open:
        return None
    by_vision = _as_vision(command, draft)
    if automatic and by_vision.text("description") and error.code is Code.NOT_FOUND:
        return by_vision
    words = [by_vision.text("action"), by_vision.text("description") or "DESCRIPTION"]
    if words[0] in ("fill", "drag"):
        words.append("TEXT")
    suggestion = f"`{command.surface} vision {shlex.join(words)} [--at X,Y]`"
    error.hint = f"{error.hint} Vision is now unlocked for one step: {suggestion}.".strip()
    return None


def _is_a_dom_failure(error: RefrainError, command: Command) -> bool:
    """Usage errors, refusals by the fence and what a site rejects do not count."""
    has_target = bool(command.text("target") or command.text("from") or command.name == "menu")
    value_not_taken = error.code is Code.EXPECTATION_FAILED and command.has(Trait.EDITS)
    missed = error.code in _MISSES or value_not_taken
    return has_target and missed and not (command.has(Trait.CHECKS) or error.written)


def _as_vision(command: Command, draft: Draft | None) -> Command:
    """The same step as a `vision` command. Its description is empty if vision cannot take that very step."""
    nearest = "fill" if command.has(Trait.TYPES) else "click"
    action = command.name if command.name in ACTIONS else nearest
    start, end = (_words(draft.locator), _words(draft.partner)) if draft else ("", "")
    is_plain = action == command.name and not any(map(command.flag, ("stdin", "nth", "save", "button", "modifiers")))
    fits = is_plain and command.text("what") in ("", "text", "value") and (action != "drag" or end)
    given = {"action": action, "description": start if fits else "", "to": None} | ({"text": end} if end else {})
    return replace(command, name="vision", given={**command.given, **given})


def _words(selector: Selector | None) -> str:
    return (selector.text or selector.label or selector.name) if selector else ""
