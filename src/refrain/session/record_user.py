"""Journals what a person does by hand, in turn with the session's commands."""

from __future__ import annotations

import asyncio
import os
from contextlib import suppress
from dataclasses import replace

from refrain.acting.action import Action, Outcome
from refrain.acting.fence.gate import Gate
from refrain.acting.fence.risk import StepContext
from refrain.acting.step import Actor
from refrain.acting.verify.writes import activates, effect_in_application, form_is_back, sent_away
from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.model import Effect, Step
from refrain.recorder.entry import Entry
from refrain.recorder.recording import Recording
from refrain.session.record_step import StepRecorder
from refrain.session.typed_values import TypedValues
from refrain.surfaces.observation import Observation
from refrain.surfaces.user_action import UserAction, UserCapture


class UserRecorder:
    def __init__(
        self,
        person: UserCapture,
        actor: Actor,
        gate: Gate,
        step_recorder: StepRecorder,
        recording: Recording,
        typed_values: TypedValues,
    ) -> None:
        self._person, self._actor, self._gate = person, actor, gate
        self._step_recorder, self._recording, self._typed_values = step_recorder, recording, typed_values
        self._windows = 0
        self.count_windows()
        self._task = asyncio.ensure_future(self._follow())
        self.is_busy = False  # the person has done something since this was last cleared

    def count_windows(self) -> None:
        """As the last command left them."""
        self._windows = len(self._actor.surface.observation().page.headings)

    async def flush(self) -> None:
        for deed in await self._person.flush():
            self._write(deed)

    async def stop(self) -> None:
        self._task.cancel()
        await asyncio.wait([self._task])

    async def _follow(self) -> None:
        try:
            async for deed in self._person:
                self._write(deed)
        except (RefrainError, OSError) as error:
            with suppress(OSError):
                self._recording.note(f"From here on, what was done by hand is not recorded: {error}")

    def _write(self, deed: UserAction) -> None:
        self.is_busy = True
        self._step_recorder.forget_last()
        if deed.verb == "lost" or deed.at:
            why = deed.values[0] if deed.verb == "lost" else "it has no accessibility tree, so use `vision`"
            self._recording.note(f"Something that was done by hand is not in the flow: {why}.")
            return
        observation, outcome = deed.observation or Observation(), Outcome(deed.element)
        action = Action(deed.verb, values=deed.values or ("",) * deed.password, options=deed.options)
        asked = deed.options.get("message", "") if deed.options.get("answer") == "accept" else ""
        context = StepContext(
            action,
            deed.element,
            deed.partner.element if deed.partner else None,
            asked,
            observation.url_before or self._actor.surface.url,
        )
        self._actor.verifier.note(action, outcome, observation)
        outcome.risk = self._risk_of(context, outcome)
        step = Step(deed.verb, values=self._values(deed), options=deed.options, on=self._step_recorder.on)
        entry = Entry(
            step, deed.capture, deed.partner, goal=self._recording.goal, observation=observation, risk=outcome.risk
        )
        entry = replace(
            entry, writes=outcome.requests, errors=outcome.errors, effect=self._effect_of(context, observation)
        )
        if _was_rejected(entry):
            self._recording.add(replace(entry, failed=Code.EXPECTATION_FAILED))
        else:
            self._step_recorder.places.append(self._recording.add(entry, f"{deed.verb} {deed.element or ''}".strip()))
            if entry.writes:
                self._typed_values.accepted()
        self._gate.log("done by hand", action, outcome)

    def _risk_of(self, context: StepContext, outcome: Outcome) -> str:
        """The fence cannot hold a person. It marks the step, so that it holds a replay."""
        fence = self._gate.fence
        try:
            risk = fence.inspect(context) or fence.risk_of_sent(outcome.requests)
        except RefrainError as error:
            self._recording.note(f"No replay will take a step that was done by hand. {error.message}")
            risk = error.message
        fence.passed(context)
        if outcome.observation and outcome.observation.navigated:
            fence.left_page()
        return risk

    def _effect_of(self, context: StepContext, observation: Observation) -> Effect | None:
        before, self._windows = self._windows, len(observation.page.headings) or self._windows
        if context.is_blind:
            return effect_in_application(context.element, before, observation) if activates(context) else None
        return Effect.WRITE if sent_away(context.element, observation, self._gate.fence.lexicon) else None

    def _values(self, deed: UserAction) -> tuple[str, ...]:
        values, notes = tuple(map(template.escape, deed.values)), list[str]()
        if deed.verb == "download":  # a replay keeps it where the recording was begun
            return (template.escape(os.path.join(self._recording.header.folder, deed.values[0])),)
        if deed.element and deed.password and not values:
            return (self._typed_values.unread(deed.element),)
        if deed.element and deed.verb in ("fill", "type"):
            with suppress(RefrainError):  # two parameters have this value, and the compiler takes the first
                values = (self._typed_values.typed(values[0], deed.element, notes, secret=deed.password),)
        return values


def _was_rejected(entry: Entry) -> bool:
    """A try that the page turned down is left out, as a failed command is."""
    observation = entry.observation
    if entry.verb not in ("click", "press"):
        return False
    refused = any(400 <= write.status < 500 for write in entry.writes)
    came_back = bool(entry.errors and entry.writes) and form_is_back(entry.element, observation)
    return bool(observation.invalid and not entry.writes) or refused or came_back
