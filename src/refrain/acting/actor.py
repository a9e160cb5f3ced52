"""Takes one step: resolve, fence, deliver, settle, verify."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from refrain.acting.action import ACTIVATING, Action, Fate, Outcome
from refrain.acting.checks import Checker
from refrain.acting.fence import refuse_unapproved, risk_of
from refrain.acting.fields import Fields
from refrain.acting.pursuit import Pursuer
from refrain.acting.reading import Reader
from refrain.acting.verifying import Verifier
from refrain.acting.waiting import Waiter
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.surfaces.protocol import Address, Gesture, Obstacle, Receipt, Surface
from refrain.targeting.element import Element
from refrain.targeting.sought import Sought
from refrain.vault import Vault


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
        self.pursuer = Pursuer(surface, lexicon, recording=recording, heals=not (recording or strict))
        self.locator = self.pursuer.locator
        self.reader = Reader(self.pursuer, vault, self._perform)
        checker = Checker(surface, self.locator)
        self._waiter = Waiter(self.pursuer, checker)
        patterns = [Pattern.render(pattern, {}) for pattern in reads]
        self.verifier = Verifier(surface, checker, lexicon, patterns, recording=recording, heals=self.pursuer.heals)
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

    async def _perform(self, action: Action, outcome: Outcome) -> None:
        self.surface.allow(time.monotonic() + action.timeout)
        self.pursuer.refuse_while_asking(action)
        if action.verb in ("expect", "wait"):
            return await self._waiter.wait(action, outcome)
        if action.verb == "get":
            return await self.reader.get(action, outcome)
        if action.verb == "upload":
            check_uploads(action)
        return await self.pursuer.pursue(action, outcome, self._act)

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
            if not (await self.surface.look_up(Address("", role="option"), "click")).count and await self._shows(label):
                option = Address(option.written, name=label)  # its options have no role

            async def click(picking: Action, picked: Outcome, started: float) -> None:
                if risk := risk_of(picking, picked.element, None, None, self._lexicon):
                    outcome.risk = risk
                    self.hooks.approve(action, risk)
                await self._deliver(Gesture("click", picked.element), outcome)

            await self.pursuer.pursue(
                Action("click", option, effect=action.effect, timeout=action.timeout), Outcome(), click
            )
        return Receipt()

    async def _shows(self, name: str) -> bool:
        return bool((await self.surface.look_up(Address("", name=name), "click")).count)


def check_uploads(action: Action) -> None:
    for path in map(Path, action.values):
        if not path.is_file():
            raise RefrainError(Code.INVALID_INPUT, f"There is no file {path} to upload.", "Check the path.")
        path.open("rb").close()
