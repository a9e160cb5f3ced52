"""What a surface reports of a person who does the job by hand."""

from __future__ import annotations

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Protocol

from refrain.surfaces.observation import Observation
from refrain.targeting.element import Element, ElementCapture


@dataclass(frozen=True)
class UserAction:
    """A step that a person took. The verb "lost" stands for one that could not be worded; its value says why."""

    verb: str
    capture: ElementCapture | None = None  # as it was before the act
    values: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    password: bool = False  # a fill of a password field. In an application it has no value
    partner: ElementCapture | None = None  # where a drag ended
    at: tuple[tuple[int, int], ...] = ()  # with no capture: where in the window
    observation: Observation | None = None  # how the application stood afterwards

    @property
    def element(self) -> Element | None:
        return self.capture.element if self.capture else None


class UserCapture(Protocol):
    def __aiter__(self) -> AsyncIterator[UserAction]:
        """Yields each action once it is finished."""

    async def flush(self) -> list[UserAction]:
        """Returns the actions that were not yielded yet, with the one that is under way."""
