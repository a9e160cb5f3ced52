"""Describes GTK 4, libadwaita included. It speaks AT-SPI by itself, and shares nothing of that with GTK 3."""

from __future__ import annotations

import re
from dataclasses import replace

from refrain.surfaces.desktop.atspi import roles
from refrain.surfaces.desktop.atspi.calls import WINDOW, Application, method
from refrain.surfaces.desktop.atspi.toolkits.base import Toolkit
from refrain.surfaces.desktop.atspi.toolkits.gtk3 import STILL, Gtk3
from refrain.surfaces.desktop.node import TABLES, AccessibleNode, Rect, State
from refrain.targeting.element import CONTROLS, TOGGLES

_CLASS_NAME = re.compile(r"(?:[A-Z]+[a-z0-9]+){2,}|\w+__\w+")
_POPOVER_CONTENT = "GtkPopoverContent"
_MOST_ROW_WIDGETS = 200  # a list view makes widgets for so many rows, around those that show


class Gtk4(Toolkit):
    offers_own_socket = False
    knows_screen_position = False
    lists_shut_options = False  # they are made as the list opens
    selects_in_combo_box = False
    longest_whole_list = 250  # a list view's children are only some of its rows, so their numbers are no row numbers
    end_of_text = 2**31 - 1  # an entry gives no text up to -1
    click_delay = 0.27  # it shows a button as pressed for 0.25 s before it clicks it
    dialog_files = Gtk3.dialog_files
    first_settings = (("gtk-4.0/settings.ini", STILL),)

    @staticmethod
    def matches(name: str, version: str) -> bool:
        return name == "gtk" and version.startswith("4.")

    def state_bits(self, bits: int) -> int:
        return bits | roles.SHOWING if bits & roles.VISIBLE else bits  # it says SHOWING only of a window

    async def if_drawn(
        self, app: Application, node: AccessibleNode, *, parent_role: str, in_list: bool, has_children: bool
    ) -> AccessibleNode | None:
        """Every page of a stack is VISIBLE and keeps its last box, and so does a row that is scrolled away."""
        if parent_role == "listbox":
            return node if await _is_drawn(app, node) else replace(node, states=node.states | {State.OFFSCREEN})
        if not parent_role or in_list:
            return node
        return node if (await _is_drawn(app, node) if has_children else node.box) else None

    def is_real_name(self, name: str) -> bool:
        return bool(name) and not _CLASS_NAME.fullmatch(name)

    def windows_in(self, root: AccessibleNode) -> list[AccessibleNode]:
        popovers: list[AccessibleNode] = []
        window = _without_popovers(root, popovers)
        return [replace(_plain(each), states=each.states | {State.RELATIVE}) for each in (window, *popovers)]


async def _is_drawn(app: Application, node: AccessibleNode) -> bool:
    """Asks a node whether its own middle is in it, which holds only while it is drawn."""
    contains = method(node.address, "Component.Contains", "iiu", *node.box.centre, WINDOW)
    return bool(node.box) and await app.one(contains) is not False


def _without_popovers(node: AccessibleNode, popovers: list[AccessibleNode]) -> AccessibleNode:
    """Moves popovers to the list. Each is a window of its own, yet is reported as lying on its opener."""
    kept, before = [], len(popovers)
    for child in (_without_popovers(each, popovers) for each in node.children if each.name != "GtkTooltipWindow"):
        if any(each.name == _POPOVER_CONTENT for each in child.children):
            popovers.append(replace(child, role="menu", name=""))
        else:
            kept.append(child)
    is_open = node.role == "combobox" and len(popovers) > before  # it does not say so itself
    return replace(node, children=tuple(kept), states=node.states | ({State.EXPANDED} if is_open else set()))


def _plain(node: AccessibleNode, *, is_window: bool = True) -> AccessibleNode:
    """Makes one control of the several widgets that it is built from."""
    node = replace(node, children=tuple(_plain(each, is_window=False) for each in node.children))
    if is_window:
        return node
    node = _without_mnemonic(_without_class_name(node))
    if node.role == "combobox":
        return _combo_box(node)
    if node.role == "button" and [each.role for each in node.children] == ["button"]:
        # A menu button is a toggle button inside a button that has no action.
        states = node.states - {State.CHECKABLE} | {State.OPENS}
        inner = node.children[0]
        return replace(inner, name=node.label or inner.label, hint=node.hint or inner.hint, states=states, box=node.box)
    if node.role == "tab" and (labels := _labels(node)):
        return replace(node, name=labels[0], children=tuple(each for each in node.children if each.role != "text"))
    if node.role in TABLES:
        return _table(node)
    if node.role == "listbox":
        lacks_rows = len(node.children) >= _MOST_ROW_WIDGETS and State.PARTIAL not in node.states
        return replace(
            node, states=node.states | ({State.INCOMPLETE} if lacks_rows else set()), children=_lined_up(node)
        )
    if node.role in TOGGLES | {"textbox"}:
        return replace(node, name=node.label, children=tuple(each for each in node.children if _has_button(each)))
    return node


def _without_class_name(node: AccessibleNode) -> AccessibleNode:
    """Before 4.12, a widget with no name gives that of its class, such as GtkToggleButton."""
    if node.role == "text":
        return replace(node, name="") if node.name in ("GtkLabel", "GtkInscription") else node
    if _CLASS_NAME.fullmatch(node.name) and node.name not in _labels(node):
        return replace(node, name="", hint="" if node.hint == node.name else node.hint)
    return node


def _without_mnemonic(node: AccessibleNode) -> AccessibleNode:
    """A control's name may be its label's source, as in "_Save", and may say it twice, as in "_Save Save"."""
    if node.role not in CONTROLS or not node.name:
        return node
    said = node.name.replace("_", "")
    drawn = next((label for label in _labels(node) if said in (label, f"{label} {label}")), "")
    return replace(node, name=drawn) if drawn else node


def _lined_up(rows: AccessibleNode) -> tuple[AccessibleNode, ...]:
    """Gives rows that are out of view the place that they would have. They report none, or where they last were."""
    drawn = [each for each in rows.children if State.OFFSCREEN not in each.states]
    if not drawn:
        return rows.children
    first, last = drawn[0], drawn[-1]
    pitch = max(first.box.height, (last.box.y - first.box.y) // max(1, last.index - first.index))

    def at(node: AccessibleNode, box: Rect) -> AccessibleNode:
        children = tuple(at(each, box) for each in node.children)
        return replace(node, box=box, states=node.states | {State.OFFSCREEN}, children=children)

    return tuple(
        at(each, replace(first.box, y=first.box.y + (each.index - first.index) * pitch))
        if State.OFFSCREEN in each.states
        else each
        for each in rows.children
    )


def _combo_box(node: AccessibleNode) -> AccessibleNode:
    """Takes the value from the last label that is drawn in it. What it reports is its own name or its class."""
    name = node.name or ("" if _CLASS_NAME.fullmatch(node.value) else node.value)
    fields = tuple(each for each in node.walk() if each.role == "textbox")
    drawn = [label for label in _labels(node) if label != name]
    return replace(node, name=name, value=drawn[-1] if drawn else "", children=fields)


def _table(node: AccessibleNode) -> AccessibleNode:
    """Lays a column view out as a table. Its titles are a row of fillers, and its rows are in a list beside that."""
    body = next((each for each in node.children if each.role == "listbox"), None)
    if body is None:  # a tree view reports none of its rows
        return replace(node, states=node.states | {State.INCOMPLETE})
    rows = list(body.children)
    if header := next((each for each in node.children if each.role == "row"), None):
        titles = (replace(e, role="columnheader", name=" ".join(_labels(e)), children=()) for e in header.children)
        rows.insert(0, replace(header, index=-1, children=tuple(titles)))
    states = node.states | ({State.INCOMPLETE} if body.states & {State.INCOMPLETE, State.PARTIAL} else set())
    return replace(node, states=states, box=body.box or node.box, children=tuple(rows))


def _labels(node: AccessibleNode) -> list[str]:
    return [each.name for each in node.walk() if each.role == "text" and each.name and each.box]


def _has_button(node: AccessibleNode) -> bool:
    return any(each.role == "button" for each in node.walk())
