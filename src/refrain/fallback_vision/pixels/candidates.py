"""Lists everything on a screenshot that could be the target, without looking at its surroundings."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from refrain.fallback_vision.data import Box, Spot, SpotKind
from refrain.fallback_vision.pixels import shapes
from refrain.fallback_vision.pixels.layout import Item, Layout
from refrain.fallback_vision.pixels.patches import ZOOMS, Patch, compare, sweep
from refrain.fallback_vision.wording import agrees, aspect_ratio, is_word

LABELLED = re.compile(r"([^:：]*[^\W\d][^:：]*?)\s*(?::(?!//)|：)\s*(\S.*)")  # as in "Total: 42", but not "12:30"


def labels(layout: Layout, text: str, shape: float = 0) -> list[Spot]:
    """Finds the items with this text. Given `shape`, the recorded width over height, it skips OCR on other shapes."""
    items = [item for item in layout.items if not shape or 0.6 < item.ink.width / item.ink.height / shape < 1.65]
    return [layout.spot(item) for item in items if layout.has_text(item, text)]


def icons(layout: Layout, patch: Patch, size: tuple[float, float], *, thorough: bool = False) -> list[Spot]:
    """Finds the icons that match a patch. `size` is that of the icon's ink, which lies in the middle of the patch."""
    places: Iterable[tuple[float, float, float]]
    if thorough:
        places = sweep(layout.screen, patch)
    else:
        boxes = [item.ink for item in layout.items] + [frame.box for frame in layout.frames]
        zooms = [(box, max(box.width, box.height) / max(size)) for box in boxes]
        places = [
            (*box.centre, zoom)
            for box, zoom in zooms
            if ZOOMS[0] <= zoom <= ZOOMS[1]
            if abs(box.width - size[0] * zoom) + abs(box.height - size[1] * zoom) < 0.3 * max(size) * zoom
        ]
    found: list[Spot] = []
    for x, y, zoom in places:
        if any(spot.core.grown(2).holds(x, y) for spot in found):
            continue
        if (match := compare(layout.screen, patch, x, y, zoom)) is None:
            continue
        x, y = match.box.centre
        ink = Box(
            x - size[0] * match.zoom / 2, y - size[1] * match.zoom / 2, size[0] * match.zoom, size[1] * match.zoom
        )
        host = next((item for item in layout.items if item.box.grown(1).holds(x, y)), None)
        flaw = match.flaw
        # Blurred, any word is a minus sign.
        wide = host and (host.box.width > 1.5 * ink.width or host.ink.width > 1.6 * host.ink.height)
        if not flaw and host and wide and is_word(layout.text(host)) and not layout.sign_at(host, x):
            flaw = f'it is part of "{layout.text(host)}"'
        layout.notes.append((ink, flaw or f"likeness {match.likeness:.2f}, worst part {match.worst:.2f}"))
        if not flaw:
            found.append(Spot(host.box if host and host.framed else ink, (x, y), kind=SpotKind.ICON, ink=ink))
    return found


def filled(layout: Layout, patch: Patch, size: tuple[float, float]) -> list[Spot]:
    judged = list(shapes.similar_shapes(layout.screen, patch, size))
    layout.notes += [(shape.box, flaw) for shape, flaw in judged if flaw]
    return [shape.spot for shape, flaw in judged if not flaw]


def fields(layout: Layout, label: str = "") -> list[Spot]:
    """Finds the fields that a label beside or above them names, or else a placeholder. With no label it lists all."""
    boxes = field_boxes(layout)
    named = [box for box in boxes if not label or any(layout.has_text(item, label) for item in names_of(layout, box))]
    named = named or [box for box in boxes if any(layout.has_text(item, label) for item in layout.within(box))]
    return [field_spot(layout, box, label) for box in named]


def field_spot(layout: Layout, box: Box, label: str) -> Spot:
    return Spot(box, box.centre, " ".join(map(layout.text, layout.within(box))), SpotKind.FIELD, label)


def field_boxes(layout: Layout) -> list[Box]:
    """Lists the frames that are empty or written in from one side.

    That leaves out a button, whose label is centred, and a shape, which is boldly filled.
    """
    found = []
    for frame in layout.frames:
        box = frame.box
        if box.width < 1.3 * box.height or any(
            other.box.area < box.area and box.holds(*other.box.centre) and other.box.width > 1.5 * other.box.height
            for other in layout.frames
        ):
            continue
        words = [item.ink for item in layout.within(box) if item.framed or item.ink.width > 1.4 * item.ink.height]
        if not words and shapes.fill_of(layout.screen, box).is_bold:
            continue
        centred = any(abs(ink.centre[0] - box.centre[0]) < max(0.3 * ink.height, 3) for ink in words)
        if not (words and frame.cell) and not centred and all(one.shared_width(words[0]) > 0 for one in words):
            found.append(box)
    return found


def names_of(layout: Layout, box: Box) -> list[Item]:
    """Returns the text right before a field and the text right above it, the likelier label first."""
    first_line = replace(box, height=min(box.height, 40))
    others = [frame.box for frame in layout.frames if frame.box.shared_area(box) == 0]
    plain = [item for item in layout.items if not item.framed and not box.holds(*item.ink.centre)]
    plain = [item for item in plain if item.ink.width > 0.9 * item.ink.height and item.ink.height >= 7]
    before = [i for i in plain if i.ink.right <= box.x + 2 and (i.ink.level_with(first_line) or i.ink.level_with(box))]
    over = [
        i
        for i in plain
        if -2 <= box.y - i.ink.bottom < 1.6 * i.ink.height and abs(i.ink.x - box.x) < 1.5 * i.ink.height
    ]
    names = []
    if left := max(before, key=lambda item: item.ink.right, default=None):
        passed = any(left.ink.right < other.x < box.x and other.level_with(box) for other in others)
        aside = left.frame is not None and not left.frame.cell and not left.frame.box.holds(*box.centre)
        if not passed and not aside and box.x - left.ink.right < 22 * left.ink.height:
            names.append(left)
    if top := max(over, key=lambda item: item.ink.bottom, default=None):
        names.insert(0 if names and box.x - names[0].ink.right > 10 * top.ink.height else len(names), top)
    return names


def values(layout: Layout, label: str = "") -> list[Spot]:
    """Finds what follows `label:` within one phrase. With no label it lists every phrase, without reading it."""
    if not label:
        return [Spot(item.box, item.ink.centre, kind=SpotKind.VALUE, ink=item.ink) for item in layout.items]
    found = []
    for item in layout.items:
        long_enough = item.ink.width > 0.5 * aspect_ratio(label) * item.ink.height
        if long_enough and (match := LABELLED.fullmatch(layout.text(item))) and agrees(match[1], label):
            found.append(Spot(item.box, item.ink.centre, match[2], SpotKind.VALUE, label, ink=item.ink))
    return found
