"""Reaches what Playwright's API hides, through the browser's own CDP session.

That is every kind of worker, and every request before it leaves: from any page, frame or worker, and at each hop of a
redirect. One browser may serve several surfaces, so each thing is given to the surface that it belongs to.
"""

from __future__ import annotations

import asyncio
import base64
import re
import time
import weakref
from collections.abc import Coroutine
from contextlib import suppress
from typing import Any, Protocol

from playwright.async_api import Browser, CDPSession, Error

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.workers import WorkerSession

Json = dict[str, Any]
_WORKERS = ("worker", "shared_worker", "service_worker")
_REPORT_TIMEOUT = 1.0  # seconds for Playwright to report a request that the browser has paused
_MOST_FRAMES = 5000
_networks: weakref.WeakKeyDictionary[Browser, asyncio.Future[BrowserNetwork]] = weakref.WeakKeyDictionary()


class Member(Protocol):
    """A surface, as its browser's network sees it."""

    @property
    def is_filtering(self) -> bool: ...

    @property
    def is_downloading(self) -> bool: ...

    async def owns(self, target: Json) -> bool:
        """Whether a tab, a worker, or a frame in a process of its own is this surface's."""

    def has_reported(self, method: str, url: str) -> bool:
        """Whether one of its pages has just made this request."""

    def lets_through(self, method: str, url: str, body: str | None, kind: str, frame: str) -> bool: ...

    def wants_saved(self, media_type: str, url: str, frame: str) -> bool:
        """Whether this answer, which the browser would show, is the file that it is downloading."""

    async def adopt(self, worker: WorkerSession) -> None: ...


class BrowserNetwork:
    def __init__(self, browser: Browser, session: CDPSession, *, is_ours: bool) -> None:
        self._browser, self._session, self._is_ours = weakref.ref(browser), session, is_ours
        self._members: list[Member] = []
        self._owners: dict[str, list[Member]] = {}  # by the id of a frame or a worker
        self._workers: dict[str, WorkerSession] = {}  # by session id
        self._adoptions: dict[str, asyncio.Task[None]] = {}  # by target id
        self._tasks: set[asyncio.Task[None]] = set()
        session.on("Target.targetCreated", lambda event: self._found(event["targetInfo"]))
        session.on("Target.receivedMessageFromTarget", self._received)
        session.on("Target.detachedFromTarget", self._detached)
        session.on("Fetch.requestPaused", self._paused)

    @classmethod
    async def join(cls, browser: Browser, member: Member, *, is_ours: bool) -> BrowserNetwork:
        """`is_ours` says that Refrain started the browser, so that nothing in it is anyone else's."""

        async def connect() -> BrowserNetwork:
            return cls(browser, await browser.new_browser_cdp_session(), is_ours=is_ours)

        if browser not in _networks:
            _networks[browser] = asyncio.ensure_future(connect())
        network = await _networks[browser]
        network._members.append(member)
        if len(network._members) == 1:
            discovery = {"discover": True, "filter": [{"type": kind} for kind in _WORKERS]}
            await asyncio.gather(network._session.send("Target.setDiscoverTargets", discovery), network.update())
        return network

    async def leave(self, member: Member) -> None:
        self._members.remove(member)
        self._owners.clear()
        if self._members:
            await self.update()
            return
        if browser := self._browser():
            _networks.pop(browser, None)
        with suppress(Exception):  # the browser may be dead already, in any number of ways
            await asyncio.wait_for(self._session.detach(), 3)

    async def update(self) -> None:
        """Pauses all requests while any surface filters them.

        Otherwise it pauses only the scripts of shared workers, so that a worker is watched before it can send anything.
        While any surface downloads, it also pauses the answers that bring a document.
        """
        pattern = {} if any(each.is_filtering for each in self._members) else {"resourceType": "Other"}
        patterns = [{"urlPattern": "*", **pattern}]
        if any(each.is_downloading for each in self._members):
            patterns.append({"urlPattern": "*", "resourceType": "Document", "requestStage": "Response"})
        try:
            await self._session.send("Fetch.enable", {"patterns": patterns})
        except Error as error:
            # A browser that has died lets nothing through, and the step will say so.
            if (
                not pattern
                and "closed" not in error.message
                and (browser := self._browser())
                and browser.is_connected()
            ):
                message = "This browser does not let its requests be checked, as a dry run and the fence's rules need."
                raise RefrainError(Code.BROWSER_UNAVAILABLE, message, "Use a current Chrome or Chromium.") from None

    def _start(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        self._tasks.add(task := asyncio.ensure_future(work))
        task.add_done_callback(self._tasks.discard)
        return task

    def _found(self, target: Json) -> None:
        key = target["targetId"]
        self._adoptions[key] = self._start(self._adopt(target))
        self._adoptions[key].add_done_callback(lambda _: self._adoptions.pop(key, None))

    async def _adopt(self, target: Json) -> None:
        with suppress(Error):  # it has ended already
            if owner := next(iter([each for each in list(self._members) if await each.owns(target)]), None):
                # Playwright gives no way to speak to a flat session that it did not open itself.
                attach = {"targetId": target["targetId"], "flatten": False}
                key = (await self._session.send("Target.attachToTarget", attach))["sessionId"]
                self._workers[key] = WorkerSession(self._session, key, target["type"], target["url"])
                await owner.adopt(self._workers[key])

    def _received(self, event: Json) -> None:
        if worker := self._workers.get(event["sessionId"]):
            worker.receive(event["message"])

    def _detached(self, event: Json) -> None:
        if worker := self._workers.pop(event["sessionId"], None):
            worker.end()

    def _paused(self, paused: Json) -> None:
        is_answer = paused.keys() & {"responseStatusCode", "responseErrorReason"}
        self._start(self._show_or_save(paused) if is_answer else self._decide(paused))

    async def _show_or_save(self, paused: Json) -> None:
        """Marks a file as an attachment, so that this very answer is saved: a link may work only once."""
        request, frame, status = paused["request"], paused["frameId"], paused.get("responseStatusCode")
        method, answer = "Fetch.continueRequest", {"requestId": paused["requestId"]}
        try:
            headers: list[Json] = paused.get("responseHeaders", [])
            media_type = _header(headers, "content-type")
            may_be_a_file = status in (200, 201) and "html" not in media_type
            owners = await self._owners_of(frame, request) if may_be_a_file else []
            if any(each.wants_saved(media_type, request["url"], frame) for each in owners):
                method = "Fetch.continueResponse"
                answer |= {"responseCode": status, "responseHeaders": _as_attachment(headers)}
        finally:
            with suppress(Error):  # its page has gone
                await self._session.send(method, answer)

    async def _decide(self, paused: Json) -> None:
        request, kind, frame = paused["request"], paused["resourceType"], paused["frameId"]
        allowed = False
        try:
            if self._adoptions and kind in ("Other", "Script"):
                await asyncio.wait(list(self._adoptions.values()), timeout=_REPORT_TIMEOUT)
            judges = await self._owners_of(frame, request) if any(each.is_filtering for each in self._members) else []
            body = body_of(request)
            allowed = all(each.lets_through(request["method"], request["url"], body, kind, frame) for each in judges)
        finally:
            answer = {"requestId": paused["requestId"]} | ({} if allowed else {"errorReason": "Aborted"})
            with suppress(Error):  # its page has gone
                await self._session.send("Fetch.continueRequest" if allowed else "Fetch.failRequest", answer)

    async def _owners_of(self, frame: str, request: Json) -> list[Member]:
        browser = self._browser()
        if self._is_ours and browser and len(browser.contexts) == 1:
            return self._members
        if frame in self._owners:
            return self._owners[frame]
        try:
            target = (await self._session.send("Target.getTargetInfo", {"targetId": frame}))["targetInfo"]
            owners = [each for each in list(self._members) if await each.owns(target)]
        except Error:  # a frame in its parent's process is no target, so only its requests tell whose it is
            owners = await self._reporters_of(request)
            if self._is_ours and len(owners) != 1:
                return owners or self._members
        if len(self._owners) > _MOST_FRAMES:
            self._owners.clear()
        self._owners[frame] = owners
        return owners

    async def _reporters_of(self, request: Json) -> list[Member]:
        give_up = time.monotonic() + _REPORT_TIMEOUT
        while True:
            found = [each for each in self._members if each.has_reported(request["method"], request["url"])]
            if found or time.monotonic() > give_up:
                return found
            await asyncio.sleep(0.005)


def _header(headers: list[Json], name: str) -> str:
    return next((each["value"] for each in headers if each["name"].lower() == name), "")


def _as_attachment(headers: list[Json]) -> list[Json]:
    """Keeps the name that the site gives the file."""
    name = "content-disposition"
    parameters = re.sub(r"^[\w\s]*(?:;|$)", "", _header(headers, name))
    others = [each for each in headers if each["name"].lower() != name]
    return [*others, {"name": name, "value": f"attachment; {parameters}"}]


def body_of(request: Json) -> str | None:
    """The body of one of CDP's requests. It is None where the browser does not give it, as with a file in it."""
    parts = request.get("postDataEntries", [])
    if request.get("hasPostData") and not (parts and all("bytes" in part for part in parts)):
        return None
    return b"".join(base64.b64decode(part["bytes"]) for part in parts).decode(errors="replace")
