"""What a step set off, as a surface saw it."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import StrEnum
from urllib.parse import urlsplit

from refrain.serde import stored_as
from refrain.targeting.element import Page


class Cause(StrEnum):
    DIRECT = "direct"  # sent while the step's input was handled, or by a timer that it set
    INDIRECT = "indirect"  # sent during the step, by the same page
    ARRIVAL = "arrival"  # sent by the page that the step led to
    EARLIER = "earlier"  # a late result of a step before
    BACKGROUND = "background"  # polling and the like


@dataclass(frozen=True)
class Request:
    method: str
    url: str
    status: int = 0  # 0 while there is no answer
    failure: str = ""
    abandoned: bool = False  # its page went away before the answer came
    cause: Cause = Cause.INDIRECT
    document: bool = False
    own_site: bool = True
    asks_only: bool = False  # a GraphQL query
    kind: str = ""  # the same for requests that differ only in their numbers
    after: float = 0  # seconds into the step
    raced: bool = False  # its page began to leave without waiting for the answer

    @property
    def succeeded(self) -> bool:
        return 0 < self.status < 400

    @property
    def redirected(self) -> bool:
        return 300 <= self.status < 400

    @property
    def failed(self) -> bool:
        return self.status >= 400 or bool(self.failure)

    def __str__(self) -> str:
        return f"{self.method} {urlsplit(self.url).path}"


@dataclass(frozen=True)
class Message:
    text: str
    # By its markup: "error", "success", "alert" or none. New text in no message box is "text", or by OCR "drawn".
    tone: str = ""
    live: bool = False  # the page marks it as news, as opposed to a box that only looks like a message
    in_form: bool = False
    in_row: bool = False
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
    forms: tuple[str, ...] = ()
    changed: bool = False
    pictured: bool = False  # the screen was read before and after
    exited: bool = False  # the application ended cleanly
    cached: bool = False  # the page was shown without asking its server
    tab: int = 1
    tab_before: int = 1
    unsettled: str = ""  # what was still awaited when time ran out
