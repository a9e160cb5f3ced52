"""Tries what desktop work needs, for `refrain doctor`."""

from __future__ import annotations

from pathlib import Path

from refrain.surfaces.desktop.launch import platform


async def check_own_desktop() -> str:
    """What was found of the desktop that the user is at. Raises an error that names what is missing, and its fix."""
    return await platform().check_own()


async def check_virtual_desktop(scratch: Path) -> str:
    """Starts one and ends it again. Raises likewise."""
    return await platform().check_virtual(scratch)
