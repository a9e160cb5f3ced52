"""Reads and sets the text of Windows' clipboard."""

from __future__ import annotations

import asyncio
import ctypes
import re
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

assert sys.platform == "win32"

from refrain.surfaces.desktop.win32.api import kernel32, user32  # noqa: E402

_TEXT, _MOVABLE, _FOR_MESSAGES_ONLY = 13, 2, -3
# With a zero in each of these formats, a job's values stay out of the clipboard's history and off the user's other
# devices (Microsoft's "Clipboard Formats").
KEPT_PRIVATE = ("CanIncludeInClipboardHistory", "CanUploadToCloudClipboard")


async def read_text() -> str:
    async with _opened():
        if not (memory := user32.GetClipboardData(_TEXT)):
            return ""
        try:
            return ctypes.wstring_at(kernel32.GlobalLock(memory)).replace("\r\n", "\n")
        finally:
            kernel32.GlobalUnlock(memory)


async def write_text(text: str) -> bool:
    """Says whether Windows took it."""
    contents = dict.fromkeys(map(user32.RegisterClipboardFormatW, KEPT_PRIVATE), bytes(4))
    contents[_TEXT] = re.sub(r"\r?\n", "\r\n", f"{text}\0").encode("utf-16-le", "surrogatepass")
    async with _opened():
        return bool(user32.EmptyClipboard()) and all(_put(kind, data) for kind, data in contents.items())


def _put(kind: int, data: bytes) -> bool:
    memory = kernel32.GlobalAlloc(_MOVABLE, len(data))
    ctypes.memmove(kernel32.GlobalLock(memory), data, len(data))
    kernel32.GlobalUnlock(memory)
    return bool(user32.SetClipboardData(kind, memory))


@asynccontextmanager
async def _opened() -> AsyncIterator[None]:
    """Opens it for a window of its own, since with none SetClipboardData fails (the remarks of EmptyClipboard)."""
    owner = user32.CreateWindowExW(0, "STATIC", None, 0, 0, 0, 0, 0, _FOR_MESSAGES_ONLY, None, None, None)
    try:
        while not user32.OpenClipboard(owner):  # another application has it open
            await asyncio.sleep(0.02)
        try:
            yield
        finally:
            user32.CloseClipboard()
    finally:
        user32.DestroyWindow(owner)
