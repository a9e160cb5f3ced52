"""One tab: its CDP sessions, and calls to them that no dialog, crash or slow server can hang."""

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
_LEAST_TIME = 5  # seconds that a call gets even when its step is out of time: it is not what was slow
_NAVIGATION_NOTICE = 0.5  # seconds within which a navigation that was asked for shows up as a request


class Gone(Exception):
    """The document or the tab went away during a call."""


class Asking(Exception):
    """The page has opened a dialog, and answers nothing else until that is answered."""


class Tab:
    def __init__(
        self, page: Page, number: int, stir: Callable[[], None], events: Callable[[], int], listeners: Listeners
    ) -> None:
        self.page, self.number, self._stir, self._events = page, number, stir, events
        self.opener: Tab | None = None
        self.dialog: Dialog | None = None
        self.crashed = False
        self.deadline = 0.0
        self.main_id = ""
        self.documents: dict[str, int] = {}  # how many each frame has shown
        self.popups_due: list[float] = []
        self._leaving: dict[str, float] = {}
        self._remote: dict[str, CDPSession] = {}
        self._halt: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._session = asyncio.ensure_future(self._connect())
        self._session.add_done_callback(_retrieve)
        listeners.on(page, "close", lambda _: self.halt())
        listeners.on(page, "crash", lambda _: self._crash())

    @property
    def events(self) -> int:
        """How often anything has happened in its context: a request, a navigation, a dialog."""
        return self._events()

    @property
    def leaving(self) -> bool:
        return any(time.monotonic() - since < _NAVIGATION_NOTICE for since in self._leaving.values())

    async def session(self) -> CDPSession:
        return self._session.result() if self._is_connected() else await self.race(asyncio.shield(self._session))

    async def send(
        self, method: str, params: Mapping[str, Any] | None = None, session: CDPSession | None = None
    ) -> Any:
        session = session or await self.session()
        return await self.race(session.send(method, dict(params or {})))

    async def send_all(self, method: str, each: Iterable[Mapping[str, Any]]) -> None:
        """In order, with no wait for a reply in between."""
        session = await self.session()
        await self.race(asyncio.gather(*(session.send(method, dict(params)) for params in each)))

    async def race(self, call: Awaitable[T]) -> T:
        task = asyncio.ensure_future(call)
        task.add_done_callback(_retrieve)
        allowed = max(self.deadline - time.monotonic(), _LEAST_TIME)
        await asyncio.wait((task, self._halt), timeout=allowed, return_when=asyncio.FIRST_COMPLETED)
        if task.done() and not (task.cancelled() or task.exception()):
            return task.result()
        if self.dialog:
            raise Asking
        if task.done() or self._halt.done():
            cause = task.exception() if task.done() and not task.cancelled() else None
            if "closed" in str(cause) and not self._halt.done():
                await self._check_driver()
            if cause and not isinstance(cause, Error) and not self.crashed:
                raise cause
            raise Gone from cause
        raise RefrainError(
            Code.TIMEOUT, "The page does not answer.", "It may be stuck in a script, or its server slow: try --timeout."
        )

    async def remote_session(self, frame_id: str) -> CDPSession | None:
        """The session of a frame that lives in another process. It needs a new one after each change of process."""
        if old := self._remote.pop(frame_id, None):
            with suppress(Gone):
                await self.race(old.detach())
        for frame in self.page.frames[1:]:
            with suppress(Gone):  # a frame in its parent's process has no session
                session = await self.race(self.page.context.new_cdp_session(frame))
                if (await self.send("Target.getTargetInfo", None, session))["targetInfo"]["targetId"] == frame_id:
                    self._remote[frame_id] = session
                    self._follow(session)
                    await self.send("Page.enable", None, session)
                    return session
                await self.race(session.detach())
        return None

    def ask(self, dialog: Dialog) -> None:
        self.dialog = dialog
        self.halt()

    def answered(self) -> None:
        self.dialog = None
        if not (self.crashed or self.page.is_closed()):
            self._halt = asyncio.get_running_loop().create_future()

    def halt(self) -> None:
        if not self._halt.done():
            self._halt.set_result(None)
        self._stir()

    async def _check_driver(self) -> None:
        """When Playwright's driver dies, no event says so: its calls just fail as if their tab had closed."""
        try:
            await self.page.context.cookies("http://localhost/")
        except Exception:
            self._crash()

    def _crash(self) -> None:
        self.crashed = True
        self.halt()

    def _is_connected(self) -> bool:
        return self._session.done() and not self._session.cancelled() and not self._session.exception()

    async def _connect(self) -> CDPSession:
        session = await self.page.context.new_cdp_session(self.page)
        self._follow(session)
        session.on("Page.windowOpen", lambda _: self.popups_due.append(time.monotonic()))
        # Asked of the browser, not of the page, which may be held up by a dialog. A tab's id is its top frame's.
        self.main_id = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        await asyncio.gather(
            session.send("Page.enable"),
            session.send(
                "Page.addScriptToEvaluateOnNewDocument",
                {"source": loader(), "worldName": WORLD, "runImmediately": True},
            ),
        )
        return session

    def _follow(self, session: CDPSession) -> None:
        session.on("Page.frameRequestedNavigation", self._requested)
        session.on("Page.frameNavigated", self._navigated)
        for event in ("frameStoppedLoading", "navigatedWithinDocument", "frameDetached", "downloadWillBegin"):
            session.on(f"Page.{event}", lambda params: self._stayed(params["frameId"]))
        for event in ("domContentEventFired", "loadEventFired"):
            session.on(f"Page.{event}", lambda _: self._stir())

    def _requested(self, params: dict[str, Any]) -> None:
        if params["disposition"] == "currentTab":
            self._leaving[params["frameId"]] = time.monotonic()
            self._stir()

    def _navigated(self, params: dict[str, Any]) -> None:
        frame_id = params["frame"]["id"]
        if frame_id == self.main_id:
            self.documents = {frame_id: self.documents.get(frame_id, 0)}
        self.documents[frame_id] = self.documents.get(frame_id, 0) + 1
        self._stayed(frame_id)

    def _stayed(self, frame_id: str) -> None:
        self._leaving.pop(frame_id, None)
        self._stir()


def _retrieve(task: asyncio.Future[Any]) -> None:
    """A call that lost its race may still fail later; that is no news."""
    if not task.cancelled():
        task.exception()
