"""The interface between `acting/` and a browser or an application: query it, send it input, and observe it."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import Protocol

from refrain.errors import Code
from refrain.flow.keys import held_keys
from refrain.flow.model import Target
from refrain.flow.verbs import HasVerb
from refrain.surfaces.choices import Choices, ListUse
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.observation import Dialog, Observation, Request
from refrain.surfaces.parts import Part, Whole
from refrain.surfaces.table import Table
from refrain.surfaces.user_action import UserCapture
from refrain.targeting.element import Element, ElementCapture


@dataclass(frozen=True)
class Selector:
    """A command's TARGET. Unlike a flow's target, it only has to find the element this once."""

    written: str
    handle: str = ""
    css: str = ""
    xpath: str = ""
    text: str = ""
    label: str = ""
    role: str = ""
    name: str = ""
    row: str = ""
    nth: int = 0
    focus: bool = False
    access_key: str = ""  # in an application: the letter that sets it off with Alt

    def __str__(self) -> str:
        if self.row and not self.written:
            return f'the row "{self.row}"'
        return self.written + (f' in row "{self.row}"' if self.row else "")


@dataclass(frozen=True)
class Capabilities:
    """The ways in which surfaces differ. The defaults are a browser's."""

    requests: bool = True  # what it sends can be seen, and blocked
    markup: bool = True  # it has forms, and CSS finds its elements
    windows: bool = False  # it shows windows and dialogs, and not pages at addresses


@dataclass(frozen=True)
class Found:
    """The elements that a query came up with."""

    elements: tuple[Element, ...] = ()
    count: int = 0  # of those that show, which may be more than were described


@dataclass(frozen=True)
class Gesture(HasVerb):
    """One input for a surface to send: a verb, on an element that has been found already."""

    verb: str
    element: Element | None = None
    values: tuple[str, ...] = ()
    options: dict[str, str] = field(default_factory=dict)
    partner: Element | None = None
    secret: bool = False  # its text must not show in a screenshot
    # Runs once the input has moved the focus but can still be called off. It raises to call the input off.
    last_check: Callable[[], Awaitable[None]] | None = None
    at: tuple[tuple[float, float], ...] = ()  # with no element: where in the window, and where a drag ends
    may_write: bool = False
    calm: float = 0  # what its step is going to ask of `settle`, so that the first look can wait for it
    # For a download:
    free_path: Callable[[Path], Path] = Path  # where a file goes whose name is the site's choice
    recorded_a_file: bool = False  # as opposed to a web page

    @property
    def button(self) -> str:
        """Of the mouse: "left", "right" or "middle"."""
        return self.options.get("button", "left")

    @property
    def held_keys(self) -> tuple[str, ...]:
        """The modifiers that are down meanwhile, such as "Control"."""
        return held_keys(self.options.get("modifiers", ""))


@dataclass(frozen=True)
class Receipt:
    """What a surface returns for a gesture, before anything that it set off has been awaited."""

    state: ControlState | None = None
    value: object = None
    needless: bool = False  # things were already as the step wants them
    spelled: str = ""  # how the control shows the step's value, where a widget has seen that it is that value
    # What a widget has seen, for a recording to keep: "detailed" if the option that was chosen adds details to the
    # step's label, and "moves" if a drop changed the page.
    traits: tuple[str, ...] = ()


@dataclass(frozen=True)
class OutlinePart:
    role: str = ""
    name: str = ""
    text: str = ""
    handle: str = ""
    states: tuple[str, ...] = ()
    value: str = ""
    cell: int = 0
    place: str = ""  # where it leads, or the navigation that it is in, if it means the same on every page
    address: str = ""  # where a link leads, wherever it stands


@dataclass(frozen=True)
class OutlineLine:
    depth: int
    # "control", "heading", "text", "message", "row", "box" or "frame". A "popup" is a box that has just opened.
    # "days" has a month and then its days. "more" has, as its text, the number of items that are left out.
    # A session joins controls whose names count up into "numbers".
    kind: str
    parts: tuple[OutlinePart, ...]


@dataclass(frozen=True)
class Outline:
    """What shows, line by line, for a snapshot."""

    lines: tuple[OutlineLine, ...] = ()
    cut: bool = False


class Edit(Enum):
    """How a step changes a control."""

    TYPING = auto()  # a page may put its work off for some seconds after this
    OTHER = auto()


class Pickup(Enum):
    """How the wait went for the timers that may pick up an edit."""

    NOT_DUE = auto()
    AWAITED = auto()
    PAGE_LEFT = auto()


class NotActionable(Exception):
    """The gesture cannot be sent now, and nothing of it was. Unless this is `final`, the step tries again."""

    def __init__(
        self, reason: str, *, final: bool = False, covered: bool = False, code: Code = Code.NOT_ACTIONABLE
    ) -> None:
        super().__init__(reason)
        self.reason, self.final, self.covered, self.code = reason, final, covered, code


class Surface(Protocol):
    """Deadlines are on the clock of `time.monotonic`. No call outlasts the last one given to `set_deadline` by much."""

    @property
    def dialog(self) -> Dialog | None: ...

    @property
    def url(self) -> str: ...

    @property
    def capabilities(self) -> Capabilities: ...

    @property
    def lacks_a_tree(self) -> bool:
        """Whether the window in front has had its time, and has offered nothing but pixels."""

    def set_deadline(self, deadline: float) -> None:
        """Bounds the calls that follow. Raises if the application has died."""

    async def close(self) -> None: ...

    # Query

    async def look_up(self, selector: Selector, verb: str) -> Found:
        """The elements that a command's selector may mean. `verb` says what they are wanted for."""

    async def recall(self, handle: str) -> tuple[Element, Element] | None:
        """What a handle stood for when it was given, and what its node is now."""

    async def gather(self, target: Target) -> Found:
        """At least every element that fits the target."""

    async def gather_like(self, target: Target, roles: Collection[str]) -> Found:
        """The elements that the target may have become: those with these roles, in its row."""

    async def gather_openers(self, target: Target) -> Found:
        """The controls that may unfold the target."""

    async def gather_overlays(self) -> Found:
        """The controls of whatever lies over the page, such as a banner or a dialog."""

    async def element_at(self, x: float, y: float, verb: str) -> Element | None:
        """What a person would mean by that point of a screenshot."""

    async def capture(self, element: Element, *, reading: bool) -> ElementCapture:
        """The element together with those that are most easily taken for it."""

    async def box_of(self, element: Element) -> tuple[float, ...]:
        """Brings it into view, and gives its left, top, width and height in a screenshot; nothing if it cannot."""

    async def boxes(self, handles: Collection[str]) -> dict[str, tuple[float, ...]]:
        """The same for many, but only for those that are in view already."""

    async def scroll_on(self, text: str) -> bool:
        """Scrolls a long list on, in search of a text. Returns False once all of it has been through."""

    async def end_search(self) -> None:
        """Ends what `scroll_on` began."""

    async def state(self, element: Element) -> ControlState | None: ...

    async def states(self, elements: Sequence[Element]) -> list[ControlState | None]:
        """The same for many, with None for each that is gone."""

    async def choices(self, element: Element, label: str) -> Choices | None:
        """One look at a select that the application draws itself, in search of a label. None if it is gone."""

    async def use_list(self, element: Element, use: ListUse) -> bool:
        """For the list of such a select. Says whether it has scrolled, or shut."""

    async def leave_field(self, *, unless_it_suggests: bool = False) -> bool:
        """Takes the focus from the field that was last typed in. Says whether that still had it."""

    async def parts(self, element: Element, whole: Whole, day: int = 1) -> tuple[Part, ...]:
        """The parts of a drawn control. `day` is the day of the month that a calendar is asked for."""

    async def arrangement(self, dragged: Element, onto: Element) -> str:
        """A digest of where things stand, which a drop changes. "moving" while it glides; "" if no change is due."""

    async def text(self, element: Element | None = None) -> str | None:
        """What the element says, or None if it is gone; with no element, all that shows."""

    async def attribute(self, element: Element, name: str) -> str:
        """One of its HTML attributes. Raises NotActionable if it has none of that name."""

    async def table(self, element: Element, limit: int, timeout: float, *, links: bool) -> Table:
        """All rows that scrolling brings. `timeout` is for each wait on the way. Only a page has `links`."""

    async def outline(
        self,
        *,
        budget: int,
        element: Element | None = None,
        interactive: bool = False,
        changed: bool = False,
        text: str = "",
    ) -> Outline: ...

    async def screenshot(self, *, whole: bool = False) -> bytes: ...

    async def pdf(self, paper: str, *, landscape: bool) -> bytes:
        """The page as it would be printed."""

    # Input

    async def await_pickup(self, *, debounces: bool) -> Pickup:
        """Gives a turn to the polls that may pick up the last edits; with `debounces`, also to what typing started."""

    async def deliver(self, gesture: Gesture) -> Receipt:
        """Sends the input. Raises NotActionable only if nothing was sent, as for a verb that it does not have."""

    def writes_blocked(self) -> AbstractAsyncContextManager[None]:
        """Meanwhile no write leaves the application, and it stays on its page."""

    async def filter_requests(self, lets_through: Callable[[Request], bool] | None) -> None:
        """Until given None, asks before each request leaves. One that is blocked is no part of any observation."""

    # Observe

    async def start_observing(self, edit: Edit | None = None) -> None:
        """Starts a new observation, just before a step is delivered."""

    async def settle(self, deadline: float, *, calm: float = 0, linger: float = 1, motion: bool = False) -> Observation:
        """Waits for what the step set off, timers of up to `linger` seconds too, and for `calm` with no change.

        With `motion`, a step that has sent nothing yet also waits for the animations whose end the page listens for.
        """

    def observation(self) -> Observation:
        """What is known so far, without asking the application."""

    def claim_requests(self) -> tuple[Request, ...]:
        """The requests since the last call. Any that are not claimed count in the next step's observation."""

    async def busy(self, *, scripts_only: bool = False) -> bool:
        """Whether what shows may yet change by itself."""

    async def pause(self) -> None:
        """Returns when something has happened, or very soon anyway."""


class LiveSurface(Surface, Protocol):
    """What a session needs besides."""

    async def listing(self) -> dict[str, object]:
        """Its tabs or its windows, as the `tab` and `windows` commands print them."""

    def watching(self) -> AbstractAsyncContextManager[UserCapture]:
        """Meanwhile it captures what a person does by hand."""

    def unwatched(self) -> AbstractAsyncContextManager[None]:
        """Meanwhile all input is Refrain's own, and is not captured."""
