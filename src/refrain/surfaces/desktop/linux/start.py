"""Assembles the Linux backend, on the user's own desktop or on a virtual one."""

from __future__ import annotations

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager
from functools import partial
from pathlib import Path

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.atspi.access import AtspiAccess
from refrain.surfaces.desktop.atspi.bus import ask_session_for_address
from refrain.surfaces.desktop.atspi.toolkits import DIALOG_FILES, UNTIDY_COMMANDS
from refrain.surfaces.desktop.backend import Desktop
from refrain.surfaces.desktop.launch import AppLaunch, app_environment, pid_to_attach, program_name
from refrain.surfaces.desktop.linux.bridges import has_own_java_bridge, missing_bridges, with_bridges
from refrain.surfaces.desktop.linux.lock_files import remove_stale_locks
from refrain.surfaces.desktop.linux.processes import ProcessTree, search_path, supervised
from refrain.surfaces.desktop.linux.virtual import virtual_desktop
from refrain.surfaces.desktop.named_files import NamedFiles
from refrain.surfaces.desktop.private_data import DATA, PrivateData
from refrain.surfaces.desktop.storage import Storage
from refrain.surfaces.desktop.x11.record import listening
from refrain.surfaces.desktop.x11.screen import XScreen

_THROUGH_XWAYLAND = {"GDK_BACKEND": "x11", "QT_QPA_PLATFORM": "xcb"}
_WAYLAND_LIMITS = (
    "under Wayland, applications are started through Xwayland, native windows cannot be attached to, "
    "and the compositor may refuse real input and screenshots; --virtual has none of these limits"
)


@asynccontextmanager
async def running(launch: AppLaunch) -> AsyncIterator[Desktop]:
    environment = {"HOME": str(Path.home())} | with_bridges(app_environment()) | {"PATH": search_path()}
    async with AsyncExitStack() as stack:
        documents = {launch.folder / word for word in launch.command}
        remove_stale_locks(documents)  # of a run that was killed
        stack.callback(remove_stale_locks, documents)
        if launch.virtual:
            virtual = await stack.enter_async_context(virtual_desktop(launch.scratch, environment, vnc=launch.vnc))
            screen, environment = virtual.screen, virtual.environment
            viewer, variables, address = virtual.viewer, virtual.variables, await screen.accessibility_bus()
        else:
            screen = await stack.enter_async_context(own_screen())
            environment |= _THROUGH_XWAYLAND if "WAYLAND_DISPLAY" in environment else {}
            viewer, variables, address = None, {}, await own_bus_address(screen)
        if launch.command and program_name(launch.command).startswith(UNTIDY_COMMANDS):
            environment |= {"TMPDIR": tempfile.mkdtemp(dir=launch.scratch)}
        access = await stack.enter_async_context(AtspiAccess.connected(address))
        if launch.attach:
            program = ProcessTree(pid_to_attach(launch.attach, await screen.windows()))
        else:
            program = await stack.enter_async_context(supervised(launch.command, environment, launch.folder))
            stack.callback(lambda: documents.update(program.open_files()))
        access.limit_to(program.owns)
        access.is_attached = bool(launch.attach)
        listen = partial(listening, screen, program.owns)
        reach = tuple(variables.items())
        files = NamedFiles(launch)
        temporary = Path(variables[DATA]).parent if launch.virtual else None
        yield Desktop(
            *(access, screen, program, listen, viewer, reach, access.sheets, access.documents),
            private_data=PrivateData(variables, files, DIALOG_FILES) if launch.virtual else None,
            named_files=files,
            storage=Storage(program, files, temporary=temporary, dialog_files=DIALOG_FILES),
            is_attached=bool(launch.attach),
            sees_timers=not launch.attach and has_own_java_bridge(environment),
        )


def own_screen() -> AbstractAsyncContextManager[XScreen]:
    if not (display := os.environ.get("DISPLAY")):
        wayland = "WAYLAND_DISPLAY" in os.environ
        message = "This Wayland session has no Xwayland." if wayland else "There is no display: DISPLAY is not set."
        raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, "Add --virtual for a private desktop.")
    return XScreen.connected(display, os.environ.get("XAUTHORITY", ""))


async def check_own() -> str:
    async with own_screen() as screen, AtspiAccess.connected(await own_bus_address(screen)):
        if not (manager := await asyncio.wait_for(screen.window_manager(), 10)):
            hint = "Start one, such as openbox, or add --virtual for a private desktop."
            raise RefrainError(Code.DESKTOP_UNAVAILABLE, "This display has no window manager.", hint)
    found = "; ".join((f"display {os.environ['DISPLAY']}, {manager}, AT-SPI", *missing_bridges()))
    return f"{found}; {_WAYLAND_LIMITS}" if "WAYLAND_DISPLAY" in os.environ else found


async def check_virtual(scratch: Path) -> str:
    async with (
        virtual_desktop(scratch, {"PATH": search_path()}, vnc=False) as virtual,
        AtspiAccess.connected(await virtual.screen.accessibility_bus()),
    ):
        vnc = "x11vnc" if shutil.which("x11vnc", path=search_path()) else "no x11vnc, which only --vnc needs"
        return "; ".join((f"Xvfb, {await virtual.screen.window_manager()}, AT-SPI", vnc, *missing_bridges()))


async def own_bus_address(screen: XScreen) -> str:
    """Finds the accessibility bus by looking where applications do, in the same order."""
    known = os.environ.get("AT_SPI_BUS_ADDRESS") or await screen.accessibility_bus()
    return known or await ask_session_for_address()
