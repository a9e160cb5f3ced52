"""The fourth stage of a step: waits until more waiting would change nothing, and gathers the facts."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import replace

from refrain import log
from refrain.acting.action import Mode
from refrain.acting.context import StepContext
from refrain.acting.fence.network import NetworkFilter
from refrain.acting.locate.banners import is_in_banner
from refrain.acting.locate.find import Finder
from refrain.acting.locate.ready import QUIET_TIMEOUT
from refrain.acting.locate.retry import HEAL_DELAY
from refrain.acting.result import Write
from refrain.acting.verify.checks import Checker
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.heal import heal_checks
from refrain.acting.verify.messages import is_error, new_messages, with_drawn_text, with_plain_text, without_echoes
from refrain.acting.verify.rules import dialog_lingers, has_failed_for_good
from refrain.acting.verify.verdict import Verdict
from refrain.acting.verify.write_status import status_of
from refrain.acting.writes import writes_among
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.lexicon.text import squeeze
from refrain.surfaces.observation import Cause, Message, Observation, Request

_LATE_WRITE_TIMEOUT = 5.0  # seconds for a write that a timer sends, where no expectation says what to wait for
# Seconds without a change (over a frame) before a recording takes a page as settled. A replay knows what is to come.
_CALM = 0.02
_REMEMBERED_TEXTS = 20


class Observer:
    def __init__(self, finder: Finder, network: NetworkFilter, reads: Sequence[Pattern], mode: Mode) -> None:
        """`reads` are the requests that the user's settings call reads, whatever their method."""
        self._surface, self._lexicon, self._pixels = finder.surface, finder.lexicon, finder.pixel_finder
        self._checker, self._network, self._reads, self._mode = Checker(finder), network, reads, mode
        self._typed: list[str] = []  # what the last steps typed, which a page may repeat without complaining
        self._last_complaints: set[str] = set()  # those of the last failure, which count again if they come again
        # How things stood before the current step:
        self._text_before: str | None = None
        self._drawn_before: list[str] | None = None
        self._windows_before: int | None = None

    async def start(self, context: StepContext) -> None:
        """Notes how the page stands, just before the step is delivered."""
        action, element, surface = context.action, context.element, self._surface
        if action.has(Trait.TYPES) and len(action.values[0]) > 2:
            self._typed = [*self._typed[-_REMEMBERED_TEXTS:], squeeze(action.values[0])]
        may_write = action.has(Trait.ACTIVATES) and (self._mode.recording or action.is_marked_as_write)
        if not surface.dialog:  # a dialog's answer is judged against the page before the click that opened it
            self._text_before = await surface.text() if may_write else None
        needs_text = may_write or any(check.text for check in action.checks)
        in_pixels = element.pixels if element else self._pixels.is_in_use and action.verb == "press"
        self._drawn_before = await self._pixels.phrases() if in_pixels and needs_text else None
        await surface.start_observing()
        self._windows_before = len(surface.observation().page.headings) if surface.url.startswith("app:") else None

    async def observe(self, context: StepContext, *, may_write: bool) -> Facts:
        """Returns once the step has plainly worked or failed, or its time is up."""
        action, started = context.action, time.monotonic()
        deadline = started + action.timeout
        self._surface.set_deadline(deadline)
        facts: Facts | None = None
        while True:
            earlier_shortfalls = facts.shortfalls if facts else ()
            facts = self.facts_of(context, await self._settled(context, deadline), may_write=may_write)
            if has_failed_for_good(facts):
                return _traced(replace(facts, shortfalls=earlier_shortfalls))
            if not (dialog_lingers(facts) and time.monotonic() < min(started + QUIET_TIMEOUT, deadline)):
                facts = await self._checked(facts)
                if final := await self._if_final(facts, started, deadline):
                    return _traced(final)
            await self._surface.pause()

    def facts_so_far(self, context: StepContext, *, may_write: bool) -> Facts:
        """Without waiting, and without asking the application, which may be gone."""
        return self.facts_of(context, self._surface.observation(), may_write=may_write)

    def facts_of(self, context: StepContext, observation: Observation, *, may_write: bool = False) -> Facts:
        action, element = context.action, context.element
        # Where a page sends a visitor's choice about cookies is no write of the job's.
        consents = action.optional and not action.effect and element and is_in_banner(element, self._lexicon)
        is_read = action.verb == "open" or action.effect is Effect.READ or consents
        return Facts(
            context,
            observation,
            self._lexicon,
            recording=self._mode.recording,
            may_write=may_write,
            write_requests=() if is_read else self.writes_in(observation),
            errors=self._new_errors(context, observation),
            windows_before=self._windows_before,
        )

    def conclude(self, verdict: Verdict) -> None:
        """Ends the step's observation: the requests so far are accounted for, and are no later step's."""
        self._surface.claim_requests()
        if verdict.error:
            self._last_complaints = {error.text for error in verdict.facts.errors}
        writes = "".join(f"; {write.what}: {write.status}" for write in verdict.writes if write.http_status)
        log.trace("judge", "{}{}", verdict.rule or "no rule objects", writes)

    def late_writes(self) -> tuple[Write, ...]:
        """An earlier step's write may land while a later one only looks."""
        late = writes_among(self._surface.claim_requests(), self._reads, self._lexicon)
        return tuple(Write(str(each), status_of(replace(each, cause=Cause.EARLIER)), each.status) for each in late)

    def writes_in(self, observation: Observation) -> tuple[Request, ...]:
        return writes_among(observation.requests, self._reads, self._lexicon)

    async def _settled(self, context: StepContext, deadline: float) -> Observation:
        """The surface's observation, with the new text that no message box or node holds."""
        action, surface = context.action, self._surface
        linger = _LATE_WRITE_TIMEOUT if action.is_marked_as_write and not action.checks else 1
        observation = await surface.settle(deadline, calm=_CALM if self._mode.recording else 0, linger=linger)
        self._network.raise_if_blocked()
        if self._text_before is not None and not observation.dialog and self.writes_in(observation):
            observation = with_plain_text(observation, self._text_before, await surface.text() or "")
        if self._drawn_before is not None and not (observation.dialog or observation.exited):
            observation = with_drawn_text(observation, self._drawn_before, await self._pixels.phrases())
        return without_echoes(observation, self._typed)

    async def _checked(self, facts: Facts) -> Facts:
        checks = facts.action.checks
        found = [await self._checker.shortfall(check, facts.observation, caused=True) for check in checks]
        return replace(facts, shortfalls=tuple((check, why) for check, why in zip(checks, found, strict=True) if why))

    async def _if_final(self, facts: Facts, started: float, deadline: float) -> Facts | None:
        """None while a check that does not hold may yet come true. Heals the checks once they have had their time."""
        if not facts.shortfalls:
            return facts
        quiet, now = not await self._surface.busy(), time.monotonic()
        had_their_time = (quiet and now > started + HEAL_DELAY) or now > deadline
        bound = facts.action.bound
        may_heal = self._mode.healing and bound and bound.evidence  # what a person typed is taken at its word
        if had_their_time and may_heal and (heals := heal_checks(facts, facts.unmet)):
            return replace(facts, heals=heals)
        was_refused = facts.errors and facts.write_requests and quiet
        return facts if was_refused or facts.observation.dialog or now > deadline else None

    def _new_errors(self, context: StepContext, observation: Observation) -> tuple[Message, ...]:
        return tuple(
            message
            for message in new_messages(observation)
            if is_error(message, self._lexicon)
            and (message.text not in observation.said_before or message.text in self._last_complaints)
            and not context.action.tolerates(message.text)
        )


def _traced(facts: Facts) -> Facts:
    """The page's texts are only counted: they may repeat what was typed."""
    observation, checks = facts.observation, len(facts.action.checks)
    seen = [f"new messages: {len(new_messages(observation))} (errors: {len(facts.errors)})"]
    if not facts.context.in_application:
        page = "a new page" if observation.navigated else "the same page"
        seen[:0] = [page, f"requests: {len(observation.requests)} (writes: {len(facts.write_requests)})"]
    if checks:
        seen.append(f"checks that hold: {checks - len(facts.unmet)} of {checks}")
    log.trace("observe", "{}", "; ".join([*seen, *(f"missing: {check}" for check in facts.unmet)]))
    return facts
