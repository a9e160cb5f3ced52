"""Carries the Blobs and Files of IndexedDB into a profile and back. Playwright saves {} in their place."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from playwright.async_api import BrowserContext

from refrain.surfaces.web.blank_page import blank_page_of
from refrain.surfaces.web.scripts import script

Blobs = Mapping[str, Mapping[str, Any]]  # by origin, and then as js/blobs.js names them


async def gather_blobs(context: BrowserContext, state: Mapping[str, Any]) -> Blobs:
    origins = (each["origin"] for each in state["origins"] if each.get("indexedDB"))
    return {origin: found for origin in origins if (found := await _carry(context, origin, None))}


async def restore_blobs(context: BrowserContext, blobs: Blobs) -> None:
    for origin, saved in blobs.items():
        await _carry(context, origin, saved)


async def _carry(context: BrowserContext, origin: str, saved: Mapping[str, Any] | None) -> Any:
    async with await context.new_page() as page, blank_page_of(origin, page):
        return await page.evaluate(f"saved => {{\n{script('blobs')}\nreturn carryBlobs(saved);\n}}", saved)
