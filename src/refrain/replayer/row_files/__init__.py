"""Reads a batch's rows from a CSV, spreadsheet or JSON file. A file that could be read in two ways is refused."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from refrain.replayer.row_files.columns import WantedColumns
from refrain.replayer.row_files.decoding import decode
from refrain.replayer.row_files.delimited import read_delimited
from refrain.replayer.row_files.model import MAX_BYTES, FileRow, FileRows, RowSource, invalid, too_large
from refrain.replayer.row_files.objects import looks_like_json, read_objects
from refrain.replayer.row_files.workbook import looks_like_workbook, read_workbook

__all__ = ["FileRow", "FileRows", "RowSource", "read_rows"]


def read_rows(path: Path, needed: Sequence[str], optional: Sequence[str], source: RowSource | None = None) -> FileRows:
    """Reads the named columns. An empty cell gives "" in a needed column, and is left out in an optional one.

    Messages name the file by its path, unless `source` says otherwise.
    """
    source = source or RowSource(str(path))
    only_optional = tuple(name for name in dict.fromkeys(optional) if name not in needed)
    wanted = WantedColumns(tuple(dict.fromkeys(needed)), only_optional)
    content = _content(path, source)
    if looks_like_workbook(content):
        found = read_workbook(source, content, wanted)
    else:
        text, notices = decode(source, content, wanted.names)
        read = read_objects if looks_like_json(text, path.suffix) else read_delimited
        found = read(source, text, wanted)
        found = FileRows(found.rows, (*notices, *found.notices))
    if not found.rows:
        raise invalid(source, "It has no rows.", "Put the column names first, and then one row for each run.")
    return found


def _content(path: Path, source: RowSource) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise invalid(source, f"{error.strerror}.", "Name a CSV, TSV, xlsx or JSON file that you can read.") from None
    if len(content) > MAX_BYTES:
        raise too_large(source)
    return content
