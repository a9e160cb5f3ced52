"""Declares for ctypes the Win32 functions and structures that Refrain uses."""

from __future__ import annotations

import ctypes
import sys
from ctypes import wintypes as w
from typing import Any

assert sys.platform == "win32"

user32, kernel32, advapi32, dwmapi = (
    ctypes.WinDLL(name, use_last_error=True) for name in ("user32", "kernel32", "advapi32", "dwmapi")
)
EachWindow = ctypes.WINFUNCTYPE(w.BOOL, w.HWND, w.LPARAM)
_ANY = ctypes.c_void_p


class MouseInput(ctypes.Structure):
    _fields_ = (
        ("dx", w.LONG),
        ("dy", w.LONG),
        ("data", w.LONG),
        ("flags", w.DWORD),
        ("time", w.DWORD),
        ("extra", _ANY),
    )


class KeyInput(ctypes.Structure):
    _fields_ = (("key", w.WORD), ("scan", w.WORD), ("flags", w.DWORD), ("time", w.DWORD), ("extra", _ANY))


class _EitherInput(ctypes.Union):
    _fields_ = (("mouse", MouseInput), ("keyboard", KeyInput))


class SendInputRecord(ctypes.Structure):
    """The INPUT structure."""

    _fields_ = (("kind", w.DWORD), ("of", _EitherInput))


class ThreadWindows(ctypes.Structure):
    """The GUITHREADINFO structure."""

    _fields_ = (
        *(("size", w.DWORD), ("flags", w.DWORD), ("active", w.HWND), ("focus", w.HWND)),
        *(("others", w.HWND * 4), ("caret", w.RECT)),
    )


class JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, of which only the flags are set."""

    _fields_ = (
        *(("process_time", ctypes.c_int64), ("job_time", ctypes.c_int64), ("flags", w.DWORD)),
        *(("working_set", ctypes.c_size_t * 2), ("processes", w.DWORD), ("affinity", ctypes.c_size_t)),
        *(("classes", w.DWORD * 2), ("io", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4)),
    )


def _declare(library: Any, name: str, result: Any, *arguments: Any) -> None:
    """Sets a function's types. Without them, ctypes would cut a handle to 32 bits."""
    function = getattr(library, name)
    function.restype, function.argtypes = result, arguments


for _name in ("IsWindowVisible", "IsWindowEnabled", "IsIconic", "IsWindow", "SetForegroundWindow", "OpenClipboard"):
    _declare(user32, _name, w.BOOL, w.HWND)
for _name in ("GetWindow", "GetAncestor"):
    _declare(user32, _name, w.HWND, w.HWND, w.UINT)
for _name in ("InternalGetWindowText", "GetClassNameW"):
    _declare(user32, _name, ctypes.c_int, w.HWND, w.LPWSTR, ctypes.c_int)
_declare(user32, "CreateWindowExW", w.HWND, w.DWORD, w.LPCWSTR, w.LPCWSTR, w.DWORD, *[ctypes.c_int] * 4, *[_ANY] * 4)
_declare(user32, "DestroyWindow", w.BOOL, w.HWND)
_declare(user32, "GetGUIThreadInfo", w.BOOL, w.DWORD, _ANY)
_declare(user32, "EnumWindows", w.BOOL, EachWindow, w.LPARAM)
_declare(user32, "EnumChildWindows", w.BOOL, w.HWND, EachWindow, w.LPARAM)
_declare(user32, "GetForegroundWindow", w.HWND)
_declare(user32, "WindowFromPoint", w.HWND, w.POINT)
_declare(user32, "GetWindowRect", w.BOOL, w.HWND, _ANY)
_declare(user32, "GetWindowLongW", w.DWORD, w.HWND, ctypes.c_int)
_declare(user32, "GetWindowThreadProcessId", w.DWORD, w.HWND, _ANY)
_declare(user32, "ShowWindowAsync", w.BOOL, w.HWND, ctypes.c_int)
_declare(user32, "PostMessageW", w.BOOL, w.HWND, w.UINT, w.WPARAM, w.LPARAM)
_declare(user32, "SendMessageTimeoutW", w.LPARAM, w.HWND, w.UINT, w.WPARAM, w.LPARAM, w.UINT, w.UINT, _ANY)
_declare(user32, "SendInput", w.UINT, w.UINT, _ANY, ctypes.c_int)
_declare(user32, "VkKeyScanW", ctypes.c_short, w.WCHAR)
_declare(user32, "RegisterClipboardFormatW", w.UINT, w.LPCWSTR)
_declare(user32, "GetClipboardData", w.HANDLE, w.UINT)
_declare(user32, "SetClipboardData", w.HANDLE, w.UINT, w.HANDLE)
_declare(dwmapi, "DwmGetWindowAttribute", ctypes.c_long, w.HWND, w.DWORD, _ANY, w.DWORD)
_declare(kernel32, "GlobalAlloc", w.HANDLE, w.UINT, ctypes.c_size_t)
_declare(kernel32, "GlobalLock", _ANY, w.HANDLE)
for _name in ("GlobalUnlock", "CloseHandle"):
    _declare(kernel32, _name, w.BOOL, w.HANDLE)
_declare(kernel32, "OpenProcess", w.HANDLE, w.DWORD, w.BOOL, w.DWORD)
_declare(kernel32, "GetExitCodeProcess", w.BOOL, w.HANDLE, _ANY)
_declare(kernel32, "WaitForSingleObject", w.DWORD, w.HANDLE, w.DWORD)
_declare(kernel32, "CreateJobObjectW", w.HANDLE, _ANY, w.LPCWSTR)
_declare(kernel32, "SetInformationJobObject", w.BOOL, w.HANDLE, ctypes.c_int, _ANY, w.DWORD)
_declare(kernel32, "AssignProcessToJobObject", w.BOOL, w.HANDLE, w.HANDLE)
_declare(kernel32, "IsProcessInJob", w.BOOL, w.HANDLE, w.HANDLE, _ANY)
_declare(advapi32, "OpenProcessToken", w.BOOL, w.HANDLE, w.DWORD, _ANY)
_declare(advapi32, "GetTokenInformation", w.BOOL, w.HANDLE, ctypes.c_int, _ANY, w.DWORD, _ANY)
