"""Tells the navigations that a person starts in the browser's own bar from those that a page starts."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from playwright.async_api import CDPSession

from refrain.surfaces.observation import Observation
from refrain.surfaces.user_action import UserAction
from refrain.surfaces.web.tab import PageGone, Tab

_COMMIT_TIMEOUT = 3.0  # seconds
_REPORT_GAP = 0.5  # seconds by which the page may report a navigation before the browser does

LateValues = asyncio.Future[tuple[str, ...]]  # the values of an action, where the browser must be asked for them
OnNavigation = Callable[[UserAction, Observation, LateValues | None], None]


class NavigationTracker:
    def __init__(self, observe: Callable[[], Observation], on_navigation: OnNavigation) -> None:
        """`on_navigation` gets each navigation of the person's, with what `observe` gave as it began."""
        self._observe, self._on_navigation = observe, on_navigation
        self._started: dict[Tab, tuple[float, dict[str, Any], Observation]] = {}
        self._page_asked_at = 0.0

    def follow(self, tab: Tab, session: CDPSession) -> None:
        session.on("Page.frameRequestedNavigation", lambda _: self.note_scripted())
        session.on("Page.frameStartedNavigating", lambda event: self._starting(tab, event))
        session.on("Page.frameNavigated", lambda event: self._arrived(tab, event["frame"]["id"]))
        session.on("Page.navigatedWithinDocument", lambda event: self._arrived(tab, event["frameId"]))

    def note_scripted(self) -> None:
        self._page_asked_at = time.monotonic()

    def forget(self) -> None:
        self._started.clear()

    def _starting(self, tab: Tab, event: dict[str, Any]) -> None:
        is_a_popups_first = tab.opener and not tab.documents.get(tab.top_frame_id) and tab.page.url == "about:blank"
        if event["frameId"] == tab.top_frame_id and not is_a_popups_first:
            self._started[tab] = time.monotonic(), event, self._observe()

    def _arrived(self, tab: Tab, frame: str) -> None:
        if frame != tab.top_frame_id or tab not in self._started:
            return
        began, event, before = self._started.pop(tab)
        kind = event["navigationType"]
        if self._page_asked_at > began - _REPORT_GAP or not event["url"].startswith(("http", "file")):
            return
        if kind.startswith("history"):
            self._on_navigation(UserAction("back"), before, asyncio.ensure_future(_direction(tab, before.page.url)))
        elif kind.startswith("reload"):
            self._on_navigation(UserAction("reload"), before, None)
        else:
            self._on_navigation(UserAction("goto", values=(event["url"],)), before, None)


def with_direction(action: UserAction) -> UserAction:
    """Gives a move through the history its real verb. It is called "back" until `_direction` has answered."""
    if action.verb != "back":
        return action
    return replace(action, verb=action.values[0], values=action.values[1:])


async def _history(tab: Tab) -> Any:
    """The page may report its arrival before the browser has made it the tab's own, and that refuses the call."""
    give_up = time.monotonic() + _COMMIT_TIMEOUT
    while time.monotonic() < give_up:
        with suppress(PageGone):
            return await tab.send("Page.getNavigationHistory")
        await asyncio.sleep(0.01)
    raise PageGone


async def _direction(tab: Tab, url_left: str) -> tuple[str, ...]:
    """Gives the verb, and for a jump over several entries also the address."""
    history = await _history(tab)
    urls, at = [entry["url"] for entry in history["entries"]], history["currentIndex"]
    if urls[at + 1 : at + 2] == [url_left]:
        return ("back",)
    return ("forward",) if at and urls[at - 1] == url_left else ("goto", urls[at])
