"""Finds which record a page or a dialog is about, where no heading says so."""

from __future__ import annotations

import re

from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import NOT, Relation
from refrain.lexicon.text import CJK, tidy
from refrain.targeting.element import Cell, Element


def is_a_name(text: str, lexicon: Lexicon) -> bool:
    """Says whether a text looks like "Ann Lee" or "SO-1001", and not like an interface's own words."""
    shaped = re.fullmatch(rf"[A-Z][a-z]+( [A-Z][a-z]+)+|[{CJK}]{{2,3}}|#?[A-Za-z]*-?\d{{3,}}", text.strip())
    return bool(shaped) and not lexicon.meanings.knows(text)


def other_record(wanted: Pattern, element: Element, lexicon: Lexicon) -> str:
    """For a pattern such as "Order: SO-1001", gives the other value that the page has under that label, or ""."""
    label, _, value = wanted.pieces[0].partition(": ")
    expected = Pattern((value, *wanted.pieces[1:]))
    labelled = [
        fact for fact in element.page.facts if lexicon.meanings.compare(label, tidy(fact.column)) is Relation.SAME
    ]
    return "" if not labelled or any(expected.is_in(fact.text) for fact in labelled) else labelled[0].text


def naming_facts(element: Element, lexicon: Lexicon) -> list[Cell]:
    """Gives the labelled values that say which record this is, as "Order" does and "Status" does not."""
    return [
        fact
        for fact in element.page.facts
        if lexicon.find("key_columns", fact.column) and not lexicon.find("state_columns", fact.column)
    ]


def asks_otherwise(wanted: Pattern, shown: str, lexicon: Lexicon) -> bool:
    """Says whether a dialog asks something other than it did.

    It may be reworded freely, but must keep its names and its actions, and must not apply to more.
    """
    if wanted.is_all_of(shown):
        return False
    meanings, then = lexicon.meanings, " ".join(wanted.pieces)
    old, new = set(meanings.senses(then)), set(meanings.senses(shown))
    words = re.findall(r"(?<![.?!] )(?<!^)\b[A-Z][\w'-]+|\b\w*\d[\w.-]*\w|\b\d\b", then)
    named = [*wanted.values, *(word for word in words if meanings.senses(word) and not meanings.knows(word))]
    unknown = {sense for sense in old if re.fullmatch(f"[{CJK}]", sense)}
    wider = lexicon.find("sweeping", shown) and not lexicon.find("sweeping", then)
    lost = (old & meanings.actions) - {"ok", "continue"} - new
    lost_characters = len(unknown - new - {NOT}) > 1
    names_all = all(Pattern((name,)).is_in(shown) for name in named)
    return bool(wider or lost or lost_characters or not names_all)
