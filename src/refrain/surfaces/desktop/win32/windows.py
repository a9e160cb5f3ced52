"""Lists top-level windows, in physical pixels on all monitors. None of these calls waits for an application."""

from __future__ import annotations

import ctypes
import sys
from contextlib import suppress
from ctypes import wintypes

from refrain.surfaces.desktop.node import Point, Rect, Window

assert sys.platform == "win32"

from refrain.surfaces.desktop.win32.api import EachWindow, dwmapi, user32  # noqa: E402

_PER_MONITOR_V2 = -4
_FRAME_BOUNDS, _CLOAKED = 9, 14
_STYLE, _EXTENDED_STYLE = -16, -20
_CAPTION, _TRANSPARENT, _TOOL_WINDOW, _NO_ACTIVATE = 0xC00000, 0x20, 0x80, 0x08000000
_ROOT, _OWNER = 2, 4
_NOT_WINDOWS = ("Progman", "WorkerW", "SysShadow", "tooltips_class32")


def use_physical_pixels() -> None:
    """Makes this process DPI-aware, so that all calls give physical pixels, as UI Automation does."""
    with suppress(AttributeError):  # before Windows 10 1703
        if user32.SetProcessDpiAwarenessContext(ctypes.c_void_p(_PER_MONITOR_V2)):
            return
    user32.SetProcessDPIAware()


def windows() -> list[Window]:
    """Returns the visible windows, the frontmost first."""
    handles: list[int] = []

    def note(handle: int, _: int) -> bool:
        handles.append(handle)
        return True

    user32.EnumWindows(EachWindow(note), 0)
    return [window for handle in handles if (window := _describe(handle))]


def window_at(point: Point) -> Window | None:
    handle = user32.WindowFromPoint(wintypes.POINT(*point))
    return _describe(user32.GetAncestor(handle, _ROOT)) if handle else None


def _describe(handle: int) -> Window | None:
    extended, kind, cloaked = user32.GetWindowLongW(handle, _EXTENDED_STYLE), _class_of(handle), wintypes.DWORD()
    if not user32.IsWindowVisible(handle) or extended & _TRANSPARENT or kind in _NOT_WINDOWS:
        return None
    dwmapi.DwmGetWindowAttribute(handle, _CLOAKED, ctypes.byref(cloaked), 4)  # on another virtual desktop, or suspended
    if cloaked.value or not (box := _box_of(handle)):
        return None
    title = ctypes.create_unicode_buffer(1024)
    user32.InternalGetWindowText(handle, title, len(title))
    owner, active = user32.GetWindow(handle, _OWNER), user32.GetForegroundWindow() == handle
    has_caption = user32.GetWindowLongW(handle, _STYLE) & _CAPTION == _CAPTION
    popup = not has_caption and not active and bool(extended & (_TOOL_WINDOW | _NO_ACTIVATE))
    modal = bool(owner and not popup and user32.IsWindowEnabled(handle) and not user32.IsWindowEnabled(owner))
    return Window(handle, _pid_of(handle, kind), title.value, box, active, popup, modal)


def _box_of(handle: int) -> Rect:
    """Returns a window's box without the invisible border that GetWindowRect includes."""
    sides = wintypes.RECT()
    if dwmapi.DwmGetWindowAttribute(handle, _FRAME_BOUNDS, ctypes.byref(sides), ctypes.sizeof(sides)):
        user32.GetWindowRect(handle, ctypes.byref(sides))
    return Rect(sides.left, sides.top, sides.right - sides.left, sides.bottom - sides.top)


def _class_of(handle: int) -> str:
    name = ctypes.create_unicode_buffer(256)
    user32.GetClassNameW(handle, name, len(name))
    return name.value


def _pid_of(handle: int, kind: str = "") -> int:
    pid = wintypes.DWORD()
    user32.GetWindowThreadProcessId(handle, ctypes.byref(pid))
    inner: list[int] = []

    def note(child: int, _: int) -> bool:
        inner.append(_pid_of(child))
        return True

    if kind == "ApplicationFrameWindow":  # the frame of a Store application belongs to a host that they all share
        user32.EnumChildWindows(handle, EachWindow(note), 0)
    return next((each for each in inner if each != pid.value), pid.value)
