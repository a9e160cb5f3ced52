"""Shows a blank page of an origin, from which its storage can be reached without running the site."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from playwright.async_api import Page


@asynccontextmanager
async def blank_page_of(origin: str, page: Page) -> AsyncIterator[None]:
    """Asks neither the server nor a service worker. After an error, the page is fit only to be closed."""
    session = await page.context.new_cdp_session(page)
    await session.send("Network.enable")
    # `route` does not see a request that a service worker takes (https://playwright.dev/python/docs/api/class-page).
    await session.send("Network.setBypassServiceWorker", {"bypass": True})
    await page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=""))
    await page.goto(origin)
    yield
    await page.unroute("**/*")
    await session.detach()
