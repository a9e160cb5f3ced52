"""Key combinations, named as in `acting/binding.py`."""

from __future__ import annotations

import re

SOME_CHARACTER = "\ufffd"  # a key that types, though it is not known what


def split_chord(chord: str) -> tuple[list[str], str]:
    """The modifiers, and the key. A letter's case is left to Shift: Control+S is the shortcut Control+s."""
    *held, key = re.split(r"(?<=\w)\+(?=.)", chord)
    return held, key.lower() if held and len(key) == 1 else key
