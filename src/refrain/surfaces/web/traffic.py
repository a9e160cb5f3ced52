"""Follows the requests and socket messages of a browser context, and works out which of them a step caused."""

from __future__ import annotations

import asyncio
import re
import time
from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from contextlib import suppress

from playwright import async_api as playwright

from refrain import tls
from refrain.surfaces.observation import MESSAGE, Cause, Request
from refrain.surfaces.web.payloads import DATA_BYTES, Answer, answer_of, payload_of
from refrain.surfaces.web.sites import host_of, same_site
from refrain.surfaces.web.tabs import Tabs
from refrain.surfaces.web.tracked import LONGEST_BODY, TrackedRequest, track

_FETCHES = ("fetch", "xhr", "message", "binary message")  # what a script sends, and js/hook.js can explain
_TRACKED_TYPES = {"document", "script", "ping", *_FETCHES}
_MAX_LOGGED = 2000
_MOST_VALUES = 40
_FIRST_GETS = 3
_SAME_WITHIN = 2.0  # seconds within which two reports of a request may be of the same one


class Traffic:
    def __init__(self, tabs: Tabs) -> None:
        self._is_ours, self._notify = tabs.is_ours, tabs.notify
        self._open: dict[Hashable, TrackedRequest] = {}
        self._messages: dict[str, list[TrackedRequest]] = {}  # the latest that were sent, by socket
        self._blocked: list[TrackedRequest] = []
        self._unpaired: list[TrackedRequest] = []  # see `_count_once`
        self._values: list[str] = []
        self._reading: set[asyncio.Future[None]] = set()
        self._arrived: set[playwright.Frame] = set()
        self._reported = 0  # how much of the log has been accounted for
        self._since = 0  # where in the log the step began
        self.page_count = 0  # of the requests for a page
        self.count = 0  # of all requests, watched or not
        self.recent: dict[tuple[str, str], bool] = {}  # the latest of those, and whether each is for a top frame
        self.began = time.monotonic()
        self.log: list[TrackedRequest] = []
        self.polling: set[str] = set()
        self.own_hosts: set[str] = set()  # of the pages that the step acted in or led to
        self.posted: dict[playwright.Page, bool] = {}  # whether each tab shows the answer to a form
        context = tabs.running.context
        self._context = context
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
        kept = [value for value in self._values if value not in replacing]
        self._values = list(dict.fromkeys([*filter(str.strip, values), *kept]))[:_MOST_VALUES]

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
        """The requests that are under way. Nothing waits for a beacon, nor long for what a timer sends."""
        for key, each in list(self._open.items()):
            if each.frame and (each.frame.is_detached() or each.frame.page.is_closed()):
                self._abandon(key)
        return [
            each
            for each in self._open.values()
            if each.type != "ping"
            and (
                self.cause_of(each) is not Cause.BACKGROUND
                or (each.carries and each.method != "GET" and each.age < _SAME_WITHIN)
            )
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
        return each.as_request(self.cause_of(each), own_site=self.is_own_site(each), since=self.began)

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
        each = track(self._values, method, url, body, "fetch" if kind == "document" and not is_document else kind, None)
        each.cause = Cause.ARRIVAL if self._arrived and cause is Cause.INDIRECT and not is_document else cause
        return self.as_request(each)

    def note_decision(self, method: str, url: str, body: str | None, *, allowed: bool) -> None:
        """Drops a request that was blocked before it left, whether it has been reported yet or not."""
        decided = track((), method, url, body, "fetch", None)
        self._blocked = [each for each in self._blocked if each.age < _SAME_WITHIN and not each.is_like(decided)]
        if allowed:
            return
        self._blocked.append(decided)
        for key in [key for key, each in self._open.items() if each.is_like(decided) and not each.status]:
            self._forget(self._open.pop(key))
        self._notify()

    def started(
        self, key: Hashable, method: str, url: str, body: str | None, kind: str, frame: playwright.Frame | None = None
    ) -> TrackedRequest | None:
        may_be_a_beacon = kind == "image" and "?" in url and frame not in self._arrived and bool(self._values)
        is_tracked = kind in _TRACKED_TYPES or method != "GET" or may_be_a_beacon
        if not is_tracked or not url.startswith(("http", "file")):
            return None
        each = track(self._values, method, url, body, "ping" if may_be_a_beacon else kind, frame)
        was_blocked = any(other.age < _SAME_WITHIN and other.is_like(each) for other in self._blocked)
        if was_blocked or (may_be_a_beacon and not each.carries):
            return None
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
        return each

    def answered(self, key: Hashable, status: int) -> TrackedRequest | None:
        if each := self._open.get(key):
            each.status, each.answered_at = status, time.monotonic()
            # The hook may not have said yet what caused a GET, so the first few of a step are all read.
            is_early = each.cause in (Cause.DIRECT, Cause.INDIRECT) and each in self.log[self._since :][:_FIRST_GETS]
            may_say_how = each.method != "GET" or is_early
            each.awaits_body = may_say_how and each.type in _FETCHES and 200 <= status < 300 and status != 204
            self._notify()
        return each

    def note_answer(self, each: TrackedRequest, body: str | None) -> None:
        """`body` is None if the browser no longer has it."""
        each.awaits_body = False
        if body is not None:
            each.answers.append(answer_of(body, each.body) if len(body) < LONGEST_BODY else Answer("", True))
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
        each = track(self._values, MESSAGE, url, text, kind, None)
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

    def _add(self, each: TrackedRequest) -> None:
        if len(self.log) >= _MAX_LOGGED:  # a page left to poll between commands
            self.log[self._since :] = [old for old in self.log[self._since :] if old.cause is Cause.DIRECT][-100:]
            self._reported = min(self._reported, len(self.log))
        self.log.append(each)
        self._notify()

    def _forget(self, each: TrackedRequest) -> None:
        self._reported -= each in self.log[: self._reported]
        self._since -= each in self.log[: self._since]
        self.log = [other for other in self.log if other is not each]

    def _is_own(self, url: str) -> bool:
        host = host_of(url)
        return host in self.own_hosts or any(same_site(host, own) for own in self.own_hosts)

    def _on_request(self, request: playwright.Request) -> None:
        self.count += 1
        self.page_count += request.is_navigation_request()
        frame, method, url = _frame_of(request), request.method, request.url
        if frame and not self._is_ours(frame.page):
            return
        if len(self.recent) > _MAX_LOGGED:
            self.recent = dict(list(self.recent.items())[-200:])
        self.recent[method, url] = request.is_navigation_request() and not (frame and frame.parent_frame)
        if request.service_worker and not self._is_own(request.service_worker.url):
            return  # it belongs to a site in someone else's tab
        each = self.started(request, method, url, _body(request), request.resource_type, frame)
        if each and (request.service_worker or self._context.service_workers):
            each.by_service_worker = bool(request.service_worker)
            self._count_once(each)

    def _count_once(self, each: TrackedRequest) -> None:
        """A service worker passes on what a page asks for. The two are reported in either order; the page's is kept."""
        self._unpaired = [other for other in self._unpaired if other.age < _SAME_WITHIN]
        twins = (other for other in self._unpaired if other.by_service_worker != each.by_service_worker)
        if not (twin := next(filter(each.is_like, twins), None)):
            self._unpaired.append(each)
            return
        self._unpaired.remove(twin)
        self._forget(passed_on := each if each.by_service_worker else twin)
        self._open = {key: other for key, other in self._open.items() if other is not passed_on}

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
        length = headers.get("content-length", "")
        is_plainly_data = each.method == "GET" and length.isdecimal() and int(length) > DATA_BYTES
        each.answers += [Answer("", brings_data=True)] if each.awaits_body and is_plainly_data else []
        each.awaits_body &= not (streams or is_plainly_data)
        each.awaits_body |= each.status == 503 and each.type == "document"  # it may stand for a failure of TLS
        if each.awaits_body:
            self._reading.add(reading := asyncio.ensure_future(self._read(each, response)))
            reading.add_done_callback(self._reading.discard)
        if each.type == "fetch" or streams:  # hook.js follows a fetch's body
            self.ended(response.request)

    async def _read(self, each: TrackedRequest, response: playwright.Response) -> None:
        body = None
        with suppress(Exception):  # its page has left, or the browser has died
            body = (await asyncio.wait_for(response.body(), 60)).decode(errors="replace")
        if each.status == 503:
            each.failure, body = tls.failure_in(body or ""), None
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
        is_plain = re.search("json|urlencoded|text/plain|^$", request.headers.get("content-type", ""))
        return "" if is_plain else None
    return body[:LONGEST_BODY].decode(errors="replace")
