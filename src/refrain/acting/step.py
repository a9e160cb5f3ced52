"""A step that sends input, from its first look to its verdict. `StepRunner.run` has the five stages in order."""

from __future__ import annotations

import time
from dataclasses import replace

from refrain import log
from refrain.acting import leaving
from refrain.acting.action import Action, Mode
from refrain.acting.context import StepContext
from refrain.acting.deliver import Sender
from refrain.acting.fence.gate import Admission, Gate
from refrain.acting.locate.find import Finder
from refrain.acting.locate.ready import refuse_while_dialog_is_open
from refrain.acting.locate.retry import Retry
from refrain.acting.locate.stage import Located, locate
from refrain.acting.result import StepResult, as_failure, code_of
from refrain.acting.selections import Selections
from refrain.acting.verify import pickup
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.inputs import Input, input_of
from refrain.acting.verify.observe import Observer
from refrain.acting.verify.readback import Readback
from refrain.acting.verify.recheck import Recheck
from refrain.acting.verify.verdict import Verdict, judge
from refrain.acting.widgets import expander, widget_for
from refrain.acting.widgets.base import WidgetStep
from refrain.acting.widgets.dropdown import clicks_the_choice
from refrain.errors import Delivered
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import value_digest
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt
from refrain.vault import Vault

_LONGEST_RETYPED = 200  # characters
_VALUE_NOT_HELD = "value not held"  # the rule of a verdict that the read-back has overturned


class StepRunner:
    def __init__(self, finder: Finder, gate: Gate, observer: Observer, vault: Vault, mode: Mode) -> None:
        self._surface, self._finder, self._gate, self._observer = finder.surface, finder, gate, observer
        self._vault, self._mode = vault, mode
        self._selections = Selections()
        self._recheck = Recheck(finder.surface, mode)
        self._readback = Readback(finder.surface, finder.pixel_finder, self._recheck)
        self._filled_select = ""  # the option that the last step has chosen, though it was a `fill`
        self.typing: StepContext | None = None  # the step that typed last, while its field may still have the focus

    def begin(self, action: Action) -> None:
        """Starts the time-out of any step, and counts it. Raises past the limit on steps, or while a dialog is open."""
        self._surface.set_deadline(time.monotonic() + action.timeout)
        self._gate.fence.count_step()
        if not action.has(Trait.EDITS | Trait.CHECKS):
            self._selections.forget_choices()
        refuse_while_dialog_is_open(self._surface, action.verb)

    async def run(self, action: Action) -> StepResult:
        """Raises nothing: a failure is in the result, with how far the step came."""
        if await self._is_chosen_already(action):
            return StepResult(skipped=True, notes=("The `fill` has chosen that option, so no click is needed.",))
        sender = Sender(self._surface)
        retry = Retry(self._finder, action, self._mode, sender)
        located, admission, receipt = Located(StepContext(action)), Admission(), Receipt()
        verdict: Verdict | None = None
        failure: BaseException | None = None
        judged_inputs = 0
        try:
            async for attempt in retry:  # it goes round only while nothing has been delivered
                with attempt:
                    # 1. Locate: find the one element that is meant, and see that it is ready.
                    located = await self._locate(action, attempt)
                    # 2. Admit: ask the fence. A dry run stops here if the step writes.
                    admission = await self._gate.admit(located.context)
                    if admission.rehearsed:
                        break
                    # 3. Deliver: send the input, once.
                    receipt = await self._deliver(located.context, admission, sender)
            if sender.inputs:
                left = await self._leave_to_save(located.context)
                # 4. Observe: wait for what the input set off, and gather the facts.
                facts = await self._observer.observe(located.context, may_write=admission.may_write)
                # 5. Judge: decide from those facts, and then read back what was entered.
                verdict, judged_inputs = judge(facts), sender.inputs
                verdict = await self._confirm(verdict, receipt, left=left)
                if _may_need_keys(verdict):
                    verdict = await self._type_instead(verdict, receipt, sender)
                failure = verdict.error
                located = replace(located, capture=await expander.as_it_proved(self._surface, located.capture))
        except BaseException as caught:
            failure = as_failure(caught)
            if sender.inputs > judged_inputs:
                verdict = self._judge_cut_short(located.context, admission, sender.delivered, failure)
        self._remember(action, located.context, has_sent=sender.inputs > 0, has_failed=failure is not None)
        result = StepResult(
            element=retry.element,
            capture=located.capture,
            partner_capture=located.partner_capture,
            skipped=retry.skipped,
            rehearsed=admission.rehearsed,
            value=receipt.value,
            observation=self._surface.observation() if receipt.needless else None,
            heals=retry.heals,
            notes=retry.notes,
            failure=failure,
        )
        return verdict.added_to(result) if verdict else result

    async def leave(self, typed: StepContext) -> StepResult:
        """Takes stages 3 to 5 for leaving the field of a step that is over. Raises nothing."""
        self.typing, action = None, typed.action
        self._surface.set_deadline(time.monotonic() + action.timeout)
        self._gate.network.admit(typed, signs_in=action.in_setup or self._gate.sign_in.is_under_way)
        result = StepResult(element=typed.element)
        try:
            await self._observer.start(typed)
            if not await self._surface.leave_field():
                return replace(result, skipped=True)
            verdict = judge(await self._observer.observe(typed, may_write=False))
        except BaseException as caught:
            failure = as_failure(caught)
            verdict = self._judge_cut_short(typed, Admission(), Delivered.UNKNOWN, failure)
            return verdict.added_to(replace(result, failure=failure))
        self._observer.conclude(verdict)
        if not verdict.error:
            self._gate.review(action, verdict.facts.observation, verdict.facts.write_requests)
        error = verdict.error or (await self._recheck.after_leaving(verdict.facts)).error
        return verdict.added_to(replace(result, failure=error))

    async def _locate(self, action: Action, attempt: Retry) -> Located:
        located = await locate(self._finder, action, attempt, self._mode)
        if await pickup.wait_before(located.context, self._surface):
            attempt.restart_timeout()
            located = await locate(self._finder, action, attempt, self._mode)
        return replace(located, context=self._selections.completed(located.context))

    async def _is_chosen_already(self, action: Action) -> bool:
        """Whether the step clicks the option that the `fill` before it has chosen."""
        filled, self._filled_select = self._filled_select, ""
        return bool(filled) and await clicks_the_choice(self._finder, action, filled)

    def _remember(self, action: Action, taken: StepContext, *, has_sent: bool, has_failed: bool) -> None:
        """Keeps what the next step must know of this one. `taken` is what locating made of the action."""
        if action.verb == "fill" and taken.action.verb == "select" and not has_failed:
            self._filled_select = action.values[0]
        if has_sent:
            self.typing = None if has_failed else leaving.still_typing(self.typing, taken)

    async def _leave_to_save(self, context: StepContext) -> bool:
        """Leaves the field within its step, if what the step is to send has not come of the typing."""
        if not leaving.may_save_by_leaving(context.action):
            return False
        facts = await self._observer.facts_when_settled(context)
        is_unsaved = leaving.is_unsaved(facts)
        return is_unsaved and await self._surface.leave_field(unless_it_suggests=not context.action.is_marked_as_write)

    async def _deliver(self, context: StepContext, admission: Admission, sender: Sender) -> Receipt:
        await self._observer.start(context)
        gesture = self._gesture(context, may_write=admission.may_write)
        if context.element and context.element.pixels:
            ends = filter(None, (context.element, context.partner))
            points = [await self._finder.pixel_finder.point(end) for end in ends]
            gesture = replace(gesture, element=None, partner=None, at=tuple(points))
        if widget := widget_for(context.action, context.element):
            kept = self._selections.kept(context)
            step = WidgetStep(context.action, gesture, self._finder, sender, self._gate, self._mode, kept)
            receipt = await widget.set_value(step)
        else:
            receipt = await sender.send(gesture)
        self._note_delivery(context, receipt, sender)
        return receipt

    def _note_delivery(self, context: StepContext, receipt: Receipt, sender: Sender) -> None:
        if not receipt.needless:
            if not sender.inputs:
                raise RuntimeError("the step sent nothing, and must not pass for done")
            self._gate.fence.note_taken(context)
        elif context.element:
            self._selections.note(context)
            self._readback.note_unchanged(context.action, context.element, receipt)

    def _gesture(self, context: StepContext, *, may_write: bool) -> Gesture:
        action, element = context.action, context.element
        return Gesture(
            action.verb,
            element,
            action.values,
            action.options,
            context.partner,
            secret=self._is_secret(action),
            last_check=self._recheck.last_check(context, may_write=may_write),
            may_write=may_write,
            calm=self._observer.calm,
            free_path=action.free_path,
            recorded_a_file=action.recorded is not None and "file" in action.recorded.traits,
        )

    def _is_secret(self, action: Action) -> bool:
        return bool(action.secrets) or any(map(self._vault.holds, action.values))

    async def _confirm(self, verdict: Verdict, receipt: Receipt, *, left: bool = False) -> Verdict:
        """Ends the observation. Fails a step that worked if its control does not hold what was put into it."""
        self._observer.conclude(verdict)
        facts, action = verdict.facts, verdict.facts.action
        if verdict.error:
            if facts.own_writes or facts.observation.navigated:
                self._recheck.forget_all()
            return verdict
        self._gate.review(action, facts.observation, facts.write_requests)
        self._selections.note(facts.context)
        if facts.own_writes:
            self._selections.forget_choices()
        if facts.observation.exited or (left and await self._was_handed_over(facts)):
            return verdict
        if facts.element and input_of(facts.context) is Input.SETS:
            if facts.own_writes and action.has(Trait.CHOOSES):
                self._recheck.forget_ticked_rows()
            finding = await self._readback.read(action, facts.element, receipt, secret=self._is_secret(action))
        else:
            finding = await self._recheck.after(facts)
        if finding.error:
            log.trace("judge", _VALUE_NOT_HELD)
            return replace(verdict, rule=_VALUE_NOT_HELD, error=finding.error)
        observation = replace(facts.observation, kept_values=finding.kept_values, widget_traits=receipt.traits)
        return replace(verdict, facts=replace(facts, observation=observation))

    async def _was_handed_over(self, facts: Facts) -> bool:
        """Whether the page sent a field's text as it was left, and emptied it for the next entry."""
        state = await self._surface.state(facts.element) if facts.element else None
        digest = value_digest(facts.action.values[0])
        return state is not None and not state.value and any(digest in each.carries for each in facts.own_writes)

    async def _type_instead(self, first: Verdict, receipt: Receipt, sender: Sender) -> Verdict:
        """Takes stages 3 to 5 once more, key by key. That repeats nothing, since it replaces the first text."""
        context, may_write = first.facts.context, first.facts.may_write
        try:
            await sender.send(
                replace(self._gesture(context, may_write=may_write), verb="type", options={"clear": "true"})
            )
        except NotActionable:
            return first
        second = await self._confirm(judge(await self._observer.observe(context, may_write=may_write)), receipt)
        return replace(second, error=first.error) if second.rule == _VALUE_NOT_HELD else second

    def _judge_cut_short(
        self, context: StepContext, admission: Admission, delivered: Delivered, failure: BaseException
    ) -> Verdict:
        """For a step that failed after an input had gone out, and before that input was judged."""
        facts = self._observer.facts_so_far(context, may_write=admission.may_write)
        blocked = bool(self._gate.network.withheld)
        verdict = judge(replace(facts, cut_short=code_of(failure), delivered=delivered, blocked=blocked))
        self._observer.conclude(verdict)
        return verdict


def _may_need_keys(verdict: Verdict) -> bool:
    """Whether a `fill` may have failed only because the field has an input mask that takes nothing but keys."""
    action, element = verdict.facts.action, verdict.facts.element
    if verdict.rule != _VALUE_NOT_HELD or verdict.writes or action.verb != "fill":
        return False
    return element is not None and element.tag == "input" and len(action.values[0]) <= _LONGEST_RETYPED
