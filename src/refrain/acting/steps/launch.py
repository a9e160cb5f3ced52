"""Starts the application of an `open` step, or attaches to it."""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from refrain.acting.action import Action
from refrain.acting.locate.ready import QUIET_TIMEOUT
from refrain.errors import RefrainError
from refrain.surfaces.protocol import Surface
from refrain.vault import Vault

if TYPE_CHECKING:
    from refrain.surfaces.desktop.surface import DesktopSurface

_LEAST_TIME = 30  # seconds for its first window
_LAST_WORK = 0.25  # seconds for a timer that it has set, which cannot be seen


async def start_application(action: Action, scratch: Path, vault: Vault, *, vnc: bool = False) -> DesktopSurface:
    from refrain.surfaces.desktop.launch import AppLaunch
    from refrain.surfaces.desktop.platforms import platform

    platform()  # says what is missing, before an import can fail for it
    from refrain.surfaces.desktop.surface import DesktopSurface

    options, timeout = action.options, max(action.timeout, _LEAST_TIME)
    virtual, attach = options.get("virtual") == "true", options.get("attach", "")
    return await DesktopSurface.start(
        AppLaunch(action.values, Path(options["folder"]), scratch, virtual, vnc, attach, vault, timeout)
    )


async def let_finish(surface: Surface) -> None:
    """Waits before an application is ended, since it may still be saving."""
    with suppress(RefrainError):
        surface.set_deadline(give_up := time.monotonic() + QUIET_TIMEOUT)
        await asyncio.sleep(_LAST_WORK)
        while await surface.busy() and time.monotonic() < give_up:
            await surface.pause()
