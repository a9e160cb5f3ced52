"""Decides whether a reworded message or heading still says what was expected."""

from __future__ import annotations

import re

from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import NOT, Relation
from refrain.lexicon.text import tidy
from refrain.lexicon.volatile import MOMENT, NUMBER, TOKEN


def is_same_message(expected: Pattern, shown: str, lexicon: Lexicon) -> bool:
    """The message must hold this run's values, and the lexicon must equate the rest."""
    if not all(Pattern((value,)).is_in(shown) for value in expected.values):
        return False
    then, now = comparable(expected, shown)
    senses = lexicon.meanings.senses
    if not senses(then):  # it only said "Success"
        return all(lexicon.find("success", text) for text in (then, now)) and NOT not in senses(now)
    return lexicon.meanings.compare(then, now) is Relation.SAME


def is_same_heading(expected: Pattern, shown: str, lexicon: Lexicon) -> bool:
    return expected.is_all_of(shown) or heading_relation(expected, shown, lexicon) in (Relation.SAME, Relation.FULLER)


def heading_relation(pattern: Pattern, shown: str, lexicon: Lexicon) -> Relation:
    """Compares headings as labels are compared, but a heading may also gain or lose "list" or "customer"."""
    if not all(Pattern((value,)).is_in(shown) for value in pattern.values):
        return Relation.OTHER
    then, now = comparable(pattern, tidy(shown))
    meanings = lexicon.meanings
    relation = meanings.compare(*(lexicon.without("page_words", text).strip() or text for text in (then, now)))
    if relation is not Relation.PARTIAL:
        return relation
    old, new = (meanings.senses(lexicon.without("page_words", text)) for text in (then, now))
    # "Customer accounts" are still accounts, but "Customer invoices" are not customers.
    same_subject = old[-1:] == new[-1:] or not meanings.is_generic(then)
    return Relation.FULLER if same_subject and set(old) ^ set(new) <= meanings.nouns else relation


def comparable(pattern: Pattern, shown: str) -> tuple[str, str]:
    """Gives the pattern and the text without the values, dates and numbers that wildcards may stand for."""
    if len(pattern.pieces) == 1:
        return pattern.pieces[0], shown
    then = " ".join(pattern.pieces)
    for value in pattern.values:
        then, shown = then.replace(value, " "), re.sub(re.escape(value), " ", shown, flags=re.IGNORECASE)
    for volatile in (MOMENT, TOKEN, NUMBER):
        then, shown = volatile.sub(" ", then), volatile.sub(" ", shown)
    return then, shown
