"""What the journal holds of a recording, and of each step."""

from __future__ import annotations

from dataclasses import dataclass, field

from refrain.flow.model import Effect, Step
from refrain.flow.verbs import Trait
from refrain.serde import stored_as
from refrain.surfaces.observation import Observation, Request
from refrain.targeting.element import Element, ElementCapture


@dataclass(frozen=True)
class JournalHeader:
    name: str
    folder: str  # where the caller stood
    out: str = ""
    force: bool = False
    params: dict[str, str] = field(default_factory=dict)
    source: str = ""  # in a hand-over, the bytes of the flow that is being repaired, in base64


@dataclass(frozen=True)
class ReplayStop:
    """A place where a replay stopped and handed over."""

    step: int
    at: int  # how many entries the journal had by then
    delivered: bool = False
    unmet: tuple[int, ...] = ()  # which of the step's expectations failed
    origin: str = ""
    variables: dict[str, str] = field(default_factory=dict)
    then: str = ""  # what `resume` did with the step: replace, retry or drop


@dataclass(frozen=True)
class Entry:
    step: Step  # with no target yet: the compiler words that from the capture
    capture: ElementCapture | None = field(default=None, metadata=stored_as("sighting"))
    partner: ElementCapture | None = None
    row: str = ""  # the caller's --row
    nth: int = 0  # the caller's --nth
    goal: str = ""
    observation: Observation = field(default=Observation(), metadata=stored_as("effects"))
    writes: tuple[Request, ...] = ()
    errors: tuple[str, ...] = ()
    risk: str = ""
    effect: Effect | None = None  # where no request can tell
    read: str = ""  # what `get` gave
    failed: str = ""  # the error's code
    delivered: bool = True
    # Marks that the compiler's passes make.
    setup: bool = False
    banner: bool = False

    @property
    def verb(self) -> str:
        return self.step.verb

    def has(self, traits: Trait) -> bool:
        """Whether its verb has any of them."""
        return self.step.has(traits)

    @property
    def element(self) -> Element | None:
        return self.capture.element if self.capture else None

    @property
    def moved(self) -> bool:
        """Whether it led to another page."""
        return self.observation.navigated or self.observation.page.url != self.observation.url_before


def same_control(first: Entry, second: Entry) -> bool:
    """Also across a reload, as when a form comes back with errors."""
    if first.capture is None or second.capture is None:
        return False
    one, other = first.capture.element, second.capture.element
    if (one.role, one.name, one.field) != (other.role, other.name, other.field):
        return False
    if "table" in (one.row_kind, other.row_kind) or one.sections[:1] != other.sections[:1]:
        return one.handle == other.handle
    only_one = bool(one.name and one.field) and first.capture.count == second.capture.count == 1
    return only_one or one.path == other.path or (bool(one.html_id) and one.html_id == other.html_id)
