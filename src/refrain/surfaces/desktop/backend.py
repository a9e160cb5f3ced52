"""What the neutral layer needs of a platform. Its caller bounds the time of every call."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, Protocol

from refrain.surfaces.desktop.node import AccessibleNode, Point, Rect, Window

if TYPE_CHECKING:
    from PIL.Image import Image

NodeAction = Literal["press", "open", "focus", "reveal"]


class Accessibility(Protocol):
    """The accessibility tree. A method that acts gives False if the control has no such way, having done nothing."""

    @property
    def changed_at(self) -> float:
        """When the application was last known to change."""

    async def roots(self) -> tuple[AccessibleNode, ...]:
        """The windows that show, with what shows in them."""

    async def read(self, node: AccessibleNode) -> AccessibleNode | None:
        """As it is now, though perhaps without its children; None if it is gone."""

    async def folded(self, node: AccessibleNode) -> tuple[AccessibleNode, ...]:
        """The items of a menu or a combo box, as far as they can be known without opening it."""

    async def load_rows(self, node: AccessibleNode, *, restart: bool) -> bool:
        """Brings the next rows of a partial list into the tree, or its first; False at its end."""

    def reset_rows(self) -> None:
        """Partial lists go back to the rows that show."""

    async def perform(self, node: AccessibleNode, move: NodeAction) -> bool: ...

    async def choose(self, holder: AccessibleNode, items: Sequence[AccessibleNode]) -> bool:
        """Makes these the selection of a combo box, a list or a row of tabs."""

    async def set_value(self, node: AccessibleNode, value: str) -> bool: ...

    async def append(self, node: AccessibleNode, text: str) -> bool:
        """Adds to the end of a field, and leaves the caret there."""


class DesktopScreen(Protocol):
    """The window system. Keys are named as in `acting/binding.py`."""

    async def windows(self) -> list[Window]:
        """Those of all applications that show, the frontmost first."""

    async def window_at(self, point: Point) -> Window | None:
        """The one that a click there would go to."""

    async def activate(self, window: Window) -> bool:
        """Raises it, and says whether keys now go to it."""

    async def drain(self, window: Window) -> None:
        """Returns once the window has handled the input sent so far."""

    async def move(self, point: Point) -> None: ...

    async def button(self, button: str, *presses: bool) -> None:
        """Presses the "left", "right" or "middle" button for each True, and releases it for each False."""

    async def set_modifiers(self, keys: Sequence[str], *, down: bool) -> None:
        """Presses keys such as "Control" and leaves them down, or releases them."""

    async def wheel(self, across: int, down: int) -> None: ...

    async def press(self, window: Window, key: str) -> None: ...

    async def type(self, window: Window, text: str) -> None: ...

    async def select_all(self, window: Window) -> None:
        """In a field of which nothing is known."""

    async def picture(self, box: Rect) -> Image: ...

    async def clipboard(self) -> str: ...

    async def set_clipboard(self, text: str) -> None: ...


@dataclass(frozen=True)
class ExitInfo:
    status: int | None  # None where the system does not tell
    output: str = ""  # the last that it printed


class AppProcess(Protocol):
    """The application's processes: the one that was started or attached to, and those that it starts."""

    @property
    def name(self) -> str: ...

    def owns(self, pid: int) -> bool: ...

    def note_window(self, pid: int) -> None:
        """Notes that this process has a window, so that the application outlives a launcher that started it."""

    def exit_info(self) -> ExitInfo | None: ...

    def is_working(self) -> bool:
        """Whether it is computing or waiting for a disk at this instant."""


@dataclass(frozen=True)
class InputEvent:
    """Something that a person did to the application."""

    kind: Literal["down", "up", "key"]
    point: Point = (0, 0)
    key: str = ""  # empty for a modifier by itself
    time: float = 0  # in seconds, on the window system's clock
    button: str = "left"  # or "right" or "middle"
    held_keys: tuple[str, ...] = ()  # the modifiers that were down with the button, such as "Control"


InputListener = Callable[[Callable[[InputEvent], None]], AbstractAsyncContextManager[None]]


@dataclass(frozen=True)
class VncViewer:
    """Where a person can watch a private desktop."""

    host: str
    port: int
    password: str


@dataclass(frozen=True)
class Desktop:
    access: Accessibility
    screen: DesktopScreen
    program: AppProcess
    listen: InputListener | None = None
    viewer: VncViewer | None = None
    variables: tuple[tuple[str, str], ...] = ()  # what another program needs to reach a private desktop
