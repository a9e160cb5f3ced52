"""What the controls and headings about an element say of its page: the same one, a translation, or another."""

from __future__ import annotations

import re

from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.lexicon.meaning import Relation
from refrain.lexicon.text import CJK, fold, tidy
from refrain.lexicon.volatile import MOMENT, NUMBER, TOKEN
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.exact import SEPARATOR


def recorded_peers(bound: BoundTarget) -> list[str]:
    return [peer for peer in (bound.evidence.peers if bound.evidence else "").split(SEPARATOR) if peer]


def is_familiar(bound: BoundTarget, element: Element, lexicon: Lexicon) -> bool:
    """Whether at least half of the controls that stood about it still do."""
    then = recorded_peers(bound)
    now = {frozenset(lexicon.meanings.senses(peer)) for peer in element.peers}
    return sum(frozenset(lexicon.meanings.senses(peer)) in now for peer in then) * 2 >= len(then) if then else not now


def is_translated(bound: BoundTarget, element: Element, lexicon: Lexicon) -> bool:
    """Nearly every label has changed, each stands where one stood, and something shows that it is the language."""
    evidence, peers = bound.evidence, recorded_peers(bound)
    if evidence is None or evidence.path != element.path or len(peers) != len(element.peers):
        return False
    pairs = [(bound.target.name, element.name), *zip(peers, element.peers, strict=True)]
    if "heading" in bound.patterns:
        pairs.append((str(bound.patterns["heading"]), element.page.heading))
    pairs = [(then, now) for then, now in pairs if then and now]
    changed = [(then, now) for then, now in pairs if fold(then) != fold(now)]
    if len(changed) < 2 or len(changed) * 3 < len(pairs) * 2:
        return False
    relations = [lexicon.meanings.compare(then, now) for then, now in changed]
    if any(relation.is_a_veto for relation in relations):
        return False
    before, after = (" ".join(texts) for texts in zip(*changed, strict=True))
    tagged = bool(evidence.language and element.page.language) and evidence.language[:2] != element.page.language[:2]
    lettered = _letters(before) != _letters(after)
    return (
        tagged
        or lettered
        or any(
            lexicon.meanings.is_foreign(now) and relation is Relation.SAME
            for (_, now), relation in zip(changed, relations, strict=True)
        )
    )


def heading_relation(pattern: Pattern, shown: str, lexicon: Lexicon) -> Relation:
    """As for labels, but a heading may also gain or lose words such as "list" or "customer"."""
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
    """A pattern and a text, both without what the pattern's wildcards stand for."""
    if len(pattern.pieces) == 1:
        return pattern.pieces[0], shown
    then = " ".join(pattern.pieces)
    for value in pattern.values:
        then, shown = then.replace(value, " "), re.sub(re.escape(value), " ", shown, flags=re.IGNORECASE)
    for volatile in (MOMENT, TOKEN, NUMBER):
        then, shown = volatile.sub(" ", then), volatile.sub(" ", shown)
    return then, shown


def _letters(text: str) -> str:
    return "cjk" if re.search(f"[{CJK}]", text) else "plain" if re.sub(r"[\W_]", "", text).isascii() else "other"
