"""Knows a form's controls after a redesign: its one submit button, and a select that has become radio buttons."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from refrain.flow.model import Evidence, Target
from refrain.lexicon import Lexicon
from refrain.lexicon.text import same_label
from refrain.targeting.element import Element

# Senses of the lexicon, so they stand for their synonyms in every language.
_HANDS_IN = frozenset({"save", "submit", "apply", "ok", "add", "update"})
_KEEPS_A_DRAFT = frozenset({"save", "add", "update"})


def form_digest(element: Element) -> str:
    """Gives a digest of the form's action and fields if the element is its only submit button, and otherwise "".

    Numbers are left out, since an action may hold the id of whichever record is open.
    """
    has_fields = " " in element.form_fields
    if "sole" not in element.traits or not has_fields:
        return ""
    action, *fields = re.sub(r"\d+", "0", element.form_fields).split(" ")
    request = re.sub(r"\d+", "0", element.request)
    return hashlib.sha256(" ".join([request, action, *sorted(fields)]).encode()).hexdigest()[:12]


def hands_in_the_same_form(evidence: Evidence | None, element: Element) -> bool:
    """Says whether it was and is the only submit button of a form whose action and fields are unchanged."""
    return evidence is not None and evidence.form != "" and evidence.form == form_digest(element)


def both_hand_in(then: str, now: str, context: Iterable[str], lexicon: Lexicon) -> bool:
    """Says whether both labels only hand in a form, as "Save" and "Create" do. They may name what it is about."""
    meanings = lexicon.meanings
    subject = {sense for text in context for sense in meanings.senses(text)} - meanings.actions - meanings.scope
    old, new = (set(meanings.senses(label)) - subject for label in (then, now))
    allowed = _KEEPS_A_DRAFT if "draft" in old else _HANDS_IN
    old -= {"draft"}
    is_another_write = old | new == {"add", "update"}  # one makes a record, and the other overwrites one
    return len(old) == len(new) == 1 and old <= _HANDS_IN and new <= allowed and not is_another_write


def as_selects(radios: Iterable[Element], target: Target) -> list[Element]:
    """Describes each group of radio buttons as the select that it may have been. One of its buttons stands for it."""
    groups: dict[tuple[str, ...], list[Element]] = {}
    for radio in radios:
        if "hidden" not in radio.traits:
            frame = radio.handle.partition("/")[0]
            groups.setdefault((frame, radio.form, radio.field or " ".join(radio.sections)), []).append(radio)
    per_section = Counter(group[0].sections for group in groups.values())
    return [
        _as_select(group, target, is_alone=per_section[group[0].sections] == 1)
        for group in groups.values()
        if len(group) > 1
    ]


def _as_select(group: list[Element], target: Target, *, is_alone: bool) -> Element:
    """A group's label is the text before it, or the title of a box that holds no other group."""
    first = group[0]
    title = first.sections[0] if first.sections and is_alone else ""
    has_caption = bool(first.near) and first.near not in first.sections
    is_titled_so = same_label(title, target.name or target.near) and title not in first.page.headings
    label = title if title and (is_titled_so or not has_caption) else first.near
    usable = next((radio for radio in group if "disabled" not in radio.traits), first)
    is_in_a_table = first.row_kind == "table"
    return replace(
        usable,
        role=target.role,
        name=label,
        near=label,
        sections=tuple(each for each in first.sections if not same_label(each, label)),
        cells=first.cells if is_in_a_table or target.row else (),
        traits=(*usable.traits, "radios"),
    )
