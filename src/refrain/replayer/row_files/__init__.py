"""A batch's rows, from a file as people really save it. What could be read two ways is refused."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from refrain.replayer.row_files.columns import WantedColumns
from refrain.replayer.row_files.decoding import decode
from refrain.replayer.row_files.delimited import read_delimited
from refrain.replayer.row_files.model import MAX_BYTES, FileRow, FileRows, invalid, too_large
from refrain.replayer.row_files.objects import looks_like_json, read_objects
from refrain.replayer.row_files.workbook import looks_like_workbook, read_workbook

__all__ = ["FileRow", "FileRows", "read_rows"]


def read_rows(path: Path, needed: Sequence[str], optional: Sequence[str]) -> FileRows:
    """An empty cell is "" under a needed name, and left out under an optional one."""
    wanted = WantedColumns(
        tuple(dict.fromkeys(needed)), tuple(name for name in dict.fromkeys(optional) if name not in needed)
    )
    content = _content(path)
    if looks_like_workbook(content):
        found = read_workbook(str(path), content, wanted)
    else:
        text, notices = decode(str(path), content, wanted.names)
        read = read_objects if looks_like_json(text, path.suffix) else read_delimited
        found = read(str(path), text, wanted)
        found = FileRows(found.rows, (*notices, *found.notices))
    if not found.rows:
        raise invalid(f"{path}", "It has no rows.", "Put the column names first, and then one row for each run.")
    return found


def _content(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise invalid(
            f"{path}", f"{error.strerror}.", "Name a CSV, TSV, xlsx or JSON file that you can read."
        ) from None
    if len(content) > MAX_BYTES:
        raise too_large(str(path))
    return content
