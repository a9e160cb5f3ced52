"""What a surface tells of a person whom it watches."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Protocol

from refrain.surfaces.effects import Effects
from refrain.targeting.element import Element, Sighting


@dataclass(frozen=True)
class Deed:
    """A step that a person took. The verb "lost" stands for one that could not be worded; its value says why."""

    verb: str
    sighting: Sighting | None = None  # as it was before the act
    values: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    password: bool = False  # a fill of a password field. In an application it has no value
    partner: Sighting | None = None  # where a drag ended
    at: tuple[tuple[int, int], ...] = ()  # with no sighting: where in the window
    effects: Effects | None = None  # how the application stood afterwards

    @property
    def element(self) -> Element | None:
        return self.sighting.element if self.sighting else None


class Watched(Protocol):
    def __aiter__(self) -> AsyncIterator[Deed]:
        """Each deed once it is finished."""

    async def flush(self) -> list[Deed]:
        """Those not yet given, with the one that is under way."""
