"""Describes Java's Swing, which speaks AT-SPI through the ATK wrapper."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from refrain.surfaces.desktop.atspi.calls import Application
from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit
from refrain.surfaces.desktop.atspi.toolkits.swing_renderers import PANELS, painted
from refrain.surfaces.desktop.node import DIALOGS, ITEMS, AccessibleNode, Rect, State

_RENDERERS = ("text", "generic", "group")  # a cell or an item has the role of the component that paints it


class Swing(Toolkit):
    keeps_cells = False
    selects_in_combo_box = False  # it first chooses no option at all, and tells the application so
    hides_scrolled_items = True
    focuses_items = False  # it says that it did
    # The wrapper holds cells weakly, so the garbage collector takes them. And each new one adds a listener to its
    # renderer for good, which slows the application down.
    drops_cells = True

    @staticmethod
    def matches(name: str, version: str) -> bool:
        return name == "j2se-access-bridge"

    async def whole_item(self, app: Application, node: AccessibleNode) -> AccessibleNode | None:
        """The children of a cell or an item are those of every row; see `swing_renderers.py`."""
        return await painted(app, node, node.address) if node.role in PANELS and not node.name else None

    def corrected(self, node: AccessibleNode) -> AccessibleNode | None:
        if node.role in DIALOGS | {"window"} and node.children:
            box = node.box or node.children[0].box  # a window may report no box; its root pane fills it
            return replace(node, box=box, states=node.states | {State.QUEUES_FOCUS})
        if node.role == "tablist":  # it has its current tab's name, and all its tabs share its focus
            tabs = (_with_page_in_place(replace(e, states=e.states - {State.FOCUSED}), node.box) for e in node.children)
            return replace(node, name="", children=tuple(tabs))
        if node.role == "menu" and node.children:
            return replace(node, states=node.states | {State.FLOATS})
        if node.role == "textbox":  # many applications follow a field with a key listener
            # A pane of HTML lists its elements as fields, each with some of its text.
            inside = tuple(each for each in node.children if each.role != "textbox")
            return replace(node, states=node.states | {State.WANTS_KEYS}, children=inside)
        if node.role == "table":  # a cell asks the application's model for its row, even if that is gone
            return replace(node, children=tuple(map(_with_cells, node.children)), states=node.states | {State.FRAGILE})
        if node.role == "listbox":
            return _lined_up(_with_items(replace(node, states=node.states | {State.ONLY_SELECTS}), "option"))
        if node.role == "treegrid":
            return _lined_up(_with_items(node, "treeitem"))
        return node

    def windows_in(self, root: AccessibleNode) -> list[AccessibleNode]:
        bars = [each for each in root.walk() if each.role == "group" and each.children]
        titles = {each.key: _title_of(each, bars) for each in root.walk() if each.role == "columnheader" and each.box}
        return [_with_titles(root, titles) if titles else root]

    def joined(self, windows: list[AccessibleNode]) -> list[AccessibleNode]:
        """An open menu or list is reported both under its opener and in a window. This keeps only the former."""
        nodes = [each for window in windows for each in window.walk()]
        menus = {item.key: menu.box for menu in nodes if menu.role == "menu" for item in menu.children}
        openers = (each for each in nodes if each.role in ("combobox", "menuitem"))
        held = {each.key for opener in openers for child in opener.children for each in child.walk()}

        def once(node: AccessibleNode) -> AccessibleNode:
            if node.role in ("combobox", "menuitem"):
                return _with_items_in_place(node, menus) if node.role == "menuitem" else node
            return replace(node, children=tuple(once(each) for each in node.children if each.key not in held))

        return list(map(once, windows)) if held else windows


def _with_items_in_place(opener: AccessibleNode, menus: Mapping[str, Rect]) -> AccessibleNode:
    """An item is reported as if its menu lay on its opener. `menus` has the box of each item's menu."""

    def in_place(item: AccessibleNode) -> AccessibleNode:
        menu, box = menus.get(item.key), item.box
        box = replace(box, x=box.x - opener.box.x + menu.x, y=box.y - opener.box.y + menu.y) if menu and box else Rect()
        return _with_items_in_place(replace(item, box=box), menus)

    return replace(opener, children=tuple(map(in_place, opener.children)))


def _with_page_in_place(tab: AccessibleNode, pane: Rect) -> AccessibleNode:
    """A tab's page, though nothing in it, is reported as far from its place as the tab is from the pane's corner."""

    def in_place(box: Rect) -> Rect:
        sticks_out = box and tab.box and box & pane != box
        return replace(box, x=box.x - tab.box.x + pane.x, y=box.y - tab.box.y + pane.y) if sticks_out else box

    return replace(tab, children=tuple(replace(page, box=in_place(page.box)) for page in tab.children))


def _title_of(header: AccessibleNode, bars: Sequence[AccessibleNode]) -> AccessibleNode | None:
    """Finds a column's title in the bar that is drawn over the table. The titles themselves have no boxes."""
    over = (bar for bar in bars if header.box.centre in bar.box and bar.box.height == header.box.height)
    return next((each for bar in over for each in bar.children if each.index == header.index and not each.box), None)


def _with_titles(node: AccessibleNode, titles: Mapping[str, AccessibleNode | None]) -> AccessibleNode:
    """Moves each title into its table.

    The table's own headers all stand for one renderer, and so have the name of the column that it painted last.
    """
    if node.role == "columnheader":
        return replace(node, name=title.label if (title := titles.get(node.key)) else "")
    if node.role == "table" and any(each.key in titles and not titles[each.key] for each in node.walk()):
        node = replace(node, states=node.states | {State.INCOMPLETE})
    kept = (each for each in node.children if each.box or each not in titles.values())
    return replace(node, children=tuple(_with_titles(each, titles) for each in kept))


def _with_cells(row: AccessibleNode) -> AccessibleNode:
    cells = (replace(each, role="cell") if each.role in _RENDERERS else each for each in row.children)
    return replace(row, children=tuple(cells))


def _lined_up(holder: AccessibleNode) -> AccessibleNode:
    """Gives items that are out of view about the place that they would have, so that they can be scrolled to."""
    items = [each for each in holder.walk() if each.role in ITEMS]
    drawn = next(((at, each.box) for at, each in enumerate(items) if each.box), None)
    if not drawn:
        return holder
    first, box = drawn
    boxes = {each.key: replace(box, y=box.y + (at - first) * box.height) for at, each in enumerate(items)}

    def placed(node: AccessibleNode) -> AccessibleNode:
        return replace(node, box=node.box or boxes.get(node.key, node.box), children=tuple(map(placed, node.children)))

    return placed(holder)


def _with_items(holder: AccessibleNode, role: str) -> AccessibleNode:
    """Gives items their role, and keys them by position, since they are made anew each time they are asked for."""

    def item(node: AccessibleNode) -> AccessibleNode:
        placed = replace(node, key=f"{holder.key}#{node.index}")
        if node.role not in _RENDERERS:
            return placed
        return _with_items(replace(placed, role=role), role) if role == "treeitem" else replace(placed, role=role)

    return replace(holder, children=tuple(map(item, holder.children)))
