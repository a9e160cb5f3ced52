"""Real Win32 controls. Under Wine: `xvfb-run python -m bench.wine tests/surfaces/desktop/test_win32.py`."""

import asyncio
from ctypes import wintypes

import pytest

from refrain.surfaces.desktop.node import Rect, Window
from refrain.surfaces.desktop.win32.api import user32
from refrain.surfaces.desktop.win32.clipboard import KEPT_PRIVATE
from refrain.surfaces.desktop.win32.screen import WindowsScreen

VISIBLE_POPUP, EM_GETSEL = 0x90000000, 0xB0


class KeylessScreen(WindowsScreen):
    def __init__(self):
        self.keys = []

    async def press(self, window, key):
        self.keys.append(key)


@pytest.fixture
def focused():
    def make(kind):
        handles.append(user32.CreateWindowExW(0, kind, "A-1041", VISIBLE_POPUP, 0, 0, 200, 30, *[None] * 4))
        user32.SetFocus(wintypes.HWND(handles[-1]))
        return Window(handles[-1], 0, "", Rect())

    handles = []
    yield make
    for handle in handles:
        user32.DestroyWindow(handle)


def selection_of(window):
    packed = user32.SendMessageW(wintypes.HWND(window.id), EM_GETSEL, None, None)
    return packed & 0xFFFF, packed >> 16


def test_a_classic_field_gets_no_key_that_a_grid_around_it_would_take(focused):
    screen, field = KeylessScreen(), focused("EDIT")
    asyncio.run(screen.select_all(field))
    assert selection_of(field) == (0, 6)
    asyncio.run(screen.move_to_end(field))
    assert (selection_of(field), screen.keys) == ((6, 6), [])


def test_any_other_control_gets_keys(focused):
    screen = KeylessScreen()
    asyncio.run(screen.select_all(focused("STATIC")))
    assert screen.keys == ["Control+Home", "Control+Shift+End"]


def test_the_clipboard_keeps_line_breaks_and_is_marked_as_private():
    screen = WindowsScreen()
    asyncio.run(screen.set_clipboard("one\r\ntwo\n退款"))
    assert asyncio.run(screen.clipboard()) == "one\ntwo\n退款"
    assert all(user32.IsClipboardFormatAvailable(user32.RegisterClipboardFormatW(name)) for name in KEPT_PRIVATE)
