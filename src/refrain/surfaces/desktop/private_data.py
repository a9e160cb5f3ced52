"""Notices a job that is saved in a virtual desktop's own folders, which are deleted when that desktop ends.

The folders cannot simply be the user's. An application that Refrain has ended would offer to recover its documents
from there at its next start. Those copies are no loss, so a job that has changed a file elsewhere is left alone.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.desktop.named_files import NamedFiles

DATA, SETTINGS = "XDG_DATA_HOME", "XDG_CONFIG_HOME"
_USUAL = {DATA: ".local/share", SETTINGS: ".config"}
_SHORTEST = 4  # characters; a shorter text may turn up in a file by chance
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,5}\b")


class PrivateData:
    def __init__(self, variables: Mapping[str, str], named_files: NamedFiles, dialog_files: Iterable[str]) -> None:
        """`dialog_files` are the names of the files in which file dialogs remember things."""
        self._folders = {variable: Path(variables[variable]) for variable in _USUAL}
        self._named_files, self._dialog_files = named_files, tuple(dialog_files)
        self._entered: set[str] = set()
        self._before: Counter[tuple[Path, str]] | None = None
        self._at_first: dict[Path, int] | None = None  # before the first write
        self._title = ""

    def note_entered(self, texts: Iterable[str]) -> None:
        self._entered.update(text for text in texts if len(text) >= _SHORTEST)

    def begin_write(self) -> None:
        self._before = self._copies()
        self._at_first = self._fingerprints() if self._at_first is None else self._at_first

    def check_write(self, title: str) -> None:
        """Raises at once if the write has put an entered text into the data. `title` is that of the main window."""
        before, self._before, self._title = self._before, None, title or self._title
        if before is not None and not self._has_a_file():
            for file, _ in self._copies() - before:
                raise self._lost(file)

    def check_job(self, *variables: str) -> None:
        """Raises if anything at all has changed in these folders, for a job that has no other result to show."""
        if self._at_first is None or self._has_a_file():
            return
        changed = self._changed()
        if any(file.name.startswith(self._dialog_files) for file in changed):
            return
        for file in changed:
            if any(file.is_relative_to(self._folders[each]) for each in variables):
                raise self._lost(file)

    def check_entries(self) -> None:
        """Raises if a file of settings that the job has changed holds an entered text."""
        if not self._has_a_file():
            self._check_entries_in(SETTINGS, self._entered)

    def check_job_with_a_file(self) -> None:
        """Raises for a job that has a file, as an import does, yet was seen to change nothing but these folders."""
        named = self._named_files.existing()
        if self._named_files.has_an_address or not self._has_a_file():
            return
        has_another = _FILE_NAME.search(self._title) and not any(each.name in self._title for each in named)
        for file in () if has_another else self._changed():  # a file that only the title names may be anywhere
            if file.is_relative_to(self._folders[DATA]) and not file.name.startswith(self._dialog_files):
                raise self._lost(file)
        self._check_entries_in(DATA, {text for text in self._entered if not _FILE_NAME.search(text)})

    def _check_entries_in(self, variable: str, texts: set[str]) -> None:
        changed = self._changed()
        for file, content in self._files(variable):
            is_new = file in changed and not file.name.startswith(self._dialog_files)
            if is_new and any(text.encode(errors="ignore") in content for text in texts):
                raise self._lost(file)

    def _changed(self) -> list[Path]:
        if (then := self._at_first) is None:
            return []
        now = self._fingerprints()
        return sorted(file for file in {*now, *then} if now.get(file) != then.get(file))

    def _has_a_file(self) -> bool:
        """An address in the command counts too, as a place where the work can go."""
        named = self._named_files
        return bool(named.has_an_address or named.existing() or _FILE_NAME.search(self._title))

    def _lost(self, file: Path) -> RefrainError:
        name = next(file.relative_to(each) for each in self._folders.values() if file.is_relative_to(each))
        message = f"The application saved this in {name} of the virtual desktop, which is deleted when that ends."
        lasting = " ".join(f"{each}={Path.home() / folder}" for each, folder in _USUAL.items())
        hint = f"Give it folders that last: start it as `env {lasting} PROGRAM`."
        return RefrainError(Code.EXPECTATION_FAILED, message, hint, delivered=Delivered.YES)

    def _copies(self) -> Counter[tuple[Path, str]]:
        """Counts each entered text in each file of the data."""
        counts: Counter[tuple[Path, str]] = Counter()
        for file, content in self._files(DATA) if self._entered else ():
            if not file.name.startswith(self._dialog_files):
                counts.update({(file, text): content.count(text.encode(errors="ignore")) for text in self._entered})
        return counts

    def _fingerprints(self) -> dict[Path, int]:
        return {file: hash(content) for variable in self._folders for file, content in self._files(variable)}

    def _files(self, variable: str) -> Iterator[tuple[Path, bytes]]:
        for file in self._folders[variable].rglob("*"):
            with suppress(OSError):  # the application may be replacing it
                if file.is_file():
                    yield file, file.read_bytes()
