"""Each session and run has a temporary folder of its own, so that nothing is left of it even after a kill."""

from __future__ import annotations

import os
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

_PREFIX = "refrain-"
_LONGEST_PARENT = 36  # Chromium puts a socket two levels down, and a socket's path has room for about 104 bytes


def make_scratch() -> Path:
    parent = tempfile.gettempdir()
    if sys.platform != "win32" and len(os.fsencode(parent)) > _LONGEST_PARENT:
        parent = "/tmp"
    return Path(tempfile.mkdtemp(prefix=_PREFIX, dir=parent))


def remove_scratch(folder: Path, *, orphaned: bool = False) -> None:
    """With `orphaned`, its owner was killed: first ends any browser that still has its profile in there."""
    if not folder.name.startswith(_PREFIX):
        return
    if orphaned:
        import psutil

        mark = f"--user-data-dir={folder}{os.sep}"
        left = [each for each in psutil.process_iter(["cmdline"]) if mark in " ".join(each.info["cmdline"] or ())]
        for process in left:
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(left, timeout=1)
    shutil.rmtree(folder, ignore_errors=True)
