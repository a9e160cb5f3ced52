"""Finds, records and reads things on a screenshot, with no model. Importing this package loads OpenCV.

`layout` splits a screenshot into phrases, icons and frames. `by_label` and `by_point` find a target for a recording,
`evidence` stores it, and `by_evidence` finds it again. A look-up returns a `Spot`, or raises NOT_FOUND or
AMBIGUOUS_TARGET with the reason.
"""

from refrain.errors import missing_extra

try:
    from refrain.fallback_vision.pixels.by_evidence import find
    from refrain.fallback_vision.pixels.by_label import by_text, field_by_label, value_by_label
    from refrain.fallback_vision.pixels.by_point import field_at, spot_at, value_at
    from refrain.fallback_vision.pixels.evidence import remember
    from refrain.fallback_vision.pixels.overlay import annotate, dump, marks
    from refrain.fallback_vision.pixels.redact import cover
    from refrain.fallback_vision.pixels.text import lines, read, texts, unchanged
except ImportError as error:
    if (error.name or "").startswith("refrain"):
        raise
    raise missing_extra("vision") from error

__all__ = [
    "annotate",
    "by_text",
    "cover",
    "dump",
    "field_at",
    "field_by_label",
    "find",
    "lines",
    "marks",
    "read",
    "remember",
    "spot_at",
    "texts",
    "unchanged",
    "value_at",
    "value_by_label",
]
