"""What several applications need: an installation from PyPI, a look into SQLite, and files to upload."""

from __future__ import annotations

import shlex
import sqlite3
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

from bench.field.job import shell

SITES = Path(__file__).resolve().parent / "sites"  # seeds and programs that run inside an application's installation


def pypi(home: Path, *requirements: str) -> None:
    """Installs into a virtual environment, `home/venv`."""
    shell(f"{shlex.quote(sys.executable)} -m venv venv", home)
    shell(f"venv/bin/pip install --quiet --no-compile {shlex.join(requirements)}", home)


def rows(database: Path, query: str, *values: object) -> list[tuple[Any, ...]]:
    with closing(sqlite3.connect(f"{database.as_uri()}?mode=ro", uri=True, timeout=30)) as connection:
        return connection.execute(query, values).fetchall()


def column(database: Path, query: str, *values: object) -> list[Any]:
    return [row[0] for row in rows(database, query, *values)]


def write_files(folder: Path, *names: str) -> None:
    """Writes text files that each have their own content."""
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).write_text(f"This is {name}.\n", encoding="utf-8")


def unix_lines(text: str) -> str:
    """A browser sends a text area's line breaks as CR LF."""
    return text.replace("\r\n", "\n")
