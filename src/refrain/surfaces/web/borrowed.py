"""A surface on a page that another program owns, and gets back.

Playwright has no public way from its sync objects to its async ones, nor to list listeners. All that reaches behind
its API for those is in this file.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from typing import Any, TypeVar

from playwright import sync_api
from playwright.async_api import BrowserContext, Error, Page

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.launch import Launch, Running
from refrain.surfaces.web.scripts import script
from refrain.surfaces.web.surface import WebSurface
from refrain.surfaces.web.tabs import Tabs

T = TypeVar("T")


def in_loop_of(page: object, work: Callable[[Page], Coroutine[Any, Any, T]]) -> T:
    """Behind a sync page is an async one, and an event loop that runs only while a call waits."""
    __tracebackhide__ = True
    if not isinstance(page, sync_api.Page):
        raise _unfit("This is not a page of Playwright's sync API.", "For an async page, await `replay_async`.")
    with _async_faces(page._loop) as face_of:
        result: T = page._sync(work(checked(face_of(page._impl_obj))))
    return result


@contextmanager
def _async_faces(loop: asyncio.AbstractEventLoop) -> Iterator[Callable[[Any], Any]]:
    """Playwright keeps one wrapper on each inner object, sync or async. Meanwhile, this loop's objects have both."""
    from playwright._impl import _async_base

    mapping: Any = _async_base.mapping
    plain, faces = mapping.from_maybe_impl, dict[int, Any]()

    def face_of(inner: Any, visited: Any = None) -> Any:
        kind = mapping._mapping.get(getattr(inner, "_api_impl_class", type(inner)))
        if kind is None or getattr(inner, "_loop", None) is not loop:
            return plain(inner, visited)
        return faces.get(id(inner)) or faces.setdefault(id(inner), kind(inner))

    mapping.from_maybe_impl = face_of
    try:
        yield face_of
    finally:
        mapping.from_maybe_impl = plain


def checked(page: object) -> Page:
    if not isinstance(page, Page):
        raise _unfit("This is not a page of Playwright's async API.", "For a sync page, call `replay`.")
    browser = page.context.browser
    if page.is_closed() or browser is None or browser.browser_type.name != "chromium":
        raise _unfit("A flow needs an open page of Chromium, Chrome or Edge.", "Give it one, or no page at all.")
    return page


async def borrow(page: Page, launch: Launch) -> WebSurface:
    assert page.context.browser
    context = _Context(page.context._impl_obj)
    async with AsyncExitStack() as stack:
        for owner in (page, context, page.context.browser):
            stack.callback(_forget_listeners, owner._impl_obj, _listeners(owner._impl_obj))
        stack.push_async_callback(context.drop_routes)
        tabs = _Tabs(Running(page.context.browser, context, None, None))
        await tabs.take(page)
        return WebSurface(tabs, stack.pop_all(), launch)


class _Tabs(Tabs):
    async def take(self, page: Page) -> None:
        await self.running.context.add_init_script(script("hook"))
        self._foreign.discard(page)
        self._adopt(page)


class _Context(BrowserContext):
    """It knows which routes are ours. It runs their handlers itself, as the sync API does not promise to await one."""

    def __init__(self, inner: Any) -> None:
        super().__init__(inner)
        self._routes: dict[Any, tuple[Any, Callable[[Any], None]]] = {}
        self._handling: set[asyncio.Future[Any]] = set()

    async def route(self, url: Any, handler: Any, *, times: int | None = None) -> Any:
        def start(route: Any) -> None:
            self._handling.add(task := asyncio.ensure_future(handler(route)))
            task.add_done_callback(self._handling.discard)

        self._routes[handler] = url, start
        return await super().route(url, start, times=times)

    async def unroute(self, url: Any, handler: Any = None) -> None:
        await super().unroute(*self._routes.pop(handler))

    async def drop_routes(self) -> None:
        for handler, (url, _) in list(self._routes.items()):
            with suppress(Error):
                await self.unroute(url, handler)


def _listeners(owner: Any) -> list[tuple[str, Any]]:
    return [(event, listener) for event in owner.event_names() for listener in owner.listeners(event)]


def _forget_listeners(owner: Any, before: list[tuple[str, Any]]) -> None:
    """One that stayed would leave the owner's next confirm() unanswered for ever."""
    for event, listener in _listeners(owner):
        if (event, listener) not in before:
            owner.remove_listener(event, listener)


def _unfit(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
