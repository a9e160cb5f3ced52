"""Takes one step: resolve, fence, deliver, settle, verify."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from refrain.acting import banners, tables
from refrain.acting.action import ACTIVATING, Action, Aim, Fate, Heal, Outcome, TargetError
from refrain.acting.checks import Checker
from refrain.acting.fence import refuse_unapproved, risk_of
from refrain.acting.fields import Fields
from refrain.acting.locating import Locator
from refrain.acting.mending import mend
from refrain.acting.reading import PATIENCE, Reader
from refrain.acting.seeking import Seeker
from refrain.acting.verifying import Verifier
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.surfaces.effects import Effects
from refrain.surfaces.protocol import Address, Gesture, Obstacle, Receipt, Surface
from refrain.targeting.element import CONTROLS, Element
from refrain.targeting.sought import Sought
from refrain.vault import Vault

_MOST_BANNERS = 3
_GRACE = 0.5  # seconds that a target gets to turn up, or to become the only one, on a page that is quiet

Attempt = Callable[[Action, Outcome, float], Awaitable[None]]  # also gets the time when the step began


@dataclass(frozen=True)
class Hooks:
    approve: Callable[[Action, str], None] = refuse_unapproved  # gets the risk, and raises to refuse
    before_write: Callable[[Action], None] = lambda _: None  # runs before a step that the flow marks as a write


class Actor:
    def __init__(
        self,
        surface: Surface,
        lexicon: Lexicon,
        vault: Vault,
        reads: Sequence[str],
        hooks: Hooks,
        *,
        recording: bool,
        strict: bool = False,
    ) -> None:
        self.surface, self.hooks = surface, hooks
        self._lexicon, self._vault, self._recording = lexicon, vault, recording
        self._heals = not (recording or strict)
        self.locator = Locator(surface, lexicon)
        self.reader = Reader(surface, self.locator, lexicon)
        self._checker = Checker(surface, self.locator)
        patterns = [Pattern.render(pattern, {}) for pattern in reads]
        self.verifier = Verifier(surface, self._checker, lexicon, patterns, recording=recording, heals=self._heals)
        self._fields = Fields(surface)

    async def perform(self, action: Action, outcome: Outcome) -> None:
        """Fills in `outcome` whether the step works or not. Raises RefrainError if it does not."""
        try:
            await self._perform(action, outcome)
            if not (outcome.accounted or self._recording):
                self.verifier.account_late(outcome)
        except BaseException as failure:
            if outcome.delivered is Delivered.NO and not self._recording:
                self.verifier.account_late(outcome)
            if outcome.delivered is not Delivered.NO and not outcome.accounted:
                self.verifier.note(action, outcome, self.surface.effects())
                self.verifier.account(action, outcome, failed=True)
            if not isinstance(failure, Exception):
                raise
            error = as_refrain_error(failure)
            fates = {write.fate for write in outcome.writes}
            error.written = bool(fates - {Fate.REJECTED})
            error.delivered = Delivered.UNKNOWN if Fate.IN_DOUBT in fates else outcome.delivered
            if error.delivered is Delivered.UNKNOWN and not error.written:
                error.delivered = Delivered.YES
            raise error from None

    async def wait_for(self, aim: Aim, verb: str, timeout: float) -> Element:
        outcome = Outcome()
        await self._persist(Action(verb, aim, timeout=timeout), outcome, self._only_look)
        assert outcome.element
        return outcome.element

    async def _perform(self, action: Action, outcome: Outcome) -> None:
        self.surface.allow(time.monotonic() + action.timeout)
        if (question := self.surface.question) and action.verb != "dialog":
            message = (
                f'The page is asking "{shorten(question.text, 200)}", and takes nothing else until it is answered.'
            )
            raise RefrainError(Code.DIALOG_OPEN, message, "Answer it with `dialog accept` or `dialog dismiss`.")
        if action.verb in ("expect", "wait"):
            return await self._expect(action, outcome)
        if action.verb == "get":
            return await self._get(action, outcome)
        if action.verb == "upload":
            check_uploads(action)
        return await self._persist(action, outcome, self._act)

    async def _persist(self, action: Action, outcome: Outcome, attempt: Attempt) -> None:
        """Finds the element and makes the attempt, again and again while nothing has been delivered."""
        started = time.monotonic()
        deadline, closed = started + action.timeout, 0
        seeker = self._seeker(action, action.aim, action.verb) if action.aim else None
        while True:
            self.surface.allow(deadline)
            try:
                outcome.element = await seeker.look() if seeker else None
                outcome.heals = [seeker.heal] if seeker and seeker.heal else []
                return await attempt(action, outcome, started)
            except TargetError as missed:
                error: RefrainError = missed
                if outcome.delivered is not Delivered.NO or missed.code is Code.STALE_REF:
                    raise
                quiet, waited = not await self.surface.busy(), time.monotonic() - started
                ripe = (quiet and waited > min(_GRACE, action.timeout / 4)) or waited > action.timeout * 0.6
                if (
                    action.optional
                    and missed.code is Code.NOT_FOUND
                    and (quiet or waited > min(action.timeout, PATIENCE))
                ):
                    outcome.skipped = True
                    return None
                if ripe and seeker and outcome.element is None and await seeker.try_harder(missed):
                    deadline = max(deadline, time.monotonic() + action.timeout / 2)
                    continue
                if missed.code is Code.AMBIGUOUS_TARGET and quiet and ripe:
                    raise
                in_the_way = quiet
            except Obstacle as obstacle:
                error = _obstructed(action, outcome.element, obstacle)
                if obstacle.final:
                    raise error from None
                in_the_way = obstacle.covered
            if self.surface.question and action.verb != "dialog":
                return await self._perform(action, outcome)
            if (
                in_the_way
                and not self._recording
                and closed < _MOST_BANNERS
                and await self._close_banner(action, outcome)
            ):
                closed, deadline = closed + 1, time.monotonic() + action.timeout
                continue
            if time.monotonic() > deadline:
                if not action.optional:
                    raise error from None
                outcome.skipped = True
                return None
            await self.surface.pause()

    def _seeker(self, action: Action, aim: Aim, verb: str) -> Seeker:
        return Seeker(self.surface, self.locator, self._lexicon, aim, verb, heal=self._heals and not action.optional)

    async def _only_look(self, action: Action, outcome: Outcome, started: float) -> None:
        pass

    async def _act(self, action: Action, outcome: Outcome, started: float) -> None:
        element = outcome.element
        await self._check_ready(action, element, started)
        partner = await self.locator.look(action.partner, "drop") if action.partner else None
        if self._recording:
            outcome.sighting = await self.surface.sighting(element, reading=False) if element else None
            outcome.partner = await self.surface.sighting(partner, reading=False) if partner else None
        if action.verb == "dialog":
            action = self._check_question(action)
        if risk := risk_of(action, element, partner, self.surface.question, self._lexicon):
            outcome.risk = risk
            self.hooks.approve(action, risk)
        if action.effect in (Effect.WRITE, Effect.IRREVERSIBLE):
            self.hooks.before_write(action)
        secret = any(map(self._vault.holds, action.values))
        recheck = self._fields.recheck if self._fields.needs_recheck(action, element) else None
        gesture = Gesture(action.verb, element, action.values, action.options, partner, secret, recheck)
        await self.verifier.begin(action)
        if action.verb == "select" and element and element.tag != "select":
            receipt = await self._select_from_list(action, gesture, outcome)
        else:
            receipt = await self._deliver(gesture, outcome)
        outcome.value = receipt.value
        if receipt.needless:
            outcome.effects = self.surface.effects()
            return
        deadline = time.monotonic() + action.timeout
        self.surface.allow(deadline)
        await self.verifier.verify(action, outcome, deadline)
        if element and (mismatch := await self._fields.mismatch(action, element, receipt, secret=secret)):
            # Some masks take keys only. Typing the value again repeats nothing, since it replaces the first.
            if action.verb != "fill" or outcome.writes or element.tag != "input" or len(action.values[0]) > 200:
                raise mismatch
            await self.surface.deliver(replace(gesture, verb="type", options={"clear": "true"}))
            await self.verifier.verify(action, outcome, deadline)
            if await self._fields.mismatch(action, element, receipt, secret=secret):
                raise mismatch

    async def _deliver(self, gesture: Gesture, outcome: Outcome) -> Receipt:
        before, outcome.delivered = outcome.delivered, Delivered.UNKNOWN
        try:
            receipt = await self.surface.deliver(gesture)
        except Obstacle:
            outcome.delivered = before
            raise
        except RefrainError as error:
            if error.code not in (Code.TIMEOUT, Code.BROWSER_CRASHED):
                outcome.delivered = error.delivered
            raise
        outcome.delivered = before if receipt.needless else Delivered.YES
        return receipt

    async def _check_ready(self, action: Action, element: Element | None, started: float) -> None:
        """An action is never delivered twice, so it waits here for the scripts that will give it its meaning."""
        if element is None or action.verb in ("scroll", "hover"):
            return
        waited = time.monotonic() - started
        was_wired = isinstance(aim := action.aim, Sought) and any(
            aim.has(trait) and trait not in element.traits for trait in ("wired", "handled")
        )
        if waited < action.timeout * 0.75:
            if await self.surface.busy(scripts_only=True):
                raise Obstacle("its page is still loading scripts")
            deaf = "dead" in element.traits and action.verb in ACTIVATING
            if (was_wired and deaf) or ((was_wired or deaf) and await self.surface.busy()):
                raise Obstacle("nothing listens to it yet")
        wanted = action.aim.patterns.get("choice") if isinstance(action.aim, Sought) else None
        if wanted and not wanted.is_all_of(element.choice):
            would = f'would pick "{element.choice}"' if element.choice else "would pick nothing"
            raise Obstacle(f'the key {would}, not "{wanted}"', code=Code.EXPECTATION_FAILED)

    def _check_question(self, action: Action) -> Action:
        """A dialog's own text is checked before it is answered; the rest of the step's checks come after."""
        if not (question := self.surface.question):
            raise Obstacle("no dialog is open", code=Code.NOT_FOUND, final=self._recording)
        if "message" not in action.options:
            return action
        wanted = action.checks[0].text
        if wanted and not wanted.is_all_of(question.text):
            message = f'The dialog asks "{question.text}", not "{wanted}". It was not answered.'
            raise RefrainError(
                Code.EXPECTATION_FAILED, message, "If that is as it should be, correct the step's message."
            )
        return replace(action, checks=action.checks[1:])

    async def _select_from_list(self, action: Action, gesture: Gesture, outcome: Outcome) -> Receipt:
        """A select that a page drew itself: open it, then click each option."""
        assert gesture.element
        if gesture.element.role != "listbox":
            await self._deliver(replace(gesture, verb="click"), outcome)
        for label in action.values:
            if "editable" in gesture.element.traits:
                await self.surface.deliver(replace(gesture, verb="type", values=(label,), options={"clear": "true"}))
            await self.surface.settle(time.monotonic() + action.timeout)
            option = Address(f'the option "{label}"', role="option", name=label)

            async def click(picking: Action, picked: Outcome, started: float) -> None:
                if risk := risk_of(picking, picked.element, None, None, self._lexicon):
                    outcome.risk = risk
                    self.hooks.approve(action, risk)
                await self._deliver(Gesture("click", picked.element), outcome)

            await self._persist(Action("click", option, effect=action.effect, timeout=action.timeout), Outcome(), click)
        return Receipt()

    async def _close_banner(self, action: Action, outcome: Outcome) -> bool:
        if action.optional or not (
            control := banners.way_out((await self.surface.gather_overlays()).elements, self._lexicon)
        ):
            return False
        if isinstance(action.aim, Sought) and action.aim.has("overlay") and outcome.element is None:
            return False  # the step itself is about such a box
        try:
            await self.surface.begin()
            await self.surface.deliver(Gesture("click", control))
        except Obstacle:
            return False
        await self.surface.settle(time.monotonic() + action.timeout)
        self.surface.claim()  # where the page sends that choice is no write of the job's
        outcome.notes.append(f'Closed a banner with "{control.name}": {shorten(control.overlay, 80)}')
        return True

    async def _expect(self, action: Action, outcome: Outcome) -> None:
        check, deadline = action.checks[0], time.monotonic() + action.timeout
        if check.gone:
            await self.reader.quiet(action.timeout)
        while shortfall := await self._checker.shortfall(check, effects := await self.surface.settle(time.monotonic())):
            if action.optional and time.monotonic() > deadline:
                outcome.skipped = True
                return
            if self._heals and time.monotonic() > deadline - action.timeout + _GRACE and not await self.surface.busy():
                outcome.heals = await self._mend_check(action, effects)
                if outcome.heals:
                    return
            if time.monotonic() > deadline:
                errors = [message.text for message in effects.messages if message.tone in ("error", "alert")]
                says = "".join(f' The page says: "{text}"' for text in errors[:3])
                hint = "If the page is just slow, raise --timeout."
                raise RefrainError(Code.EXPECTATION_FAILED, f"Expected {check}, but {shortfall}.{says}", hint)
            await self.surface.pause()
        if self._recording and (element := self._checker.element):
            outcome.sighting = await self.surface.sighting(element, reading=element.role not in CONTROLS)

    async def _mend_check(self, action: Action, effects: Effects) -> list[Heal]:
        check = action.checks[0]
        if not isinstance(check.aim, Sought):
            return [] if check.url else mend(action, [check], None, effects, (), self._lexicon)
        if check.gone or check.text or check.url or check.heading:
            return []
        verdict = await self._seeker(action, check.aim, "expect").verdict(check.aim)
        return [Heal("target", str(check.aim), str(verdict.element))] if verdict.winner and check.aim.evidence else []

    async def _get(self, action: Action, outcome: Outcome) -> None:
        await self.reader.await_data(action, outcome, recording=self._recording and "page" not in action.options)
        what = action.options.get("what", "text")
        if what in ("url", "title"):
            outcome.value = getattr((await self.surface.settle(time.monotonic())).page, what)
        else:
            await self._persist(action, outcome, self._read)
        if what == "table" and "page" not in action.options and not outcome.skipped:
            outcome.value = await self.reader.pages(action, outcome.value, outcome, self._perform)
        if (path := action.options.get("save")) and not outcome.skipped:
            named = outcome.value if what == "table" else {action.options.get("into", what): outcome.value}
            masked = self._vault.mask_all(named)
            tables.save(Path(path), named if masked == named else masked)

    async def _read(self, action: Action, outcome: Outcome, started: float) -> None:
        assert outcome.element
        outcome.value = await self.reader.read(action, outcome.element)
        if self._recording:
            outcome.sighting = await self.surface.sighting(outcome.element, reading=True)


def check_uploads(action: Action) -> None:
    for path in map(Path, action.values):
        if not path.is_file():
            raise RefrainError(Code.INVALID_INPUT, f"There is no file {path} to upload.", "Check the path.")
        path.open("rb").close()


def _obstructed(action: Action, element: Element | None, obstacle: Obstacle) -> RefrainError:
    hint = "Close what covers it first." if obstacle.covered else "Nothing was done."
    subject = f" {element}" if element else ""
    return RefrainError(obstacle.code, f"Cannot {action.verb}{subject}: {obstacle.reason}.", hint)
