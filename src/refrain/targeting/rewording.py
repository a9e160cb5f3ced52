"""Whether a message or a heading that has changed still says what was expected."""

from __future__ import annotations

from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import NOT, Relation
from refrain.targeting.surroundings import comparable, heading_relation


def is_same_message(expected: Pattern, shown: str, lexicon: Lexicon) -> bool:
    """Only where the lexicon equates them, and with this run's values in it."""
    if not all(Pattern((value,)).is_in(shown) for value in expected.values):
        return False
    then, now = comparable(expected, shown)
    senses = lexicon.meanings.senses
    if not senses(then):  # it only said "Success"
        return all(lexicon.find("success", text) for text in (then, now)) and NOT not in senses(now)
    return lexicon.meanings.compare(then, now) is Relation.SAME


def is_same_heading(expected: Pattern, shown: str, lexicon: Lexicon) -> bool:
    return expected.is_all_of(shown) or heading_relation(expected, shown, lexicon) in (Relation.SAME, Relation.FULLER)
