"""Swaps a tab for a new one. Playwright keeps every request of a tab, in both its processes, until the tab closes."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from playwright.async_api import Error, Page

_TIME = 10  # seconds


async def successor(old: Page, origin: str) -> Page | None:
    """A tab that has the old one's session storage. Only that of the origin which it shows can be read."""
    if not old.url.startswith(f"{origin}/"):
        return None
    new = None
    try:
        async with asyncio.timeout(_TIME):
            items = await old.evaluate("Object.entries(sessionStorage)")
            new = await old.context.new_page()
            if items:
                await new.route("**/*", lambda route: route.fulfill(content_type="text/html", body=""))
                await new.goto(origin)
                await new.evaluate("items => items.forEach(item => sessionStorage.setItem(...item))", items)
                await new.unroute("**/*")
                await new.goto("about:blank")  # or an address that differs only after its # would load nothing
            return new
    except (Error, TimeoutError):
        if new:
            with suppress(Error):
                await new.close()
        return None
