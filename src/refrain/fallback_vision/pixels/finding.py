"""Finding a remembered target again: its looks propose, OCR confirms, and anchors veto and break ties."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.data import Box, Kind, Pixels, Screen, Spot
from refrain.fallback_vision.pixels import candidates, shapes
from refrain.fallback_vision.pixels.anchors import Anchor, Standing, parsed
from refrain.fallback_vision.pixels.image import window_of
from refrain.fallback_vision.pixels.layout import Layout, layout_of
from refrain.fallback_vision.pixels.letters import after_letters
from refrain.fallback_vision.pixels.naming import by_text, field_by_label, value_by_label
from refrain.fallback_vision.pixels.neighbours import is_in_row
from refrain.fallback_vision.pixels.patches import Patch, is_faded, opened
from refrain.fallback_vision.pixels.refusals import absent, ambiguous
from refrain.fallback_vision.wording import agrees

DRAWN = (Kind.ICON, Kind.SHAPE)  # known by their looks, with no text


@dataclass(frozen=True)
class Memory:
    """`Pixels`, parsed."""

    kind: Kind
    text: str
    row: str
    reworded: bool  # the text was replaced, so that neither the patch nor the width is true of it
    size: tuple[float, float]
    click: tuple[float, float] = (0.5, 0.5)
    anchors: tuple[Anchor, ...] = ()
    patch: Patch | None = None
    letters: int | None = None
    framed: bool = False

    def __str__(self) -> str:
        nouns = {Kind.FIELD: "The field", Kind.VALUE: "The value", Kind.PLACE: "The place by"}
        named = f'{nouns.get(self.kind, "")} "{self.text}"'.strip() if self.text else f"The recorded {self.kind}"
        key = next((anchor for anchor in self.anchors if anchor.role == "key"), Anchor("key", "left", ""))
        return f"{named} {key.describe(self.row)}" if self.row else named


def find(screen: Screen, pixels: Pixels) -> Spot:
    if not pixels.size and pixels.text:  # typed, not recorded
        named = {Kind.FIELD.value: field_by_label, Kind.VALUE.value: value_by_label}.get(pixels.kind, by_text)
        return named(screen, pixels.text, pixels.row)
    layout, memory = layout_of(screen), recalled(pixels)
    passed, refused = judged(layout, memory, gathered(layout, memory))
    if not passed:
        passed, refused = judged(layout, memory, gathered(layout, memory, thorough=True))
    if len(passed) > 1 and not memory.row:  # nothing but its key may choose a row
        hinted = [(_hints(each, memory), each) for each in passed]
        backed = [(count, each) for count, each in hinted if count]
        if len(backed) == 1 and backed[0][0] >= 2:
            passed = [backed[0][1]]
    if len(passed) > 1:
        raise ambiguous(layout, str(memory), [each.spot for each in passed])
    if not passed:
        unnamed = memory.kind in (Kind.VALUE, Kind.FIELD) and not memory.text
        raise absent(layout, str(memory), memory.text or memory.row, () if unnamed else refused)
    return _aimed(layout, memory, passed[0])


def recalled(pixels: Pixels) -> Memory:
    try:
        kind, (width, height), (x, y) = Kind(pixels.kind), _pair(pixels.size), _pair(pixels.click or "0.5,0.5")
        patch = opened(pixels.patch, float(pixels.scale)) if pixels.patch else None
        anchors = tuple(parsed(pixels.anchors))
        letters = int(pixels.letters) if pixels.letters else None
        named = patch if kind in DRAWN else pixels.text or (kind in (Kind.FIELD, Kind.VALUE) and anchors)
        if min(width, height) <= 0 or not named:
            raise ValueError(pixels)
    except (ValueError, TypeError):
        raise RefrainError(
            Code.INVALID_FLOW, "The step's record of pixels is damaged or incomplete.", "Record the step again."
        ) from None
    reworded = pixels.text != pixels.shown
    return Memory(
        kind,
        pixels.text,
        pixels.row,
        reworded,
        (width, height),
        (x, y),
        anchors,
        patch,
        letters,
        pixels.framed == "true",
    )


def gathered(layout: Layout, memory: Memory, *, thorough: bool = False) -> list[Spot]:
    match memory.kind:
        case Kind.FIELD:
            return candidates.fields(layout, memory.text)
        case Kind.VALUE:
            return candidates.values(layout, memory.text)
        case Kind.SHAPE if memory.patch and not memory.text:
            return candidates.filled(layout, memory.patch, memory.size)
        case Kind.ICON if memory.patch and not (memory.reworded and memory.text):
            spots = candidates.icons(layout, memory.patch, memory.size)
            if thorough:
                swept = candidates.icons(layout, memory.patch, memory.size, thorough=True)
                spots += [each for each in swept if not any(spot.box.shared_area(each.box) for spot in spots)]
            return [spot for spot in spots if not memory.text or agrees(_text_in(layout, spot), memory.text)]
    shape = 0 if memory.reworded or thorough else memory.size[0] / memory.size[1]
    return candidates.labels(layout, memory.text, shape)


def judged(layout: Layout, memory: Memory, spots: list[Spot]) -> tuple[list[Standing], list[tuple[Spot, str]]]:
    """Those that pass, and the others, each with what speaks against it."""
    passed, refused = [], []
    for spot in spots:
        twins = [] if memory.kind is Kind.VALUE and not memory.text else [each for each in spots if each is not spot]
        standing = Standing(layout, spot, twins, _zoom(memory, spot), memory.size[0])
        if why := _veto(standing, memory):
            refused.append((spot, why))
        else:
            passed.append(standing)
        layout.notes.append((spot.box, f"refused: it {why}" if why else "passed"))
    return passed, refused


def _veto(standing: Standing, memory: Memory) -> str:
    layout, spot = standing.layout, standing.spot
    exactly = memory.kind is Kind.VALUE and not any(anchor.side == "column" for anchor in memory.anchors)
    for anchor in memory.anchors:
        text = memory.row if anchor.role == "key" else anchor.text
        # Without its key a labelled target is looked for anywhere. Anything else would then be any text or any box.
        if anchor.role == "key" and not text and not memory.text and memory.kind not in DRAWN:
            text = anchor.text
        if anchor.role != "hint" and text and not standing.has(anchor, text, exactly=exactly and not memory.text):
            return f"is not {anchor.describe(text)}"
    keyed = any(anchor.role == "key" for anchor in memory.anchors)
    if memory.row and not keyed and not is_in_row(layout, spot, memory.row, standing.twins):
        return f'is not in the row of "{memory.row}"'
    # A heading may say what a button said. But pointing at a link can give it a frame, and then it has not moved.
    if {memory.kind, spot.kind} == {Kind.BUTTON, Kind.TEXT} and _hints(standing, memory) < 2:
        return "is plain text, not a button" if memory.kind is Kind.BUTTON else "is a button, not plain text"
    if memory.framed and spot.box == spot.core and _hints(standing, memory) < 2:
        return "is a bare sign, not a button"
    if memory.kind is Kind.SHAPE:
        return "is of another size, going by the text about it" if _is_resized(standing, memory) else ""
    if memory.patch and memory.kind is not Kind.PLACE and is_faded(layout.screen, spot.core, memory.patch):
        return "is faded, as if disabled or behind a dialog"
    return ""


def _is_resized(standing: Standing, memory: Memory) -> bool:
    """A page that is scaled scales its text too."""
    layout = standing.layout
    zooms = [
        item.ink.width / anchor.width
        for anchor in memory.anchors
        for item in layout.items
        if anchor.width and layout.says(item, anchor.text)
    ]
    return bool(zooms) and not any(0.8 < zoom / standing.zoom < 1.25 for zoom in zooms)


def _hints(standing: Standing, memory: Memory) -> int:
    return sum(standing.has(anchor, anchor.text) for anchor in memory.anchors if anchor.role == "hint")


def _zoom(memory: Memory, spot: Spot) -> float:
    if memory.reworded or memory.kind in (Kind.FIELD, Kind.VALUE):
        return spot.core.height / memory.size[1]
    return max(spot.core.width, spot.core.height) / max(memory.size)


def _aimed(layout: Layout, memory: Memory, standing: Standing) -> Spot:
    spot, core = replace(standing.spot, row=memory.row), standing.spot.core
    if memory.kind is Kind.PLACE:
        x = core.x + memory.click[0] * memory.size[0] * standing.zoom
        y = core.centre[1] + (memory.click[1] - 0.5) * memory.size[1] * standing.zoom
        if not window_of(layout.screen).holds(x, y) or any(item.box.holds(x, y) for item in layout.items):
            raise absent(layout, str(memory), refused=[(spot, "no longer has a blank place there")])
        return Spot(Box(x, y, 0, 0).grown(8), (x, y), kind=Kind.PLACE, row=memory.row)
    if memory.kind in (Kind.VALUE, Kind.ICON) and not spot.text:
        spot = replace(spot, text=_text_in(layout, spot) if memory.kind is Kind.VALUE else memory.text)
    if spot.kind is Kind.TEXT and not memory.reworded:
        core = _lettering(layout, memory, core)
    point = core.x + memory.click[0] * core.width, core.y + memory.click[1] * core.height
    if memory.letters is not None and not memory.reworded:
        if (across := after_letters(layout.screen, core, memory.letters, point[0])) is None:
            raise absent(layout, str(memory), refused=[(spot, "cannot be read as far as the recorded place")])
        return replace(spot, point=(across, core.centre[1]))
    if spot.kind is Kind.SHAPE:  # its box may hold more than it does
        if not ((under := shapes.shape_at(layout.screen, *point)) and under.box.shared_area(core) > 0.8 * core.area):
            raise absent(layout, str(memory), refused=[(spot, "no longer covers the recorded point")])
        return replace(spot, point=point)
    inside = spot.box.grown(-2 if spot.box != core else 0).holds(*point)
    return replace(spot, point=point) if inside and not memory.reworded else spot


def _lettering(layout: Layout, memory: Memory, core: Box) -> Box:
    """Without a tick box or an icon before it that stood apart when it was recorded."""
    longer = core.width / core.height > 1.2 * memory.size[0] / memory.size[1]
    item = next((each for each in layout.items if each.ink == core), None)
    if longer and item and (sign := layout.sign_at(item, core.x)):
        return replace(core, x=sign.right, width=core.right - sign.right)
    return core


def _text_in(layout: Layout, spot: Spot) -> str:
    return " ".join(map(layout.text, layout.within(spot.core)))


def _pair(text: str) -> tuple[float, float]:
    one, other = map(float, text.split(","))
    if not math.isfinite(one + other):
        raise ValueError(text)
    return one, other
