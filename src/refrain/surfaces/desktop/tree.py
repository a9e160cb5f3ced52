"""One look at an application: its windows matched with their trees, and where each node stands."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from refrain.surfaces.desktop.node import DIALOGS, MENU_ITEMS, TABLES, Box, Node, Point, Window
from refrain.targeting.element import CONTROLS

_IN_OWN_ORDER = TABLES | MENU_ITEMS | {"row", "cell", "listbox", "menu", "menubar", "tablist", "treeitem"}
_CLIPPING = TABLES | {"listbox"}
_FLOATING = MENU_ITEMS | {"combobox"}  # what these hold is drawn in a window of its own


@dataclass(eq=False)
class Place:
    node: Node
    parent: Place | None = None
    children: list[Place] = field(default_factory=list)  # in the order of reading
    window: Window | None = None  # of a top-level node

    def above(self) -> Iterator[Place]:
        place = self.parent
        while place:
            yield place
            place = place.parent

    def walk(self) -> Iterator[Place]:
        yield self
        for child in self.children:
            yield from child.walk()

    def within(self, roles: frozenset[str] | set[str]) -> Place | None:
        return next((each for each in self.above() if each.node.role in roles), None)

    @cached_property
    def top(self) -> Place:
        return self.parent.top if self.parent else self

    @property
    def floats(self) -> bool:
        """Whether it is in an open menu or a drop-down list."""
        in_a_popup = self.top.window is not None and self.top.window.popup
        return in_a_popup or (self.node.role in {*MENU_ITEMS, "option"} and self.within(_FLOATING) is not None)

    @property
    def seen(self) -> Box:
        """What no scrolling view cuts off."""
        box = Box() if self.node.states & {"offscreen", "hidden"} else self.node.box
        for holder in self.above():
            if holder.node.role in _FLOATING and self.floats:
                break
            if holder.node.box and (holder.node.role in _CLIPPING or "scrolls" in holder.node.states):
                box &= holder.node.box
        return box


class Survey:
    def __init__(self, trees: Sequence[Node], stack: Sequence[Window], owns: Callable[[int], bool]) -> None:
        """`stack` has the windows of all applications, the frontmost first."""
        self.stack, self.has_tree = stack, bool(trees)
        self.own = [window for window in stack if owns(window.pid)]
        self.popups = [window for window in self.own if window.popup]
        self.tops: list[Place] = []  # the frontmost first
        self.complete = True  # a window and its tree neither come nor go at the same instant
        self._match(trees)
        self.by_key = {place.node.key: place for top in self.tops for place in top.walk()}
        self.windows = [top for top in self.tops if top.window and not top.window.popup]
        self.modal = next((top for top in self.windows if _is_modal(top)), None)
        plain = (top for top in self.windows if top.node.role not in DIALOGS and top is not self.modal)
        self.main = next(plain, self.windows[-1] if self.windows else None)
        self.front = self.modal or next(iter(self.windows), None)

    def is_in_scope(self, top: Place) -> bool:
        """The current window, the dialogs and the open menus are; like another tab, another window is not."""
        return top in (self.main, self.modal) or top.node.role in DIALOGS or top not in self.windows

    def is_behind(self, place: Place) -> bool:
        return self.modal is not None and place.top is not self.modal and place.top in self.windows

    @cached_property
    def places(self) -> list[Place]:
        return [place for top in self.tops if self.is_in_scope(top) for place in top.walk()]

    @property
    def focus(self) -> Place | None:
        focused = [each for each in self.places if "focused" in each.node.states and not self.is_behind(each)]
        in_front = [each for each in focused if each.top is self.front and each.parent]
        in_front = [each for each in in_front if each.node.role != "tab"] or in_front  # Qt marks any current tab
        if not in_front:
            return None
        return in_front[-1].within({"combobox"}) or in_front[-1].within({"textbox", "spinbutton"}) or in_front[-1]

    @property
    def menu_is_open(self) -> bool:
        return bool(self.popups) and any(place.floats for place in self.places)

    @property
    def frame(self) -> Box:
        """What a screenshot shows, and whose corner coordinates count from: the front window and its open menus."""
        if not (self.front and self.front.window):
            return Box()
        box = whole = self.front.window.box
        for popup in self.popups:
            whole |= popup.box
        return Box(box.x, box.y, whole.right - box.x, whole.bottom - box.y)

    def in_frame(self, place: Place) -> tuple[float, ...]:
        """Its left, top, width and height in a screenshot; nothing if it is not in one."""
        frame = self.frame
        box = place.seen & frame if place.top is self.front or place.floats else Box()
        return (box.x - frame.x, box.y - frame.y, box.width, box.height) if box else ()

    def window_at(self, point: Point) -> Window | None:
        """None if another application's window is in the way."""
        window = next((each for each in self.stack if point in each.box), None)
        return window if window in self.own else None

    def place_at(self, point: Point) -> Place | None:
        """By geometry, since a toolkit's own hit test gives the widget under an open menu."""
        if not (window := self.window_at(point)):
            return None
        hits = [
            place
            for place in self.by_key.values()
            if (place.floats if window.popup else place.top.window == window and not place.floats)
            and point in place.seen
            and place.seen.centre in window.box  # not an item of the menu that this one overlaps
        ]
        controls = [each for each in hits if each.node.role in CONTROLS - {"listbox"}]
        cells = [each for each in hits if each.node.role == "cell" and each.parent and each.parent.node.role == "row"]
        return min(controls or cells or hits, key=lambda each: each.node.box.area, default=None)

    def _match(self, trees: Sequence[Node]) -> None:
        unmatched = [tree for tree in trees if tree.role != "tooltip"]
        known: set[str] = set()
        made: dict[int, Place] = {}
        # A menu is in its bar's tree and in a window of its own. Its place under the bar says more.
        for window in sorted(self.own, key=lambda each: each.popup):
            if tree := _tree_of(window, unmatched):
                unmatched.remove(tree)
            elif window.popup:
                continue
            else:
                self.complete = not trees and self.complete
                tree = Node(f"window:{window.pid}:{window.id}", "window", box=window.box)
            made[window.id] = _placed(replace(tree, name=window.title or tree.name), None, known, self.popups)
            made[window.id].window = window
        self.complete = self.complete and not any(tree.role in DIALOGS for tree in unmatched)
        tops = (made[window.id] for window in self.own if window.id in made)
        self.tops = [top for top in tops if not (top.window and top.window.popup) or _offers_something(top)]


def _tree_of(window: Window, trees: Sequence[Node]) -> Node | None:
    def distance(tree: Node) -> int:
        return abs(tree.box.x - window.box.x) + abs(tree.box.bottom - window.box.bottom)

    titled = [tree for tree in trees if tree.name == window.title and not window.popup]
    near = [tree for tree in trees if tree.box.is_about(window.box)]
    # Two windows with one title may stand in one place; the frontmost is matched first, and is the active one.
    return min(titled or near, key=lambda tree: (distance(tree), "active" not in tree.states), default=None)


def _is_modal(top: Place) -> bool:
    return "modal" in top.node.states or (top.window is not None and top.window.modal)


def _offers_something(top: Place) -> bool:
    return any(place.node.role in CONTROLS or place.node.role == "cell" for place in top.walk())


def _placed(node: Node, parent: Place | None, known: set[str], popups: Sequence[Window]) -> Place:
    known.add(node.key)
    place = Place(node, parent)
    children = node.children if node.role in _IN_OWN_ORDER else _as_read(node.children)
    if node.role == "combobox":  # Qt says that the list shows even while it is shut
        lists = [each for each in children if each.role in ("listbox", "menu")]
        shut = [each for each in lists if not any(each.box.is_about(popup.box) for popup in popups)]
        children = [each for each in children if each not in shut]
    place.children = [_placed(child, place, known, popups) for child in children if child.key not in known]
    return place


def _as_read(nodes: Sequence[Node]) -> Sequence[Node]:
    """Toolkits list children as they were added, which need not be as they stand."""
    if not all(node.box for node in nodes):
        return nodes
    bands: list[list[Node]] = []
    for node in sorted(nodes, key=lambda each: each.box.y):
        if bands and node.box.y < bands[-1][0].box.y + min(node.box.height, bands[-1][0].box.height) / 2:
            bands[-1].append(node)
        else:
            bands.append([node])
    return [node for band in bands for node in sorted(band, key=lambda each: each.box.x)]
