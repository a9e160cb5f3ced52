"""Finds what belongs with a spot: the cells of its row, the title of its card and the heading of its column."""

from __future__ import annotations

from collections.abc import Sequence

from refrain.fallback_vision.data import Box, Spot, SpotKind
from refrain.fallback_vision.pixels.layout import Item, Layout
from refrain.fallback_vision.wording import agrees, is_word


def cells_beside(layout: Layout, spot: Spot, side: str, twins: Sequence[Spot] = ()) -> list[Item]:
    """Returns the unframed text to a spot's left or right in its own row, nearest first."""
    box, reach = spot.box, _reach(layout, spot.box)
    line = box if box.height < 3.5 * spot.core.height else spot.core
    about = [frame.box for frame in layout.frames if frame.box.holds(*box.centre)]
    sign = -1 if side == "left" else 1

    def away(other: Box) -> float:
        return sign * (other.centre[0] - box.centre[0])

    def is_with_it(item: Item) -> bool:
        if item.frame is None or item.frame.box in about:
            return True
        return any(abs(item.frame.box.y - each.y) + abs(item.frame.box.bottom - each.bottom) < 6 for each in about)

    cells = [
        item
        for item in layout.items
        if line.y <= item.ink.centre[1] <= line.bottom and reach[0] <= item.ink.centre[0] <= reach[1]
        if away(item.ink) > 0 and not box.holds(*item.ink.centre) and not item.framed and is_with_it(item)
        if item.ink.width > 1.3 * item.ink.height or layout.text(item).isdigit()
        if not any(twin.box.holds(*item.ink.centre) for twin in twins)
    ]
    cells.sort(key=lambda item: away(item.ink))
    # Lists that stand side by side share a line. Past the next twin, the text is that twin's.
    ends = [away(twin.box) for twin in twins if twin.box.level_with(box)]
    end = min((each for each in ends if cells and each > away(cells[0].ink)), default=float("inf"))
    return [item for item in cells if away(item.ink) < end]


def runs_with_text(layout: Layout, cells: Sequence[Item], key: str) -> list[list[Item]]:
    """Returns each cell that has this text, or each pair that has it together, as a first name and a surname do."""
    runs = [[cell] for cell in cells if layout.has_text(cell, key)]
    for index in range(len(cells) - 1 if not runs and " " in key else 0):
        pair = list(cells[index : index + 2])
        if agrees(" ".join(layout.text(cell) for cell in sorted(pair, key=lambda cell: cell.ink.x)), key):
            runs.append(pair)
    return runs


def card_of(layout: Layout, spot: Spot) -> Box | None:
    """Returns the smallest frame around a spot, or the band between two rules."""
    box = spot.box
    cards = [frame.box for frame in layout.frames if frame.box.holds(*box.centre) and frame.box.area > 1.5 * box.area]
    above, below = _rules(layout, box)
    if above and below and abs(above.x - below.x) + abs(above.right - below.right) < 8:
        cards.append(above.joined(below))
    return min(cards, key=lambda card: card.area, default=None)


def title_of(layout: Layout, spot: Spot) -> Item | None:
    card = card_of(layout, spot)
    for item in layout.within(card) if card else ():
        if not item.framed and item.ink.bottom <= spot.core.centre[1] and is_word(layout.text(item)):
            return item
    return None


def column_over(layout: Layout, spot: Spot) -> list[Item]:
    """Returns the items that are stacked above a spot with no long gap, nearest first."""
    column: list[Item] = []
    top = spot.box.y
    for item in sorted(layout.items, key=lambda item: -item.ink.y):
        if item.ink.bottom <= spot.box.y + 1 and item.ink.shared_width(spot.box) > 0:
            if top - item.box.bottom > 7 * max(item.ink.height, 10):
                break
            column.append(item)
            top = item.box.y
    return column


def is_in_row(layout: Layout, spot: Spot, key: str, twins: Sequence[Spot]) -> bool:
    """Says whether a spot is in the row of a key that a person gave, for which there is no recorded anchor."""
    left, right = (cells_beside(layout, spot, side, twins) for side in ("left", "right"))
    if runs_with_text(layout, left, key):
        return True
    level = [twin for twin in twins if twin.box.level_with(spot.box) and twin.box.x > spot.box.x]
    if (spot.kind is SpotKind.VALUE or not (left and level)) and runs_with_text(layout, right, key):
        return True
    title = None if left else title_of(layout, spot)
    return title is not None and layout.has_text(title, key)


def _rules(layout: Layout, box: Box) -> tuple[Box | None, Box | None]:
    spanning = [r for r in layout.rules if r.width > 2 * box.width and r.x <= box.x + 2 and r.right >= box.right - 2]
    above = max((rule for rule in spanning if rule.y < box.centre[1]), key=lambda rule: rule.y, default=None)
    return above, min((rule for rule in spanning if rule.y > box.centre[1]), key=lambda rule: rule.y, default=None)


def _reach(layout: Layout, box: Box) -> tuple[float, float]:
    """Returns a row's left and right ends: those of its panel or its rules, so that it takes in no sidebar."""
    panels = [f.box for f in layout.frames if not f.cell and f.box.holds(*box.centre) and f.box.area > 1.5 * box.area]
    rules = [rule for rule in _rules(layout, box) if rule and rule.gap_to(box) < 2 * max(box.height, 14)]
    limits = panels + sorted(rules, key=lambda rule: rule.width)[-1:]
    return max((each.x for each in limits), default=0), min((each.right for each in limits), default=float("inf"))
