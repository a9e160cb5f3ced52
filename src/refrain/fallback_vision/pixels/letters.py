"""A place within a phrase, counted in letters.

Links that stand close together read as one phrase. A share of its width would drift onto the next link when the font
or its spacing changes; the number of letters before the point does not.
"""

from __future__ import annotations

from dataclasses import replace

from refrain.fallback_vision.data import Box, Kind, Screen, Spot
from refrain.fallback_vision.pixels import ocr
from refrain.fallback_vision.pixels.image import crop

_SEVERAL = 5  # a phrase so many times as wide as tall may be several controls


def is_in_part(spot: Spot) -> bool:
    """Whether its point may mean one part of it. A spot that was found by its words has its point in the middle."""
    core = spot.core
    return spot.kind is Kind.TEXT and core.width > _SEVERAL * core.height and spot.point != core.centre


def letters_before(screen: Screen, phrase: Box, x: float) -> int:
    if x - phrase.x < 0.4 * phrase.height:
        return 0
    start = replace(phrase, width=min(x - phrase.x, phrase.width)).grown(1 / screen.scale)
    return sum(map(str.isalnum, ocr.recognise(crop(screen, start))))


def after_letters(screen: Screen, phrase: Box, count: int, guess: float) -> float | None:
    """An x with so many letters before it, by halving from the guess."""
    low, high = phrase.x, phrase.right
    x = min(max(guess, low), high)
    while (seen := letters_before(screen, phrase, x)) != count:
        low, high = (x, high) if seen < count else (low, x)
        if high - low < 1:
            return x if abs(seen - count) == 1 else None  # two narrow letters may come into view together
        x = (low + high) / 2
    return x
