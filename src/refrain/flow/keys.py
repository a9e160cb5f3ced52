"""The names of keys: as people write them, and as flows and surfaces have them."""

from __future__ import annotations

import re

from refrain.errors import Code, RefrainError, did_you_mean

_MODIFIERS = {"ctrl": "Control", "cmd": "Meta", "option": "Alt"} | {
    name.lower(): name for name in ("Control", "Shift", "Alt", "Meta", "ControlOrMeta")
}
_KEY_NAMES = (
    *("Enter", "Tab", "Escape", "Space", "Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown"),
    *("ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight", "ContextMenu", *(f"F{number}" for number in range(1, 13))),
)
_KEYS = {name.lower(): name for name in _KEY_NAMES} | _MODIFIERS
_KEYS |= {way.lower(): f"Arrow{way}" for way in ("Up", "Down", "Left", "Right")}
_KEYS |= {"return": "Enter", "numpadenter": "Enter", "esc": "Escape", "del": "Delete", " ": "Space"}


def key_name(written: str) -> str:
    *modifiers, key = re.split(r"\+(?=.)", written) if len(written) > 1 else [written]
    for part, known in [*((modifier, _MODIFIERS) for modifier in modifiers), (key, _KEYS)]:
        if part.lower() not in known and not (known is _KEYS and re.fullmatch("[!-~]", part)):
            hint = did_you_mean(part.title(), set(known.values())) + " For text, use `type`."
            raise RefrainError(Code.INVALID_INPUT, f'"{part}" is not a key.', hint)
    return "+".join([*(_MODIFIERS[modifier.lower()] for modifier in modifiers), _KEYS.get(key.lower(), key)])
