"""Finds the header among the lines of a text file or a sheet, and makes rows of the lines under it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from refrain.lexicon.text import fold, shorten, tidy
from refrain.replayer.row_files.columns import WantedColumns, normalised
from refrain.replayer.row_files.model import (
    MAX_ROWS,
    Cell,
    FileRow,
    FileRows,
    RowSource,
    Unusable,
    invalid,
    too_many_rows,
)

HEADER_WITHIN = 50  # lines that are not empty
RETYPE_AS_TEXT = "Format the column as Text, and enter or import the values again."
MEND_FORMULA = "Mend the formula, or type the value in."
_ERROR = re.compile(r"#(?:N/A|NAME\?|(?:DIV/0|VALUE|REF|NUM|NULL|SPILL|CALC|WERT|BEZUG)!|NV|#{4,})|Err:5\d\d")
_ROUNDED = re.compile(r"-?\d(?:[.,]\d+)?E\+(?:1[1-9]|[2-9]\d)")  # Excel shortens numbers of twelve digits or more
_UNIT = re.compile(r"[$€£¥￥%元]|[(\[（][^\d\s]{1,12}[)\]）]")
_TOTALS = {"total", "totals", "grand total", "合计", "总计", "合計", "總計"}


@dataclass(frozen=True)
class GridLine:
    number: int
    cells: Sequence[Cell]

    @property
    def texts(self) -> list[str]:
        return [cell if isinstance(cell, str) else "" for cell in self.cells]

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


def find_header(lines: Sequence[GridLine], wanted: WantedColumns) -> GridLine:
    """Picks the first line with the most wanted names. A line of one cell loses a tie, as it may be a title."""
    top = lines[:HEADER_WITHIN]
    best = max(top, key=lambda line: (wanted.fit(line.texts), line.filled > 1))
    return best if any(wanted.fit(best.texts)) else max(top, key=lambda line: line.filled)


def rows_under(
    source: RowSource,
    header: GridLine,
    lines: Iterable[GridLine],
    wanted: WantedColumns,
    check: Callable[[GridLine], None] | None = None,
) -> FileRows:
    """Makes rows of `lines`, which are all non-empty lines, with the header. `check` may raise to refuse a row."""
    where, headers = source.at(header.number), header.texts
    if not wanted.met_by(headers):
        raise wanted.missing(headers, source, header.number)
    places = wanted.places(headers, where)
    unnamed = {index for index, text in enumerate(headers) if not text}
    extra = {index: text for index, text in enumerate(headers) if text and index not in places.values()}
    rows: list[FileRow] = []
    notices: list[str] = []
    last = header
    for line in lines:
        if line.number < header.number and not notices:
            notices.append(f"{where}: This is the header. What is above it is skipped.")
        if line.number <= header.number:
            continue
        if header.filled > 1 and line.cells == header.cells:
            notices.append(f"{source.at(line.number)}: Skipped, as it repeats the header.")
            continue
        if check:
            check(line)
        if len(rows) == MAX_ROWS:
            raise too_many_rows(source.at(line.number))
        cells = {name: _trusted(line.cells[index]) for name, index in places.items()}
        _refuse_heading(source, line, cells, is_first=not rows)
        rows.append(wanted.row(source, line.number, cells))
        extra |= {index: f"column {index + 1}" for index in unnamed if any(line.cells[index : index + 1])}
        last = line
    if len(rows) > 1:
        _refuse_sum(source, last)
    return FileRows(tuple(rows), (*notices, *wanted.ignoring([extra[index] for index in sorted(extra)], places, where)))


def _refuse_heading(source: RowSource, line: GridLine, cells: dict[str, Cell], *, is_first: bool) -> None:
    """Raises if the line describes the columns instead of holding values."""
    if cells and all(isinstance(cell, str) and normalised(cell) == normalised(name) for name, cell in cells.items()):
        raise invalid(source.at(line.number), "This looks like a second header.", "Keep one table in the file.")
    if is_first and any(line.texts) and all(_UNIT.fullmatch(text) for text in line.texts if text):
        raise invalid(source.at(line.number), "This looks like a row of units.", "Remove it.")


def _refuse_sum(source: RowSource, last: GridLine) -> None:
    label = next(filter(None, last.texts), "")
    if fold(tidy(label)) in _TOTALS:
        hint = "Remove it. If it is a row to run, move it up."
        raise invalid(source.at(last.number), f'The last row starts with "{label}", so it may be a sum.', hint)


def _trusted(cell: Cell) -> Cell:
    """Marks a text as unusable if it is a spreadsheet's error, or a number that a spreadsheet has rounded."""
    if isinstance(cell, str) and _ERROR.fullmatch(cell):
        return Unusable(f"is the spreadsheet error {shorten(cell, 12)}", MEND_FORMULA)
    if isinstance(cell, str) and _ROUNDED.fullmatch(cell):
        return Unusable(f"is {cell}, a long number whose last digits a spreadsheet has dropped", RETYPE_AS_TEXT)
    return cell
