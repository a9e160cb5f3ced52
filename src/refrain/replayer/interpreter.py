"""Takes the steps of one run or one row. It knows an Actor and a Surface, and no browser."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from refrain.acting.action import Action, Outcome, TargetError
from refrain.acting.fence.audit import Audit
from refrain.acting.fence.fence import Fence, HeldStep, refuse
from refrain.acting.fence.gate import Gate, Hooks
from refrain.acting.step import Actor
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.flow.model import Body, Effect, Group
from refrain.flow.validate import FAILURE
from refrain.lexicon.text import shorten
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.resources import Surfaces
from refrain.replayer.result import RunResult
from refrain.replayer.walk import Walk, blank_unread, walk

_LAST_LOOK = 3  # seconds for describing the page after a failure
_NO_AMENDS = (Code.BROWSER_CRASHED, Code.INTERRUPTED, Code.FILE_ERROR, Code.NEEDS_APPROVAL, Code.FORBIDDEN)

Intent = Callable[[PlannedStep], Awaitable[None]]


class Interpreter:
    def __init__(
        self,
        plan: Plan,
        surfaces: Surfaces,
        result: RunResult,
        *,
        intend: Intent | None = None,
        only_looks: bool = False,
    ) -> None:
        """`intend` is awaited before each write, and at once after one that nobody foresaw."""
        self._plan, self._surfaces, self._result, self._intend = plan, surfaces, result, intend
        self._program, self._resources = plan.program, surfaces.resources
        self.gate = Gate(
            Fence(self._resources.preflight.policy, plan.program.lexicon, plan.secret_origins()),
            Audit(self._resources.bound_inputs.vault, run=result.run, flow=plan.program.flow.name, row=result.row),
            plan.program.settings.reads,
            Hooks(self._approve, self._before_step, self._before_write),
            recording=False,
            rehearsing=plan.inputs.dry_run or only_looks,
        )
        self._on = plan.program.surface
        self._actors: dict[str, Actor] = {}
        self.current: PlannedStep | None = None  # the step that is being taken, or that failed
        self.outcome = Outcome()  # of that step
        self.signed_in = self.has_begun_writing = False
        self._walk: Walk | None = None
        self._needed: dict[int, bool] = {}  # for each <setup> that has been looked into
        self._pictures: list[dict[str, Any]] = []
        self._intended = False

    @property
    def actor(self) -> Actor:
        """That of the surface which the current step is on."""
        surface = self._surfaces.surface(self._on)
        if self._on not in self._actors or self._actors[self._on].surface is not surface:
            self._actors[self._on] = self._surfaces.actor(surface, self.gate)
        return self._actors[self._on]

    async def run(self, body: Body | None = None) -> None:
        self._walk = walk(self._program.flow.body if body is None else body, self._plan)
        await self.go_on(again=False)

    async def go_on(self, *, again: bool) -> None:
        """After a stop: with the step that stopped, or with the one after it."""
        assert self._walk
        answer = await self._take(self.current) if again and self.current else None
        while not self._result.rehearsed:
            last, self.current = self.current, None
            try:
                self.current = self._walk.send(answer)
            except StopIteration:
                self._leave_no_question(last)
                return
            answer = await self._take(self.current)

    async def make_amends(self, error: RefrainError) -> None:
        """Runs each <on-failure> about the step that failed, the innermost first. The failure stands all the same."""
        failed, plan = self.current, self._plan
        if error.code in _NO_AMENDS or plan.inputs.dry_run or (failed and (failed.setup or failed.number == 1)):
            return
        bodies = [self._program.flow.body, *(group.body for group in (failed.within if failed else ()))]
        handlers = [
            each for body in bodies[::-1] for each in body if isinstance(each, Group) and each.kind == "on-failure"
        ]
        blank_unread(self._program.flow.body, plan)
        told = self._resources.bound_inputs.vault.mask(error.message)
        plan.values[FAILURE] = {"code": str(error.code), "message": told, "wrote": bool(self._result.writes)}
        for handler in handlers:
            try:
                await self.run(handler.body)
                self._result.notes.append(f"line {handler.line}: <on-failure> ran.")
            except RefrainError as second:
                self._result.notes.append(f"<on-failure> failed too: {second.message}")

    async def return_to(self, url: str) -> None:
        """Loads a page that no step names."""
        await self.actor.perform(Action("open", values=(url,), timeout=self._plan.inputs.timeout), Outcome())

    async def sign_in_shows(self, setup: Group) -> bool:
        """Whether the first thing that a <setup> needs is on the page."""
        if (first := self._first_needed(setup)) is None:
            return True
        action = self._plan.action(first)
        assert action.locator
        self.actor.surface.set_deadline(time.monotonic() + action.timeout)
        await self.actor.pursuer.quiet(action.timeout)
        try:
            await self.actor.finder.look(action.locator, action.verb)
        except TargetError as error:
            return error.code is not Code.NOT_FOUND
        return True

    def _first_needed(self, setup: Group) -> PlannedStep | None:
        steps = (each for each in self._program.steps if each.setup is setup and each.step.target)
        return next((each for each in steps if not (each.step.optional or each.inside("if", "else"))), None)

    async def _is_passed_over(self, planned: PlannedStep) -> bool:
        """A profile, an attached browser or a batch's worker may still be signed in: then the form never shows."""
        if not (setup := planned.setup):
            return False
        if id(setup) not in self._needed and planned is self._first_needed(setup):
            needed = self._needed[id(setup)] = not self._surfaces.may_be_signed_in or await self.sign_in_shows(setup)
            self.signed_in |= needed
            if not needed and not self._result.row:
                self._result.notes.append(f'line {setup.line}: "{planned.goal or "<setup>"}" was not needed.')
        return not self._needed.get(id(setup), True)

    async def _take(self, planned: PlannedStep) -> bool:
        outcome, started, status = Outcome(), time.monotonic(), "failed"
        self.outcome, self._pictures, self._intended = outcome, [], False
        if planned.step.verb != "call":
            self._on = planned.step.surface(self._program.surface)
        try:
            if await self._is_passed_over(planned):
                outcome.skipped = True
            elif planned.step.verb != "close":
                await self._perform(planned, outcome)
            elif self._on == "desktop":  # a browser is shared with other rows, and ends with the run
                await self._surfaces.end_application()
            status = "rehearsed" if outcome.rehearsed else "skipped" if outcome.skipped else "done"
            if status == "done" and self._is_pictured(planned, outcome):
                self._pictures += await self._resources.screenshots.take(self.actor, "after")
            elif status == "rehearsed":
                self._pictures += await self._resources.screenshots.take(self.actor, "before", outcome.element)
        except Exception as failure:
            error = as_refrain_error(failure)
            await self._look_at(error)
            raise self._program.located(error, planned) from None
        finally:
            self._result.add(planned, outcome, status, time.monotonic() - started, self._pictures)
        if outcome.writes and not (self._intended or planned.setup):
            await self._before_write(Action(planned.step.verb), outcome)
        if (name := planned.step.options.get("into")) and status != "rehearsed":
            self._plan.values[name] = "" if outcome.skipped else outcome.value
            self._result.output(name, self._plan.values[name], repeated=bool(planned.inside("for-each", "while")))
        return outcome.value is True

    async def _perform(self, planned: PlannedStep, outcome: Outcome) -> None:
        await self._resources.codes.wait(planned.step, unused=True)
        action, learned = self._plan.action(planned), self._resources.preflight.learned
        if action.verb == "open" and self._on == "desktop":
            self.gate.admit_start(action, outcome)
            await self._surfaces.start_application(action)
        if action.verb == "call" and not self._surfaces.desktop and self._surfaces.browser:
            self._on = "browser"
        if self._on == "browser" and self._surfaces.browser:
            self._surfaces.browser.prefetch(self._plan.target_after(planned))
        await self.actor.perform(
            replace(action, effect=Effect.IRREVERSIBLE) if planned.number in learned else action, outcome
        )
        if outcome.risk and not (outcome.approval or outcome.rehearsed):
            learned.add(planned.number)

    def _approve(self, held: HeldStep) -> str:
        return self._resources.preflight.approve(self.current, held) if self.current else refuse(held)

    def _is_pictured(self, planned: PlannedStep, outcome: Outcome) -> bool:
        return bool(planned.number and planned.step.verb != "close" and (outcome.risk or self._plan.inputs.pictures))

    async def _before_step(self, action: Action, outcome: Outcome) -> None:
        is_pictured = self.current and self._is_pictured(self.current, outcome)
        if is_pictured and (outcome.element or outcome.risk) and not self._pictures:
            self._pictures += await self._resources.screenshots.take(self.actor, "before", outcome.element)
            self.actor.surface.set_deadline(time.monotonic() + action.timeout)

    async def _before_write(self, action: Action, outcome: Outcome) -> None:
        if self._intend and self.current and not self._intended:
            await self._intend(self.current)
        self._intended = self.has_begun_writing = True

    def _leave_no_question(self, last: PlannedStep | None) -> None:
        if last and (dialog := self._surfaces.browser and self._surfaces.browser.dialog):
            message = f'The flow ended with the page asking "{dialog.text}".'
            error = RefrainError(Code.DIALOG_OPEN, message, 'Add <dialog answer="accept"/> if that is meant.')
            raise self._program.located(error, last)

    async def _look_at(self, error: RefrainError) -> None:
        """Adds what the page showed, in words and as a picture, as far as it still shows anything."""
        if isinstance(error, TargetError):
            error.message += "".join(f"\n  {element}{f': {why}' if why else ''}" for element, why in error.candidates)
        with suppress(RefrainError, OSError):
            self.actor.surface.set_deadline(time.monotonic() + _LAST_LOOK)
            observation = await self.actor.surface.settle(time.monotonic())
            title = observation.page.heading or observation.page.title
            error.message += f"\nPage: {observation.page.url}" + (f' "{title}"' if title else "")
            shown = (each.text for each in observation.messages if each.tone in ("error", "alert"))
            errors = [text for text in dict.fromkeys(shown) if text not in error.message]
            error.message += "".join(f'\nIt shows: "{shorten(text, 300)}"' for text in errors[:3])
            element = None if observation.navigated else self.outcome.element
            for picture in await self._resources.screenshots.take(self.actor, "failure", element):
                self._pictures.append(picture)
                self._result.screenshot = self._result.screenshot or str(
                    self._resources.screenshots.path(picture["file"])
                )
