"""Parts the items of a menu bar, which may stand closer than phrases do."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from refrain.fallback_vision.data import Box, Screen
from refrain.fallback_vision.pixels.image import crop, ink_of
from refrain.fallback_vision.wording import breadth, is_wording

_APART = 0.7  # of the lettering's height
_LETTERS = 1.6  # no font's space is so many letters wide, not even a typewriter's
_LEAST = 3


def pieces_of(screen: Screen, phrase: Box, apart: float = _APART) -> list[Box]:
    """Its parts between blank gaps of at least that share of its height."""
    about = phrase.grown(1).scaled(screen.scale)
    ink = ink_of(crop(screen, phrase.grown(1)))
    marked = ink > 0.2 * ink.max()
    columns = np.flatnonzero(marked.any(axis=0))
    gaps = np.flatnonzero(np.diff(columns) > apart * phrase.height * screen.scale)
    if not len(gaps):
        return [phrase]
    # As the boxes of edges do, each begins a pixel before its ink.
    left, top, pieces = max(round(about.x), 0) - 1, max(round(about.y), 0) - 1, []
    for run in np.split(columns, gaps + 1):
        rows = np.flatnonzero(marked[:, run[0] : run[-1] + 1].any(axis=1))
        sides = left + run[0], top + rows[0], run[-1] - run[0] + 2, rows[-1] - rows[0] + 2
        pieces.append(Box(*map(int, sides)).scaled(1 / screen.scale))
    return pieces


def parted(screen: Screen, line: Sequence[Box], read: Callable[[Box], str]) -> dict[Box, list[Box]]:
    """The phrases of a line that are several items of a bar: evenly spaced, capitalised, more than a space apart."""
    pieces = {phrase: pieces_of(screen, phrase) for phrase in line if phrase.width > 3 * phrase.height}
    found: dict[Box, list[Box]] = {}
    for run in _even_runs([piece for phrase in line for piece in pieces.get(phrase, [phrase])]):
        joined = {phrase: own for phrase, own in pieces.items() if len(own) > 1 and set(own) <= set(run)}
        if joined and _is_bar(run, [read(piece) for piece in run]):
            found |= joined
    return found


def _even_runs(pieces: list[Box]) -> Iterator[list[Box]]:
    run = pieces[:2]
    for piece in pieces[2:]:
        if 0.7 <= piece.gap_to(run[-1]) / max(run[0].gap_to(run[1]), 1) <= 1.4:
            run.append(piece)
        else:
            yield run
            run = [run[-1], piece]
    yield run


def _is_bar(run: list[Box], texts: list[str]) -> bool:
    if len(run) < _LEAST or not all(is_wording(text) and text[0].isalpha() and not text[0].islower() for text in texts):
        return False
    letter = sum(piece.width for piece in run) / sum(map(breadth, texts)) * breadth("n")
    gaps = [one.gap_to(other) for one, other in itertools.pairwise(run)]
    return sum(gaps) / len(gaps) >= _LETTERS * letter
