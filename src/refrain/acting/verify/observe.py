"""The fourth stage of a step: waits until more waiting would change nothing, and gathers the facts."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

from refrain import log
from refrain.acting.action import Action, Mode
from refrain.acting.context import StepContext
from refrain.acting.fence.network import NetworkFilter
from refrain.acting.locate.find import Finder
from refrain.acting.locate.ready import QUIET_TIMEOUT
from refrain.acting.locate.retry import HEAL_DELAY
from refrain.acting.result import Write, WriteStatus
from refrain.acting.verify.carried import Due, due_of_choice, due_of_text
from refrain.acting.verify.checks import Checker
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.heal import heal_checks
from refrain.acting.verify.messages import is_error, new_messages, with_drawn_text, with_plain_text, without_echoes
from refrain.acting.verify.pickup import edit_of
from refrain.acting.verify.rules import Waiting, applies, dialog_lingers
from refrain.acting.verify.verdict import Verdict, write_of
from refrain.acting.writes.requests import writes_of
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.lexicon.text import squeeze
from refrain.surfaces.observation import Cause, Message, Observation

_LATE_WRITE_TIMEOUT = 5.0  # seconds for a write that a timer sends, where no evidence says what to wait for
# Seconds without a change (over a frame) before a recording takes a page as settled. A replay knows what is to come.
_CALM = 0.02
_REMEMBERED_TEXTS = 20
_TRACED_VALUES = 40  # as many as a surface looks for in requests


class Observer:
    def __init__(self, finder: Finder, network: NetworkFilter, reads: Sequence[Pattern], mode: Mode) -> None:
        """`reads` are the requests that the user's settings call reads, whatever their method."""
        self._surface, self._lexicon, self._pixels = finder.surface, finder.lexicon, finder.pixel_finder
        self._checker, self._network, self._reads, self._mode = Checker(finder), network, reads, mode
        self.calm = _CALM if mode.recording else 0
        self._typed: list[str] = []  # what the last steps entered, which a page may repeat without complaining
        self._due: list[tuple[str, Due]] = []  # the last values entered
        self._last_complaints: set[str] = set()  # those of the last failure, which count again if they come again
        self._context: StepContext | None = None  # of the current step
        # How things stood before it:
        self._text_before: str | None = None
        self._drawn_before: list[str] | None = None
        self._windows_before: int | None = None

    async def start(self, context: StepContext) -> None:
        """Notes how the page stands, just before the step is delivered."""
        action, element, surface, self._context = context.action, context.element, self._surface, context
        entered = action.values if action.has(Trait.TYPES) else context.chosen
        self._typed = [*self._typed[-_REMEMBERED_TEXTS:], *(squeeze(each) for each in entered if len(each) > 2)]
        self._due = [*self._due, *((each, self._due_of(each, context)) for each in entered)][-_TRACED_VALUES:]
        may_write = action.has(Trait.ACTIVATES) and (self._mode.recording or action.is_marked_as_write)
        if not surface.dialog:  # a dialog's answer is judged against the page before the click that opened it
            self._text_before = await surface.text() if may_write else None
        needs_text = may_write or any(check.text for check in action.checks)
        in_pixels = element.pixels if element else self._pixels.is_in_use and action.verb == "press"
        self._drawn_before = await self._pixels.phrases() if in_pixels and needs_text else None
        await surface.start_observing(edit_of(context))
        self._windows_before = len(surface.observation().page.headings) if surface.capabilities.windows else None

    async def observe(self, context: StepContext, *, may_write: bool) -> Facts:
        """Returns once the step has plainly worked or failed, or its time is up."""
        action, started = context.action, time.monotonic()
        deadline = started + action.timeout
        self._surface.set_deadline(deadline)
        # Nothing says what such a step sends, and a page may show "Saved" before a timer sends the write.
        ends_the_job = action.is_last and action.has(Trait.ACTIVATES)
        awaits_a_write = (action.is_marked_as_write or ends_the_job) and not (action.recorded or context.in_application)
        facts: Facts | None = None
        while True:
            earlier_shortfalls = facts.shortfalls if facts else ()
            facts = self.facts_of(context, await self._settled(context, deadline), may_write=may_write)
            if awaits_a_write and not (facts.own_writes or any(check.request for check in action.checks)):
                awaits_a_write = False
                facts = self.facts_of(
                    context, await self._settled(context, deadline, _LATE_WRITE_TIMEOUT), may_write=may_write
                )
            if applies(facts, Waiting.USELESS):
                return _traced(replace(facts, shortfalls=earlier_shortfalls))
            if not (dialog_lingers(facts) and time.monotonic() < min(started + QUIET_TIMEOUT, deadline)):
                facts = await self._checked(facts)
                if final := await self._if_final(facts, started, deadline):
                    return _traced(final)
            await self._surface.pause()

    async def look_again(self, wait: float) -> Facts | None:
        """The facts of the last step, with what has come since. It waits up to `wait` seconds for timers."""
        if (context := self._context) is None:
            return None
        return self.facts_of(context, await self._settled(context, time.monotonic() + wait, wait))

    async def facts_when_settled(self, context: StepContext) -> Facts:
        """Without waiting for anything that the step expects."""
        return self.facts_of(context, await self._settled(context, time.monotonic() + context.action.timeout))

    def facts_so_far(self, context: StepContext, *, may_write: bool) -> Facts:
        """Without waiting, and without asking the application, which may be gone."""
        return self.facts_of(context, self._surface.observation(), may_write=may_write)

    def facts_of(self, context: StepContext, observation: Observation, *, may_write: bool = False) -> Facts:
        return Facts(
            context,
            observation,
            self._lexicon,
            recording=self._mode.recording,
            may_write=may_write,
            write_requests=writes_of(context, observation, self._reads, self._lexicon),
            messages=self._new_messages(context, observation),
            due=dict(self._due),
            windows_before=self._windows_before,
        )

    def conclude(self, verdict: Verdict) -> None:
        """Ends the step's observation: the requests so far are accounted for, and are no later step's."""
        self._surface.claim_requests()
        if verdict.error:
            self._last_complaints = {each.text for each in verdict.facts.messages if is_error(each, self._lexicon)}
        writes = "".join(f"; {write.what}: {write.status}" for write in verdict.writes if verdict.facts.write_requests)
        log.trace("judge", "{}{}", verdict.rule or "no rule objects", writes)

    def late_writes(self, action: Action) -> tuple[Write, ...]:
        """An earlier step's write may land while a later one only looks."""
        late = (each for each in self._surface.claim_requests() if each.cause not in (Cause.BACKGROUND, Cause.ARRIVAL))
        observation = Observation(requests=tuple(replace(each, cause=Cause.EARLIER) for each in late))
        writes = writes_of(StepContext(replace(action, effect=None)), observation, self._reads, self._lexicon)
        return tuple(write_of(each, WriteStatus.IN_DOUBT) for each in writes)

    def _due_of(self, text: str, context: StepContext) -> Due:
        action, field = context.action, context.element
        if field is None or action.secrets:
            return Due.IF_NO_OTHER
        if action.has(Trait.TYPES):
            return due_of_text(text, field)
        return due_of_choice(text, field, self._lexicon) if action.has(Trait.CHOOSES) else Due.NO

    async def _settled(self, context: StepContext, deadline: float, linger: float = 1) -> Observation:
        """The surface's observation, with the new text that no message box or node holds."""
        action, surface = context.action, self._surface
        motion = action.has(Trait.ACTIVATES) and not action.recorded
        observation = await surface.settle(deadline, calm=self.calm, linger=linger, motion=motion)
        self._network.raise_if_blocked()
        before = None if observation.dialog else self._text_before
        if before is not None and writes_of(context, observation, self._reads, self._lexicon):
            observation = with_plain_text(observation, context.element, before, await surface.text() or "")
        if self._drawn_before is not None and not (observation.dialog or observation.exited):
            observation = with_drawn_text(observation, self._drawn_before, await self._pixels.phrases())
        given = [value for check in action.checks if check.text for value in check.text.values if len(value) > 2]
        return without_echoes(observation, [*self._typed, *given], context.element.name if context.element else "")

    async def _checked(self, facts: Facts) -> Facts:
        checks = facts.action.checks
        self._checker.text_before = self._text_before if facts.action.recorded else None
        found = [await self._checker.shortfall(check, facts.observation, caused=True) for check in checks]
        return replace(facts, shortfalls=tuple((check, why) for check, why in zip(checks, found, strict=True) if why))

    async def _if_final(self, facts: Facts, started: float, deadline: float) -> Facts | None:
        """None while what is missing may yet come. Heals the checks once they have had their time."""
        if not applies(facts, Waiting.MAY_MEND):
            return facts
        quiet, now = not await self._surface.busy(), time.monotonic()
        had_their_time = (quiet and now > started + HEAL_DELAY) or now > deadline
        bound = facts.action.bound
        may_heal = self._mode.healing and bound and bound.evidence  # what a person typed is taken at its word
        if had_their_time and may_heal and facts.shortfalls and (heals := heal_checks(facts, facts.unmet)):
            facts = replace(facts, heals=heals)
            if not applies(facts, Waiting.MAY_MEND):
                return facts
        is_answered = bool(facts.own_writes) and all(each.status for each in facts.own_writes)
        complains = facts.observation.flagged or any(is_error(each, self._lexicon) for each in facts.messages)
        was_refused = is_answered and quiet and complains
        return facts if was_refused or facts.observation.dialog or now > deadline else None

    def _new_messages(self, context: StepContext, observation: Observation) -> tuple[Message, ...]:
        return tuple(
            message
            for message in new_messages(observation)
            if (message.text not in observation.said_before or message.text in self._last_complaints)
            and not context.action.tolerates(message.text)
        )


def _traced(facts: Facts) -> Facts:
    """The page's texts are only counted: they may repeat what was typed."""
    observation, checks = facts.observation, len(facts.action.checks)
    errors = sum(is_error(each, facts.lexicon) for each in facts.messages)
    seen = [f"new messages: {len(new_messages(observation))} (errors: {errors})"]
    if not facts.context.in_application:
        page = "a new page" if observation.navigated else "the same page"
        seen[:0] = [page, f"requests: {len(observation.requests)} (writes: {len(facts.write_requests)})"]
    if checks:
        seen.append(f"checks that hold: {checks - len(facts.unmet)} of {checks}")
    log.trace("observe", "{}", "; ".join([*seen, *(f"missing: {check}" for check in facts.unmet)]))
    return facts
