"""Converts the names of keys from how people write them to the one spelling that flows and surfaces use."""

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

_HELD = {"alt": "Alt", "ctrl": "Control", "meta": "Meta", "shift": "Shift"}  # as a click's `modifiers` names them
MODIFIER_LIST = "({0})(,({0}))*".format("|".join(_HELD))


def key_name(written: str) -> str:
    *modifiers, key = re.split(r"\+(?=.)", written) if len(written) > 1 else [written]
    for part, known in [*((modifier, _MODIFIERS) for modifier in modifiers), (key, _KEYS)]:
        if part.lower() not in known and not (known is _KEYS and re.fullmatch("[!-~]", part)):
            hint = did_you_mean(part.title(), set(known.values())) + " For text, use `type`."
            raise RefrainError(Code.INVALID_INPUT, f'"{part}" is not a key.', hint)
    return "+".join([*(_MODIFIERS[modifier.lower()] for modifier in modifiers), _KEYS.get(key.lower(), key)])


def modifier_list(written: str) -> str:
    """A click's `modifiers` in the one spelling that flows have: "Shift+Control" gives "ctrl,shift".

    A word that is no modifier is kept, for the caller to refuse.
    """
    short = {key: word for word, key in _HELD.items()}
    words = re.split(r"\s*[,+]\s*|\s+", written.strip().lower())
    return ",".join(sorted({short.get(_MODIFIERS.get(word, ""), word) for word in words}))


def held_keys(modifiers: str) -> tuple[str, ...]:
    """The keys that a click's `modifiers` stand for, named as `key_name` does."""
    return tuple(key for word, key in _HELD.items() if word in modifiers.split(","))
