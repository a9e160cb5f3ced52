"""Implements `backend.DesktopScreen` on Windows."""

from __future__ import annotations

import asyncio
import ctypes
import struct
import sys
from collections.abc import Sequence

from PIL import Image, ImageGrab

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.keys import split_chord
from refrain.surfaces.desktop.node import Point, Rect, Window

assert sys.platform == "win32"

from refrain.surfaces.desktop.win32 import clipboard, fields, windows  # noqa: E402
from refrain.surfaces.desktop.win32.api import KeyInput, MouseInput, SendInputRecord, user32  # noqa: E402

_SYSTEM_COMMAND, _CLOSE = 0x0112, 0xF060  # WM_SYSCOMMAND, SC_CLOSE
_KEYS = {
    "Backspace": 0x08,
    "Tab": 0x09,
    "Enter": 0x0D,
    "Escape": 0x1B,
    "Space": 0x20,
    "Shift": 0x10,
    "Control": 0x11,
    "ControlOrMeta": 0x11,
    "Alt": 0x12,
    **{f"F{number}": 0x6F + number for number in range(1, 13)},
}
# Without the flag for extended keys, these would be those of the number pad.
_EXTENDED_KEYS = {
    "PageUp": 0x21,
    "PageDown": 0x22,
    "End": 0x23,
    "Home": 0x24,
    "Insert": 0x2D,
    "Delete": 0x2E,
    "ArrowLeft": 0x25,
    "ArrowUp": 0x26,
    "ArrowRight": 0x27,
    "ArrowDown": 0x28,
    "Meta": 0x5B,
    "ContextMenu": 0x5D,
}
_EXTENDED, _UP, _UNICODE = 1, 2, 4
_MOVE, _WHEEL, _SIDEWAYS_WHEEL, _ON_ALL_MONITORS = 1, 0x800, 0x1000, 0xC000
_BUTTONS = {"left": (0x2, 0x4), "right": (0x8, 0x10), "middle": (0x20, 0x40)}  # the flags for down and for up
_SWAPPED = {"left": "right", "right": "left", "middle": "middle"}  # SendInput takes the physical button
_NOTCH = 120
_BUTTONS_SWAPPED, _ALL_MONITORS = 23, (76, 77, 78, 79)  # of GetSystemMetrics
_RESTORE = 9


class WindowsScreen:
    def __init__(self) -> None:
        windows.use_physical_pixels()

    async def windows(self) -> list[Window]:
        return windows.windows()

    async def window_at(self, point: Point) -> Window | None:
        return windows.window_at(point)

    async def activate(self, window: Window) -> bool:
        if user32.IsIconic(window.id):
            user32.ShowWindowAsync(window.id, _RESTORE)
        for _ in range(25):
            if user32.GetForegroundWindow() == window.id:
                return True
            _send(_mouse(0))  # only the process that sent the last input may change the foreground
            user32.SetForegroundWindow(window.id)
            await asyncio.sleep(0.02)
        return False

    async def drain(self, window: Window) -> None:
        """Waits until the window takes messages.

        That is all it can show, since a sent message overtakes queued input.
        """
        for _ in range(2):
            await asyncio.sleep(0.02)
            while user32.IsWindow(window.id) and not user32.SendMessageTimeoutW(window.id, 0, 0, 0, 0, 20, None):
                await asyncio.sleep(0.02)

    async def ask_to_close(self, window: Window) -> None:
        user32.PostMessageW(window.id, _SYSTEM_COMMAND, _CLOSE, 0)

    async def move(self, point: Point) -> None:
        left, top, width, height = map(user32.GetSystemMetrics, _ALL_MONITORS)
        # In 65,536ths of all monitors together, aimed at the middle of the pixel.
        x, y = (
            int((at - start + 0.5) * 65536 / size)
            for at, start, size in zip(point, (left, top), (width, height), strict=True)
        )
        _send(_mouse(_MOVE | _ON_ALL_MONITORS, x, y))

    async def button(self, button: str, *presses: bool) -> None:
        down, up = _BUTTONS[_SWAPPED[button] if user32.GetSystemMetrics(_BUTTONS_SWAPPED) else button]
        _send(*(_mouse(down if pressed else up) for pressed in presses))

    async def double_click(self, pause: float) -> None:
        await self.button("left", True, False)
        await asyncio.sleep(pause)
        await self.button("left", True, False)

    async def modified_click(self, window: Window, button: str) -> bool:
        await self.button(button, True, False)
        return True  # Windows binds no such click

    async def set_modifiers(self, keys: Sequence[str], *, down: bool) -> None:
        _send(*(_key(code, 0 if down else _UP) for key in keys for code in _codes(key)))

    async def wheel(self, across: int, down: int) -> None:
        for flag, notches in ((_SIDEWAYS_WHEEL, across), (_WHEEL, -down)):
            _send(*[_mouse(flag, data=_NOTCH if notches > 0 else -_NOTCH)] * abs(notches))

    async def press(self, window: Window, key: str) -> None:
        held, last = split_chord(key)
        codes = list(dict.fromkeys(code for name in (*held, last) for code in _codes(name)))
        _send(*(_key(code, 0) for code in codes), *(_key(code, _UP) for code in reversed(codes)))
        await self.drain(window)

    async def type(self, window: Window, text: str) -> None:
        for start in range(0, len(text), 20):
            if user32.GetForegroundWindow() != window.id:
                message = "The window lost the focus, so only part of the text was typed."
                raise RefrainError(Code.EXPECTATION_FAILED, message, "Leave the keyboard alone meanwhile.")
            units = struct.iter_unpack("<H", text[start : start + 20].encode("utf-16-le", "surrogatepass"))
            _send(*(_keyboard(KeyInput(0, unit, _UNICODE | flag)) for (unit,) in units for flag in (0, _UP)))
            await self.drain(window)

    async def select_all(self, window: Window, *, has_tree: bool = False) -> None:
        if not await fields.select_in_focus(window.id, 0, -1):
            for key in ("Control+Home", "Control+Shift+End"):  # a classic field in a remote session ignores Control+a
                await self.press(window, key)

    async def move_to_end(self, window: Window) -> None:
        if not await fields.select_in_focus(window.id, fields.END, fields.END):
            await self.press(window, "Control+End")

    async def picture(self, box: Rect) -> Image.Image:
        try:
            return await asyncio.to_thread(ImageGrab.grab, (box.x, box.y, box.right, box.bottom), all_screens=True)
        except OSError:
            raise _locked() from None

    async def clipboard(self) -> str:
        return await clipboard.read_text()

    async def clipboard_is_empty(self) -> bool:
        return not user32.CountClipboardFormats()

    async def set_clipboard(self, text: str) -> None:
        if not await clipboard.write_text(text):
            raise _locked()


def _codes(name: str) -> list[int]:
    if code := _KEYS.get(name) or _EXTENDED_KEYS.get(name):
        return [code]
    if (found := user32.VkKeyScanW(name)) < 0:
        raise RefrainError(Code.INVALID_INPUT, f'The keyboard layout has no key for "{name}".', "Use `type`.")
    modifiers = ((0x100, "Shift"), (0x200, "Control"), (0x400, "Alt"))
    return [*(_KEYS[modifier] for bit, modifier in modifiers if found & bit), found & 0xFF]


def _key(code: int, flags: int) -> SendInputRecord:
    extended = _EXTENDED if code in _EXTENDED_KEYS.values() else 0
    return _keyboard(KeyInput(code, user32.MapVirtualKeyW(code, 0), flags | extended))


def _keyboard(key: KeyInput) -> SendInputRecord:
    event = SendInputRecord(1)
    event.of.keyboard = key
    return event


def _mouse(flags: int, x: int = 0, y: int = 0, data: int = 0) -> SendInputRecord:
    event = SendInputRecord(0)
    event.of.mouse = MouseInput(x, y, data, flags)
    return event


def _send(*events: SendInputRecord) -> None:
    if events and user32.SendInput(
        len(events), (SendInputRecord * len(events))(*events), ctypes.sizeof(SendInputRecord)
    ) < len(events):
        raise _locked()


def _locked() -> RefrainError:
    message = "Windows refuses input and pictures: the desktop is locked, disconnected, or showing a consent prompt."
    return RefrainError(Code.DESKTOP_UNAVAILABLE, message, "Run Refrain in a session that is signed in and unlocked.")
