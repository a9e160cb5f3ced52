"""Each session and run has a temporary folder of its own, so that nothing is left of it even after a kill."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

PROFILE_PREFIX = "playwright_"  # of the folder that Playwright makes for a browser's profile
_PREFIX = "refrain-"
_PROFILE_NOTE = "outside-profile"
_LONGEST_PARENT = 36  # Chromium puts a socket two levels down, and a socket's path has room for about 104 bytes


def make_scratch() -> Path:
    parent = tempfile.gettempdir()
    if sys.platform != "win32" and len(os.fsencode(parent)) > _LONGEST_PARENT:
        parent = "/tmp"
    return Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))


def note_outside_profile(folder: Path, profile: Path) -> None:
    """Has a browser's profile that could not be put in the scratch folder removed along with it."""
    (folder / f"{_PROFILE_NOTE}-{profile.name}").write_bytes(os.fsencode(profile))


def remove_scratch(folder: Path, *, orphaned: bool = False) -> None:
    """Removes the folder. With `orphaned`, its owner was killed, so any browser that still uses it is ended first."""
    if not folder.name.startswith(_PREFIX):
        return
    profiles = _outside_profiles(folder)
    if orphaned:
        _end_browsers([f"{folder}{os.sep}", *map(str, profiles)])
    for each in (*profiles, folder):
        shutil.rmtree(each, ignore_errors=True)


def _outside_profiles(folder: Path) -> list[Path]:
    with suppress(OSError):
        # Once ours is gone, another user may make a folder of the same name, with notes that name anything.
        if sys.platform == "win32" or folder.lstat().st_uid == os.geteuid():
            noted = [Path(os.fsdecode(note.read_bytes())) for note in folder.glob(f"{_PROFILE_NOTE}-*")]
            return [path for path in noted if path.name.startswith(PROFILE_PREFIX)]
    return []


def _end_browsers(profile_prefixes: list[str]) -> None:
    import psutil

    marks = [f"--user-data-dir={prefix}" for prefix in profile_prefixes]
    command_lines = {each: " ".join(each.info["cmdline"] or ()) for each in psutil.process_iter(["cmdline"])}
    browsers = [process for process, line in command_lines.items() if any(mark in line for mark in marks)]
    for process in browsers:
        with suppress(psutil.Error):
            process.kill()
    psutil.wait_procs(browsers, timeout=1)
