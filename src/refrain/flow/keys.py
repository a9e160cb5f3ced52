"""The names of keys: the one spelling that flows use, and what a browser on each platform is sent for it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refrain.errors import Code, RefrainError, did_you_mean

_MODIFIERS = {"ctrl": "Control", "cmd": "Meta", "option": "Alt"} | {
    name.lower(): name for name in ("Control", "Shift", "Alt", "Meta", "ControlOrMeta", "ControlLeft", "MetaLeft")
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

_COMMAND = {"Control", "Meta", "ControlOrMeta"}  # each stands for the platform's command key
# What edits text alike: on macOS, and elsewhere. Shift may be added to either.
_IN_TEXT = (
    *(("Meta+ArrowLeft", "Home"), ("Meta+ArrowRight", "End")),
    *(("Meta+ArrowUp", "Control+Home"), ("Meta+ArrowDown", "Control+End")),
    *((f"Alt+{key}", f"Control+{key}") for key in ("ArrowLeft", "ArrowRight", "Backspace", "Delete")),
)
_ONLY_ON_MAC = {"Meta+Backspace": ("Shift+Home", "Backspace")}
_NOT_ON_MAC = {"Control+y": "Shift+Meta+z", "Control+Tab": "Control+Tab", "Control+Space": "Control+Space"}


def key_name(written: str) -> str:
    *modifiers, key = _parts(written)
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


def presses_for(chord: str, *, on_mac: bool, in_text: bool) -> tuple[str, ...]:
    """The chords that do on this platform what `chord` did on the one that it was written for.

    `ControlLeft` and `MetaLeft` are those very keys everywhere, and so are Control and Meta when both are down.
    """
    *modifiers, key = _parts(chord)
    shift = "Shift+" if "Shift" in modifiers else ""
    unshifted = "+".join([*(each for each in modifiers if each != "Shift"), key])
    if in_text:
        for mac, other in _IN_TEXT:
            if unshifted in (mac, other):
                return (shift + (mac if on_mac else other),)
        if chord in _ONLY_ON_MAC and not on_mac:
            return _ONLY_ON_MAC[chord]
    if on_mac and unshifted in _NOT_ON_MAC:
        return (shift + _NOT_ON_MAC[unshifted],)
    return ("+".join([*_with_command_key(modifiers, on_mac=on_mac), key]),)


def keys_to_hold(keys: Sequence[str], *, on_mac: bool) -> tuple[str, ...]:
    """The same for the modifiers of a click. Meta stays down in any case, for a page that knows no other."""
    return tuple(dict.fromkeys([*_with_command_key(keys, on_mac=on_mac), *(key for key in keys if key == "Meta")]))


def _with_command_key(modifiers: Sequence[str], *, on_mac: bool) -> list[str]:
    if len(_COMMAND.intersection(modifiers)) > 1:
        return list(modifiers)
    return [("Meta" if on_mac else "Control") if each in _COMMAND else each for each in modifiers]


def _parts(chord: str) -> list[str]:
    return re.split(r"\+(?=.)", chord) if len(chord) > 1 else [chord]
