"""Stores the texts that stood around a recorded target, and checks whether they stand around a candidate."""

from __future__ import annotations

import functools
import json
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from typing import Literal

from refrain.fallback_vision.data import Box, Spot, SpotKind
from refrain.fallback_vision.pixels.layout import Layout
from refrain.fallback_vision.pixels.neighbours import cells_beside, column_over, runs_with_text, title_of

AnchorRole = Literal["key", "needed", "hint"]  # the key's text is `Pixels.row`; a hint only breaks ties
AnchorSide = Literal["left", "right", "title", "column", "near"]
_ROLES, _SIDES = ("key", "needed", "hint"), ("left", "right", "title", "column", "near")


@dataclass(frozen=True)
class Anchor:
    role: AnchorRole
    side: AnchorSide
    text: str
    x: int = 0  # from the target's left edge to its own
    y: int = 0  # from the target's middle to its own
    width: int = 0
    slack: int = 0  # how far it may be from there
    between: int = 0  # cells between it and the target
    beyond: int = 0  # cells past it

    def describe(self, text: str) -> str:
        where = {"title": "under the title", "column": "in the column", "near": "in its place by"}
        return f'{where.get(self.side, "in the row of")} "{text}"'


def dump_anchors(anchors: Sequence[Anchor]) -> str:
    rows = [list(astuple(anchor)) for anchor in anchors]
    for row in rows:
        while row[-1] == 0:
            row.pop()
    return json.dumps(rows, ensure_ascii=False, separators=(",", ":")) if rows else ""


def parse_anchors(text: str) -> list[Anchor]:
    """Raises ValueError or TypeError if the text is not what `dump_anchors` gives."""
    anchors = [Anchor(*row) for row in json.loads(text or "[]")]
    for anchor in anchors:
        role, side, words, *numbers = astuple(anchor)
        if role not in _ROLES or side not in _SIDES or type(words) is not str or set(map(type, numbers)) != {int}:
            raise ValueError(anchor)
    return anchors


def without_key(text: str) -> str:
    return dump_anchors([anchor for anchor in parse_anchors(text) if anchor.role != "key"])


@dataclass(frozen=True)
class PixelCandidate:
    """A spot that may be the target, with its `twins`: the other spots that look the same.

    `zoom` is its size relative to the recorded target, whose width was `recorded_width`.
    """

    layout: Layout
    spot: Spot
    twins: Sequence[Spot]
    zoom: float
    recorded_width: float

    def has(self, anchor: Anchor, text: str, *, exactly: bool = False) -> bool:
        """Says whether the anchor stands where it did.

        `exactly` is for a value with no column heading, which only its position tells from the next cell.
        """
        layout, spot = self.layout, self.spot
        match anchor.side:
            case "title":
                title = title_of(layout, spot)
                if title is None or not layout.has_text(title, text):
                    return False
                return spot.kind is not SpotKind.VALUE or self._is_placed(anchor, text, title.ink)
            case "column":
                return any(layout.has_text(item, text) for item in column_over(layout, spot))
            case "near":
                others = [item for item in layout.items if not spot.core.holds(*item.ink.centre)]
                return any(self._is_placed(anchor, text, item.ink) and layout.has_text(item, text) for item in others)
        cells = cells_beside(layout, spot, anchor.side, self.twins)
        for run in runs_with_text(layout, cells, text):
            between, beyond = cells.index(run[0]), len(cells) - 1 - cells.index(run[-1])
            placed = self._is_placed(anchor, text, functools.reduce(Box.joined, (cell.ink for cell in run)))
            if exactly and not (placed and between == anchor.between):
                continue
            if spot.kind is SpotKind.VALUE and not (placed or between == anchor.between):
                continue  # what was taken for its column's head may have moved over another column
            # The same name in another column, such as an owner's, is not the row's key.
            if (beyond <= anchor.beyond or (exactly and not between)) and (between <= anchor.between or placed):
                return True
        return False

    def _is_placed(self, anchor: Anchor, text: str, box: Box) -> bool:
        core = self.spot.core
        zoom = box.width / anchor.width if text == anchor.text and anchor.width else self.zoom
        if not 0.6 < zoom / self.zoom < 1.6:
            return False
        slack = anchor.slack * zoom
        if anchor.side not in ("left", "right"):
            upright = min(slack, 0.7 * core.height + 0.12 * abs(anchor.y) * zoom)
            if abs(box.centre[1] - core.centre[1] - anchor.y * zoom) > upright:
                return False
        # Either text may have changed its length, and may be aligned left, centred or right.
        anchor_alignments = (0,) if text == anchor.text else (0, 0.5, 1)
        target_alignments = (0, 0.5, 1) if self.spot.kind is SpotKind.VALUE else (0.5,)

        def drift(of_anchor: float, of_target: float) -> float:
            now = box.x + of_anchor * box.width - core.x - of_target * core.width
            recorded = anchor.x + of_anchor * anchor.width - of_target * self.recorded_width
            return abs(now - recorded * zoom)

        return any(drift(one, other) <= slack for one in anchor_alignments for other in target_alignments)
