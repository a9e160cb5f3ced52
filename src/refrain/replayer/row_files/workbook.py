"""Spreadsheet files. The rows are on the one sheet that has the wanted columns."""

from __future__ import annotations

import io
from dataclasses import dataclass
from zipfile import ZipFile

from refrain.errors import RefrainError
from refrain.replayer.row_files.cells import as_text
from refrain.replayer.row_files.columns import Wanted, quoted
from refrain.replayer.row_files.grid import Line, find_header, rows_under
from refrain.replayer.row_files.model import MAX_BYTES, Cell, Rows, Unusable, listed, too_large, wrong
from refrain.replayer.row_files.xlsx import Marks, marks_by_sheet

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_CELLS = 10_000_000  # calamine holds a sheet's whole rectangle, empty or not
_MERGED = Unusable("is in a cell merged with the row above", "Unmerge the cells, and give each row its own value.")


@dataclass(frozen=True)
class _Sheet:
    name: str
    visible: bool
    lines: list[Line]
    marks: Marks | None  # only xlsx has them


def looks_like_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def read_workbook(file: str, content: bytes, wanted: Wanted) -> Rows:
    try:
        sheets = _sheets(file, content)
    except (RefrainError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        hint = "Open it in a spreadsheet, and save it as xlsx or CSV, with no password."
        raise wrong(file, f"It cannot be read as a workbook ({error}).", hint) from None
    shown = [(sheet, find_header(sheet.lines, wanted)) for sheet in sheets if sheet.visible]
    if not shown:
        return Rows((), ())
    fitting = [(sheet, head) for sheet, head in shown if wanted.met_by(head.texts) and head is not sheet.lines[-1]]
    if fitting[1:]:
        names = quoted(sheet.name for sheet, _ in fitting)
        raise wrong(file, f"More than one sheet has the columns: {names}.", "Save the one to run as a file of its own.")
    sheet, header = fitting[0] if fitting else max(shown, key=lambda pair: wanted.fit(pair[1].texts))
    found = rows_under(file, header, sheet.lines, wanted)
    notices = [*found.notices, *_remarks(file, sheet, header, wanted, found)]
    if others := [other.name for other in sheets if other is not sheet]:
        notices.append(f'{file}: Read the sheet "{sheet.name}", and not {quoted(others)}.')
    return Rows(found.rows, tuple(notices))


def _remarks(file: str, sheet: _Sheet, header: Line, wanted: Wanted, found: Rows) -> list[str]:
    if not (marks := sheet.marks):
        return [
            f"{file}: Only in xlsx can Refrain see hidden rows, error cells and zeros that a format adds. "
            "If there may be any, save it as xlsx."
        ]
    remarks = []
    if hidden := [str(row.line) for row in found.rows if row.line - 1 in marks.hidden]:
        remarks.append(f"{file}: Rows that are hidden or filtered out are run too: {listed(hidden)}.")
    for name, x in wanted.places(header.texts, file).items():
        percentages = (row for row in found.rows if "%" in marks.formats.get((row.line - 1, x), ""))
        if row := next(percentages, None):
            remarks.append(f'{file}:{row.line}: "{name}" is shown as a percentage, and read as {row.values.get(name)}.')
    return remarks


def _sheets(file: str, content: bytes) -> list[_Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    marks = _checked_marks(file, content) if content.startswith(_ZIP) else {}
    sheets = []
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet, own = book.get_sheet_by_name(about.name), marks.get(about.name) or Marks()
            cells = [
                [as_text(value, own.formats.get((y, x), "")) for x, value in enumerate(row)]
                for y, row in enumerate(sheet.to_python(skip_empty_area=False))
            ]
            if lines := _lines(cells, own, sheet.merged_cell_ranges or []):
                sheets.append(
                    _Sheet(about.name, about.visible == SheetVisibleEnum.Visible, lines, marks.get(about.name))
                )
    return sheets


def _checked_marks(file: str, content: bytes) -> dict[str, Marks]:
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise too_large(file)
        marks = marks_by_sheet(archive) if "xl/workbook.xml" in archive.namelist() else {}
    for name, own in marks.items():
        if own.height * own.width > _MAX_CELLS:
            message = f'The sheet "{name}" spreads over {own.height:,} rows and {own.width:,} columns.'
            raise wrong(file, message, "Delete the stray cells, or copy the table to a new file.")
    return marks


def _lines(cells: list[list[Cell]], marks: Marks, merged: list[tuple[tuple[int, int], tuple[int, int]]]) -> list[Line]:
    width = max([marks.width, *map(len, cells)])
    cells = [row + [""] * (width - len(row)) for row in [*cells, *[[]] * (marks.height - len(cells))]]
    for (y, x), unusable in marks.unusable.items():
        cells[y][x] = unusable
    # Whether a merged amount is each row's or shared between them cannot be known.
    for (top, x), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:
            if x < width and cells[top][x] and any(row):
                row[x] = _MERGED
    return [Line(number, row) for number, row in enumerate(cells, 1) if any(row)]
