"""Keeps track of the files that a job names, in its command or in a field."""

from __future__ import annotations

import glob
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from shutil import which

from refrain.surfaces.desktop.launch import AppLaunch


class NamedFiles:
    def __init__(self, launch: AppLaunch | None = None) -> None:
        self._folder = launch.folder if launch else Path()
        words = (word for word in (launch.command[1:] if launch else ()) if not _is_a_program(word))
        self._names = {word.partition("=")[2] if word.startswith("-") else word for word in words}
        self._has_an_address = any("://" in name for name in self._names)

    def note_entered(self, texts: Iterable[str]) -> None:
        self._names.update(texts)

    def exist(self) -> bool:
        """An address in the command counts too, as a place where the work can go."""
        return self._has_an_address or self.changed_since(0)

    def changed_since(self, moment: float) -> bool:
        for name in filter(None, self._names):
            with suppress(OSError, ValueError):
                if (self._folder / name).stat().st_mtime >= moment:
                    return True
        return False


def versions_of(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    """Gives the time and size of each file that these may mean: an application may add an extension, or change it."""
    versions: dict[Path, tuple[int, int]] = {}
    for path in paths:
        with suppress(OSError, ValueError):
            named = (path, *path.parent.glob(f"{glob.escape(path.stem)}.*"))
            files = (each for each in named if each.is_file())
            versions |= {each: (each.stat().st_mtime_ns, each.stat().st_size) for each in files}
    return versions


def _is_a_program(word: str) -> bool:
    """Tells the program that `env` or an interpreter runs from a document."""
    return word.endswith((".py", ".jar")) or which(word) is not None
