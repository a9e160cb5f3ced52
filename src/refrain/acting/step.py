"""Takes one step: resolve, fence, deliver, settle, verify."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace

from refrain.acting.action import Action, Outcome, WriteStatus
from refrain.acting.binding import check_uploads
from refrain.acting.fence.fence import HeldStep, describe
from refrain.acting.fence.gate import Gate
from refrain.acting.fence.risk import StepContext
from refrain.acting.locate.pixels import PixelFinder
from refrain.acting.locate.retry import Pursuer
from refrain.acting.steps.call import ToolServers
from refrain.acting.steps.get import Reader
from refrain.acting.steps.wait import Waiter
from refrain.acting.verify.checks import Checker
from refrain.acting.verify.readback import Readback
from refrain.acting.verify.verdict import Verifier
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.flow.verbs import Trait
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt, Selector, Surface
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import CONTROLS, Element
from refrain.vault import Vault

_CUT_SHORT = (Code.INTERRUPTED, Code.BROWSER_CRASHED, Code.APP_CRASHED, Code.INTERNAL)


class Actor:
    def __init__(self, surface: Surface, gate: Gate, vault: Vault, tools: ToolServers, *, strict: bool = False) -> None:
        self.surface, self.fence, self._gate, self._screen = surface, gate.fence, gate, gate.screen
        lexicon, recording = self.fence.lexicon, gate.recording
        self._vault, self._tools, self._recording = vault, tools, recording
        self.pixel_finder = PixelFinder(surface, lexicon, vault)
        self.pursuer = Pursuer(
            surface, lexicon, self.pixel_finder, recording=recording, heals=not (recording or strict)
        )
        self.finder = self.pursuer.finder
        self.reader = Reader(self.pursuer, vault, self._perform)
        checker = Checker(surface, self.finder)
        self._waiter = Waiter(self.pursuer, checker)
        self.verifier = Verifier(
            surface,
            checker,
            lexicon,
            gate.reads,
            recording=recording,
            heals=self.pursuer.heals,
            interrupt=gate.interrupt,
        )
        self._fields = Readback(surface, self.pixel_finder)

    async def perform(self, action: Action, outcome: Outcome) -> None:
        """Fills in `outcome` whether the step works or not. Raises RefrainError if it does not."""
        result = "done"
        try:
            self._screen.begin(action, outcome)
            await self.surface.screen(self._screen.lets_through if self._screen.needed else None)
            await self._perform(action, outcome)
            if not (outcome.accounted or self._recording):
                self.verifier.account_late(outcome)
        except BaseException as failure:
            error = self._conclude(action, outcome, failure)
            if isinstance(failure, Exception) and self._screen.withheld and error.code is not Code.FORBIDDEN:
                outcome.rehearsed = f"{action.verb} {outcome.element or ''}".strip()
                outcome.rehearsed += f", whose {self._screen.withheld[0]} was blocked"
                return
            result = error.code
            if not isinstance(failure, Exception):
                raise
            raise error from None
        finally:
            if not action.has(Trait.CHECKS):
                with suppress(OSError):  # it is over by now; a log that cannot be written stops the next write
                    result = "rehearsed" if outcome.rehearsed else "skipped" if outcome.skipped else result
                    self._gate.log("action", action, outcome, result=result)

    def _conclude(self, action: Action, outcome: Outcome, failure: BaseException) -> RefrainError:
        """Says of a failed step what it may have written."""
        stopped = RefrainError(Code.INTERRUPTED, "")
        error = as_refrain_error(failure) if isinstance(failure, Exception) else stopped
        if outcome.delivered is Delivered.NO and not self._recording:
            self.verifier.account_late(outcome)
        if outcome.delivered is not Delivered.NO and not outcome.accounted:
            self.verifier.note(action, outcome, self.surface.observation())
            blocked = error.code in (Code.FORBIDDEN, Code.NEEDS_APPROVAL) or self._screen.withheld
            if blocked and not outcome.requests:
                outcome.delivered = Delivered.NO
            elif outcome.may_write and error.code in _CUT_SHORT:  # its request may have left unseen
                outcome.delivered = Delivered.UNKNOWN
            self.verifier.account(action, outcome, failed=True)
        fates = {write.fate for write in outcome.writes}
        error.written = bool(fates - {WriteStatus.REJECTED})
        error.delivered = Delivered.UNKNOWN if WriteStatus.IN_DOUBT in fates else outcome.delivered
        if error.delivered is Delivered.UNKNOWN and not error.written:
            error.delivered = Delivered.YES
        return error

    async def _perform(self, action: Action, outcome: Outcome) -> None:
        self.surface.set_deadline(time.monotonic() + action.timeout)
        self.fence.count()
        self.pursuer.refuse_while_asking(action)
        if action.verb == "if":
            return await self._waiter.ask(action, outcome)
        if action.has(Trait.CHECKS):
            return await self._waiter.wait(action, outcome)
        if action.verb == "get":
            self.fence.check_place(self.surface.url)
            return await self.reader.get(action, outcome)
        if action.verb == "call":
            return await self._tools.call(action, outcome, lambda context: self._gate.lets_pass(context, outcome))
        if action.verb == "upload":
            check_uploads(action)
        return await self.pursuer.pursue(action, outcome, self._act)

    async def _act(self, action: Action, outcome: Outcome, started: float) -> None:
        element = outcome.element
        if action.verb == "fill" and element and element.tag == "select":  # other recorders do not tell the two apart
            action = replace(action, verb="select")
        await self._check_ready(action, element, started)
        partner = await self.finder.look(action.partner, "drop") if action.partner else None
        if self._recording:
            outcome.capture = await self.pursuer.capture(element, reading=False) if element else None
            outcome.partner = await self.pursuer.capture(partner, reading=False) if partner else None
        if action.verb == "dialog":
            action = self._check_question(action)
        context = StepContext(action, element, partner, await self._asked(action, element), self.surface.url)
        if not await self._gate.lets_pass(context, outcome):
            return
        secret = bool(action.secrets) or any(map(self._vault.holds, action.values))
        recheck = self._fields.recheck if self._fields.needs_recheck(action, element) else None
        gesture = Gesture(
            action.verb, element, action.values, action.options, partner, secret, recheck, may_write=outcome.may_write
        )
        await self.verifier.begin(action, element)
        if element and element.pixels:
            at = [await self.pixel_finder.point(each) for each in (element, partner) if each]
            gesture = replace(gesture, element=None, partner=None, at=tuple(at))
        if action.verb == "select" and element and element.tag != "select":
            receipt = await self._select_from_list(action, gesture, outcome)
        else:
            receipt = await self._deliver(gesture, outcome)
        outcome.value = receipt.value
        if receipt.needless:
            outcome.observation = self.surface.observation()
            return
        self.fence.passed(context)
        deadline = time.monotonic() + action.timeout
        self.surface.set_deadline(deadline)
        await self.verifier.verify(action, outcome, deadline)
        self._gate.after(action, outcome)
        if (
            element
            and not (outcome.observation and outcome.observation.exited)
            and (mismatch := await self._fields.mismatch(action, element, receipt, secret=secret))
        ):
            # Some masks take keys only. Typing the value again repeats nothing, since it replaces the first.
            if action.verb != "fill" or outcome.writes or element.tag != "input" or len(action.values[0]) > 200:
                raise mismatch
            await self.surface.deliver(replace(gesture, verb="type", options={"clear": "true"}))
            await self.verifier.verify(action, outcome, deadline)
            if await self._fields.mismatch(action, element, receipt, secret=secret):
                raise mismatch

    async def _asked(self, action: Action, element: Element | None) -> str:
        """The question that the step says yes to. Enter with no focus answers whatever box is open."""
        if (dialog := self.surface.dialog) and action.options.get("answer") == "accept":
            return dialog.text
        if action.verb == "press" and action.values[0].endswith("Enter") and not (element and element.role in CONTROLS):
            return next((each.overlay for each in (await self.surface.gather_overlays()).elements if each.dialog), "")
        return ""

    async def _deliver(self, gesture: Gesture, outcome: Outcome) -> Receipt:
        before, outcome.delivered = outcome.delivered, Delivered.UNKNOWN
        try:
            receipt = await self.surface.deliver(gesture)
        except NotActionable:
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
        if element is None or element.pixels or action.verb in ("scroll", "hover"):
            return
        waited = time.monotonic() - started
        was_wired = isinstance(locator := action.locator, BoundTarget) and any(
            locator.has(trait) and trait not in element.traits for trait in ("wired", "handled")
        )
        if waited < action.timeout * 0.75:
            if await self.surface.busy(scripts_only=True):
                raise NotActionable("its page is still loading scripts")
            deaf = "dead" in element.traits and action.has(Trait.ACTIVATES)
            if (was_wired and deaf) or ((was_wired or deaf) and await self.surface.busy()):
                raise NotActionable("nothing listens to it yet")
        wanted = action.locator.patterns.get("choice") if isinstance(action.locator, BoundTarget) else None
        if wanted and not wanted.is_all_of(element.choice):
            would = f'would pick "{element.choice}"' if element.choice else "would pick nothing"
            raise NotActionable(f'the key {would}, not "{wanted}"', code=Code.EXPECTATION_FAILED)

    def _check_question(self, action: Action) -> Action:
        """A dialog's own text is checked before it is answered; the rest of the step's checks come after."""
        if not (dialog := self.surface.dialog):
            raise NotActionable("no dialog is open", code=Code.NOT_FOUND, final=self._recording)
        if "message" not in action.options:
            return action
        wanted = action.checks[0].text
        if wanted and not wanted.is_all_of(dialog.text):
            message = f'The dialog asks "{dialog.text}", not "{wanted}". It was not answered.'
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
            option = Selector(f'the option "{label}"', role="option", name=label)
            if not (await self.surface.look_up(Selector("", role="option"), "click")).count and await self._shows(
                label
            ):
                option = Selector(option.written, name=label)  # its options have no role

            async def click(picking: Action, picked: Outcome, started: float) -> None:
                context = StepContext(picking, picked.element, url=self.surface.url)
                if risk := self.fence.inspect(context):
                    self._gate.approve(HeldStep(action, describe(context), context.url, risk), outcome)
                await self._deliver(Gesture("click", picked.element), outcome)

            await self.pursuer.pursue(
                Action("click", option, effect=action.effect, timeout=action.timeout), Outcome(), click
            )
        return Receipt()

    async def _shows(self, name: str) -> bool:
        return bool((await self.surface.look_up(Selector("", name=name), "click")).count)
