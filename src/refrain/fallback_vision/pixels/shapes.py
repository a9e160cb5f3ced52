"""Recognises plain filled shapes. They have no text or strokes, so colour, outline and proportions identify them."""

from __future__ import annotations

import base64
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from refrain.fallback_vision.data import Box, Screenshot, Spot, SpotKind
from refrain.fallback_vision.pixels.image import Image, background_of, crop, encode, image_of
from refrain.fallback_vision.pixels.patches import ZOOMS, Patch

_SAME = 8  # of 255, in each channel
_SIDE = 48  # pixels that outlines are kept and compared at
_OUTSIDE = 128  # flips a colour into one that is far from it


@dataclass(frozen=True, eq=False)
class FilledShape:
    box: Box
    colour: Image
    mask: Image  # in the screenshot's pixels

    @property
    def thickness(self) -> float:
        """The width of the widest circle in it."""
        depth = cv2.distanceTransform(np.pad(self.mask, 1), cv2.DIST_L2, 3)
        return 2 * float(depth.max()) * self.box.width / int(self.mask.shape[1])

    @property
    def spot(self) -> Spot:
        return Spot(self.box, self.box.centre, kind=SpotKind.SHAPE, ink=self.box)


@dataclass(frozen=True)
class Fill:
    """Measures how the inside of a box stands out from its surroundings."""

    contrast: float
    tint: float
    lightness: float

    @property
    def is_grey(self) -> bool:
        return self.tint < 24

    @property
    def is_background(self) -> bool:
        """Whether it is as pale or as faint as an empty field is, in any theme."""
        return self.lightness >= 240 or self.contrast < (48 if self.is_grey else 30)

    @property
    def is_bold(self) -> bool:
        """Whether it is stronger than the tint that marks a field as required or wrong."""
        return self.lightness < 195 and self.contrast >= 70


def fill_of(screen: Screenshot, box: Box, colour: Image | None = None) -> Fill:
    if colour is None:
        colour = np.median(crop(screen, box)[::2, ::2].reshape(-1, 3), axis=0)
    contrast = np.abs(colour - background_of(crop(screen, box.grown(5)))).max()
    return Fill(float(contrast), float(np.ptp(colour)), float(colour.min()))


def shape_at(screen: Screenshot, x: float, y: float) -> FilledShape | None:
    image, column, row = image_of(screen), int(x * screen.scale), int(y * screen.scale)
    about = image[max(row - 1, 0) : row + 2, max(column - 1, 0) : column + 2]
    shapes = _coloured(screen, np.median(about.reshape(-1, 3), axis=0).round())
    return next((shape for shape in shapes if _is_on(shape, x, y)), None)


def _is_on(shape: FilledShape, x: float, y: float) -> bool:
    (rows, columns), box = shape.mask.shape, shape.box
    row, column = (y - box.y) / box.height * rows, (x - box.x) / box.width * columns
    return bool(0 <= row < rows and 0 <= column < columns and shape.mask[int(row), int(column)])


def encode_shape(shape: FilledShape) -> str:
    """Returns a shape's outline in its colour, as a patch. The patch's rim is outside it, and encodes the colour."""
    colour = shape.colour.astype(np.uint8)
    image = np.where(np.pad(_outline(shape), 1)[..., None], colour, colour ^ _OUTSIDE)
    return base64.b64encode(encode(image, tightly=True)).decode()


def similar_shapes(screen: Screenshot, patch: Patch, size: tuple[float, float]) -> Iterator[tuple[FilledShape, str]]:
    """Yields the shapes of the patch's colour, each with the reason against it, or "" if it matches."""
    colour = patch.image[0, 0] ^ _OUTSIDE
    inside = (patch.image == colour).all(axis=2).astype(np.uint8)
    wanted = cv2.resize(inside, (_SIDE + 2, _SIDE + 2))[1:-1, 1:-1] > 0
    for shape in _coloured(screen, colour.astype(float)):
        box = shape.box
        zoom = max(box.width, box.height) / max(size)
        if not ZOOMS[0] <= zoom <= ZOOMS[1]:
            continue
        # Smoothed edges take up to a pixel from each side, at either scale.
        blur = 1 / min(box.width, box.height, *size)
        if abs(box.width / box.height * size[1] / size[0] - 1) > 0.03 + 2 * blur:
            yield shape, "it has other proportions"
        elif (_outline(shape) != wanted).mean() > min(0.02 + 1.5 * blur, 0.1):
            yield shape, "it has another outline"
        else:
            yield shape, ""


def _outline(shape: FilledShape) -> Image:
    return np.asarray(cv2.resize(shape.mask.astype(np.float32), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA) > 0.5)


def _coloured(screen: Screenshot, colour: Image) -> Iterator[FilledShape]:
    """Yields the areas of this colour that have nothing drawn on them. One that spans the window is a background."""
    image = image_of(screen)
    mask = cv2.inRange(image, colour - _SAME, colour + _SAME)
    contours, tree = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for contour, (_, _, hole, parent) in zip(contours, tree[0] if contours else (), strict=True):
        x, y, width, height = cv2.boundingRect(contour)
        if hole < 0 and parent < 0 and min(width, height) >= 5 and width < mask.shape[1] and height < mask.shape[0]:
            own = np.zeros((height, width), np.uint8)
            cv2.drawContours(own, [contour], -1, (1,), cv2.FILLED, offset=(-x, -y))
            yield FilledShape(Box(x, y, width, height).scaled(1 / screen.scale), colour, own)
