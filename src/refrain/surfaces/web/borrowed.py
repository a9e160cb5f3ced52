"""Makes a surface of a page that another program lends, and leaves no listener or route on it afterwards."""

from __future__ import annotations

from contextlib import AsyncExitStack

from playwright.async_api import Page

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.launch import Launch, RunningContext
from refrain.surfaces.web.surface import WebSurface
from refrain.surfaces.web.tabs import Tabs


def checked(page: object) -> Page:
    """Gives the page back if a flow can run on it, and raises otherwise."""
    if not isinstance(page, Page):
        message = "This is not a page of Playwright's async API."
        raise RefrainError(Code.INVALID_INPUT, message, "For a sync page, call `replay`.")
    browser = page.context.browser
    if page.is_closed() or browser is None or browser.browser_type.name != "chromium":
        message = "A flow needs an open page of Chromium, Chrome or Edge."
        raise RefrainError(Code.INVALID_INPUT, message, "Give it one, or no page at all.")
    return page


async def borrow(page: Page, launch: Launch) -> WebSurface:
    assert page.context.browser
    launch.check_secrets_unlogged()
    async with AsyncExitStack() as stack:
        tabs = Tabs(RunningContext(page.context.browser, page.context, None, None))
        stack.push_async_callback(tabs.listeners.remove_all)
        await tabs.start_on(page)
        return await WebSurface.on(tabs, stack, launch)
