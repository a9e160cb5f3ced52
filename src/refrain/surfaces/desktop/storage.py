"""Tells whether an application has put the job on a disk, and not merely a log, a cache or its settings.

No system tells an ordinary user which files a process has written. So this looks where a job's result is likely to be.
What it does not find there counts as not stored.
"""

from __future__ import annotations

import re
import time
from collections import deque
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Protocol

import psutil

from refrain.surfaces.desktop.named_files import NamedFiles, versions_of

_MOST_FILES = 5000  # that are looked at in one folder and those inside it
_ROUNDING = 2.0  # seconds by which a file system may round a time up
_INCIDENTAL_FILE = re.compile(
    r"^[.~#]|~$|\.(?:log(?:\.\d+)?|lck|lock|pid|tmp|temp|swp|bak|cache|conf|cfg|ini)$|-shm$|autosave|^log(?:\.txt)?$",
    re.I,
)
_INCIDENTAL_FOLDER = re.compile(r"\.?(?:caches?|logs?|config|state|backups?|autosaves?|recovery|gvfs-metadata)", re.I)


class Writer(Protocol):
    def bytes_stored(self) -> int: ...

    def open_files(self) -> list[Path]: ...


@dataclass(frozen=True)
class Moment:
    bytes_stored: int
    time: float  # on the clock of files


class Storage:
    def __init__(
        self,
        program: Writer,
        named: NamedFiles,
        *,
        temporary: Path | None = None,
        dialog_files: Collection[str] = (),
    ) -> None:
        """`temporary` is deleted with the desktop. `dialog_files` are the names of what file dialogs remember."""
        self._program, self._named = program, named
        self._temporary, self._dialog_files = temporary, tuple(dialog_files)
        self._opened: set[Path] = set()  # at any look, since it may have closed them or ended by the next

    def now(self) -> Moment:
        return Moment(self._program.bytes_stored(), time.time())

    def has_changed_since(self, moment: Moment) -> bool:
        """A file that the job did not name counts only if the application has written, since anyone may change it."""
        self._opened.update(self._program.open_files())

        def has_changed(path: Path) -> bool:
            with suppress(OSError):
                is_lost = self._temporary is not None and path.is_relative_to(self._temporary)
                # A file from a machine with another clock may be dated ahead, and would always seem to have changed.
                return moment.time <= path.stat().st_mtime <= time.time() + _ROUNDING and not is_lost
            return False

        named = self._named.paths()
        files = (each for each in versions_of(named) if each in named or self._may_be_a_result(each))
        # A file system in memory is left out of a process's count, so these do not depend on that.
        if any(map(has_changed, (*files, *self._inside(filter(Path.is_dir, named))))):
            return True
        has_written = self._program.bytes_stored() > moment.bytes_stored
        return has_written and any(map(has_changed, self._unnamed_files()))

    def _unnamed_files(self) -> Iterator[Path]:
        own = {Path(each.path) for each in psutil.Process().open_files()}  # such as Refrain's redirected output
        opened = (each for each in self._opened if not any(map(_INCIDENTAL_FOLDER.fullmatch, each.parent.parts)))
        beside = (each for folder in self._named.folders() for each in _listed(folder))
        files = (*opened, *beside, *self._inside(self._named.data_folders()))
        return (each for each in files if each not in own and self._may_be_a_result(each) and each.is_file())

    def _inside(self, folders: Iterable[Path]) -> Iterator[Path]:
        for folder in folders:
            yield from islice(_walk(folder, self._may_be_a_result), _MOST_FILES)

    def _may_be_a_result(self, path: Path) -> bool:
        name = path.name
        return not (
            _INCIDENTAL_FILE.search(name) or _INCIDENTAL_FOLDER.fullmatch(name) or name.startswith(self._dialog_files)
        )


def _walk(folder: Path, is_wanted: Callable[[Path], bool]) -> Iterator[Path]:
    """Yields the folder and what is in it, the nearest first. A folder's time tells of a file that has left it."""
    waiting = deque([folder])
    while waiting:
        yield (path := waiting.popleft())
        if path is folder or not path.is_symlink():
            waiting.extend(filter(is_wanted, _listed(path)))


def _listed(folder: Path) -> list[Path]:
    with suppress(OSError):
        return list(islice(folder.iterdir(), _MOST_FILES))
    return []
