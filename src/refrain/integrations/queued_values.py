"""Keeps passwords out of the values that are stored before use: in the service's queue, or in Temporal's history."""

from __future__ import annotations

from collections.abc import Iterable

from refrain.errors import Code, RefrainError
from refrain.flow.lint import SECRET_WORDS


def refuse_passwords(names: Iterable[str], where: str) -> None:
    if name := next(filter(SECRET_WORDS.search, sorted(names)), None):
        hint = f'Make it <secret name="{name}"/>, which is read where the flow runs; or rename it, if it is none.'
        raise RefrainError(Code.INVALID_INPUT, f'"{name}" looks like a secret, and would be kept in {where}.', hint)
