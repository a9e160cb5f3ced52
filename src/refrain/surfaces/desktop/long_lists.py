"""Looks through the rest of a long list once a match is in the part that was read, since another row may match too."""

from __future__ import annotations

import time
from collections.abc import AsyncGenerator, Callable, Hashable
from contextlib import aclosing
from dataclasses import dataclass

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import element_of
from refrain.surfaces.desktop.node import State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.targeting.element import Element

_TIMEOUT = 90.0  # seconds for one list
_MOST_RIVALS = 8
_Place = tuple[int, str]  # a row's number, and the path of a widget in it


@dataclass(frozen=True)
class ListQuery:
    key: Hashable  # the same for the same question
    candidates: Callable[[Tree], list[Widget]]
    rank: Callable[[Element], int]  # 0 for one that does not match; of the others, only the highest count


class LongLists:
    def __init__(self, app: App) -> None:
        self._app = app
        self._last: tuple[Hashable, dict[_Place, Element]] | None = None  # a step looks several times

    async def search(self, tree: Tree, query: ListQuery) -> tuple[Tree, tuple[Element, ...]]:
        """Returns a tree that has the best match, and the equally good ones in rows that this tree lacks."""
        first = self._first_match(tree, query)
        if first is None or (holder := _list_of(first)) is None:
            return tree, ()
        tree, matches = await self._searched(tree, holder, query, _column_of(first))
        best = {row: element for (row, _), element in list(matches.items())[:_MOST_RIVALS]}
        tree = await self._with_a_row_of(tree, holder, set(best))
        present = _rows_in(tree, holder.node.key)
        return tree, tuple(element for row, element in best.items() if row not in present)

    async def search_in_order(self, tree: Tree, query: ListQuery, nth: int) -> tuple[Tree, list[Widget | Element]]:
        """Returns a tree that has the nth match, and all candidates. One in a row that it lacks is only an element."""
        first = self._first_match(tree, query)
        if first is None or (holder := _list_of(first)) is None:
            return tree, [*query.candidates(tree)]
        tree, matches = await self._searched(tree, holder, query, None)

        def others(tree: Tree) -> tuple[list[Widget], list[Widget]]:
            """Splits the candidates outside the list into those before it and those after it."""
            order = {widget.node.key: at for at, widget in enumerate(tree.widgets)}
            outside = [each for each in query.candidates(tree) if not _is_in(each, holder)]
            before = [each for each in outside if order[each.node.key] < order.get(holder.node.key, 0)]
            return before, [each for each in outside if each not in before]

        def fits(widget: Widget) -> bool:
            return not tree.is_behind(widget) and query.rank(element_of(tree, widget, self._app.url)) > 0

        before, after = ([None] * sum(map(fits, side)) for side in others(tree))
        rows = [*before, *(row for row, _ in matches), *after]
        if abs(nth) <= len(rows) and (wanted := rows[nth - (nth > 0)]) is not None:
            tree = await self._with_a_row_of(tree, holder, {wanted})
        inside = (each for each in query.candidates(tree) if _is_in(each, holder))
        present = {element_of(tree, each, self._app.url).path: each for each in inside}
        first_ones, last_ones = others(tree)
        return tree, [*first_ones, *(present.get(each.path, each) for each in matches.values()), *last_ones]

    def _first_match(self, tree: Tree, query: ListQuery) -> Widget | None:
        in_lists = (each for each in query.candidates(tree) if _list_of(each))
        return next((each for each in in_lists if query.rank(element_of(tree, each, self._app.url))), None)

    async def _searched(
        self, tree: Tree, holder: Widget, query: ListQuery, column: int | None
    ) -> tuple[Tree, dict[_Place, Element]]:
        key, access = holder.node.key, self._app.access
        if not (self._last and self._last[0] == (query.key, key, access.changed_at)):
            matches = await self._matches(holder, query, column)
            access.reset_rows()
            tree = await self._app.read_tree()
            self._last = (query.key, key, access.changed_at), matches
        return tree, self._last[1]

    async def _with_a_row_of(self, tree: Tree, holder: Widget, rows: set[int]) -> Tree:
        if rows and not rows & _rows_in(tree, holder.node.key):
            async with aclosing(parts_of(self._app, holder)) as parts:
                async for tree in parts:
                    if rows & _rows_in(tree, holder.node.key):
                        break
        return tree

    async def _matches(self, holder: Widget, query: ListQuery, column: int | None) -> dict[_Place, Element]:
        """Returns the best matches in the whole list, in their order. With a column, it keeps to that."""
        by_rank: dict[int, dict[_Place, Element]] = {}
        give_up = time.monotonic() + _TIMEOUT
        async for tree in parts_of(self._app, holder):
            for widget in query.candidates(tree):
                if _is_in(widget, holder) and column in (None, _column_of(widget)):
                    element = element_of(tree, widget, self._app.url)
                    if rank := query.rank(element):
                        place = _item_of(widget).node.index, element.path if column is None else ""
                        by_rank.setdefault(rank, {}).setdefault(place, element)
            if time.monotonic() > give_up:
                self._app.access.reset_rows()
                message = f"The list could not be read in {_TIMEOUT:g} s, so another of its rows may match too."
                raise RefrainError(Code.TIMEOUT, message, "Filter the list first.")
        return by_rank[max(by_rank)] if by_rank else {}


async def parts_of(app: App, holder: Widget) -> AsyncGenerator[Tree, None]:
    """Yields a tree with each part of a partly read list in turn, from its start."""
    restart = True
    while True:
        async with app.time_limit(awaited="the next rows of a list"):
            if not await app.access.load_rows(holder.node, restart=restart):
                return
        restart = False
        yield await app.read_tree()


def _list_of(widget: Widget) -> Widget | None:
    """Returns the partly read list that has the widget among its items. Its headers are none of them."""
    holder = next((each for each in widget.ancestors() if State.PARTIAL in each.node.states), None)
    return holder if holder and _item_of(widget).node.index >= 0 else None


def _is_in(widget: Widget, holder: Widget) -> bool:
    own = _list_of(widget)
    return own is not None and own.node.key == holder.node.key


def _item_of(widget: Widget) -> Widget:
    """Returns the row or the item that holds a widget of a partly read list."""
    line = (widget, *widget.ancestors())
    return next(each for each in line if each.parent and State.PARTIAL in each.parent.node.states)


def _column_of(widget: Widget) -> int:
    item = _item_of(widget)
    cells = (each for each in (widget, *widget.ancestors()) if each.parent is item and item.node.role == "row")
    return next((each.node.index for each in cells), -1)


def _rows_in(tree: Tree, key: str) -> set[int]:
    return {each.node.index for each in holder.children} if (holder := tree.by_key.get(key)) else set()
