"""Consent banners and the like: overlays that interrupt a job and are no part of it."""

from __future__ import annotations

from collections.abc import Sequence

from refrain.acting.fence.gate import Gate
from refrain.acting.locate.clearing import clear_the_way
from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.surfaces.protocol import Gesture, Surface
from refrain.targeting.element import Element


def is_in_banner(element: Element, lexicon: Lexicon) -> bool:
    if element.landmark == "navigation" or lexicon.find("irreversible", element.name):
        return False
    return bool(lexicon.find("banner", element.overlay) or (element.overlay and "cookie" in element.name.lower()))


async def close_one(surface: Surface, lexicon: Lexicon, gate: Gate, timeout: float) -> str:
    """Closes a banner, if one shows. Returns a note that says which, or ""."""
    for control in _ways_out((await surface.gather_overlays()).elements, lexicon):
        if await clear_the_way(surface, gate, Gesture("click", control), "to close a banner", timeout):
            return f'Closed a banner with "{control.name}": {shorten(control.overlay, 80)}'
    return ""


def _ways_out(controls: Sequence[Element], lexicon: Lexicon) -> list[Element]:
    """The ways to close a banner, the least committal first. There is none if all that it offers is to accept."""
    in_banner = [each for each in controls if each.role in ("button", "link", "") and is_in_banner(each, lexicon)]
    in_front = [each for each in reversed(in_banner) if "behind" not in each.traits]
    return [each for kind in ("refuse", "dismiss") for each in in_front if lexicon.is_exactly(kind, each.name)]
