"""Starts a virtual desktop: an X server, a session bus, an accessibility bus and a window manager."""

from __future__ import annotations

import asyncio
import os
import re
import secrets
import select
import socket
import struct
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.atspi.toolkits import FIRST_SETTINGS
from refrain.surfaces.desktop.backend import VncViewer
from refrain.surfaces.desktop.linux.processes import SupervisedProcess, supervised, tool
from refrain.surfaces.desktop.x11.screen import XScreen

TOOLS = {"Xvfb": "xvfb", "dbus-daemon": "dbus", "at-spi-bus-launcher": "at-spi2-core", "openbox": "openbox"}
_SIZE = "1600x1000x24"
_TIMEOUT = 20.0  # seconds for each part to start
_FAMILY_LOCAL = 256
# What would lead an application back to the user's own desktop, or make its labels differ from run to run.
_NOT_INHERITED = (
    *("DISPLAY", "WAYLAND_", "DBUS_", "AT_SPI_", "SESSION_MANAGER", "DESKTOP_", "XDG_SESSION_", "XDG_CURRENT_"),
    *("LANG", "LC_", "XMODIFIERS", "GTK_IM_", "QT_IM_", "GDK_SCALE", "GDK_DPI_", "QT_SCALE_", "QT_QPA_"),
)
_FIXED = {
    "LANG": "C.UTF-8",
    "GSETTINGS_BACKEND": "keyfile",
    "GIO_USE_VFS": "local",
    "GTK_USE_PORTAL": "0",
    "GDK_BACKEND": "x11",
    "GSK_RENDERER": "cairo",  # GTK 4 would emulate a graphics card, which is slow
    "QT_QPA_PLATFORM": "xcb",
}
_OPENBOX_SETTINGS = Path("/etc/xdg/openbox/rc.xml")
_MODIFIED_MOUSE_BINDING = re.compile(rb'<mousebind button="\w+-.*?</mousebind>', re.DOTALL)
# GNOME's keyring is new on each virtual desktop. Its prompt for a password would keep the keyboard from Chromium.
_PROMPTER = "org.gnome.keyring.SystemPrompter"


@dataclass(frozen=True)
class VirtualDesktop:
    screen: XScreen
    variables: dict[str, str]  # those that lead to it
    environment: dict[str, str]  # the whole of it, for an application
    viewer: VncViewer | None


@asynccontextmanager
async def virtual_desktop(scratch: Path, inherited: dict[str, str], *, vnc: bool) -> AsyncIterator[VirtualDesktop]:
    server, bus, launcher, manager = (tool(name, package) for name, package in TOOLS.items())
    vnc_server = tool("x11vnc", "x11vnc") if vnc else ""
    home = Path(tempfile.mkdtemp(prefix="d", dir=scratch))
    authority, cookie = home / "Xauthority", secrets.token_bytes(16)
    variables = _folders(home) | _FIXED | {"XAUTHORITY": str(authority)}
    _share_trash(Path(variables["XDG_DATA_HOME"]), inherited)
    base = {name: value for name, value in inherited.items() if not name.startswith(_NOT_INHERITED)}
    async with AsyncExitStack() as stack:

        async def start(*command: str, passed: tuple[int, ...] = ()) -> SupervisedProcess:
            return await stack.enter_async_context(supervised(command, base | variables, home, passed))

        async def announced(*command: str) -> str:
            """Starts a server that writes its address to the descriptor that stands in for {}."""
            reader, writer = os.pipe()
            stack.callback(os.close, reader)
            try:
                program = await start(*command[:-1], command[-1].format(writer), passed=(writer,))
            finally:
                os.close(writer)
            said = bytearray()

            async def line() -> str:
                if select.select([reader], [], [], 0)[0]:
                    said.extend(os.read(reader, 1000))
                return said.decode().strip() if said.endswith(b"\n") else ""

            return await _awaited(program, line)

        _write_authority(authority, "", cookie)
        number = await announced(
            *(server, "-screen", "0", _SIZE, "-dpi", "96", "-noreset", "-nolisten", "tcp", "-s", "0"),
            *("-auth", str(authority), "-displayfd", "{}"),
        )
        _write_authority(authority, number, cookie)  # clients look a cookie up by the display's number
        variables["DISPLAY"] = f":{number}"
        screen = await stack.enter_async_context(XScreen.connected(variables["DISPLAY"], str(authority)))
        address = f"--address=unix:path={quote(str(home / 'bus'))}"
        variables["DBUS_SESSION_BUS_ADDRESS"] = await announced(bus, "--session", address, "--print-address={}")
        _configure_window_manager(home)
        accessibility, windows = await start(launcher, "--launch-immediately"), await start(manager, "--sm-disable")
        await _awaited(accessibility, screen.accessibility_bus)
        await _awaited(windows, screen.window_manager)
        viewer = await _serve_vnc(vnc_server, home, start) if vnc else None
        yield VirtualDesktop(screen, variables, base | variables, viewer)


async def _serve_vnc(server: str, home: Path, start: Callable[..., Awaitable[SupervisedProcess]]) -> VncViewer:
    password, file = secrets.token_urlsafe(6), home / "vnc"  # the protocol takes eight characters
    file.touch(0o600)
    file.write_text(f"{password}\n")
    program = await start(
        *(server, "-norc", "-quiet", "-listen", "127.0.0.1", "-localhost", "-no6", "-noipv6", "-rfbportv6", "-1"),
        *("-autoport", "5900", "-passwdfile", f"rm:{file}", "-forever", "-shared", "-noremote", "-noshm"),
    )

    async def port() -> str:
        return program.output.partition("PORT=")[2].partition("\n")[0]

    return VncViewer("127.0.0.1", int(await _awaited(program, port)), password)


async def _awaited(program: SupervisedProcess, probe: Callable[[], Awaitable[str]]) -> str:
    try:
        async with asyncio.timeout(_TIMEOUT):
            while not program.exit_info():
                if answer := await probe():
                    return answer
                await asyncio.sleep(0.005)
    except TimeoutError:
        pass
    message = f"The virtual desktop's {program.name} did not start. {program.output[-400:]}"
    raise RefrainError(Code.DESKTOP_UNAVAILABLE, message.strip(), "Run `refrain doctor`.")


def _folders(home: Path) -> dict[str, str]:
    folders = {f"XDG_{name.upper()}_HOME": home / name for name in ("config", "cache", "data", "state")}
    folders["XDG_RUNTIME_DIR"] = home / "run"
    for folder in folders.values():
        folder.mkdir(0o700)
    for name, content in FIRST_SETTINGS.items():
        (file := home / "config" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(content)
    (services := home / "data/dbus-1/services").mkdir(parents=True)
    (services / f"{_PROMPTER}.service").write_text(f"[D-BUS Service]\nName={_PROMPTER}\nExec=/bin/false\n")
    return {name: str(folder) for name, folder in folders.items()}


def _share_trash(data: Path, inherited: dict[str, str]) -> None:
    """Links to the user's trash, since one in `data` would be deleted with the desktop.

    If the user can have none, the link leads nowhere, and an application says that it cannot move a file there.
    """
    trash = Path(inherited.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share"), "Trash").absolute()
    with suppress(OSError):
        trash.mkdir(0o700, parents=True)
    (data / "Trash").symlink_to(trash)


def _configure_window_manager(home: Path) -> None:
    """Takes the mouse bindings with modifiers out of Openbox's settings, or an Alt-click would only move a window."""
    with suppress(FileNotFoundError):  # its built-in settings have none
        settings = _MODIFIED_MOUSE_BINDING.sub(b"", _OPENBOX_SETTINGS.read_bytes())
        (home / "config" / "openbox").mkdir()
        (home / "config" / "openbox" / "rc.xml").write_bytes(settings)


def _write_authority(path: Path, number: str, cookie: bytes) -> None:
    fields = (socket.gethostname().encode(), number.encode(), b"MIT-MAGIC-COOKIE-1", cookie)
    draft = path.with_suffix(".new")
    draft.touch(0o600)
    draft.write_bytes(struct.pack(">H", _FAMILY_LOCAL) + b"".join(struct.pack(">H", len(f)) + f for f in fields))
    draft.replace(path)  # a server that found the file empty would let everyone in
