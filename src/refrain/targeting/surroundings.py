"""Judges from the controls around an element whether its page is the recorded one, or a translation of it."""

from __future__ import annotations

import re

from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import CJK, fold
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.exact import SEPARATOR

UNKEPT = "*"  # among the recorded peers, a label that may have been a record's data


def recorded_peers(bound: BoundTarget) -> list[str]:
    """Lists the labels of the controls that stood around the recorded element."""
    return [peer for peer in (bound.evidence.peers if bound.evidence else "").split(SEPARATOR) if peer]


def is_familiar(bound: BoundTarget, element: Element, lexicon: Lexicon) -> bool:
    """Says whether at least half of the controls that stood around it still do."""
    then = [peer for peer in recorded_peers(bound) if peer != UNKEPT]
    now = {frozenset(lexicon.meanings.senses(peer)) for peer in element.peers}
    if not then:
        return not now
    remaining = sum(frozenset(lexicon.meanings.senses(peer)) in now for peer in then)
    return remaining * 2 >= len(then)


def is_translated(bound: BoundTarget, element: Element, lexicon: Lexicon) -> bool:
    """Says whether the page is the recorded one in another language.

    Most labels must have changed, each must stand where one stood, and something must show a change of language.
    """
    evidence, peers = bound.evidence, recorded_peers(bound)
    if evidence is None or evidence.path != element.path or len(peers) != len(element.peers):
        return False
    pairs = [(bound.target.name, element.name), *zip(peers, element.peers, strict=True)]
    if "heading" in bound.patterns:
        pairs.append((str(bound.patterns["heading"]), element.page.heading))
    pairs = [(then, now) for then, now in pairs if then not in ("", UNKEPT) and now]
    changed = [(then, now) for then, now in pairs if fold(then) != fold(now)]
    if len(changed) < 2 or len(changed) * 3 < len(pairs) * 2:
        return False
    relations = [lexicon.meanings.compare(then, now) for then, now in changed]
    if any(lexicon.meanings.is_no_translation(then, now) for then, now in changed):
        return False
    before, after = (" ".join(texts) for texts in zip(*changed, strict=True))
    tagged = bool(evidence.language and element.page.language) and evidence.language[:2] != element.page.language[:2]
    known_translation = any(
        lexicon.meanings.is_foreign(now) and relation is Relation.SAME
        for (_, now), relation in zip(changed, relations, strict=True)
    )
    return tagged or _script_of(before) != _script_of(after) or known_translation


def _script_of(text: str) -> str:
    if re.search(f"[{CJK}]", text):
        return "cjk"
    return "ascii" if re.sub(r"[\W_]", "", text).isascii() else "other"
