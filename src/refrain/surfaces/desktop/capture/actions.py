"""Builds the UserAction that a click or an edit amounts to. These functions only look at the trees they are given."""

from __future__ import annotations

from dataclasses import replace

from refrain.flow.keys import modifier_list
from refrain.lexicon.text import tidy
from refrain.surfaces.desktop.backend import InputEvent
from refrain.surfaces.desktop.elements import capture_of, is_listed, name_of, state_of
from refrain.surfaces.desktop.node import MENU_ITEMS, PRESSABLE, Point, State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.user_action import UserAction
from refrain.targeting.element import CONTROLS, FIELDS, TOGGLES

_EDITABLE = FIELDS - {"listbox"}
_CLICKABLE = ("tab", "option", "cell", "treeitem", "columnheader", "img")
_ONE_TARGET = (CONTROLS - {"listbox"}) | {"cell"}  # a click anywhere on these means the same
_MIN_DRAG = 8  # pixels
ESCAPE = UserAction("press", values=("Escape",))


def for_edit(tree: Tree, field: Widget, value: str, url: str) -> UserAction:
    capture = capture_of(tree, field, url, reading=False)
    if State.PASSWORD in field.node.states:
        return UserAction("fill", capture, password=True)
    picks = field.node.role == "combobox" and "editable" not in capture.element.traits
    return UserAction("select" if picks else "fill", capture, (value,))


def for_activation(tree: Tree, widget: Widget, url: str) -> UserAction | None:
    """Returns the action for pressing a control. Opening a menu is none: the item chosen there gives the whole path."""
    node = widget.node
    if State.DISABLED in node.states or tree.is_behind(widget):
        return None
    if node.role in MENU_ITEMS:
        path = [tidy(name_of(each)) for each in widget.path() if each.node.role in MENU_ITEMS]
        return None if State.OPENS in node.states else UserAction("menu", values=(" > ".join(path),))
    verb = "click"
    if node.role in TOGGLES and not state_of(widget).mixed:
        verb = "uncheck" if state_of(widget).checked and node.role != "radio" else "check"
    elif node.role == "button" and State.EXPANDABLE in node.states and State.EXPANDED not in node.states:
        verb = "expand"
    return UserAction(verb, capture_of(tree, widget, url, reading=False))


def for_pointer(tree: Tree, down: Point, up: Point, url: str) -> UserAction | None:
    """Returns the action for a press of the left button and its release, outside any field."""
    moved = has_moved(down, up)
    if not tree.is_accessible:
        return _at_points("drag", tree, down, up) if moved else _at_points("click", tree, down)
    start, end = tree.widget_at(down), tree.widget_at(up)
    if start is None or not (start.node.role in PRESSABLE or (is_listed(start) and start.node.role in _CLICKABLE)):
        return None  # a label, a scroll bar or the background
    if not moved or end is start:
        return for_activation(tree, start, url)
    if start.node.role in PRESSABLE:
        return None  # released outside the control, which cancels a click
    drag = UserAction("drag", capture_of(tree, start, url, reading=False))
    if end and end.parent and is_listed(end):
        return replace(drag, partner=capture_of(tree, end, url, reading=False))
    return replace(drag, options={"by": f"{up[0] - down[0]},{up[1] - down[1]}"})


def for_special_click(tree: Tree, click: InputEvent, url: str) -> UserAction | None:
    """Returns the action for a click with the right or middle button, or with modifiers held."""
    options = {"button": click.button} if click.button != "left" else {}
    if click.held_keys:
        options["modifiers"] = modifier_list(",".join(click.held_keys))
    if not tree.is_accessible:
        return replace(_at_points("click", tree, click.point), options=options)
    hit = tree.widget_at(click.point)
    if hit is None or State.DISABLED in hit.node.states or tree.is_behind(hit):
        return None
    target = _listed_around(hit)
    # A replay clicks the middle of its target. In a list that was clicked below its rows, that may be a row.
    if target and (
        target.node.role in _ONE_TARGET or _listed_around(tree.widget_at(target.visible_box.centre)) is target
    ):
        return UserAction("click", capture_of(tree, target, url, reading=False), options=options)
    return lost(f"a {click.button} click on a place that no control marks")


def lost(why: str) -> UserAction:
    """Stands for something that the person did and that no step can express."""
    return UserAction("lost", values=(why,))


def has_moved(down: Point, up: Point) -> bool:
    return max(abs(down[0] - up[0]), abs(down[1] - up[1])) > _MIN_DRAG


def field_of(widget: Widget | None) -> Widget | None:
    """Returns the field that a click or a key on this widget would edit."""
    if widget is None:
        return None
    if combo := widget.within({"combobox"}):
        return combo
    is_read_only = widget.node.role == "textbox" and State.EDITABLE not in widget.node.states
    return widget if widget.node.role in _EDITABLE and not is_read_only else None


def changed_fields(before: Tree, now: Tree, start: Widget, tabs: int) -> list[Widget]:
    """Returns the changed fields among those that so many Tabs lead through. A negative count goes backwards."""
    fields = [each for each in before.widgets if field_of(each) is each]
    if tabs <= 0:
        fields.reverse()
    keys = [each.node.key for each in fields]
    onward = fields[keys.index(start.node.key) + 1 :][: abs(tabs)] if start.node.key in keys else []
    return [each for each in onward if has_changed(each, now)]


def has_changed(field: Widget, now: Tree) -> bool:
    return field.node.key in now.by_key and state_of(now.by_key[field.node.key]).value != state_of(field).value


def is_dropped_down(combo: Widget | None) -> bool:
    return combo is not None and any(each.in_popup for each in combo.walk())


def read_only_combo_boxes(tree: Tree) -> list[Widget]:
    combos = (each for each in tree.widgets if each.node.role == "combobox")
    return [combo for combo in combos if not any(State.EDITABLE in each.node.states for each in combo.walk())]


def is_in_open_menu(widget: Widget) -> bool:
    """Says whether this is an item of an open menu. GTK also calls a combo box's options menu items; they are not."""
    return widget.in_popup and widget.node.role in MENU_ITEMS and not field_of(widget)


def has_context_menu(tree: Tree) -> bool:
    """Says whether a menu is open that hangs from no menu bar and no combo box."""
    return any(is_in_open_menu(each) and not each.within(MENU_ITEMS) for each in tree.widgets)


def highlighted_item(tree: Tree) -> Widget | None:
    """Returns the innermost item of an open menu that Enter would choose."""
    items = [each for each in tree.widgets if each.in_popup and each.node.role in MENU_ITEMS]
    return next((each for each in reversed(items) if each.node.states & {State.SELECTED, State.FOCUSED}), None)


def _listed_around(widget: Widget | None) -> Widget | None:
    return next(filter(is_listed, reversed(widget.path())), None) if widget else None


def _at_points(verb: str, tree: Tree, *points: Point) -> UserAction:
    frame = tree.frame
    return UserAction(verb, at=tuple((x - frame.x, y - frame.y) for x, y in points))
