"""Finds a recorded target again. Its looks give candidates, OCR confirms them, and anchors veto them and break ties."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from refrain.errors import Code, RefrainError
from refrain.fallback_vision.data import Box, Pixels, Screenshot, Spot, SpotKind
from refrain.fallback_vision.pixels import candidates, shapes
from refrain.fallback_vision.pixels.anchors import Anchor, PixelCandidate, parse_anchors
from refrain.fallback_vision.pixels.by_label import by_text, field_by_label, value_by_label
from refrain.fallback_vision.pixels.errors import ambiguous, not_found
from refrain.fallback_vision.pixels.image import window_of
from refrain.fallback_vision.pixels.layout import Layout, layout_of
from refrain.fallback_vision.pixels.neighbours import is_in_row
from refrain.fallback_vision.pixels.patches import Patch, decode_patch, is_faded
from refrain.fallback_vision.pixels.text import after_letters
from refrain.fallback_vision.wording import agrees

DRAWN = (SpotKind.ICON, SpotKind.SHAPE)  # known by their looks, with no text


@dataclass(frozen=True)
class RecordedTarget:
    """The parsed form of `Pixels`."""

    kind: SpotKind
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
        nouns = {SpotKind.FIELD: "The field", SpotKind.VALUE: "The value", SpotKind.PLACE: "The place by"}
        named = f'{nouns.get(self.kind, "")} "{self.text}"'.strip() if self.text else f"The recorded {self.kind}"
        key = next((anchor for anchor in self.anchors if anchor.role == "key"), Anchor("key", "left", ""))
        return f"{named} {key.describe(self.row)}" if self.row else named


def find(screen: Screenshot, pixels: Pixels) -> Spot:
    if not pixels.size and pixels.text:  # typed, not recorded
        named = {SpotKind.FIELD.value: field_by_label, SpotKind.VALUE.value: value_by_label}.get(pixels.kind, by_text)
        return named(screen, pixels.text, pixels.row)
    layout, recorded = layout_of(screen), parse_pixels(pixels)
    passed, refused = judge_spots(layout, recorded, gather_spots(layout, recorded))
    if not passed:
        passed, refused = judge_spots(layout, recorded, gather_spots(layout, recorded, thorough=True))
    if len(passed) > 1 and not recorded.row:  # nothing but its key may choose a row
        hinted = [(_hints(each, recorded), each) for each in passed]
        backed = [(count, each) for count, each in hinted if count]
        if len(backed) == 1 and backed[0][0] >= 2:
            passed = [backed[0][1]]
    if len(passed) > 1:
        raise ambiguous(layout, str(recorded), [each.spot for each in passed])
    if not passed:
        unnamed = recorded.kind in (SpotKind.VALUE, SpotKind.FIELD) and not recorded.text
        raise not_found(layout, str(recorded), recorded.text or recorded.row, () if unnamed else refused)
    return _with_click_point(layout, recorded, passed[0])


def parse_pixels(pixels: Pixels) -> RecordedTarget:
    try:
        kind, (width, height), (x, y) = SpotKind(pixels.kind), _pair(pixels.size), _pair(pixels.click or "0.5,0.5")
        patch = decode_patch(pixels.patch, float(pixels.scale)) if pixels.patch else None
        anchors = tuple(parse_anchors(pixels.anchors))
        letters = int(pixels.letters) if pixels.letters else None
        named = patch if kind in DRAWN else pixels.text or (kind in (SpotKind.FIELD, SpotKind.VALUE) and anchors)
        if min(width, height) <= 0 or not named:
            raise ValueError(pixels)
    except (ValueError, TypeError):
        raise RefrainError(
            Code.INVALID_FLOW, "The step's record of pixels is damaged or incomplete.", "Record the step again."
        ) from None
    reworded = pixels.text != pixels.shown
    return RecordedTarget(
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


def gather_spots(layout: Layout, recorded: RecordedTarget, *, thorough: bool = False) -> list[Spot]:
    match recorded.kind:
        case SpotKind.FIELD:
            return candidates.fields(layout, recorded.text)
        case SpotKind.VALUE:
            return candidates.values(layout, recorded.text)
        case SpotKind.SHAPE if recorded.patch and not recorded.text:
            return candidates.filled(layout, recorded.patch, recorded.size)
        case SpotKind.ICON if recorded.patch and not (recorded.reworded and recorded.text):
            spots = candidates.icons(layout, recorded.patch, recorded.size)
            if thorough:
                swept = candidates.icons(layout, recorded.patch, recorded.size, thorough=True)
                spots += [each for each in swept if not any(spot.box.shared_area(each.box) for spot in spots)]
            return [spot for spot in spots if not recorded.text or agrees(_text_in(layout, spot), recorded.text)]
    shape = 0 if recorded.reworded or thorough else recorded.size[0] / recorded.size[1]
    return candidates.labels(layout, recorded.text, shape)


def judge_spots(
    layout: Layout, recorded: RecordedTarget, spots: list[Spot]
) -> tuple[list[PixelCandidate], list[tuple[Spot, str]]]:
    """Returns the candidates that pass, and the other spots, each with the reason against it."""
    passed, refused = [], []
    for spot in spots:
        twins = (
            []
            if recorded.kind is SpotKind.VALUE and not recorded.text
            else [each for each in spots if each is not spot]
        )
        candidate = PixelCandidate(layout, spot, twins, _zoom(recorded, spot), recorded.size[0])
        if why := _veto(candidate, recorded):
            refused.append((spot, why))
        else:
            passed.append(candidate)
        layout.notes.append((spot.box, f"refused: it {why}" if why else "passed"))
    return passed, refused


def _veto(candidate: PixelCandidate, recorded: RecordedTarget) -> str:
    """Returns the reason why the candidate is not the target, or "" if there is none."""
    layout, spot = candidate.layout, candidate.spot
    exactly = recorded.kind is SpotKind.VALUE and not any(anchor.side == "column" for anchor in recorded.anchors)
    for anchor in recorded.anchors:
        text = recorded.row if anchor.role == "key" else anchor.text
        # Without its key a labelled target is looked for anywhere. Anything else would then be any text or any box.
        if anchor.role == "key" and not text and not recorded.text and recorded.kind not in DRAWN:
            text = anchor.text
        if anchor.role != "hint" and text and not candidate.has(anchor, text, exactly=exactly and not recorded.text):
            return f"is not {anchor.describe(text)}"
    keyed = any(anchor.role == "key" for anchor in recorded.anchors)
    if recorded.row and not keyed and not is_in_row(layout, spot, recorded.row, candidate.twins):
        return f'is not in the row of "{recorded.row}"'
    # A heading may say what a button said. But pointing at a link can give it a frame, and then it has not moved.
    if {recorded.kind, spot.kind} == {SpotKind.BUTTON, SpotKind.TEXT} and _hints(candidate, recorded) < 2:
        return "is plain text, not a button" if recorded.kind is SpotKind.BUTTON else "is a button, not plain text"
    if recorded.framed and spot.box == spot.core and _hints(candidate, recorded) < 2:
        return "is a bare sign, not a button"
    if recorded.kind is SpotKind.SHAPE:
        return "is of another size, going by the text about it" if _is_resized(candidate, recorded) else ""
    if recorded.patch and recorded.kind is not SpotKind.PLACE and is_faded(layout.screen, spot.core, recorded.patch):
        return "is faded, as if disabled or behind a dialog"
    return ""


def _is_resized(candidate: PixelCandidate, recorded: RecordedTarget) -> bool:
    """Says whether a shape has changed its size while the text around it has not. Zooming a page scales both."""
    layout = candidate.layout
    zooms = [
        item.ink.width / anchor.width
        for anchor in recorded.anchors
        for item in layout.items
        if anchor.width and layout.has_text(item, anchor.text)
    ]
    return bool(zooms) and not any(0.8 < zoom / candidate.zoom < 1.25 for zoom in zooms)


def _hints(candidate: PixelCandidate, recorded: RecordedTarget) -> int:
    return sum(candidate.has(anchor, anchor.text) for anchor in recorded.anchors if anchor.role == "hint")


def _zoom(recorded: RecordedTarget, spot: Spot) -> float:
    if recorded.reworded or recorded.kind in (SpotKind.FIELD, SpotKind.VALUE):
        return spot.core.height / recorded.size[1]
    return max(spot.core.width, spot.core.height) / max(recorded.size)


def _with_click_point(layout: Layout, recorded: RecordedTarget, candidate: PixelCandidate) -> Spot:
    spot, core = replace(candidate.spot, row=recorded.row), candidate.spot.core
    if recorded.kind is SpotKind.PLACE:
        x = core.x + recorded.click[0] * recorded.size[0] * candidate.zoom
        y = core.centre[1] + (recorded.click[1] - 0.5) * recorded.size[1] * candidate.zoom
        if not window_of(layout.screen).holds(x, y) or any(item.box.holds(x, y) for item in layout.items):
            raise not_found(layout, str(recorded), refused=[(spot, "no longer has a blank place there")])
        return Spot(Box(x, y, 0, 0).grown(8), (x, y), kind=SpotKind.PLACE, row=recorded.row)
    if recorded.kind in (SpotKind.VALUE, SpotKind.ICON) and not spot.text:
        spot = replace(spot, text=_text_in(layout, spot) if recorded.kind is SpotKind.VALUE else recorded.text)
    if spot.kind is SpotKind.TEXT and not recorded.reworded:
        core = _lettering(layout, recorded, core)
    point = core.x + recorded.click[0] * core.width, core.y + recorded.click[1] * core.height
    if recorded.letters is not None and not recorded.reworded:
        if (across := after_letters(layout.screen, core, recorded.letters, point[0])) is None:
            raise not_found(layout, str(recorded), refused=[(spot, "cannot be read as far as the recorded place")])
        return replace(spot, point=(across, core.centre[1]))
    if spot.kind is SpotKind.SHAPE:  # its box may hold more than it does
        if not ((under := shapes.shape_at(layout.screen, *point)) and under.box.shared_area(core) > 0.8 * core.area):
            raise not_found(layout, str(recorded), refused=[(spot, "no longer covers the recorded point")])
        return replace(spot, point=point)
    inside = spot.box.grown(-2 if spot.box != core else 0).holds(*point)
    return replace(spot, point=point) if inside and not recorded.reworded else spot


def _lettering(layout: Layout, recorded: RecordedTarget, core: Box) -> Box:
    """Returns the box without a leading tick box or icon that was separate from the text when it was recorded."""
    longer = core.width / core.height > 1.2 * recorded.size[0] / recorded.size[1]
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
