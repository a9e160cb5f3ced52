"""Reads a word processor's document, or one of its tables, whole. The tree has only the part that is in view."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import groupby

from refrain.lexicon.text import squeeze
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Paragraph
from refrain.surfaces.desktop.node import State
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.protocol import NotActionable
from refrain.surfaces.table import Table

_READING_TIME = 60.0  # seconds more than the step has
_CELL = re.compile(r"[A-Za-z]+([0-9]+)")
_PAGE = re.compile(r"-[0-9]+$")  # ends the name of each part of a table


async def document_text(app: App, document: Widget) -> str:
    """Gives the body, with a line for each paragraph. Headers, footers, notes and frames are not part of it."""
    in_body = (each for each in document.children if each.node.role in ("text", "heading", "table"))
    return "\n".join(each.text for each in await _paragraphs_around(app, next(in_body, None)))


async def document_table(app: App, table: Widget) -> Table:
    return table_in(await _paragraphs_around(app, table), table.node.name)


def table_in(paragraphs: Sequence[Paragraph], name: str) -> Table:
    """Joins the parts of a table from all its pages. Its first row has the headings."""
    own = [at for at, each in enumerate(paragraphs) if each.table and _PAGE.sub("", each.table) == _PAGE.sub("", name)]
    rows: dict[str, dict[str, str]] = {}
    for (_, cell), inside in groupby((paragraphs[at] for at in own), lambda each: (each.table, each.cell)):
        place, text = _CELL.fullmatch(cell), " ".join(each.text for each in inside)
        row = rows.setdefault(place[1] if place else "", {})
        if row.get(cell) != text:  # a row of headings may come again on each page, and a cell may go on there
            row[cell] = f"{row.get(cell, '')} {text}"
    is_plain = own and own[-1] - own[0] + 1 == len(own) and "" not in rows
    if not is_plain or len(set(map(len, rows.values()))) > 1:
        raise NotActionable("it has merged or split cells, or another table inside; use `get text`", final=True)
    headings, *records = (tuple(map(squeeze, row.values())) for row in rows.values())
    return Table(headings, tuple(records))


async def _paragraphs_around(app: App, holder: Widget | None) -> list[Paragraph]:
    assert app.desktop.documents
    start = next((each for each in holder.walk() if State.PARAGRAPH in each.node.states), None) if holder else None
    async with app.time_limit(_READING_TIME, "the reading of the document"):
        paragraphs = await app.desktop.documents.paragraphs(start.node) if start else None
    if paragraphs is None:
        raise NotActionable("not all of its text can be read")
    return paragraphs
