"""Matches a file's column headers to the names that a flow wants."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from refrain.errors import RefrainError
from refrain.lexicon.text import fold, shorten, tidy
from refrain.replayer.row_files.model import Cell, FileRow, RowSource, Unusable, invalid, listed


def normalised(header: str) -> str:
    """Drops case, width, spaces, underscores and hyphens. Other marks can matter: "order #" is not "order"."""
    return re.sub(r"[\s_-]+", "", fold(tidy(header))) or header.strip()


def quoted(headers: Iterable[str]) -> str:
    return listed([f'"{shorten(header, 40)}"' for header in headers])


@dataclass(frozen=True)
class WantedColumns:
    needed: tuple[str, ...]
    optional: tuple[str, ...]

    @cached_property
    def names(self) -> tuple[str, ...]:
        return self.needed + self.optional

    def fit(self, headers: Iterable[str]) -> tuple[int, int]:
        """Counts how many of the needed names, and how many of the optional ones, are among the headers."""
        there = set(map(normalised, headers))
        return sum(normalised(name) in there for name in self.needed), sum(
            normalised(name) in there for name in self.optional
        )

    def met_by(self, headers: Iterable[str]) -> bool:
        fit = self.fit(headers)
        return fit[0] == len(self.needed) and (any(fit) or not self.names)

    def places(self, headers: Sequence[str], where: str) -> dict[str, int]:
        """Gives the index of the column for each name that has one."""
        places: dict[str, int] = {}
        for name in self.names:
            found = [index for index, header in enumerate(headers) if normalised(header) == normalised(name)]
            if found[1:]:  # a header that spells another name exactly is that name's
                found = [index for index in found if headers[index] == name or headers[index] not in self.names]
            if found[1:]:
                both = quoted(headers[index] for index in found)
                raise invalid(
                    where, f'More than one column could be "{name}": {both}.', "Rename or remove all but one."
                )
            if found:
                places[name] = found[0]
        return places

    def missing(self, headers: Sequence[str], source: RowSource, line: int) -> RefrainError:
        """Words the error for headers that lack a needed column."""
        there = {normalised(header): header for header in headers if header}
        absent = [name for name in self.needed if normalised(name) not in there] or list(self.optional)
        guesses = [f'"{header}" for "{name}"' for name, header in self._near_misses(absent, there.values()).items()]
        hint = f"Did you mean {listed(guesses)}? {source.rename_column_hint}" if guesses else source.add_column_hint
        have = f"The columns are {quoted(there.values())}." if there else "Nothing is named there."
        return invalid(source.at(line), f"There is no column {quoted(absent)}. {have}", hint)

    def ignoring(self, extra: Sequence[str], found: Iterable[str], where: str) -> list[str]:
        """Words the notice for unused columns. One may be a misspelt optional name, whose default would then apply."""
        if not extra:
            return []
        absent = sorted(set(self.optional) - set(found))
        guesses = (f' Is "{header}" meant as "{name}"?' for name, header in self._near_misses(absent, extra).items())
        return [f"{where}: Ignored, as the flow has no use for them: {quoted(extra)}.{''.join(guesses)}"]

    def _near_misses(self, absent: Iterable[str], headers: Iterable[str]) -> dict[str, str]:
        taken = set(map(normalised, self.names))
        free = {normalised(header): header for header in headers if normalised(header) not in taken}
        close = {name: difflib.get_close_matches(normalised(name), free, n=1) for name in absent}
        return {name: free[matches[0]] for name, matches in close.items() if matches}

    def row(self, source: RowSource, line: int, cells: Mapping[str, Cell]) -> FileRow:
        values: dict[str, str] = {}
        for name, cell in cells.items():
            if isinstance(cell, Unusable):
                raise invalid(source.at(line), f'The value of "{name}" {cell.what}.', cell.hint)
            if cell or name in self.needed:
                values[name] = cell
        return FileRow(line, values, values)
