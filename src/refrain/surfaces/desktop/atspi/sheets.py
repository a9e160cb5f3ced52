"""Implements `backend.Sheets` with AT-SPI. A sheet makes its cells as they are asked for, and does not keep them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from itertools import product

from refrain.surfaces.desktop.atspi import roles
from refrain.surfaces.desktop.atspi.bus import Peer
from refrain.surfaces.desktop.atspi.calls import BusCall, get, method
from refrain.surfaces.desktop.backend import CellContent
from refrain.surfaces.desktop.cell_addresses import Address, address_of
from refrain.surfaces.desktop.node import AccessibleNode, Point, Rect, State

_FEWEST_COLUMNS = 256
_KEPT = 40  # cells that stay in the tree after a step has named them
_SMALLEST_CELL = 8  # pixels
_INSET = 3  # pixels from the sheet's edge to a point that is surely in a cell
_SCREEN = 0
_NULL = "/org/a11y/atspi/null"


class AtspiSheets:
    def __init__(self, peer_of: Callable[[AccessibleNode], Peer]) -> None:
        self._peer_of = peer_of
        self._kept: list[tuple[str, Address]] = []  # with the key of their sheet

    async def is_sheet(self, table: AccessibleNode, width: int) -> bool:
        """Tells a sheet by its width, and by its first cell being called A1."""
        grid = self._grid(table)
        first = await grid.paths([Address(0, 0)]) if width >= _FEWEST_COLUMNS else []
        return await grid.addresses(first) == [Address(0, 0)]

    async def rows(self, sheet: AccessibleNode) -> tuple[AccessibleNode, ...]:
        """Reads the cells in view that are not empty, and those that are kept."""
        grid, kept, addresses = self._grid(sheet), self._kept_of(sheet), await self._at_hand(sheet)
        paths = await grid.paths(addresses)
        texts = await grid.peer.ask(*map(_text, paths))
        wanted = [each for each in zip(addresses, paths, texts, strict=True) if each[2] or each[0] in kept]
        boxes = await grid.peer.ask(*(method(path, "Component.GetExtents", "u", _SCREEN) for _, path, _ in wanted))
        rows: dict[int, list[AccessibleNode]] = {}
        for (address, path, text), extents in zip(wanted, boxes, strict=True):
            if text is not None and extents:
                states = _states_of(await grid.content(path) if address in kept else None, Rect(*extents))
                key, box = _key(sheet, address), Rect(*extents) or Rect()
                cell = AccessibleNode(key, "cell", str(address), text, states, box, address.column, address=path)
                rows.setdefault(address.row, []).append(cell)
        return tuple(_row(sheet, number, cells) for number, cells in rows.items())

    def keep(self, sheet: AccessibleNode, address: Address) -> str:
        others = [each for each in self._kept if each != (sheet.key, address)]
        self._kept = [*others[1 - _KEPT :], (sheet.key, address)]
        return _key(sheet, address)

    async def texts(self, sheet: AccessibleNode, rows: range, columns: range) -> list[list[str]] | None:
        grid = self._grid(sheet)
        texts = await grid.peer.ask(*map(_text, await grid.paths([Address(*each) for each in product(rows, columns)])))
        return None if None in texts else [texts[at : at + len(columns)] for at in range(0, len(texts), len(columns))]

    async def content(self, sheet: AccessibleNode, address: Address) -> CellContent | None:
        grid = self._grid(sheet)
        return await grid.content(*await grid.paths([address]))

    async def cursor(self, sheet: AccessibleNode) -> Address | None:
        grid = self._grid(sheet)
        addresses = await self._at_hand(sheet)
        states = await grid.peer.ask(*map(_state, await grid.paths(addresses)))
        return next((at for at, each in zip(addresses, states, strict=True) if State.FOCUSED in _named(each)), None)

    async def move_cursor(self, sheet: AccessibleNode, address: Address) -> None:
        grid = self._grid(sheet)
        await grid.peer.one(method(*await grid.paths([address]), "Component.GrabFocus"))

    async def is_editing(self, sheet: AccessibleNode) -> bool:
        return await self._grid(sheet).editor() is not None

    async def set_draft(self, sheet: AccessibleNode, text: str) -> bool:
        grid = self._grid(sheet)
        editor = await grid.editor()
        if not (editor and await grid.peer.one(method(editor, "EditableText.SetTextContents", "s", text))):
            return False
        # As the editor closes it corrects the word at the caret, unless something is selected.
        await grid.peer.one(method(await grid.editor() or _NULL, "Text.SetSelection", "iii", 0, 0, 1))
        return True

    async def _at_hand(self, sheet: AccessibleNode) -> list[Address]:
        return sorted({*await self._grid(sheet).in_view(), *self._kept_of(sheet)})

    def _kept_of(self, sheet: AccessibleNode) -> set[Address]:
        return {address for key, address in self._kept if key == sheet.key}

    def _grid(self, sheet: AccessibleNode) -> _Grid:
        return _Grid(self._peer_of(sheet), sheet.key[sheet.key.index("/") :])


class _Grid:
    """Makes the calls for one sheet. A cell that does not exist has the null path, for which every answer is None."""

    def __init__(self, peer: Peer, path: str) -> None:
        self.peer, self._path = peer, path

    async def paths(self, addresses: Sequence[Address]) -> list[str]:
        return await self._paths_from([method(self._path, "Table.GetAccessibleAt", "ii", *each) for each in addresses])

    async def addresses(self, paths: Sequence[str]) -> list[Address]:
        """Goes by the cells' names, since their numbers in the sheet overflow."""
        names = await self.peer.ask(*(get(path, "Accessible.Name") for path in paths))
        return [address for name in names if name and (address := address_of(name.rpartition(" ")[2]))]

    async def content(self, path: str) -> CellContent | None:
        text, number, attributes, state = await self.peer.ask(
            _text(path), get(path, "Value.CurrentValue"), method(path, "Accessible.GetAttributes"), _state(path)
        )
        if text is None or attributes is None:
            return None
        states, is_formula = _named(state), bool(attributes.get("Formula"))
        return CellContent(text, number or 0.0, is_formula, State.EDITABLE in states, State.FOCUSED in states)

    async def in_view(self) -> list[Address]:
        box = Rect(*await self.peer.one(method(self._path, "Component.GetExtents", "u", _SCREEN)) or ())
        xs, ys = range(box.x + _INSET, box.right - _INSET), range(box.y + _INSET, box.bottom - _INSET)
        if not (xs and ys and (corners := await self._at([(xs[0], ys[0]), (xs[-1], ys[-1])]))):
            return []
        rows: Collection[int] = _between([each.row for each in corners])
        columns: Collection[int] = _between([each.column for each in corners])
        # More than can fit means that some are hidden, as by a filter.
        if len(rows) > len(ys) // _SMALLEST_CELL:
            rows = {each.row for each in await self._at([(xs[0], y) for y in ys[::_SMALLEST_CELL]])}
        if len(columns) > len(xs) // (4 * _SMALLEST_CELL):
            columns = {each.column for each in await self._at([(x, ys[0]) for x in xs[::_SMALLEST_CELL]])}
        return [Address(*each) for each in product(rows, columns)]

    async def editor(self) -> str | None:
        """While a cell is edited, a box with a paragraph that has the focus stands beside the sheet."""
        (parent,) = await self._paths_from([get(self._path, "Accessible.Parent")])
        beside = [path for path in await self._children([parent]) if path != self._path]
        inside = await self._children(beside)
        states = await self.peer.ask(*map(_state, inside))
        return next(
            (at for at, each in zip(inside, states, strict=True) if {State.FOCUSED, State.EDITABLE} <= _named(each)),
            None,
        )

    async def _at(self, points: Sequence[Point]) -> list[Address]:
        calls = [method(self._path, "Component.GetAccessibleAtPoint", "iiu", *each, _SCREEN) for each in points]
        return await self.addresses(await self._paths_from(calls))

    async def _children(self, paths: Sequence[str]) -> list[str]:
        found = await self.peer.ask(*(method(path, "Accessible.GetChildren") for path in paths))
        return [path for children in found for _, path in children or ()]

    async def _paths_from(self, calls: Sequence[BusCall]) -> list[str]:
        return [each[1] if each else _NULL for each in await self.peer.ask(*calls)]


def _text(path: str) -> BusCall:
    return method(path, "Text.GetText", "ii", 0, -1)


def _state(path: str) -> BusCall:
    return method(path, "Accessible.GetState")


def _named(state: Sequence[int] | None) -> frozenset[State]:
    return roles.states_of(roles.bits_of(state))


def _between(numbers: Sequence[int]) -> range:
    return range(min(numbers), max(numbers) + 1)


def _key(sheet: AccessibleNode, address: Address) -> str:
    return f"{sheet.key}#{address}"


def _states_of(content: CellContent | None, box: Rect) -> frozenset[State]:
    states = {
        State.FOCUSED: content and content.has_cursor,
        State.COMPUTED: content and content.is_formula,
        State.OFFSCREEN: not box,
    }
    return frozenset(state for state, holds in states.items() if holds)


def _row(sheet: AccessibleNode, number: int, cells: Sequence[AccessibleNode]) -> AccessibleNode:
    box = Rect()
    for cell in cells:
        box |= cell.box
    key = f"{sheet.key}#{number}"
    return AccessibleNode(key, "row", box=box, index=number, children=tuple(cells), address=cells[0].address)
