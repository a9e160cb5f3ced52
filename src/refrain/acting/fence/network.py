"""The fence at the network: the rules about requests and origins, and a rehearsal's bar on writes."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from refrain.acting.action import Action, Outcome
from refrain.acting.fence import rules
from refrain.acting.fence.fence import Fence, HeldStep, forbidden
from refrain.errors import RefrainError
from refrain.flow.model import Effect
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import Request


class NetworkFilter:
    def __init__(
        self,
        fence: Fence,
        approve: Callable[[HeldStep, Outcome], None],
        is_write: Callable[[Request], bool],
        *,
        rehearsing: bool,
    ) -> None:
        self._fence, self._approve, self._is_write, self._rehearsing = fence, approve, is_write, rehearsing
        self._action, self._outcome = Action("open"), Outcome()
        self.refusal: RefrainError | None = None  # for a request of the current step, or since the last
        self.withheld: list[Request] = []  # the writes that a rehearsal kept back during the current step

    @property
    def needed(self) -> bool:
        """Screening costs the browser its cache, so it is on only where there is something to screen for."""
        policy = self._fence.policy
        by_rule = any(rule.request for rule in policy.confirm) or any(
            rule.request or rule.url for rule in policy.forbid
        )
        return self._rehearsing or by_rule or bool(policy.origins)

    @property
    def ends_rehearsal(self) -> bool:
        """What a page sends by itself as it loads or polls is kept back too, and the rehearsal goes on."""
        return self._action.has(Trait.ACTIVATES) and any(each.own_site for each in self.withheld)

    def begin(self, action: Action, outcome: Outcome) -> None:
        self._action, self._outcome, self.withheld = action, outcome, []

    def raise_refusal(self) -> None:
        if refusal := self.refusal:
            self.refusal = None
            raise refusal

    def lets_through(self, request: Request) -> bool:
        policy, reads = self._fence.policy, request.method in ("GET", "HEAD", "OPTIONS")
        if not request.document and not reads and rules.barring(policy, request.url):
            note = f"Blocked what the page sent to {rules.origin_of(request.url)}, which is not an allowed origin."
            self._outcome.notes += [note] * (note not in self._outcome.notes)
            return False
        try:
            if request.document:
                self._fence.check_place(request.url)
            if rule := rules.about_request(policy.forbid, request.method, request.url):
                raise forbidden(f"the request {request}", rule)
            rule = rules.about_request(policy.confirm, request.method, request.url)
            may_write = self._action.in_setup or self._action.effect is Effect.READ
            if self._rehearsing and (rule or (not may_write and self._is_write(replace(request, own_site=True)))):
                self.withheld.append(request)
                return False
            if rule and not self._outcome.approval:
                what = f"{self._action.verb} {self._outcome.element or ''}".strip()
                self._approve(
                    HeldStep(self._action, what, request.url, f"it sends {request}, by the rule {rule}"), self._outcome
                )
        except RefrainError as error:
            self.refusal = self.refusal or error
            return False
        return True
