"""Judges a delivered step by what it set off."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass

from refrain.acting.action import ACTIVATING, Action, Fate, Outcome, Write
from refrain.acting.banners import is_in_banner
from refrain.acting.checks import Checker, requests_for, status_fits
from refrain.acting.writes import fate_of, form_is_back, is_beacon, is_error, is_validation, said, writes_among
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.surfaces.effects import Cause, Effects, Message, Request
from refrain.surfaces.protocol import Surface
from refrain.targeting.fit import KEY_JOINT
from refrain.targeting.sought import Sought

_CALM = 0.04  # seconds without a change before a recording takes a page as settled; a replay knows what to wait for


@dataclass(frozen=True)
class _Problem:
    message: str
    code: Code = Code.EXPECTATION_FAILED


class Verifier:
    def __init__(
        self, surface: Surface, checker: Checker, lexicon: Lexicon, reads: Sequence[Pattern], *, recording: bool
    ) -> None:
        self._surface, self._checker, self._lexicon = surface, checker, lexicon
        self._reads, self._recording = reads, recording
        self._complaints: set[str] = set()  # those of the last failure, which count again if they come again

    async def verify(self, action: Action, outcome: Outcome, deadline: float) -> None:
        while True:
            effects = await self._surface.settle(deadline, calm=_CALM if self._recording else 0)
            self.note(action, outcome, effects)
            errors = self._errors(action, effects)
            problem = self._refusal(action, outcome, effects)
            if not problem and (unmet := await self._unmet(action, effects)):
                answered = bool(errors and outcome.requests) and not await self._surface.busy()
                if not (answered or effects.question or time.monotonic() > deadline):
                    await self._surface.pause()
                    continue
                problem = unmet
            if problem := problem or self._complaint(action, outcome, effects, errors):
                self._complaints = {error.text for error in errors}
                raise self._failure(problem, action, outcome, errors)
            self.account(action, outcome, failed=False)
            return

    def note(self, action: Action, outcome: Outcome, effects: Effects) -> None:
        outcome.effects = effects
        # Where a page sends a visitor's choice about cookies is no write of the job's.
        consents = (
            action.optional and not action.effect and outcome.element and is_in_banner(outcome.element, self._lexicon)
        )
        counted = action.verb != "open" and action.effect is not Effect.READ and not consents
        outcome.requests = self.writes_in(effects) if counted else ()
        outcome.errors = tuple(error.text for error in self._errors(action, effects))

    def writes_in(self, effects: Effects) -> tuple[Request, ...]:
        return writes_among(effects.requests, self._reads, self._lexicon)

    def account(self, action: Action, outcome: Outcome, *, failed: bool, rejected: bool = False) -> None:
        """Settles what became of the step's writes."""
        outcome.accounted = True
        outcome.writes = [
            Write(str(request), fate_of(request, failed=failed, rejected=rejected), request.status)
            for request in outcome.requests
        ]
        if outcome.writes or outcome.delivered is Delivered.NO or action.effect is Effect.READ:
            return
        effects = outcome.effects or Effects()
        cut_short = outcome.delivered is Delivered.UNKNOWN and action.verb in ACTIVATING
        # A write that leaves no request, as over a WebSocket, is known only by the flow's word for it.
        by_word = action.effect and not any(
            check.request and not requests_for(check, effects) for check in action.checks
        )
        if (cut_short or by_word) and not (effects.question or effects.invalid or rejected):
            outcome.writes = [Write(str(action), Fate.IN_DOUBT if failed else Fate.DONE)]

    def _errors(self, action: Action, effects: Effects) -> list[Message]:
        usual = _tolerated(action)
        return [
            message
            for message in said(effects)
            if is_error(message, self._lexicon)
            and (message.text not in effects.said_before or message.text in self._complaints)
            and not any(pattern.is_all_of(message.text) for pattern in usual)
        ]

    def _refusal(self, action: Action, outcome: Outcome, effects: Effects) -> _Problem | None:
        """Failures that need no expectation to show, and that waiting cannot mend."""

        def expected(request: Request) -> bool:
            named = [check for check in action.checks if request in requests_for(check, effects) and check.status]
            usual = any(pattern.is_all_of(str(request)) for pattern in _tolerated(action))
            return usual or any(status_fits(check, request) for check in named)

        if effects.invalid and action.verb in ACTIVATING and not outcome.requests:
            return _Problem(f"The form was not sent. {' '.join(effects.invalid)}")
        for request in outcome.requests:
            retried = any(str(other) == str(request) and 0 < other.status < 400 for other in outcome.requests)
            if request.cause is Cause.ARRIVAL or expected(request) or (request.status in (401, 419) and retried):
                continue
            if request.status >= 400 or request.failure:
                return _Problem(f"{request} {_how_it_failed(request)}.")
        if effects.unsettled:
            return _Problem(f"Time ran out while waiting for {effects.unsettled}.", Code.TIMEOUT)
        for request in effects.requests:
            needed = request == effects.arrival or (
                not self._recording and request.cause is Cause.DIRECT and request.own_site and request.status >= 500
            )
            broke = request.status >= 400 or request.failure
            if needed and broke and not expected(request) and not is_beacon(request, self._lexicon):
                return _Problem(f"{request.url} {_how_it_failed(request)}.", Code.NAVIGATION_FAILED)
        return None

    async def _unmet(self, action: Action, effects: Effects) -> _Problem | None:
        for check in action.checks:
            if shortfall := await self._checker.shortfall(check, effects):
                asks = f' The page asks: "{effects.question.text}".' if effects.question else ""
                return _Problem(f"Expected {check}, but {shortfall}.{asks}")
        return None

    def _complaint(self, action: Action, outcome: Outcome, effects: Effects, errors: list[Message]) -> _Problem | None:
        """All that was expected holds, but the page says that something is wrong."""
        confirmed = [check.text for check in action.checks if check.text and not check.gone]
        # "Saved" is no confirmation where it is only part of "Saved with errors".
        partly = any(
            text.is_in(error.text) and not text.is_all_of(error.text) for text in confirmed for error in errors
        )
        if (
            not errors
            or action.verb not in ACTIVATING
            or (confirmed and (not partly or _about_errors(confirmed, self._lexicon)))
        ):
            return None
        if any(message.tone == "success" and message.text not in effects.said_before for message in said(effects)):
            return None
        element = outcome.element
        if not outcome.requests:
            commits = effects.submitted or (element is not None and self._lexicon.starts("commit", element.name))
            stayed = not effects.navigated and effects.page.url == effects.url_before
            return _Problem("The page did not take it.") if commits and stayed else None
        moved_on = effects.page.url != effects.url_before and not form_is_back(element, effects)
        redirected = any(300 <= request.status < 400 for request in outcome.requests)
        if moved_on and redirected and (self._recording or action.in_setup):
            return None  # the page that it led to has troubles of its own
        return _Problem(f"{outcome.requests[-1]} was answered with an error.")

    def _failure(self, problem: _Problem, action: Action, outcome: Outcome, errors: list[Message]) -> RefrainError:
        assert outcome.effects
        current = [request for request in outcome.requests if request.cause is not Cause.EARLIER]
        rejected = len(current) <= 1 and is_validation(errors, outcome.element, outcome.effects, self._lexicon)
        if rejected and current and 300 <= current[0].status < 400:
            rejected = form_is_back(outcome.element, outcome.effects)
        self.account(action, outcome, failed=True, rejected=rejected)
        quoted = " ".join(f'"{text}"' for text in dict.fromkeys(error.text for error in errors[:6]))
        message = problem.message + (f" The page says: {quoted}" if quoted else "")
        fates = {write.fate for write in outcome.writes}
        if Fate.IN_DOUBT in fates:
            hint = "The write may have happened. Look at the site before you try it again."
            return RefrainError(Code.IN_DOUBT, message, hint)
        if Fate.REJECTED in fates or outcome.effects.invalid or rejected:
            return RefrainError(
                Code.EXPECTATION_FAILED, message, "It was rejected, so nothing was saved. Correct the values."
            )
        hints = {
            Code.TIMEOUT: "If the site is just slow, raise --timeout.",
            Code.NAVIGATION_FAILED: "Check the address.",
        }
        return RefrainError(problem.code, message, hints.get(problem.code, "This step wrote nothing."))


def _about_errors(texts: Sequence[Pattern], lexicon: Lexicon) -> bool:
    return any(lexicon.found_in(kind, str(text)) for text in texts for kind in ("failure", "validation"))


def _tolerated(action: Action) -> list[Pattern]:
    """The errors that also showed when the step was recorded, and worked."""
    pattern = action.aim.patterns.get("errors") if isinstance(action.aim, Sought) else None
    return pattern.alternatives(KEY_JOINT) if pattern else []


def _how_it_failed(request: Request) -> str:
    return f"was answered with HTTP {request.status}" if request.status else f"failed with {request.failure}"
