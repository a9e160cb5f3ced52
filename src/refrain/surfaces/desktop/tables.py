"""Reads all rows of a table or a list, or raises. A part of one is never returned."""

from __future__ import annotations

from refrain.lexicon.text import squeeze
from refrain.surfaces.desktop import elements
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.long_lists import parts_of
from refrain.surfaces.desktop.node import State
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.protocol import NotActionable
from refrain.surfaces.table import Table

Rows = dict[int, dict[int, str]]  # the texts, by the numbers of their row and their column


async def read_table(app: App, holder: Widget, limit: int) -> Table:
    count = holder.node.row_count
    if count > limit:
        raise NotActionable(f"it has more than {limit:,} rows", final=True)
    parts = await _all_parts(app, holder) if State.PARTIAL in holder.node.states else [holder]
    rows = {number: cells for part in parts for number, cells in rows_of(part).items()}
    if len(rows) > limit:
        raise NotActionable(f"it has more than {limit:,} rows", final=True)
    if any(State.INCOMPLETE in each.states for part in (holder, *parts) for each in part.node.walk()):
        raise NotActionable("its toolkit does not report all of its rows; export them from the application", final=True)
    if any(part.node.row_count != count for part in parts):
        raise NotActionable("it changed as it was read")
    if not rows and _holds_other_things(holder):
        raise NotActionable("it does not say what its rows and columns are", final=True)
    if len(rows) < count:
        raise NotActionable(f"only {len(rows):,} of its {count:,} rows could be read", final=True)
    unused = {each.node.index for part in parts for each in part.children if State.PLACEHOLDER in each.node.states}
    columns = elements.columns_of(holder)
    numbers = sorted({*columns, *(number for row in rows.values() for number in row)})
    names = tuple(columns.get(number) or f"column {at}" for at, number in enumerate(numbers, 1))
    return Table(names, tuple(tuple(rows[at].get(each, "") for each in numbers) for at in sorted(rows.keys() - unused)))


def rows_of(holder: Widget) -> Rows:
    def cells(item: Widget) -> dict[int, str]:
        if item.node.role != "row":
            return {0: elements.name_of(item)}
        return {cell.node.index: _cell_text(cell) for cell in item.children}

    items = elements.items_of(holder)
    is_nested = any(each.parent and each.parent.node.role == "treeitem" for each in items)  # each branch counts anew
    return {at if is_nested else item.node.index: cells(item) for at, item in enumerate(items)}


async def _all_parts(app: App, holder: Widget) -> list[Widget]:
    parts: list[Widget] = []
    try:
        async for tree in parts_of(app, holder):
            if not (part := tree.by_key.get(holder.node.key)):
                raise NotActionable("it went away as it was read")
            parts.append(part)
    finally:
        app.access.reset_rows()
    return parts or [holder]


def _holds_other_things(holder: Widget) -> bool:
    """Says whether it has named children with children of their own, as rows have, that are not known as rows."""
    others = (each for each in holder.children if each.node.role in ("generic", "group", "cell"))
    return any(each.node.name and any(inner.node.role != "columnheader" for inner in each.children) for each in others)


def _cell_text(cell: Widget) -> str:
    checked = elements.state_of(cell).checked
    return squeeze(elements.text_of(cell)) or ("" if checked is None else str(checked).lower())
