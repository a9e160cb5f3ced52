"""Consent banners and the like: overlays that interrupt a job and are no part of it."""

from __future__ import annotations

from collections.abc import Sequence

from refrain.lexicon import Lexicon
from refrain.targeting.element import Element


def is_in_banner(element: Element, lexicon: Lexicon) -> bool:
    if element.landmark == "navigation" or lexicon.find("irreversible", element.name):
        return False
    return bool(lexicon.find("banner", element.overlay) or (element.overlay and "cookie" in element.name.lower()))


def way_out(controls: Sequence[Element], lexicon: Lexicon) -> Element | None:
    """The least committal way to close a banner. There is none if all that it offers is to accept."""
    in_banner = [each for each in controls if each.role in ("button", "link", "") and is_in_banner(each, lexicon)]
    for kind in ("refuse", "dismiss"):
        if choices := [
            each for each in in_banner if lexicon.is_exactly(kind, each.name) and "behind" not in each.traits
        ]:
            return choices[-1]
    return None
