"""What a person's clicks and keys amount to, as steps."""

from __future__ import annotations

from dataclasses import replace

from refrain.lexicon.text import tidy
from refrain.surfaces.desktop.elements import capture_of, is_listed, name_of, state_of
from refrain.surfaces.desktop.input.controls import PRESSABLE
from refrain.surfaces.desktop.node import MENU_ITEMS, Point
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.user_action import UserAction
from refrain.targeting.element import FIELDS, TOGGLES

_EDITED = FIELDS - {"listbox"}
_CLICKED = ("tab", "option", "cell", "treeitem", "columnheader", "img")
_LEAST_DRAG = 8  # pixels


def field_of(widget: Widget | None) -> Widget | None:
    """The field that a click or a key here would edit. Its final value is the deed, not the way there."""
    if widget and (combo := widget.within({"combobox"})):
        return combo
    editable = (
        widget and widget.node.role in _EDITED and (widget.node.role != "textbox" or "editable" in widget.node.states)
    )
    return widget if editable else None


def edit(tree: Tree, widget: Widget, value: str, url: str) -> UserAction:
    capture = capture_of(tree, widget, url, reading=False)
    if "password" in widget.node.states:
        return UserAction("fill", capture, password=True)
    picks = widget.node.role == "combobox" and "editable" not in capture.element.traits
    return UserAction("select" if picks else "fill", capture, (value,))


def changed_near(before: Tree, now: Tree, left: Widget, tabs: int) -> list[Widget]:
    """The fields of `before` that have changed, among those that so many Tabs lead through; backwards if negative."""
    fields = [each for each in before.widgets if field_of(each) is each][:: 1 if tabs > 0 else -1]
    keys = [each.node.key for each in fields]
    onward = fields[keys.index(left.node.key) + 1 :][: abs(tabs)] if left.node.key in keys else []
    return [each for each in onward if has_changed(each, now)]


def has_changed(field: Widget, now: Tree) -> bool:
    return field.node.key in now.by_key and state_of(now.by_key[field.node.key]).value != state_of(field).value


def is_dropped_down(combo: Widget | None) -> bool:
    return combo is not None and any(each.in_popup for each in combo.walk())


def pick_lists(tree: Tree) -> list[Widget]:
    """The combo boxes that take no text."""
    combos = (each for each in tree.widgets if each.node.role == "combobox")
    return [combo for combo in combos if not any("editable" in each.node.states for each in combo.walk())]


def activation(tree: Tree, widget: Widget, url: str) -> UserAction | None:
    """None where it only opens a menu: the item that is chosen there says the whole way."""
    node = widget.node
    if "disabled" in node.states or tree.is_behind(widget):
        return None
    if node.role in MENU_ITEMS:
        way = [each for each in (*reversed([*widget.ancestors()]), widget) if each.node.role in MENU_ITEMS]
        return (
            None if "opens" in node.states else UserAction("menu", values=(" > ".join(tidy(name_of(e)) for e in way),))
        )
    verb = "click"
    if node.role in TOGGLES:
        verb = "uncheck" if state_of(widget).checked and node.role != "radio" else "check"
    elif node.role == "button" and "expandable" in node.states and "expanded" not in node.states:
        verb = "expand"
    return UserAction(verb, capture_of(tree, widget, url, reading=False))


def pointing(tree: Tree, down: Point, up: Point, url: str) -> UserAction | None:
    """A press and its release, outside any field."""
    moved = max(abs(down[0] - up[0]), abs(down[1] - up[1])) > _LEAST_DRAG
    if not tree.is_accessible:
        frame = tree.frame
        points = tuple((x - frame.x, y - frame.y) for x, y in ((down, up) if moved else (down,)))
        return UserAction("drag" if moved else "click", at=points)
    start, end = tree.widget_at(down), tree.widget_at(up)
    if start is None or not (start.node.role in PRESSABLE or (is_listed(start) and start.node.role in _CLICKED)):
        return None  # a label, a scroll bar or the background
    if not moved or end is start:
        return activation(tree, start, url)
    if start.node.role in PRESSABLE:
        return None  # let go of outside, which calls a click off
    deed = UserAction("drag", capture_of(tree, start, url, reading=False))
    if end and end.parent and is_listed(end):
        return replace(deed, partner=capture_of(tree, end, url, reading=False))
    return replace(deed, options={"by": f"{up[0] - down[0]},{up[1] - down[1]}"})


def highlighted(tree: Tree) -> Widget | None:
    """The innermost item of an open menu that Enter would choose."""
    items = [each for each in tree.widgets if each.in_popup and each.node.role in MENU_ITEMS]
    return next((each for each in reversed(items) if each.node.states & {"selected", "focused"}), None)
