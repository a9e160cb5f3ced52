"""Describes an element as a target, in the fewest words that fit it and no other element."""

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
_SITE_WIDE_LANDMARKS = {"navigation", "banner", "contentinfo", "menu", "toolbar", "tablist"}


@dataclass(frozen=True)
class DescribeContext:
    """What the recording knows that bears on the choice of words."""

    lexicon: Lexicon
    is_given: Callable[[str], bool] = lambda _: False  # says whether a text holds a parameter
    changes: Callable[[str], bool] = lambda _: False  # says whether the job itself changes a text
    row: str = ""  # the caller's --row
    reading: bool = False  # the step reads the element's text, so that text cannot name it


def describe(capture: ElementCapture, context: DescribeContext) -> Target:
    """Gives a target of plain texts, which are not yet templates. `nth` is the last resort."""
    element = capture.element
    rivals = [rival for rival in capture.rivals if not interchangeable(rival, element)]
    if element.name.isdecimal() and not context.reading:
        rivals = [rival for rival in rivals if rival.name == element.name]
    proposals = list(_proposals(element, rivals, context))
    for target in proposals:
        if target.css or all(mismatches(target, rival) for rival in rivals):
            return target
    if (_name(element, context) and "unlisted" not in element.traits) or not element.selectors:
        return Target(element.role, _name(element, context), nth=str(capture.position))
    return Target(element.role, css=element.selectors[-1])


def has_count(capture: ElementCapture) -> bool:
    """Says whether a number in the name is a count, as in "Runs 3", and no identifier, as in "Invoice 3"."""
    element = capture.element
    stem = without_counts(element.name)
    if re.search(r"[$€£¥￥%]|\d[.,]\d\d\b", element.name):
        return False
    if stem == element.name or any(same_label(without_counts(peer), stem) for peer in element.peers):
        return False
    set_apart = "badge" in element.traits or element.role == "tab" or bool(AMOUNT.search(element.name))
    return set_apart and element.row_kind != "table"


def _proposals(element: Element, rivals: list[Element], context: DescribeContext) -> Iterator[Target]:
    """Yields targets from the plainest to the most brittle: texts alone, then with their place, then selectors."""
    name, row = _name(element, context), _row(element, rivals, context)
    near = _near(element, row, context)
    column = tidy(element.column) if element.row_kind == "table" else ""
    sections = [tidy(section) for section in element.sections if _lasts(section, context)]
    is_listed = "unlisted" not in element.traits  # otherwise only a selector finds it
    texts = Target(element.role, name, near=near, row=row, column=column)
    for base in _by_texts(element, texts, bool(rivals), context) if is_listed else []:
        yield base
        if column and row:
            yield replace(base, column=column)
        yield from (replace(base, section=section) for section in sections)
    if row:
        css = _telling_class(element, rivals)
        if name and is_listed:
            yield Target(element.role, name, row=row, css=css)
        elif css:
            yield Target(element.role, row=row, css=css)
    else:
        yield from (Target(element.role, name, css=css) for css in element.selectors[:-1] if _is_stable(css))
    if near and not name and is_listed:
        yield Target(element.role, near=near)
    if not name and not row and element.role in FIELDS:
        yield Target(element.role)


def _by_texts(element: Element, texts: Target, has_rivals: bool, context: DescribeContext) -> list[Target]:
    """Gives the targets that use only what a person reads. `texts` holds all of that."""
    role, name, near, row = texts.role, texts.name, texts.near, texts.row
    if name:
        by_name, by_neighbour = Target(role, name, row=row), Target(role, name, near=near)
        if near and role == "radio":
            return [by_neighbour, by_name] if has_rivals else [by_name, by_neighbour]
        return [by_name, by_neighbour] if near and not row else [by_name]
    if row and role:
        return [Target(role, row=row, column=texts.column if context.reading or role in FIELDS else "")]
    if near and ("labelled" in element.traits or not context.reading):
        return [Target(role, near=near)]
    return [Target(role)] if role in _ONE_OF_A_KIND else []


def _is_stable(selector: str) -> bool:
    return not looks_generated(re.sub(r"^h[1-6]", "", selector))


def _telling_class(element: Element, rivals: list[Element]) -> str:
    """Gives a selector for a class that no rival in its row has, or ""."""
    neighbours = [rival for rival in rivals if rival.row_number == element.row_number]
    taken = {name for rival in neighbours for name in rival.classes.split()}
    usable = [name for name in element.classes.split() if re.fullmatch(r"[A-Za-z][\w-]*", name) and _is_stable(name)]
    alone = len(neighbours) == len([rival for rival in rivals if rival.cells == element.cells] or neighbours)
    return next((f".{name}" for name in usable if name not in taken and alone and neighbours), "")


def _name(element: Element, context: DescribeContext) -> str:
    name = tidy(element.name)
    from_content = fold(element.name) == fold(element.text)
    if len(name) > _LONGEST_NAME or (context.reading and from_content):
        return ""
    if from_content and element.role in FIELDS:
        return ""
    if context.is_given(name) or not TOKEN.search(name):
        return name
    return "" if element.row_kind == "table" or any(map(_is_stable, element.selectors[:-1])) else name


def _near(element: Element, row: str, context: DescribeContext) -> str:
    near = tidy(element.near) if _lasts(element.near, context) else ""
    if row and (same_label(near, row) or element.row_kind == "table"):
        return ""  # the cell before it says no more than the row does, and may change
    return near


def _lasts(text: str, context: DescribeContext) -> bool:
    """Says whether a text will be there in later runs, or holds a parameter."""
    unstable = is_volatile(text) or context.changes(text) or MOMENT.search(text) or TOKEN.search(text)
    return 0 < len(text) <= _LONGEST_NAME and (context.is_given(text) or not unstable)


def _row(element: Element, rivals: list[Element], context: DescribeContext) -> str:
    """Gives the key of the element's row, or "" if it needs none: it is in no row, or is the key itself."""
    if context.row:
        return "" if same_label(context.row, element.name) and not rivals else context.row
    is_own = any(cell.own and cell.text == element.name for cell in element.cells)
    if is_own and element.name.isdecimal() and not rivals and not context.reading:
        return ""  # a calendar's day, whichever week it falls in
    cells = [cell for cell in element.cells if not (cell.own and context.reading)]
    given = [cell for cell in cells if context.is_given(cell.text) and not _by_chance(cell, element, context)]
    if not _stands_for_a_record(element, rivals, bool(given), context):
        return ""
    key = _key_cells(element, rivals, cells, given, context)
    if not key or (len(key) == 1 and key[0].own and same_label(key[0].text, element.name)):
        return ""
    titled = element.row_kind != "table" and key[0].text in element.sections[:1]
    if titled and not given and context.lexicon.meanings.is_generic(key[0].text):
        return ""  # "Billing" heads a section, which may be reworded; a record's name may not
    return SEPARATOR.join(cell.text for cell in key)


def _key_cells(
    element: Element, rivals: list[Element], cells: list[Cell], given: list[Cell], context: DescribeContext
) -> list[Cell]:
    """Picks one of `cells` to name the row, or two if one is not unique. Those in `given` hold a parameter."""
    lasting = [cell for cell in lasting_cells(element, context.lexicon, context.changes) if cell in cells]
    others = [rival for rival in rivals if rival.cells != element.cells or rival.row_number != element.row_number]

    def is_unique(key: list[Cell]) -> bool:
        target = Target(row=SEPARATOR.join(cell.text for cell in key))
        return all(mismatches(target, rival) for rival in others)

    ranked = sorted(given, key=lambda cell: len(cell.text)) + sorted(lasting, key=lambda cell: cell.shared)
    if not ranked and others:
        ranked = sorted((cell for cell in cells if not cell.own and not cell.shared), key=lambda c: is_volatile(c.text))
    best = ranked[:1]
    # The row of another group may be just like it, though there is no other group today.
    group = [] if given else [cell for cell in lasting if cell.spans and cell not in best][:1]
    if not best or (is_unique(best) and (given or not best[0].shared)):
        return group + best
    first = best[0] if given or not lasting else lasting[0]
    pairs = ([first, cell] for cell in [*lasting, *cells] if fold(cell.text) != fold(first.text) and not cell.own)
    return next(filter(is_unique, pairs), best)


def _by_chance(cell: Cell, element: Element, context: DescribeContext) -> bool:
    """A parameter such as a quantity may equal a cell without naming the row. The first lasting cell always counts."""
    if lasting_cells(element, context.lexicon)[:1] == [cell]:
        return False
    trivial = len(cell.text) < 3 and cell.text.isascii()
    return trivial or cell.editable or context.changes(cell.text) or context.lexicon.is_exactly("states", cell.text)


def _stands_for_a_record(element: Element, rivals: list[Element], given: bool, context: DescribeContext) -> bool:
    """Says whether the element's row is one record among others, and not just layout."""
    if not element.cells:
        return False
    if any(rival.cells and rival.cells != element.cells for rival in rivals) and element.row_kind != "loose":
        return bool(element.name) or element.row_kind == "table" or given or element.role not in FIELDS
    if element.row_kind == "table":
        return bool(element.column) or not (element.name and element.role in FIELDS)
    if element.role in FIELDS or element.role == "option" or element.landmark in _SITE_WIDE_LANDMARKS:
        return False
    if " " in element.form_fields:  # among a form's fields, what repeats is layout
        return given and element.row_kind == "list" and "submit" not in element.traits
    # A link that says where it leads is the same wherever it stands.
    has_an_id = re.search(r"\d|\[secret:", element.href)
    of_a_record = not element.href or has_an_id or context.lexicon.is_exactly("states", element.name)
    pressed = element.role in ("button", "link") and not context.reading
    return given or (element.row_kind == "list" and pressed and bool(of_a_record))
