"""Draws numbered boxes on a screenshot, for a person or a model to look at."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import astuple
from pathlib import Path

import cv2

from refrain.fallback_vision.data import Box, Screenshot
from refrain.fallback_vision.pixels.candidates import field_boxes
from refrain.fallback_vision.pixels.image import Image, encode, image_of, window_of
from refrain.fallback_vision.pixels.layout import layout_of
from refrain.files import write_atomically

_COLOURS = ((30, 30, 200), (30, 120, 20), (170, 70, 10), (150, 20, 150), (0, 95, 190))
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def marks(screen: Screenshot, extra: Sequence[Box] = ()) -> list[Box]:
    """Lists everything that could be acted on, in reading order. A box of `extra` wins over one for the same thing."""
    layout, window = layout_of(screen), window_of(screen)
    found: list[Box] = []
    for box in (*extra, *(item.box for item in layout.items), *field_boxes(layout)):
        same = any(box.shared_area(other) > 0.6 * max(box.area, other.area) for other in found)
        inside = any(box.shared_area(other) > 0.9 * box.area > 0.15 * other.area for other in extra if other != box)
        if box.area and window.holds(*box.centre) and not same and (box in extra or not inside):
            found.append(box)
    return sorted(found, key=lambda box: (box.centre[1] // 16, box.x))


def annotate(screen: Screenshot, labelled: Iterable[tuple[str, Box]]) -> bytes:
    """Returns a PNG with each box outlined and tagged. Tags are drawn in ASCII."""
    return encode(
        tagged(image_of(screen), [(label, box.scaled(screen.scale)) for label, box in labelled], screen.scale)
    )


def tagged(image: Image, labelled: Sequence[tuple[str, Box]], scale: float = 1) -> Image:
    """Outlines and tags boxes, which are in the image's pixels. A tag goes where it hides least."""
    image, taken = image.copy(), [box for _, box in labelled]
    whole, size, weight = Box(0, 0, image.shape[1], image.shape[0]), 0.4 * scale, max(round(scale), 1)
    for index, (label, box) in enumerate(labelled):
        colour, box = _COLOURS[index % len(_COLOURS)], box.grown(2)
        (across, down), _ = cv2.getTextSize(label, _FONT, size, weight)
        width, height = across + 4, down + 4
        corners = (box.x, box.y - height), (box.x - width, box.y), (box.right, box.y), (box.x, box.bottom)
        tag = min(
            (Box(x, y, width, height) for x, y in corners),
            key=lambda tag: sum(map(tag.shared_area, taken)) + 9 * round(tag.area - tag.shared_area(whole)),
        )
        taken.append(tag)
        for each, thickness in ((box, weight), (tag, cv2.FILLED)):
            cv2.rectangle(
                image, (round(each.x), round(each.y)), (round(each.right), round(each.bottom)), colour, thickness
            )
        origin = round(tag.x + 2), round(tag.bottom - 2)
        cv2.putText(image, label, origin, _FONT, size, (255, 255, 255), weight, cv2.LINE_AA)
    return image


def dump(screen: Screenshot, folder: Path, name: str = "screen") -> Path:
    """Writes NAME.png and NAME.json: every box, its text, and what look-ups so far made of it. Cover secrets first."""
    layout = layout_of(screen)

    def edges(box: Box) -> list[float]:
        return [round(number, 1) for number in astuple(box)]

    record = {
        "scale": screen.scale,
        "items": [
            {"mark": number, "box": edges(item.box), "text": layout.text(item), "framed": item.framed}
            for number, item in enumerate(layout.items, 1)
        ],
        "fields": list(map(edges, field_boxes(layout))),
        "judged": [{"box": edges(box), "verdict": verdict} for box, verdict in dict.fromkeys(layout.notes)],
    }
    picture = annotate(screen, [(str(number), item.box) for number, item in enumerate(layout.items, 1)])
    write_atomically(folder / f"{name}.png", picture, private=True)
    write_atomically(path := folder / f"{name}.json", json.dumps(record, ensure_ascii=False).encode(), private=True)
    return path
