"""Tells the cells that identify a row from those that only give its state."""

from __future__ import annotations

from collections.abc import Callable

from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold
from refrain.lexicon.volatile import is_volatile
from refrain.targeting.element import Cell, Element
from refrain.targeting.exact import without_counts

_LONGEST_KEY = 120


def lasting_cells(element: Element, lexicon: Lexicon, changes: Callable[[str], bool] = lambda _: False) -> list[Cell]:
    """Gives the cells that neither time nor the job will change, from the left. Categories and fields come last."""

    def lasts(cell: Cell) -> bool:
        text = cell.text
        return not (
            len(text) > _LONGEST_KEY
            or is_volatile(text)
            or lexicon.is_exactly("states", text)
            or lexicon.find("state_columns", cell.column)
            or (text.rstrip(".") == str(element.row_number) and not lexicon.find("id_columns", cell.column))
            or (text.isdecimal() and len(text) < 3 and not cell.column)
            or changes(text)
        )

    return sorted(
        filter(lasts, element.cells),
        key=lambda cell: (cell.editable, bool(lexicon.find("sort_columns", cell.column))),
    )


def what_changed(then: Element, now: Element, lexicon: Lexicon) -> str:
    """Says how a node has come to stand for something else since it got its ref, or gives ""."""
    if then.role != now.role or fold(without_counts(then.name)) != fold(without_counts(now.name)):
        return f"it is now {now}"
    if then.name != now.name and not ("badge" in now.traits or now.role == "tab" or "(" in now.name):
        return f"it is now {now}"
    lasting = lasting_cells(then, lexicon) if then.row_kind != "loose" or then.role in ("button", "link", "") else []
    keys = [cell for cell in lasting if not cell.editable] or lasting
    if not keys and then.row_kind in ("table", "list"):
        keys = [cell for cell in then.cells if not cell.editable and not lexicon.is_exactly("states", cell.text)]
    if then.row_kind == "loose":
        keys = keys[:1]
    if not {fold(cell.text) for cell in keys} <= {fold(cell.text) for cell in now.cells}:
        return f"it now stands in another row: {now}"
    for before, after in ((then.sections[:1], now.sections[:1]), ((then.page.heading,), (now.page.heading,))):
        if list(map(_plain, before)) != list(map(_plain, after)):
            return f'it now stands under "{"".join(after)}", not "{"".join(before)}"'
    return ""


def _plain(heading: str) -> str:
    return fold(without_counts(heading) if "(" in heading or heading[:1].isdigit() else heading)
