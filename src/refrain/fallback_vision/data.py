"""Holds the plain data of this package. Boxes and points are in the surface's own units, such as CSS pixels."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from refrain.errors import Code, RefrainError


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2

    @property
    def area(self) -> float:
        return self.width * self.height

    def holds(self, x: float, y: float) -> bool:
        return self.x <= x <= self.right and self.y <= y <= self.bottom

    def grown(self, by: float) -> Box:
        return Box(self.x - by, self.y - by, self.width + 2 * by, self.height + 2 * by)

    def scaled(self, by: float) -> Box:
        return Box(self.x * by, self.y * by, self.width * by, self.height * by)

    def joined(self, other: Box) -> Box:
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.right, other.right) - x, max(self.bottom, other.bottom) - y)

    def shared_width(self, other: Box) -> float:
        """Returns how far two boxes overlap across. A gap between them gives a negative number."""
        return min(self.right, other.right) - max(self.x, other.x)

    def shared_height(self, other: Box) -> float:
        return min(self.bottom, other.bottom) - max(self.y, other.y)

    def shared_area(self, other: Box) -> float:
        return max(self.shared_width(other), 0) * max(self.shared_height(other), 0)

    def level_with(self, other: Box) -> bool:
        return self.shared_height(other) >= 0.5 * min(self.height, other.height)

    def gap_to(self, other: Box) -> float:
        return math.hypot(min(self.shared_width(other), 0), min(self.shared_height(other), 0))

    def __str__(self) -> str:
        return "{:.0f},{:.0f}".format(*self.centre)


@dataclass(frozen=True, eq=False)
class Screenshot:
    """One screenshot. `scale` is image pixels per unit. It is decoded and read once, however often it is searched."""

    png: bytes = field(repr=False)
    scale: float = 1.0
    cache: dict[str, Any] = field(default_factory=dict, init=False, repr=False)

    def __post_init__(self) -> None:
        if not 0 < self.scale < math.inf:
            raise RefrainError(
                Code.INVALID_INPUT, f"A screenshot cannot have the scale {self.scale}.", "Give image pixels per unit."
            )


class SpotKind(StrEnum):
    BUTTON = "button"  # a label in a frame of its own
    TEXT = "text"  # a label with no frame: a link, a menu item, a cell
    ICON = "icon"  # known by its patch
    SHAPE = "shape"  # a plain filled area, known by its colour and its outline
    FIELD = "field"  # a frame whose content varies, known by its label
    VALUE = "value"  # text that varies, known by what stands around it
    PLACE = "place"  # a blank point, known by the nearest text


@dataclass(frozen=True)
class Spot:
    """Something that was found on a screenshot. `text` is what it shows there, and `point` is where to act."""

    box: Box
    point: tuple[float, float]
    text: str = ""
    kind: SpotKind = SpotKind.TEXT
    label: str = ""  # what names a field or a value
    row: str = ""  # the key that it was picked by
    ink: Box | None = None  # the lettering or icon inside the box

    @property
    def core(self) -> Box:
        """The part whose size does not depend on padding."""
        return self.box if self.kind is SpotKind.FIELD else self.ink or self.box

    @property
    def name(self) -> str:
        return self.label if self.kind in (SpotKind.FIELD, SpotKind.VALUE) else self.text


@dataclass(frozen=True)
class Pixels:
    """What a flow stores about a spot, as XML attributes.

    A flow's author may replace `text` and `row`, and those two are enough to find a target.
    """

    text: str = ""  # the label; for a field or a value, the label that names it
    row: str = ""  # the key of its row, or the title of its card
    kind: str = ""
    shown: str = ""  # the text at the time of recording, which the patch and the size are true of
    size: str = ""  # "width,height" of its core
    click: str = ""  # "x,y" as fractions of its core
    framed: str = ""  # "true" for an icon on a button
    letters: str = ""  # in a run of links, how many letters stand before the point
    anchors: str = ""  # JSON; see `pixels.anchors`
    scale: str = ""  # the patch's pixels per unit
    patch: str = field(default="", repr=False)  # a PNG in base64
