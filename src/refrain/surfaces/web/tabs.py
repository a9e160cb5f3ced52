"""Keeps track of a session's tabs: which one is current, and their dialogs and downloads."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

from playwright.async_api import Dialog, Download, Error, Page

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.launch import RunningContext, refused_settings
from refrain.surfaces.web.listeners import Listeners
from refrain.surfaces.web.node import Node
from refrain.surfaces.web.scripts import page_hook
from refrain.surfaces.web.tab import PageGone, Tab
from refrain.surfaces.web.tab_replacement import replacement_for

_PAUSE = 0.03  # seconds between looks at a page that has sent no event


class Tabs:
    def __init__(self, running: RunningContext) -> None:
        self.running, self.listeners = running, Listeners()
        self.top_frames: dict[Page, Frame] = {}
        self.alerts: list[str] = []
        self.downloads: list[Download] = []
        self._own: list[Page] = []  # the tabs that we opened, or that those did
        self._foreign = set(running.context.pages)
        self._current: Page | None = None
        self._count = self._events = 0
        self._deadline = 0.0
        self._notified = asyncio.Event()
        self.listeners.on(running.context, "page", self._opened)
        self.listeners.on(running.context, "dialog", self._dialog)
        self.listeners.on(running.browser, "disconnected", lambda _: self._interrupt_all())

    async def start(self, *, reuse: bool) -> None:
        """Opens the first tab. With `reuse` it takes an attached browser's own, as an Electron app allows no other."""
        context = self.running.context
        await context.add_init_script(page_hook())
        if not (reuse and self._foreign):
            try:
                self._adopt(page := await context.new_page())
                self._own.append(page)
                return
            except Error as error:
                if not self._foreign:
                    raise refused_settings(error) from None
        page = next((page for page in reversed(context.pages) if not page.url.startswith("devtools")), context.pages[0])
        self._foreign.discard(page)
        self._adopt(page)
        await asyncio.gather(*(frame.evaluate(page_hook()) for frame in page.frames), return_exceptions=True)

    async def start_on(self, page: Page) -> None:
        """Starts on a page that another program has opened."""
        await self.running.context.add_init_script(page_hook())
        self._foreign.discard(page)
        self._adopt(page)

    @property
    def top_frame(self) -> Frame:
        """The current tab's top frame. When a tab closes, its opener becomes current."""
        if not self.running.browser.is_connected():
            raise _crashed("The browser has crashed or was closed.")
        assert self._current
        frame = self.top_frames[self._current]
        tab: Tab | None = frame.tab
        while tab and tab.page.is_closed():
            tab = tab.opener
        if not (tab := tab or next(reversed(self.open()), None)):
            raise _crashed("The last tab was closed.")
        if tab.crashed:
            raise _crashed("The page or the browser has crashed.")
        self._current = tab.page
        return self.top_frames[tab.page]

    @property
    def current(self) -> Tab:
        return self.top_frame.tab

    def node(self, handle: str) -> Node:
        """Finds an element of the current tab by its handle, which is "FRAME/NODE"."""
        key, _, own = handle.partition("/")
        if frame := next((frame for frame in self.top_frame.subtree() if frame.key == key), None):
            return Node(frame, own)
        raise PageGone

    def open(self) -> list[Tab]:
        return [frame.tab for page, frame in self.top_frames.items() if not page.is_closed()]

    def is_ours(self, page: Page) -> bool:
        return page not in self._foreign

    def set_deadline(self, deadline: float) -> None:
        self._deadline = deadline
        for tab in self.open():
            tab.deadline = deadline

    def switch(self, number: int) -> bool:
        tab = next((tab for tab in self.open() if tab.number == number), None)
        if tab:
            self._current = tab.page
        return tab is not None

    def notify(self) -> None:
        """Counts an event, and wakes whoever waits in `pause`."""
        self._events += 1
        self._notified.set()

    async def pause(self, longest: float = _PAUSE) -> None:
        self._notified.clear()
        with suppress(TimeoutError):
            async with asyncio.timeout(min(longest, _PAUSE)):
                await self._notified.wait()

    async def close_own(self) -> None:
        for page in self._own:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(page.close(), 3)

    async def replace_tab(self, origin: str) -> bool:
        """Replaces all tabs by a new one. It leaves an attached browser alone, where the tab may be the whole app."""
        page = await replacement_for(self.current.page, origin) if self.running.executable else None
        if page:
            self._own.append(page)
            await self.keep_one(self._adopt(page))
        return page is not None

    @asynccontextmanager
    async def aside(self) -> AsyncIterator[bool]:
        """Makes a new tab current for a while, and leaves no trace of it. Gives False if the browser allows none."""
        current, count, page = self.current.page, self._count, None
        with suppress(Error):
            self._adopt(page := await self.running.context.new_page())
        try:
            yield page is not None
        finally:
            if page:
                with suppress(Error, TimeoutError):
                    await asyncio.wait_for(page.close(), 3)
                self.top_frames.pop(page, None)
            self._current, self._count = current, count

    async def keep_one(self, first: Tab | None = None) -> None:
        """Closes all tabs but one, which becomes tab 1."""
        first = first or (self.open() or [self.current])[0]
        for tab in [tab for tab in self.open() if tab is not first]:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(tab.page.close(), 3)
        self.top_frames = {first.page: self.top_frames[first.page]}
        self._own = [page for page in self._own if page is first.page]
        self._current, self._count, first.number, first.opener = first.page, 1, 1, None

    def _adopt(self, page: Page) -> Tab:
        """Makes the page the current tab, and starts to follow it if it is new."""
        if page not in self.top_frames:
            self._count += 1
            self.top_frames[page] = Frame(Tab(page, self._count, self.notify, lambda: self._events, self.listeners))
            self.top_frames[page].tab.deadline = self._deadline
            self.listeners.on(page, "download", self._download)
        self._current = page
        self.notify()
        return self.top_frames[page].tab

    async def _opened(self, page: Page) -> None:
        parent = await page.opener()
        opener: Tab | None
        if parent in self.top_frames:
            opener = self.top_frames[parent].tab
        else:  # a link with rel=noopener has none; the tab that has just asked for a window is the one
            opener = next(
                (tab for tab in self.open() if tab.popups_due and time.monotonic() - tab.popups_due[0] < 60), None
            )
        if opener is None:
            if self._current and not self.running.executable:
                self._foreign.add(page)  # the person whose browser this is opened it
            elif self._current:
                self._adopt(page)
            return
        opener.popups_due[:1] = []
        self._adopt(page).opener = opener
        self._own.append(page)

    def _download(self, download: Download) -> None:
        self.downloads.append(download)
        for tab in self.open():
            tab.popups_due.clear()
        self.notify()

    async def _dialog(self, dialog: Dialog) -> None:
        if dialog.page and not self.is_ours(dialog.page):
            return
        asks = dialog.type in ("confirm", "prompt")
        if dialog.page and asks:
            self._adopt(dialog.page).dialog_opened(dialog)
            return
        if dialog.type != "beforeunload":
            self.alerts = [*self.alerts[-19:], dialog.message]
        # A popup that is still starting has no page (`DialogDispatcher` in Playwright's source), so no step could
        # answer its question. Any other dialog is an alert, or "Leave this page?" after we asked to leave it.
        with suppress(Error):
            await (dialog.dismiss() if asks else dialog.accept())

    def _interrupt_all(self) -> None:
        for frame in self.top_frames.values():
            frame.tab.interrupt()


def _crashed(message: str) -> RefrainError:
    return RefrainError(Code.BROWSER_CRASHED, message, "Nothing was restarted. Check what the job had done so far.")
