"""What came of a step."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from refrain.acting.action import Check
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.flow.model import Effect
from refrain.surfaces.observation import Observation, Request
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element, ElementCapture
from refrain.targeting.resolver import Resolution


class WriteStatus(StrEnum):
    """A verdict, on a step or on one of its writes."""

    NOT_SENT = "not sent"
    DONE = "done"
    REJECTED = "rejected"
    IN_DOUBT = "in doubt"


@dataclass(frozen=True)
class Write:
    what: str
    status: WriteStatus
    http_status: int = 0


@dataclass(frozen=True)
class Heal:
    """A target or an expectation that no longer held word for word, and what was accepted in its place."""

    kind: str  # "target" or "expectation"
    was: str
    now: str
    resolution: Resolution | None = None
    unfolded: Element | None = None  # the menu or section that had to be opened to reach the target
    check: Check | None = None
    attribute: str = ""  # the attribute of the check that changed

    @classmethod
    def of_target(cls, bound: BoundTarget, resolution: Resolution, unfolded: Element | None) -> Heal:
        return cls("target", str(bound), str(resolution.element), resolution, unfolded)

    def as_json(self) -> dict[str, Any]:
        winner, others = (self.resolution.winner, self.resolution.others) if self.resolution else (None, ())
        if winner:
            differed = [each.words for each in winner.differences]
        else:
            differed = [f"its {self.attribute or 'wording'} has changed"]
        if self.unfolded:
            differed.append(f"it is folded away under {self.unfolded}")
        return {
            "kind": self.kind,
            "was": self.was,
            "now": self.now,
            "matched": winner.matched if winner else [],
            "differed": differed,
            "runners_up": [
                {"element": str(each.element), "why_not": each.veto or "it is less alike"} for each in others
            ],
        }


@dataclass(frozen=True)
class StepResult:
    """A step that failed has one too, which says how far it came. Its fields are in the order of the stages."""

    # Locate
    element: Element | None = None
    capture: ElementCapture | None = None  # only while recording: the element and its rivals, for the compiler
    partner_capture: ElementCapture | None = None
    skipped: bool = False  # it is optional, and its element was not there
    # Admit
    risk: str = ""  # why it needed approval
    approval: str = ""  # how that was given
    rehearsed: str = ""  # in a dry run: the write that it stopped short of
    # Deliver
    delivered: Delivered = Delivered.NO
    value: Any = None
    # Observe
    observation: Observation | None = None
    write_requests: tuple[Request, ...] = ()
    page_errors: tuple[str, ...] = ()
    unmet: tuple[Check, ...] = ()
    # Judge
    writes: tuple[Write, ...] = ()
    signs_in: bool = False  # so its writes are none of the job's
    effect: Effect | None = None  # what it turned out to be, where no request can tell
    # Any stage
    heals: tuple[Heal, ...] = ()
    notes: tuple[str, ...] = ()
    failure: BaseException | None = None  # as `as_failure` gives it

    @property
    def ending(self) -> str:
        """One of "done", "skipped", "rehearsed", or the code of its error."""
        if self.failure:
            return code_of(self.failure)
        if self.rehearsed:
            return "rehearsed"
        return "skipped" if self.skipped else "done"

    def has_write(self, status: WriteStatus) -> bool:
        return any(write.status is status for write in self.writes)

    def raise_if_failed(self) -> None:
        if self.failure:
            raise self.failure from None


def as_failure(caught: BaseException) -> BaseException:
    """Any error becomes a RefrainError. A cancellation stays what it is, since asyncio must see it again."""
    return as_refrain_error(caught) if isinstance(caught, Exception) else caught


def code_of(failure: BaseException) -> Code:
    return failure.code if isinstance(failure, RefrainError) else Code.INTERRUPTED
