"""Keeps track of the listeners that Refrain adds, so that a lent page goes back without them."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from playwright.async_api import Browser, BrowserContext, Page


class Listeners:
    def __init__(self) -> None:
        self._added: list[tuple[Any, str, Callable[..., object]]] = []

    def on(self, emitter: Browser | BrowserContext | Page, event: str, listener: Callable[..., object]) -> None:
        # A closed page is let go of, because it holds all of its requests.
        self._added = [each for each in self._added if not (isinstance(each[0], Page) and each[0].is_closed())]

        def heard(argument: object) -> object:
            return listener(argument)

        # Playwright works out a listener's signature for each event, unless it is given. A page has hundreds of them.
        heard.__signature__ = inspect.signature(heard)  # type: ignore[attr-defined]
        self._added.append((emitter, event, heard))
        self._added[-1][0].on(event, heard)

    async def remove_all(self) -> None:
        """A dialog listener that stayed would leave the owner's next confirm() unanswered for ever."""
        while self._added:
            emitter, event, listener = self._added.pop()
            emitter.remove_listener(event, listener)
