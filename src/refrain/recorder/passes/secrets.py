"""Sees that no mask of the journal is left in a step, where a replay would type it or look for it."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from refrain.credentials import MASK
from refrain.flow import template
from refrain.targeting.element import ElementCapture


class LeftoverMasks:
    """Declares a secret for each mask that no parameter, variable or known secret accounts for."""

    def __init__(self, taken: Collection[str]) -> None:
        self._taken = taken
        self.masks: dict[str, str] = {}  # by the secret's name

    def named(self, written: str) -> str:
        """Gives the template with a reference in the place of each mask."""
        return MASK.sub(lambda mask: template.reference(self._name_of(mask)), written)

    def _name_of(self, mask: re.Match[str]) -> str:
        name = next((name for name, known in self.masks.items() if known == mask[0]), "")
        name = name or template.unused_name(mask[1], {*self._taken, *self.masks})
        self.masks[name] = mask[0]
        return name


def without_secret_cells(capture: ElementCapture, given: Collection[str]) -> ElementCapture:
    """A row is named by its other cells, if it has any, and not by a key that the job was never `given`."""
    cells = tuple(
        cell
        for cell in capture.element.cells
        if cell.own or all(any(mask[0] in text for text in given) for mask in MASK.finditer(cell.text))
    )
    has_others = any(not (cell.own or cell.shared) for cell in cells)
    return replace(capture, element=replace(capture.element, cells=cells)) if has_others else capture
