"""Vetoes from evidence: whatever it looks like, is it in the right row, column, section, dialog and page?"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import same_label, tidy
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.exact import SEPARATOR, key_cells
from refrain.targeting.records import asks_otherwise, is_a_name, other_record
from refrain.targeting.rows import lasting_cells
from refrain.targeting.surroundings import comparable, heading_relation, is_familiar, is_translated, recorded_peers

_FURNITURE = ("navigation", "contentinfo")


@dataclass(frozen=True)
class Difference:
    words: str
    veto: bool = True
    key: str = ""  # for one that is no veto: the evidence that would now read otherwise
    now: str = ""


def differences(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    if bound.evidence is None:
        return
    yield from _of_row(bound, element, lexicon)
    patterns, page = bound.patterns, element.page
    if "dialog" in patterns:
        # What a dialog held may have become a page or a section of the same name.
        titles = [element.dialog] if element.dialog else [*element.sections[:1], page.heading]
        if element.dialog != "(untitled)" and not (element.dialog and str(patterns["dialog"]) == "(untitled)"):
            yield from _of_title("dialog", bound, titles, element, lexicon, lenient=bool(element.dialog))
    elif element.dialog and not bound.has("overlay"):
        known = [patterns[key] for key in ("heading", "section") if key in patterns]
        if not any(
            heading_relation(title, element.dialog, lexicon) in (Relation.SAME, Relation.FULLER) for title in known
        ):
            yield Difference(f'it is in the dialog "{element.dialog}"')
    if "about" in patterns and not any(
        map(patterns["about"].is_in, (*page.headings, *element.sections, *(fact.text for fact in page.facts)))
    ):
        yield Difference(f'the page is not about "{patterns["about"]}"')
    if "record" in patterns and (other := other_record(patterns["record"], element, lexicon)):
        yield Difference(f'the page shows "{other}", not "{patterns["record"]}"')
    if "asks" in patterns and element.dialog and asks_otherwise(patterns["asks"], element.overlay, lexicon):
        yield Difference(f'its dialog says "{element.overlay}", not "{patterns["asks"]}"')
    if "near" in patterns and element.near:
        yield from _of_title("near", bound, [element.near], element, lexicon, lenient=False)
    if "section" in patterns:
        sections = [name for name in element.sections if name != page.heading]
        # With no section of its own, it is another control only if the recorded section is still there without it.
        if sections or any(map(patterns["section"].is_all_of, set(page.headings) - {page.heading})):
            yield from _of_title("section", bound, [*sections, *element.sections] or [""], element, lexicon)
    if "heading" in patterns:
        if page.heading:
            yield from _of_title("heading", bound, page.headings, element, lexicon)
        elif (
            element.peers
            and recorded_peers(bound)
            and not is_familiar(bound, element, lexicon)
            and not bound.has("soft")
        ):
            yield Difference(
                f'the heading "{patterns["heading"]}" is gone, and so are the controls that stood about it'
            )


def _of_row(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Iterator[Difference]:
    evidence, target = bound.evidence, bound.target
    assert evidence
    columns = [cell.column for cell in element.cells]

    def among(wanted: str, names: Sequence[str]) -> bool:
        return wanted in names or any(
            name and lexicon.meanings.compare(wanted, name) is Relation.SAME for name in names
        )

    if target.row and evidence.key_column and among(evidence.key_column, columns):
        held = [cell.column for cell in key_cells(target.row, element)]
        if held and not among(evidence.key_column, held):
            yield Difference(f'"{target.row}" is in its column "{held[0]}", not "{evidence.key_column}"')
    if (
        evidence.cells
        and element.row_kind == "table"
        and not any(key_cells(text, element) for text in evidence.cells.split(SEPARATOR))
    ):
        yield Difference(f'its row has "{target.row}", but none of "{evidence.cells}"')
    # A value that names a control by itself, as a calendar's day, may be in any column.
    placed = evidence.column and element.column and not target.column and (target.row or "name" not in bound.given)
    if placed and not among(evidence.column, [element.column]):
        relation = lexicon.meanings.compare(evidence.column, element.column)
        if relation.is_a_veto or among(evidence.column, columns) or element.role not in ("button", "link", "menuitem"):
            yield Difference(f'it is in the column "{element.column}", not "{evidence.column}"')
    if not (target.row or target.nth or bound.has("tabled")) and any(columns) and element.role in ("button", "link"):
        keys = lasting_cells(element, lexicon)
        if keys and not any(same_label(cell.text, element.name) for cell in keys[:1]) and "name" not in bound.given:
            yield Difference(f'it belongs to the row "{keys[0].text}", and the recorded one to no row')
    if element.landmark in _FURNITURE and evidence.landmark != element.landmark and element.href and not evidence.href:
        yield Difference("it is a link in the site's navigation, and the recorded one was not")


def _of_title(
    key: str, bound: BoundTarget, shown: Sequence[str], element: Element, lexicon: Lexicon, *, lenient: bool = True
) -> Iterator[Difference]:
    pattern, meanings = bound.patterns[key], lexicon.meanings
    if any(pattern.is_all_of(tidy(text)) for text in shown):
        return
    words = f'its {"question" if key == "near" else key} is "{shown[0]}", not "{pattern}"'
    relations = [heading_relation(pattern, text, lexicon) for text in shown]
    for text, relation in zip(shown, relations, strict=True):
        if relation in (Relation.SAME, Relation.FULLER):
            yield Difference(words, veto=False, key=key, now=text)
            return
    then, now = comparable(pattern, shown[0])
    if lenient and not pattern.values and is_familiar(bound, element, lexicon):
        if bound.has("soft") and not (meanings.is_generic(then) and meanings.is_generic(now)):
            return  # it names the record that this run's values led to
        if _is_a_new_name(pattern, now, relations[0], lexicon) and recorded_peers(bound):
            yield Difference(words, veto=False, key=key, now=shown[0])
            return
    same_record = re.findall(r"\d+", then) == re.findall(r"\d+", now) and not relations[0].is_a_veto
    translated = same_record and not _are_names(then, now, lexicon) and is_translated(bound, element, lexicon)
    yield Difference(words, veto=not translated, key=key, now=shown[0])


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
