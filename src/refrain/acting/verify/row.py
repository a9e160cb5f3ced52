"""Reads a whole row for a check that names only the row, be it a table's, a list's or a card."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.action import Locator
from refrain.flow.model import Target
from refrain.surfaces.protocol import Selector, Surface
from refrain.targeting.exact import key_cells


def lone_row(locator: Locator | None) -> str:
    """The row's key, if the locator says nothing else."""
    if isinstance(locator, Selector):
        return locator.row if locator == Selector(locator.written, row=locator.row) else ""
    return locator.target.row if locator and replace(locator.target, row="", seen="") == Target() else ""


async def row_texts(surface: Surface, key: str) -> list[str] | None:
    """What each row with this whole cell says, in one line. Gives None if there was too much to look through."""
    found = await surface.look_up(Selector(key, row=key, nth=-1), "expect")  # counting from the end gathers the most
    shown = [each for each in found.elements if "hidden" not in each.traits]
    if found.count > len(shown):
        return None
    members = [each for each in shown if key_cells(key, each)]
    rows: dict[tuple[str, ...], list[str]] = {}
    for each in [each for each in members if "behind" not in each.traits] or members:
        cells = tuple(cell.text for cell in each.cells if not cell.editable)
        said = rows.setdefault(cells, list(cells))
        if each.text not in said:  # a row's cells leave out its buttons
            said.append(each.text)
    # An outer list's item has the cells of all the items inside it.
    return [" ".join(said) for cells, said in rows.items() if not any(set(inner) < set(cells) for inner in rows)]
