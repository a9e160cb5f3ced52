"""Starts the application of an `open` step, or attaches to it."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from refrain.acting.action import Action
from refrain.vault import Vault

if TYPE_CHECKING:
    from refrain.surfaces.desktop.surface import DesktopSurface

_LEAST_TIME = 30  # seconds for its first window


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
