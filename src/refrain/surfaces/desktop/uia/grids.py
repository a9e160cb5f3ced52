"""Builds a table's rows and cells from grid coordinates, since each framework nests them in its own way.

WinForms has every row in the tree, and makes each header, the rows' and the corner's too, a Header of its own. WPF
has only the rows that show, and HeaderItems. In both, a cell's name describes it, and only its value is its text.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from refrain.surfaces.desktop.node import AccessibleNode, Rect, State
from refrain.surfaces.desktop.uia.automation import CachedElement, key_of, walk

_HEADERS = (50034, 50035)  # Header and HeaderItem
_WINFORMS_EMPTY = "(null)"  # the value of an empty cell, in English


def with_rows(cached: CachedElement, table: AccessibleNode) -> AccessibleNode:
    nodes = {each.key: each for each in table.walk()}
    found: dict[int, tuple[CachedElement | None, list[CachedElement]]] = {}
    for cell, holder in _cells(cached, None):
        if key_of(cell) in nodes:
            found.setdefault(cell.properties["GridItemRow"], (holder, []))[1].append(cell)
    rows = []
    for number, (holder, cells) in sorted(found.items()):
        own = nodes.get(key_of(holder)) if holder else None
        row = _row(number, own, [_cell(each, nodes[key_of(each)]) for each in cells])
        is_placeholder = holder is not None and _is_for_a_new_record(holder, cells)
        rows.append(replace(row, states=row.states | {State.PLACEHOLDER}) if is_placeholder else row)
    count = cached.properties.get("GridRowCount", 0)
    table = replace(table, row_count=count)
    if not rows:
        return table
    headers = [nodes[key_of(each)] for each in _column_headers(cached) if key_of(each) in nodes]
    named = _over_their_columns(headers, rows)
    states = table.states | ({State.PARTIAL} if count > len(rows) else set())
    return replace(table, children=tuple([_row(-1, None, named), *rows] if named else rows), states=states)


def _cells(parent: CachedElement, holder: CachedElement | None) -> Iterator[tuple[CachedElement, CachedElement | None]]:
    for child in parent.children:
        if "GridItemRow" in child.properties and not _has_cells(child):
            yield child, holder
        else:
            yield from _cells(child, child)


def _has_cells(cached: CachedElement) -> bool:
    return any("GridItemRow" in child.properties for child in cached.children)


def _cell(cached: CachedElement, node: AccessibleNode) -> AccessibleNode:
    properties, text = cached.properties, node.name
    if "ValueValue" in properties:
        is_empty = properties.get("FrameworkId") == "WinForm" and node.value == _WINFORMS_EMPTY
        drawn = " ".join(each.value or each.name for each in node.children)  # a WPF template gives no value
        text = "" if is_empty else node.value or drawn.strip()
    role = node.role if node.role == "checkbox" else "cell"
    return replace(node, role=role, name=text, value="", index=properties.get("GridItemColumn", 0), children=())


def _is_for_a_new_record(row: CachedElement, cells: Sequence[CachedElement]) -> bool:
    """A WinForms row's value joins those of its cells, and a WPF cell has a value, except in that last, empty row."""
    values = [each.properties.get("ValueValue") for each in cells]
    if row.properties.get("FrameworkId") == "WinForm" and "ValueValue" in row.properties:
        return not all(value in row.properties["ValueValue"] for value in values if value)
    is_a_data_grid = row.properties.get("ClassName") == "DataGridRow"
    return is_a_data_grid and all(value is None for value in values)


def _column_headers(table: CachedElement) -> list[CachedElement]:
    def is_a_header(cached: CachedElement) -> bool:
        return cached.properties.get("ControlType") in _HEADERS

    bars = [each for each in table.children if not any("GridItemRow" in inner.properties for inner in walk(each))]
    return [
        each for bar in bars for each in walk(bar) if is_a_header(each) and not any(map(is_a_header, each.children))
    ]


def _over_their_columns(headers: Sequence[AccessibleNode], rows: Sequence[AccessibleNode]) -> list[AccessibleNode]:
    """Goes by position, since WPF numbers columns as they were defined, the hidden and the moved ones too.

    Where some are scrolled out of view, it goes by order, after the corner. If that cannot be right, it names none.
    """
    cells = [cell for row in rows for cell in row.children]
    numbers, boxes = sorted({cell.index for cell in cells}), {cell.index: cell.box for cell in cells if cell.box}
    placed = {
        number: header
        for header in headers
        for number, box in boxes.items()
        if header.box and box.x <= header.box.centre[0] < box.right
    }
    if len({each.key for each in placed.values()}) < len(numbers):
        in_order = headers[-len(numbers) :]
        placed = dict(zip(numbers, in_order, strict=True)) if len(headers) - len(numbers) in (0, 1) else {}
    return [replace(placed[at], role="columnheader", index=at, children=()) for at in sorted(placed)]


def _row(number: int, own: AccessibleNode | None, cells: Sequence[AccessibleNode]) -> AccessibleNode:
    box = Rect()
    for cell in cells:
        box |= cell.box
    states = (own or cells[0]).states & {State.SELECTED, State.OFFSCREEN}
    return AccessibleNode(
        own.key if own else f"{cells[0].key}#row", "row", "", "", states, box, number, children=tuple(cells)
    )
