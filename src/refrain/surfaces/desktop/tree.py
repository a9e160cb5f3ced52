"""Holds one reading of an application: its windows, matched with their accessibility trees."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from refrain.surfaces.desktop.node import DIALOGS, MENU_ITEMS, TABLES, AccessibleNode, Point, Rect, State, Window
from refrain.surfaces.desktop.placement import placed, relative_root_of
from refrain.targeting.element import CONTROLS

_IN_OWN_ORDER = TABLES | MENU_ITEMS | {"row", "cell", "listbox", "menu", "menubar", "tablist", "treeitem"}
_CLIPPING = TABLES | {"listbox"}
_FLOATING = MENU_ITEMS | {"combobox"}  # what these hold is drawn in a window of its own


@dataclass(eq=False)
class Widget:
    """An accessibility node in its place in a Tree, with its parent, its children and its window."""

    node: AccessibleNode
    parent: Widget | None = None
    children: list[Widget] = field(default_factory=list)  # in the order of reading
    window: Window | None = None  # of a top-level node

    def ancestors(self) -> Iterator[Widget]:
        widget = self.parent
        while widget:
            yield widget
            widget = widget.parent

    def path(self) -> list[Widget]:
        """Returns the widgets from its window down to itself."""
        return [*reversed(list(self.ancestors())), self]

    def walk(self) -> Iterator[Widget]:
        yield self
        for child in self.children:
            yield from child.walk()

    def within(self, roles: frozenset[str] | set[str]) -> Widget | None:
        """Returns the nearest ancestor that has one of these roles."""
        return next((each for each in self.ancestors() if each.node.role in roles), None)

    @cached_property
    def top(self) -> Widget:
        return self.parent.top if self.parent else self

    @cached_property
    def sheet(self) -> Widget | None:
        """The spreadsheet that it is, or is in."""
        return self if State.SHEET in self.node.states else self.parent and self.parent.sheet

    @cached_property
    def floats(self) -> bool:
        return State.FLOATS in self.node.states or bool(self.parent and self.parent.floats)

    @property
    def in_popup(self) -> bool:
        """Whether it is in an open menu or a drop-down list."""
        in_a_popup = self.floats or (self.top.window is not None and self.top.window.popup)
        return in_a_popup or (self.node.role in {*MENU_ITEMS, "option"} and self.within(_FLOATING) is not None)

    @property
    def visible_box(self) -> Rect:
        """The part of its box that no scrolling view cuts off."""
        box = Rect() if self.node.states & {State.OFFSCREEN, State.HIDDEN} else self.node.box
        for holder in self.ancestors():
            if holder.node.role in _FLOATING and self.in_popup:
                break
            if holder.node.box and (holder.node.role in _CLIPPING or State.SCROLLS in holder.node.states):
                box &= holder.node.box
        return box


class Tree:
    """The application at one moment. `main` is the current window, and `front` is the one that takes input."""

    def __init__(self, roots: Sequence[AccessibleNode], stack: Sequence[Window], owns: Callable[[int], bool]) -> None:
        """`stack` has the windows of all applications, the frontmost first."""
        self.stack, self.is_accessible = stack, bool(roots)
        self.own = [window for window in stack if owns(window.pid)]
        self.popups = [window for window in self.own if window.popup]
        self.tops: list[Widget] = []  # the frontmost first
        self.complete = True  # a window and its tree neither come nor go at the same instant
        self._match(roots)
        self.by_key = {widget.node.key: widget for top in self.tops for widget in top.walk()}
        self.windows = [top for top in self.tops if top.window and not top.window.popup]
        self.modals = [top for top in self.windows if _is_modal(top)]
        self.modal = next(iter(self.modals), None)  # the one that takes input
        plain = (top for top in self.windows if top.node.role not in DIALOGS and top not in self.modals)
        self.main = next(plain, self.windows[-1] if self.windows else None)
        self.front = self.modal or next(iter(self.windows), None)

    def is_in_scope(self, top: Widget) -> bool:
        """Says whether steps can reach this window: the current one, a dialog or an open menu.

        Any other window is out of scope, as another tab is in a browser.
        """
        return top in (self.main, *self.modals) or top.node.role in DIALOGS or top not in self.windows

    def is_behind(self, widget: Widget) -> bool:
        """Says whether a modal dialog keeps input from this widget."""
        return self.modal is not None and widget.top is not self.modal and widget.top in self.windows

    @cached_property
    def widgets(self) -> list[Widget]:
        return [widget for top in self.tops if self.is_in_scope(top) for widget in top.walk()]

    @property
    def focus(self) -> Widget | None:
        focused = [each for each in self.widgets if State.FOCUSED in each.node.states and not self.is_behind(each)]
        in_front = [each for each in focused if each.top is self.front and each.parent]
        if not in_front:
            return None
        if sheet := in_front[-1].sheet:
            return sheet  # keys go to whichever cell has the cursor
        return in_front[-1].within({"combobox"}) or in_front[-1].within({"textbox", "spinbutton"}) or in_front[-1]

    @property
    def menu_is_open(self) -> bool:
        return self.open_menus > 0 and any(widget.in_popup for widget in self.widgets)

    @cached_property
    def open_menus(self) -> int:
        """A number that rises when a menu, a list or another popup opens, and falls when one closes."""
        return len(self.popups) + sum(State.FLOATS in widget.node.states for widget in self.widgets)

    @property
    def frame(self) -> Rect:
        """The area that a screenshot shows: the front window and its open menus. Coordinates count from its corner."""
        if not (self.front and self.front.window):
            return Rect()
        box = whole = self.front.window.box
        for popup in self.popups:
            whole |= popup.box
        return Rect(box.x, box.y, whole.right - box.x, whole.bottom - box.y)

    def in_frame(self, widget: Widget) -> tuple[float, ...]:
        """Returns a widget's left, top, width and height in a screenshot, or nothing if it is not in one."""
        frame = self.frame
        box = widget.visible_box & frame if widget.top is self.front or widget.in_popup else Rect()
        return (box.x - frame.x, box.y - frame.y, box.width, box.height) if box else ()

    def window_at(self, point: Point) -> Window | None:
        """Returns the application's window at this point, or None if another application's is in the way."""
        window = next((each for each in self.stack if point in each.box), None)
        return window if window in self.own else None

    def widget_at(self, point: Point) -> Widget | None:
        """Finds the widget at a point by geometry, since a toolkit's own hit test ignores an open menu."""
        if not (window := self.window_at(point)):
            return None
        drawn = any(State.FLOATS in each.node.states and point in each.node.box for each in self.widgets)
        hits = [
            widget
            for widget in self.by_key.values()
            if (widget.in_popup if window.popup else widget.top.window == window and (drawn or not widget.in_popup))
            and point in widget.visible_box
            and widget.visible_box.centre in window.box  # not an item of the menu that this one overlaps
        ]
        hits = [each for each in hits if each.in_popup or not drawn]
        controls = [each for each in hits if each.node.role in CONTROLS - {"listbox"}]
        cells = [each for each in hits if each.node.role == "cell" and each.parent and each.parent.node.role == "row"]
        return min(controls or cells or hits, key=lambda each: each.node.box.area, default=None)

    def _match(self, roots: Sequence[AccessibleNode]) -> None:
        unmatched = [root for root in roots if root.role != "tooltip"]
        matched: dict[Window, AccessibleNode] = {}
        # A window with no title of its own is given the application's, and would take the main window's tree.
        certain = {window for window in self.own if any(_is_surely(window, root) for root in unmatched)}
        for window in sorted(self.own, key=lambda each: (each.popup, each not in certain)):
            if root := relative_root_of(window, unmatched) or _root_of(window, unmatched):
                unmatched.remove(root)
                matched[window] = placed(root, window)
            elif not window.popup:
                self.complete = not roots and self.complete
                matched[window] = AccessibleNode(f"window:{window.pid}:{window.id}", "window", box=window.box)
        known: set[str] = set()
        made: dict[int, Widget] = {}
        # A menu is both under the item that opened it and in a window of its own. The former gives its path, so
        # popups come last, and from back to front.
        for window in [*(each for each in self.own if not each.popup), *reversed(self.popups)]:
            if root := matched.get(window):
                made[window.id] = _widget_from(replace(root, name=window.title or root.name), None, known, self.popups)
                made[window.id].window = window
        self.complete = self.complete and not any(root.role in DIALOGS for root in unmatched)
        tops = (made[window.id] for window in self.own if window.id in made)
        self.tops = [top for top in tops if not (top.window and top.window.popup) or _offers_something(top)]


def _is_surely(window: Window, root: AccessibleNode) -> bool:
    """Says whether a tree has both the window's title and its place."""
    return root.name == window.title and State.RELATIVE not in root.states and root.box.roughly_equals(window.box)


def _root_of(window: Window, roots: Sequence[AccessibleNode]) -> AccessibleNode | None:
    def distance(root: AccessibleNode) -> int:
        return abs(root.box.x - window.box.x) + abs(root.box.bottom - window.box.bottom)

    roots = [root for root in roots if State.RELATIVE not in root.states]
    titled = [root for root in roots if root.name == window.title and not window.popup]
    near = [root for root in roots if root.box.roughly_equals(window.box)]
    # Two windows with one title may stand in one place; the frontmost is matched first, and is the active one.
    return min(titled or near, key=lambda root: (distance(root), State.ACTIVE not in root.states), default=None)


def _is_modal(top: Widget) -> bool:
    return State.MODAL in top.node.states or (top.window is not None and top.window.modal)


def _offers_something(top: Widget) -> bool:
    return any(widget.node.role in CONTROLS or widget.node.role == "cell" for widget in top.walk())


def _widget_from(node: AccessibleNode, parent: Widget | None, known: set[str], popups: Sequence[Window]) -> Widget:
    known.add(node.key)
    widget = Widget(node, parent)
    children = node.children if node.role in _IN_OWN_ORDER else _in_reading_order(node.children)
    if node.role == "combobox":  # Qt says that the list shows even while it is shut
        lists = [each for each in children if each.role in ("listbox", "menu") and State.FLOATS not in each.states]
        shut = [each for each in lists if not any(each.box.roughly_equals(popup.box) for popup in popups)]
        children = [each for each in children if each not in shut]
    widget.children = [_widget_from(child, widget, known, popups) for child in children if child.key not in known]
    return widget


def _in_reading_order(nodes: Sequence[AccessibleNode]) -> Sequence[AccessibleNode]:
    """Sorts nodes by position, since toolkits list children in the order in which they were added."""
    if not all(node.box for node in nodes):
        return nodes
    bands: list[list[AccessibleNode]] = []
    for node in sorted(nodes, key=lambda each: each.box.y):
        if bands and node.box.y < bands[-1][0].box.y + min(node.box.height, bands[-1][0].box.height) / 2:
            bands[-1].append(node)
        else:
            bands.append([node])
    return [node for band in bands for node in sorted(band, key=lambda each: each.box.x)]
