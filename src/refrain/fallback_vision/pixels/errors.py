"""Builds the errors of a failed look-up, which say what is on the screen instead."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.data import Spot
from refrain.fallback_vision.pixels.layout import Layout
from refrain.fallback_vision.pixels.neighbours import cells_beside, title_of
from refrain.fallback_vision.wording import bare
from refrain.lexicon.text import fold, shorten

_LISTED = 8


def not_found(layout: Layout, what: str, text: str = "", refused: Sequence[tuple[Spot, str]] = ()) -> RefrainError:
    message = f"{what} is not on the screen."
    if refused:
        message += " " + " ".join(f"The one {_where(layout, spot)} {why}." for spot, why in refused[:3])
    elif close := _closest(layout, text):
        message += f" The closest text is {close}."
    return RefrainError(Code.NOT_FOUND, message, "Take a screenshot to see what is there; it may need scrolling to.")


def ambiguous(layout: Layout, what: str, spots: Sequence[Spot]) -> RefrainError:
    listed = "; ".join(_where(layout, spot, spots) for spot in spots[:_LISTED]) + ("; …" if spots[_LISTED:] else "")
    return RefrainError(
        Code.AMBIGUOUS_TARGET,
        f"{what} is on the screen {len(spots)} times: {listed}.",
        "Name its row, or give its point.",
    )


def _where(layout: Layout, spot: Spot, twins: Sequence[Spot] = ()) -> str:
    cells = cells_beside(layout, spot, "left", [twin for twin in twins if twin is not spot])
    known = cells[-1] if cells else title_of(layout, spot)
    text = shorten(layout.text(known), 40) if known else ""
    return f'at {spot.box} (by "{text}")' if text else f"at {spot.box}"


def _closest(layout: Layout, text: str) -> str:
    """Names the most similar texts. It runs no OCR, since a replay asks again and again while it waits."""
    wanted, read = fold(bare(text)), {fold(bare(each)): each for each in layout.texts.values() if each}
    close = [each for each in read if wanted and wanted in each] + difflib.get_close_matches(wanted, read, n=3)
    return " or ".join(f'"{shorten(read[each], 60)}"' for each in list(dict.fromkeys(close))[:3] if each != wanted)
