"""Finds a spot by its label, and by its row if one is given."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from refrain.fallback_vision.data import Screenshot, Spot, SpotKind
from refrain.fallback_vision.pixels import candidates
from refrain.fallback_vision.pixels.errors import ambiguous, not_found
from refrain.fallback_vision.pixels.layout import Layout, layout_of
from refrain.fallback_vision.pixels.neighbours import cells_beside, column_over, is_in_row
from refrain.fallback_vision.wording import LabelQuery, parse_description


def by_text(screen: Screenshot, description: str, row: str = "") -> Spot:
    """Finds the one thing whose whole label the description gives. The word "button" prefers text in a frame."""

    def labelled(layout: Layout, wanted: LabelQuery) -> list[Spot]:
        spots = candidates.labels(layout, wanted.label)
        framed = [spot for spot in spots if spot.kind is SpotKind.BUTTON]
        rest = description.casefold().replace(wanted.label.casefold(), "", 1)
        return framed if framed and ("button" in rest or "按钮" in rest) else spots

    return _find_one(screen, description, row, labelled, '"{}"')


def field_by_label(screen: Screenshot, description: str, row: str = "") -> Spot:
    """Finds the input box that is named by a label before it, a label above it, or its placeholder."""
    return _find_one(screen, description, row, lambda at, wanted: candidates.fields(at, wanted.label), 'A field "{}"')


def value_by_label(screen: Screenshot, description: str, row: str = "") -> Spot:
    """Finds the text that a label names: in its field, after it, or under it. With a row, the label heads a column."""
    spot = _find_one(screen, description, row, _values, 'A value for "{}"')
    if spot.label:
        return spot
    layout = layout_of(screen)
    return replace(spot, text=" ".join(map(layout.text, layout.within(spot.core))))


def _values(layout: Layout, wanted: LabelQuery) -> list[Spot]:
    if found := candidates.values(layout, wanted.label) + candidates.fields(layout, wanted.label):
        return found
    phrases = candidates.values(layout)
    for name in candidates.labels(layout, wanted.label):
        under = [
            each
            for each in phrases
            if each.box.shared_width(name.box) > 0 and any(item.ink == name.ink for item in column_over(layout, each))
        ]
        if wanted.row:
            found += under
            continue
        after = cells_beside(layout, name, "right")
        if after and len(under) > 1 and (len(after) > 1 or cells_beside(layout, name, "left")):
            found += under  # it heads a column, and the next head is not its value
        elif after:
            found += [replace(each, row=wanted.label) for each in phrases if each.ink == after[0].ink]
        else:
            close = [each for each in under if each.box.gap_to(name.box) < 2 * max(name.box.height, each.box.height)]
            found += [replace(each, row=wanted.label) for each in close[:1]]
    return found


def _find_one(
    screen: Screenshot, words: str, row: str, gather: Callable[[Layout, LabelQuery], list[Spot]], what: str
) -> Spot:
    layout, queries = layout_of(screen), parse_description(words, row)
    for wanted in queries:
        spots = gather(layout, wanted)
        if not spots:
            continue
        named = what.format(wanted.label) + (f' in the row of "{wanted.row}"' if wanted.row else "")
        in_row = [
            replace(spot, row=wanted.row or spot.row)
            for spot in spots
            if not wanted.row or is_in_row(layout, spot, wanted.row, [each for each in spots if each is not spot])
        ]
        if len(in_row) > 1:
            raise ambiguous(layout, named, in_row)
        if not in_row:
            raise not_found(layout, named, refused=[(spot, "is in another row") for spot in spots])
        return in_row[0]
    for item in layout.items:
        layout.text(item)  # so that the refusal can name a longer label that holds these words
    raise not_found(layout, what.format(queries[-1].label), queries[-1].label)
