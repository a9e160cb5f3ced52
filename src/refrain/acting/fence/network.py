"""The fence at the network: applies the rules about requests and origins, and blocks the writes of a dry run."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from refrain.acting.action import Action
from refrain.acting.fence import rules
from refrain.acting.fence.fence import Fence, forbidden
from refrain.acting.fence.supervisor import HeldStep, StepApproval
from refrain.acting.writes import READING_METHODS, writes_among
from refrain.errors import Code, RefrainError
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import Request
from refrain.targeting.element import Element


class NetworkFilter:
    def __init__(self, fence: Fence, reads: Sequence[Pattern], approval: StepApproval, *, rehearsing: bool) -> None:
        """`reads` are the requests that the user's settings call reads, whatever their method."""
        self._fence, self._reads, self._rehearsing = fence, reads, rehearsing
        self._refusal: RefrainError | None = None  # for a request of the current step, or since the last
        self.start_step(Action("open"), approval)

    def start_step(self, action: Action, approval: StepApproval) -> None:
        self._action, self._approval = action, approval
        self.element: Element | None = None  # the step's, once it is found
        self.withheld: list[Request] = []  # the writes that a dry run has blocked during the step
        self.notes: list[str] = []

    @property
    def is_needed(self) -> bool:
        """Filtering costs the browser its cache, so it is on only where there is something to filter."""
        policy = self._fence.policy
        confirms = any(rule.request for rule in policy.confirm)
        forbids = any(rule.request or rule.url for rule in policy.forbid)
        return self._rehearsing or confirms or forbids or bool(policy.origins)

    def raise_if_blocked(self) -> None:
        """A request that was blocked is never answered, so the step has nothing to wait for."""
        if refusal := self._refusal:
            self._refusal = None
            raise refusal
        # What a page sends by itself as it loads or polls is blocked too, but the dry run goes on.
        if self._action.has(Trait.ACTIVATES) and any(each.own_site for each in self.withheld):
            raise RefrainError(Code.EXPECTATION_FAILED, "A write was blocked.")

    def lets_through(self, request: Request) -> bool:
        """The surface asks this before each request leaves."""
        sends_data = not request.document and request.method not in READING_METHODS
        if sends_data and rules.file_that_bars(self._fence.policy, request.url):
            note = f"Blocked what the page sent to {rules.origin_of(request.url)}, which is not an allowed origin."
            if note not in self.notes:
                self.notes.append(note)
            return False
        try:
            return self._admits(request)
        except RefrainError as error:
            self._refusal = self._refusal or error
            return False

    def _admits(self, request: Request) -> bool:
        policy = self._fence.policy
        if request.document:
            self._fence.check_place(request.url)
        if rule := rules.about_request(policy.forbid, request.method, request.url):
            raise forbidden(f"the request {request}", rule)
        rule = rules.about_request(policy.confirm, request.method, request.url)
        if self._rehearsing and (rule or self._is_write_of_the_job(request)):
            self.withheld.append(request)
            return False
        if rule and not self._approval.how:
            what = f"{self._action.verb} {self.element or ''}".strip()
            self._approval.require(HeldStep(self._action, what, request.url, f"it sends {request}, by the rule {rule}"))
        return True

    def _is_write_of_the_job(self, request: Request) -> bool:
        """To any site. Signing in is no part of the job, and a step that is marked as a read is believed."""
        if self._action.in_setup or self._action.effect is Effect.READ:
            return False
        return bool(writes_among([replace(request, own_site=True)], self._reads, self._fence.lexicon))
