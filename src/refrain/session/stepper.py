"""Takes a session's steps and journals them."""

from __future__ import annotations

import secrets
import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path

from refrain.acting.action import Action, Fate, Outcome, TargetError
from refrain.acting.actor import Actor
from refrain.acting.approvals import Petition
from refrain.acting.binding import Scope, bind
from refrain.acting.codes import Codes
from refrain.acting.fence import Held, by_flag
from refrain.acting.passage import Hooks, Passage
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow import grammar
from refrain.flow.lint import SECRET_WORDS
from refrain.flow.model import Effect, Target
from refrain.recorder.entry import Entry
from refrain.recorder.recording import Recording
from refrain.session.addresses import as_target
from refrain.session.drafting import Draft
from refrain.session.typist import Typist
from refrain.session.view import View
from refrain.surfaces.effects import Cause, Effects, Request
from refrain.surfaces.protocol import Address

_LATE = 5.0  # seconds within which what a step set off still counts as its effect


class Stepper:
    def __init__(self, actor: Actor, passage: Passage, recording: Recording, view: View, typist: Typist) -> None:
        self._actor, self._recording, self._view = actor, recording, view
        self._passage, self._typist, self._values, self._given = passage, typist, typist.values, typist.given
        self.on = "desktop" if actor.surface.url.startswith("app:") else "browser"
        self.places: list[int] = []  # of its entries in the journal
        self.before_entry: Callable[[], Awaitable[None]] | None = None
        self._last: tuple[int, Entry] | None = None  # the last step that acted
        self._codes, self._session = Codes(), secrets.token_hex(8)
        self._petitions: dict[str, Petition] = {}  # of the step under way, which may pass the fence more than once

    async def take(self, draft: Draft, folder: Path, timeout: float, *, approved: bool) -> Outcome:
        outcome, surface = Outcome(), self._actor.surface
        draft = replace(draft, step=replace(draft.step, on=self.on))
        surface.allow(time.monotonic() + timeout)
        acts = draft.step.verb not in ("get", *grammar.CHECKS) or draft.partner is not None
        if acts:
            await self.catch_up()
        draft = await self._completed(draft, timeout, outcome.notes)
        await self._codes.wait(draft.step, unused=False)
        action = self._action(draft, folder, timeout)
        self._passage.hooks = Hooks(by_flag if approved else self._ask)
        self._petitions.clear()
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
        if self._last is None or surface.question:
            return
        (at, entry), self._last = self._last, None
        if self.on == "desktop":
            if entry.effect is Effect.WRITE and not entry.effects.exited:
                late = await surface.settle(time.monotonic())
                if (late.page.headings, late.exited) != (entry.effects.page.headings, False):
                    self._recording.amend(
                        at, replace(entry, effects=replace(entry.effects, page=late.page, exited=late.exited))
                    )
            return
        if not closing and not _news(surface.effects(), entry.effects):
            return
        effects = await surface.settle(time.monotonic() + (_LATE if closing else 0), linger=_LATE if closing else 0)
        news = _news(effects, entry.effects)
        if entry.verb != "open" and news and all(each.after <= _LATE and each.cause is Cause.DIRECT for each in news):
            surface.claim()
            self._recording.amend(at, replace(entry, effects=effects, writes=self._actor.verifier.writes_in(effects)))

    def _ask(self, held: Held) -> str:
        lines = self._recording.vault.mask_all([f"{held.what} ({held.risk})", f"on {held.url}"])
        # What has been typed since is part of what would be sent, so an approval does not outlast another step.
        petition = Petition([self._session, self._recording.kept[-1:]], lines)
        if how := self._petitions.setdefault(petition.id, petition).granted():
            return how
        raise held.refusal(f"Nothing was done. {petition.hint(flags=not self._actor.fence.policy.flags_off)}")

    async def _completed(self, draft: Draft, timeout: float, notes: list[str]) -> Draft:
        """Adds what only the page can tell: where the focus is, what a dialog asks, and whether text is a password."""
        step, question = draft.step, self._actor.surface.question
        if question:
            return (
                replace(draft, step=replace(step, options=step.options | {"message": question.text}))
                if step.verb == "dialog"
                else draft
            )
        if draft.aim and draft.aim.focus:
            try:
                element = await self._actor.locator.look(draft.aim, "press")
            except TargetError:
                return replace(draft, aim=None)
            if "password" in element.traits and len(step.values[0].removeprefix("Shift+")) == 1:
                raise RefrainError(
                    Code.INVALID_INPUT, "Keys pressed in a password field would be recorded.", "Use `fill`."
                )
        if (aim := draft.pixels[0] if draft.pixels else draft.aim) and step.verb in ("fill", "type"):
            element = await self._actor.pursuer.wait_for(aim, step.verb, timeout)
            if element.pixels and SECRET_WORDS.search(f"{element.name} {element.hint}"):
                draft = replace(draft, secret=True)  # only its label tells that a drawn field is for a password
            typed = self._typist.typed(step.values[0], element, notes, secret=draft.secret)
            return replace(draft, step=replace(step, values=(typed,)))
        return draft

    def _action(self, draft: Draft, folder: Path, timeout: float) -> Action:
        step = draft.step
        options = {name: text for name, text in step.options.items() if name != "message"}
        vault = self._recording.vault
        scope = Scope(self._values, timeout, folder, no_targets, str, self._given, folder, vault.secrets)
        action = bind(replace(step, options=options, partner=None, timeout=""), scope)
        if step.verb in grammar.CHECKS:
            return replace(action, checks=(replace(action.checks[0], aim=draft.aim),))
        aim, partner = (*draft.pixels, None)[:2] if draft.pixels else (draft.aim, draft.partner)
        return replace(action, aim=aim, partner=partner)

    def _entry(self, draft: Draft, outcome: Outcome) -> Entry:
        aim = draft.aim or Address("")
        if any(write.fate is Fate.DONE for write in outcome.writes):
            self._typist.accepted()
        return Entry(
            replace(draft.step, target=as_target(aim) if aim.nth else None),
            outcome.sighting,
            outcome.partner,
            aim.row,
            aim.nth,
            self._recording.goal,
            outcome.effects or Effects(),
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
        if entry.verb not in grammar.CHECKS or draft.aim is None or (entry.sighting and not entry.step.expects[0].gone):
            return entry
        address = draft.aim
        if address.handle:
            part = self._view.part(address.written[1:])
            address = Address(address.written, role="" if part.role == "clickable" else part.role, name=part.name)
            if not (address.role or address.name) or (await self._actor.surface.look_up(address, "expect")).count:
                outcome.notes.append("Not recorded: a replay could not tell this element from others. Check a --text.")
                return None
        expect = replace(entry.step.expects[0], target=as_target(address))
        return replace(entry, step=replace(entry.step, expects=(expect,), target=None), sighting=None)


def no_targets(target: Target) -> Address:
    raise AssertionError("a command's step has an address, not a target")


def _news(now: Effects, then: Effects) -> list[Request]:
    known = {(each.url, each.after) for each in then.requests}
    fresh = [
        each for each in now.requests if (each.url, each.after) not in known and each.cause is not Cause.BACKGROUND
    ]
    return [
        each
        for each in fresh
        if each.own_site and each.cause is not Cause.ARRIVAL and (each.document or each.method != "GET")
    ]
