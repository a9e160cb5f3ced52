"""Follows the requests of a browser context, and works out which of them a step caused."""

from __future__ import annotations

import json
import re
import time
import zlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from playwright import async_api as playwright

from refrain.surfaces.observation import Cause, Request
from refrain.surfaces.web.sites import host_of, same_site
from refrain.surfaces.web.tabs import Tabs

_TRACKED_TYPES = {"document", "fetch", "xhr", "script"}  # beacons come as "ping"
_MAX_LOGGED = 2000


@dataclass
class TrackedRequest:
    method: str
    url: str
    type: str
    frame: playwright.Frame | None
    kind: str
    asks_only: bool
    started: float = field(default_factory=time.monotonic)
    cause: Cause = Cause.INDIRECT
    status: int = 0
    failure: str = ""
    done: bool = False
    abandoned: bool = False
    raced: bool = False

    @property
    def is_top_document(self) -> bool:
        return self.type == "document" and self.frame is not None and self.frame.parent_frame is None

    @property
    def age(self) -> float:
        return time.monotonic() - self.started


class Traffic:
    def __init__(self, tabs: Tabs) -> None:
        self._is_ours, self._notify = tabs.is_ours, tabs.notify
        self._open: dict[playwright.Request, TrackedRequest] = {}
        self._arrived: set[playwright.Frame] = set()
        self._reported = 0  # how much of the log has been accounted for
        self._since = 0  # where in the log the step began
        self.count = 0  # of all requests, watched or not
        self.began = time.monotonic()
        self.log: list[TrackedRequest] = []
        self.polling: set[str] = set()
        self.own_hosts: set[str] = set()  # of the pages that the step acted in or led to
        self.posted: dict[playwright.Page, bool] = {}  # whether each tab shows the answer to a form
        context = tabs.running.context
        tabs.listeners.on(context, "request", self._started)
        tabs.listeners.on(context, "response", self._answered)
        tabs.listeners.on(context, "requestfinished", self._ended)
        tabs.listeners.on(context, "requestfailed", self._ended)

    def begin(self, timeout: float) -> None:
        """Starts a step's log. What came since the last step was reported is carried into it, as that step's."""
        self.polling |= {each.kind for each in self._open.values() if each.age > timeout and each.cause != Cause.DIRECT}
        # A write that a page sends by itself as it loads is background when it comes again.
        self.polling |= {each.kind for each in self.log if each.cause is Cause.ARRIVAL and each.method != "GET"}
        self.log = [each for each in self.log[self._reported :] if self.cause_of(each) is not Cause.BACKGROUND]
        for each in self.log:
            each.cause = Cause.EARLIER
        self._reported, self._since, self._arrived = 0, len(self.log), set()
        self.began = time.monotonic()

    def explain(self, calls: Iterable[tuple[str, list[str]]]) -> bool:
        """Takes each request's cause from js/hook.js, and says whether all that the input caused has been seen."""
        causes, seen = dict(calls), Counter[str]()
        for each in self.log[self._since :]:
            key = f"{each.method} {each.url}"
            if each.type in ("fetch", "xhr") and seen[key] < len(causes.get(key, ())):
                cause = Cause(causes[key][seen[key]])
                seen[key] += 1
                if cause is not Cause.INDIRECT:
                    each.cause = cause
                if cause is Cause.BACKGROUND and len(self.polling) < _MAX_LOGGED:
                    self.polling.add(each.kind)
        return all({Cause.DIRECT, Cause.INDIRECT}.isdisjoint(whys[seen[key] :]) for key, whys in causes.items())

    def cause_of(self, each: TrackedRequest) -> Cause:
        unsure = each.cause in (Cause.INDIRECT, Cause.ARRIVAL) and each.type in ("fetch", "xhr")
        return Cause.BACKGROUND if unsure and each.kind in self.polling else each.cause

    def pending(self) -> list[TrackedRequest]:
        for request, each in list(self._open.items()):
            if each.frame and (each.frame.is_detached() or each.frame.page.is_closed()):
                self._abandon(request)
        return [each for each in self._open.values() if self.cause_of(each) is not Cause.BACKGROUND]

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
            each.asks_only,
            each.kind,
            round(each.started - self.began, 2),
            each.raced,
        )

    def proposed(self, request: playwright.Request) -> Request | None:
        """Describes a request or beacon that has not left yet. Gives None if its tab is not ours."""
        frame = _frame_of(request)
        if frame and not self._is_ours(frame.page):
            return None
        top = frame is None or frame.parent_frame is None
        document = request.is_navigation_request() and (top or request.method != "GET")
        own_site = document or self._is_own(request.url)
        return Request(
            request.method, request.url, document=document, own_site=own_site, asks_only=_asks_only(_body(request))
        )

    def forget(self, request: playwright.Request) -> None:
        """Drops a request that was blocked before it left."""
        if each := self._open.pop(request, None):
            if any(other is each for other in self.log[: self._reported]):
                self._reported -= 1
            if any(other is each for other in self.log[: self._since]):
                self._since -= 1
            self.log = [other for other in self.log if other is not each]
        self._notify()

    def _is_own(self, url: str) -> bool:
        host = host_of(url)
        return host in self.own_hosts or any(same_site(host, own) for own in self.own_hosts)

    def _started(self, request: playwright.Request) -> None:
        self.count += 1
        if request.resource_type not in _TRACKED_TYPES or not request.url.startswith(("http", "file")):
            return
        frame = _frame_of(request)
        if frame and not self._is_ours(frame.page):
            return
        body = _body(request)
        kind = f"{request.method} {urlsplit(request.url).path} {body}"
        each = TrackedRequest(
            request.method, request.url, request.resource_type, frame, _fingerprint(kind), _asks_only(body)
        )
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
        self._open[request] = each
        if len(self.log) >= _MAX_LOGGED:  # a page left to poll between commands
            self.log[self._since :] = [old for old in self.log[self._since :] if old.cause is Cause.DIRECT][-100:]
            self._reported = min(self._reported, len(self.log))
        self.log.append(each)
        self._notify()

    def _answered(self, response: playwright.Response) -> None:
        if not (each := self._open.get(response.request)):
            return
        each.status, headers = response.status, response.headers
        each.frame = each.frame or _frame_of(response.request)
        replaces = each.status not in (204, 205) and "attachment" not in headers.get("content-disposition", "")
        if each.type == "document" and each.frame and replaces and not 300 <= each.status < 400:
            self._arrived.add(each.frame)
            if each.is_top_document:
                self.own_hosts.add(host_of(each.url))
                self.posted = {page: was for page, was in self.posted.items() if not page.is_closed()}
                self.posted[each.frame.page] = each.method != "GET"
            for request, other in list(self._open.items()):
                if other is not each and other.frame is each.frame:
                    self._abandon(request)
        if each.type == "fetch" or "event-stream" in headers.get("content-type", ""):  # hook.js follows a fetch's body
            self._ended(response.request)
        self._notify()

    def _ended(self, request: playwright.Request) -> None:
        if each := self._open.pop(request, None):
            each.done = True
            if not each.status:
                each.abandoned = request.failure == "net::ERR_ABORTED"
                each.failure = "" if each.abandoned else request.failure or ""
            self._notify()

    def _abandon(self, request: playwright.Request) -> None:
        each = self._open.pop(request)
        each.done, each.abandoned = True, not each.status


def _frame_of(request: playwright.Request) -> playwright.Frame | None:
    try:
        return request.frame
    except playwright.Error:  # a service worker's, or a popup's first
        return None


def _body(request: playwright.Request) -> str:
    return "" if request.method == "GET" else (request.post_data_buffer or b"")[:100_000].decode(errors="replace")


def _fingerprint(text: str) -> str:
    # Only sixteen bits, so that it tells nothing of a body that held a secret.
    return f"{zlib.crc32(re.sub(r'[0-9a-f]*[0-9][0-9a-f]*', '', text[:300]).encode()) & 0xFFFF:04x}"


def _asks_only(body: str) -> bool:
    """Says whether the body holds GraphQL queries and no mutation."""
    if '"query"' not in body:
        return False
    try:
        sent = json.loads(body)
    except (ValueError, RecursionError):
        return False
    queries = [
        each.get("query") if isinstance(each, dict) else None for each in (sent if isinstance(sent, list) else [sent])
    ]
    reads = r"\s*(?:#.*\s+)*(?:\{|(?:query|fragment)\b[^{]*\{)"
    return all(isinstance(q, str) and re.match(reads, q) and not re.search(r"\bmutation\b", q) for q in queries)
