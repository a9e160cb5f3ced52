"""Maps the names of keys and mouse buttons to X's numbers for them, and back."""

from __future__ import annotations

from refrain.surfaces.desktop.keys import SOME_CHARACTER

_UNICODE = 0x01000000
NAMED = {
    "Enter": 0xFF0D,
    "Tab": 0xFF09,
    "Escape": 0xFF1B,
    "Space": 0x20,
    "Backspace": 0xFF08,
    "Delete": 0xFFFF,
    "Insert": 0xFF63,
    "Home": 0xFF50,
    "End": 0xFF57,
    "PageUp": 0xFF55,
    "PageDown": 0xFF56,
    "ArrowLeft": 0xFF51,
    "ArrowUp": 0xFF52,
    "ArrowRight": 0xFF53,
    "ArrowDown": 0xFF54,
    "ContextMenu": 0xFF67,
    **{f"F{number}": 0xFFBD + number for number in range(1, 13)},
}
MODIFIERS = {"Shift": 0xFFE1, "Control": 0xFFE3, "ControlOrMeta": 0xFFE3, "Alt": 0xFFE9, "Meta": 0xFFEB}
BUTTONS = {"left": 1, "middle": 2, "right": 3}
CAPS_LOCK = 0xFFE5
_NAMES = {symbol: name for name, symbol in NAMED.items()} | {0xFF8D: "Enter", 0xFE20: "Tab"}
_KEYPAD = range(0xFFAA, 0xFFBA)  # the signs and digits, each 0xFF80 above its character
_NOT_CHARACTERS = range(0xFE00, 0x10000)
_DEAD_KEYS = range(0xFE50, 0xFE94)


def symbol_of(key: str) -> int:
    if named := NAMED.get(key) or MODIFIERS.get(key):
        return named
    return ord(key) if ord(key) < 0x100 else _UNICODE + ord(key)


def name_of(symbol: int) -> str:
    """Returns a symbol's key name or character, or "" for a modifier or another key that has neither."""
    if symbol in _NAMES:
        return _NAMES[symbol]
    if symbol in _KEYPAD:
        return chr(symbol - 0xFF80)
    if 0x20 < symbol < 0x100 or _UNICODE < symbol <= _UNICODE + 0x10FFFF:
        return chr(symbol % _UNICODE)
    types = symbol in _DEAD_KEYS or (0 < symbol < _UNICODE and symbol not in _NOT_CHARACTERS)
    return SOME_CHARACTER if types else ""
