"""What a step set off, as a surface saw it."""

from __future__ import annotations

import zlib
from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import urlsplit

from refrain.serde import stored_as
from refrain.targeting.element import Page

MESSAGE = "WS"  # stands for the method of a message over a WebSocket
UNREADABLE = "?"  # among what a request carries: a body that the browser does not give
# The keys of a query that say what is to be done, and not to which record. The most telling come first.
ROUTING_KEYS = ("action", "_action", "do", "op", "cmd", "call", "task", "_task", "route", "controller")


def value_digest(value: str) -> str:
    """Stands for a typed value. It has only sixteen bits, so that it does not give the value away."""
    return f"{zlib.crc32(value.strip().encode(errors='replace')) & 0xFFFF:04x}"


class Cause(StrEnum):
    DIRECT = "direct"  # sent while the step's input was handled, or by a timer that it set
    INDIRECT = "indirect"  # sent during the step, by the same page
    ARRIVAL = "arrival"  # sent by the page that the step led to
    EARLIER = "earlier"  # a late result of a step before
    BACKGROUND = "background"  # polling and the like


@dataclass(frozen=True)
class Request:
    """A request, or a message over a socket."""

    method: str
    url: str
    status: int = 0  # 0 while there is no answer; a message that has had a reply has 101
    failure: str = ""
    abandoned: bool = False  # its page went away before the answer came
    cause: Cause = Cause.INDIRECT
    document: bool = False
    own_site: bool = True
    asks_only: bool = False  # a GraphQL query
    kind: str = ""  # the same for requests that differ only in their numbers
    after: float = 0  # seconds into the step
    raced: bool = False  # its page began to leave without waiting for the answer
    call: str = ""  # the RPC methods, GraphQL operations or routes that it names
    carries: tuple[str, ...] = ()  # the `value_digest` of each typed or chosen value that is in it
    quotes: tuple[str, ...] = ()  # of those, the ones that are all of a field, letter for letter
    lacks: tuple[str, ...] = ()  # the same of each that it has no trace of. A short value may be in neither
    # The marks of its answer, or of each reply: "json", "text" or "empty", and then any of `path` (it is there),
    # `path{}` (it is an object), `path=constant`, `!path` (it reports an error) and `[]` (it is a list of records).
    answers: tuple[str, ...] = ()
    brings_data: bool = False  # its answer is more than a receipt
    beacon: bool = False  # sent in a way by which the page gets no answer
    binary: bool = False

    @property
    def succeeded(self) -> bool:
        return 0 < self.status < 400

    @property
    def redirected(self) -> bool:
        return 300 <= self.status < 400

    @property
    def failed(self) -> bool:
        return self.status >= 400 or bool(self.failure)

    @property
    def is_the_steps(self) -> bool:
        """Whether the step's own page sent it during the step, and not by habit."""
        return self.cause in (Cause.DIRECT, Cause.INDIRECT)

    @property
    def brings_a_list(self) -> bool:
        return any(marks.endswith("[]") for marks in self.answers)

    @property
    def is_message(self) -> bool:
        return self.method == MESSAGE

    def __str__(self) -> str:
        return f"{self.method} {urlsplit(self.url).path or '/'}"


@dataclass(frozen=True)
class Message:
    text: str
    # By its markup: "error", "success", "alert" or none. New text in no message box is "text", or by OCR "drawn".
    tone: str = ""
    live: bool = False  # the page marks it as news, as opposed to a box that only looks like a message
    warns: bool = False  # by its markup
    is_unseen: bool = False  # it is there for screen readers alone
    in_form: bool = False
    in_row: bool = False
    is_label: bool = False  # it names a state, as a badge does. On a page that has just come, that is no news
    fresh: bool = False  # it appeared during the step
    gone: bool = False  # and has vanished again
    unechoed: str = ""  # its text without what the job itself typed, if it repeats any


@dataclass(frozen=True)
class Dialog:
    """An open confirm() or prompt()."""

    kind: str
    text: str


@dataclass(frozen=True)
class Observation:
    page: Page = Page()
    url_before: str = ""
    navigated: bool = False  # another document is showing
    arrival: Request | None = None  # the request that brought it
    frame_page: Page | None = None  # of the frame that was acted in, if that loaded another document
    requests: tuple[Request, ...] = ()
    polling: tuple[str, ...] = ()  # the kinds of request that are by now known as background
    messages: tuple[Message, ...] = ()
    said_before: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()
    dialog: Dialog | None = field(default=None, metadata=stored_as("question"))
    invalid: tuple[str, ...] = ()  # why the browser would not submit a form
    submitted: bool = False
    modals: tuple[str, ...] = ()  # what each dialog says that has opened in the page or the application
    # In an application: what each new message box with one button says, and the one new label of an open dialog.
    notices: tuple[str, ...] = ()
    flagged: tuple[str, ...] = ()  # the labels of the fields that the page has marked as invalid
    closed_modal: bool = False
    closed_dialogs: tuple[str, ...] = ()  # in an application, the title of each dialog that was open and is no longer
    opens_a_form: bool = False  # one shows that did not before
    still_filled: bool = True  # as many fields hold text as before
    kept_values: bool = False  # a select showed its choice, or a button or key changed no control that was set
    widget_traits: tuple[str, ...] = ()  # the `traits` of its Receipt
    row_changed: bool = False  # the row that was acted in reads differently, or is gone
    shown_before: tuple[str, ...] = ()  # the lines of the page before that are like a new message
    asks_password: bool = False
    watched: bool = False  # every channel was watched; false only in a journal of format 1
    forms: tuple[str, ...] = ()
    changed: bool = False
    pictured: bool = False  # the screen was read before and after
    moved_focus: bool = False  # the focus went to a field or a list, or a menu opened, and nothing else changed
    saved_file: bool | None = None  # a file that a dialog's field named has changed; None if that cannot be told
    exited: bool = False  # the application ended cleanly
    cached: bool = False  # the page was shown without asking its server
    tab: int = 1
    tab_before: int = 1
    unsettled: str = ""  # what was still awaited when time ran out
