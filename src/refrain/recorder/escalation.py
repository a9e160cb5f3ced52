"""Allows vision only after two DOM failures in a row on one subgoal, and for one step, which must then be checked."""

from __future__ import annotations

from dataclasses import dataclass

from refrain.errors import Code, RefrainError

FAILURES_NEEDED = 2


@dataclass(frozen=True)
class Escalation:
    """One use of vision, as the journal keeps it."""

    goal: str
    description: str
    why: tuple[str, ...]  # the DOM failures
    how: str = ""  # "point", "ocr" or "model"; empty if it found nothing
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0


class VisionGate:
    def __init__(self) -> None:
        self.failures: list[str] = []
        self.unchecked_surface = ""  # where a step by vision has not been checked yet

    @property
    def is_open(self) -> bool:
        return len(self.failures) >= FAILURES_NEEDED and not self.unchecked_surface

    def admit_action(self) -> None:
        if self.unchecked_surface:
            hint = f"Run `{self.unchecked_surface} expect`, `wait`, `get` or `snapshot` first."
            raise RefrainError(Code.VERIFY_FIRST, "The last step was by vision, and has not been checked.", hint)

    def admit_vision(self, program: str) -> None:
        self.admit_action()
        if not self.is_open:
            count = len(self.failures)
            message = f"Vision needs {FAILURES_NEEDED} DOM failures in a row on this subgoal; there were {count}."
            raise RefrainError(Code.VISION_LOCKED, message, f"Take a `{program} snapshot`, and try a ref or a text.")

    def failed(self, why: str) -> None:
        self.failures = [*self.failures, why][-FAILURES_NEEDED:]

    def reset(self) -> None:
        """Forgets the failures, as when a DOM action has worked or the job turns to another subgoal or surface."""
        self.failures = []

    def used(self, surface: str) -> None:
        self.failures, self.unchecked_surface = [], surface

    def checked(self, surface: str) -> None:
        if surface == self.unchecked_surface:
            self.unchecked_surface = ""
