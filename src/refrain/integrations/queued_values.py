"""Keeps passwords out of the values that are stored before use: in the service's queue, or in Temporal's history."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from refrain.credentials import credentials_in
from refrain.errors import Code, RefrainError
from refrain.lexicon.secrets import names_a_secret, shipped_lexicon


def _is_named_so(name: str) -> bool:
    return names_a_secret(name, shipped_lexicon())


def refuse_passwords(names: Iterable[str], where: str, is_secret: Callable[[str], bool] = _is_named_so) -> None:
    """`is_secret` is the flow's own judgement of its parameters, where there is a flow."""
    if name := next(filter(is_secret, sorted(names)), None):
        raise _refusal(name, where, "; or rename it, if it is none")


def refuse_keys(rows: Iterable[Mapping[str, object]], where: str) -> None:
    """Refuses a value that has a key or a token in it, whatever it is called."""
    if name := next((name for row in rows for name, value in row.items() if credentials_in(str(value))), None):
        raise _refusal(name, where)


def _refusal(name: str, where: str, or_else: str = "") -> RefrainError:
    hint = f'Make it <secret name="{name}"/>, which is read where the flow runs{or_else}.'
    return RefrainError(Code.INVALID_INPUT, f'"{name}" looks like a secret, and would be kept in {where}.', hint)
