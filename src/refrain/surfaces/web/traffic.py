"""Follows the requests and socket messages of a browser context, and works out which of them a step caused."""

from __future__ import annotations

import asyncio
import re
import time
import zlib
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright import async_api as playwright

from refrain.surfaces.observation import MESSAGE, UNREADABLE, Cause, Request, value_digest
from refrain.surfaces.web.payloads import Answer, Payload, answer_of, carries, payload_of
from refrain.surfaces.web.sites import host_of, same_site
from refrain.surfaces.web.tabs import Tabs

_FETCHES = ("fetch", "xhr", "message", "binary message")  # what a script sends, and js/hook.js can explain
_TRACKED_TYPES = {"document", "script", "ping", *_FETCHES}
_MAX_LOGGED = 2000
_MOST_VALUES = 40
_LONGEST_BODY = 1_000_000  # characters of a request or an answer that are read
_BODY_TIMEOUT = 1.0  # seconds for an answer's body to follow its status
_REPLY_TIMEOUT = 1.0  # seconds for a socket's reply, since many messages get none
_REPLY_GAP = 0.15  # seconds without another reply, after which there are no more
_BLOCKED_FOR = 2.0  # seconds within which a report of a request is that of one that was blocked


@dataclass(eq=False)
class TrackedRequest:
    method: str
    url: str
    type: str
    frame: playwright.Frame | None
    kind: str
    payload: Payload
    carries: tuple[str, ...]
    body: str  # in memory only, to tell which words of its answer are an echo
    started: float = field(default_factory=time.monotonic)
    cause: Cause = Cause.INDIRECT
    status: int = 0
    answered_at: float = 0
    answers: list[Answer] = field(default_factory=list)
    awaits_body: bool = False
    failure: str = ""
    abandoned: bool = False
    raced: bool = False

    @property
    def is_top_document(self) -> bool:
        return self.type == "document" and self.frame is not None and self.frame.parent_frame is None

    @property
    def age(self) -> float:
        return time.monotonic() - self.started

    @property
    def is_being_answered(self) -> bool:
        """Whether more of its answer is likely to come in a moment."""
        since = time.monotonic() - self.answered_at
        if self.method != MESSAGE:
            return self.awaits_body and since < _BODY_TIMEOUT
        if self.cause is Cause.BACKGROUND or self.age > 3 * _REPLY_TIMEOUT:
            return False
        return since < _REPLY_GAP if self.status else self.age < _REPLY_TIMEOUT and self.payload.call != "ping"


class Traffic:
    def __init__(self, tabs: Tabs) -> None:
        self._is_ours, self._notify = tabs.is_ours, tabs.notify
        self._open: dict[Hashable, TrackedRequest] = {}
        self._messages: dict[str, list[TrackedRequest]] = {}  # the latest that were sent, by socket
        self._blocked: dict[tuple[str, str], float] = {}
        self._values: list[str] = []
        self._reading: set[asyncio.Future[None]] = set()
        self._arrived: set[playwright.Frame] = set()
        self._reported = 0  # how much of the log has been accounted for
        self._since = 0  # where in the log the step began
        self.count = 0  # of all requests, watched or not
        self.recent: dict[tuple[str, str], bool] = {}  # the latest of those, and whether each is for a top frame
        self.began = time.monotonic()
        self.log: list[TrackedRequest] = []
        self.polling: set[str] = set()
        self.own_hosts: set[str] = set()  # of the pages that the step acted in or led to
        self.posted: dict[playwright.Page, bool] = {}  # whether each tab shows the answer to a form
        context = tabs.running.context
        tabs.listeners.on(context, "request", self._on_request)
        tabs.listeners.on(context, "response", self._on_response)
        for event in ("requestfinished", "requestfailed"):
            tabs.listeners.on(context, event, lambda request: self.ended(request, request.failure or "") and None)

    def begin(self, timeout: float) -> None:
        """Starts a step's log. What came since the last step was reported is carried into it, as that step's."""
        self.polling |= {each.kind for each in self._open.values() if each.age > timeout and each.cause != Cause.DIRECT}
        # A write that a page sends by itself as it loads is background when it comes again.
        self.polling |= {
            each.kind for each in self.log if each.cause is Cause.ARRIVAL and each.method not in ("GET", MESSAGE)
        }
        unreported = self.log[self._reported :]
        self.log = [each for each in unreported if self.cause_of(each) is not Cause.BACKGROUND or each.carries]
        for each in self.log:
            each.cause = Cause.BACKGROUND if self.cause_of(each) is Cause.BACKGROUND else Cause.EARLIER
        self._reported, self._since, self._arrived = 0, len(self.log), set()
        self.began = time.monotonic()

    def note_values(self, values: Iterable[str], replacing: Collection[str] = ()) -> None:
        """From now on, each request says which of these typed or chosen values it carries."""
        telling = [value for value in values if len(value.strip()) > (2 if value.isascii() else 1)]
        kept = [value for value in self._values if value not in replacing]
        self._values = list(dict.fromkeys([*telling, *kept]))[:_MOST_VALUES]

    def explain(self, calls: Iterable[tuple[str, list[str]]]) -> bool:
        """Takes each request's cause from js/hook.js, and says whether all that the input caused has been seen."""
        causes, seen = dict(calls), Counter[str]()
        for each in self.log[self._since :]:
            key = f"{each.method} {each.url}"
            if each.type in (*_FETCHES, "ping") and seen[key] < len(causes.get(key, ())):
                cause = Cause(causes[key][seen[key]])
                seen[key] += 1
                if cause is not Cause.INDIRECT and each.method != MESSAGE:  # a message came with its cause
                    each.cause = cause
                if cause is Cause.BACKGROUND and each.method != MESSAGE and len(self.polling) < _MAX_LOGGED:
                    self.polling.add(each.kind)
        return all({Cause.DIRECT, Cause.INDIRECT}.isdisjoint(whys[seen[key] :]) for key, whys in causes.items())

    def cause_of(self, each: TrackedRequest) -> Cause:
        unsure = each.cause in (Cause.INDIRECT, Cause.ARRIVAL, Cause.EARLIER) and each.type in _FETCHES
        return Cause.BACKGROUND if unsure and each.kind in self.polling else each.cause

    def pending(self) -> list[TrackedRequest]:
        """The requests that are under way. Nothing waits for a beacon."""
        for key, each in list(self._open.items()):
            if each.frame and (each.frame.is_detached() or each.frame.page.is_closed()):
                self._abandon(key)
        return [
            each for each in self._open.values() if self.cause_of(each) is not Cause.BACKGROUND and each.type != "ping"
        ]

    def is_being_answered(self) -> bool:
        latest = [sent[-1] for sent in self._messages.values()]  # replies in the open go to a socket's last message
        return any(each.is_being_answered for each in (*latest, *self.log) if each.awaits_body or each in latest)

    def is_own_site(self, each: TrackedRequest) -> bool:
        return each.is_top_document or self._is_own(each.url)

    def report(self) -> tuple[Request, ...]:
        return tuple(self.as_request(each) for each in self.log if each.type != "script")

    def claim(self) -> tuple[Request, ...]:
        unclaimed, self._reported = self.log[self._reported :], len(self.log)
        return tuple(self.as_request(each) for each in unclaimed if each.type != "script")

    def as_request(self, each: TrackedRequest) -> Request:
        return Request(
            each.method,
            each.url,
            each.status,
            each.failure,
            each.abandoned,
            self.cause_of(each),
            each.type == "document",
            self.is_own_site(each),
            each.payload.asks_only,
            each.kind,
            round(each.started - self.began, 2),
            each.raced,
            each.payload.call,
            each.carries,
            tuple(dict.fromkeys(answer.marks for answer in each.answers)),
            any(answer.brings_data for answer in each.answers),
            each.type == "ping",
            each.type == "binary message",
        )

    def proposed(
        self,
        method: str,
        url: str,
        body: str | None,
        kind: str,
        cause: Cause = Cause.INDIRECT,
        *,
        in_top_frame: bool = False,
    ) -> Request:
        """Describes a request or a message that has not left yet."""
        is_document = kind == "document" and (in_top_frame or method != "GET")
        each = self._tracked(method, url, body, "fetch" if kind == "document" and not is_document else kind, None)
        each.cause = Cause.ARRIVAL if self._arrived and cause is Cause.INDIRECT and not is_document else cause
        return self.as_request(each)

    def note_decision(self, method: str, url: str, *, allowed: bool) -> None:
        """Drops a request that was blocked before it left, whether it has been reported yet or not."""
        if allowed:
            self._blocked.pop((method, url), None)
            return
        self._blocked = {key: when for key, when in self._blocked.items() if time.monotonic() - when < _BLOCKED_FOR}
        same = [key for key, each in self._open.items() if (each.method, each.url, each.status) == (method, url, 0)]
        if not same:
            self._blocked[method, url] = time.monotonic()
        for each in map(self._open.pop, same[-1:]):
            self._reported -= any(other is each for other in self.log[: self._reported])
            self._since -= any(other is each for other in self.log[: self._since])
            self.log = [other for other in self.log if other is not each]
        self._notify()

    def started(
        self, key: Hashable, method: str, url: str, body: str | None, kind: str, frame: playwright.Frame | None = None
    ) -> None:
        was_blocked = time.monotonic() - self._blocked.pop((method, url), -_BLOCKED_FOR) < _BLOCKED_FOR
        is_tracked = kind in _TRACKED_TYPES or method != "GET"
        if was_blocked or not is_tracked or not url.startswith(("http", "file")):
            return
        each = self._tracked(method, url, body, kind, frame)
        if each.type != "document" and frame in self._arrived:
            each.cause = Cause.ARRIVAL
        elif each.is_top_document:
            each.cause = Cause.DIRECT
        for other in self._open.values() if each.type == "document" else ():
            other.raced |= other.frame is frame and other.type != "document"
        # The page's own request and the browser's for the next page may be reported in either order.
        each.raced = each.type != "document" and any(
            other.type == "document" and other.frame is frame and not other.status for other in self._open.values()
        )
        self._open[key] = each
        self._add(each)

    def answered(self, key: Hashable, status: int) -> TrackedRequest | None:
        if each := self._open.get(key):
            each.status, each.answered_at = status, time.monotonic()
            may_say_how = each.method != "GET" or (each.cause is Cause.DIRECT and bool(urlsplit(each.url).query))
            each.awaits_body = may_say_how and each.type in _FETCHES and 200 <= status < 300 and status != 204
            self._notify()
        return each

    def note_answer(self, each: TrackedRequest, body: str | None) -> None:
        """`body` is None if the browser no longer has it."""
        each.awaits_body = False
        if body is not None:
            each.answers.append(answer_of(body, each.body) if len(body) < _LONGEST_BODY else Answer("", True))
        self._notify()

    def ended(self, key: Hashable, failure: str = "") -> TrackedRequest | None:
        if each := self._open.pop(key, None):
            if not each.status:
                each.abandoned = failure == "net::ERR_ABORTED"
                each.failure = "" if each.abandoned else failure
            self._notify()
        return each

    def script_started(self, url: str) -> None:
        """Playwright never reports the end of the request for a shared worker's script."""
        for key in [key for key, each in self._open.items() if (each.type, each.url) == ("script", url)]:
            self._abandon(key)
        self._notify()

    def sent_message(self, socket: str, url: str, text: str, kind: str, cause: Cause) -> None:
        each = self._tracked(MESSAGE, url, text, kind, None)
        each.cause = Cause.ARRIVAL if self._arrived and cause is Cause.INDIRECT else cause
        if each.payload.call != "ping":
            earlier = self._messages.pop(socket, [])
            self._messages = dict(list(self._messages.items())[-20:]) | {socket: [*earlier[-20:], each]}
        self._add(each)

    def replied(self, socket: str, text: str | None) -> None:
        """Gives a reply to the message that it refers to, or else to the last one. A binary one has no `text`."""
        if not (sent := self._messages.get(socket)) or payload_of("", text or "", is_message=True).call == "ping":
            return
        reference = answer_of(text or "", "").reference
        each = next((each for each in reversed(sent) if reference and each.payload.reference == reference), sent[-1])
        if each.age < 60:
            each.status, each.answered_at = 101, time.monotonic()
            each.answers += [] if text is None else [answer_of(text, each.body, is_message=True)]
            self._notify()

    def _tracked(
        self, method: str, url: str, body: str | None, kind: str, frame: playwright.Frame | None
    ) -> TrackedRequest:
        text, parts = (body or "")[:_LONGEST_BODY], urlsplit(url)
        is_script = kind == "script"
        payload = Payload() if is_script else payload_of(url, text, is_message=method == MESSAGE)
        searched = "" if method == "GET" else text if method == MESSAGE else f"{parts.query} {text}"
        carried = [value_digest(value) for value in self._values if searched and carries(searched, value)]
        if (body is None and kind != "ping") or len(text) == _LONGEST_BODY:
            carried.append(UNREADABLE)
        fingerprint = _fingerprint(f"{method} {parts.path} {text[:300]}")
        return TrackedRequest(method, url, kind, frame, fingerprint, payload, tuple(carried), text[:20_000])

    def _add(self, each: TrackedRequest) -> None:
        if len(self.log) >= _MAX_LOGGED:  # a page left to poll between commands
            self.log[self._since :] = [old for old in self.log[self._since :] if old.cause is Cause.DIRECT][-100:]
            self._reported = min(self._reported, len(self.log))
        self.log.append(each)
        self._notify()

    def _is_own(self, url: str) -> bool:
        host = host_of(url)
        return host in self.own_hosts or any(same_site(host, own) for own in self.own_hosts)

    def _on_request(self, request: playwright.Request) -> None:
        self.count += 1
        frame, method, url = _frame_of(request), request.method, request.url
        if frame and not self._is_ours(frame.page):
            return
        if len(self.recent) > _MAX_LOGGED:
            self.recent = dict(list(self.recent.items())[-200:])
        self.recent[method, url] = request.is_navigation_request() and not (frame and frame.parent_frame)
        if request.service_worker:
            # It passes on what a page has asked for, or it belongs to a site in someone else's tab.
            is_passed_on = any((each.method, each.url) == (method, url) for each in self._open.values())
            if is_passed_on or not self._is_own(request.service_worker.url):
                return
        self.started(request, method, url, _body(request), request.resource_type, frame)

    def _on_response(self, response: playwright.Response) -> None:
        if not (each := self.answered(response.request, response.status)):
            return
        headers = response.headers
        each.frame = each.frame or _frame_of(response.request)
        replaces = each.status not in (204, 205) and "attachment" not in headers.get("content-disposition", "")
        if each.type == "document" and each.frame and replaces and not 300 <= each.status < 400:
            self._arrived.add(each.frame)
            if each.is_top_document:
                self.own_hosts.add(host_of(each.url))
                self.posted = {page: was for page, was in self.posted.items() if not page.is_closed()}
                self.posted[each.frame.page] = each.method != "GET"
            for key, other in list(self._open.items()):
                if other is not each and other.frame is each.frame:
                    self._abandon(key)
        streams = "event-stream" in headers.get("content-type", "")
        each.awaits_body &= not streams
        if each.awaits_body:
            self._reading.add(reading := asyncio.ensure_future(self._read(each, response)))
            reading.add_done_callback(self._reading.discard)
        if each.type == "fetch" or streams:  # hook.js follows a fetch's body
            self.ended(response.request)

    async def _read(self, each: TrackedRequest, response: playwright.Response) -> None:
        body = None
        with suppress(Exception):  # its page has left, or the browser has died
            body = (await asyncio.wait_for(response.body(), 60)).decode(errors="replace")
        self.note_answer(each, body)

    def _abandon(self, key: Hashable) -> None:
        each = self._open.pop(key)
        each.abandoned = not each.status


def _frame_of(request: playwright.Request) -> playwright.Frame | None:
    try:
        return request.frame
    except playwright.Error:  # a service worker's, or a popup's first
        return None


def _body(request: playwright.Request) -> str | None:
    """None where the browser does not give it, as with a file in it."""
    if request.method == "GET":
        return ""
    if (body := request.post_data_buffer) is None:
        return None if "content-type" in request.headers else ""
    return body[:_LONGEST_BODY].decode(errors="replace")


def _fingerprint(text: str) -> str:
    # Only sixteen bits, so that it tells nothing of a body that held a secret.
    return f"{zlib.crc32(re.sub(r'[0-9a-f]*[0-9][0-9a-f]*', '', text[:300]).encode()) & 0xFFFF:04x}"
