"""Assembles the Windows backend."""

from __future__ import annotations

import asyncio
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from refrain.errors import Code, RefrainError, missing_extra
from refrain.surfaces.desktop.backend import Desktop, DesktopScreen
from refrain.surfaces.desktop.launch import AppLaunch, app_environment, pid_to_attach
from refrain.surfaces.desktop.named_files import NamedFiles
from refrain.surfaces.desktop.node import Window
from refrain.surfaces.desktop.uia.access import UiaAccess
from refrain.surfaces.desktop.uia.automation import Automation
from refrain.surfaces.desktop.worker_thread import WorkerThread

assert sys.platform == "win32"

from refrain.surfaces.desktop.win32.processes import attached, started  # noqa: E402
from refrain.surfaces.desktop.win32.screen import WindowsScreen  # noqa: E402


@asynccontextmanager
async def running(launch: AppLaunch) -> AsyncIterator[Desktop]:
    if launch.virtual:
        raise _no_virtual_desktop()
    async with own_screen() as screen, _automation() as automation:
        if launch.attach:
            opening = attached(pid_to_attach(launch.attach, await screen.windows()))
        else:
            opening = started(launch.command, app_environment(), launch.folder)
        with opening as program:

            async def own_windows() -> list[Window]:
                return [window for window in await screen.windows() if program.owns(window.pid)]

            access = UiaAccess(automation, own_windows)
            yield Desktop(access, screen, program, named_files=NamedFiles(launch), is_attached=bool(launch.attach))


@asynccontextmanager
async def own_screen() -> AsyncIterator[DesktopScreen]:
    yield WindowsScreen()


async def check_own() -> str:
    async with own_screen() as screen, _automation():
        if not await screen.windows():
            hint = "Run Refrain in a session that is signed in, not as a service or over SSH."
            raise RefrainError(Code.DESKTOP_UNAVAILABLE, "This session has no desktop with windows on it.", hint)
    return "UI Automation; applications that run as administrator need Refrain to as well"


async def check_virtual(scratch: Path) -> str:
    raise _no_virtual_desktop()


@asynccontextmanager
async def _automation() -> AsyncIterator[Automation]:
    """Starts UI Automation on a thread that stays to the end, as COM objects last only as long as their apartment."""

    def create() -> Automation:
        from refrain.surfaces.desktop.uia.com import ComAutomation

        return ComAutomation()

    worker = WorkerThread("com")
    try:
        try:
            automation = await asyncio.wait_for(worker.run(create), 60)
        except ModuleNotFoundError:
            raise missing_extra("desktop") from None
        except OSError as error:
            message = f"UI Automation cannot be started: {error or 'it does not answer'}"
            raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, "It needs Windows 10 or later.") from None
        yield automation
    finally:
        worker.stop()


def _no_virtual_desktop() -> RefrainError:
    return RefrainError(Code.DESKTOP_UNAVAILABLE, "Virtual desktops exist on Linux only.", "Leave out --virtual.")
