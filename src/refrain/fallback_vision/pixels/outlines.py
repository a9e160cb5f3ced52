"""Sorts a screenshot's edges into glyphs, frames, rules and pictures. It reads nothing."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field

import cv2
import numpy as np

from refrain.fallback_vision.data import Box
from refrain.fallback_vision.pixels.image import Image, cut, edges_of

_STEP = 9  # a smaller change of colour is a gradient or a shadow
_TALLEST = 90  # units; anything taller is not a letter or an icon


@dataclass(frozen=True)
class FramedArea:
    """An enclosed area of one colour: the inside of a button, a field, a cell or a card."""

    box: Box
    cell: bool  # it shares its border with others above or below it


@dataclass
class Outlines:
    glyphs: dict[FramedArea | None, list[Box]] = field(default_factory=lambda: defaultdict(list))
    frames: list[FramedArea] = field(default_factory=list)
    rules: list[Box] = field(default_factory=list)
    pictures: list[Box] = field(default_factory=list)


def trace(image: Image, scale: float) -> Outlines:
    """Boxes are in units. A glyph is filed under the innermost frame about it."""
    edges = edges_of(image, _STEP)
    contours, tree = cv2.findContours(edges, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    found = Outlines()
    if not contours:
        return found
    boxes = [Box(*cv2.boundingRect(contour)).scaled(1 / scale) for contour in contours]
    inside: dict[int, list[int]] = defaultdict(list)
    for index, parent in enumerate(tree[0][:, 3].tolist()):
        inside[parent].append(index)

    def is_frame(hole: int) -> bool:
        box = boxes[hole]
        if min(box.width, box.height) < 12 or cv2.contourArea(contours[hole]) < 0.6 * box.area * scale**2:
            return False
        if box.width >= max(1.7 * box.height, 28) or min(box.width, box.height) > 44:
            return True
        # A small square is a button only if its content stands clear of it, as the strokes of 国 do not.
        clear = box.grown(-0.14 * box.height)
        content = [boxes[each] for each in inside[hole]]
        return box.height >= 16 and bool(content) and all(clear.shared_area(b) > 0.97 * b.area for b in content)

    waiting: list[tuple[int, FramedArea | None]] = [(-1, None)]
    while waiting:
        area, frame = waiting.pop()
        for shape in inside[area]:
            box, holes = boxes[shape], [hole for hole in inside[shape] if is_frame(hole)]
            squarish = all(boxes[hole].width < 1.7 * boxes[hole].height for hole in holes)
            if holes and squarish and _among_letters(shape, inside[area], boxes, inside):
                holes = []
            if not holes and not _is_structure(box, cut(edges, box.scaled(scale))):
                found.glyphs[frame].append(box)
                continue
            own = {h: FramedArea(boxes[h], len(holes) > 1 and box.height > 1.7 * boxes[h].height + 6) for h in holes}
            found.frames += own.values()
            waiting += [(hole, own.get(hole, frame)) for hole in inside[shape]]
            if min(box.width, box.height) <= 8:
                continue
            mask = _mask_of(edges, box.scaled(scale), contours[shape], [contours[hole] for hole in inside[shape]])
            if box.height > 24 and box.width > 60 and mask.mean() > 0.3:
                found.pictures.append(box)
                continue
            for piece in _touching(mask, box, scale):
                if any(_is_corner(piece, each) for each in (box, *(boxes[hole] for hole in holes))):
                    continue
                about = [each for each in own.values() if each.box.holds(*piece.centre)]
                found.glyphs[min(about, key=lambda each: each.box.area, default=frame)].append(piece)
    runs = cv2.morphologyEx(edges, cv2.MORPH_OPEN, np.ones((1, round(120 * scale) | 1), np.uint8))
    lines = cv2.findContours(runs, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    found.rules = [Box(*cv2.boundingRect(line)).scaled(1 / scale) for line in lines]
    return found


def _is_structure(box: Box, edges: Image) -> bool:
    line = (box.height <= 5 and box.width > 30) or (box.width <= 5 and box.height > 34)
    return line or box.height > _TALLEST or (box.width >= 40 and box.height >= 16 and edges.mean() < 0.16)


def _among_letters(shape: int, siblings: list[int], boxes: list[Box], inside: dict[int, list[int]]) -> bool:
    """Whether a square with something in it is a character such as 回 or a bold o, going by its neighbours."""
    box = boxes[shape]
    return box.height <= 44 and any(
        box.level_with(other := boxes[each])
        and -box.shared_width(other) < 0.25 * box.height
        and 0.6 * box.height < other.height < 1.3 * box.height
        and not any(inside[hole] for hole in inside[each])
        for each in siblings
        if each != shape
    )


def _mask_of(edges: Image, box: Box, outer: Image, holes: list[Image]) -> Image:
    """The pixels of one shape, without those of the shapes that it encloses."""
    part, offset = cut(edges, box), (-round(box.x), -round(box.y))
    mask = np.zeros_like(part)
    cv2.drawContours(mask, [outer], -1, (1,), cv2.FILLED, offset=offset)
    cv2.drawContours(mask, holes, -1, (0,), cv2.FILLED, offset=offset)
    cv2.drawContours(mask, holes, -1, (1,), 1, offset=offset)
    return np.asarray(mask & part)


def _touching(mask: Image, box: Box, scale: float) -> list[Box]:
    """Letters that touch a border are one shape with it. They are what is left when its straight runs are gone."""
    across, down = (round(length * scale) | 1 for length in (24, min(0.8 * box.height, 22)))
    rest = mask.copy()
    for kernel in ((1, across), (down, 1)):
        rest[cv2.morphologyEx(mask, cv2.MORPH_OPEN, np.ones(kernel, np.uint8)) > 0] = 0
    pieces = []
    for contour in cv2.findContours(rest, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        piece = Box(*cv2.boundingRect(contour)).scaled(1 / scale)
        if piece.width >= 3 and 6 <= piece.height <= 40:
            pieces.append(Box(box.x + piece.x, box.y + piece.y, piece.width, piece.height))
    return pieces


def _is_corner(piece: Box, box: Box) -> bool:
    at_side = min(abs(piece.x - box.x), abs(piece.right - box.right)) < 5
    return at_side and min(abs(piece.y - box.y), abs(piece.bottom - box.bottom)) < 5
