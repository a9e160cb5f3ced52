"""Consent banners and the like: overlays that interrupt a job and are no part of it."""

from __future__ import annotations

import time
from collections.abc import Sequence

from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.surfaces.protocol import Gesture, NotActionable, Surface
from refrain.targeting.element import Element


def is_in_banner(element: Element, lexicon: Lexicon) -> bool:
    if element.landmark == "navigation" or lexicon.find("irreversible", element.name):
        return False
    return bool(lexicon.find("banner", element.overlay) or (element.overlay and "cookie" in element.name.lower()))


async def close_one(surface: Surface, lexicon: Lexicon, timeout: float) -> str:
    """Closes a banner, if one shows. Returns a note that says which, or ""."""
    if not (control := _way_out((await surface.gather_overlays()).elements, lexicon)):
        return ""
    try:
        await surface.start_observing()
        await surface.deliver(Gesture("click", control))
    except NotActionable:
        return ""
    await surface.settle(time.monotonic() + timeout)
    surface.claim_requests()  # where the page sends that choice is no write of the job's
    return f'Closed a banner with "{control.name}": {shorten(control.overlay, 80)}'


def _way_out(controls: Sequence[Element], lexicon: Lexicon) -> Element | None:
    """The least committal way to close a banner. There is none if all that it offers is to accept."""
    in_banner = [each for each in controls if each.role in ("button", "link", "") and is_in_banner(each, lexicon)]
    for kind in ("refuse", "dismiss"):
        choices = [each for each in in_banner if lexicon.is_exactly(kind, each.name) and "behind" not in each.traits]
        if choices:
            return choices[-1]
    return None
