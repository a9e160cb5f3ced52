"""What the screen itself says to a model's answer."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from typing import Literal

from refrain.errors import RefrainError
from refrain.fallback_vision import pixels
from refrain.fallback_vision.data import Box, Kind, Screen, Spot
from refrain.fallback_vision.model.lookalikes import is_lookalike
from refrain.fallback_vision.pixels import candidates
from refrain.fallback_vision.pixels.image import window_of
from refrain.fallback_vision.pixels.layout import layout_of
from refrain.fallback_vision.pixels.neighbours import is_in_row
from refrain.fallback_vision.wording import NOUNS, agrees, is_wording, senses
from refrain.lexicon import load_lexicon

Purpose = Literal["click", "fill", "read"]

_SPILL = 4  # units by which a box may cross the window's edge
_ROOMY = 12  # a box so many times the size of the thing in its middle does not single that out
# "The last row" and "next to the star icon" give no text that the row could be checked for.
_NO_KEY = re.compile(
    rf"(the )?(first|second|third|fourth|fifth|last|top|bottom|selected|highlighted|\d+(st|nd|rd|th)|.* (?:{NOUNS}))"
    r"|第[一二三四五六七八九十]*|最[后上下]面?一?",
    re.IGNORECASE,
)


class Doubt(Exception):
    """Why an answer is not acted on, as the end of a sentence that begins "The model chose"."""


@dataclass(frozen=True)
class Search:
    screen: Screen
    description: str
    row: str
    purpose: Purpose

    def confirmed(self, box: Box, claimed: str) -> Spot:
        """The spot in the box, on which the model says it saw `claimed`. Raises Doubt."""
        spot = self._spot_in(box)
        layout = layout_of(self.screen)
        shown = spot.text if spot.kind is not Kind.VALUE else pixels.read(self.screen, spot.core)
        what = f'"{spot.name or shown}" at {spot.box}' if spot.name or shown else f"the {spot.kind} at {spot.box}"
        if not any(_is_the_same(text, claimed) for text in {shown, spot.text, spot.label or shown}):
            seen = f'"{claimed}"' if claimed else "no text"
            raise Doubt(f"{what}, but saw {seen} there")
        if is_wording(spot.name) and is_lookalike(spot.name, self.description, load_lexicon().meanings):
            raise Doubt(f"{what}, which is not the label asked for")
        readings = senses(self.description, self.row)
        if self.purpose == "click" and not any(agrees(spot.name, reading.label) for reading in readings):
            exact = [each for reading in readings for each in candidates.labels(layout, reading.label)]
            if any(each.kind is Kind.BUTTON for each in exact):
                raise Doubt(f'{what}, although another control says "{exact[0].text}"')
        row = "" if agrees(spot.name, readings[0].label) and not self.row else readings[-1].row
        if not row or (not self.row and _NO_KEY.fullmatch(row)):
            return spot
        twins = [each for each in candidates.labels(layout, spot.text) if each.box != spot.box] if spot.text else []
        if not is_in_row(layout, spot, row, twins):
            raise Doubt(f'{what}, which is not in the row of "{row}"')
        return replace(spot, row=row)

    def _spot_in(self, box: Box) -> Spot:
        window = window_of(self.screen)
        if window.grown(_SPILL).shared_area(box) < 0.999 * box.area or not window.grown(-0.5).holds(*box.centre):
            raise Doubt("a box that is not inside the window")
        # Boxes are rough, and the middle of one may miss the only thing in it.
        inside = layout_of(self.screen).within(box)
        point = inside[0].ink.centre if len(inside) == 1 and self.purpose != "fill" else box.centre
        at = {"click": pixels.spot_at, "fill": pixels.field_at, "read": pixels.value_at}[self.purpose]
        try:
            spot = at(self.screen, *point)
        except RefrainError:
            raise Doubt(f"{box}, where there is no text") from None
        if spot.kind is Kind.PLACE:
            raise Doubt(f"{box}, where nothing is drawn")
        if len(inside) > 1 and (box.area > _ROOMY * spot.box.area or sum(item.framed for item in inside) > 1):
            raise Doubt(f"a box at {box} that holds several things")
        if self.purpose == "fill" and spot.kind in (Kind.BUTTON, Kind.ICON, Kind.SHAPE):
            raise Doubt(f"the {spot.kind} at {spot.box}, which is not a field")
        return spot


def _is_the_same(read: str, claimed: str) -> bool:
    """A sign such as + counts as no text, whoever reads it."""
    return agrees(read, claimed) or not (is_wording(read) or is_wording(claimed))
