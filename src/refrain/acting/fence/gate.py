"""A step's way through the fence: approval, the audit log, and the hooks that come before it is delivered."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from refrain.acting.action import Action, Outcome
from refrain.acting.fence.audit import Audit
from refrain.acting.fence.fence import Approve, Fence, HeldStep, describe, refuse
from refrain.acting.fence.network import NetworkFilter
from refrain.acting.fence.risk import StepContext
from refrain.acting.verify.writes import may_write, surely_writes, writes_among
from refrain.errors import Code, RefrainError
from refrain.flow.pattern import Pattern
from refrain.surfaces.protocol import NotActionable


async def _nothing(action: Action, outcome: Outcome) -> None:
    pass


@dataclass(frozen=True)
class Hooks:
    approve: Approve = refuse
    before_step: Callable[[Action, Outcome], Awaitable[None]] = _nothing  # once the fence has let it pass
    before_write: Callable[[Action, Outcome], Awaitable[None]] = _nothing  # last of all, if the step may write


class Gate:
    """One for each session, run or row, whatever surfaces it has."""

    def __init__(
        self,
        fence: Fence,
        audit: Audit,
        reads: tuple[str, ...],
        hooks: Hooks,
        *,
        recording: bool,
        rehearsing: bool = False,
    ) -> None:
        self.fence, self._audit, self.hooks = fence, audit, hooks
        self.recording, self._rehearsing = recording, rehearsing
        self.reads = [Pattern.render(pattern, {}) for pattern in reads]
        self.screen = NetworkFilter(
            fence,
            self.approve,
            lambda sent: bool(writes_among([sent], self.reads, fence.lexicon)),
            rehearsing=rehearsing,
        )

    async def lets_pass(self, context: StepContext, outcome: Outcome) -> bool:
        """False where a rehearsal ends."""
        action = context.action
        risk = self.fence.inspect(context)
        self.fence.check_secrets(context)
        writes = not action.in_setup and (bool(risk) or may_write(context))
        if self._rehearsing and (
            risk or (writes and surely_writes(context, self.fence.lexicon)) or action.verb == "download"
        ):
            if context.element and "disabled" in context.element.traits:
                raise NotActionable("it is disabled")
            outcome.risk, outcome.rehearsed = risk, describe(context)
            return False
        if risk:
            self.approve(HeldStep(action, describe(context), context.url, risk), outcome)
        await self.hooks.before_step(action, outcome)
        if writes:
            outcome.may_write = True
            self.log("about to write", action, outcome)
            await self.hooks.before_write(action, outcome)
        return True

    def admit_start(self, action: Action, outcome: Outcome) -> None:
        """An application is started before there is a surface to take the step on."""
        if risk := self.fence.inspect(context := StepContext(action)):
            self.approve(HeldStep(action, describe(context), "", risk), outcome)

    def approve(self, held: HeldStep, outcome: Outcome) -> None:
        outcome.risk = held.risk
        outcome.approval = outcome.approval or self.hooks.approve(held)

    def interrupt(self) -> None:
        """A request that was blocked will never be answered, so there is nothing to wait for."""
        self.screen.raise_refusal()
        if self.screen.withheld and self.screen.ends_rehearsal:
            raise RefrainError(Code.EXPECTATION_FAILED, "A write was blocked.")

    def after(self, action: Action, outcome: Outcome) -> None:
        assert outcome.observation
        if outcome.observation.navigated:
            self.fence.left_page()
        if outcome.observation.page.url != outcome.observation.url_before:
            self.fence.check_place(outcome.observation.page.url)
        known = outcome.risk or (action.effect and not self.recording)
        if not known and (risk := self.fence.risk_of_sent(outcome.requests)):
            outcome.risk = risk
            how = "the flow marks it" if self.recording else 'mark it effect="irreversible"'
            outcome.notes.append(f"This step cannot be taken back ({risk}), so {how}.")

    def log(self, event: str, action: Action, outcome: Outcome, **facts: object) -> None:
        page = (
            outcome.element.page.url if outcome.element else outcome.observation.page.url if outcome.observation else ""
        )
        self._audit.record(
            event,
            verb=action.verb,
            target=str(outcome.element or action.locator or ""),
            page=("".join(action.values[:1]) if action.verb in ("open", "goto") else page).partition("?")[0],
            risk=outcome.risk,
            approval=outcome.approval,
            writes=[f"{write.what} ({write.fate})" for write in outcome.writes],
            **facts,
        )
