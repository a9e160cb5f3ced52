"""From lines of cells, a text file's or a sheet's, to rows: finding the header, and what lies under it."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from refrain.lexicon.text import fold, shorten, tidy
from refrain.replayer.row_files.columns import WantedColumns, normalised
from refrain.replayer.row_files.model import MAX_ROWS, Cell, FileRow, FileRows, Unusable, invalid, too_many_rows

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
    """The first line with the most of the wanted names. A line of one cell gives way, as it may be a title."""
    top = lines[:HEADER_WITHIN]
    best = max(top, key=lambda line: (wanted.fit(line.texts), line.filled > 1))
    return best if any(wanted.fit(best.texts)) else max(top, key=lambda line: line.filled)


def rows_under(
    file: str,
    header: GridLine,
    lines: Iterable[GridLine],
    wanted: WantedColumns,
    check: Callable[[GridLine], None] | None = None,
) -> FileRows:
    """`lines` are all those that are not empty, the header too. `check` may refuse one that is a row."""
    where, headers = f"{file}:{header.number}", header.texts
    if not wanted.met_by(headers):
        raise wanted.missing(headers, where)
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
            notices.append(f"{file}:{line.number}: Skipped, as it repeats the header.")
            continue
        if check:
            check(line)
        if len(rows) == MAX_ROWS:
            raise too_many_rows(f"{file}:{line.number}")
        cells = {name: _trusted(line.cells[index]) for name, index in places.items()}
        if cells and all(
            isinstance(cell, str) and normalised(cell) == normalised(name) for name, cell in cells.items()
        ):
            raise invalid(f"{file}:{line.number}", "This looks like a second header.", "Keep one table in the file.")
        if not rows and any(line.texts) and all(_UNIT.fullmatch(text) for text in line.texts if text):
            raise invalid(f"{file}:{line.number}", "This looks like a row of units.", "Remove it.")
        rows.append(wanted.row(file, line.number, cells))
        extra |= {index: f"column {index + 1}" for index in unnamed if any(line.cells[index : index + 1])}
        last = line
    if rows[1:] and fold(tidy(label := next(filter(None, last.texts), ""))) in _TOTALS:
        hint = "Remove it. If it is a row to run, move it up."
        raise invalid(f"{file}:{last.number}", f'The last row starts with "{label}", so it may be a sum.', hint)
    return FileRows(tuple(rows), (*notices, *wanted.ignoring([extra[index] for index in sorted(extra)], places, where)))


def _trusted(cell: Cell) -> Cell:
    if isinstance(cell, str) and _ERROR.fullmatch(cell):
        return Unusable(f"is the spreadsheet error {shorten(cell, 12)}", MEND_FORMULA)
    if isinstance(cell, str) and _ROUNDED.fullmatch(cell):
        return Unusable(f"is {cell}, a long number whose last digits a spreadsheet has dropped", RETYPE_AS_TEXT)
    return cell
