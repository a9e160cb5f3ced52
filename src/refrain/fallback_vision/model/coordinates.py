"""Picks the size at which a screenshot is sent, and converts the positions that each family of models gives on it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.fallback_vision.data import Box
from refrain.settings import Model

# Models that answer in pixels mean those of the image after their provider has resized it. Within these limits none
# does. They count squares of 28 pixels.
_SQUARE = 28  # Qwen2.5-VL stretches an image to whole squares
_SHORT_SIDE = 27  # OpenAI shrinks it to 768 pixels
_LONG_SIDE = 56  # Claude shrinks it to 1568 pixels
_SQUARES = 1280  # a common limit of Qwen servers; OpenAI's and Claude's are higher


class Coordinates(StrEnum):
    PIXELS = "pixels"
    THOUSANDTHS = "thousandths"
    THOUSANDTHS_YX = "thousandths-yx"


_FAMILIES = {"gemini": Coordinates.THOUSANDTHS_YX, r"qwen-?(2-vl|3)": Coordinates.THOUSANDTHS}


def coordinates_of(model: Model) -> Coordinates:
    if not model.coordinates:
        named = (each for family, each in _FAMILIES.items() if re.search(family, model.name, re.IGNORECASE))
        return next(named, Coordinates.PIXELS)
    try:
        return Coordinates(model.coordinates)
    except ValueError:
        message = f'"{model.coordinates}" is not a kind of `coordinates` under [model].'
        raise RefrainError(Code.INVALID_INPUT, message, did_you_mean(model.coordinates, Coordinates)) from None


@dataclass(frozen=True)
class SentImage:
    """The image that is sent: the screenshot at `scale` pixels a unit, padded on the right and below."""

    width: int
    height: int
    scale: float

    def box(self, numbers: Sequence[float], coordinates: Coordinates) -> Box:
        """Converts a model's four numbers to a box in the surface's units."""
        left, top, right, bottom = numbers
        if coordinates is Coordinates.THOUSANDTHS_YX:
            top, left, bottom, right = numbers
        across, down = (1.0, 1.0) if coordinates is Coordinates.PIXELS else (self.width / 1000, self.height / 1000)
        return Box(left * across, top * down, (right - left) * across, (bottom - top) * down).scaled(1 / self.scale)


def sent_image_for(width: int, height: int, scale: float) -> SentImage:
    """Picks the size to send for a screenshot of so many pixels, which has `scale` pixels a unit."""
    by = min(1.0, _SHORT_SIDE * _SQUARE / min(width, height), _LONG_SIDE * _SQUARE / max(width, height))
    while True:
        across, down = (math.ceil(max(round(side * by), 1) / _SQUARE) for side in (width, height))
        if across * down <= _SQUARES:
            return SentImage(across * _SQUARE, down * _SQUARE, scale * by)
        by *= 0.99
