"""Decides whether an element that no longer matches a target word for word can still be the one that it means."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from refrain.flow.model import Effect
from refrain.flow.parameterise import whole_words
from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import fold, same_label
from refrain.lexicon.volatile import is_volatile
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import CONTROLS, FIELDS, Element
from refrain.targeting.exact import SEPARATOR, without_counts
from refrain.targeting.forms import both_hand_in, hands_in_the_same_form
from refrain.targeting.icons import irreversible_icon
from refrain.targeting.identity import Difference
from refrain.targeting.rewording import heading_relation
from refrain.targeting.similarity import Likeness
from refrain.targeting.surroundings import is_translated, recorded_peers
from refrain.targeting.vouching import Relabelled, Voucher, has_address, has_identifier

_ROLE_FAMILIES = (
    {"button", "link", "menuitem", "tab", "treeitem", "option", ""},
    {"textbox", "searchbox", "combobox", "spinbutton"},
    {"combobox", "listbox"},
    {"checkbox", "switch", "menuitemcheckbox"},
    {"radio", "menuitemradio"},
    {"table", "grid", "treegrid"},
    {"status", "alert", "paragraph", "definition", "cell", "gridcell", "rowheader", "heading", "listitem", ""},
)


def related_roles(role: str) -> set[str]:
    """Gives the roles that a control of this role may have after a redesign."""
    roles = {role}.union(*(kind for kind in _ROLE_FAMILIES if role in kind))
    return roles | _ROLE_FAMILIES[0] if role == "listitem" else roles  # an item of a menu may become a true control


def healing_differences(
    bound: BoundTarget,
    element: Element,
    missed: list[str],
    found: Likeness,
    lexicon: Lexicon,
    vouchers: Iterable[Voucher],
) -> Iterator[Difference]:
    """Yields a difference for each attribute of the target that the element misses. One with no veto can heal."""
    target = bound.target
    if "row" in missed:
        yield _of_row_key(bound, element, lexicon)
    if "role" in missed:
        inert = not element.role and target.role in _ROLE_FAMILIES[0] and "clickable" not in element.traits
        words = f"it is {_with_article(element.role or element.tag)}, not {_with_article(target.role)}"
        yield Difference(words, veto=inert or element.role not in related_roles(target.role))
    if "radios" in element.traits:
        yield Difference("it has become a group of radio buttons", veto=False)
    if "section" in missed:
        yield _of_place("section", bound, list(element.sections), element, lexicon)
    if "column" in missed:  # a table's column may have become a card's label
        yield _of_place("column", bound, [element.column or element.near], element, lexicon)
    if "near" in missed:
        yield _of_place("near", bound, [element.near, *([] if target.name else [element.name])], element, lexicon)
    if "css" in missed:
        named = bool(target.name) and "name" not in missed and bound.evidence is not None and not bound.has("twinned")
        known = (
            _is_anchored(element, found)
            or _has_recorded_label(bound, element)
            or _is_named_after_icon(bound, element, lexicon)
        )
        yield Difference(f"it does not match {target.css or target.xpath}", veto=not (named or known))
    if "name" in missed:
        yield _of_name(bound, element, found, lexicon, vouchers)
    if {"name", "role"} & set(missed) and _was_there(bound, element):
        yield Difference("it was there beside the recorded one, as another control")


def _of_row_key(bound: BoundTarget, element: Element, lexicon: Lexicon) -> Difference:
    """A key is never reworded, but may have gained a "#", its column's name, or its row's state."""
    row, column = bound.target.row, bound.evidence.key_column if bound.evidence else ""
    for cell in element.cells:
        if found := re.fullmatch(rf"(?:([^:#]{{1,20}}): ?|#|no\. ?){re.escape(fold(row))}", fold(cell.text)):
            in_place = not (column and cell.column) or same_label(column, cell.column)
            if in_place and (not found[1] or lexicon.meanings.compare(column, found[1]) is Relation.SAME):
                return Difference(f'its row\'s key is written "{cell.text}"', veto=False)
        key, *rest = re.split(r" [-–—·|•] |, ", fold(cell.text))
        is_extended_key = rest and key == fold(row) and not cell.column
        if is_extended_key and all(lexicon.is_exactly("states", each) or is_volatile(each) for each in rest):
            return Difference(f'its row\'s key is written "{cell.text}"', veto=False)
    return Difference(f'it is not in the row "{row}"')


def _of_name(
    bound: BoundTarget, element: Element, found: Likeness, lexicon: Lexicon, vouchers: Iterable[Voucher]
) -> Difference:
    then = bound.target.name
    now = element.name or (element.near if element.role in FIELDS else "")
    icon = "" if re.search(r"\w", now) else irreversible_icon(element, lexicon)
    if icon and not lexicon.find("irreversible", then):
        return Difference(f'its icon "{icon}" cannot be taken back')
    if not now:
        return Difference("it has no label any more", veto="name" in bound.given or not _is_anchored(element, found))
    if bound.evidence and same_label(bound.evidence.hint or "\0", now) and "name" not in bound.given:
        return Difference(f'its tooltip "{now}" has become its label', veto=False)
    context = () if "name" in bound.given else (*element.page.headings[:2], *element.sections[:2], element.dialog)
    counted = "badge" in element.traits or re.search(r"[(（]\d+\+?[)）]$", now) or bound.has("count")
    plain = without_counts if counted and not bound.has("numbered") else str
    # "Edit Ann Lee" in her own row is still "Edit".
    bare = re.sub(whole_words(bound.target.row), "", now) if bound.target.row and bound.target.row not in then else now
    relation = lexicon.meanings.compare(plain(then), plain(bare), context)
    words = f'its label "{now}" {relation}'
    if _still_hands_in(bound, element, context, lexicon):
        return Difference(f'its label is "{now}", and it is still the only button that hands in this form', veto=False)
    is_renumbered = relation.is_a_veto and re.findall(r"\d+", plain(then)) != re.findall(r"\d+", plain(bare))
    if (
        relation is Relation.OPPOSITE
        or is_renumbered
        or not all(Pattern((value,)).is_in(now) for value in bound.name_values)
    ):
        return Difference(words)
    if not element.href and lexicon.find("irreversible", now) and not lexicon.find("irreversible", then):
        return Difference(f'its label "{now}" cannot be taken back')
    if "name" in bound.given or (element.row_kind == "table" and not bound.target.row):
        return Difference(words, veto=relation.is_a_veto or not _names_the_same_record(bound, now, relation))
    if relation in (Relation.SAME, Relation.FULLER):
        return Difference(words, veto=False)
    if (
        not relation.is_a_veto
        and is_translated(bound, element, lexicon)
        and _does_the_same(bound, element, found, lexicon)
    ):
        return Difference(f'its label "{now}" is on a page that was translated as a whole', veto=False)
    relabelled = Relabelled(bound, element, now, relation, found, lexicon)
    return Difference(words, veto=not any(vouches(relabelled) for vouches in vouchers))


def _still_hands_in(bound: BoundTarget, element: Element, context: tuple[str, ...], lexicon: Lexicon) -> bool:
    if not hands_in_the_same_form(bound.evidence, element) or "name" in bound.given:
        return False
    return both_hand_in(bound.target.name, element.name, context, lexicon) and not lexicon.find(
        "irreversible", element.name
    )


def _does_the_same(bound: BoundTarget, element: Element, found: Likeness, lexicon: Lexicon) -> bool:
    """Says whether something vouches for an element whose translated label the lexicon does not know.

    An id and a place are enough for what only takes a value or shows something. They may have passed to another action,
    so a control that acts needs what the server goes by: its address, or its name in the form.
    """
    traits = set(element.traits)
    acts = element.role in CONTROLS - FIELDS - {"tab"} or "clickable" in traits
    only_unfolds = "opens" in traits and bound.effect in (None, Effect.READ)
    if only_unfolds or not acts:
        return _is_anchored(element, found) or _shares_an_identifier(bound, element)
    if element.href:
        return found.get("href") == 1 and not (element.request or element.href.startswith("#") or "wired" in traits)
    if found.get("field") != 1:
        return False
    # Radio buttons share a name, and so do buttons that are named "action".
    says_so = lexicon.meanings.compare(bound.target.name, element.field.replace("_", " ")) is Relation.SAME
    return element.role in ("checkbox", "switch") or ("submit" in traits and says_so)


def _names_the_same_record(bound: BoundTarget, now: str, relation: Relation) -> bool:
    """A name such as "Ann Lee" has no synonyms. Only its punctuation, or the words around a value, may change."""
    then = bound.target.name
    if re.findall(r"\w+", fold(then)) == re.findall(r"\w+", fold(now)):
        return True
    rest = [fold(then), fold(now)]
    for value in bound.name_values:
        rest = [text.replace(fold(value), " ") for text in rest]
    has_words_around = bool(bound.name_values) and all(re.search(r"\w", text) for text in rest)
    return has_words_around and relation is Relation.SAME


def _of_place(attribute: str, bound: BoundTarget, shown: list[str], element: Element, lexicon: Lexicon) -> Difference:
    """Judges a `section`, `column` or `near` that reads differently."""
    wanted = getattr(bound.target, attribute)
    for text in filter(None, shown):
        if attribute == "section":
            same = heading_relation(Pattern((wanted,)), text, lexicon) is Relation.SAME
        else:
            same = lexicon.meanings.compare(wanted, text) is Relation.SAME
        if same and (attribute not in bound.given or same_label(wanted, text)):
            return Difference(f'its {attribute} is "{text}", not "{wanted}"', veto=False, key=attribute, now=text)
    now = next(filter(None, shown), "")
    unknown = attribute not in bound.given and not lexicon.meanings.is_no_translation(wanted, now)
    translated = unknown and _shares_an_identifier(bound, element) and is_translated(bound, element, lexicon)
    return Difference(f'its {attribute} is "{now}", not "{wanted}"', veto=not translated, key=attribute, now=now)


def _is_anchored(element: Element, found: Likeness) -> bool:
    return has_identifier(element, found) or has_address(element, found)


def _shares_an_identifier(bound: BoundTarget, element: Element) -> bool:
    evidence = bound.evidence
    return evidence is not None and any(
        getattr(evidence, name) == getattr(element, name) != ""
        for name in ("html_id", "field", "test_id", "classes", "href")
    )


def _has_recorded_label(bound: BoundTarget, element: Element) -> bool:
    return "near" in bound.patterns and any(
        bound.patterns["near"].is_all_of(text) for text in (element.near, element.name) if text
    )


def _is_named_after_icon(bound: BoundTarget, element: Element, lexicon: Lexicon) -> bool:
    """Says whether an icon that was known only by its class, such as "edit", has got that word as its label."""
    words = re.sub(r"[\W_]+", " ", re.sub(r"\b(?:btn|button|icon|fa|js|a|i|span|div)\b", " ", bound.target.css))
    return (
        bool(element.name) and not bound.target.name and lexicon.meanings.compare(words, element.name) is Relation.SAME
    )


def _was_there(bound: BoundTarget, element: Element) -> bool:
    """Says whether the element was already on the recorded page, as another control."""
    others = bound.evidence.others.split(SEPARATOR) if bound.evidence else []
    beside = not same_label(element.name, bound.target.name) and any(
        same_label(element.name, peer) for peer in recorded_peers(bound)
    )
    return beside or any(same_label(other, f"{element.role} {element.name}") for other in others)


def _with_article(noun: str) -> str:
    return f"{'an' if noun[:1] in 'aeiou' else 'a'} {noun}"
