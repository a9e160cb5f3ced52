"""Talks to one tab over CDP, in calls that no dialog, crash or slow server can hang."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

from playwright.async_api import CDPSession, Dialog, Error, Page

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.listeners import Listeners
from refrain.surfaces.web.scripts import WORLD, loader

T = TypeVar("T")
_MIN_CALL_TIMEOUT = 5  # seconds that a call gets even when its step is out of time: it is not what was slow
_POPUP_TIMEOUT = 1  # seconds within which a popup shows up, at least as a request
# A middle or Control click on a link opens a tab of which nothing is reported until its server has answered.
_LINK_TAB_TIMEOUT = 8
_NAVIGATION_NOTICE = 0.5  # seconds within which a navigation that was asked for shows up as a request


class PageGone(Exception):
    """The document or the tab went away during a call."""


class DialogOpened(Exception):
    """The page has opened a dialog, and answers nothing else until that is answered."""


class Tab:
    def __init__(
        self, page: Page, number: int, notify: Callable[[], None], events: Callable[[], int], listeners: Listeners
    ) -> None:
        self.page, self.number, self._notify, self._events = page, number, notify, events
        self.opener: Tab | None = None
        self.dialog: Dialog | None = None
        self.crashed = False
        self.is_loading = False  # its top document has come, and has not fired `load` yet
        self.deadline = 0.0
        self.top_frame_id = self.context_id = ""
        self._is_identified = asyncio.Event()
        self.documents: dict[str, int] = {}  # how many each frame has shown
        self.popups_due: list[float] = []  # for each new tab that it has asked for, until when that is awaited
        self._held_keys: list[str] = []
        self._leaving: dict[str, float] = {}
        self._remote: dict[str, CDPSession] = {}
        self._interrupted: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._session = asyncio.ensure_future(self._connect())
        self._session.add_done_callback(_ignore_failure)
        self._session.add_done_callback(lambda _: self._is_identified.set())
        listeners.on(page, "close", lambda _: self.interrupt())
        listeners.on(page, "crash", lambda _: self._crash())

    @property
    def events(self) -> int:
        """Counts the requests, navigations and dialogs of the tab's context so far."""
        return self._events()

    @property
    def leaving(self) -> bool:
        """Is true just after a frame has asked to navigate."""
        return any(time.monotonic() - since < _NAVIGATION_NOTICE for since in self._leaving.values())

    async def identified(self) -> None:
        """Returns once its ids are known, or never will be. Unlike `session`, it does not wait for the page."""
        await self._is_identified.wait()

    async def session(self) -> CDPSession:
        return self._session.result() if self._is_connected() else await self.race(asyncio.shield(self._session))

    async def send(
        self, method: str, params: Mapping[str, Any] | None = None, session: CDPSession | None = None
    ) -> Any:
        session = session or await self.session()
        return await self.race(session.send(method, dict(params or {})))

    async def send_all(self, method: str, each: Iterable[Mapping[str, Any]]) -> None:
        """Sends the calls in order, without waiting for a reply in between."""
        session = await self.session()
        await self.race(asyncio.gather(*(session.send(method, dict(params)) for params in each)))

    async def race(self, call: Awaitable[T]) -> T:
        """Awaits a call, but raises as soon as a dialog opens, the page goes away or the deadline passes."""
        task = asyncio.ensure_future(call)
        task.add_done_callback(_ignore_failure)
        allowed = max(self.deadline - time.monotonic(), _MIN_CALL_TIMEOUT)
        await asyncio.wait((task, self._interrupted), timeout=allowed, return_when=asyncio.FIRST_COMPLETED)
        if task.done() and not (task.cancelled() or task.exception()):
            return task.result()
        if self.dialog:
            raise DialogOpened
        if task.done() or self._interrupted.done():
            cause = task.exception() if task.done() and not task.cancelled() else None
            if "closed" in str(cause) and not self._interrupted.done():
                await self._check_driver()
            if cause and not isinstance(cause, Error) and not self.crashed:
                raise cause
            raise PageGone from cause
        raise RefrainError(
            Code.TIMEOUT, "The page does not answer.", "It may be stuck in a script, or its server slow: try --timeout."
        )

    async def remote_session(self, frame_id: str) -> CDPSession | None:
        """Opens a session to a frame in another process. The frame needs a new one whenever it changes process."""
        if old := self._remote.pop(frame_id, None):
            with suppress(PageGone):
                await self.race(old.detach())
        for frame in self.page.frames[1:]:
            with suppress(PageGone):  # a frame in its parent's process has no session
                session = await self.race(self.page.context.new_cdp_session(frame))
                if (await self.send("Target.getTargetInfo", None, session))["targetInfo"]["targetId"] == frame_id:
                    self._remote[frame_id] = session
                    self._follow(session)
                    await self.send("Page.enable", None, session)
                    return session
                await self.race(session.detach())
        return None

    async def hold_key(self, key: str) -> None:
        self._held_keys.append(key)
        await self.race(self.page.keyboard.down(key))

    async def release_keys(self) -> None:
        """Lets go of all held keys. An open dialog would swallow the events, so call it again after the answer."""
        if self.dialog:
            return
        keys, self._held_keys = self._held_keys, []
        if keys:
            with suppress(PageGone, DialogOpened, RefrainError):  # the events are on their way in any case
                await self.race(asyncio.gather(*map(self.page.keyboard.up, reversed(keys))))

    def dialog_opened(self, dialog: Dialog) -> None:
        self.dialog = dialog
        self.interrupt()

    def dialog_answered(self) -> None:
        self.dialog = None
        if not (self.crashed or self.page.is_closed()):
            self._interrupted = asyncio.get_running_loop().create_future()

    def interrupt(self) -> None:
        if not self._interrupted.done():
            self._interrupted.set_result(None)
        self._notify()

    async def _check_driver(self) -> None:
        """When Playwright's driver dies, no event says so: its calls just fail as if their tab had closed."""
        try:
            await self.page.context.cookies("http://localhost/")
        except Exception:
            self._crash()

    def _crash(self) -> None:
        self.crashed = True
        self.interrupt()

    def _is_connected(self) -> bool:
        return self._session.done() and not self._session.cancelled() and not self._session.exception()

    async def _connect(self) -> CDPSession:
        session = await self.page.context.new_cdp_session(self.page)
        self._follow(session)
        session.on("Page.windowOpen", lambda _: self.popups_due.append(time.monotonic() + _POPUP_TIMEOUT))
        # Asked of the browser, not of the page, which may be held up by a dialog. A tab's id is its top frame's.
        target = (await session.send("Target.getTargetInfo"))["targetInfo"]
        self.top_frame_id, self.context_id = target["targetId"], target.get("browserContextId", "")
        self._is_identified.set()
        await session.send("Page.enable")
        # The page compiles this while its address loads. Later calls wait their turn behind it.
        script = {"source": loader(), "worldName": WORLD, "runImmediately": True}
        self._installing = asyncio.ensure_future(session.send("Page.addScriptToEvaluateOnNewDocument", script))
        self._installing.add_done_callback(_ignore_failure)
        return session

    def _follow(self, session: CDPSession) -> None:
        session.on("Page.frameRequestedNavigation", self._requested)
        session.on("Page.frameNavigated", self._navigated)
        for event in ("frameStoppedLoading", "navigatedWithinDocument", "frameDetached", "downloadWillBegin"):
            session.on(f"Page.{event}", lambda params: self._navigation_ended(params["frameId"]))
        session.on("Page.domContentEventFired", lambda _: self._notify())
        session.on("Page.loadEventFired", lambda _: self._loaded())

    def _requested(self, params: dict[str, Any]) -> None:
        if params["disposition"] == "currentTab":
            self._leaving[params["frameId"]] = time.monotonic()
            self._notify()
        elif params["disposition"] in ("newTab", "newWindow") and params["url"].startswith(("http", "file")):
            self.popups_due.append(time.monotonic() + _LINK_TAB_TIMEOUT)
            self._notify()

    def _navigated(self, params: dict[str, Any]) -> None:
        frame_id = params["frame"]["id"]
        if frame_id == self.top_frame_id:
            self.documents, self.is_loading = {frame_id: self.documents.get(frame_id, 0)}, True
        self.documents[frame_id] = self.documents.get(frame_id, 0) + 1
        self._navigation_ended(frame_id)

    def _loaded(self) -> None:
        self.is_loading = False
        self._notify()

    def _navigation_ended(self, frame_id: str) -> None:
        self._leaving.pop(frame_id, None)
        self._notify()


def _ignore_failure(task: asyncio.Future[Any]) -> None:
    """Keeps asyncio from logging the failure of a call that nobody waits for any more."""
    if not task.cancelled():
        task.exception()
