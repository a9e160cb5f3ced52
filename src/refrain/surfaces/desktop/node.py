"""Holds what a platform reports about an application, as plain data."""

from __future__ import annotations

import html
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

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
    # Any of: disabled, focused, editable, multiline, password, unreadable (even its length), checkable, checked,
    # selected, multiple, expandable, expanded, opens, default, modal, active, pressed, busy, scrolls, offscreen
    # (scrolled out of view), hidden, partial (only some of its rows are here), sheet (a table that is a
    # spreadsheet), computed (a cell with a formula), incomplete (it may have rows that cannot be read), relative (a
    # window whose boxes count from its own corner).
    # Also invalid (a field is marked so), placeholder (the empty row in which a new record is begun) and unplaced (it
    # has a size but no place, as a cell that is scrolled out of view may), and may_check (an item that may have a
    # check box at its left, of which it tells only while that is ticked). An editor is the field in which a
    # cell is being edited. A field that wants_keys tells its application of an edit only if a key made it.
    # A box that is mixed is half ticked.
    # A menu that floats is open, and may be drawn in its application's window and not in a popup of its own.
    # In an office document: paragraph, addressed (a cell that is named like B2, with its text for a value) and paged (a
    # document of which only the part in view is here). Of a combo box: tabular (its list is a table in a popup) and
    # unreadable. Of a slide: shape (it holds paragraphs).
    states: frozenset[str] = frozenset()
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
