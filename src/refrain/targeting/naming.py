"""Decides how much of an element's name, or of its row's key, says which one it is. The rest is a record's data."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from refrain.flow.model import Target
from refrain.flow.parameterise import is_short
from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold, is_a_sentence, same_label, tidy
from refrain.lexicon.volatile import MOMENT, TOKEN, is_volatile
from refrain.targeting.element import FIELDS, TOGGLES, Cell, Element, ElementCapture
from refrain.targeting.exact import Extent, without_counts
from refrain.targeting.parts import has_words, parts_of, without_words
from refrain.targeting.records import is_a_name

LONGEST_NAME = 160
_CELLS = ("cell", "gridcell", "rowheader")
_COMMANDS = ("button", "menuitem", "tab")
_FILE_NAME = re.compile(r"\w\.[A-Za-z]\w{1,3}\b")


@dataclass(frozen=True)
class DescribeContext:
    """What the recording knows that bears on the choice of words."""

    lexicon: Lexicon
    values_in: Callable[[str], Sequence[str]] = lambda _: ()  # gives the parameters' values that a text holds
    changes: Callable[[str], bool] = lambda _: False  # says whether the job itself changes a text
    address: Target = Target()  # what the caller said, in plain texts; a ref and a person's click say nothing
    reading: bool = False  # the step reads the element's text, so that text cannot name it
    chooses: bool = False  # the step chooses in it, so what it shows is its old value
    varies: bool = False  # the page shows what the run's values chose, or what it made
    commits: bool = False  # the step writes, or was held

    @property
    def means_whichever(self) -> bool:
        """Whether the caller gave a selector such as `a.file` or `tr:first-child a`, which is for whatever is there.

        One with a number, as `#row3 a`, may be only a way of pointing at the record that is there today.
        """
        selector = self.address.css or self.address.xpath
        return bool(selector) and not (
            self.address.row or re.search(r"\d", re.sub(r"\bh[1-6]|[(\[]1[)\]]", "", selector))
        )

    def is_given(self, text: str) -> bool:
        return bool(self.values_in(text))

    def is_a_value(self, text: str) -> bool:
        return any(same_label(text, value) for value in self.values_in(text))


@dataclass(frozen=True)
class Wording:
    text: str = ""
    extent: Extent = Extent.WHOLE


def lasting_name(capture: ElementCapture, context: DescribeContext, *, in_row: bool) -> Wording | None:
    """Gives what of the name will hold for other values and on other days, or None if all of it is data.

    `in_row` says that the target names the element's row by a parameter, or as the caller did.
    """
    element, name, said = capture.element, tidy(capture.element.name), context.address.name
    if _names_its_column(said, element):
        return None
    is_said = same_label(said, name) and element.role not in FIELDS  # as a menu's button is, by its caption
    is_a_drawn_field = context.varies and context.means_whichever and not element.role and "labelled" in element.traits
    shows_a_value = context.reading or context.chooses or element.role in FIELDS or is_a_drawn_field
    if not name or (_is_content(element) and shows_a_value and not (context.chooses and is_said)):
        return Wording()
    if context.is_a_value(name) or (same_label(said, name) and not (context.is_given(name) or _has_an_age(name))):
        return Wording(name)
    if context.is_a_value(element.text) and not context.reading and element.role not in FIELDS:
        return Wording(tidy(element.text), Extent.TEXT)  # "15" for the day "Tuesday, 15 April"
    if context.is_given(name) and not (in_row and said and not context.is_given(said) and _cell_named(element)):
        return _by_labels(capture, context) or _around_value(capture, context)
    if in_row and (cell := _cell_named(element)):  # as in "Edit Ann Lee"
        words = said or tidy(re.sub(re.escape(cell.text), "\n", name).strip().partition("\n")[0])
        return Wording(words, Extent.WORDS) if words and has_words(name, words) else None
    if _is_titled_with_figures(element, context):
        return Wording(tidy(element.labels[0]), Extent.FIRST_LABELS)
    is_data = _differs_by_row(capture, context) if in_row else _is_data_of_page(element, context)
    if (part := _lasting_part(element, context, is_data)) is not None:
        return part
    if is_data and said:
        return Wording(said, Extent.WORDS) if has_words(name, said) else Wording(name)
    return None if is_data or len(name) > LONGEST_NAME or TOKEN.search(name) else Wording(name)


def _names_its_column(said: str, element: Element) -> bool:
    """Says whether the caller named a cell by its header, or by the first words of that, and not by its text."""
    if not said or element.role not in _CELLS or same_label(said, element.name):
        return False
    starts_header = fold(element.column).startswith(f"{fold(said)} ") and not has_words(element.name, said)
    return starts_header or same_label(said, element.column)


def lasting_key(cell: Cell, capture: ElementCapture, context: DescribeContext) -> Wording:
    """Gives what names a row of a cell that holds a parameter: "Order #7" as it is, and of "Ann Lee (HR)" the name."""
    values = context.values_in(cell.text)
    if len(values) != 1 or context.is_a_value(cell.text):
        return Wording(cell.text)
    others = [each.text for row in capture.counterparts for each in row.cells if each.column == cell.column]
    if part := next((part for part in parts_of(cell.text) if context.is_given(part) and part != cell.text), ""):
        return Wording(cell.text) if _is_fixed(cell.text, part, others, context) else Wording(part, Extent.PART)
    return Wording(values[0], Extent.WORDS) if _is_data(cell.text, values[0], others, context) else Wording(cell.text)


def _by_labels(capture: ElementCapture, context: DescribeContext) -> Wording | None:
    """Keeps the labels that are a parameter's value or that the caller said, if the others are the record's data."""
    element, said = capture.element, context.address.name
    kept = [label for label in element.labels if context.is_a_value(label) or same_label(label, said)]
    rest = [label for label in element.labels if label not in kept]
    words, others = tidy(" ".join(kept)), [each.name for each in capture.counterparts]
    if not (kept and rest) or set(context.values_in(words)) != set(context.values_in(tidy(element.name))):
        return None
    if (said and not has_words(words, said)) or (
        element.role in _COMMANDS and any(is_an_action(label, context) for label in rest)
    ):
        return None
    text = " ".join([words, *rest])
    if not (_is_data(text, words, others, context) or (said and not _is_fixed(text, words, others, context))):
        return None
    return Wording(words, Extent.FIRST_LABELS if kept[0] == element.labels[0] else Extent.LABELS)


def _is_titled_with_figures(element: Element, context: DescribeContext) -> bool:
    """Says whether the caller named an item by its first label, and left out a count or a date, as in "Inbox" "5"."""
    if not element.labels or element.role in _COMMANDS or context.commits:
        return False
    title, *details = element.labels
    return same_label(title, context.address.name) and any(re.search(r"\d", each) for each in details)


def _around_value(capture: ElementCapture, context: DescribeContext) -> Wording:
    """The name holds a parameter and more. That is a label, as in "Edit Ann Lee", or the record's, as on a card."""
    element, name = capture.element, tidy(capture.element.name)
    values, others = context.values_in(name), [each.name for each in (*capture.counterparts, *capture.fellows)]
    parts = parts_of(name, element.parts)
    holding = [part for part in parts if part != name and list(context.values_in(part)) == list(values)]
    if holding:
        part = min(holding, key=len)
        acts = element.role in _COMMANDS and any(is_an_action(each, context) for each in parts if each != part)
        if acts or _is_fixed(name, part, others, context):
            return Wording(name)
        return Wording(part, Extent.START if fold(name).startswith(fold(part)) else Extent.PART)
    if len(values) == 1 and not same_label(context.address.name, name):
        was_said = same_label(context.address.name, values[0]) and not _is_fixed(name, values[0], others, context)
        if was_said or _is_data(name, values[0], others, context):
            return Wording(values[0], Extent.WORDS)
    return Wording(name)


def _is_fixed(text: str, words: str, others: Sequence[str], context: DescribeContext) -> bool:
    """Says whether the rest of the text is the interface's: it is made of such words, or other records all have it."""
    rest = without_words(text, words)
    is_shared = bool(others) and all(has_words(other, word) for other in others for word in rest.split())
    return not rest or context.lexicon.meanings.is_generic(rest) or (is_shared and not re.search(r"\d", rest))


def _is_data(text: str, words: str, others: Sequence[str], context: DescribeContext) -> bool:
    """Says whether the rest of the text is plainly the record's. Other records show that, or else its form."""
    rest = without_words(text, words)
    is_shared = any(all(has_words(other, word) for word in rest.split()) for other in others)
    if is_shared or _is_fixed(text, words, others, context) or is_an_action(rest, context):
        return False
    return bool(others) or len(rest.split()) > 1 or bool(re.search(r"\d", rest))


def is_an_action(text: str, context: DescribeContext) -> bool:
    meanings = context.lexicon.meanings
    return any(sense in meanings.actions for sense in list(meanings.senses(text))[:1])


def _has_an_age(text: str) -> bool:
    """A date may say which one is meant, but "5 minutes ago" never does."""
    return any(re.search(r"(?i)(?:ago|now|前|刚)$|^in ", moment[0]) for moment in MOMENT.finditer(text))


def _is_content(element: Element) -> bool:
    return fold(element.name) == fold(element.text)


def _cell_named(element: Element) -> Cell | None:
    """Gives another cell of the row that the name repeats."""
    cells = [cell for cell in element.cells if not (cell.own or cell.shared or is_short(cell.text))]
    repeated = [cell for cell in cells if cell.text in element.name and has_words(element.name, cell.text)]
    return max(repeated, key=lambda cell: len(cell.text), default=None)


def _differs_by_row(capture: ElementCapture, context: DescribeContext) -> bool:
    """Says whether the same element would have another name in another row."""
    element = capture.element
    if element.role in _CELLS or context.changes(element.name):
        return True
    if context.lexicon.meanings.is_generic(element.name) or element.role in FIELDS:
        return False
    names = [fold(each.name) for each in (element, *capture.counterparts)]
    is_a_command = element.role in (*_COMMANDS, *TOGGLES) or context.commits
    # Two names may be two states, as "Lock" and "Unlock" are.
    all_differ = len(set(names)) == len(names) > (2 if is_a_command else 1)
    is_plain_text = not element.role and "clickable" not in element.traits
    return all_differ or is_plain_text or (_is_content(element) and not is_a_command and _looks_like_data(element))


def _is_data_of_page(element: Element, context: DescribeContext) -> bool:
    """Says whether the name tells of the record that the page shows, or of the element's present state."""
    if not _is_content(element) or context.lexicon.meanings.is_generic(without_counts(element.name)):
        return False
    selector = context.address.css or context.address.xpath
    if context.changes(element.name) or (selector and names_a_state(selector)):
        return element.role not in _COMMANDS
    if not context.varies or element.role in TOGGLES:
        return False
    if element.role in _COMMANDS:
        is_a_record = _looks_like_data(element) or is_a_name(element.name, context.lexicon)
        return context.means_whichever and is_a_record and not context.commits
    is_a_place = element.landmark in ("navigation", "banner", "menu", "toolbar", "tablist")
    is_known = is_a_place or is_an_action(element.name, context)
    return (context.means_whichever and not is_known) or (_looks_like_data(element) and not is_a_place)


def _looks_like_data(element: Element) -> bool:
    return bool(re.search(r"\d|\S@\S", element.name) or _FILE_NAME.search(element.name))


def _lasting_part(element: Element, context: DescribeContext, is_data: bool) -> Wording | None:
    """Gives the part that names it, where the rest is an age, a field's help, or data that the caller left out."""
    name = tidy(element.name)
    parts = [part for part in parts_of(name, element.parts) if part != name]
    said = [part for part in parts if same_label(part, context.address.name)]
    passing = [part for part in parts if _has_an_age(part)]
    if element.role in FIELDS:
        passing += [part for part in element.parts[1:] if is_a_sentence(part) or is_volatile(part)]
    has_figures = bool(said) and len(parts) > 2 and _looks_like_data(element) and not context.commits
    if not (passing or has_figures or (said and is_data) or len(name) > LONGEST_NAME):
        return None
    lasting = [part for part in parts if not (is_short(part) or is_volatile(part) or _has_an_age(part))]
    part = next((part for part in said or ([] if is_data else lasting) if len(part) <= LONGEST_NAME), "")
    return Wording(part, Extent.START if fold(name).startswith(fold(part)) else Extent.PART) if part else None


def names_a_state(selector: str) -> bool:
    """Says whether a selector goes by how an element is just now, and so may find another one a moment later."""
    states = (
        "active|hover(?:ed)?|focus(?:ed|sed)?|selected|current|checked|highlight(?:ed)?|open(?:ed)?|closed|expanded"
        "|collapsed|disabled|pressed|dirty|pristine|(?:un)?touched|(?:in)?valid|empty|filled|loading|unread|odd|even"
    )
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "-", re.sub(r"#[\w-]+", "", selector)).lower()
    return bool(re.search(rf"(?<![a-z])(?:{states})(?![a-z])|\.(?:is|has)-", words))
