"""Checks a candidate against a target's evidence: is it in the right row, column, section, dialog and page?"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import same_label, tidy
from refrain.lexicon.volatile import TOKEN
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.exact import SEPARATOR, is_column, key_cells
from refrain.targeting.namesakes import namesake_detail
from refrain.targeting.records import asks_otherwise, is_a_name, other_record
from refrain.targeting.rewording import comparable, heading_relation
from refrain.targeting.rows import lasting_cells
from refrain.targeting.surroundings import is_familiar, is_translated, recorded_peers

_ALIKE = (Relation.SAME, Relation.FULLER)


@dataclass(frozen=True)
class Difference:
    """One way in which a candidate is not as recorded. A veto rules it out; any other difference makes it a heal."""

    words: str
    veto: bool = True
    key: str = ""  # the attribute or piece of evidence that a heal would update
    now: str = ""  # and its new text


def differences(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    """Yields each way in which the element's place differs from the target's evidence."""
    if bound.evidence is None:
        return
    of_place = (_of_row_key, _of_column, _of_kind_of_place, _of_dialog, _of_record, _of_labels, _of_heading)
    for check in (_of_element, _of_icon, _of_field, _of_place_in_form, *of_place):
        yield from check(bound, element, lexicon)


def _of_element(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    target = bound.target
    if bound.given & {"css", "xpath"} and "matched" not in element.traits:  # what is like it is the recorded record's
        yield Difference(f"it does not match {target.css or target.xpath}")
    is_any_day = (
        target.name.isdecimal() and not target.row and ("name" in bound.given or not (target.nth or target.css))
    )
    if is_any_day and ("outside" in element.traits) != bound.has("outside"):
        yield Difference("it is a day of another month")
    has_new_count = "counted" in element.traits and not (same_label(target.name, element.name) or bound.has("count"))
    if bound.irreversible and target.name and has_new_count and element.role in ("button", "menuitem"):
        yield Difference(f'its label "{element.name}" has a count, and the step cannot be taken back')


def _of_icon(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    """An icon font may draw a button's verb: "pause Sync" is not "play_arrow Sync"."""
    assert bound.evidence
    then, now = bound.evidence.full_name, max(element.name, element.alias, key=len)
    has_its_label = any(same_label(bound.target.name, each) for each in (element.name, element.alias))
    if then and element.alias and element.role == "button" and has_its_label and not same_label(then, now):
        yield Difference(f'with its icon it says "{now}", not "{then}"')


def _of_field(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    """A field that is known by its position is the recorded one only while it is called the same."""
    evidence = bound.evidence
    assert evidence
    if not bound.has("placed"):
        return
    is_labelled = bool(bound.target.row) or ("near" in bound.patterns and bool(element.near))
    if evidence.field and not (is_labelled and TOKEN.search(evidence.field)):
        if re.sub(r"\d+", "", evidence.field) != re.sub(r"\d+", "", element.field):
            yield Difference(f'its form calls it "{element.field}", not "{evidence.field}"')
    elif not is_labelled and "near" in bound.patterns:
        yield Difference(f'it does not follow "{bound.patterns["near"]}"')
    elif not is_labelled and not same_label(evidence.hint, element.hint):
        yield Difference(f'its hint is "{element.hint}", not "{evidence.hint}"')


def _of_place_in_form(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    """Where only the part of a form that shows can be read, a label's being the only one there proves nothing."""
    assert bound.evidence
    is_fixed = bool(bound.evidence.path) and not (bound.given or bound.target.row)
    if "cut-off" in element.traits and is_fixed and element.path != bound.evidence.path:
        yield Difference("it is at another place in its form, and the recorded field may be scrolled out of view")


def _of_row_key(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    evidence, row = bound.evidence, bound.target.row
    assert evidence
    column = next((each for each in _columns(element) if is_column(evidence.key_column, each, element)), "")
    column = column or evidence.key_column
    if row and column and _is_among(column, _columns(element), lexicon):
        held = [cell.column for cell in key_cells(row, element, bound.traits)]
        if held and not _is_among(column, held, lexicon):
            yield Difference(f'"{row}" is in its column "{held[0]}", not "{evidence.key_column}"')
    confirming = evidence.cells.split(SEPARATOR) if evidence.cells else []
    if bound.has("namesakes"):
        if other := namesake_detail(row or bound.target.name, confirming, element, lexicon):
            yield Difference(f'its row has "{other}", and the recorded one "{evidence.cells}": it may be a namesake')
    elif confirming and element.row_kind == "table" and not any(key_cells(text, element) for text in confirming):
        yield Difference(f'its row has "{row}", but none of "{evidence.cells}"')


def _of_column(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    assert bound.evidence
    then, now = bound.evidence.column, element.column
    # A value that names a control by itself, as a calendar's day does, may be in any column.
    may_move = "name" in bound.given and not bound.target.row
    if not (then and now) or bound.target.column or may_move or _is_among(then, [now], lexicon):
        return
    if is_column(then, now, element):
        return
    is_renamed = not (lexicon.meanings.compare(then, now).is_a_veto or _is_among(then, _columns(element), lexicon))
    if not (is_renamed and element.role in ("button", "link", "menuitem")):
        yield Difference(f'it is in the column "{now}", not "{then}"')


def _of_kind_of_place(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    """A control of the page is not one of a table's rows, nor a link in the site's navigation."""
    evidence, target = bound.evidence, bound.target
    assert evidence
    was_in_a_row = target.row or target.nth or bound.has("tabled")
    if not was_in_a_row and any(_columns(element)) and element.role in ("button", "link"):
        keys = lasting_cells(element, lexicon)
        if keys and not same_label(keys[0].text, element.name) and "name" not in bound.given:
            yield Difference(f'it belongs to the row "{keys[0].text}", and the recorded one to no row')
    moved_to_navigation = element.landmark in ("navigation", "contentinfo") and evidence.landmark != element.landmark
    if moved_to_navigation and element.href and not evidence.href:
        yield Difference("it is a link in the site's navigation, and the recorded one was not")


def _of_dialog(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    patterns = bound.patterns
    if "dialog" in patterns and not element.dialog:
        # What a dialog held may have become a page or a section of the same name.
        titles = [*element.sections[:1], element.page.heading]
        yield from _of_title("dialog", bound, titles, element, lexicon, lenient=False)
    elif "dialog" in patterns:
        if "(untitled)" not in (element.dialog, str(patterns["dialog"])):
            yield from _of_title("dialog", bound, [element.dialog], element, lexicon)
    elif element.dialog and not bound.has("overlay"):
        known = [patterns[key] for key in ("heading", "section") if key in patterns]
        if not any(heading_relation(title, element.dialog, lexicon) in _ALIKE for title in known):
            yield Difference(f'it is in the dialog "{element.dialog}"')


def _of_record(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    patterns, page = bound.patterns, element.page
    shown = (*page.headings, *element.sections, *(fact.text for fact in page.facts))
    if "about" in patterns and not any(map(patterns["about"].is_in, shown)):
        yield Difference(f'the page is not about "{patterns["about"]}"')
    if "record" in patterns and (other := other_record(patterns["record"], element, lexicon)):
        yield Difference(f'the page shows "{other}", not "{patterns["record"]}"')
    if "asks" in patterns and element.dialog and asks_otherwise(patterns["asks"], element.overlay, lexicon):
        yield Difference(f'its dialog says "{element.overlay}", not "{patterns["asks"]}"')


def _of_labels(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    """Compares the text beside the element, and the title of its section."""
    patterns, page = bound.patterns, element.page
    if "near" in patterns and element.near:
        yield from _of_title("near", bound, [element.near], element, lexicon, lenient=False)
    if "section" in patterns:
        sections = [name for name in element.sections if name != page.heading]
        # With no section of its own, it is another control only if the recorded section is still there without it.
        if sections or any(map(patterns["section"].is_all_of, set(page.headings) - {page.heading})):
            yield from _of_title("section", bound, [*sections, *element.sections] or [""], element, lexicon)


def _of_heading(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    if "heading" not in bound.patterns:
        return
    if element.page.heading:
        yield from _of_title("heading", bound, element.page.headings, element, lexicon)
        return
    has_other_peers = element.peers and recorded_peers(bound) and not is_familiar(bound, element, lexicon)
    if has_other_peers and not bound.has("soft"):
        heading = bound.patterns["heading"]
        yield Difference(f'the heading "{heading}" is gone, and so are the controls that stood about it')


def _columns(element: Element) -> list[str]:
    return [cell.column for cell in element.cells]


def _is_among(column: str, names: Sequence[str], lexicon: Lexicon) -> bool:
    return column in names or any(name and lexicon.meanings.compare(column, name) is Relation.SAME for name in names)


def _of_title(
    key: str, bound: BoundTarget, shown: Sequence[str], element: Element, lexicon: Lexicon, *, lenient: bool = True
) -> Iterator[Difference]:
    """Compares a recorded title with those that are shown.

    If `lenient`, the title may have changed as long as the controls around the element have not.
    """
    pattern, meanings = bound.patterns[key], lexicon.meanings
    if any(pattern.is_all_of(tidy(text)) for text in shown):
        return
    words = f'its {"question" if key == "near" else key} is "{shown[0]}", not "{pattern}"'
    relations = [heading_relation(pattern, text, lexicon) for text in shown]
    for text, relation in zip(shown, relations, strict=True):
        if relation in _ALIKE:
            yield Difference(words, veto=False, key=key, now=text)
            return
    then, now = comparable(pattern, shown[0])
    peers = recorded_peers(bound)
    is_alike = is_familiar(bound, element, lexicon) or (not peers and _is_another_records(bound, element, now, lexicon))
    if lenient and not pattern.values and is_alike:
        if bound.has("soft") and not (meanings.is_generic(then) and meanings.is_generic(now)):
            return  # it names the record that this run's values led to
        if _is_a_new_name(pattern, now, relations[0], lexicon) and peers:
            yield Difference(words, veto=False, key=key, now=shown[0])
            return
    same_record = re.findall(r"\d+", then) == re.findall(r"\d+", now) and all(
        Pattern((value,)).is_in(shown[0]) for value in pattern.values
    )
    says_otherwise = relations[0].is_a_veto and meanings.is_no_translation(then, now)
    translated = (
        same_record
        and not says_otherwise
        and not _are_names(then, now, lexicon)
        and is_translated(bound, element, lexicon)
    )
    yield Difference(words, veto=not translated, key=key, now=shown[0])


def _is_another_records(bound: BoundTarget, element: Element, title: str, lexicon: Lexicon) -> bool:
    """With no labels to compare, the page must be built as the recorded one was, and not be one of the site's own."""
    assert bound.evidence
    then, now = (re.sub(r"\[\d+\]", "", path) for path in (bound.evidence.path, element.path))
    return then == now and not lexicon.meanings.is_generic(title)


def _is_a_new_name(pattern: Pattern, now: str, relation: Relation, lexicon: Lexicon) -> bool:
    """A page called "Draft" may come to be called "Document editor". One called "Ann Lee" is about her alone."""
    meanings = lexicon.meanings
    warning = any(lexicon.find(kind, now) for kind in ("states", "scope", "failure", "irreversible"))
    other_things = (set(meanings.senses(now)) - set(meanings.senses(str(pattern)))) & meanings.things
    plain = not (relation.is_a_veto or warning or other_things or re.search(r"\d", now) or is_a_name(now, lexicon))
    return plain and meanings.is_generic(str(pattern))


def _are_names(then: str, now: str, lexicon: Lexicon) -> bool:
    """A name is the same in every language: "Globex" is no translation of "Acme"."""
    return not lexicon.meanings.knows(then) and all(
        re.fullmatch(r"[A-Z]\w+( [A-Z]\w+)*", text.strip()) for text in (then, now)
    )
