"""Takes key combinations apart. Keys are named as in `flow/keys.py`."""

from __future__ import annotations

import re

SOME_CHARACTER = "\ufffd"  # a key that types, though it is not known what


def split_chord(chord: str) -> tuple[list[str], str]:
    """Returns the modifiers and the key. Only Shift gives a letter its case, so Control+S means Control+s."""
    *held, key = re.split(r"(?<=\w)\+(?=.)", chord)
    return held, key.lower() if held and len(key) == 1 else key
