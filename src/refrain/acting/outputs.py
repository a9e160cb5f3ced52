"""Saves what a flow has read as CSV or JSON. A page's text stays text, even in a spreadsheet."""

from __future__ import annotations

import csv
import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from refrain.files import write_atomically
from refrain.surfaces.table import Table

MAX_ROWS = 100_000
MAX_PAGES = 1000
_PLAIN_NUMBER = re.compile(r"[+-]?\d[\d,]*(?:\.\d+)?%?")


class Records(list[dict[str, str]]):
    """A table's rows by column name. It knows its columns even when it has no rows."""

    def __init__(self, pages: Sequence[Table]) -> None:
        rows = [row for page in pages for row in page.rows]
        headers = pages[0].columns
        width = max(map(len, [headers, *rows]))
        named: dict[str, int] = {}
        for index in range(width):
            header = headers[index] if index < len(headers) else ""
            if header or any(row[index : index + 1] not in ((), ("",)) for row in rows):
                name = base = header or f"column {index + 1}"
                for copy in range(2, width + 2):
                    name = f"{base} {copy}" if name in named else name
                named[name] = index
        self.columns = list(named)
        super().__init__(
            {name: row[index] if index < len(row) else "" for name, index in named.items()} for row in rows
        )


def save(path: Path, value: Any) -> None:
    """Saves JSON or CSV, by the path's ending. The value is a table, or else one row of named values."""
    if path.suffix.lower() == ".json":
        write_atomically(path, json.dumps(value, ensure_ascii=False, indent=2, default=str).encode() + b"\n")
        return
    rows = value if isinstance(value, list) else [value]
    columns = value.columns if isinstance(value, Records) else list(dict.fromkeys(key for row in rows for key in row))
    text = io.StringIO()
    cells = ([_inert(str(row.get(column, ""))) for column in columns] for row in rows)
    csv.writer(text).writerows([map(_inert, columns), *cells])
    # The mark tells Excel that it is UTF-8; plain ASCII needs none, and other readers do better without it.
    write_atomically(path, text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig"))


def _inert(text: str) -> str:
    could_run = text[:1] in ("\t", "\r", "\n") or text.lstrip()[:1] in tuple("=+-@＝＋－＠")
    return f"'{text}" if could_run and not _PLAIN_NUMBER.fullmatch(text) else text
