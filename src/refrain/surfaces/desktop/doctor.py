"""Checks what desktop work needs, for `refrain doctor`."""

from __future__ import annotations

from pathlib import Path

from refrain.surfaces.desktop.platforms import platform


async def check_own_desktop() -> str:
    """Describes the user's own desktop, or raises an error that names what is missing and its fix."""
    return await platform().check_own()


async def check_virtual_desktop(scratch: Path) -> str:
    """Starts a virtual desktop, ends it and describes it, or raises an error that names what is missing."""
    return await platform().check_virtual(scratch)
