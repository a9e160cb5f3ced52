"""Consent banners, welcomes and the like: overlays that interrupt a job and are no part of it."""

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


def is_in_welcome(element: Element, lexicon: Lexicon) -> bool:
    """Whether it is in a dialog that greets or guides. A page's fixed header may greet too, so no other box counts."""
    text = f"{element.dialog} {element.overlay}"
    return bool(element.dialog and lexicon.find("welcome", text) and not lexicon.find("plain_failure", text))


async def close_one(surface: Surface, lexicon: Lexicon, gate: Gate, timeout: float) -> str:
    """Closes a banner, if one shows. Returns a note that says which, or ""."""
    for control in _ways_out((await surface.gather_overlays()).elements, lexicon):
        if await clear_the_way(surface, gate, Gesture("click", control), "to close a banner", timeout):
            return f'Closed a banner with "{control.name}": {shorten(control.overlay, 80)}'
    return ""


def _ways_out(controls: Sequence[Element], lexicon: Lexicon) -> list[Element]:
    """The ways to close a banner, the least committal first. There is none if all that it offers is to accept."""
    usable = [
        each for each in reversed(controls) if each.role in ("button", "link", "") and "behind" not in each.traits
    ]
    in_banner = [each for each in usable if is_in_banner(each, lexicon)]
    in_welcome = [each for each in usable if is_in_welcome(each, lexicon)]
    # To a banner that asks for consent, "Got it" says yes.
    only_in_welcome = [
        each for each in in_welcome if not lexicon.find("banner", lexicon.without("welcome", each.overlay))
    ]
    choices = (("refuse", in_banner), ("dismiss", in_banner + in_welcome), ("noted", only_in_welcome))
    return [each for kind, among in choices for each in among if lexicon.is_exactly(kind, each.name)]
