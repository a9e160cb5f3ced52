"""Runs async code on a page of Playwright's sync API.

Playwright has no public way from its sync objects to its async ones. This is the only file that touches its insides.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine, Iterator
from contextlib import ExitStack, contextmanager
from importlib.metadata import version
from typing import Any, TypeVar

from playwright import async_api, sync_api

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.borrowed import checked

T = TypeVar("T")


def in_loop_of(page: object, work: Callable[[async_api.Page], Coroutine[Any, Any, T]]) -> T:
    """Gives `work` the async page behind a sync one, and runs it in the event loop that serves both."""
    __tracebackhide__ = True
    if not isinstance(page, sync_api.Page):
        message = "This is not a page of Playwright's sync API."
        raise RefrainError(Code.INVALID_INPUT, message, "For an async page, await `replay_async`.")
    with ExitStack() as stack:
        try:
            run, wrap = page._sync, stack.enter_context(_async_wrappers(page._loop))
            async_page = wrap(page._impl_obj)
            fits = isinstance(async_page, async_api.Page) and isinstance(async_page.context, async_api.BrowserContext)
        except (AttributeError, ImportError, LookupError, TypeError):
            fits = False
        if not fits:
            raise RefrainError(
                Code.BROWSER_UNAVAILABLE,
                f"Refrain cannot borrow a sync page from Playwright {version('playwright')}.",
                "Install the version of Playwright that Refrain requires, give `replay_async` an async page, "
                "or leave out `page`.",
            )
        result: T = run(work(checked(async_page)))
    return result


@contextmanager
def _async_wrappers(loop: asyncio.AbstractEventLoop) -> Iterator[Callable[[Any], Any]]:
    """Playwright keeps one wrapper on each inner object, sync or async. Meanwhile, this loop's objects have both."""
    from playwright._impl import _async_base

    mapping: Any = _async_base.mapping
    original, wrappers = mapping.from_maybe_impl, dict[int, Any]()

    def wrap(inner: Any, visited: Any = None) -> Any:
        wrapper_class = mapping._mapping.get(getattr(inner, "_api_impl_class", type(inner)))
        if wrapper_class is None or getattr(inner, "_loop", None) is not loop:
            return original(inner, visited)
        return wrappers.get(id(inner)) or wrappers.setdefault(id(inner), wrapper_class(inner))

    mapping.from_maybe_impl = wrap
    try:
        yield wrap
    finally:
        mapping.from_maybe_impl = original
