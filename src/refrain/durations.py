"""Lengths of time, as people write them."""

from __future__ import annotations

import re

from refrain.errors import Code, RefrainError

_LONGEST = 7 * 24 * 3600
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}


def seconds(text: str) -> float:
    """Reads a duration such as `4s`, `500ms` or `2m`. A bare number is seconds."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|s|m|h)?", text.strip())
    if not match or not 0 < (length := float(match[1]) * _UNITS[match[2] or "s"]) <= _LONGEST:
        raise RefrainError(Code.INVALID_INPUT, f'"{text}" is not a duration.', "Write 500ms, 4s or 2m, up to 168h.")
    return length
