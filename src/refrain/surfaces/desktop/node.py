"""Holds what a platform reports about an application, as plain data."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum, auto

from refrain.targeting.element import TOGGLES

Point = tuple[int, int]

DIALOGS = frozenset({"dialog", "alertdialog"})
MENU_ITEMS = frozenset({"menuitem", "menuitemcheckbox", "menuitemradio"})
PRESSABLE = TOGGLES | MENU_ITEMS | {"button", "link"}
TABLES = frozenset({"table", "treegrid"})
ITEMS = frozenset({"cell", "option", "treeitem"})
CHOOSERS = frozenset({"combobox", "listbox"})
MASK = "•"
_RICH = re.compile(
    r"</(?:p|b|i|u|qt|html|body|div|span|font|center|nobr|h\d|table)>|<br ?/?>|^\s*<(?:p|qt|html)[ >]", re.I
)
_UNSHOWN = re.compile(r"<(head|style)\b.*?</\1>|</?(?:b|i|u|span|font|nobr)\b[^<>]*>", re.I | re.S)


class State(StrEnum):
    # As the toolkits report them.
    ACTIVE = auto()
    BUSY = auto()
    CHECKABLE = auto()
    CHECKED = auto()
    DEFAULT = auto()
    DISABLED = auto()
    EDITABLE = auto()
    EXPANDABLE = auto()
    EXPANDED = auto()
    FOCUSED = auto()
    INVALID = auto()
    MODAL = auto()
    MULTILINE = auto()
    MULTIPLE = auto()
    PASSWORD = auto()
    PRESSED = auto()
    SELECTED = auto()
    MIXED = auto()  # half ticked
    OPENS = auto()  # a menu or a popup
    UNREADABLE = auto()  # a combo box's value, or even a password's length
    WANTS_KEYS = auto()  # a field tells its application of an edit only if a key made it
    QUEUES_FOCUS = auto()  # in this window even tool bars and menus take the focus, but after the input that is waiting
    EDITOR = auto()  # the field in which a cell is being edited
    TABULAR = auto()  # a combo box whose list is a table in a popup
    # Where it is.
    SCROLLS = auto()
    OFFSCREEN = auto()  # scrolled out of view
    CUT_OFF = auto()  # a view whose controls are here only while they are scrolled into it
    HIDDEN = auto()
    UNPLACED = auto()  # it has a size but no place, as a cell that is scrolled out of view may
    RELATIVE = auto()  # a window whose boxes count from its own corner
    FLOATS = auto()  # an open menu, which may be drawn in its application's window and not in a popup of its own
    # Of lists and tables.
    PARTIAL = auto()  # only some of its rows are here
    INCOMPLETE = auto()  # it may have rows that cannot be read
    PLACEHOLDER = auto()  # the empty row in which a new record is begun
    MAY_CHECK = auto()  # an item may have a check box at its left, of which it tells only while that is ticked
    FRAGILE = auto()  # the application reports an error if rows go while they are read
    ONLY_SELECTS = auto()  # a click on an item of this list sets nothing off
    # Of office documents.
    SHEET = auto()  # a table that is a spreadsheet
    COMPUTED = auto()  # a cell with a formula
    ADDRESSED = auto()  # a cell that is named like B2, with its text for a value
    PAGED = auto()  # a document of which only the part in view is here
    PARAGRAPH = auto()
    SHAPE = auto()  # on a slide; it holds paragraphs


def tooltip_text(tooltip: str) -> str:
    """Removes the markup from a tooltip, which Qt reports as it was written."""
    if not _RICH.search(tooltip):
        return tooltip
    return " ".join(html.unescape(re.sub(r"<[/!a-zA-Z][^<>]*>", " ", _UNSHOWN.sub("", tooltip))).split())


@dataclass(frozen=True)
class Rect:
    """A rectangle in pixels of the screen. `&` gives the intersection of two, and `|` the rectangle around both."""

    x: int = 0
    y: int = 0
    width: int = 0
    height: int = 0

    def __bool__(self) -> bool:
        return self.width > 0 and self.height > 0

    def __and__(self, other: Rect) -> Rect:
        x, y = max(self.x, other.x), max(self.y, other.y)
        shared = Rect(x, y, min(self.right, other.right) - x, min(self.bottom, other.bottom) - y)
        return shared or Rect()

    def __or__(self, other: Rect) -> Rect:
        if not (self and other):
            return self or other
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Rect(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def __contains__(self, point: Point) -> bool:
        return self.x <= point[0] < self.right and self.y <= point[1] < self.bottom

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width // 2, self.y + self.height // 2

    @property
    def area(self) -> int:
        return self.width * self.height

    def roughly_equals(self, other: Rect) -> bool:
        """Says whether both can be one window, measured with and without its title bar, border or shadow."""
        sides = (self.x - other.x, self.y - other.y, self.right - other.right, self.bottom - other.bottom)
        return max(map(abs, sides)) <= 80


@dataclass(frozen=True)
class AccessibleNode:
    """One node of the accessibility tree, as a backend read it."""

    key: str  # means something to its backend alone, and is never used by another process
    role: str  # as in ARIA; also "window", "text" for a label, and "generic" for what only holds or decorates
    name: str = ""
    value: str = ""  # of a password field, a MASK for each character at most
    states: frozenset[State] = frozenset()
    box: Rect = Rect()
    index: int = 0  # among all its siblings, hidden ones too; of a row or a cell, its number in the table
    ident: str = ""  # the id that its programmer gave it
    hint: str = ""
    children: tuple[AccessibleNode, ...] = ()
    row_count: int = 0  # of a table, by its own account
    labels: tuple[str, ...] = ()  # the texts that its name is made of, if they are not its children
    address: str = field(default="", compare=False)  # where its backend reaches it for now, if not by its key

    def walk(self) -> Iterator[AccessibleNode]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def label(self) -> str:
        """Its name or, for a control that has none, the text drawn on it."""
        if self.name.strip() or self.role not in _NAMED_BY_CONTENT:
            return self.name.strip()
        drawn = (each.name.strip() for each in self.walk() if each.role in ("text", "cell"))
        return " ".join(dict.fromkeys(filter(None, drawn)))


_NAMED_BY_CONTENT = frozenset({"button", "link", "option", "cell", "treeitem", "checkbox", "radio", "status", "alert"})


@dataclass(frozen=True)
class Window:
    """A window as the window system reports it, which it does even for an application with no accessibility tree."""

    id: int
    pid: int
    title: str
    box: Rect
    active: bool = False
    popup: bool = False  # a menu, a drop-down list, a tooltip or a splash screen
    modal: bool = False
    transient: bool = False  # it belongs to another window, as a dialog does
    frameless: bool = False  # it has asked for no title bar
