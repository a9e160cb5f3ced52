"""Swaps a tab for a new one. Playwright keeps every request of a tab, in both its processes, until the tab closes."""

from __future__ import annotations

import asyncio
from contextlib import suppress

from playwright.async_api import Error, Page

from refrain.surfaces.web.blank_page import blank_page_of

_TIMEOUT = 10  # seconds


async def replacement_for(old: Page, origin: str) -> Page | None:
    """Opens a tab with the old one's session storage. Gives None unless it shows `origin`: no other can be read."""
    if not old.url.startswith(f"{origin}/"):
        return None
    new = None
    try:
        async with asyncio.timeout(_TIMEOUT):
            items = await old.evaluate("Object.entries(sessionStorage)")
            new = await old.context.new_page()
            if items:
                async with blank_page_of(origin, new):
                    await new.evaluate("items => items.forEach(item => sessionStorage.setItem(...item))", items)
                await new.goto("about:blank")  # or an address that differs only after its # would load nothing
            return new
    except (Error, TimeoutError):
        if new:
            with suppress(Error):
                await new.close()
        return None
