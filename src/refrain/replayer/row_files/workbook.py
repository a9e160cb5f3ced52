"""Reads rows from a spreadsheet, out of the one sheet that has the wanted columns."""

from __future__ import annotations

import io
from dataclasses import dataclass
from zipfile import ZipFile

from refrain.errors import RefrainError
from refrain.replayer.row_files.cells import as_text
from refrain.replayer.row_files.columns import WantedColumns, quoted
from refrain.replayer.row_files.grid import GridLine, find_header, rows_under
from refrain.replayer.row_files.model import MAX_BYTES, Cell, FileRows, RowSource, Unusable, invalid, listed, too_large
from refrain.replayer.row_files.xlsx import SheetDetails, details_by_sheet

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_MAX_CELLS = 10_000_000  # calamine holds a sheet's whole rectangle, empty or not
_MERGED = Unusable("is in a cell merged with the row above", "Unmerge the cells, and give each row its own value.")


@dataclass(frozen=True)
class _Sheet:
    name: str
    visible: bool
    lines: list[GridLine]
    details: SheetDetails | None  # only xlsx has them


def looks_like_workbook(content: bytes) -> bool:
    return content.startswith((_ZIP, _OLE))


def read_workbook(source: RowSource, content: bytes, wanted: WantedColumns) -> FileRows:
    try:
        sheets = _sheets(source, content)
    except (RefrainError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # a panic in calamine is no Exception
        hint = "Open it in a spreadsheet, and save it as xlsx or CSV, with no password."
        raise invalid(source, f"It cannot be read as a workbook ({error}).", hint) from None
    shown = [(sheet, find_header(sheet.lines, wanted)) for sheet in sheets if sheet.visible]
    if not shown:
        return FileRows((), ())
    fitting = [(sheet, head) for sheet, head in shown if wanted.met_by(head.texts) and head is not sheet.lines[-1]]
    if fitting[1:]:
        names = quoted(sheet.name for sheet, _ in fitting)
        raise invalid(
            source, f"More than one sheet has the columns: {names}.", "Save the one to run as a file of its own."
        )
    sheet, header = fitting[0] if fitting else max(shown, key=lambda pair: wanted.fit(pair[1].texts))
    found = rows_under(source, header, sheet.lines, wanted)
    notices = [*found.notices, *_remarks(source, sheet, header, wanted, found)]
    if others := [other.name for other in sheets if other is not sheet]:
        notices.append(f'{source}: Read the sheet "{sheet.name}", and not {quoted(others)}.')
    return FileRows(found.rows, tuple(notices))


def _remarks(source: RowSource, sheet: _Sheet, header: GridLine, wanted: WantedColumns, found: FileRows) -> list[str]:
    if not (details := sheet.details):
        return [
            f"{source}: Only in xlsx can Refrain see hidden rows, error cells and zeros that a format adds. "
            "If there may be any, save it as xlsx."
        ]
    remarks = []
    if hidden := [str(row.line) for row in found.rows if row.line - 1 in details.hidden]:
        remarks.append(f"{source}: Rows that are hidden or filtered out are run too: {listed(hidden)}.")
    for name, x in wanted.places(header.texts, source.name).items():
        percentages = (row for row in found.rows if "%" in details.formats.get((row.line - 1, x), ""))
        if row := next(percentages, None):
            remarks.append(
                f'{source.at(row.line)}: "{name}" is shown as a percentage, and read as {row.values.get(name)}.'
            )
    return remarks


def _sheets(source: RowSource, content: bytes) -> list[_Sheet]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    details = _checked_details(source, content) if content.startswith(_ZIP) else {}
    sheets = []
    with CalamineWorkbook.from_filelike(io.BytesIO(content)) as book:
        for about in book.sheets_metadata:
            if about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet, own = book.get_sheet_by_name(about.name), details.get(about.name) or SheetDetails()
            cells = [
                [as_text(value, own.formats.get((y, x), "")) for x, value in enumerate(row)]
                for y, row in enumerate(sheet.to_python(skip_empty_area=False))
            ]
            if lines := _lines(cells, own, sheet.merged_cell_ranges or []):
                sheets.append(
                    _Sheet(about.name, about.visible == SheetVisibleEnum.Visible, lines, details.get(about.name))
                )
    return sheets


def _checked_details(source: RowSource, content: bytes) -> dict[str, SheetDetails]:
    with ZipFile(io.BytesIO(content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > MAX_BYTES:
            raise too_large(source)
        details = details_by_sheet(archive) if "xl/workbook.xml" in archive.namelist() else {}
    for name, own in details.items():
        if own.height * own.width > _MAX_CELLS:
            message = f'The sheet "{name}" spreads over {own.height:,} rows and {own.width:,} columns.'
            raise invalid(source, message, "Delete the stray cells, or copy the table to a new file.")
    return details


def _lines(
    cells: list[list[Cell]], details: SheetDetails, merged: list[tuple[tuple[int, int], tuple[int, int]]]
) -> list[GridLine]:
    width = max([details.width, *map(len, cells)])
    cells = [row + [""] * (width - len(row)) for row in [*cells, *[[]] * (details.height - len(cells))]]
    for (y, x), unusable in details.unusable.items():
        cells[y][x] = unusable
    # Whether a merged amount is each row's or shared between them cannot be known.
    for (top, x), (bottom, _) in merged:
        for row in cells[top + 1 : bottom + 1]:
            if x < width and cells[top][x] and any(row):
                row[x] = _MERGED
    return [GridLine(number, row) for number, row in enumerate(cells, 1) if any(row)]
