"""When vision may be used: after two DOM failures in a row on one subgoal, for one step, which is then checked."""

from __future__ import annotations

from dataclasses import dataclass

from refrain.errors import Code, RefrainError

NEEDED = 2  # failures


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
        self.unchecked_surface = ""  # the surface that it is owed on

    @property
    def is_open(self) -> bool:
        return len(self.failures) >= NEEDED and not self.unchecked_surface

    def admit_action(self) -> None:
        if self.unchecked_surface:
            hint = f"Run `{self.unchecked_surface} expect`, `wait`, `get` or `snapshot` first."
            raise RefrainError(Code.VERIFY_FIRST, "The last step was by vision, and has not been checked.", hint)

    def admit_vision(self, program: str) -> None:
        self.admit_action()
        if not self.is_open:
            message = f"Vision needs {NEEDED} DOM failures in a row on this subgoal; there were {len(self.failures)}."
            raise RefrainError(Code.VISION_LOCKED, message, f"Take a `{program} snapshot`, and try a ref or a text.")

    def failed(self, why: str) -> None:
        self.failures = [*self.failures, why][-NEEDED:]

    def reset(self) -> None:
        """A DOM action has worked, or the job has turned to another subgoal or surface."""
        self.failures = []

    def used(self, surface: str) -> None:
        self.failures, self.unchecked_surface = [], surface

    def checked(self, surface: str) -> None:
        if surface == self.unchecked_surface:
            self.unchecked_surface = ""
