"""Matches an element against a target word for word, with no healing."""

from __future__ import annotations

import re

from refrain.flow.model import Target
from refrain.lexicon.text import fold, same_label
from refrain.lexicon.volatile import AMOUNT
from refrain.targeting.element import Cell, Element

SEPARATOR = " | "  # between the cells of a row key, and the items of a list in evidence
_TRAILING_NUMBER = re.compile(r"(?<![\d#.-])\d{1,4}\+?$|^\d{1,4}\+?(?= )")


def mismatches(target: Target, element: Element, *, counted: bool = False, detailed: bool = False) -> list[str]:
    """Lists the target's attributes that do not hold.

    A `counted` name may have another count, and a `detailed` one any details after it.
    """
    holds = {
        "role": not target.role or target.role == element.role,
        "name": not target.name
        or same_label(target.name, element.name)
        or (detailed and same_label(target.name, without_details(element.name)))
        or (counted and same_label(without_counts(target.name), without_counts(element.name))),
        "near": not target.near or same_label(target.near, element.near),
        "row": not target.row or bool(key_cells(target.row, element)),
        "column": not target.column or same_label(target.column, element.column),
        "section": not target.section or any(same_label(target.section, name) for name in element.sections),
        "css": not (target.css or target.xpath) or "selected" in element.traits,
    }
    return [attribute for attribute, held in holds.items() if not held]


def key_cells(row: str, element: Element) -> list[Cell]:
    """Gives the cells that a row key names. A key is one whole cell, or several joined by " | "."""
    for wanted in ([fold(row)], [fold(part) for part in row.split(SEPARATOR)]):
        cells = [cell for cell in element.cells if fold(cell.text) in wanted]
        if {fold(cell.text) for cell in cells} == set(wanted):
            return cells
    return []


def without_details(name: str) -> str:
    """Cuts a suggestion such as "Ann Lee (ann@example.com)" down to the name."""
    return re.split(r" ?[(（<]| [-–—·|] ", name)[0] or name


def without_counts(name: str) -> str:
    """Turns "Inbox (3)" into "Inbox"."""
    rest = _TRAILING_NUMBER.sub("", AMOUNT.sub("", name.strip()))
    return re.sub(r"[(（\[]\s*[)）\]]", "", rest).strip() or name


def interchangeable(one: Element, other: Element) -> bool:
    """Two links to one address, or one form's button shown twice, are the same control."""
    if one.page.url != other.page.url or fold(one.name) != fold(other.name):
        return False
    if one.href or other.href:
        return one.href == other.href and "wired" not in (*one.traits, *other.traits)
    alike = (one.form, one.field, one.value) == (other.form, other.field, other.value)
    plain = all("submit" in each.traits and "wired" not in each.traits for each in (one, other))
    return alike and plain and bool(one.form) and one.row_kind != "table" and other.row_kind != "table"
