"""The fence at the network: applies the rules about requests and origins, and blocks the writes of a dry run."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.acting.fence import rules
from refrain.acting.fence.fence import Fence, forbidden
from refrain.acting.fence.supervisor import HeldStep, StepApproval
from refrain.acting.writes import names
from refrain.acting.writes.requests import READING_METHODS, known_role
from refrain.errors import Code, RefrainError
from refrain.flow.model import Effect, Role
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import Cause, Request
from refrain.targeting.element import Element


class NetworkFilter:
    def __init__(self, fence: Fence, reads: Sequence[Pattern], approval: StepApproval, *, rehearsing: bool) -> None:
        """`reads` are the requests that the user's settings call reads, whatever their method."""
        self._fence, self._reads, self._rehearsing = fence, reads, rehearsing
        self._refusal: RefrainError | None = None  # for a request of the current step, or since the last
        self._has_acted = False  # on the page that shows
        self._is_clearing = False
        self._told: set[tuple[str, str]] = set()
        self._unprompted: set[tuple[str, str]] = set()  # the blocked requests that no input had set off
        self.start_step(Action("open"), approval)

    def start_step(self, action: Action, approval: StepApproval) -> None:
        self._action, self._approval = action, approval
        self._element: Element | None = None  # the step's, once it is found
        self._signs_in = action.in_setup
        self._is_prompted = False  # the step is one that sets things off, and has been admitted
        self.withheld: list[Request] = []  # the writes that a dry run has blocked during the step
        self.notes: list[str] = []

    def admit(self, context: StepContext, *, signs_in: bool) -> None:
        action, self._element, self._signs_in = context.action, context.element, signs_in
        self._is_prompted = action.has(Trait.ACTIVATES) and not action.optional
        self._has_acted = not (signs_in or action.has(Trait.NAVIGATES))

    @contextmanager
    def clearing_the_way(self) -> Iterator[None]:
        """Meanwhile the input only clears the way, so a dry run goes on whatever it has to block."""
        self._is_clearing = True
        try:
            yield
        finally:
            self._is_clearing = False

    @property
    def is_needed(self) -> bool:
        """Filtering slows every request, so it is on only where there is something to filter."""
        policy = self._fence.policy
        confirms = any(rule.request for rule in policy.confirm)
        forbids = any(rule.request or rule.url for rule in policy.forbid)
        return self._rehearsing or confirms or forbids or bool(policy.origins)

    def raise_if_blocked(self) -> None:
        """A request that was blocked is never answered, so the step has nothing to wait for."""
        if refusal := self._refusal:
            self._refusal = None
            raise refusal
        if self._is_prompted and any((str(each), each.call) not in self._unprompted for each in self.withheld):
            raise RefrainError(Code.EXPECTATION_FAILED, "A write was blocked.")

    def lets_through(self, request: Request) -> bool:
        """The surface asks this before each request leaves."""
        sends_data = not request.document and (request.method not in READING_METHODS or names.says_change(request))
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
        if self._rehearsing and (role := Role.WRITE if rule else self._role_in_a_dry_run(request)) is not Role.READ:
            if role is Role.WRITE:
                self._withhold(request)
            # What a page sends by itself as it loads or polls is blocked too, but the dry run goes on.
            if not (self._has_acted or request.is_message) or request.cause in (Cause.ARRIVAL, Cause.BACKGROUND):
                self._unprompted.add((str(request), request.call))
            return False
        if rule and not self._approval.how:
            what = f"{self._action.verb} {self._element or ''}".strip()
            self._approval.require(HeldStep(self._action, what, request.url, f"it sends {request}, by the rule {rule}"))
        return True

    def _withhold(self, request: Request) -> None:
        """Says so once where the dry run goes on, since a later step may fail for want of the answer."""
        self.withheld.append(request)
        if not self._is_prompted and (str(request), request.call) not in self._told:
            self._told.add((str(request), request.call))
            self.notes.append(f"The dry run blocked {request}, which may write. If it only reads, add it to `reads`.")

    def _role_in_a_dry_run(self, request: Request) -> Role:
        """No answer can be waited for, so what is not known to be a read is held back."""
        action = self._action
        if self._is_clearing and request.method not in READING_METHODS:
            return Role.ASIDE
        if self._signs_in and (action.in_setup or not names.says_write(request) or request.method == "GET"):
            return Role.READ
        role = known_role(request, action, self._reads)
        is_unseen = not action.recorded and action.effect is not Effect.READ and action.has(Trait.ACTIVATES)
        if request.method == "GET" and is_unseen and request.cause is not Cause.ARRIVAL:
            # The last action's answer is of no use to a dry run, so there it holds back whatever hands a value in.
            hands_in = action.is_last and bool(request.carries) and not names.says_read(replace(request, method="POST"))
            if names.says_change(request) or (self._is_prompted and hands_in):
                return Role.WRITE
        if role or names.says_read(request):
            return role or Role.READ
        is_its_own = not self._has_acted or request.cause in (Cause.ARRIVAL, Cause.BACKGROUND)
        if request.is_message and is_its_own and not (request.carries or names.says_write(request)):
            return Role.READ  # a page that is drawn over a socket stays empty without these
        return Role.ASIDE if names.is_incidental(request) and not request.carries else Role.WRITE
