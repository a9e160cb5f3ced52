"""Describes an element as a target, in the fewest words that fit it and no other element."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from refrain.flow.model import Target
from refrain.lexicon.text import is_a_sentence, same_label, tidy
from refrain.lexicon.volatile import AMOUNT, MOMENT, TOKEN, is_volatile, looks_generated
from refrain.targeting.element import FIELDS, TOGGLES, Element, ElementCapture
from refrain.targeting.exact import interchangeable, mismatches, without_counts
from refrain.targeting.naming import (
    LONGEST_NAME,
    DescribeContext,
    Wording,
    lasting_name,
    names_a_state,
)
from refrain.targeting.row_keys import row_key

_ONE_OF_A_KIND = {"status", "alert", "table", "grid", "heading", "dialog", "main", "searchbox", "log", "timer"}
_MOST_TWINS = 30


@dataclass(frozen=True)
class Description:
    target: Target  # of plain texts, which are not yet templates
    traits: tuple[str, ...] = ()  # how much of a name or a cell those texts are
    twins: int = 0  # how many fit, where only `nth` tells them apart; 0 if there are too many to count on


@dataclass(frozen=True)
class _Words:
    """All that a target may say of an element, and the others that it must not fit."""

    texts: Target
    traits: tuple[str, ...]
    rivals: list[Element]
    is_unnamed: bool  # its name is data. Its rivals were found by that name, so only those in its row are known

    def fitting(self, target: Target, among: list[Element]) -> list[Element]:
        return [each for each in among if not mismatches(replace(target, css="", xpath=""), each, self.traits)]


def describe(capture: ElementCapture, context: DescribeContext) -> Description:
    """Gives the first target that is proved: by words, by the caller's selector, by one of its own, or by position."""
    element = capture.element
    if not (element.role or element.name or _selector(context)) and context.is_a_value(element.text):
        return Description(Target(name=tidy(element.text), row=context.address.row))  # a box around that text
    words = _words(capture, context)
    by_words = (each for each in _by_words(capture, words, context) if not words.fitting(each, words.rivals))
    if target := next(by_words, None) or next(_by_selector(capture, words, context), None):
        return Description(replace(target, role=lasting_role(capture, context, target)), _traits_for(target, words))
    return _by_position(capture, words, context)


def lasting_role(capture: ElementCapture, context: DescribeContext, target: Target) -> str:
    """Gives its role, or "" where its likes have none: some lists give one only to the item that has the focus."""
    element, likes = capture.element, capture.counterparts or capture.fellows
    is_for_any = context.is_given(target.name) or context.is_given(target.row) or context.varies
    is_passing = bool(likes) and not any(each.role for each in likes) and element.tag not in ("a", "button", "input")
    is_passing = is_passing and element.role not in FIELDS | TOGGLES  # its likes are only a form's other fields
    has_more = target.name or target.css or target.xpath
    return "" if is_passing and is_for_any and has_more and not context.address.role else element.role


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


def _words(capture: ElementCapture, context: DescribeContext) -> _Words:
    element = capture.element
    rivals = [rival for rival in capture.rivals if not interchangeable(rival, element)]
    if (element.name.isdecimal() or context.is_a_value(element.name)) and not context.reading:
        rivals = [rival for rival in rivals if same_label(rival.name, element.name)]
    row = row_key(capture, rivals, context)
    name = lasting_name(capture, context, in_row=bool(context.address.row) or context.is_given(row.text))
    is_of_a_record = name is None or (context.varies and element.role not in FIELDS)
    is_in_a_record = element.row_kind == "table" or any(each.role == element.role for each in capture.counterparts)
    is_keyed = context.is_given(row.text) and (is_in_a_record or context.is_a_value(row.text) or name is not None)
    if is_of_a_record and context.means_whichever and not is_keyed:
        row = Wording()  # the caller chose it by its place, whatever record is there
    if name is None or name.extent:
        rivals += [each for at, each in enumerate(capture.neighbours, 1) if at != capture.place]
        rivals += capture.lookalikes if name else ()
    column = tidy(element.column) if element.row_kind == "table" else ""
    texts = Target(element.role, name.text if name else "", _near(element, row.text, context), row.text, column)
    traits = (name.extent if name else "", f"row-{row.extent}" if row.extent else "")
    return _Words(texts, traits, rivals, name is None)


def _traits_for(target: Target, words: _Words) -> tuple[str, ...]:
    return tuple(
        str(trait) for trait, text in zip(words.traits, (target.name, target.row), strict=True) if trait and text
    )


def _by_words(capture: ElementCapture, words: _Words, context: DescribeContext) -> Iterator[Target]:
    """Yields targets that use only what a person reads, from the plainest on."""
    element, texts = capture.element, words.texts
    if "unlisted" in element.traits or (words.is_unnamed and not texts.row):
        return
    sections = [tidy(section) for section in element.sections if _lasts(section, context)]
    bases = _by_texts(element, texts, bool(words.rivals), context)
    if texts.name and _selector(context) and element.role not in FIELDS | TOGGLES:
        bases = [base for base in bases if not base.near]  # what comes before a link is only its neighbour
    if context.means_whichever and "labelled" not in element.traits and "#" not in _selector(context):
        bases = [base for base in bases if not base.near]  # it was said by its kind, and may turn up anywhere
    if words.is_unnamed:
        bases = [replace(base, column=texts.column) for base in bases if base.row]
    adds_a_value = set(context.values_in(texts.row)) - set(context.values_in(texts.name))
    if context.is_given(texts.name) and texts.row and not context.address.row and not adds_a_value:
        bases.insert(0, Target(texts.role, texts.name))  # the row is that of one value only
    elif not (texts.name or texts.row or texts.near) and context.varies and _selector(context):
        return  # another record's page may have a second of its kind
    for base in bases:
        yield base
        if texts.column and texts.row and not (base.name.isdecimal() and not base.row):
            yield replace(base, column=texts.column)
        yield from (replace(base, section=section) for section in sections)


def _by_selector(capture: ElementCapture, words: _Words, context: DescribeContext) -> Iterator[Target]:
    """Yields targets that a selector makes unique, and then those that are unique only as things stand."""
    element, texts, address = capture.element, words.texts, context.address
    base = Target(texts.role, _name_beside_selector(element, texts, context), row=texts.row)
    own = capture.row_selectors if texts.row else element.selectors[:-1]
    other_rows = [each for each in capture.rivals if each.row_number != element.row_number]
    is_keyed = not (texts.row and words.fitting(base, other_rows))
    by_own = [replace(base, css=css) for css in own if _is_stable(css) and is_keyed]
    # A selector that found it on the whole page is of this row alone, and a parameter must be free to name another.
    if _selector(context) and (address.row or not context.is_given(texts.row)):
        is_generated = any(map(looks_generated, re.findall(r"[#.]([\w:-]+)", re.sub(r":nth.*", "", address.css))))
        yield from by_own if is_generated and element.role not in FIELDS | TOGGLES else ()
        yield replace(base, css=address.css, xpath=address.xpath)
    yield from by_own
    is_a_plain_box = not (texts.role or base.name) and bool(element.selectors)
    if is_a_plain_box and texts.row and is_keyed and _has_other_rows(capture, texts.row):
        yield replace(base, column=texts.column, css=_place_in_row(element.selectors[-1], in_cell=bool(texts.column)))
    if not (texts.name or words.is_unnamed or "unlisted" in element.traits):
        bare = [Target(texts.role, near=texts.near)] if texts.near else []
        bare += [Target(texts.role)] if not texts.row and element.role in FIELDS else []
        yield from (each for each in bare if not words.fitting(each, words.rivals))


def _name_beside_selector(element: Element, texts: Target, context: DescribeContext) -> str:
    """No name finds an unlisted element. But its words must still hold, or its place may pass to another command."""
    is_its_label = same_label(context.address.name, texts.name) or texts.name == tidy(element.text)
    return texts.name if "unlisted" not in element.traits or is_its_label else ""


def _by_position(capture: ElementCapture, words: _Words, context: DescribeContext) -> Description:
    element, texts = capture.element, words.texts
    name = tidy(element.name) if words.is_unnamed or words.traits[0] else texts.name
    other_rows = [each for each in capture.rivals if each.row_number != element.row_number]
    in_row = Target(texts.role, texts.name, row=texts.row)
    is_countable = (
        bool(texts.role or texts.name) and "unlisted" not in element.traits and _has_other_rows(capture, texts.row)
    )
    if texts.row and capture.place and is_countable and not words.fitting(in_row, other_rows):
        before, twins = (words.fitting(in_row, list(capture.neighbours[:end])) for end in (capture.place, None))
        if before:
            return Description(replace(in_row, nth=str(len(before))), _traits_for(in_row, words), len(twins))
    is_named = bool(name) and len(name) <= LONGEST_NAME and "unlisted" not in element.traits
    kept = _name_beside_selector(element, texts, context) if not words.traits[0] else ""
    by_path = Target(element.role, kept, css=element.selectors[-1]) if element.selectors else None
    if by_path and (context.address.row or context.is_given(texts.row)) and not (is_named and not words.rivals):
        # With its row, another value stops the step, and does not lead to the record that now has this place.
        return Description(replace(by_path, row=texts.row), _traits_for(Target(row=texts.row), words))
    target = Target(element.role, name if is_named else "")
    if capture.position < 0:
        return _in_its_row(by_path or target, element, words, other_rows)
    if by_path and not is_named:
        return Description(by_path)
    twins_on_page = 1 + sum(not mismatches(target, rival) for rival in capture.rivals)
    if is_named and twins_on_page == 1:
        return Description(replace(target, row=texts.row), _traits_for(Target(row=texts.row), words))
    if capture.count > _MOST_TWINS and (key := _text_beside(element, words.rivals)):
        return Description(replace(target, row=key))  # a replay could not tell that so many have moved up by one
    counted = twins_on_page if capture.count <= _MOST_TWINS else 0
    return Description(replace(target, nth=str(capture.position)), twins=counted)


def _text_beside(element: Element, rivals: list[Element]) -> str:
    """Gives a lasting text that stands beside it and beside none of the others, though it is in no row; or ""."""
    texts = (cell.text for cell in element.cells if not (cell.shared or cell.own or cell.editable))
    unique = (text for text in texts if all(mismatches(Target(row=text), rival) for rival in rivals))
    return next((text for text in unique if not MOMENT.search(text)), "")


def _in_its_row(target: Target, element: Element, words: _Words, other_rows: list[Element]) -> Description:
    """Ties one of thousands of twins to its row's key, since its path alone leads to whichever row is there next."""
    by_row = Target(row=words.texts.row)
    if by_row.row and not words.fitting(by_row, other_rows):
        return Description(replace(target, row=by_row.row), _traits_for(by_row, words))
    keys = [cell.text for cell in element.cells if not (cell.shared or cell.own or cell.editable)]
    return Description(replace(target, row=min(keys, key=is_volatile)))


def _has_other_rows(capture: ElementCapture, key: str) -> bool:
    """Says whether a place in its row means the same in another. It does not in a list that was taken for a row."""
    element = capture.element
    is_an_item = bool(capture.fellows) and any(cell.own and cell.text in key for cell in element.cells)
    return element.row_kind == "table" or (bool(capture.counterparts) and not is_an_item)


def _place_in_row(path: str, *, in_cell: bool) -> str:
    """Gives the end of a selector that goes down from the page's body: what follows its row, or its cell."""
    steps = path.split(" > ")
    tags = [step.partition(":")[0] for step in steps]
    starts = [at for at, tag in enumerate(tags) if tag in (("td", "th") if in_cell else ("tr", "li", "article"))]
    return " > ".join([tags[starts[-1]], *steps[starts[-1] + 1 :]] if starts else steps[-1:])


def _selector(context: DescribeContext) -> str:
    return context.address.css or context.address.xpath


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
    return not (looks_generated(re.sub(r"^h[1-6]", "", selector)) or names_a_state(selector))


def _near(element: Element, row: str, context: DescribeContext) -> str:
    near = tidy(element.near) if is_a_label(element, context) else ""
    if row and (same_label(near, row) or element.row_kind == "table"):
        return ""  # the cell before it says no more than the row does, and may change
    return near


def is_a_label(element: Element, context: DescribeContext) -> bool:
    """Says whether the text before it will lead to it again. A line's number does not, nor another field's help."""
    near = element.near
    if context.is_given(near) or "labelled" in element.traits:
        return _lasts(near, context)
    is_help = is_a_sentence(near) and element.role in FIELDS and bool(element.name or element.field)
    return _lasts(near, context) and bool(re.search(r"[^\W\d_]", near)) and not is_help


def _lasts(text: str, context: DescribeContext) -> bool:
    """Says whether a text will be there in later runs, or holds a parameter."""
    unstable = is_volatile(text) or context.changes(text) or MOMENT.search(text) or TOKEN.search(text)
    return 0 < len(text) <= LONGEST_NAME and (context.is_given(text) or not unstable)
