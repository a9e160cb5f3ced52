"""Tells a list of commands, such as "Export data" and "Delete account", from a list of records, such as "Pay rent"."""

from __future__ import annotations

import functools
from collections.abc import Iterable

from refrain.home import home
from refrain.lexicon import Lexicon, load_lexicon


def may_be_a_command(label: str, labels: Iterable[str]) -> bool:
    """Says so only of a label that sounds irreversible. `labels` are those of all the list's items, read on demand."""
    if not _lexicon().find("irreversible", label):
        return False  # nothing depends on it
    others = [each for each in labels if each and each != label]
    return _names_no_record(label) or 2 * sum(map(_leads_with_a_verb, others)) >= len(others)


def _names_no_record(label: str) -> bool:
    """Apart from its verb it has only an interface's own words. One word that is also a noun, as "Trash" is, may."""
    lexicon = _lexicon()
    meanings = lexicon.meanings
    rest = set(meanings.senses(lexicon.without("irreversible", label)))
    is_generic = bool(rest & meanings.scope) or rest <= meanings.actions | meanings.things
    is_a_verb = " " in label.strip() or bool(set(meanings.senses(label)) & meanings.actions)
    return lexicon.starts_with("irreversible", label) and is_generic and is_a_verb


def _leads_with_a_verb(label: str) -> bool:
    """An item such as "Buy milk" is no sign of a list of commands, since a list of chores has it too."""
    lexicon = _lexicon()
    if lexicon.starts_with("irreversible", label):
        return _names_no_record(label)
    return bool(set(lexicon.meanings.senses(label)[:1]) & lexicon.meanings.actions)


def _lexicon() -> Lexicon:
    """Has the user's words too, as the fence does. It is asked for each item of a list, so it is loaded only once."""
    return _lexicon_under(home())


@functools.lru_cache(maxsize=1)
def _lexicon_under(_home: str) -> Lexicon:
    return load_lexicon()
