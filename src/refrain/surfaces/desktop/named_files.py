"""Keeps track of the files that a job names, in its command or in a field."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from shutil import which

from refrain.surfaces.desktop.launch import AppLaunch, program_name

_DATA_VARIABLES = ("XDG_DATA_HOME", "HOME")
_MOST_FOLDERS = 12


class NamedFiles:
    def __init__(self, launch: AppLaunch | None = None) -> None:
        self._folder = launch.folder if launch else Path()
        command = launch.command if launch else ()
        words = (word for word in command[1:] if not _is_a_program(word))
        self._names = dict.fromkeys(word.partition("=")[2] if word.startswith("-") else word for word in words)
        self.has_an_address = any("://" in name for name in self._names)
        self._variables = dict(word.split("=", 1) for word in command if word.partition("=")[0] in _DATA_VARIABLES)
        self._program = program_name(command) if command else ""

    def note_entered(self, texts: Iterable[str]) -> None:
        self._names |= dict.fromkeys(texts)

    def paths(self) -> list[Path]:
        """Gives what each name would mean as a path, whether or not there is such a file."""
        paths = (self._resolved(name) for name in self._names if name.strip("./ "))
        return [each for each in paths if os.path.isdir(each.parent) and _is_valid(each)]

    def existing(self) -> list[Path]:
        return list(filter(os.path.exists, self.paths()))

    def folders(self) -> list[Path]:
        """Gives the folders in which a file dialog is likely to start: the last named first, then the usual ones."""
        named = (each if each.is_dir() else each.parent for each in reversed(self.paths()))
        latest = list(dict.fromkeys(named))[:_MOST_FOLDERS]
        return list(dict.fromkeys((*latest, self._folder, self._home, self._home / "Documents")))

    def data_folders(self) -> list[Path]:
        """Gives the folder for data that the command names, or else the application's own in the usual one."""
        if folder := self._variables.get("XDG_DATA_HOME"):
            return [self._folder / folder]
        shared = Path(os.environ.get("XDG_DATA_HOME") or self._home / ".local/share")
        return [each for each in shared.glob("*") if self._program and self._program in each.name.casefold()]

    def meant_by(self, text: str) -> list[Path]:
        """Gives the files that a text in a file dialog may mean. The dialog does not tell which folder it is in."""
        if (path := self._resolved(text, Path())).is_absolute():
            return [path]
        return [folder / path for folder in self.folders()]

    @property
    def _home(self) -> Path:
        return Path(self._variables.get("HOME") or os.path.expanduser("~"))

    def _resolved(self, name: str, folder: Path | None = None) -> Path:
        return self._home / name[2:] if name.startswith("~/") else (folder or self._folder) / name


class DialogFiles:
    """The files that the fields of a dialog may name, as they stood before a step."""

    def __init__(self, texts: Iterable[str], named: NamedFiles) -> None:
        self._meant = {text: named.meant_by(text) for text in texts if Path(text).stem}
        self._before = {text: versions_of(paths) for text, paths in self._meant.items()}

    def was_written(self) -> bool | None:
        """Gives None if that cannot be told, so that a recording does not count on it and a replay does not fail.

        A plain word may be a record's name, which a file happens to have, and which the next record's may not.
        """
        written = [
            text for text, paths in self._meant.items() if versions_of(paths).items() - self._before[text].items()
        ]
        if any(Path(text).is_absolute() or Path(text).suffix for text in written):
            return True
        return False if self._meant and not written else None


def versions_of(paths: Iterable[Path]) -> dict[Path, tuple[int, int]]:
    """Gives the time and size of each file that these may mean: an application may add an extension, or change it."""
    versions: dict[Path, tuple[int, int]] = {}
    for path in paths:
        with suppress(OSError, ValueError):
            named = (path, *path.parent.glob(f"{glob.escape(path.stem)}.*"))
            files = (each for each in named if each.is_file())
            versions |= {each: (each.stat().st_mtime_ns, each.stat().st_size) for each in files}
    return versions


def _is_valid(path: Path) -> bool:
    """A text that was entered may be too long for a file's name, or hold what none can."""
    try:
        path.is_dir()
    except (OSError, ValueError):
        return False
    return True


def _is_a_program(word: str) -> bool:
    """Tells the program that `env` or an interpreter runs from a document."""
    return word.endswith((".py", ".jar")) or which(word) is not None
