"""Walks a plan. It knows an Actor and a Surface, and no browser."""

from __future__ import annotations

import time
from contextlib import suppress

from refrain.acting.action import Outcome, TargetError
from refrain.acting.actor import Actor
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.files import state_folder, write_atomically
from refrain.flow.model import Group
from refrain.lexicon.text import shorten
from refrain.replayer.plan import Plan, Planned
from refrain.replayer.result import Result

_LAST_LOOK = 3  # seconds for describing and picturing the page after a failure


class Interpreter:
    def __init__(self, plan: Plan, actor: Actor, result: Result, *, may_be_signed_in: bool) -> None:
        self._plan, self._actor, self._result = plan, actor, result
        self._may_be_signed_in = may_be_signed_in
        self.at = 0  # the index of the step that is next, or that failed
        self.outcome = Outcome()  # of the last step that was taken

    async def run(self) -> None:
        steps, passed_over = self._plan.steps, None
        while self.at < len(steps):
            planned = steps[self.at]
            if (
                planned.setup
                and planned.setup is not steps[self.at - 1].setup
                and await self._already_set_up(planned.setup)
            ):
                passed_over = planned.setup
                self._result.notes.append(f'line {planned.setup.line}: "{planned.goal}" was not needed.')
            if planned.setup and planned.setup is passed_over:
                self._result.add(planned, Outcome(), "skipped", 0)
            else:
                await self._take(planned)
            self.at += 1
        if question := self._actor.surface.question:
            message = f'The flow ended with the page asking "{question.text}".'
            error = RefrainError(Code.DIALOG_OPEN, message, 'Add <dialog answer="accept"/> if that is meant.')
            raise self._plan.located(error, steps[-1])

    async def _take(self, planned: Planned) -> None:
        outcome, started, status = Outcome(), time.monotonic(), "failed"
        self.outcome = outcome
        try:
            await self._actor.perform(self._plan.action(planned), outcome)
            status = "skipped" if outcome.skipped else "done"
        except Exception as failure:
            error = as_refrain_error(failure)
            await self._look_at(error)
            raise self._plan.located(error, planned) from None
        finally:
            self._result.add(planned, outcome, status, time.monotonic() - started)
        if name := planned.step.options.get("into"):
            self._plan.values[name] = self._result.outputs[name] = "" if outcome.skipped else outcome.value

    async def _already_set_up(self, setup: Group) -> bool:
        """A profile or an attached browser may still be signed in: then the sign-in form never shows."""
        if not self._may_be_signed_in:
            return False
        first = next((each for each in self._plan.steps if each.setup is setup and not each.step.optional), None)
        if first is None or not (action := self._plan.action(first)).aim:
            return False
        await self._actor.pursuer.quiet(action.timeout)
        try:
            await self._actor.locator.look(action.aim, action.verb)
        except TargetError as error:
            return error.code is Code.NOT_FOUND
        return False

    async def _look_at(self, error: RefrainError) -> None:
        """Adds what the page showed, in words and as a picture, as far as it still shows anything."""
        surface = self._actor.surface
        if isinstance(error, TargetError):
            error.message += "".join(f"\n  {element}{f': {why}' if why else ''}" for element, why in error.candidates)
        with suppress(RefrainError, OSError):
            surface.allow(time.monotonic() + _LAST_LOOK)
            effects = await surface.settle(time.monotonic())
            page = effects.page
            error.message += f"\nPage: {page.url}" + (
                f' "{page.heading or page.title}"' if page.heading or page.title else ""
            )
            errors = [
                each.text
                for each in effects.messages
                if each.tone in ("error", "alert") and each.text not in error.message
            ]
            error.message += "".join(f'\nIt shows: "{shorten(text, 300)}"' for text in dict.fromkeys(errors[:3]))
            if not surface.question and page.url != "about:blank":
                picture = await surface.screenshot()
                path = state_folder("runs", self._result.run) / "failure.png"
                write_atomically(path, picture, private=True)
                self._result.screenshot = str(path)
