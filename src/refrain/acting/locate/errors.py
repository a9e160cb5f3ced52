"""The error of a look that did not find exactly one element."""

from __future__ import annotations

from refrain.errors import Code, RefrainError
from refrain.targeting.element import Element

Candidates = tuple[tuple[Element, str], ...]  # the elements that came into question, each with why it was not taken


class TargetError(RefrainError):
    def __init__(self, code: Code, message: str, hint: str, candidates: Candidates = ()) -> None:
        super().__init__(code, message, hint)
        self.candidates = candidates
