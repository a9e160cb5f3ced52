"""From a point to a spot."""

from __future__ import annotations

from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.data import Box, Kind, Screen, Spot
from refrain.fallback_vision.pixels import candidates
from refrain.fallback_vision.pixels.image import crop, edges_of, window_of
from refrain.fallback_vision.pixels.layout import Item, Layout, layout_of
from refrain.fallback_vision.wording import is_wording

_SHAPE = 80  # units; an empty frame up to this size is a shape to recognise, not a space to type in


def spot_at(screen: Screen, x: float, y: float) -> Spot:
    """The control about a point. The point is kept as it is."""
    layout = _checked(screen, x, y)
    item = _item_at(layout, x, y)
    field = _smallest(candidates.field_boxes(layout), x, y)
    if field and field.width > _SHAPE and (item is None or item.framed):
        spot = _field(layout, field, x, y)
        # A left-aligned label in a frame may as well be a list entry, so only a label outside makes it a field.
        if item is None or candidates.names_of(layout, field):
            return spot
    if item:
        spot = replace(layout.spot(item), point=(x, y))
        if is_wording(spot.text):
            return spot
        return replace(spot, kind=Kind.ICON, text=spot.text if spot.text.isascii() and spot.text.isdigit() else "")
    shape = _smallest([frame.box for frame in layout.frames], x, y)
    if shape and max(shape.width, shape.height) <= _SHAPE and not layout.within(shape):
        return Spot(shape, (x, y), kind=Kind.ICON, ink=shape)
    about = Box(x, y, 0, 0).grown(20)
    if edges_of(crop(screen, about.grown(-8)), 9).mean() > 0.3:
        return Spot(about, (x, y), kind=Kind.ICON, ink=about)
    return Spot(about.grown(-12), (x, y), kind=Kind.PLACE)


def field_at(screen: Screen, x: float, y: float) -> Spot:
    """The same for a point that is to be typed into, so that what it shows now is not taken for its name."""
    layout = _checked(screen, x, y)
    field = _smallest(candidates.field_boxes(layout), x, y)
    return _field(layout, field, x, y) if field else spot_at(screen, x, y)


def value_at(screen: Screen, x: float, y: float) -> Spot:
    """The same for a point that is to be read."""
    layout = _checked(screen, x, y)
    item, field = _item_at(layout, x, y), _smallest(candidates.field_boxes(layout), x, y)
    if field and (item is None or item.framed) and candidates.names_of(layout, field):
        return _field(layout, field, x, y)
    if item is None or not (text := layout.text(item)):
        raise RefrainError(Code.NOT_FOUND, f"There is no text at {x:.0f},{y:.0f}.", "Give a point on the lettering.")
    match = candidates.LABELLED.fullmatch(text)
    return Spot(item.box, (x, y), match[2] if match else text, Kind.VALUE, match[1] if match else "", ink=item.ink)


def _checked(screen: Screen, x: float, y: float) -> Layout:
    window = window_of(screen)
    if not (0 <= x < window.width and 0 <= y < window.height):
        raise RefrainError(
            Code.INVALID_INPUT,
            f"{x:g},{y:g} is outside the window.",
            f"Give a point within {window.width:.0f} by {window.height:.0f}.",
        )
    return layout_of(screen)


def _item_at(layout: Layout, x: float, y: float) -> Item | None:
    point = Box(x, y, 0, 0)
    near = [i for i in layout.items if i.box.gap_to(point) <= (2 if i.framed else max(0.5 * i.ink.height, 6))]
    return min(near, key=lambda item: (item.box.gap_to(point), item.box.area), default=None)


def _smallest(boxes: list[Box], x: float, y: float) -> Box | None:
    return min((box for box in boxes if box.holds(x, y)), key=lambda box: box.area, default=None)


def _field(layout: Layout, box: Box, x: float, y: float) -> Spot:
    names = map(layout.text, [*candidates.names_of(layout, box), *layout.within(box)])
    return replace(candidates.field_spot(layout, box, next(filter(is_wording, names), "")), point=(x, y))
