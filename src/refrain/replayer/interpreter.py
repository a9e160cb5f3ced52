"""Takes the steps of one replay or one row, in the order that `walk.py` gives. It knows no browser."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NoReturn, Protocol

from refrain import log
from refrain.acting.action import Action, Mode
from refrain.acting.actor import Actor
from refrain.acting.context import StepContext
from refrain.acting.fence.fence import Fence
from refrain.acting.fence.supervisor import HeldStep, Supervisor
from refrain.acting.locate.errors import TargetError
from refrain.acting.locate.ready import wait_until_quiet
from refrain.acting.result import StepResult, WriteStatus
from refrain.acting.runtime import Runtime
from refrain.acting.totp import wait_for_code
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.flow.model import Body, Effect, Group
from refrain.flow.validate import FAILURE
from refrain.flow.verbs import BROWSER, DESKTOP, Trait
from refrain.lexicon.text import shorten
from refrain.replayer.debugger import Position
from refrain.replayer.endings import Endings
from refrain.replayer.items import Item, notes_on_sums
from refrain.replayer.outage import Outage, refuse_blind_answer
from refrain.replayer.paging_loops import PagingLoops
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.recovery import FATAL, sign_ins_before, starts_afresh
from refrain.replayer.resources import Surfaces
from refrain.replayer.result import RunResult
from refrain.replayer.saved_files import Saver
from refrain.replayer.signed_out import SignInForms, signed_out_error
from refrain.replayer.stop import checkpoint, protect
from refrain.replayer.walk import (
    Ended,
    Event,
    Failed,
    ItemBegins,
    LoopBegins,
    Named,
    Reached,
    TakeAgain,
    Walk,
    blank_unread,
    branch_of,
    walk,
)
from refrain.targeting.element import Element

_LAST_LOOK_TIMEOUT = 3  # seconds for describing the page after a failure
_NO_HANDLERS = (Code.BROWSER_CRASHED, Code.INTERRUPTED, Code.FILE_ERROR, Code.NEEDS_APPROVAL, Code.FORBIDDEN)

Intent = Callable[[PlannedStep], Awaitable[None]]
TakeItems = Callable[["Interpreter", Group, list[Item]], Awaitable[None]]


class ItemRetry(Protocol):
    """What the items of a loop with no key need of `retry.py`."""

    @property
    def has_given_up(self) -> bool: ...

    async def wait_out(self, error: RefrainError) -> Outage | None: ...

    def note_site_is_there(self) -> None: ...

    def discard(self, tried: RunResult) -> None: ...


class Interpreter(Supervisor):
    """It is also its steps' Supervisor: it approves them, takes their pictures, and records the intent to write."""

    def __init__(
        self,
        plan: Plan,
        surfaces: Surfaces,
        result: RunResult,
        *,
        intend: Intent | None = None,
        only_looks: bool = False,
        take_items: TakeItems | None = None,
    ) -> None:
        """`intend` records the intent to write. It is awaited before each write, or just after an unforeseen one.

        `take_items` takes those of a loop with a key.
        """
        self._take_items = take_items
        self.plan, self.surfaces, self._result, self._intend = plan, surfaces, result, intend
        self._program, self._resources = program, resources = plan.program, surfaces.resources
        self.runtime = Runtime(
            Mode(rehearsing=plan.inputs.dry_run or only_looks, healing=not plan.inputs.strict),
            Fence(resources.preflight.policy, program.lexicon, plan.secret_origins()),
            program.settings,
            resources.bound_inputs.vault,
            self,
            resources.tools,
            {"run": result.run, "flow": program.flow.name, "row": result.row},
        )
        self.current: PlannedStep | None = None  # the step that is being taken, or that failed
        self.last_result = StepResult()  # of that step
        self.signed_in = self.has_begun_writing = self._is_handling = False
        self._on = program.surface
        self._actors: dict[str, Actor] = {}
        self._walk: Walk | None = None
        self._setup_needed: dict[int, bool] = {}  # by the id of each <setup> that has been reached
        self._pictures: list[dict[str, Any]] = []  # of the current step
        self._typed_by: PlannedStep | None = None  # the last step that typed in the browser
        self._last: PlannedStep | None = None  # the step before the current one
        self._endings, self._sign_in_forms = Endings(plan, result), SignInForms(program)
        self.retry: ItemRetry | None = None  # that watches it
        self._has_just_written = False  # the last input was a write
        self._paging_loops = PagingLoops(plan, surfaces, result, lambda: self.actor)
        self._intended = False  # the current step's intent is durable

    @property
    def actor(self) -> Actor:
        """The one for the surface that the current step is on."""
        surface = self.surfaces.surface(self._on)
        if self._on not in self._actors or self._actors[self._on].surface is not surface:
            self._actors[self._on] = Actor(self.runtime, surface)
        return self._actors[self._on]

    async def run(self, body: Body | None = None) -> None:
        self._walk = walk(self._program.flow.body if body is None else body, self.plan)
        await self.go_on(again=False)

    async def go_on(self, *, again: bool) -> None:
        """Goes on after a stop: `again` with the step that stopped, or else with the one after it."""
        assert self._walk
        answer: bool | Exception | None = await self._take(self.current) if again and self.current else None
        while not self._result.rehearsed:
            self._last, self.current = self.current or self._last, None
            try:
                event = self._walk.throw(answer) if isinstance(answer, Exception) else self._walk.send(answer)
            except StopIteration:
                await self._finish()
                if not self._is_handling:
                    self._endings.raise_if_failed()
                return
            try:
                answer = await self._meet(event)
            except RefrainError as error:
                if isinstance(event, Ended) and event.error:  # the loop cannot continue after all
                    raise
                answer = TakeAgain() if await self._prepare_another_try(error) else await self._caught(error)

    async def quit_application(self) -> None:
        """Comes after the last step. If the application may not have saved, the last write is in doubt."""
        try:
            await self._quit_application()
        except RefrainError as error:
            await self._describe_page(error)
            raise self._program.located(error, self._last) if self._last else error from None

    async def _quit_application(self) -> None:
        if self._is_handling:
            return
        self._protect()  # it may save as it quits
        try:
            await self.surfaces.quit_application()
        except RefrainError:
            for write in self._result.writes[-1:] if self.surfaces.desktop_has_written else ():
                write["state"] = WriteStatus.IN_DOUBT
            raise

    async def run_failure_handlers(self, error: RefrainError, loop: Group | None = None) -> bool:
        """Runs each <on-failure> about the step that failed, the innermost first. The failure stands all the same.

        With a `loop`, only an item of it has failed, so those outside it are left out. Returns False if one failed.
        """
        failed, plan, self._typed_by = self.current, self.plan, None  # nothing half done is saved by leaving it
        if error.code in _NO_HANDLERS or plan.inputs.dry_run or (failed and (failed.setup or failed.number == 1)):
            return True
        bodies = [self._program.flow.body, *(group.body for group in (failed.within if failed else ()))]
        if loop:
            bodies = bodies[len(self._program.planned(loop).within) + 1 :] or [loop.body]
        handlers = [
            each for body in bodies[::-1] for each in body if isinstance(each, Group) and each.kind == "on-failure"
        ]
        blank_unread(loop.body if loop else self._program.flow.body, plan)
        message, walked, went_well = self.runtime.vault.mask(error.message), self._walk, True
        plan.turns, self._is_handling = plan.turns if loop else (), True
        plan.values[FAILURE] = {"code": str(error.code), "message": message, "wrote": bool(self._result.writes)}
        for handler in handlers:
            try:
                await self.run(handler.body)
                self._result.notes.append(f"line {handler.line}: <on-failure> ran.")
            except RefrainError as second:
                self._result.notes.append(f"<on-failure> failed too: {second.message}")
                went_well = False
        self._walk, self._is_handling = walked, False
        return went_well

    async def recover(self, loop: Group, url: str) -> None:
        """After a failed item, gives the next one the page that the first had, at `url`, and signs in if need be."""
        if not (browser := self.surfaces.browser):
            return
        await browser.start_over()
        self.surfaces.may_be_signed_in = True
        plan = branch_of(self.plan)
        fresh = Interpreter(plan, self.surfaces, RunResult(self._result.run, self._result.row or "recovery"))
        fresh._on = self._on = BROWSER
        self._typed_by, self._actors = None, {}  # what was entered is gone with its page
        try:
            await fresh.run(sign_ins_before(loop, self._program))
            if not starts_afresh(loop.body, self._program):
                await fresh.return_to(url)
                if "#" in url:  # that may have loaded nothing
                    (await fresh.actor.take(Action("reload", timeout=plan.inputs.timeout))).raise_if_failed()
        except RefrainError:
            self.current, self.last_result = fresh.current, fresh.last_result
            raise
        self.signed_in |= fresh.signed_in

    async def return_to(self, url: str) -> None:
        """Loads a page that no step names."""
        result = await self.actor.take(Action("open", values=(url,), timeout=self.plan.inputs.timeout))
        result.raise_if_failed()

    async def sign_in_shows(self, setup: Group) -> bool:
        """Whether the first thing that a <setup> needs is on the page."""
        if (first := self._first_needed(setup)) is None:
            return True
        action, actor = self.plan.action(first), self.actor
        assert action.locator
        actor.surface.set_deadline(time.monotonic() + action.timeout)
        await wait_until_quiet(actor.surface, action.timeout)
        try:
            await actor.finder.look(action.locator, action.verb)
        except TargetError as error:
            return error.code is not Code.NOT_FOUND
        return True

    def position(self, planned: PlannedStep) -> Position:
        """What a debugger needs to lend the run to its caller there."""

        async def note_intent() -> None:
            if self._intend:
                await self._intend(planned)
            self.has_begun_writing = True

        surfaces = tuple(each for each in (self.surfaces.browser, self.surfaces.desktop) if each)
        return Position(planned, self.plan, self._result, self.runtime, surfaces, note_intent)

    def approve(self, held: HeldStep) -> str:
        return self._resources.preflight.approve(self.current, held) if self.current else super().approve(held)

    async def before_step(self, context: StepContext, *, is_risky: bool) -> None:
        checkpoint()  # it may have waited long for its element
        if not (context.action.has(Trait.LOOKS) or context.action.has(Trait.NAVIGATES)):
            self._protect()
        self._see_field(context.element)
        is_pictured = self.current and self._is_pictured(self.current, is_risky=is_risky)
        if is_pictured and (context.element or is_risky) and not self._pictures:
            self._pictures += await self._resources.screenshots.take(self.actor, "before", context.element)
            self.actor.surface.set_deadline(time.monotonic() + context.action.timeout)

    async def before_write(self) -> None:
        self._protect()
        if self._intend and self.current and not self._intended:
            await self._intend(self.current)
        self._intended = self.has_begun_writing = True

    async def _meet(self, event: Event) -> bool | None:
        """Does what the walk asks for, and returns the answer to it."""
        if isinstance(event, LoopBegins):
            self._result.notes += notes_on_sums(event.loop, self.plan.values)
        event = await self._paging_loops.before(event) or event
        match event:
            case PlannedStep():
                self.current = event
                if event.step.has(Trait.NAVIGATES):
                    await self._leave_field()
                return None if self._result.rehearsed else await self._take_or_pause(event)
            case Reached(group):
                await self._reach(group)
            case ItemBegins() if not (self._result.row or self._program.flow.keyed_loop):  # or the rate is for those
                await self._resources.pace.wait(self.plan)
            case Named(name):
                self._keep_output(name)
            case Failed(group, error):
                await self._fail_at(group, error)
            case LoopBegins(loop, items) if loop.is_keyed:
                await self._hand_on(loop, items)
            case LoopBegins(loop):
                self._endings.begin(loop, self.surfaces.browser.url if self.surfaces.browser else "")
            case Ended(None, why):
                self._result.skipped = why
            case Ended(Group() as loop):
                await self._end_item(loop, event)
        return None

    async def _reach(self, group: Group) -> None:
        planned = self._program.planned(group)
        if debugger := self._resources.debugger:
            await debugger.before(self.position(planned))
        if group.kind == "skip" and not self._has_just_written and await self._is_signed_out(planned):
            await self._fail_at(group, signed_out_error())

    async def _fail_at(self, group: Group, error: RefrainError) -> NoReturn:
        self.current, self.last_result, self._pictures = self._program.planned(group), StepResult(), []
        await self._describe_page(error)
        self._result.add(self.current, self.last_result, "failed", 0, self._pictures)
        raise self._program.located(error, self.current)

    async def _hand_on(self, loop: Group, items: list[Item]) -> None:
        await self._finish()
        self.current, self._actors = self._program.planned(loop), {}  # each item has its own
        if not self._take_items:
            error = RefrainError(Code.INVALID_INPUT, "A loop with a key needs the ledger.", "Use a plain `replay`.")
            raise self._program.located(error, self.current)
        if not self._result.rehearsed:
            await self._take_items(self, loop, items)

    async def _end_item(self, loop: Group, ended: Ended) -> None:
        if loop.goes_on and not ended.error:
            await self._finish()  # so that no failure of this item's is put down to the next
        if self.retry and not ended.error:
            self.retry.note_site_is_there()
        self._endings.add(loop, ended)
        if ended.error:
            await self.recover(loop, self._endings.start_of(loop))

    async def _prepare_another_try(self, error: RefrainError) -> bool:
        """Waits for the site, or signs in again, if that is all that an item of a loop with no key has failed for."""
        turn = next((each for each in reversed(self.plan.turns) if each.loop and each.loop.kind == "for-each"), None)
        if not (turn and turn.loop and self.current and self.retry) or self._is_handling or self.surfaces.desktop:
            return False
        loop, retry = turn.loop, self.retry
        if error.code in (*FATAL, Code.INTERRUPTED) or self._resources.debugger:
            return False
        if not self._endings.may_take_again(loop):
            return False
        if outage := await retry.wait_out(error):
            why = f"the site was away: {outage.what}"
        elif await self._is_signed_out(self.current) and self._endings.may_sign_in_again(loop):
            why = "the session had expired"
        else:
            return False
        await self._recover_patiently(loop, retry)
        retry.discard(self._endings.discard(loop))
        if (note := f"line {loop.line}: item {turn.number} was taken again, as {why}.") not in self._result.notes:
            self._result.notes.append(note)
        return True

    async def _recover_patiently(self, loop: Group, retry: ItemRetry) -> None:
        while True:
            try:
                return await self.recover(loop, self._endings.start_of(loop))
            except RefrainError as error:
                if not await retry.wait_out(error):
                    raise

    async def _is_signed_out(self, planned: PlannedStep) -> bool:
        browser = self.surfaces.browser
        if not browser or browser.dialog or self._on != BROWSER or self._is_handling:
            return False
        browser.set_deadline(time.monotonic() + self.plan.inputs.timeout)
        return await self._sign_in_forms.one_shows(planned, self.plan, self.actor)

    async def _caught(self, error: RefrainError) -> RefrainError:
        """Gives a failure that ends only an item, once that item's handlers have run. Raises any other."""
        loops = [turn.loop for turn in self.plan.turns if turn.loop and turn.loop.goes_on]
        was_signing_in = bool(self.current and self.current.setup) or self.runtime.gate.sign_in.may_have_failed
        if not loops or self._is_handling or was_signing_in or error.code in (*FATAL, Code.INTERRUPTED):
            raise error
        if self.retry and self.retry.has_given_up:
            raise error
        if not await self.run_failure_handlers(error, loops[-1]) and self.surfaces.desktop:
            raise error  # nothing else can bring an application back to its start
        return error

    async def _finish(self) -> None:
        await self._leave_field()
        self._refuse_open_dialog(self._last)

    def _keep_output(self, name: str) -> None:
        vault = self.runtime.vault
        with vault.for_row(self.plan.texts.values()):
            self._result.output(name, vault.mask_outputs(self.plan.values[name]), self.plan.turns)

    async def _take_or_pause(self, planned: PlannedStep) -> bool:
        if not (debugger := self._resources.debugger):
            return await self._take(planned)
        await debugger.before(self.position(planned))
        try:
            answer = await self._take(planned)
        except RefrainError as error:
            await debugger.after(self.position(planned), self.last_result, error)
            raise
        await debugger.after(self.position(planned), self.last_result, None)
        return answer

    async def _take(self, planned: PlannedStep) -> bool:
        """Takes one step and adds it to the run's result. Returns the answer, if the step is a condition."""
        checkpoint()
        started, status = time.monotonic(), "failed"
        row = f"row {self._result.row}, " if self._result.row else ""
        self.last_result, self._pictures, self._intended = StepResult(), [], False
        vault, own = self.runtime.vault, self.plan.texts.values()
        self.plan.secret_params.hide(self.plan.values | self.plan.texts)
        try:
            with log.place(f"{row}line {planned.step.line}"), vault.for_row(own):
                self.last_result = await self._perform(planned)
            self.last_result.raise_if_failed()
            status = self.last_result.ending
            await self._picture_the_end(planned)
        except asyncio.CancelledError:
            status = "stopped" if status == "failed" else status
            raise
        except Exception as failure:
            error = as_refrain_error(failure)
            self._see_field(self.last_result.element)  # it may have been found, and not been ready
            await self._describe_page(error)
            raise self._program.located(error, planned) from None
        finally:
            self._result.add(planned, self.last_result, status, time.monotonic() - started, self._pictures)
        result = self.last_result
        if planned.step.has(Trait.TYPES) and self._on == BROWSER and not result.skipped:
            self._typed_by = planned
        if result.writes and not (self._intended or planned.setup or result.signs_in):
            await self.before_write()  # nobody foresaw this write
        if (name := planned.step.into) and not result.rehearsed:
            self.plan.values[name] = "" if result.skipped else result.value
            self._keep_output(name)
        return result.value is True

    async def _leave_field(self) -> None:
        """Some pages save a field as it is left. What that sets off belongs to the step that typed in it."""
        planned, following, self._typed_by = self._typed_by, self.current, None
        if planned is None or (actor := self._actors.get(BROWSER)) is None:
            return
        self.current, started = planned, time.monotonic()
        self._protect()
        with log.place(f"line {planned.step.line}"), self.runtime.vault.for_row(self.plan.texts.values()):
            result = await actor.leave_field()
        if result and (result.writes or result.failure or result.rehearsed or result.notes):
            self.last_result, self._pictures = result, []
            status = "failed" if result.failure else result.ending
            self._result.add(planned, result, status, time.monotonic() - started, self._pictures)
            try:
                result.raise_if_failed()
            except Exception as failure:
                await self._describe_page(error := as_refrain_error(failure))
                self.current = following or planned  # where a repair goes on
                raise self._program.located(error, planned) from None
            if result.writes and not (planned.setup or result.signs_in):
                await self.before_write()
        self.current = following

    def _protect(self) -> None:
        protect(is_row=bool(self._result.row))

    def _see_field(self, element: Element | None) -> None:
        if self.current and element:
            self.plan.secret_params.see_field(self.current.step, element, self.plan.values)

    async def _perform(self, planned: PlannedStep) -> StepResult:
        step, surfaces = planned.step, self.surfaces
        if step.verb != "call":
            self._on = step.surface(self._program.surface)
        elif surfaces.browser and not surfaces.desktop:  # a tool needs no surface, so any that is open will do
            self._on = BROWSER
        if await self._is_passed_over(planned):
            return StepResult(skipped=True)
        if step.verb == "close":
            return await self._close()
        await wait_for_code(step, self.plan.values, unused=True)
        action = self._action_of(planned)
        if step.verb == "open" and self._on == DESKTOP and (failed := await self._start_application(action)):
            return failed
        if self._on == BROWSER and surfaces.browser:
            surfaces.browser.prefetch(self.plan.target_after(planned))
        result = await (self._take_and_save(planned, action) if step.saves_to else self.actor.take(action))
        self._note(planned, result)
        await self._refuse_false_success(planned, action, result)
        return result

    async def _close(self) -> StepResult:
        if self._on == DESKTOP:  # a browser is shared with other rows, and ends with the run
            await self._quit_application()
            await self.surfaces.end_application()
        return StepResult()

    def _action_of(self, planned: PlannedStep) -> Action:
        action = self._resources.with_files_placed(self.plan.action(planned))
        has_proved_irreversible = planned.number in self._resources.preflight.learned
        return replace(action, effect=Effect.IRREVERSIBLE) if has_proved_irreversible else action

    def _note(self, planned: PlannedStep, result: StepResult) -> None:
        """Keeps what later steps and rows must know of this one."""
        step, surfaces = planned.step, self.surfaces
        if self._on == DESKTOP:
            surfaces.desktop_has_written |= bool(result.writes)
            if surfaces.desktop and (step.into or step.saves_to):
                surfaces.desktop.ending.note_reading()
        if result.risk and not (result.approval or result.rehearsed or result.failure):
            self._resources.preflight.learned.add(planned.number)
        if not step.has(Trait.LOOKS):
            self._has_just_written = bool(result.writes) and not (planned.setup or result.signs_in)

    async def _refuse_false_success(self, planned: PlannedStep, action: Action, result: StepResult) -> None:
        """Raises if the step has got its answer from an error page, or from the sign-in form."""
        step, browser = planned.step, self.surfaces.browser
        matters = bool(step.into or step.effect not in (None, Effect.READ)) and not step.takes_files
        if (step.verb == "if" or (result.skipped and matters)) and self._on == BROWSER and browser:
            refuse_blind_answer(action, result, browser.history.of_this_page(), self._program.flow)
        if self._goes_by_the_page(planned, action, result) and await self._is_signed_out(planned):
            raise signed_out_error()

    def _goes_by_the_page(self, planned: PlannedStep, action: Action, result: StepResult) -> bool:
        """Whether the step has worked in a way that it would on the wrong page too."""
        if result.failure or result.rehearsed or (action.verb == "get" and planned.step.takes_files):
            return False
        if action.verb == "if":
            return result.value is action.checks[0].gone  # what it looked for was not there
        # A write may end the session by design, as a new password does, and say so above the sign-in form.
        is_a_reading = action.verb == "get" and not self._has_just_written
        return result.skipped or is_a_reading

    async def _take_and_save(self, planned: PlannedStep, action: Action) -> StepResult:
        """Takes a step that saves a file, which may not replace one that this run or its batch has saved."""
        files, written = self._resources.saved_files, planned.step.saves_to
        saver = Saver(self._result.row_key, planned.number, tuple(turn.number for turn in self.plan.turns))
        path = action.options.get("save", "") if "save" in planned.step.options else action.values[0]
        is_named_by_site = action.saves_to_a_folder
        if path and not is_named_by_site and not self._program.uploads_again(written):
            files.claim(Path(path), saver)
        named: list[str] = []

        def free_path(wanted: Path) -> Path:
            named.append(str(free := files.free_path(wanted, saver)))
            return free

        result = await self.actor.take(replace(action, free_path=free_path))
        if path and not (result.failure or result.skipped or result.rehearsed or action.saves_to_scratch):
            self._result.files += [each for each in named or [path] if each not in self._result.files[-1:]]
        return result

    async def _start_application(self, action: Action) -> StepResult | None:
        """Comes before its `open` step, which needs a surface to be taken on. Returns the step's result if it fails."""
        await self._quit_application()
        gate = self.runtime.gate
        gate.start_step(action)
        try:
            gate.admit_part(action, StepContext(action))
            await self.surfaces.start_application(action)
        except RefrainError as error:
            return gate.added_to(StepResult(failure=error))
        return None

    def _first_needed(self, setup: Group) -> PlannedStep | None:
        steps = (each for each in self._program.steps if each.setup is setup and each.step.target)
        return next((each for each in steps if not (each.step.optional or each.inside("if", "else"))), None)

    async def _is_passed_over(self, planned: PlannedStep) -> bool:
        """A profile, an attached browser or a batch's worker may still be signed in: then the form never shows."""
        if not (setup := planned.setup):
            return False
        if id(setup) not in self._setup_needed and planned is self._first_needed(setup):
            needed = not self.surfaces.may_be_signed_in or await self.sign_in_shows(setup)
            self._setup_needed[id(setup)] = needed
            self.signed_in |= needed
            if not needed and not self._result.row:
                self._result.notes.append(f'line {setup.line}: "{planned.goal or "<setup>"}" was not needed.')
        return not self._setup_needed.get(id(setup), True)

    def _is_pictured(self, planned: PlannedStep, *, is_risky: bool) -> bool:
        return bool(planned.number and planned.step.verb != "close" and (is_risky or self.plan.inputs.pictures))

    async def _picture_the_end(self, planned: PlannedStep) -> None:
        result, screenshots = self.last_result, self._resources.screenshots
        if result.rehearsed:
            self._pictures += await screenshots.take(self.actor, "before", result.element)
        elif not result.skipped and self._is_pictured(planned, is_risky=bool(result.risk)):
            self._pictures += await screenshots.take(self.actor, "after")

    def _refuse_open_dialog(self, last: PlannedStep | None) -> None:
        if last and (dialog := self.surfaces.browser and self.surfaces.browser.dialog):
            message = f'The flow ended with the page asking "{dialog.text}".'
            error = RefrainError(Code.DIALOG_OPEN, message, 'Add <dialog answer="accept"/> if that is meant.')
            raise self._program.located(error, last)

    async def _describe_page(self, error: RefrainError) -> None:
        """Adds to an error what the page showed, in words and as a picture, as far as it still shows anything."""
        if isinstance(error, TargetError):
            error.message += "".join(f"\n  {element}{f': {why}' if why else ''}" for element, why in error.candidates)
        with suppress(RefrainError, OSError):
            actor, screenshots = self.actor, self._resources.screenshots
            actor.surface.set_deadline(time.monotonic() + _LAST_LOOK_TIMEOUT)
            observation = await actor.surface.settle(time.monotonic())
            title = observation.page.heading or observation.page.title
            error.message += f"\nPage: {observation.page.url}" + (f' "{title}"' if title else "")
            shown = (each.text for each in observation.messages if each.tone in ("error", "alert"))
            errors = [text for text in dict.fromkeys(shown) if text not in error.quotes]
            error.message += "".join(f'\nIt shows: "{shorten(text, 300)}"' for text in errors[:3])
            element = None if observation.navigated else self.last_result.element
            for picture in await screenshots.take(actor, "failure", element):
                self._pictures.append(picture)
                self._result.screenshot = self._result.screenshot or str(screenshots.path(picture["file"]))
