"""Decodes, crops and encodes screenshots."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.data import Box, Screenshot

Image = NDArray[Any]


def decode(png: bytes) -> Image | None:
    return cv2.imdecode(np.frombuffer(png, np.uint8), cv2.IMREAD_COLOR) if png else None


def encode(image: Image, *, tightly: bool = False) -> bytes:
    return cv2.imencode(".png", image, [cv2.IMWRITE_PNG_COMPRESSION, 9 if tightly else 3])[1].tobytes()


def image_of(screen: Screenshot) -> Image:
    if "image" not in screen.cache:
        if (decoded := decode(screen.png)) is None:
            raise RefrainError(Code.INVALID_INPUT, "The screenshot is not a readable image.", "Take it again, as PNG.")
        screen.cache["image"] = decoded
    image: Image = screen.cache["image"]
    return image


def window_of(screen: Screenshot) -> Box:
    height, width = image_of(screen).shape[:2]
    return Box(0, 0, width / screen.scale, height / screen.scale)


def cut(image: Image, box: Box) -> Image:
    """Returns a view of the part of a box that lies inside the image. The box is in the image's pixels."""
    left, top, right, bottom = (max(round(edge), 0) for edge in (box.x, box.y, box.right, box.bottom))
    return image[top:bottom, left:right]


def crop(screen: Screenshot, box: Box) -> Image:
    return cut(image_of(screen), box.scaled(screen.scale))


def resized(image: Image, by: float) -> Image:
    size = max(round(image.shape[1] * by), 1), max(round(image.shape[0] * by), 1)
    return cv2.resize(image, size, interpolation=cv2.INTER_AREA if by < 1 else cv2.INTER_CUBIC)


def background_of(image: Image) -> Image:
    """Estimates the background colour from the image's rim."""
    return np.asarray(np.median(np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]]), axis=0))


def ink_of(image: Image) -> Image:
    """Returns how far each pixel is from the background, which is the same in a light theme and a dark one."""
    return np.asarray(np.abs(image.astype(np.float32) - background_of(image)).mean(axis=2), np.float32)


def edges_of(image: Image, step: int) -> Image:
    """Returns a mask with 1 where the colour changes by more than `step` towards the right or downwards."""
    shifted = cv2.copyMakeBorder(image, 0, 1, 0, 1, cv2.BORDER_REPLICATE)
    change = cv2.max(cv2.absdiff(image, shifted[:-1, 1:]), cv2.absdiff(image, shifted[1:, :-1]))
    return np.asarray(cv2.inRange(change, np.zeros(3), np.full(3, float(step))) == 0, np.uint8)
