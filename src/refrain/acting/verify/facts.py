"""What the observe stage hands to the judge stage."""

from __future__ import annotations

from dataclasses import dataclass

from refrain.acting.action import Action, Check
from refrain.acting.context import StepContext
from refrain.acting.result import Heal
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Message, Observation, Request
from refrain.targeting.element import Element


@dataclass(frozen=True)
class Facts:
    """All that a verdict is made from. It is plain data, so a rule can be tested without a browser."""

    context: StepContext
    observation: Observation
    lexicon: Lexicon
    recording: bool = False
    may_write: bool = False  # as far as could be told before the step
    write_requests: tuple[Request, ...] = ()
    errors: tuple[Message, ...] = ()  # the page's new complaints
    shortfalls: tuple[tuple[Check, str], ...] = ()  # the checks that do not hold, each with what is there instead
    heals: tuple[Heal, ...] = ()  # if there are any, they make up for all of those checks
    windows_before: int | None = None  # in an application: how many showed, dialogs included

    @property
    def action(self) -> Action:
        return self.context.action

    @property
    def element(self) -> Element | None:
        return self.context.element

    @property
    def unmet(self) -> tuple[Check, ...]:
        return tuple(check for check, _ in self.shortfalls)
