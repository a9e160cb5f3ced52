"""Declares what each platform has to provide. The caller sets the time limit of every call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Protocol

from refrain.surfaces.desktop.cell_addresses import Address
from refrain.surfaces.desktop.named_files import NamedFiles
from refrain.surfaces.desktop.node import AccessibleNode, Point, Rect, Window
from refrain.surfaces.desktop.private_data import PrivateData
from refrain.surfaces.desktop.storage import Storage

if TYPE_CHECKING:
    from PIL.Image import Image

NodeAction = Literal["press", "open", "focus", "reveal"]


class Accessibility(Protocol):
    """Reads and operates the accessibility tree.

    A method that acts returns False, and does nothing, if the control does not support it.
    """

    @property
    def changed_at(self) -> float:
        """The time at which the application was last known to change."""

    async def roots(self) -> tuple[AccessibleNode, ...]:
        """Returns the tree of each visible window."""

    async def read(self, node: AccessibleNode) -> AccessibleNode | None:
        """Reads a node again, perhaps without its children. Returns None if it is gone."""

    async def folded(self, node: AccessibleNode) -> tuple[AccessibleNode, ...]:
        """Returns the items of a closed menu or combo box, as far as they can be known without opening it."""

    async def load_rows(self, node: AccessibleNode, *, restart: bool) -> bool:
        """Brings a partial list's next rows into the tree, or with `restart` its first. Returns False at its end."""

    def reset_rows(self) -> None:
        """Makes partial lists hold their visible rows again."""

    async def perform(self, node: AccessibleNode, move: NodeAction) -> bool: ...

    async def access_keys(self, nodes: Sequence[AccessibleNode]) -> list[str]:
        """Returns the access key of each control as its toolkit spells it, such as "<Alt>t", or "" if it tells none."""

    async def choose(self, holder: AccessibleNode, items: Sequence[AccessibleNode]) -> bool:
        """Makes these items the selection of a combo box, a list or a row of tabs."""

    async def set_value(self, node: AccessibleNode, value: str) -> bool: ...

    async def append(self, node: AccessibleNode, text: str) -> bool:
        """Adds text to the end of a field, and leaves the caret there."""


@dataclass(frozen=True)
class CellContent:
    text: str  # as it would be edited, so not rounded; of a formula, the result
    number: float = 0.0  # 0 for a text
    is_formula: bool = False
    is_editable: bool = True
    has_cursor: bool = False


class Sheets(Protocol):
    """Reaches the cells of a node with the state "sheet". The tree has only those in view that are not empty."""

    def keep(self, sheet: AccessibleNode, address: Address) -> str:
        """Has this cell in the trees that are read from now on, and returns its key."""

    async def texts(self, sheet: AccessibleNode, rows: range, columns: range) -> list[list[str]] | None:
        """Returns None unless every cell could be read."""

    async def content(self, sheet: AccessibleNode, address: Address) -> CellContent | None: ...

    async def cursor(self, sheet: AccessibleNode) -> Address | None:
        """Returns None if the cursor is out of view."""

    async def move_cursor(self, sheet: AccessibleNode, address: Address) -> None: ...

    async def is_editing(self, sheet: AccessibleNode) -> bool: ...

    async def set_draft(self, sheet: AccessibleNode, text: str) -> bool:
        """Replaces the text in the editor that is open in a cell."""


@dataclass(frozen=True)
class Paragraph:
    text: str
    table: str = ""  # the name of the one that it is in
    cell: str = ""  # such as B2


class Documents(Protocol):
    """Reaches the text of an office document through a node with the state "paragraph"."""

    async def paragraphs(self, start: AccessibleNode) -> list[Paragraph] | None:
        """Returns all of the text that this paragraph is part of, in view or not, or None if some cannot be read."""

    async def has_caret(self, paragraph: AccessibleNode) -> bool: ...

    async def replace_typed(self, paragraph: AccessibleNode, typed: str, text: str) -> bool:
        """Puts the text in place of the character before the caret, if that is `typed`. The caret stays behind it."""


class DesktopScreen(Protocol):
    """Gives access to windows, real input, pixels and the clipboard. Keys are named as in `flow/keys.py`."""

    async def windows(self) -> list[Window]:
        """Returns the visible windows of all applications, the frontmost first."""

    async def window_at(self, point: Point) -> Window | None:
        """Returns the window that a click at this point would go to."""

    async def activate(self, window: Window) -> bool:
        """Raises the window, and says whether keys go to it."""

    async def drain(self, window: Window) -> None:
        """Returns once the window has handled the input sent so far."""

    async def ask_to_close(self, window: Window) -> None:
        """Does what the button in its title bar does, and does not wait for the application."""

    async def move(self, point: Point) -> None: ...

    async def button(self, button: str, *presses: bool) -> None:
        """Presses the "left", "right" or "middle" button for each True, and releases it for each False."""

    async def double_click(self, pause: float) -> None:
        """Clicks the left button twice, so many seconds apart."""

    async def modified_click(self, window: Window, button: str) -> bool:
        """Clicks while modifiers are down. Returns False if the window manager took the click for itself."""

    async def set_modifiers(self, keys: Sequence[str], *, down: bool) -> None:
        """Presses keys such as "Control" and leaves them down, or releases them."""

    async def wheel(self, across: int, down: int) -> None: ...

    async def press(self, window: Window, key: str) -> None: ...

    async def type(self, window: Window, text: str) -> None: ...

    async def select_all(self, window: Window, *, has_tree: bool = False) -> None:
        """Selects the text of the focused field, in a way that works in any toolkit, or in any that has a tree."""

    async def move_to_end(self, window: Window) -> None:
        """Puts the caret behind the text of the focused field."""

    async def picture(self, box: Rect) -> Image: ...

    async def clipboard(self) -> str: ...

    async def clipboard_is_empty(self) -> bool:
        """Says whether nothing has been copied: no text, and no file or picture either."""

    async def set_clipboard(self, text: str) -> None: ...


@dataclass(frozen=True)
class ExitInfo:
    status: int | None  # None where the system does not tell
    output: str = ""  # the last that it printed


class AppProcess(Protocol):
    """Stands for the process that was started or attached to, together with those that it starts."""

    @property
    def name(self) -> str: ...

    def owns(self, pid: int) -> bool: ...

    def note_window(self, pid: int) -> None:
        """Notes that this process has a window, so that the application can outlive a launcher that started it."""

    def exit_info(self) -> ExitInfo | None: ...

    def is_working(self) -> bool:
        """Says whether the application is computing, or waiting for a disk, at this instant."""

    def has_computed(self) -> bool:
        """Says whether one of its threads has worked with hardly a break since the last call, as no animation does."""

    def bytes_stored(self) -> int:
        """Returns how much it has written to disks so far."""

    def open_files(self) -> list[Path]:
        """Lists the files that its processes with a window have open."""


@dataclass(frozen=True)
class InputEvent:
    """A press or release of a mouse button, or a key press, by a person."""

    kind: Literal["down", "up", "key"]
    point: Point = (0, 0)
    key: str = ""  # empty for a modifier by itself
    time: float = 0  # in seconds, on the window system's clock
    button: str = "left"  # or "right" or "middle"
    held_keys: tuple[str, ...] = ()  # the modifiers that were down with the button, such as "Control"


InputListener = Callable[[Callable[[InputEvent], None]], AbstractAsyncContextManager[None]]


@dataclass(frozen=True)
class VncViewer:
    """Tells a person where to watch a virtual desktop."""

    host: str
    port: int
    password: str


@dataclass(frozen=True)
class Desktop:
    """Bundles a platform's parts for one running application."""

    access: Accessibility
    screen: DesktopScreen
    program: AppProcess
    listen: InputListener | None = None
    viewer: VncViewer | None = None
    variables: tuple[tuple[str, str], ...] = ()  # what another program needs to reach a private desktop
    sheets: Sheets | None = None
    documents: Documents | None = None
    private_data: PrivateData | None = None  # of a virtual desktop
    named_files: NamedFiles = field(default_factory=NamedFiles)
    storage: Storage | None = None  # if not the usual one
    is_attached: bool = False  # it goes on running when Refrain has left
    sees_timers: bool = False  # if it is in Java, it has Refrain's own bridge, which waits for an edit's timers
