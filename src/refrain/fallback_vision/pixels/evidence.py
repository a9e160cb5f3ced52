"""Chooses what to record about a spot, so that a replay finds it again and finds nothing else."""

from __future__ import annotations

import functools
import itertools
import math
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.data import Box, Pixels, Screenshot, Spot, SpotKind
from refrain.fallback_vision.pixels import shapes
from refrain.fallback_vision.pixels.anchors import Anchor, AnchorRole, AnchorSide, dump_anchors
from refrain.fallback_vision.pixels.by_evidence import DRAWN, RecordedTarget, gather_spots, judge_spots
from refrain.fallback_vision.pixels.image import window_of
from refrain.fallback_vision.pixels.layout import Item, Layout, layout_of
from refrain.fallback_vision.pixels.neighbours import card_of, cells_beside, column_over, runs_with_text, title_of
from refrain.fallback_vision.pixels.patches import decode_patch, encode_patch
from refrain.fallback_vision.pixels.text import is_in_part, letters_before
from refrain.fallback_vision.wording import agrees, is_word

_HINTS = 3
_TRIED = 8  # nearest texts that are tried as anchors
# A position, an amount, a date or a time names a row only where nothing else does.
_WEAK_KEY = re.compile(r"\W*\d{1,3}\W*|\W*[\d,]+\.\d+\W*|.*\d:\d\d.*|.*\d+([-/.])\d+\1\d+.*")


def remember(screen: Screenshot, spot: Spot, values: Collection[str] = ()) -> Pixels:
    """Returns the evidence for a spot. Raises if nothing tells it from its lookalikes, as no replay could find it.

    `values` are those of the job's parameters. They name a row better than any other text, which goes with one record.
    """
    layout, (x, y) = layout_of(screen), spot.point
    kind = spot.kind
    if kind is SpotKind.PLACE:
        spot = _landmark(layout, spot)
    core = spot.core
    patch, scale = "", screen.scale
    if kind is SpotKind.ICON:
        patch, scale = encode_patch(screen, _icon_patch_box(layout, spot), lettering=False)
    elif kind is SpotKind.SHAPE and (shape := shapes.shape_at(screen, x, y)):
        patch = shapes.encode_shape(shape)
    elif kind in (SpotKind.BUTTON, SpotKind.TEXT):
        patch, scale = encode_patch(screen, core.grown(1), lettering=True)
    size = core.width, core.height
    recorded = RecordedTarget(kind, spot.name, "", False, size, patch=decode_patch(patch, scale) if patch else None)
    spots = gather_spots(layout, recorded, thorough=True) if spot.name or kind is not SpotKind.TEXT else []
    own = min((each for each in spots if each.core.holds(*core.centre)), key=lambda s: s.core.area, default=None)
    unknown = RefrainError(
        Code.NOT_FOUND,
        f"What is at {spot.box} has no text or outline to know it by again.",
        "Point at its label or its icon.",
    )
    if own is None:
        raise unknown
    twins = [each for each in spots if each is not own]
    for anchors in _anchor_sets(layout, replace(spot, box=own.box), twins, values):
        row = next((anchor.text for anchor in anchors if anchor.role == "key"), "")
        passed, _ = judge_spots(layout, replace(recorded, row=row, anchors=tuple(anchors)), spots)
        if [each.spot for each in passed] == [own]:
            return Pixels(
                text=spot.name,
                row=row,
                kind=kind.value,
                shown=spot.name,
                size=f"{core.width:.1f},{core.height:.1f}",
                click=f"{(x - core.x) / core.width:.3f},{(y - core.y) / core.height:.3f}",
                framed="true" if kind is SpotKind.ICON and own.box != own.core else "",
                letters=str(letters_before(screen, core, x)) if is_in_part(spot) else "",
                anchors=dump_anchors([*anchors, *_hints(layout, spot)]),
                scale=f"{scale:.4g}",
                patch=patch,
            )
    if not twins:
        raise unknown
    raise RefrainError(
        Code.AMBIGUOUS_TARGET,
        f"No text near {spot.box} tells what is there from {len(twins)} others like it, so no replay could find it.",
        "Narrow the screen first, as by a search, until its row is the only one like it.",
    )


def _anchor_sets(layout: Layout, spot: Spot, twins: list[Spot], values: Collection[str]) -> Iterator[list[Anchor]]:
    """Yields sets of anchors to try, the best first.

    Even the only target of its kind keeps its row, since the only row of a later run may be another one.
    """
    unnamed = spot.kind in (SpotKind.VALUE, SpotKind.FIELD) and not spot.name
    alone = not unnamed and not any(twin.kind is spot.kind for twin in twins)
    level = [twin for twin in twins if twin.box.level_with(spot.box)]
    keys = list(_key_anchors(layout, spot, [] if unnamed and spot.kind is SpotKind.VALUE else twins, alone=alone))
    if spot.row:
        keys = [replace(key, text=spot.row) for key in keys if agrees(key.text, spot.row)] or keys
    elif given := [key for key in keys if any(agrees(key.text, value) for value in values)]:
        keys = [*given, *(key for key in keys if key not in given)]
    elif alone and spot.kind is SpotKind.TEXT and any(agrees(spot.name, value) for value in values):
        yield []  # it is its row's key itself
    for key in keys:
        in_line = key.side in ("left", "right")
        if in_line and level and (spot.kind is not SpotKind.VALUE or key.between):
            yield from ([key, head] for head in _column_anchors(layout, spot, level))
        yield [key]
    if alone:
        yield []
    elif not spot.row or not keys:
        rivals = [] if spot.kind is SpotKind.VALUE else twins
        slack = min([3 * spot.core.height, *(0.4 * math.dist(spot.box.centre, twin.box.centre) for twin in rivals)])
        near = [item for item in _nearest(layout, spot) if not _WEAK_KEY.fullmatch(layout.text(item))]
        near.sort(key=lambda item: not layout.has_text(item, spot.row))
        for item in near:
            yield [_anchor("needed" if item.framed else "key", "near", layout.text(item), spot, item.ink, slack)]


def _key_anchors(layout: Layout, spot: Spot, twins: Sequence[Spot], *, alone: bool) -> Iterator[Anchor]:
    weak: list[Anchor] = []
    sides: tuple[AnchorSide, ...] = (
        ("left",) if alone and not spot.row and spot.kind not in DRAWN else ("left", "right")
    )
    for side in sides:
        cells = cells_beside(layout, spot, side, twins)
        singles = [[cell] for cell in (reversed(cells) if side == "left" else cells)]
        if spot.kind is SpotKind.VALUE and len(cells) > 1 and layout.text(cells[0]).endswith((":", "：")):
            singles.insert(0, cells[:1])
        pairs = [cells[index : index + 2] for index in reversed(range(len(cells) - 1))]
        for run in runs_with_text(layout, cells, spot.row) + singles + ([] if alone else pairs):
            text = " ".join(layout.text(cell) for cell in sorted(run, key=lambda cell: cell.ink.x))
            box = functools.reduce(Box.joined, (cell.ink for cell in run))
            if not any(map(str.isalnum, text)) or agrees(text, spot.name):
                continue
            if alone and side == "right" and not spot.row and box.gap_to(spot.box) > 2 * spot.box.height:
                continue  # a tick box is named by the text after it; a toolbar's icon is not
            key = _anchor("key", side, text, spot, box, max(2 * box.height, 0.12 * abs(box.x - spot.core.x)))
            key = replace(key, between=cells.index(run[0]), beyond=len(cells) - 1 - cells.index(run[-1]))
            if _WEAK_KEY.fullmatch(text) and not agrees(text, spot.row):
                weak.append(key)
            else:
                yield key
    card, title = card_of(layout, spot), title_of(layout, spot)
    if card and title and not agrees(layout.text(title), spot.name):
        # A title speaks for a card with one such control, but not for a panel that holds a list of them.
        shared = any(card.holds(*twin.box.centre) for twin in twins)
        if not shared and (not alone or card.area < window_of(layout.screen).area / 4):
            yield _anchor("key", "title", layout.text(title), spot, title.ink, 2 * spot.core.height)
    yield from () if alone else weak


def _column_anchors(layout: Layout, spot: Spot, level: Sequence[Spot]) -> Iterator[Anchor]:
    def is_in_table(item: Item) -> bool:  # a toolbar over it is not
        return not item.framed or spot.kind is not SpotKind.VALUE

    for item in reversed(list(itertools.takewhile(is_in_table, column_over(layout, spot)))):
        in_heading = any(other.ink.level_with(item.ink) for other in layout.items if other is not item)
        own = not any(item.ink.shared_width(twin.box) > 0 for twin in level)
        if in_heading and own and is_word(text := layout.text(item)) and not _WEAK_KEY.fullmatch(text):
            yield Anchor("needed", "column", text)
            return


def _hints(layout: Layout, spot: Spot) -> list[Anchor]:
    if spot.kind is SpotKind.VALUE:
        return []
    near = [item for item in _nearest(layout, spot) if not (item.framed and spot.kind is SpotKind.FIELD)]
    return [_anchor("hint", "near", layout.text(item), spot, item.ink, spot.core.height) for item in near[:_HINTS]]


def _nearest(layout: Layout, spot: Spot) -> list[Item]:
    items = [item for item in layout.items if item.ink.width > item.ink.height and not spot.box.shared_area(item.ink)]
    items = sorted(items, key=lambda item: item.ink.gap_to(spot.box))[:_TRIED]
    return [item for item in items if is_word(text := layout.text(item)) and not agrees(text, spot.name)]


def _anchor(role: AnchorRole, side: AnchorSide, text: str, spot: Spot, box: Box, slack: float) -> Anchor:
    x, y = box.x - spot.core.x, box.centre[1] - spot.core.centre[1]
    return Anchor(role, side, text, round(x), round(y), round(box.width), round(slack))


def _landmark(layout: Layout, spot: Spot) -> Spot:
    """Finds the text that a blank place is known by.

    Text before it on its line comes first, since the blank end of a list entry belongs to that entry.
    """
    for item in [*cells_beside(layout, spot, "left")[:1], *_nearest(layout, spot)]:
        if is_word(text := layout.text(item)) and not _WEAK_KEY.fullmatch(text):
            return layout.spot(item)
    raise RefrainError(
        Code.NOT_FOUND, f"Nothing is drawn at or near {spot.box} to know the place by.", "Point at a label or an icon."
    )


def _icon_patch_box(layout: Layout, spot: Spot) -> Box:
    """Returns the box of an icon's patch, which stays clear of frames and neighbours.

    It is a square with a margin, so that a minus is not found inside a plus.
    """
    core = spot.core
    half = 0.62 * max(core.width, core.height) + 1
    across, down = half - core.width / 2, half - core.height / 2
    limits = [window_of(layout.screen).grown(2)]
    limits += [frame.box for frame in layout.frames if frame.box.holds(*core.centre) and frame.box.area > core.area]
    for box in limits:
        across = min(across, core.x - box.x - 3, box.right - core.right - 3)
        down = min(down, core.y - box.y - 3, box.bottom - core.bottom - 3)
    for other in [*(item.ink for item in layout.items), *layout.rules]:
        if other.shared_height(core) > 0 > other.shared_width(core):
            across = min(across, -other.shared_width(core) - 2)
        elif other.shared_width(core) > 0 > other.shared_height(core):
            down = min(down, -other.shared_height(core) - 2)
    across, down = max(across, 1), max(down, 1)
    return Box(core.x - across, core.y - down, core.width + 2 * across, core.height + 2 * down)
