"""Takes a session's steps and journals them."""

from __future__ import annotations

import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from refrain.acting.action import Action, Outcome, TargetError, WriteStatus
from refrain.acting.binding import Scope, bind
from refrain.acting.fence.approvals import ApprovalRequest
from refrain.acting.fence.fence import HeldStep, by_flag
from refrain.acting.fence.gate import Gate, Hooks
from refrain.acting.step import Actor
from refrain.acting.totp import TotpClock
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.lint import SECRET_WORDS
from refrain.flow.model import Effect, Target
from refrain.flow.verbs import Trait
from refrain.recorder.entry import Entry
from refrain.recorder.recording import Recording
from refrain.session.draft import Draft
from refrain.session.selectors import as_target
from refrain.session.typed_values import TypedValues
from refrain.session.view import View
from refrain.surfaces.observation import Cause, Observation, Request
from refrain.surfaces.protocol import Selector

_LATE = 5.0  # seconds within which what a step set off still counts as its effect


class StepRecorder:
    def __init__(self, actor: Actor, gate: Gate, recording: Recording, view: View, typed_values: TypedValues) -> None:
        self._actor, self._recording, self._view = actor, recording, view
        self._gate, self._typed_values, self._values, self._given = (
            gate,
            typed_values,
            typed_values.values,
            typed_values.given,
        )
        self.on = "desktop" if actor.surface.url.startswith("app:") else "browser"
        self.places: list[int] = []  # of its entries in the journal
        self.before_entry: Callable[[], Awaitable[None]] | None = None
        self._last: tuple[int, Entry] | None = None  # the last step that acted
        self._codes, self._session = TotpClock(), secrets.token_hex(8)
        self._requests: dict[str, ApprovalRequest] = {}  # of the step under way

    async def take(self, draft: Draft, folder: Path, timeout: float, *, approved: bool) -> Outcome:
        outcome, surface = Outcome(), self._actor.surface
        draft = replace(draft, step=replace(draft.step, on=self.on))
        surface.set_deadline(time.monotonic() + timeout)
        acts = not draft.step.has(Trait.LOOKS) or draft.partner is not None
        if acts:
            await self.catch_up()
        draft = await self._completed(draft, timeout, outcome.notes)
        await self._codes.wait(draft.step, unused=False)
        action = self._action(draft, folder, timeout)
        self._gate.hooks = Hooks(by_flag if approved else self._ask)
        self._requests.clear()
        try:
            await self._actor.perform(action, outcome)
        except RefrainError as error:
            if outcome.delivered is not Delivered.NO:
                # What was typed is left out: it may have been a password that was meant for another field.
                tried = self._entry(replace(draft, step=replace(draft.step, values=())), outcome)
                self._recording.add(replace(tried, failed=error.code))
                self._last = None
            raise
        if self.before_entry and not acts:  # what a check has waited for may be a person's doing
            await self.before_entry()
        entry = await self._as_recorded(self._entry(draft, outcome), draft, outcome)
        try:
            looks = entry is None or (entry.verb == "get" and not {"into", "save"} & set(entry.step.options))
            at = (
                self._recording.add(entry, "" if looks else f"{entry.verb} {outcome.element or ''}".strip())
                if entry
                else 0
            )
        except OSError as error:
            message = f"The step was taken, but could not be journalled: {error.strerror}."
            raise RefrainError(
                Code.FILE_ERROR, message, "Free some space.", delivered=outcome.delivered, written=bool(outcome.writes)
            ) from None
        self.places += [at] if entry else []
        if entry and acts:
            self._last = (at, entry) if entry.verb != "get" else None
        if name := draft.step.options.get("into"):
            self._values[name] = outcome.value
        return outcome

    def forget_last(self) -> None:
        """What comes from now on is someone else's doing."""
        self._last = None

    async def catch_up(self, *, closing: bool = False) -> None:
        """A step's effects can come after its answer: a debounced save, a timed redirect."""
        surface = self._actor.surface
        if self._last is None or surface.dialog:
            return
        (at, entry), self._last = self._last, None
        if self.on == "desktop":
            if entry.effect is Effect.WRITE and not entry.observation.exited:
                late = await surface.settle(time.monotonic())
                if (late.page.headings, late.exited) != (entry.observation.page.headings, False):
                    self._recording.amend(
                        at, replace(entry, observation=replace(entry.observation, page=late.page, exited=late.exited))
                    )
            return
        if not closing and not _news(surface.observation(), entry.observation):
            return
        observation = await surface.settle(time.monotonic() + (_LATE if closing else 0), linger=_LATE if closing else 0)
        news = _news(observation, entry.observation)
        if entry.verb != "open" and news and all(each.after <= _LATE and each.cause is Cause.DIRECT for each in news):
            surface.claim()
            self._recording.amend(
                at, replace(entry, observation=observation, writes=self._actor.verifier.writes_in(observation))
            )

    def _ask(self, held: HeldStep) -> str:
        lines = self._recording.vault.mask_all([f"{held.what} ({held.risk})", f"on {held.url}"])
        # What has been typed since is part of what would be sent, so an approval does not outlast another step.
        request = ApprovalRequest([self._session, self._recording.undoable[-1:]], lines)
        if how := self._requests.setdefault(request.id, request).granted():
            return how
        raise request.refusal(held.message, self._actor.fence.policy, before="Nothing was done.")

    async def _completed(self, draft: Draft, timeout: float, notes: list[str]) -> Draft:
        """Adds what only the page can tell: where the focus is, what a dialog asks, and whether text is a password."""
        step, dialog = draft.step, self._actor.surface.dialog
        if dialog:
            return (
                replace(draft, step=replace(step, options=step.options | {"message": dialog.text}))
                if step.verb == "dialog"
                else draft
            )
        if draft.locator and draft.locator.focus:
            try:
                element = await self._actor.finder.look(draft.locator, "press")
            except TargetError:
                return replace(draft, locator=None)
            if "password" in element.traits and len(step.values[0].removeprefix("Shift+")) == 1:
                raise RefrainError(
                    Code.INVALID_INPUT, "Keys pressed in a password field would be recorded.", "Use `fill`."
                )
        if (locator := draft.pixels[0] if draft.pixels else draft.locator) and step.verb in ("fill", "type"):
            element = await self._actor.pursuer.wait_for(locator, step.verb, timeout)
            if element.pixels and SECRET_WORDS.search(f"{element.name} {element.hint}"):
                draft = replace(draft, secret=True)  # only its label tells that a drawn field is for a password
            typed = self._typed_values.typed(step.values[0], element, notes, secret=draft.secret)
            return replace(draft, step=replace(step, values=(typed,)))
        return draft

    def _action(self, draft: Draft, folder: Path, timeout: float) -> Action:
        step = draft.step
        options = {name: text for name, text in step.options.items() if name != "message"}
        vault = self._recording.vault
        scope = Scope(self._values, timeout, folder, no_targets, str, self._given, folder, vault.secrets)
        action = bind(replace(step, options=options, partner=None, timeout=""), scope)
        if step.has(Trait.CHECKS):
            return replace(action, checks=(replace(action.checks[0], locator=draft.locator),))
        locator, partner = (*draft.pixels, None)[:2] if draft.pixels else (draft.locator, draft.partner)
        return replace(action, locator=locator, partner=partner)

    def _entry(self, draft: Draft, outcome: Outcome) -> Entry:
        locator = draft.locator or Selector("")
        if any(write.fate is WriteStatus.DONE for write in outcome.writes):
            self._typed_values.accepted()
        return Entry(
            replace(draft.step, target=as_target(locator) if locator.nth else None),
            outcome.capture,
            outcome.partner,
            locator.row,
            locator.nth,
            self._recording.goal,
            outcome.observation or Observation(),
            outcome.requests,
            outcome.errors,
            outcome.risk,
            outcome.effect,
            outcome.value[:10_000]
            if isinstance(outcome.value, str) and draft.step.verb in ("get", "eval", "call", "clipboard")
            else "",
        )

    async def _as_recorded(self, entry: Entry, draft: Draft, outcome: Outcome) -> Entry | None:
        """A check on something that is gone has no element to describe, so it keeps the caller's own words."""
        if not entry.has(Trait.CHECKS) or draft.locator is None or (entry.capture and not entry.step.expects[0].gone):
            return entry
        selector = draft.locator
        if selector.handle:
            part = self._view.part(selector.written[1:])
            selector = Selector(selector.written, role="" if part.role == "clickable" else part.role, name=part.name)
            if not (selector.role or selector.name) or (await self._actor.surface.look_up(selector, "expect")).count:
                outcome.notes.append("Not recorded: a replay could not tell this element from others. Check a --text.")
                return None
        expect = replace(entry.step.expects[0], target=as_target(selector))
        return replace(entry, step=replace(entry.step, expects=(expect,), target=None), capture=None)


def no_targets(target: Target) -> Selector:
    raise AssertionError("a command's step has an address, not a target")


def _news(now: Observation, then: Observation) -> list[Request]:
    known = {(each.url, each.after) for each in then.requests}
    fresh = [
        each for each in now.requests if (each.url, each.after) not in known and each.cause is not Cause.BACKGROUND
    ]
    return [
        each
        for each in fresh
        if each.own_site and each.cause is not Cause.ARRIVAL and (each.document or each.method != "GET")
    ]
