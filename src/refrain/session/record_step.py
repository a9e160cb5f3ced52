"""Records a command's step: drafts it, has `acting/` take it, and journals it."""

from __future__ import annotations

import os
import time
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from refrain.acting.action import Action
from refrain.acting.actor import Actor
from refrain.acting.binding import Scope, bind
from refrain.acting.locate.errors import TargetError
from refrain.acting.locate.ready import refuse_while_dialog_is_open
from refrain.acting.result import StepResult, WriteStatus
from refrain.acting.totp import wait_for_code
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Step
from refrain.flow.verbs import DESKTOP, Trait
from refrain.recorder.entry import Entry
from refrain.session import dom_failures
from refrain.session.commands import Command
from refrain.session.context import SessionContext
from refrain.session.draft import Draft, no_targets
from refrain.session.filled_fields import FilledFields
from refrain.session.options import timeout_of
from refrain.session.record_user import UserRecorder
from refrain.session.selectors import address_of, as_target
from refrain.session.surface_journal import SurfaceJournal
from refrain.surfaces.file_kinds import is_web_page
from refrain.surfaces.observation import Observation
from refrain.surfaces.protocol import LiveSurface, Selector
from refrain.targeting.element import ElementCapture

_LONGEST_READING = 10_000  # characters of a step's result that the journal keeps
_STOPS = (Code.NEEDS_APPROVAL, Code.EXPECTATION_FAILED)  # the step was found, and then called off
_MISSES = (Code.NOT_FOUND, Code.AMBIGUOUS_TARGET, Code.NOT_ACTIONABLE, Code.STALE_REF)
_NOT_RECORDED = "Not recorded: a replay could not tell this element from others. Check a --text."


class StepRecorder:
    def __init__(
        self, context: SessionContext, surface: LiveSurface, actor: Actor, journal: SurfaceJournal, *, approved: bool
    ) -> None:
        """`approved` says that --allow-irreversible was given to `open`."""
        self._context, self._surface, self._actor, self._journal = context, surface, actor, journal
        self._recording, self.approved = context.recording, approved
        self._filled = FilledFields()
        self.user_recorder: UserRecorder | None = None  # while a person is watched too

    async def record(self, command: Command) -> tuple[Step, StepResult]:
        """By the DOM, or by vision once the DOM has failed twice."""
        if command.name == "vision":
            return await self._by_vision(command)
        vision_gate, draft = self._recording.vision_gate, None
        only_looks = command.has(Trait.LOOKS) and not command.text("next")
        if not (only_looks or command.name == "dialog"):  # no check can run while a dialog is open
            vision_gate.admit_action()
        try:
            draft = self._context.drafter.draft(command, self._surface.url)
            result = await self.take(draft, command)
        except RefrainError as error:
            automatic = self._context.vision.is_automatic
            if by_vision := dom_failures.count(vision_gate, command, draft, error, automatic=automatic):
                return await self._by_vision_after(error, by_vision)
            raise
        if not only_looks:
            vision_gate.reset()
        elif command.name != "screenshot":  # a picture proves nothing to a replay
            vision_gate.checked(command.surface)
        return draft.step, result

    async def take(self, draft: Draft, command: Command) -> StepResult:
        """Takes a drafted step and journals it. Raises if it fails."""
        if command.flag("allow_irreversible"):
            self._context.settings.policy.check_flag("--allow-irreversible")
        self._context.supervisor.has_flag = self.approved or command.flag("allow_irreversible")
        draft = replace(draft, step=replace(draft.step, on=self._journal.surface_name))
        sends_input = draft.acts and draft.step.verb != "call"
        async with self._surface.unwatched() if sends_input else nullcontext():
            result = await self._take(draft, command.folder, timeout_of(command, self._context.timeout))
        if result.delivered is not Delivered.NO:
            self._context.vision.shown = None
        if self.user_recorder:
            self.user_recorder.count_windows()
        return result

    async def _take(self, draft: Draft, folder: Path, timeout: float) -> StepResult:
        self._surface.set_deadline(time.monotonic() + timeout)
        if draft.acts:
            await self._journal.add_late_effects()
        if draft.step.has(Trait.NAVIGATES):
            await self._journal.leave_field()
            self._surface.set_deadline(time.monotonic() + timeout)
        draft, notes = await self._completed(draft, timeout)
        if self._context.loops.open_loop and not _is_a_glance(draft.step):
            planned, about_the_item = self._context.loops.checked(await self._planned(draft))
            draft, notes = replace(draft, step=planned.step), [*notes, *about_the_item]
        await wait_for_code(draft.step, self._context.typed_values.values, unused=False)
        action = self._bind(draft, folder, timeout)
        result = await self._actor.take(action)
        if isinstance(result.failure, RefrainError):
            self._journal_failure(draft, result, result.failure)
        result.raise_if_failed()
        if result.capture:
            self._filled.note(result.capture.element, _label_of(draft))
        if result.skipped and draft.acts and not draft.step.optional:  # the step before has done its work
            return result
        result = await self._journal_success(draft, action, result)
        return replace(result, notes=(*notes, *result.notes))

    def _journal_failure(self, draft: Draft, result: StepResult, failure: RefrainError) -> None:
        """What was typed is left out: it may have been a password that was meant for another field."""
        step = replace(draft.step, values=())
        if result.delivered is not Delivered.NO:
            self._recording.add(replace(self._entry(replace(draft, step=step), result), failed=failure.code))
            self._journal.forget_last()
        elif draft.acts and _may_end_the_job(draft.step, failure):  # so that `close` knows if the job never ended
            self._recording.add(Entry(step, failed=failure.code, delivered=False))

    async def _journal_success(self, draft: Draft, action: Action, result: StepResult) -> StepResult:
        if self.user_recorder and not draft.acts:  # what a check has waited for may be a person's doing
            await self.user_recorder.flush()
        if entry := await self._as_recorded(self._entry(draft, result), draft):
            self._write(replace(entry, files=_files(draft.step, action, result)), result, acts=draft.acts)
        else:
            result = replace(result, notes=(*result.notes, _NOT_RECORDED))
        if name := draft.step.options.get("into"):
            self._context.typed_values.values[name] = result.value
        return result

    async def _by_vision(self, command: Command) -> tuple[Step, StepResult]:
        vision_gate = self._recording.vision_gate
        vision_gate.admit_vision(command.surface)
        refuse_while_dialog_is_open(self._surface, command.name)
        self._context.runtime.fence.check_place(self._surface.url)
        draft = await self._context.vision.draft(command, self._actor)
        try:
            result = await self.take(draft, command)
        except RefrainError as error:
            if error.delivered is not Delivered.NO:  # a try that did nothing does not use up the one step
                vision_gate.used(command.surface)
            raise
        vision_gate.used(command.surface)
        note = "That was by vision. Check it with `expect`, `wait`, `get` or `snapshot`."
        return draft.step, replace(result, notes=(*result.notes, note))

    async def _by_vision_after(self, miss: RefrainError, command: Command) -> tuple[Step, StepResult]:
        try:
            return await self._by_vision(command)
        except RefrainError as error:
            error.message = f"{miss.message} Vision was tried: {error.message}"
            raise

    async def _completed(self, draft: Draft, timeout: float) -> tuple[Draft, list[str]]:
        """Adds what only the page can tell: what a dialog asks, where the focus is, and whether text is a password."""
        step, notes = draft.step, list[str]()
        if dialog := self._surface.dialog:
            if step.verb == "dialog":
                draft = replace(draft, step=replace(step, options=step.options | {"message": dialog.text}))
        elif draft.locator and draft.locator.focus:
            draft = await self._with_focus(draft, draft.locator)
        elif step.has(Trait.TYPES) and (locator := draft.pixels[0] if draft.pixels else draft.locator):
            field = await self._actor.wait_for(locator, step.verb, timeout)
            self._filled.check(field, _label_of(draft))
            typed = self._context.typed_values.typed(step.values[0], field, notes, secret=draft.secret)
            draft = replace(draft, step=replace(step, values=(typed,)))
        return draft, notes

    async def _planned(self, draft: Draft) -> Entry:
        """The entry that the step will be, as far as that can be told before it is taken."""
        element, locator = None, draft.locator
        if locator and not (self._surface.dialog or draft.step.has(Trait.CHECKS)):
            with suppress(RefrainError):  # the step itself tells of that
                element = await self._actor.finder.look(locator, draft.step.verb)
        entry = self._entry(draft, StepResult(capture=ElementCapture(element) if element else None))
        # A user's name may well be in a cell. `close` knows whether this was a sign-in.
        return replace(entry, setup=draft.step.has(Trait.TYPES) and self._surface.observation().asks_password)

    async def _with_focus(self, draft: Draft, focus: Selector) -> Draft:
        try:
            element = await self._actor.finder.look(focus, "press")
        except TargetError:
            return replace(draft, locator=None)
        if "password" in element.traits and len(draft.step.values[0].removeprefix("Shift+")) == 1:
            raise RefrainError(Code.INVALID_INPUT, "Keys pressed in a password field would be recorded.", "Use `fill`.")
        return draft

    def _bind(self, draft: Draft, folder: Path, timeout: float) -> Action:
        step, typed = draft.step, self._context.typed_values
        options = {name: text for name, text in step.options.items() if name != "message"}
        if step.verb == "call" and timeout != self._context.timeout:  # the command gave its own
            options["timeout"] = f"{timeout:g}s"
        scope = Scope(
            typed.values, timeout, folder, no_targets, str, typed.given, folder, self._recording.vault.secrets
        )
        action = bind(replace(step, options=options, partner=None, timeout=""), scope)
        if step.has(Trait.CHECKS):
            return replace(action, checks=(replace(action.checks[0], locator=draft.locator),))
        locator, partner = (*draft.pixels, None)[:2] if draft.pixels else (draft.locator, draft.partner)
        return replace(action, locator=locator, partner=partner)

    def _entry(self, draft: Draft, result: StepResult) -> Entry:
        selector = draft.locator or Selector("")
        if result.has_write(WriteStatus.DONE):
            self._context.typed_values.accepted()
        has_reading = isinstance(result.value, str) and draft.step.has(Trait.GIVES_VALUE)
        is_download = draft.step.verb == "download" and isinstance(result.value, str)
        return Entry(
            draft.step,
            result.capture,
            result.partner_capture,
            selector.row,
            selector.nth,
            self._recording.goal,
            result.observation or Observation(),
            result.write_requests,
            result.page_errors,
            result.risk,
            result.effect,
            result.value[:_LONGEST_READING] if has_reading else "",
            got_a_file=is_download and not is_web_page(Path(result.value)),
            address=address_of(draft.locator, self._context.typed_values.values),
            partner_address=address_of(draft.partner, self._context.typed_values.values),
            references=draft.references,
        )

    async def _as_recorded(self, entry: Entry, draft: Draft) -> Entry | None:
        """A check on something that is gone has no element to describe, so it keeps the caller's own words.

        Returns None if those words would not tell the element from others.
        """
        selector = draft.locator
        if not entry.has(Trait.CHECKS) or selector is None or (entry.capture and not entry.step.expects[0].gone):
            return entry
        if selector.handle:
            part = self._context.view.part(selector.written[1:])
            selector = Selector(selector.written, role="" if part.role == "clickable" else part.role, name=part.name)
            if not (selector.role or selector.name) or (await self._surface.look_up(selector, "expect")).count:
                return None
        expect = replace(entry.step.expects[0], target=as_target(selector))
        return replace(entry, step=replace(entry.step, expects=(expect,), target=None), capture=None)

    def _write(self, entry: Entry, result: StepResult, *, acts: bool) -> None:
        is_get = entry.verb == "get"
        is_a_glance = _is_a_glance(entry.step)
        try:
            position = self._journal.add(entry, "" if is_a_glance else f"{entry.verb} {result.element or ''}".strip())
        except OSError as error:
            message = f"The step was taken, but could not be journalled: {error.strerror}."
            raise RefrainError(
                Code.FILE_ERROR, message, "Free some space.", delivered=result.delivered, written=bool(result.writes)
            ) from None
        if acts and is_get:  # it turned pages
            self._journal.forget_last()
        elif acts:
            self._journal.await_late_effects(position, entry)


def _files(step: Step, action: Action, result: StepResult) -> tuple[str, ...]:
    saved = result.value if isinstance(result.value, list) else [result.value]
    paths = saved if step.verb == "download" else action.values if step.takes_files else ()
    return tuple(os.path.realpath(path) for path in paths if path)


def _label_of(draft: Draft) -> str:
    """Gives the label by which a step types into an application's field, or ""."""
    types_in_application = draft.step.on == DESKTOP and draft.step.has(Trait.TYPES)
    return draft.locator.label if draft.locator and types_in_application else ""


def _is_a_glance(step: Step) -> bool:
    return step.verb == "get" and not {"into", "save"} & set(step.options)


def _may_end_the_job(step: Step, error: RefrainError) -> bool:
    """Whether a step that was never delivered may be the one that was to hand the job in."""
    return error.code in _STOPS or (step.has(Trait.ACTIVATES) and error.code in _MISSES)
