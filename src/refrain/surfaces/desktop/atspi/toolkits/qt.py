"""Describes Qt 5 and Qt 6."""

from __future__ import annotations

from dataclasses import replace

from refrain.surfaces.desktop.atspi.calls import SCREEN, Application, children_between, index_at
from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit
from refrain.surfaces.desktop.node import ITEMS, TABLES, AccessibleNode, State

_MOST_UNCOUNTED, _AT_ONCE = 3000, 60  # items that are read past a list's count
_GAP = 8  # pixels from an item's edge that reach into the next one


class Qt(Toolkit):
    offers_own_socket = False  # it leaves a call that it does not know unanswered
    lists_context_menus = False
    keeps_cells = False  # it makes a tree's cells anew each time
    selects_in_combo_box = False  # it would only highlight the option
    hides_scrolled_items = True
    toggles_like_a_click = False  # it sends no `clicked`, and does not trigger a tool button's action
    click_delay = 0.12  # it shows a button as pressed for 0.1 s before it clicks it
    dialog_files = ("QtProject.conf",)  # the folders that were visited, which are kept among the settings

    @staticmethod
    def matches(name: str, version: str) -> bool:
        return name == "qt"

    async def uncounted_items(self, app: Application, node: AccessibleNode, count: int) -> list[tuple[int, str]] | None:
        """A list that shows a branch of its model counts the rows of the model's top.

        This asks past the count only if such an item is drawn, since not every model checks what it is asked for.
        """
        bottom = max([node.box.y, *(each.box.bottom for each in node.children)])
        below = node.box.x + min(20, node.box.width // 2), bottom + _GAP
        if below not in node.box or await index_at(app, node.address, below, SCREEN) < count:
            return []
        items: list[tuple[int, str]] = []
        for first in range(count, count + _MOST_UNCOUNTED, _AT_ONCE):
            items += (more := await children_between(app, node.address, first, first + _AT_ONCE))
            if len(more) < _AT_ONCE:
                return items
        return None

    def corrected(self, node: AccessibleNode) -> AccessibleNode | None:
        if node.role == "tablist":
            # It says that the current tab has the focus, wherever that is.
            tabs = (replace(each, states=each.states - {State.FOCUSED}) for each in node.children)
            return _with_current_tab(node if State.FOCUSED in node.states else replace(node, children=tuple(tabs)))
        if node.role == "listbox":  # it lists each cell of its model; those of hidden columns and rows have no box
            items = tuple(each for each in node.children if each.box)
            return replace(node, children=items, states=node.states | {State.ONLY_SELECTS})
        if node.role in ITEMS:
            is_ticked = State.CHECKED in node.states
            return replace(
                node, states=node.states | ({State.MAY_CHECK, State.CHECKABLE} if is_ticked else {State.MAY_CHECK})
            )
        if node.role == "textbox":  # text that is set sends neither `textEdited` nor, later, `editingFinished`
            return replace(node, states=node.states | {State.WANTS_KEYS})
        if node.role == "spinbutton":  # it takes text, and does not say so
            return replace(node, states=node.states | {State.EDITABLE})
        shown = (each for each in node.children if not (_is_parked(each, node) or _is_hidden_view(each)))
        return replace(node, children=tuple(shown))


def _is_hidden_view(view: AccessibleNode) -> bool:
    """A hidden table or list says that it shows, and so do its cells. It only has no box."""
    return view.role in TABLES | {"listbox"} and not view.box


def _is_parked(dock: AccessibleNode, window: AccessibleNode) -> bool:
    """A dock behind another one's tab is not hidden, but moved out past the window's top left corner."""
    is_outside = dock.box.right <= window.box.x and dock.box.bottom <= window.box.y
    return dock.role == "group" and bool(dock.box and window.box) and is_outside


def _with_current_tab(bar: AccessibleNode) -> AccessibleNode:
    """Marks the current tab as selected. Qt tells which it is only by giving the bar its name."""
    current = next((each for each in bar.children if each.role == "tab" and each.name == bar.name), None)
    if current is None or any(State.SELECTED in each.states for each in bar.children):
        return bar
    tabs = (replace(each, states=each.states | {State.SELECTED}) if each is current else each for each in bar.children)
    return replace(bar, name="", children=tuple(tabs))
