"""A command that is a step: by the DOM or by vision, as the recording's gate allows."""

from __future__ import annotations

import shlex
from contextlib import nullcontext
from dataclasses import replace

from refrain.acting.action import Action, Outcome
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.verbs import Trait
from refrain.session.commands import Command
from refrain.session.draft import Draft
from refrain.session.opened import Opened
from refrain.session.options import timeout_of
from refrain.session.vision import ACTIONS
from refrain.surfaces.protocol import Selector

_MISSES = (Code.NOT_FOUND, Code.AMBIGUOUS_TARGET, Code.STALE_REF, Code.NOT_ACTIONABLE)


async def take(opened: Opened, command: Command) -> tuple[Draft, Outcome]:
    gate = opened.recording.gate
    if command.name == "vision":
        return await _by_vision(opened, command)
    looks = command.has(Trait.LOOKS) and not command.text("next")
    if not (looks or command.name == "dialog"):  # no check can run while a dialog is open
        gate.admit_action()
    draft = None
    try:
        draft = opened.drafter.draft(command, opened.surface.url)
        outcome = await take_draft(opened, draft, command)
    except RefrainError as error:
        if not _is_a_dom_failure(error, command) or gate.unchecked_surface:
            raise
        gate.failed(f"{command.name}: {error.message.partition(chr(10))[0]}")
        if not gate.is_open:
            raise
        by_vision, unlocked = _as_vision(command, draft), "Vision is now unlocked for one step"
        if opened.escalates and by_vision.text("description") and error.code is Code.NOT_FOUND:
            return await _escalated(opened, by_vision, error)
        words = [by_vision.text("action"), by_vision.text("description") or "DESCRIPTION"]
        words += ["TEXT"] * (words[0] in ("fill", "drag"))
        error.hint = f"{error.hint} {unlocked}: `{command.surface} vision {shlex.join(words)} [--at X,Y]`.".strip()
        raise
    gate.checked(command.surface) if looks else gate.reset()
    return draft, outcome


async def take_draft(opened: Opened, draft: Draft, command: Command) -> Outcome:
    if command.flag("allow_irreversible"):
        opened.settings.policy.check_flag("--allow-irreversible")
    side, timeout = opened.side, timeout_of(command, opened.timeout)
    approved = side.approved or command.flag("allow_irreversible")
    acts = not (draft.step.has(Trait.LOOKS) or draft.step.verb == "call") or draft.partner is not None
    async with side.surface.unwatched() if acts else nullcontext():
        outcome = await side.step_recorder.take(draft, command.folder, timeout, approved=approved)
    if outcome.delivered is not Delivered.NO:
        opened.vision.shown = None
    if side.user_recorder:
        side.user_recorder.count_windows()
    return outcome


async def _by_vision(opened: Opened, command: Command) -> tuple[Draft, Outcome]:
    gate = opened.recording.gate
    gate.admit_vision(command.surface)
    opened.actor.pursuer.refuse_while_asking(Action("vision"))
    opened.actor.fence.check_place(opened.surface.url)
    draft = await opened.vision.draft(command, opened.actor)
    try:
        outcome = await take_draft(opened, draft, command)
    except RefrainError as error:
        if error.delivered is not Delivered.NO:  # a try that did nothing is not the one step
            gate.used(command.surface)
        raise
    gate.used(command.surface)
    outcome.notes.append("That was by vision. Check it with `expect`, `wait`, `get` or `snapshot`.")
    return draft, outcome


async def _escalated(opened: Opened, command: Command, miss: RefrainError) -> tuple[Draft, Outcome]:
    try:
        return await _by_vision(opened, command)
    except RefrainError as error:
        error.message = f"{miss.message} Vision was tried: {error.message}"
        raise


def _is_a_dom_failure(error: RefrainError, command: Command) -> bool:
    """Usage errors, refusals by the fence and what a site rejects are none."""
    aimed = bool(command.text("target") or command.text("from") or command.name == "menu") and not command.has(
        Trait.CHECKS
    )
    not_taken = error.code is Code.EXPECTATION_FAILED and command.has(Trait.EDITS)
    return aimed and not error.written and (error.code in _MISSES or not_taken)


def _as_vision(command: Command, draft: Draft | None) -> Command:
    """The same step in the target's words; they are empty where it has none, or vision has no such step."""

    def words(selector: Selector | None) -> str:
        return selector.text or selector.label or selector.name if selector else ""

    verb = "fill" if command.name == "type" else command.name if command.name in ACTIONS else "click"
    locator, end = (words(draft.locator), words(draft.partner)) if draft else ("", "")
    plain = verb == command.name and not any(map(command.flag, ("stdin", "nth", "save")))
    fits = plain and command.text("what") in ("", "text", "value") and (verb != "drag" or end)
    given = {"action": verb, "description": locator if fits else "", "to": None} | ({"text": end} if end else {})
    return replace(command, name="vision", given={**command.given, **given})
