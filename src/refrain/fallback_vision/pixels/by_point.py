"""Works out what is drawn at a point."""

from __future__ import annotations

from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.data import Box, Screenshot, Spot, SpotKind
from refrain.fallback_vision.pixels import candidates, shapes
from refrain.fallback_vision.pixels.image import crop, edges_of, window_of
from refrain.fallback_vision.pixels.layout import Item, Layout, layout_of
from refrain.fallback_vision.wording import is_word

_SHAPE = 80  # units; an empty frame up to this size is a shape to recognise, not a space to type in
_ICON = 48  # units; a sign up to this size may be redrawn by a theme
_THINNEST = 10  # units; less is a stroke


def spot_at(screen: Screenshot, x: float, y: float) -> Spot:
    """Returns the control around a point. The spot keeps that point."""
    layout = _checked(screen, x, y)
    item = _item_at(layout, x, y)
    field = _smallest(candidates.field_boxes(layout), x, y)
    if (filled := shapes.shape_at(screen, x, y)) and _is_a_shape(layout, filled, item, field):
        return replace(filled.spot, point=(x, y))
    if field and field.width > _SHAPE and (item is None or item.framed):
        spot = _field(layout, field, x, y)
        # A left-aligned label in a frame may as well be a list entry, so only a label outside makes it a field.
        if item is None or candidates.names_of(layout, field):
            return spot
    if item:
        spot = replace(layout.spot(item), point=(x, y))
        if is_word(spot.text):
            sign = layout.sign_at(item, x)  # its label would still be there when it has gone
            return Spot(sign, (x, y), kind=SpotKind.ICON, ink=sign) if sign else spot
        return replace(spot, kind=SpotKind.ICON, text=spot.text if spot.text.isascii() and spot.text.isdigit() else "")
    shape = _smallest([frame.box for frame in layout.frames], x, y)
    is_empty = shape and not layout.within(shape)
    if shape and is_empty and (max(shape.width, shape.height) <= _SHAPE or shapes.fill_of(screen, shape).is_bold):
        return Spot(shape, (x, y), kind=SpotKind.ICON, ink=shape)
    about = Box(x, y, 0, 0).grown(20)
    if edges_of(crop(screen, about.grown(-8)), 9).mean() > 0.3:
        return Spot(about, (x, y), kind=SpotKind.ICON, ink=about)
    return Spot(about.grown(-12), (x, y), kind=SpotKind.PLACE)


def field_at(screen: Screenshot, x: float, y: float) -> Spot:
    """Returns the field around a point that is to be typed into. Its present content is not taken for its name."""
    layout = _checked(screen, x, y)
    field = _smallest(candidates.field_boxes(layout), x, y)
    return _field(layout, field, x, y) if field else spot_at(screen, x, y)


def value_at(screen: Screenshot, x: float, y: float) -> Spot:
    """Returns the value at a point that is to be read."""
    layout = _checked(screen, x, y)
    item, field = _item_at(layout, x, y), _smallest(candidates.field_boxes(layout), x, y)
    if field and (item is None or item.framed) and candidates.names_of(layout, field):
        return _field(layout, field, x, y)
    if item is None or not (text := layout.text(item)):
        raise RefrainError(Code.NOT_FOUND, f"There is no text at {x:.0f},{y:.0f}.", "Give a point on the lettering.")
    match = candidates.LABELLED.fullmatch(text)
    return Spot(item.box, (x, y), match[2] if match else text, SpotKind.VALUE, match[1] if match else "", ink=item.ink)


def _is_a_shape(layout: Layout, shape: shapes.FilledShape, item: Item | None, field: Box | None) -> bool:
    """Says whether a plain area is a thing by itself, and not an empty field, a large letter or a part of an icon."""
    box, fill = shape.box, shapes.fill_of(layout.screen, shape.box, shape.colour)
    small = max(box.width, box.height) <= _ICON
    if shape.thickness < _THINNEST or fill.contrast < 30:
        return False
    if fill.is_background and (small or (field and candidates.names_of(layout, field))):
        return False
    if item is None:
        return True
    if item.ink.height > 1.3 * box.height + 2 or (item.framed and item.box.area < 9 * box.area and small):
        return False
    if shape.thickness < 0.4 * box.height and is_word(layout.text(item)):
        return False
    return not (fill.is_grey and max(box.width, box.height) <= _ICON / 1.5)


def _checked(screen: Screenshot, x: float, y: float) -> Layout:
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
    return replace(candidates.field_spot(layout, box, next(filter(is_word, names), "")), point=(x, y))
