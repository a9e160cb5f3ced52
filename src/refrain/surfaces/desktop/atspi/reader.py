"""Reads an application's tree over AT-SPI. It asks about siblings in one batch, and reads subtrees concurrently."""

from __future__ import annotations

import asyncio
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from refrain.surfaces.desktop.atspi import roles
from refrain.surfaces.desktop.atspi.bus import Peer
from refrain.surfaces.desktop.atspi.calls import (
    SCREEN,
    WINDOW,
    BusCall,
    children_between,
    get,
    index_at,
    method,
    numbered,
)
from refrain.surfaces.desktop.atspi.sheets import AtspiSheets
from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit
from refrain.surfaces.desktop.node import MASK, MENU_ITEMS, TABLES, AccessibleNode, Rect, State, tooltip_text
from refrain.targeting.element import CONTROLS, FIELDS, TOGGLES

ROOT = "/org/a11y/atspi/accessible/root"
ROWS = 60  # of a long table or list, read at a time
_COLUMNS = 60  # of a wide table, read unless it is searched
_ATTEMPTS = 4  # at reading cells that the toolkit may drop meanwhile
_LABELLED_BY = 2
_MAX_DEPTH = 80
_NUMERIC = ("slider", "progressbar", "scrollbar")
_MENUS = ("menubar", "menu", "menuitem")
_PROSE = ("text", "heading")
_LEAVES = ("scrollbar", "separator", "img")


@dataclass(frozen=True)
class _Context:
    """Describes the parent of the nodes that are being read."""

    parent: str = ""  # its role; "" for a window
    depth: int = 0
    scrolled: bool = False  # in a view that scrolls, where what does not show may only be out of sight
    listed: bool = False  # a row's cell or a list's item, which is there even if out of sight
    in_list: bool = False
    in_combo_box: bool = False
    shows_first: bool = False  # a scroll pane whose viewport is drawn, whether or not it says so


class _DroppedError(Exception):
    """A cell or an item died while it was read."""


def key_of(peer: Peer, path: str) -> str:
    return peer.name + path


def path_of(node: AccessibleNode) -> str:
    return node.address or node.key[node.key.index("/") :]


class TreeReader:
    def __init__(
        self, peer: Peer, first_rows: Mapping[str, int], sheets: AtspiSheets | None = None, *, folded: bool = False
    ) -> None:
        """With `folded`, the reader includes hidden nodes too, but goes no deeper than a menu's items."""
        self._peer, self._first_rows, self._folded = peer, first_rows, folded
        self._sheets = sheets
        self._origin = SCREEN if peer.toolkit.knows_screen_position else WINDOW

    async def windows(self, unlisted: Collection[str] = ()) -> list[AccessibleNode]:
        listed = numbered(await self._peer.one(method(ROOT, "Accessible.GetChildren")))
        await self._peer.toolkit.wake(self._peer, [ROOT, *(path for _, path in listed)])
        roots = await self._nodes([*listed, *enumerate(unlisted, len(listed))], _Context())
        toolkit = self._peer.toolkit
        return toolkit.joined([window for root in roots for window in toolkit.windows_in(root)])

    async def inside(self, node: AccessibleNode) -> list[AccessibleNode]:
        children = await self._peer.one(method(path_of(node), "Accessible.GetChildren"))
        return await self._nodes(numbered(children), _Context(node.role, 1))

    async def at(self, path: str) -> AccessibleNode | None:
        """Reads a node that is in no window's tree, if it shows."""
        return next(iter(await self._nodes([(0, path)], _Context("generic", 1))), None)

    async def alone(self, node: AccessibleNode) -> AccessibleNode | None:
        where = _Context("menu" if node.role in MENU_ITEMS else "generic", _MAX_DEPTH, scrolled=True, listed=True)
        found = await self._nodes([(node.index, path_of(node))], where)
        return found[0] if found else None

    async def _nodes(self, children_at: Sequence[tuple[int, str]], where: _Context) -> list[AccessibleNode]:
        answers = await self._peer.ask(*(method(path, "Accessible.GetState") for _, path in children_at))
        wanted = roles.SHOWING | (roles.VISIBLE if where.scrolled or self._folded else 0)
        keeps_all = where.listed or where.parent == "tablist" or (self._folded and where.parent not in _MENUS)
        toolkit = self._peer.toolkit
        states = [toolkit.state_bits(roles.bits_of(answer)) for answer in answers]
        if where.shows_first and states and states[0] & roles.VISIBLE:
            states[0] |= roles.SHOWING
        kept = [
            (index, path, bits)
            for (index, path), bits in zip(children_at, states, strict=True)
            if not bits & roles.DEFUNCT
            if bits & wanted or keeps_all or toolkit.reads_hidden_child(where.parent, index, len(children_at))
        ]
        basics = await self._peer.ask(*(call for _, path, _ in kept for call in _basics(path, self._origin)))
        reading = [self._node(*each, basics[at * 4 : at * 4 + 4], where) for at, each in enumerate(kept)]
        nodes = await asyncio.gather(*reading) if len(reading) > 1 else [await each for each in reading]
        if self._peer.toolkit.drops_cells and where.parent in ("row", "listbox"):
            await self._check_alive(children_at)
        return [corrected for node in nodes if node and (corrected := self._peer.toolkit.corrected(node))]

    async def _node(
        self, index: int, path: str, bits: int, basics: list[Any], where: _Context
    ) -> AccessibleNode | None:
        number, name, extents, count = basics
        if number is None:
            return None
        role, box, count = _role(number, where), _box(extents), count or 0
        states = roles.states_of(bits) | _states_by_shape(number, role, extents, count)
        if not bits & roles.SHOWING:
            if not (self._folded or where.listed or box or role == "tab" or self._peer.toolkit.keeps_hidden(role)):
                return None
            states |= {State.HIDDEN if self._folded or not (box or where.listed) else State.OFFSCREEN}
        claimed = AccessibleNode(key_of(self._peer, path), role, name or "", "", states, box, index, address=path)
        node = await self._peer.toolkit.if_drawn(
            self._peer, claimed, parent_role=where.parent, in_list=where.in_list, has_children=bool(count)
        )
        if node and _has_details(node):
            node = await self._detailed(node, path, count)
        if node is None or not count or self._ends_here(node, where):
            return node
        return await self._filled(node, count, where, is_a_viewport=number == roles.VIEWPORT)

    def _ends_here(self, node: AccessibleNode, where: _Context) -> bool:
        has_no_field_inside = node.role == "spinbutton" and State.EDITABLE in node.states
        is_too_deep = where.depth >= _MAX_DEPTH or (self._folded and node.role in MENU_ITEMS)
        return node.role in _LEAVES or has_no_field_inside or is_too_deep

    async def _filled(
        self, node: AccessibleNode, count: int, where: _Context, *, is_a_viewport: bool
    ) -> AccessibleNode:
        """Adds what is inside the node."""
        toolkit, role = self._peer.toolkit, node.role
        if where.parent in ("row", "listbox") and (item := await toolkit.whole_item(self._peer, node)):
            return item
        has_items = role in ("listbox", "treegrid") or (where.listed and State.EXPANDED in node.states)
        inner = _Context(
            role,
            where.depth + 1,
            scrolled=is_a_viewport or (where.scrolled and role not in ("tab", "combobox", "menuitem")),
            listed=role == "cell" or (has_items and toolkit.hides_scrolled_items),
            in_list=where.in_list or role == "listbox",
            in_combo_box=where.in_combo_box or role == "combobox",
            shows_first=toolkit.loses_scrolled_viewport and State.SCROLLS in node.states and bool(node.box),
        )
        for _ in range(_ATTEMPTS):
            try:
                return await self._with_children(node, node.address, count, inner)
            except _DroppedError:
                self._peer.cells.clear()
        return replace(node, states=node.states | {State.INCOMPLETE})

    async def _check_alive(self, children_at: Sequence[tuple[int, str]]) -> None:
        """Raises if a node died while it was read, since it would then pass for empty or absent."""
        states = await self._peer.ask(*(method(path, "Accessible.GetState") for _, path in children_at))
        if any(not bits or bits & roles.DEFUNCT for bits in map(roles.bits_of, states)):
            raise _DroppedError

    async def _with_children(self, node: AccessibleNode, path: str, count: int, inner: _Context) -> AccessibleNode:
        role = node.role
        is_flat = role in TABLES and not self._peer.toolkit.has_table_rows
        if is_flat and (table := await self._table(node, path, inner)):
            return table
        is_long = count > max(ROWS, self._peer.toolkit.longest_whole_list)
        if role == "listbox" and is_long and not (self._folded or inner.in_combo_box):
            first = await self._first_row(node, path, count, table=False)
            children_at = await children_between(self._peer, path, first, min(count, first + ROWS))
            node = replace(node, states=node.states | {State.PARTIAL})
        else:
            children_at = numbered(await self._peer.one(method(path, "Accessible.GetChildren")))
        inner = replace(inner, scrolled=True) if role == "listbox" else inner
        node = replace(node, children=tuple(await self._nodes(children_at, inner)))
        if role != "listbox" or State.PARTIAL in node.states:
            return node
        if (more := await self._peer.toolkit.uncounted_items(self._peer, node, count)) is None:
            return replace(node, states=node.states | {State.INCOMPLETE})
        return replace(node, children=(*node.children, *await self._nodes(more, inner))) if more else node

    async def _detailed(self, node: AccessibleNode, path: str, count: int) -> AccessibleNode:
        """Adds the node's value, label, hint and id."""
        role, calls = node.role, _detail_calls(node, path, count, self._peer.toolkit)
        if not calls:
            return node
        properties = dict(zip(calls, await self._peer.ask(*calls.values()), strict=True))
        name, value = node.name, properties.get("text") or MASK * (properties.get("length") or 0)
        if not value and isinstance(number := properties.get("number"), float):
            value = f"{number:.12g}"
        if role in _PROSE:
            name, value = value, ""
        if role == "combobox":  # GTK and Qt both give its value as its name
            name, value = "", name
        if properties.get("action") == "toggle":
            node = replace(node, role="checkbox", states=node.states | {State.CHECKABLE})
        labels = [
            each for kind, targets in properties.get("relations") or () if kind == _LABELLED_BY for each in targets
        ]
        if labels and not name:
            kind, label = await self._peer.ask(*_basics(labels[0][1], self._origin)[:2])
            name = label or "" if roles.ROLES.get(kind) != "group" else ""  # Qt names a field after its group box
        placeholder = (properties.get("attributes") or {}).get("placeholder-text", "")
        return replace(
            node,
            name=name,
            value=value,
            hint=tooltip_text(properties.get("hint") or placeholder),
            ident=properties.get("ident") or "",
        )

    async def _table(self, node: AccessibleNode, path: str, where: _Context) -> AccessibleNode | None:
        """Builds a table's rows, since GTK and Qt give its cells in one flat list."""
        height, width = await self._peer.ask(get(path, "Table.NRows"), get(path, "Table.NColumns"))
        if height is None or not width or width < 0:
            return None
        if self._sheets and await self._sheets.is_sheet(node, width):
            return replace(node, children=await self._sheets.rows(node), states=node.states | {State.SHEET})
        first = await self._first_row(node, path, height, table=True) if height > ROWS else 0
        numbers, where = range(first, min(height, first + ROWS)), replace(where, parent="row", listed=True)
        columns = await self._columns(node, path, width)
        above = await self._peer.ask(*(method(path, "Table.GetColumnHeader", "i", column) for column in range(width)))
        found = await self._cells([(path, number, column) for number in numbers for column in columns])
        lines = (numbered(found[at : at + len(columns)], columns[0]) for at in range(0, len(found), len(columns)))
        headers, *body = await asyncio.gather(*(self._nodes(line, where) for line in (numbered(above), *lines)))
        # A column that is switched off has no width in any row.
        shown = {
            cell.index for cells in (headers, *body) for cell in cells if cell.box or State.UNPLACED in cell.states
        }
        headers = [replace(cell, role="columnheader", children=()) for cell in headers]

        def keyed(cell: AccessibleNode, number: int) -> AccessibleNode:
            """Keys a cell by its position, if the toolkit does not keep its cells."""
            by_position = replace(cell, key=f"{node.key}#{number},{cell.index}", address=path_of(cell))
            return cell if self._peer.toolkit.keeps_cells else by_position

        rows = [
            _row(number, kept)
            for number, cells in ((-1, headers), *zip(numbers, body, strict=True))
            if (kept := [keyed(cell, number) for cell in cells if cell.index in shown])
        ]
        states = node.states | ({State.PARTIAL} if height > ROWS or len(columns) < width else set())
        return replace(node, children=tuple(rows), states=states, row_count=height)

    async def _columns(self, node: AccessibleNode, path: str, width: int) -> range:
        """Returns the columns of a wide table that are around the visible ones. A search reads them all."""
        if width <= _COLUMNS or node.key in self._first_rows:
            return range(width)
        index = await index_at(self._peer, path, node.box.centre, self._origin)
        middle = await self._peer.one(method(path, "Table.GetColumnAtIndex", "i", index)) if index else 0
        first = max(0, min((middle or 0) - _COLUMNS // 2, width - _COLUMNS))
        return range(first, first + _COLUMNS)

    async def _cells(self, places: Sequence[tuple[str, int, int]]) -> list[Any]:
        """Returns the cell at each table, row and column."""
        known = self._peer.cells if self._peer.toolkit.drops_cells else {}
        new = [place for place in places if place not in known]
        made = await self._peer.ask(*(method(table, "Table.GetAccessibleAt", "ii", *at) for table, *at in new))
        known.update((place, cell) for place, cell in zip(new, made, strict=True) if numbered([cell]))
        return [known.get(place) for place in places]

    async def _first_row(self, node: AccessibleNode, path: str, count: int, *, table: bool) -> int:
        """Returns the first row to read: where a search has got to, or else a little above the visible rows."""
        if node.key in self._first_rows:
            return max(0, min(self._first_rows[node.key], count - ROWS))
        middle = node.box.x + min(20, node.box.width // 2), node.box.centre[1]
        index = await index_at(self._peer, path, middle, self._origin)
        if table and index:
            index = await self._peer.one(method(path, "Table.GetRowAtIndex", "i", index))
        return max(0, min((index or 0) - ROWS // 2, count - ROWS))


def _basics(path: str, origin: int) -> tuple[BusCall, ...]:
    return (
        method(path, "Accessible.GetRole"),
        get(path, "Accessible.Name"),
        method(path, "Component.GetExtents", "u", origin),
        get(path, "Accessible.ChildCount"),
    )


def _detail_calls(node: AccessibleNode, path: str, child_count: int, toolkit: Toolkit) -> dict[str, BusCall]:
    """Asks each role only for what it can have, since the number of calls decides how long a reading takes."""
    role, calls = node.role, {}
    if State.PASSWORD in node.states:
        calls["length"] = get(path, "Text.CharacterCount")
    elif role in ("textbox", "spinbutton", *_PROSE):
        calls["text"] = method(path, "Text.GetText", "ii", 0, toolkit.end_of_text)
    if role == "textbox" and not toolkit.is_real_name(node.name):
        calls["attributes"] = method(path, "Accessible.GetAttributes")
    if role in _NUMERIC or role == "spinbutton":
        calls["number"] = get(path, "Value.CurrentValue")
    if role == "cell" and not child_count:
        calls["action"] = method(path, "Action.GetName", "i", 0)
    if role in FIELDS or role in TABLES or (role in CONTROLS and not toolkit.is_real_name(node.name)):
        calls["relations"] = method(path, "Accessible.GetRelationSet")
        calls["hint"], calls["ident"] = get(path, "Accessible.Description"), get(path, "Accessible.AccessibleId")
    return calls


def _role(number: int, where: _Context) -> str:
    role = roles.ROLES.get(number, "generic")
    if number == roles.MENU and where.parent in _MENUS:
        return "menuitem"  # GTK's item and the menu that it opens are one node
    if not where.parent:
        return role if role in ("dialog", "alertdialog", "menu", "tooltip") else "window"
    return {"window": "group", "alertdialog": "alert"}.get(role, role)


def _box(extents: Sequence[int] | None) -> Rect:
    return Rect(*extents) if extents and min(extents[:2]) > -(2**30) and min(extents[2:]) > 0 else Rect()


def _states_by_shape(number: int, role: str, extents: Sequence[int] | None, child_count: int) -> set[State]:
    """Gives the states that AT-SPI tells by a role or by a box."""
    states = {
        State.CHECKABLE: role in TOGGLES or number == roles.TOGGLE_BUTTON,
        State.UNPLACED: extents and not _box(extents) and min(extents[2:]) > 0,
        State.PASSWORD: number == roles.PASSWORD,
        State.SCROLLS: number == roles.SCROLL_PANE,
        State.OPENS: role == "menuitem" and (child_count or number == roles.MENU),
    }
    return {state for state, holds in states.items() if holds}


def _has_details(node: AccessibleNode) -> bool:
    role = node.role
    return role in CONTROLS or role in _NUMERIC or role in TABLES or (role in (*_PROSE, "cell") and not node.name)


def _row(number: int, cells: Sequence[AccessibleNode]) -> AccessibleNode:
    box, states = Rect(), cells[0].states & {State.SELECTED, State.OFFSCREEN}
    for cell in cells:
        box |= cell.box
    row = AccessibleNode(f"{cells[0].key}#row", "row", states=states, box=box, index=number, children=tuple(cells))
    return replace(row, address=path_of(cells[0]))  # a row is made up here, and its first cell stands for it
