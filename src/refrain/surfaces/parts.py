"""The parts of a control that a page draws itself, as a surface finds them."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from refrain.targeting.element import Element

# What may be asked about an element, and the kinds of part that answer it:
#   segments     year, month, day, hour, minute, second and half (of the day), in page order
#   calendar     month (it says "2027-03", and its element is the day that was asked for), turner (it may show another
#                month), year (a field), button (below the days), and the segments of a time; while it is shut, opener
#   cell         editor, which is the field that has opened in or over it; successor, the cell drawn in its place
#   tree item    label, box
# "closed" asks the same before the control is opened, so that what shows already is not taken for its own later.
Whole = Literal["segments", "closed calendar", "calendar", "closed cell", "cell", "tree item"]


@dataclass(frozen=True)
class Part:
    kind: str
    element: Element
    says: str = ""
