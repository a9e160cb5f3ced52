"""Characters that XML cannot hold are written `_x0001_`, as office formats do, so that any text survives."""

from __future__ import annotations

import re

_UNWRITABLE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-F]{4})")
_WRITTEN = re.compile(r"_x([0-9A-F]{4})_")


def encode(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def decode(text: str) -> str:
    return _WRITTEN.sub(lambda match: chr(int(match[1], 16)), text)
