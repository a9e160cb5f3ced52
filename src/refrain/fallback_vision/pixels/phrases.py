"""Joins glyphs into phrases, which are runs of lettering with no gap wider than a space.

It also splits a menu bar into its items, which may stand closer together than phrases do.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from refrain.fallback_vision.data import Box, Screenshot
from refrain.fallback_vision.pixels.image import crop, ink_of
from refrain.fallback_vision.wording import aspect_ratio, is_word

# As a share of the lettering's height. It errs wide: a label cut in two would let "Confirm" match half of a longer one.
_SPACE = 1.1
_APART = 0.7  # of the lettering's height
_LETTERS = 1.6  # no font's space is so many letters wide, not even a typewriter's
_MIN_BAR_ITEMS = 3


def phrases_of(glyphs: list[Box]) -> list[Box]:
    groups = [(glyph, [glyph]) for glyph in glyphs]
    for reach in (0.3, _SPACE, _SPACE):  # words first, so that their full height is known when spaces are judged
        groups = _merged(groups, reach)
    return [box for _, members in _with_marks(groups) for box in _without_icons(members)]


def _merged(groups: list[tuple[Box, list[Box]]], reach: float) -> list[tuple[Box, list[Box]]]:
    done: list[tuple[Box, list[Box]]] = []
    growing: list[tuple[Box, list[Box]]] = []
    for box, members in sorted(groups, key=lambda group: group[0].x):
        apart = []
        for other, others in growing:
            if box.x - other.right > 3 * other.height + 20:
                done.append((other, others))
            elif other.y <= box.bottom and box.y <= other.bottom and _follows(other, box, reach):
                box, members = box.joined(other), others + members
            else:
                apart.append((other, others))
        growing = [*apart, (box, members)]
    return done + growing


def _follows(one: Box, other: Box, reach: float) -> bool:
    low, tall = sorted((one, other), key=lambda box: box.height)
    if tall.height > 1.9 * low.height and low.width > 2 * low.height and low.height >= 7:
        return tall.shared_area(low) > 0.5 * low.area  # a word beside something far taller is not on its line
    return one.shared_height(other) >= 0.4 * low.height and -one.shared_width(other) <= reach * tall.height


def _with_marks(groups: list[tuple[Box, list[Box]]]) -> list[tuple[Box, list[Box]]]:
    """Adds dots, accents, underscores and the bars of 三 to their letters. They lie above or below, and not level."""
    kept: list[tuple[Box, list[Box]]] = []
    for box, members in sorted(groups, key=lambda group: -group[0].height):
        for index, (host, others) in enumerate(kept if box.height <= 8 else ()):
            slight = box.height <= 0.45 * host.height or max(box.height, host.height) <= 5 or box.height <= 4
            near = -host.shared_height(box) <= max(0.25 * host.height, 3) and host.shared_width(box) >= -1
            if slight and near and box.width <= host.width + host.height:
                kept[index] = host.joined(box), others + members
                break
        else:
            kept.append((box, members))
    return kept


def _without_icons(glyphs: list[Box]) -> list[Box]:
    """Separates a toolbar's icons, and a label from the icon or tick box beside it, which OCR reads as a letter."""
    whole = functools.reduce(Box.joined, glyphs)
    words: list[Box] = []
    for glyph in sorted(glyphs, key=lambda glyph: glyph.x):
        if words and glyph.x - words[-1].right < 0.25 * whole.height:
            words[-1] = words[-1].joined(glyph)
        else:
            words.append(glyph)
    if len(words) == 1:
        return words
    head, rest = words[0], functools.reduce(Box.joined, words[1:])
    spaced = all(other.x - one.right >= 0.45 * whole.height for one, other in itertools.pairwise(words))
    if spaced and whole.height >= 9 and all(0.4 <= word.width / whole.height <= 1.25 for word in words):
        return words
    tail, before = words[-1], functools.reduce(Box.joined, words[:-1])
    towers = tail in glyphs and tail.height >= 1.6 * before.height  # more than "Up" does beside "zoom"
    if towers and 0.7 <= tail.width / tail.height <= 1.4 and before.width > 3 * tail.width:
        return [*_without_icons([glyph for glyph in glyphs if glyph.x < tail.x]), tail]
    first = min((glyph for glyph in glyphs if glyph.x >= rest.x), key=lambda glyph: glyph.x)
    proud = head.y <= rest.y + 0.5 and head.bottom >= first.bottom + 1 and head.height >= 1.12 * rest.height
    square = 0.7 <= head.width / head.height <= 1.4
    return [head, rest] if square and proud and rest.width > 1.4 * rest.height else [whole]


def pieces_of(screen: Screenshot, phrase: Box, apart: float = _APART) -> list[Box]:
    """Splits a phrase at blank gaps that are wider than `apart` times its height."""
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


def split_menu_bar(screen: Screenshot, line: Sequence[Box], read: Callable[[Box], str]) -> dict[Box, list[Box]]:
    """Splits the phrases that are several items of a bar: evenly spaced, capitalised, and more than a space apart."""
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
    if len(run) < _MIN_BAR_ITEMS or not all(
        is_word(text) and text[0].isalpha() and not text[0].islower() for text in texts
    ):
        return False
    letter = sum(piece.width for piece in run) / sum(map(aspect_ratio, texts)) * aspect_ratio("n")
    gaps = [one.gap_to(other) for one, other in itertools.pairwise(run)]
    return sum(gaps) / len(gaps) >= _LETTERS * letter
