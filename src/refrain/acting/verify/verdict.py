"""Judges a delivered step by what it set off."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from refrain.acting.action import Action, Outcome, Write, WriteStatus
from refrain.acting.locate.banners import is_in_banner
from refrain.acting.locate.retry import HEAL_DELAY, QUIET_TIMEOUT
from refrain.acting.verify.checks import Checker, requests_for, status_fits
from refrain.acting.verify.heal import mend
from refrain.acting.verify.messages import is_error, said, with_drawn_text, with_plain_text, without_echoes
from refrain.acting.verify.writes import (
    effect_in_application,
    fate_of,
    form_is_back,
    is_beacon,
    is_outage,
    is_recorded,
    is_validation,
    sent_away,
    writes_among,
)
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.lexicon.text import squeeze
from refrain.surfaces.observation import Cause, Message, Observation, Request
from refrain.surfaces.protocol import Surface
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.exact import SEPARATOR

_LATE = 5.0  # seconds
# Seconds without a change (over a frame) before a recording takes a page as settled. A replay knows what is to come.
_CALM = 0.02


@dataclass(frozen=True)
class _Problem:
    message: str
    code: Code = Code.EXPECTATION_FAILED


class Verifier:
    def __init__(
        self,
        surface: Surface,
        checker: Checker,
        lexicon: Lexicon,
        reads: Sequence[Pattern],
        *,
        recording: bool,
        heals: bool,
        interrupt: Callable[[], None],
    ) -> None:
        """`interrupt` raises when there is no more point in waiting."""
        self._interrupt = interrupt
        self._surface, self._checker, self._lexicon = surface, checker, lexicon
        self._reads, self._recording, self._heals = reads, recording, heals
        self._typed: list[str] = []
        self._text_before: str | None = None
        self._drawn_before: list[str] | None = None
        self._windows: int | None = None  # in an application: how many showed, dialogs included
        self._complaints: set[str] = set()  # those of the last failure, which count again if they come again

    async def begin(self, action: Action, element: Element | None) -> None:
        """Notes how the page stands just before the step is delivered."""
        if action.verb in ("fill", "type") and len(action.values[0]) > 2:
            self._typed = [*self._typed[-20:], squeeze(action.values[0])]
        may_write = action.has(Trait.ACTIVATES) and (
            self._recording or action.effect in (Effect.WRITE, Effect.IRREVERSIBLE)
        )
        if not self._surface.dialog:  # a dialog's answer is judged against the page before the click that asked
            self._text_before = await self._surface.text() if may_write else None
        judged = may_write or any(check.text for check in action.checks)
        in_pixels = element.pixels if element else self._checker.pixel_finder.are_open and action.verb == "press"
        self._drawn_before = await self._checker.pixel_finder.phrases() if in_pixels and judged else None
        await self._surface.begin()
        self._windows = len(self._surface.observation().page.headings) if self._surface.url.startswith("app:") else None

    async def verify(self, action: Action, outcome: Outcome, deadline: float) -> None:
        started = time.monotonic()
        # What a person wrote is taken at its word.
        may_heal = self._heals and isinstance(action.locator, BoundTarget) and action.locator.evidence is not None
        # With nothing to wait for, a write that a timer sends must still be given its time.
        linger = _LATE if action.effect in (Effect.WRITE, Effect.IRREVERSIBLE) and not action.checks else 1
        while True:
            observation = await self._surface.settle(deadline, calm=_CALM if self._recording else 0, linger=linger)
            self._interrupt()
            if self._text_before is not None and not observation.dialog and self.writes_in(observation):
                observation = with_plain_text(observation, self._text_before, await self._surface.text() or "")
            if self._drawn_before is not None and not (observation.dialog or observation.exited):
                observation = with_drawn_text(
                    observation, self._drawn_before, await self._checker.pixel_finder.phrases()
                )
            observation = without_echoes(observation, self._typed)
            self.note(action, outcome, observation)
            errors = self._errors(action, observation)
            problem = self._refusal(action, outcome, observation)
            if not problem and self._awaits_its_dialog(action, outcome, observation):
                if time.monotonic() < min(started + QUIET_TIMEOUT, deadline):
                    await self._surface.pause()
                    continue
                if not (self._recording or is_recorded(action)):
                    problem = _Problem("Its dialog is still open. If it should be, give the step an <expect>.")
            if not problem and (unmet := await self._unmet(action, outcome, observation)):
                quiet, now = not await self._surface.busy(), time.monotonic()
                ripe = (quiet and now > started + HEAL_DELAY) or now > deadline
                mended = (
                    mend(action, outcome.unmet, outcome.element, observation, outcome.requests, self._lexicon)
                    if ripe and may_heal
                    else []
                )
                if not (mended or (errors and outcome.requests and quiet) or observation.dialog or now > deadline):
                    await self._surface.pause()
                    continue
                outcome.heals += mended
                problem = None if mended else unmet
            if problem := problem or self._complaint(action, outcome, observation, errors):
                self._complaints = {error.text for error in errors}
                raise self._failure(problem, action, outcome, errors)
            self.account(action, outcome, failed=False)
            return

    def _awaits_its_dialog(self, action: Action, outcome: Outcome, observation: Observation) -> bool:
        """An application's dialog may take its time over OK, and nothing else shows that it is at work."""
        element = outcome.element
        if not (outcome.may_write and element and element.dialog) or action.checks or observation.exited:
            return False
        label = element.submits if action.verb == "press" else element.name
        closes = "submit" in element.traits or any(
            self._lexicon.starts_with(kind, label) for kind in ("assent", "commit")
        )
        return (
            closes
            and element.dialog in observation.page.headings[1:]
            and len(observation.page.headings) == self._windows
        )

    def note(self, action: Action, outcome: Outcome, observation: Observation) -> None:
        outcome.observation = observation
        # Where a page sends a visitor's choice about cookies is no write of the job's.
        consents = (
            action.optional and not action.effect and outcome.element and is_in_banner(outcome.element, self._lexicon)
        )
        counted = action.verb != "open" and action.effect is not Effect.READ and not consents
        outcome.requests = self.writes_in(observation) if counted else ()
        outcome.errors = tuple(error.text for error in self._errors(action, observation))

    def writes_in(self, observation: Observation) -> tuple[Request, ...]:
        return writes_among(observation.requests, self._reads, self._lexicon)

    def account(self, action: Action, outcome: Outcome, *, failed: bool, rejected: bool = False) -> None:
        """Settles what became of the step's writes."""
        outcome.accounted = True
        self._surface.claim()
        outcome.writes = [
            Write(str(request), fate_of(request, failed=failed, rejected=rejected), request.status)
            for request in outcome.requests
        ]
        if outcome.writes or outcome.delivered is Delivered.NO or action.effect is Effect.READ:
            return
        observation = outcome.observation or Observation()
        cut_short = outcome.delivered is Delivered.UNKNOWN and (action.has(Trait.ACTIVATES) or outcome.may_write)
        # A write that leaves no request, as over a WebSocket, is known only by the flow's word for it.
        by_word = action.effect and not any(
            check.request and not requests_for(check, observation) for check in action.checks
        )
        by_word = by_word and not (outcome.element and outcome.element.form and not action.has(Trait.ACTIVATES))
        if (
            not action.in_setup
            and action.has(Trait.ACTIVATES)
            and sent_away(outcome.element, observation, self._lexicon)
        ):
            by_word, outcome.effect = True, Effect.WRITE
        if self._windows is not None and outcome.may_write and not action.effect:
            outcome.effect = (
                Effect.WRITE if failed else effect_in_application(outcome.element, self._windows, observation)
            )
            by_word = outcome.effect is Effect.WRITE
        if (cut_short or by_word) and not (observation.dialog or observation.invalid or rejected):
            outcome.writes = [
                Write(
                    f"{action.verb} {outcome.element}" if outcome.element else str(action),
                    WriteStatus.IN_DOUBT if failed else WriteStatus.DONE,
                )
            ]

    def account_late(self, outcome: Outcome) -> None:
        """An earlier step's write may land while a later one only looks."""
        late = [
            replace(each, cause=Cause.EARLIER)
            for each in writes_among(self._surface.claim(), self._reads, self._lexicon)
        ]
        outcome.writes += [Write(str(each), fate_of(each, failed=False, rejected=False), each.status) for each in late]

    def _errors(self, action: Action, observation: Observation) -> list[Message]:
        usual = tolerated(action)
        return [
            message
            for message in said(observation)
            if is_error(message, self._lexicon)
            and (message.text not in observation.said_before or message.text in self._complaints)
            and not any(pattern.is_all_of(message.text) for pattern in usual)
        ]

    def _refusal(self, action: Action, outcome: Outcome, observation: Observation) -> _Problem | None:
        """Failures that need no expectation to show, and that waiting cannot mend."""

        def expected(request: Request) -> bool:
            named = [check for check in action.checks if request in requests_for(check, observation) and check.status]
            usual = any(pattern.is_all_of(str(request)) for pattern in tolerated(action))
            return usual or any(status_fits(check, request) for check in named)

        if observation.invalid and action.has(Trait.ACTIVATES) and not outcome.requests:
            return _Problem(f"The form was not sent. {' '.join(observation.invalid)}")
        for request in outcome.requests:
            retried = any(str(other) == str(request) and 0 < other.status < 400 for other in outcome.requests)
            if request.cause is Cause.ARRIVAL or expected(request) or (request.status in (401, 419) and retried):
                continue
            if request.status >= 400 or request.failure:
                return _Problem(f"{request} {_how_it_failed(request)}.")
        if observation.unsettled:
            return _Problem(f"Time ran out while waiting for {observation.unsettled}.", Code.TIMEOUT)
        for request in observation.requests:
            needed = request == observation.arrival or (
                not self._recording and request.cause is Cause.DIRECT and is_outage(request)
            )
            broke = request.status >= 400 or request.failure
            if needed and broke and not expected(request) and not is_beacon(request, self._lexicon):
                return _Problem(f"{request.url} {_how_it_failed(request)}.", Code.NAVIGATION_FAILED)
        return None

    async def _unmet(self, action: Action, outcome: Outcome, observation: Observation) -> _Problem | None:
        shortfalls = [
            (check, await self._checker.shortfall(check, observation, caused=True)) for check in action.checks
        ]
        outcome.unmet = [check for check, shortfall in shortfalls if shortfall]
        asks = f' The page asks: "{observation.dialog.text}".' if observation.dialog else ""
        return next((_Problem(f"Expected {check}, but {why}.{asks}") for check, why in shortfalls if why), None)

    def _complaint(
        self, action: Action, outcome: Outcome, observation: Observation, errors: list[Message]
    ) -> _Problem | None:
        """All that was expected holds, but the page says that something is wrong."""
        confirmed = [check.text for check in action.checks if check.text and not check.gone]
        if confirmed:  # plain text counts only where nothing says that the step worked
            errors = [
                each
                for each in errors
                if each.tone not in ("text", "drawn") or any(text.is_in(each.text) for text in confirmed)
            ]
        if not errors or not action.has(Trait.ACTIVATES) or _about_errors(confirmed, self._lexicon):
            return None
        succeeded = any(
            each.tone == "success" and each.text not in observation.said_before and each not in errors
            for each in said(observation)
        )
        if succeeded and self._recording:
            return None  # the flow will know these errors for ones that come with success
        element = outcome.element
        if not outcome.requests:
            commits = observation.submitted or outcome.may_write
            commits = commits or (element is not None and self._lexicon.starts_with("commit", element.name))
            stayed = not observation.navigated and observation.page.url == observation.url_before
            return _Problem("It was not accepted.") if commits and stayed else None
        moved_on = observation.page.url != observation.url_before and not form_is_back(element, observation)
        redirected = any(300 <= request.status < 400 for request in outcome.requests)
        if moved_on and redirected and (self._recording or action.in_setup):
            return None  # the page that it led to has troubles of its own
        return _Problem(f"{outcome.requests[-1]} was answered with an error.")

    def _failure(self, problem: _Problem, action: Action, outcome: Outcome, errors: list[Message]) -> RefrainError:
        assert outcome.observation
        current = [request for request in outcome.requests if request.cause is not Cause.EARLIER]
        rejected = len(current) <= 1 and is_validation(errors, outcome.element, outcome.observation, self._lexicon)
        if rejected and current and 300 <= current[0].status < 400:
            rejected = form_is_back(outcome.element, outcome.observation)
        self.account(action, outcome, failed=True, rejected=rejected)
        shown = errors or [
            each for each in said(outcome.observation) if each.tone != "text" or not outcome.observation.navigated
        ]
        quoted = " ".join(f'"{text}"' for text in dict.fromkeys(each.text for each in shown[:6]))
        message = problem.message + (f" The page says: {quoted}" if quoted else "")
        fates = {write.fate for write in outcome.writes}
        if WriteStatus.IN_DOUBT in fates:
            hint = "The write may have happened. Look before you try it again."
            return RefrainError(Code.IN_DOUBT, message, hint)
        if WriteStatus.REJECTED in fates or outcome.observation.invalid or rejected:
            return RefrainError(
                Code.EXPECTATION_FAILED, message, "It was rejected, so nothing was saved. Correct the values."
            )
        hints = {
            Code.TIMEOUT: "If the site is just slow, raise --timeout.",
            Code.NAVIGATION_FAILED: "Check the address.",
        }
        return RefrainError(problem.code, message, hints.get(problem.code, "This step wrote nothing."))


def _about_errors(texts: Sequence[Pattern], lexicon: Lexicon) -> bool:
    return any(lexicon.find(kind, str(text)) for text in texts for kind in ("failure", "validation"))


def tolerated(action: Action) -> list[Pattern]:
    """The errors that also showed when the step was recorded, and worked."""
    pattern = action.locator.patterns.get("errors") if isinstance(action.locator, BoundTarget) else None
    return pattern.alternatives(SEPARATOR) if pattern else []


def _how_it_failed(request: Request) -> str:
    return f"was answered with HTTP {request.status}" if request.status else f"failed with {request.failure}"
