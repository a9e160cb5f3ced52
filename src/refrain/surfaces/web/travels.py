"""Tells the navigations that a person starts in the browser's own bar from those that a page starts."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from playwright.async_api import CDPSession

from refrain.surfaces.observation import Observation
from refrain.surfaces.user_action import UserAction
from refrain.surfaces.web.tab import Tab

_APART = 0.5  # seconds that the page's word on a navigation may come before the browser's

Travelled = Callable[[UserAction, Observation, "asyncio.Future[tuple[str, ...]] | None"], None]


class Travels:
    def __init__(self, observation: Callable[[], Observation], travelled: Travelled) -> None:
        """`travelled` gets the deed, and the effects as they stood when it began."""
        self._effects, self._travelled = observation, travelled
        self._started: dict[Tab, tuple[float, dict[str, Any], Observation]] = {}
        self._by_page = 0.0  # when a page last asked for one

    def follow(self, tab: Tab, session: CDPSession) -> None:
        session.on("Page.frameRequestedNavigation", lambda _: self.scripted())
        session.on("Page.frameStartedNavigating", lambda event: self._starting(tab, event))
        session.on("Page.frameNavigated", lambda event: self._arrived(tab, event["frame"]["id"]))
        session.on("Page.navigatedWithinDocument", lambda event: self._arrived(tab, event["frameId"]))

    def scripted(self) -> None:
        self._by_page = time.monotonic()

    def forget(self) -> None:
        self._started.clear()

    def _starting(self, tab: Tab, event: dict[str, Any]) -> None:
        is_a_popups_first = tab.opener and not tab.documents.get(tab.main_id) and tab.page.url == "about:blank"
        if event["frameId"] == tab.main_id and not is_a_popups_first:
            self._started[tab] = time.monotonic(), event, self._effects()

    def _arrived(self, tab: Tab, frame: str) -> None:
        if frame != tab.main_id or tab not in self._started:
            return
        began, event, before = self._started.pop(tab)
        kind = event["navigationType"]
        if self._by_page > began - _APART or not event["url"].startswith(("http", "file")):
            return
        if kind.startswith("history"):
            self._travelled(UserAction("back"), before, asyncio.ensure_future(_way(tab, before.page.url)))
        else:
            self._travelled(
                UserAction("reload") if kind.startswith("reload") else UserAction("goto", values=(event["url"],)),
                before,
                None,
            )


def with_direction(deed: UserAction) -> UserAction:
    """A move through the history is known as "back" until `_way` has said more."""
    if deed.verb != "back":
        return deed
    return replace(deed, verb=deed.values[0], values=deed.values[1:])


async def _way(tab: Tab, left: str) -> tuple[str, ...]:
    history = await tab.send("Page.getNavigationHistory")
    urls, at = [entry["url"] for entry in history["entries"]], history["currentIndex"]
    if urls[at + 1 : at + 2] == [left]:
        return ("back",)
    return ("forward",) if at and urls[at - 1] == left else ("goto", urls[at])
