"""Describes the application to open, checks that description, and picks the platform that opens it."""

from __future__ import annotations

import asyncio
import os
import sys
from collections.abc import Awaitable, Callable, Iterator, Sequence
from contextlib import AbstractAsyncContextManager, contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from refrain.errors import Code, RefrainError, did_you_mean, missing_extra
from refrain.surfaces.desktop.backend import Desktop, DesktopScreen
from refrain.surfaces.desktop.node import Window
from refrain.vault import Vault

_EXTRA = ("dbus_fast", "Xlib", "comtypes", "PIL")


@dataclass(frozen=True)
class AppLaunch:
    command: tuple[str, ...]  # already split into words
    folder: Path  # where it runs
    scratch: Path
    virtual: bool = False
    vnc: bool = False
    attach: str = ""  # the name or pid of a running application, in place of a command
    vault: Vault = field(default_factory=Vault)  # its secrets are blacked out in screenshots
    timeout: float = 30  # seconds for the first window to show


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
    _check(launch)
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


def app_environment() -> dict[str, str]:
    """Returns the environment without the REFRAIN_* variables, which may hold secrets and model keys."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith("REFRAIN_")}


def process_name(pid: int) -> str:
    with suppress(psutil.Error, OSError, ValueError):
        return psutil.Process(pid).name().removesuffix(".exe").removesuffix(".EXE")
    return ""


def pid_to_attach(wanted: str, windows: Sequence[Window]) -> int:
    names = {window.pid: process_name(window.pid) for window in windows if window.pid and not window.popup}
    name = wanted.casefold().removesuffix(".exe")
    pids = [pid for pid in names if name in (str(pid), names[pid].casefold())]
    if len(pids) > 1:
        hint = f"Attach to one by its pid: {', '.join(map(str, sorted(pids)))}."
        raise RefrainError(Code.AMBIGUOUS_TARGET, f'{len(pids)} applications are called "{wanted}".', hint)
    if not pids:
        hint = did_you_mean(wanted, set(filter(None, names.values()))) or "Start it first."
        raise RefrainError(Code.NOT_FOUND, f'No application "{wanted}" has a window on this desktop.', hint)
    return pids[0]


def _check(launch: AppLaunch) -> None:
    if bool(launch.attach) == bool(launch.command and launch.command[0]):
        raise _invalid(
            "Give either a command to start or an application to attach to.", "As in `desktop open mousepad`."
        )
    if any("\0" in word for word in launch.command):
        raise _invalid("The command holds a NUL character.", "Check the values that were put into it.")
    if launch.attach and launch.virtual:
        raise _invalid("A virtual desktop starts empty, so it has nothing to attach to.", "Leave out --virtual.")
    if launch.vnc and not launch.virtual:
        raise _invalid("Only a virtual desktop can be shown over VNC.", "Add --virtual.")
    if not launch.folder.is_dir():
        raise _invalid(f"There is no folder {launch.folder} to run the application in.", "Check the path.")


def _invalid(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)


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
