"""Stores an image patch, and looks for it at any size and in any theme.

No correlation is high enough to be safe, since a magnifier with a minus correlates well with one with a plus. So a
place that correlates is only a candidate. It is accepted if, once aligned, no small part of it differs.
"""

from __future__ import annotations

import base64
import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from refrain.fallback_vision.data import Box, Screenshot
from refrain.fallback_vision.pixels.image import Image, background_of, crop, decode, encode, image_of, ink_of, resized

ZOOMS = (0.37, 2.7)  # from a recording at 2 to a replay at 0.8, and the other way
_MIN_CORRELATION = 0.88  # the least correlation
_MAX_LOCAL_DIFFERENCE = 0.25  # the most that any part may differ, as a share of the strongest ink
_FADED = 0.42  # of the recorded contrast
_SIDE = 48  # pixels that both are compared at


@dataclass(frozen=True, eq=False)
class Patch:
    image: Image
    scale: float  # its pixels per unit

    @property
    def size(self) -> tuple[float, float]:
        return self.image.shape[1] / self.scale, self.image.shape[0] / self.scale


@dataclass(frozen=True)
class PatchMatch:
    box: Box
    zoom: float
    likeness: float
    worst: float
    recoloured: bool = False

    @property
    def flaw(self) -> str:
        if self.likeness < _MIN_CORRELATION or self.worst > _MAX_LOCAL_DIFFERENCE:
            return f"it looks different (likeness {self.likeness:.2f}, worst part {self.worst:.2f})"
        return "it has another colour" if self.recoloured else ""


def encode_patch(screen: Screenshot, box: Box, *, lettering: bool) -> tuple[str, float]:
    """Returns the patch in base64, and its scale. It is reduced in size and in shades to keep the flow short."""
    image = crop(screen, box)
    by = min(1.0, 16 / image.shape[0], 240 / image.shape[1]) if lettering else min(1.0, 64 / max(image.shape[:2]))
    small = resized(image, by) // 17 * 17 if lettering else resized(image, by) // 5 * 5
    if lettering:
        small = small.mean(axis=2).astype(np.uint8) // 17 * 17
    return base64.b64encode(encode(small, tightly=True)).decode(), screen.scale * small.shape[1] / image.shape[1]


def decode_patch(text: str, scale: float) -> Patch:
    """Raises ValueError if the text is not an image."""
    image = decode(base64.b64decode("".join(text.split()), validate=True))
    if image is None or not 0 < scale < math.inf:
        raise ValueError(text)
    return Patch(image, scale)


def is_faded(screen: Screenshot, box: Box, patch: Patch) -> bool:
    return bool(ink_of(crop(screen, box.grown(1))).max() < _FADED * ink_of(patch.image).max())


def compare(screen: Screenshot, patch: Patch, x: float, y: float, zoom: float) -> PatchMatch | None:
    """Aligns the patch with what is near a point, at about that zoom."""
    by = _SIDE / max(patch.image.shape[:2])
    width, height = patch.size
    guess = Box(x - width * zoom / 2, y - height * zoom / 2, width * zoom, height * zoom)
    if min(crop(screen, guess).shape[:2]) < 3:
        return None
    background = background_of(crop(screen, guess))
    # Both are blurred to the coarser one's pixels, whose strokes fall differently at every position.
    blur = 0.75 * by * max(1, patch.scale / (zoom * screen.scale))
    wanted = cv2.GaussianBlur(ink_of(resized(patch.image, by)), (0, 0), blur, borderType=cv2.BORDER_REPLICATE)
    rows, columns, spare = wanted.shape[0], wanted.shape[1], 7
    best: tuple[float, float, tuple[float, float], Image] | None = None
    for nudge in (1.0, 0.96, 1.04, 0.92, 1.08, 0.87, 1.14):
        step = zoom * nudge / (by * patch.scale)  # units to a compared pixel
        left, top = x - (columns / 2 + spare) * step, y - (rows / 2 + spare) * step
        seen = _sampled(screen, left, top, step, columns + 2 * spare, rows + 2 * spare)
        ink = cv2.GaussianBlur(
            np.abs(seen.astype(np.float32) - background).mean(axis=2).astype(np.float32), (0, 0), blur
        )
        _, likeness, _, (dx, dy) = cv2.minMaxLoc(cv2.matchTemplate(ink, wanted, cv2.TM_CCOEFF_NORMED))
        if best is None or likeness > best[0]:
            best = likeness, zoom * nudge, (left + dx * step, top + dy * step), ink[dy : dy + rows, dx : dx + columns]
        if best[0] < 0.5:
            break
    assert best is not None
    likeness, zoom, corner, found = best
    gain = float((found * wanted).sum() / max((found * found).sum(), 1e-6))
    worst = float(np.abs(found * gain - wanted).max() / max(wanted.max(), 1e-6))
    box = Box(*corner, width * zoom, height * zoom)
    shown = crop(screen, box)
    return PatchMatch(box, zoom, likeness, worst, bool(shown.size) and _is_recoloured(patch.image, shown))


def sweep(screen: Screenshot, patch: Patch) -> Iterator[tuple[float, float, float]]:
    """Yields each x, y and zoom at which the patch roughly correlates, best first.

    It is slower than using the layout.
    """
    grey, wanted = (cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in (image_of(screen), patch.image))
    peaks = []
    for zoom in np.geomspace(*ZOOMS, 17).tolist():
        size = zoom * screen.scale / patch.scale
        by = min(1.0, 18 / (size * max(wanted.shape)))
        context, small = resized(grey, by), resized(wanted, size * by)
        if (
            max(small.shape) < 9
            or small.std() < 4
            or small.shape[0] > context.shape[0]
            or small.shape[1] > context.shape[1]
        ):
            continue
        scores = np.abs(cv2.matchTemplate(context, small, cv2.TM_CCOEFF_NORMED))
        rows, columns = np.nonzero((scores > 0.75) & (scores == cv2.dilate(scores, np.ones(small.shape, np.uint8))))
        for index in np.argsort(-scores[rows, columns])[:30]:
            x, y = columns[index] + small.shape[1] / 2, rows[index] + small.shape[0] / 2
            unit = by * screen.scale
            peaks.append((-float(scores[rows[index], columns[index]]), float(x / unit), float(y / unit), zoom))
    return (peak[1:] for peak in sorted(peaks)[:60])


def _sampled(screen: Screenshot, left: float, top: float, step: float, columns: int, rows: int) -> Image:
    pixels = step * screen.scale
    x, y = (edge * screen.scale + (pixels - 1) / 2 for edge in (left, top))
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    matrix = np.array([[pixels, 0, x], [0, pixels, y]])
    return cv2.warpAffine(image_of(screen), matrix, (columns, rows), flags=flags, borderMode=cv2.BORDER_REPLICATE)


def _is_recoloured(one: Image, other: Image) -> bool:
    """Compares hues and not lightness. A theme changes how light an icon is, but does not turn red into green."""
    tints = []
    for image in (one, other):
        ink = ink_of(image)
        colour = image[ink >= 0.6 * ink.max()].mean(axis=0)
        tints.append(colour - colour.mean())
    weak, strong = sorted(float(np.linalg.norm(tint)) for tint in tints)
    if weak > 35:
        return float(tints[0] @ tints[1]) < 0.8 * weak * strong
    return strong > 75
