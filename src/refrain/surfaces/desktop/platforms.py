"""Picks the backend for this operating system, and loads it only when it is needed."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractAsyncContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path

from refrain.errors import Code, RefrainError, missing_extra
from refrain.surfaces.desktop.backend import Desktop, DesktopScreen
from refrain.surfaces.desktop.launch import AppLaunch, check_launch, process_name

_EXTRA = ("dbus_fast", "Xlib", "comtypes", "PIL")


@dataclass(frozen=True)
class Platform:
    running: Callable[[AppLaunch], AbstractAsyncContextManager[Desktop]]
    own_screen: Callable[[], AbstractAsyncContextManager[DesktopScreen]]  # the desktop that the user is at
    check_own: Callable[[], Awaitable[str]]
    check_virtual: Callable[[Path], Awaitable[str]]


def platform() -> Platform:
    with _supported():
        if sys.platform == "win32":
            from refrain.surfaces.desktop.win32 import start
        else:
            from refrain.surfaces.desktop.linux import start
        return Platform(start.running, start.own_screen, start.check_own, start.check_virtual)


def running(launch: AppLaunch) -> AbstractAsyncContextManager[Desktop]:
    found = platform()
    check_launch(launch)
    return found.running(launch)


async def list_apps() -> list[dict[str, object]]:
    """Lists the applications that have a window on the user's desktop, the frontmost first."""
    async with platform().own_screen() as screen:
        try:
            windows = [each for each in await asyncio.wait_for(screen.windows(), 10) if each.pid and not each.popup]
        except TimeoutError:
            raise RefrainError(Code.TIMEOUT, "The display does not answer.", "Run `refrain doctor`.") from None
    return [
        {"name": process_name(pid), "pid": pid, "windows": [each.title for each in windows if each.pid == pid]}
        for pid in dict.fromkeys(window.pid for window in windows)
    ]


@contextmanager
def _supported() -> Iterator[None]:
    if (system := sys.platform) not in ("linux", "win32"):
        message = f"Desktop applications are not supported on {'macOS' if system == 'darwin' else system}."
        raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, "They are on Linux and Windows. `browser` works here.")
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] in _EXTRA:
            raise missing_extra("desktop") from None
        raise
