"""Words an element as a target: the shortest wording that says which one it is, and fits no other."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from refrain.flow.model import Target
from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold, same_label, tidy
from refrain.lexicon.volatile import AMOUNT, MOMENT, TOKEN, is_volatile, looks_generated
from refrain.targeting.element import FIELDS, Cell, Element, ElementCapture
from refrain.targeting.exact import SEPARATOR, interchangeable, mismatches, without_counts
from refrain.targeting.rows import lasting_cells

_LONGEST_NAME = 160
_ONE_OF_A_KIND = {"status", "alert", "table", "grid", "heading", "dialog", "main", "searchbox", "log", "timer"}
_FURNITURE = {"navigation", "banner", "contentinfo", "menu", "toolbar", "tablist"}


@dataclass(frozen=True)
class DescribeContext:
    """What the recording knows that bears on the choice of words."""

    lexicon: Lexicon
    is_given: Callable[[str], bool] = lambda _: False  # the text holds a parameter
    changes: Callable[[str], bool] = lambda _: False  # the job itself changes this text
    row: str = ""  # what the caller named the row by
    reading: bool = False  # its text is the result, so that cannot name it


def describe(capture: ElementCapture, wording: DescribeContext) -> Target:
    """Plain texts, not yet templates. `nth` is the last resort."""
    element = capture.element
    rivals = [rival for rival in capture.rivals if not interchangeable(rival, element)]
    if element.name.isdecimal() and not wording.reading:
        rivals = [rival for rival in rivals if rival.name == element.name]
    proposals = list(_proposals(element, rivals, wording))
    for target in proposals:
        if target.css or all(mismatches(target, rival) for rival in rivals):
            return target
    if (_name(element, wording) and "unlisted" not in element.traits) or not element.selectors:
        return Target(element.role, _name(element, wording), nth=str(capture.position))
    return Target(element.role, css=element.selectors[-1])


def has_count(capture: ElementCapture) -> bool:
    """Whether a number in the name counts something, as in "Runs 3", and does not name it, as in "Invoice 3"."""
    element = capture.element
    stem = without_counts(element.name)
    if re.search(r"[$€£¥￥%]|\d[.,]\d\d\b", element.name):
        return False
    if stem == element.name or any(same_label(without_counts(peer), stem) for peer in element.peers):
        return False
    set_apart = "badge" in element.traits or element.role == "tab" or bool(AMOUNT.search(element.name))
    return set_apart and element.row_kind != "table"


def _proposals(element: Element, rivals: list[Element], wording: DescribeContext) -> Iterator[Target]:
    name, near = _name(element, wording), _near(element, wording)
    row = _row(element, rivals, wording)
    column = tidy(element.column) if element.row_kind == "table" else ""
    if row and (same_label(near, row) or element.row_kind == "table"):
        near = ""  # the cell before it says no more than the row does, and may change
    bases = []
    if "unlisted" in element.traits:
        pass
    elif name:
        bases = [Target(element.role, name, row=row)]
        if near and element.role == "radio":
            bases.insert(0 if rivals else 1, Target(element.role, name, near=near))
        elif near and not row:
            bases.append(Target(element.role, name, near=near))
    elif row and element.role:
        bases = [Target(element.role, row=row, column=column if wording.reading or element.role in FIELDS else "")]
    elif near and ("labelled" in element.traits or not wording.reading):
        bases = [Target(element.role, near=near)]
    elif element.role in _ONE_OF_A_KIND:
        bases = [Target(element.role)]
    sections = [tidy(section) for section in element.sections if _lasts(section, wording)]
    for base in bases:
        yield base
        if column and row:
            yield replace(base, column=column)
        yield from (replace(base, section=section) for section in sections)
    if name and bases and row:
        yield Target(element.role, name, row=row, css=_stable_class(element, rivals))
    elif row and (css := _stable_class(element, rivals)):
        yield Target(element.role, row=row, css=css)
    if not row:
        yield from (Target(element.role, name, css=css) for css in element.selectors[:-1] if _stable(css))
    if near and not name and "unlisted" not in element.traits:
        yield Target(element.role, near=near)
    if not name and not row and element.role in FIELDS:
        yield Target(element.role)


def _stable(selector: str) -> bool:
    return not looks_generated(re.sub(r"^h[1-6]", "", selector))


def _stable_class(element: Element, rivals: list[Element]) -> str:
    """A class that tells it from the others in its row."""
    neighbours = [rival for rival in rivals if rival.row_number == element.row_number]
    taken = {name for rival in neighbours for name in rival.classes.split()}
    usable = [name for name in element.classes.split() if re.fullmatch(r"[A-Za-z][\w-]*", name) and _stable(name)]
    alone = len(neighbours) == len([rival for rival in rivals if rival.cells == element.cells] or neighbours)
    return next((f".{name}" for name in usable if name not in taken and alone and neighbours), "")


def _name(element: Element, wording: DescribeContext) -> str:
    name = tidy(element.name)
    from_content = fold(element.name) == fold(element.text)
    if len(name) > _LONGEST_NAME or (wording.reading and from_content):
        return ""
    if from_content and element.role in FIELDS:
        return ""
    if wording.is_given(name) or not TOKEN.search(name):
        return name
    return "" if element.row_kind == "table" or any(map(_stable, element.selectors[:-1])) else name


def _near(element: Element, wording: DescribeContext) -> str:
    return tidy(element.near) if _lasts(element.near, wording) else ""


def _lasts(text: str, wording: DescribeContext) -> bool:
    unstable = is_volatile(text) or wording.changes(text) or MOMENT.search(text) or TOKEN.search(text)
    return 0 < len(text) <= _LONGEST_NAME and (wording.is_given(text) or not unstable)


def _row(element: Element, rivals: list[Element], wording: DescribeContext) -> str:
    """The row's key, or "" where the element needs none: it is in no row, or is the key itself."""
    if wording.row:
        return "" if same_label(wording.row, element.name) and not rivals else wording.row
    is_own = any(cell.own and cell.text == element.name for cell in element.cells)
    if is_own and element.name.isdecimal() and not rivals and not wording.reading:
        return ""  # a calendar's day, whichever week it falls in
    cells = [cell for cell in element.cells if not (cell.own and wording.reading)]
    given = [cell for cell in cells if wording.is_given(cell.text) and not _by_chance(cell, element, wording)]
    lasting = [cell for cell in lasting_cells(element, wording.lexicon, wording.changes) if cell in cells]
    if not _stands_for_a_record(element, rivals, bool(given), wording):
        return ""
    others = [rival for rival in rivals if rival.cells != element.cells or rival.row_number != element.row_number]

    def alone(key: list[Cell]) -> bool:
        target = Target(row=SEPARATOR.join(cell.text for cell in key))
        return all(mismatches(target, rival) for rival in others)

    ranked = sorted(given, key=lambda cell: len(cell.text)) + sorted(lasting, key=lambda cell: cell.shared)
    if not ranked and others:
        ranked = sorted((cell for cell in cells if not cell.own and not cell.shared), key=lambda c: is_volatile(c.text))
    if not ranked:
        return ""
    key = ranked[:1]
    if key[0].shared or not alone(key):
        first = ranked[0] if given else (lasting or ranked)[0]
        pairs = ([first, cell] for cell in [*lasting, *cells] if fold(cell.text) != fold(first.text) and not cell.own)
        if not (given and alone(key)):
            key = next(filter(alone, pairs), key)
    if len(key) == 1 and key[0].own and same_label(key[0].text, element.name):
        return ""
    titled = element.row_kind != "table" and key[0].text in element.sections[:1]
    if titled and not given and wording.lexicon.meanings.is_generic(key[0].text):
        return ""  # "Billing" heads a section, which may be reworded; a record's name may not
    return SEPARATOR.join(cell.text for cell in key)


def _by_chance(cell: Cell, element: Element, wording: DescribeContext) -> bool:
    """A parameter such as a quantity may equal a cell without naming the row. The row's natural key is no chance."""
    if lasting_cells(element, wording.lexicon)[:1] == [cell]:
        return False
    trivial = len(cell.text) < 3 and cell.text.isascii()
    return trivial or cell.editable or wording.changes(cell.text) or wording.lexicon.is_exactly("states", cell.text)


def _stands_for_a_record(element: Element, rivals: list[Element], given: bool, wording: DescribeContext) -> bool:
    if not element.cells:
        return False
    if any(rival.cells and rival.cells != element.cells for rival in rivals) and element.row_kind != "loose":
        return bool(element.name) or element.row_kind == "table" or given or element.role not in FIELDS
    if element.row_kind == "table":
        return bool(element.column) or not (element.name and element.role in FIELDS)
    if element.role in FIELDS or element.role == "option" or element.landmark in _FURNITURE:
        return False
    if " " in element.form_fields:  # among a form's fields, what repeats is layout
        return given and element.row_kind == "list" and "submit" not in element.traits
    # A link that says where it leads is the same wherever it stands.
    of_a_record = (
        not element.href or re.search(r"\d", element.href) or wording.lexicon.is_exactly("states", element.name)
    )
    pressed = element.role in ("button", "link") and not wording.reading
    return given or (element.row_kind == "list" and pressed and bool(of_a_record))
