"""Decides whether a target names its element's row, and by which cells."""

from __future__ import annotations

import re

from refrain.flow.model import Target
from refrain.lexicon.text import fold, is_a_sentence, same_label
from refrain.lexicon.volatile import is_volatile
from refrain.targeting.element import FIELDS, Cell, Element, ElementCapture
from refrain.targeting.exact import SEPARATOR, mismatches
from refrain.targeting.naming import DescribeContext, Wording, is_an_action, lasting_key
from refrain.targeting.parts import has_words
from refrain.targeting.rows import lasting_cells

_SITE_WIDE_LANDMARKS = {"navigation", "banner", "contentinfo", "menu", "toolbar", "tablist"}


def row_key(capture: ElementCapture, rivals: list[Element], context: DescribeContext) -> Wording:
    """Gives the key of the element's row. It needs none if it is in no row, or is the key itself."""
    element, said = capture.element, context.address.row
    if said:
        return Wording("" if same_label(said, element.name) and not rivals else said)
    if _is_in_no_row(capture, context):
        return Wording()
    cells = _usable_cells(capture, rivals, context)
    given = _given_cells(capture, cells, rivals, context)
    own_keys = [cell for cell in element.cells if cell.own and not cell.shared and context.is_a_value(cell.text)]
    if context.reading and capture.counterparts and own_keys and not given:
        return Wording(own_keys[0].text)  # it reads the key itself
    is_needed = bool(given) or _needs_a_fixed_row(capture, rivals, context)
    if not (is_needed and _stands_for_a_record(element, rivals, bool(given), context)):
        return Wording()
    key = _key_cells(element, rivals, cells, given, context)
    if not key or (len(key) == 1 and key[0].own and same_label(key[0].text, element.name)):
        return Wording()
    titled = element.row_kind != "table" and key[0].text in element.sections[:1]
    if titled and not given and context.lexicon.meanings.is_generic(key[0].text):
        return Wording()  # "Billing" heads a section, which may be reworded; a record's name may not
    if len(key) == 1 and given:
        return lasting_key(key[0], capture, context)
    return Wording(SEPARATOR.join(cell.text for cell in key))


def _is_in_no_row(capture: ElementCapture, context: DescribeContext) -> bool:
    """A calendar's week is no row of a day. Nor are the other cards of a list the row of one card."""
    element = capture.element
    is_a_card = element.row_kind == "loose" and bool(element.parts) and any(each.parts for each in capture.fellows)
    return is_a_card or ("dated" in element.traits and not context.reading)


def _usable_cells(capture: ElementCapture, rivals: list[Element], context: DescribeContext) -> list[Cell]:
    """Leaves out what the step reads, the text of an editor beside it, and the other items of a tree or a menu."""
    element = capture.element
    is_an_item = not (rivals or context.commits or is_an_action(element.name, context))
    fellows = {fold(each.name) for each in capture.fellows if is_an_item}

    def is_usable(cell: Cell) -> bool:
        if (context.reading and cell.own) or (cell.editable and element.row_kind == "loose"):
            return False
        if context.is_given(cell.text) and element.role != "treeitem":
            return True
        repeats_reading = context.reading and bool(element.text) and has_words(cell.text, element.text)
        return not (repeats_reading or fold(cell.text) in fellows)

    return list(filter(is_usable, element.cells))


def _given_cells(
    capture: ElementCapture, cells: list[Cell], rivals: list[Element], context: DescribeContext
) -> list[Cell]:
    """Gives those in which a parameter names the row, and not just the element itself."""
    element = capture.element
    in_name = set() if context.reading else set(context.values_in(element.name))
    given = [
        cell for cell in cells if set(context.values_in(cell.text)) - in_name and not _by_chance(cell, element, context)
    ]
    if element.row_kind == "table" or rivals or capture.counterparts:
        return given
    # A box that happens to mention the value, as a message's text may its subject, is no row of a record.
    return [cell for cell in given if context.is_a_value(cell.text) or not is_a_sentence(cell.text)]


def _needs_a_fixed_row(capture: ElementCapture, rivals: list[Element], context: DescribeContext) -> bool:
    """Says whether the element is meant for being in this very row, though no parameter names that."""
    element = capture.element
    is_own = any(cell.own and cell.text == element.name for cell in element.cells)
    if is_own and element.name.isdecimal() and not context.reading and not rivals:
        return False  # a number in a grid of them, wherever it falls
    if rivals:
        return True
    if (context.is_given(element.name) or context.is_a_value(element.text)) and not context.reading:
        return False
    if context.varies and (context.reading or context.address.name or not capture.counterparts):
        return context.reading and element.row_kind == "table" and not element.column  # its label is in the row
    is_one_of_a_menu = element.row_kind == "list" and element.role == "link" and bool(capture.fellows)
    return context.commits or not is_one_of_a_menu or is_an_action(element.name, context)


def _key_cells(
    element: Element, rivals: list[Element], cells: list[Cell], given: list[Cell], context: DescribeContext
) -> list[Cell]:
    """Picks one of `cells` to name the row, or two if one is not unique. Those in `given` hold a parameter."""
    lasting = [cell for cell in lasting_cells(element, context.lexicon, context.changes) if cell in cells]
    if cells and _is_its_label(cells[0], element, context):
        lasting = list(dict.fromkeys([cells[0], *lasting]))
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


def _is_its_label(cell: Cell, element: Element, context: DescribeContext) -> bool:
    """In a form that is laid out as a table, a field's first cell names it, even with a word such as "Due"."""
    is_a_state = context.lexicon.find("state_columns", cell.column) or cell.badge or context.changes(cell.text)
    is_a_word = context.lexicon.is_exactly("states", cell.text) and not (cell.shared or cell.own)
    return element.role in FIELDS and element.row_kind == "table" and is_a_word and not is_a_state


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
