"""Reads the text on a screenshot, and tells whether the part around a target has changed."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from refrain.fallback_vision.data import Box, Screenshot, Spot, SpotKind
from refrain.fallback_vision.pixels import ocr
from refrain.fallback_vision.pixels.image import crop, image_of, window_of
from refrain.fallback_vision.pixels.layout import Item, Layout, in_lines, layout_of
from refrain.fallback_vision.wording import is_word

_ABOUT = 60  # units over and under a target that may hold its title
_NOISE = 24  # of 255
_SEVERAL = 5  # a phrase so many times as wide as tall may be several controls


def read(screen: Screenshot, box: Box) -> str:
    """Returns the text whose middle lies in the box, line by line."""
    layout = layout_of(screen)
    return "\n".join(_lines(layout, layout.within(box)))


def lines(screen: Screenshot) -> list[str]:
    layout = layout_of(screen)
    return _lines(layout, layout.items)


def texts(screen: Screenshot) -> list[Spot]:
    """Returns each phrase by itself, in reading order, without the characters that OCR makes of icons."""
    layout = layout_of(screen)
    return [spot for spot in map(layout.spot, layout.items) if is_word(spot.text) or spot.text.isdecimal()]


def unchanged(before: Screenshot, after: Screenshot, box: Box) -> bool:
    """Compares the window's whole width around the box, since a Delete button looks the same in another row."""
    if before.scale != after.scale or image_of(before).shape != image_of(after).shape:
        return False
    band = Box(0, box.y - _ABOUT, window_of(before).width, box.height + 2 * _ABOUT)
    one, other = crop(before, band), crop(after, band)
    if not one.size:
        return False
    rows, columns = np.nonzero(cv2.absdiff(one, other).max(axis=2) > _NOISE)
    if not len(rows):
        return True
    width, height = (float(np.ptp(each) + 1) / before.scale for each in (columns, rows))
    return width <= 2.5 and 12 <= height <= 60  # a blinking caret


def _lines(layout: Layout, items: list[Item]) -> list[str]:
    return list(filter(None, (" ".join(filter(None, map(layout.text, line))) for line in in_lines(items))))


def is_in_part(spot: Spot) -> bool:
    """Says whether a spot's point may mean only one part of it. A spot that was found by its label is taken whole."""
    core = spot.core
    return spot.kind is SpotKind.TEXT and core.width > _SEVERAL * core.height and spot.point != core.centre


def letters_before(screen: Screenshot, phrase: Box, x: float) -> int:
    """Counts the letters of a phrase that stand before `x`.

    Links that stand close together read as one phrase. A share of its width would drift onto the next link when the
    font or its spacing changes, but the number of letters before the point does not.
    """
    if x - phrase.x < 0.4 * phrase.height:
        return 0
    start = replace(phrase, width=min(x - phrase.x, phrase.width)).grown(1 / screen.scale)
    return sum(map(str.isalnum, ocr.recognise(crop(screen, start))))


def after_letters(screen: Screenshot, phrase: Box, count: int, guess: float) -> float | None:
    """Finds an x with so many letters before it, by bisection from the guess."""
    low, high = phrase.x, phrase.right
    x = min(max(guess, low), high)
    while (seen := letters_before(screen, phrase, x)) != count:
        low, high = (x, high) if seen < count else (low, x)
        if high - low < 1:
            return x if abs(seen - count) == 1 else None  # two narrow letters may come into view together
        x = (low + high) / 2
    return x
