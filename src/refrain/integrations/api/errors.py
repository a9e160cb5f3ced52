"""Adapts an error to a Python caller, who has keyword arguments in place of flags."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from refrain.errors import RefrainError


@contextmanager
def flags_as_keywords() -> Iterator[None]:
    """Makes an error that --force would have avoided suggest `force=True`. A traceback also shows its hint."""
    try:
        yield
    except RefrainError as error:
        if error.flag:
            keyword = error.flag.removeprefix("--").replace("-", "_")
            error.hint = f"{error.hint} Or pass {keyword}=True.".strip()
            error.without_flag()
        if error.hint:
            error.add_note(f"Hint: {error.hint}")
        raise
