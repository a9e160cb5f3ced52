"""The fence's link to whoever runs the steps, who alone can approve one."""

from __future__ import annotations

from dataclasses import dataclass

from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.errors import Code, RefrainError

BY_FLAG = "--allow-irreversible"  # how a step was approved, in results and the audit log


@dataclass(frozen=True)
class HeldStep:
    """What a person is asked to approve."""

    action: Action
    what: str
    url: str
    risk: str

    @property
    def message(self) -> str:
        return f"Held: {self.what} cannot be taken back ({self.risk})."

    def refusal(self, hint: str) -> RefrainError:
        return RefrainError(Code.NEEDS_APPROVAL, self.message, hint)


class Supervisor:
    """A session and a replay each have their own kind. This one approves nothing."""

    def approve(self, held: HeldStep) -> str:
        """Returns how the step was approved, or raises."""
        raise held.refusal("Nothing was done. It needs a person's approval.")

    async def before_step(self, context: StepContext, *, is_risky: bool) -> None:
        """Called once the fence has let the step pass."""

    async def before_write(self) -> None:
        """Called last of all before a step that may write is delivered."""


class StepApproval:
    """Whether one step needed approval, and how it got it. The step asks once, however often it meets the fence."""

    def __init__(self, supervisor: Supervisor) -> None:
        self._supervisor = supervisor
        self.risk = self.how = ""

    def require(self, held: HeldStep) -> None:
        self.risk = held.risk
        self.how = self.how or self._supervisor.approve(held)
