"""A step with its values put in, and what came of it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Any

from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import HasVerb
from refrain.settings import STEP_TIMEOUT
from refrain.surfaces.observation import Observation, Request
from refrain.surfaces.protocol import Selector
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element, ElementCapture

if TYPE_CHECKING:
    from refrain.targeting.resolver import Resolution

Locator = Selector | BoundTarget


@dataclass(frozen=True)
class Check:
    request: Pattern | None = None
    status: str = ""
    url: Pattern | None = None
    heading: Pattern | None = None
    text: Pattern | None = None
    locator: Locator | None = None
    gone: bool = False
    exited: bool = False
    index: int = 0  # among its step's expectations

    def __str__(self) -> str:
        parts = {
            f"the request {self.request}" + (f" answered with {self.status}" if self.status else ""): self.request,
            f"the address {self.url}": self.url,
            f'the heading "{self.heading}"': self.heading,
            f'the text "{self.text}"' + (f" in {self.locator}" if self.locator else ""): self.text,
            "the application to exit": self.exited,
            str(self.locator): self.locator and not self.text,
        }
        return " and ".join(words for words, given in parts.items() if given) + (" to be gone" if self.gone else "")


@dataclass(frozen=True)
class Action(HasVerb):
    verb: str
    locator: Locator | None = None
    values: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    partner: Locator | None = None
    checks: tuple[Check, ...] = ()
    effect: Effect | None = None
    optional: bool = False
    in_setup: bool = False
    timeout: float = STEP_TIMEOUT
    secrets: tuple[str, ...] = ()  # the names of those that its values hold

    def __str__(self) -> str:
        return f"{self.verb} {self.values[0] if self.verb == 'menu' else self.locator or ''}".strip()


class WriteStatus(StrEnum):
    DONE = "done"
    REJECTED = "rejected"
    IN_DOUBT = "in doubt"


@dataclass(frozen=True)
class Write:
    what: str
    fate: WriteStatus
    status: int = 0


@dataclass(frozen=True)
class Heal:
    kind: str  # "target" or "expectation"
    was: str
    now: str
    resolution: Resolution | None = None
    unfolded: Element | None = None  # what had to be opened to get at it
    check: Check | None = None
    attribute: str = ""  # the one of the check that changed

    @classmethod
    def of_target(cls, bound: BoundTarget, resolution: Resolution, unfolded: Element | None) -> Heal:
        return cls("target", str(bound), str(resolution.element), resolution, unfolded)

    def as_json(self) -> dict[str, Any]:
        winner, others = (self.resolution.winner, self.resolution.others) if self.resolution else (None, ())
        differed = (
            [each.words for each in winner.differences]
            if winner
            else [f"its {self.attribute or 'wording'} has changed"]
        )
        return {
            "kind": self.kind,
            "was": self.was,
            "now": self.now,
            "matched": winner.matched if winner else [],
            "differed": differed + ([f"it is folded away under {self.unfolded}"] if self.unfolded else []),
            "runners_up": [
                {"element": str(each.element), "why_not": each.veto or "it is less alike"} for each in others
            ],
        }


@dataclass
class Outcome:
    """Filled in as a step goes, so that a failure too can say how far it came."""

    element: Element | None = None
    capture: ElementCapture | None = None
    partner: ElementCapture | None = None
    risk: str = ""  # why the fence asked for approval
    approval: str = ""  # and how it was given
    rehearsed: str = ""  # in a rehearsal: the write that it stopped short of
    may_write: bool = False
    effect: Effect | None = None  # what it turned out to be, where no request can tell
    delivered: Delivered = Delivered.NO
    observation: Observation | None = None
    requests: tuple[Request, ...] = ()  # those of its effects that are writes
    writes: list[Write] = field(default_factory=list)
    accounted: bool = False  # `writes` is final
    errors: tuple[str, ...] = ()  # what the page complained of
    value: Any = None
    skipped: bool = False
    heals: list[Heal] = field(default_factory=list)
    unmet: list[Check] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


class TargetError(RefrainError):
    """A target that was not found, or not alone, with the elements that came into question."""

    def __init__(self, code: Code, message: str, hint: str, candidates: tuple[tuple[Element, str], ...] = ()) -> None:
        super().__init__(code, message, hint)
        self.candidates = candidates
