"""What the journal holds of a recording, and of each step."""

from __future__ import annotations

from dataclasses import dataclass, field

from refrain.flow.model import Effect, Step
from refrain.surfaces.effects import Effects, Request
from refrain.targeting.element import Element, Sighting


@dataclass(frozen=True)
class Opening:
    name: str
    folder: str  # where the caller stood
    out: str = ""
    force: bool = False
    params: dict[str, str] = field(default_factory=dict)
    source: str = ""  # in a hand-over, the bytes of the flow that is being repaired, in base64


@dataclass(frozen=True)
class Stop:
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
    step: Step  # with no target yet: the compiler words that from the sighting
    sighting: Sighting | None = None
    partner: Sighting | None = None
    row: str = ""  # the caller's --row
    nth: int = 0  # the caller's --nth
    goal: str = ""
    effects: Effects = Effects()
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

    @property
    def element(self) -> Element | None:
        return self.sighting.element if self.sighting else None

    @property
    def moved(self) -> bool:
        """Whether it led to another page."""
        return self.effects.navigated or self.effects.page.url != self.effects.url_before


def same_control(first: Entry, second: Entry) -> bool:
    """Also across a reload, as when a form comes back with errors."""
    if first.sighting is None or second.sighting is None:
        return False
    one, other = first.sighting.element, second.sighting.element
    if (one.role, one.name, one.field) != (other.role, other.name, other.field):
        return False
    if "table" in (one.row_kind, other.row_kind) or one.sections[:1] != other.sections[:1]:
        return one.handle == other.handle
    only_one = bool(one.name and one.field) and first.sighting.count == second.sighting.count == 1
    return only_one or one.path == other.path or (bool(one.html_id) and one.html_id == other.html_id)
