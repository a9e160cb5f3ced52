"""Carries the Blobs and Files of IndexedDB into a profile and back. Playwright saves {} in their place."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from playwright.async_api import BrowserContext

from refrain.surfaces.web.scripts import script

Blobs = Mapping[str, Mapping[str, Any]]  # by origin, and then as js/blobs.js names them


async def gather_blobs(context: BrowserContext, state: Mapping[str, Any]) -> Blobs:
    origins = (each["origin"] for each in state["origins"] if each.get("indexedDB"))
    return {origin: found for origin in origins if (found := await _carry(context, origin, None))}


async def restore_blobs(context: BrowserContext, blobs: Blobs) -> None:
    for origin, saved in blobs.items():
        await _carry(context, origin, saved)


async def _carry(context: BrowserContext, origin: str, saved: Mapping[str, Any] | None) -> Any:
    """Works on a blank page of the origin. Neither its server nor its service worker is asked for that page."""
    async with await context.new_page() as page:
        session = await context.new_cdp_session(page)
        await session.send("Network.enable")
        await session.send("Network.setBypassServiceWorker", {"bypass": True})
        await page.route("**/*", lambda route: route.fulfill(content_type="text/html", body=""))
        await page.goto(origin)
        return await page.evaluate(f"saved => {{\n{script('blobs')}\nreturn carryBlobs(saved);\n}}", saved)
