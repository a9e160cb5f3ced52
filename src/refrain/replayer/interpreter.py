"""Takes the steps of one run or one row. It knows an Actor and a Surface, and no browser."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from refrain.acting.action import Action, Outcome, TargetError
from refrain.acting.actor import Actor
from refrain.acting.audit import Audit
from refrain.acting.fence import Fence, Held, refuse
from refrain.acting.passage import Hooks, Passage
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.flow.linking import Body
from refrain.flow.model import Effect, Group
from refrain.flow.validate import FAILURE
from refrain.lexicon.text import shorten
from refrain.replayer.plan import Plan
from refrain.replayer.program import Planned
from refrain.replayer.result import Result
from refrain.replayer.stage import Stage
from refrain.replayer.walk import Walk, blank_unread, walk

_LAST_LOOK = 3  # seconds for describing the page after a failure
_NO_AMENDS = (Code.BROWSER_CRASHED, Code.INTERRUPTED, Code.FILE_ERROR, Code.NEEDS_APPROVAL, Code.FORBIDDEN)

Intent = Callable[[Planned], Awaitable[None]]


class Interpreter:
    def __init__(
        self, plan: Plan, stage: Stage, result: Result, *, intend: Intent | None = None, only_looks: bool = False
    ) -> None:
        """`intend` is awaited before each write, and at once after one that nobody foresaw."""
        self._plan, self._stage, self._result, self._intend = plan, stage, result, intend
        self._program, self._house = plan.program, stage.house
        self.passage = Passage(
            Fence(self._house.clearance.policy, plan.program.lexicon, plan.secret_origins()),
            Audit(self._house.given.vault, run=result.run, flow=plan.program.flow.name, row=result.row),
            plan.program.settings.reads,
            Hooks(self._approve, self._before_step, self._before_write),
            recording=False,
            rehearsing=plan.inputs.dry_run or only_looks,
        )
        self._on = plan.program.surface
        self._actors: dict[str, Actor] = {}
        self.current: Planned | None = None  # the step that is being taken, or that failed
        self.outcome = Outcome()  # of that step
        self.signed_in = self.has_begun_writing = False
        self._walk: Walk | None = None
        self._needed: dict[int, bool] = {}  # for each <setup> that has been looked into
        self._pictures: list[dict[str, Any]] = []
        self._intended = False

    @property
    def actor(self) -> Actor:
        """That of the surface which the current step is on."""
        surface = self._stage.surface(self._on)
        if self._on not in self._actors or self._actors[self._on].surface is not surface:
            self._actors[self._on] = self._stage.actor(surface, self.passage)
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
        told = self._house.given.vault.mask(error.message)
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
        assert action.aim
        self.actor.surface.allow(time.monotonic() + action.timeout)
        await self.actor.pursuer.quiet(action.timeout)
        try:
            await self.actor.locator.look(action.aim, action.verb)
        except TargetError as error:
            return error.code is not Code.NOT_FOUND
        return True

    def _first_needed(self, setup: Group) -> Planned | None:
        steps = (each for each in self._program.steps if each.setup is setup and each.step.target)
        return next((each for each in steps if not (each.step.optional or each.inside("if", "else"))), None)

    async def _is_passed_over(self, planned: Planned) -> bool:
        """A profile, an attached browser or a batch's worker may still be signed in: then the form never shows."""
        if not (setup := planned.setup):
            return False
        if id(setup) not in self._needed and planned is self._first_needed(setup):
            needed = self._needed[id(setup)] = not self._stage.may_be_signed_in or await self.sign_in_shows(setup)
            self.signed_in |= needed
            if not needed and not self._result.row:
                self._result.notes.append(f'line {setup.line}: "{planned.goal or "<setup>"}" was not needed.')
        return not self._needed.get(id(setup), True)

    async def _take(self, planned: Planned) -> bool:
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
                await self._stage.end_application()
            status = "rehearsed" if outcome.rehearsed else "skipped" if outcome.skipped else "done"
            if status == "done" and self._is_pictured(planned, outcome):
                self._pictures += await self._house.camera.take(self.actor, "after")
            elif status == "rehearsed":
                self._pictures += await self._house.camera.take(self.actor, "before", outcome.element)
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

    async def _perform(self, planned: Planned, outcome: Outcome) -> None:
        await self._house.codes.wait(planned.step, unused=True)
        action, learned = self._plan.action(planned), self._house.clearance.learned
        if action.verb == "open" and self._on == "desktop":
            self.passage.admit_start(action, outcome)
            await self._stage.start_application(action)
        if action.verb == "call" and not self._stage.desktop and self._stage.browser:
            self._on = "browser"
        if self._on == "browser" and self._stage.browser:
            self._stage.browser.foresee(self._plan.target_after(planned))
        await self.actor.perform(
            replace(action, effect=Effect.IRREVERSIBLE) if planned.number in learned else action, outcome
        )
        if outcome.risk and not (outcome.approval or outcome.rehearsed):
            learned.add(planned.number)

    def _approve(self, held: Held) -> str:
        return self._house.clearance.approve(self.current, held) if self.current else refuse(held)

    def _is_pictured(self, planned: Planned, outcome: Outcome) -> bool:
        return bool(planned.number and planned.step.verb != "close" and (outcome.risk or self._plan.inputs.pictures))

    async def _before_step(self, action: Action, outcome: Outcome) -> None:
        is_pictured = self.current and self._is_pictured(self.current, outcome)
        if is_pictured and (outcome.element or outcome.risk) and not self._pictures:
            self._pictures += await self._house.camera.take(self.actor, "before", outcome.element)
            self.actor.surface.allow(time.monotonic() + action.timeout)

    async def _before_write(self, action: Action, outcome: Outcome) -> None:
        if self._intend and self.current and not self._intended:
            await self._intend(self.current)
        self._intended = self.has_begun_writing = True

    def _leave_no_question(self, last: Planned | None) -> None:
        if last and (question := self._stage.browser and self._stage.browser.question):
            message = f'The flow ended with the page asking "{question.text}".'
            error = RefrainError(Code.DIALOG_OPEN, message, 'Add <dialog answer="accept"/> if that is meant.')
            raise self._program.located(error, last)

    async def _look_at(self, error: RefrainError) -> None:
        """Adds what the page showed, in words and as a picture, as far as it still shows anything."""
        if isinstance(error, TargetError):
            error.message += "".join(f"\n  {element}{f': {why}' if why else ''}" for element, why in error.candidates)
        with suppress(RefrainError, OSError):
            self.actor.surface.allow(time.monotonic() + _LAST_LOOK)
            effects = await self.actor.surface.settle(time.monotonic())
            title = effects.page.heading or effects.page.title
            error.message += f"\nPage: {effects.page.url}" + (f' "{title}"' if title else "")
            shown = (each.text for each in effects.messages if each.tone in ("error", "alert"))
            errors = [text for text in dict.fromkeys(shown) if text not in error.message]
            error.message += "".join(f'\nIt shows: "{shorten(text, 300)}"' for text in errors[:3])
            element = None if effects.navigated else self.outcome.element
            for picture in await self._house.camera.take(self.actor, "failure", element):
                self._pictures.append(picture)
                self._result.screenshot = self._result.screenshot or str(self._house.camera.path(picture["file"]))
