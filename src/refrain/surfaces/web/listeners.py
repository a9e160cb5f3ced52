"""Keeps track of the listeners and routes that Refrain adds, so that a lent page goes back without them."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import Browser, BrowserContext, Error, Page, Route

RouteHandler = Callable[[Route], Awaitable[None]]


class Listeners:
    def __init__(self, context: BrowserContext) -> None:
        self._context = context
        self._added: list[tuple[Any, str, Callable[..., object]]] = []
        self._routes: dict[RouteHandler, Callable[[Route], None]] = {}
        self._handling: set[asyncio.Future[None]] = set()

    def on(self, emitter: Browser | BrowserContext | Page, event: str, listener: Callable[..., object]) -> None:
        # A closed page is let go of, because it holds all of its requests.
        self._added = [each for each in self._added if not (isinstance(each[0], Page) and each[0].is_closed())]
        self._added.append((emitter, event, listener))
        self._added[-1][0].on(event, listener)

    async def route(self, handler: RouteHandler) -> None:
        """Passes every request of the context to `handler`."""

        def start(route: Route) -> None:  # behind a sync page, Playwright does not promise to await a handler
            task = asyncio.ensure_future(handler(route))
            self._handling.add(task)
            task.add_done_callback(self._handling.discard)

        self._routes[handler] = start
        await self._context.route("**/*", start)

    async def unroute(self, handler: RouteHandler) -> None:
        if start := self._routes.pop(handler, None):
            with suppress(Error):  # the browser has died, and its routes with it
                await self._context.unroute("**/*", start)

    async def remove_all(self) -> None:
        """A dialog listener that stayed would leave the owner's next confirm() unanswered for ever."""
        for handler in list(self._routes):
            await self.unroute(handler)
        while self._added:
            emitter, event, listener = self._added.pop()
            emitter.remove_listener(event, listener)
