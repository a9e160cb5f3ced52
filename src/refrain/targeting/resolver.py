"""Picks a target's element from candidates: vetoes come first, then similarity, and the winner must be clear."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import CONTROLS, Element
from refrain.targeting.exact import interchangeable, mismatches
from refrain.targeting.forms import hands_in_the_same_form
from refrain.targeting.healing import healing_differences, related_roles
from refrain.targeting.identity import Difference, differences
from refrain.targeting.similarity import IDENTIFYING, WEIGHTS, Likeness, address_key, likeness, score
from refrain.targeting.vouching import VOUCHERS, Voucher, has_address

_RUNNERS_UP = 5
_FOR_LABEL = 0.15  # how much more alike a link with another label must be, to come before one with the recorded label


@dataclass(frozen=True)
class Tuning:
    """The resolver's thresholds, weights and rules, which `bench/relocate.py` cross-validates."""

    reworded: float = 0.35  # the least similarity, apart from its address, for an element whose label has changed
    near: float = 0.2  # and the least likeness of its position, unless it has kept an id or its neighbours
    moved_link: float = 0.4  # the least similarity for a link that now leads elsewhere
    redesigned: float = 0.6  # a page counts as redesigned if nothing on it is as similar as this
    margin: float = 0.1  # how far the winner must be ahead
    weights: Mapping[str, float] = field(default_factory=lambda: WEIGHTS)
    vouchers: tuple[Voucher, ...] = tuple(VOUCHERS.values())


class Match(StrEnum):
    FOUND = "found"
    HEALED = "healed"
    AMBIGUOUS = "ambiguous"
    ABSENT = "absent"


@dataclass(frozen=True)
class Candidate:
    """An element, and how it compares with the target."""

    element: Element
    missed: tuple[str, ...]  # the target's attributes that it does not have word for word
    differences: tuple[Difference, ...]
    likeness: Likeness
    similarity: float

    @property
    def veto(self) -> str:
        return next((each.words for each in self.differences if each.veto), "")

    @property
    def matched(self) -> list[str]:
        """The names of the features in which it is much like the recorded element."""
        return [name.replace("html_", "").replace("_", " ") for name, value in self.likeness.items() if value >= 0.8]

    def refused(self, why: str) -> Candidate:
        return replace(self, differences=(Difference(why), *self.differences))


@dataclass(frozen=True)
class Resolution:
    match: Match
    winner: Candidate | None = None
    others: tuple[Candidate, ...] = ()  # the runners-up, best first

    @property
    def element(self) -> Element | None:
        return self.winner.element if self.winner else None


def resolve(
    bound: BoundTarget, candidates: Sequence[Element], lexicon: Lexicon, *, heal: bool = True, tuning: Tuning = Tuning()
) -> Resolution:
    """Only a target with evidence heals. One that a person wrote must match word for word."""
    heal = heal and bound.evidence is not None and not bound.target.nth
    roles = related_roles(bound.target.role) if bound.target.role else None
    judged = [
        _judge(bound, each, lexicon, tuning, heal=heal) for each in candidates if roles is None or each.role in roles
    ]
    judged = _with_doubts(bound, judged, tuning, heal=heal)
    eligible = [each for each in judged if not each.veto]
    eligible = [each for each in eligible if "behind" not in each.element.traits] or eligible
    refused = sorted((each for each in judged if each.veto), key=_rank, reverse=True)
    if bound.target.nth:
        return _by_position(bound, judged, refused)
    ranked = _without_wrappers(_finalists(bound, eligible))
    if not ranked:
        return Resolution(Match.ABSENT, None, tuple(refused[:_RUNNERS_UP]))
    winner, rivals = ranked[0], [each for each in ranked[1:] if not _same_control(ranked[0].element, each.element)]
    if rivals:
        if not heal or not all(_is_clearly_ahead(bound, winner, rival, tuning) for rival in rivals):
            return Resolution(Match.AMBIGUOUS, None, (winner, *rivals))
        twinned = Difference(f"{len(rivals)} more like it have appeared", veto=False)
        winner = replace(winner, differences=(*winner.differences, twinned))
    others = (*rivals, *refused)[:_RUNNERS_UP]
    return Resolution(Match.HEALED if winner.differences else Match.FOUND, winner, others)


def _finalists(bound: BoundTarget, eligible: list[Candidate]) -> list[Candidate]:
    """Keeps the closest matches, best first.

    One that still has the target's label is never passed over, except for a link to the recorded address.
    """
    labelled = [each for each in eligible if "name" not in each.missed]
    literal = [each for each in labelled if fold(each.element.name) == fold(bound.target.name)]
    finalists = literal or labelled or eligible
    finalists = [each for each in finalists if not each.missed] or finalists
    has_it = any(each.likeness.get("href") == 1 for each in finalists)
    at_the_address = [
        each
        for each in eligible
        if has_address(each.element, each.likeness) or (each.likeness.get("href") == 1 and not has_it)
    ]
    unique = {id(each): each for each in (*finalists, *at_the_address)}.values()
    return sorted(unique, key=lambda each: (_FOR_LABEL * ("name" in each.missed) - each.similarity, each.element.path))


def _rank(judged: Candidate) -> float:
    """Orders candidates whether or not they may be used: the label first, then similarity."""
    for_new_label = 0.0 if judged.veto else 0.3
    for_label = for_new_label if "name" in judged.missed else 0.5
    for_role = -0.1 if "role" in judged.missed else 0.0
    for_row = -1.0 if "row" in judged.missed else 0.0
    return for_label + judged.similarity + for_role + for_row


def judge_all(
    bound: BoundTarget, candidates: Sequence[Element], lexicon: Lexicon, tuning: Tuning = Tuning()
) -> list[Candidate]:
    """Gives every candidate, best first, vetoed or not. This is for explanations and benchmarks, not for acting."""
    return sorted((_judge(bound, each, lexicon, tuning, heal=True) for each in candidates), key=_rank, reverse=True)


def _judge(bound: BoundTarget, element: Element, lexicon: Lexicon, tuning: Tuning, *, heal: bool) -> Candidate:
    missed = mismatches(bound.target, element, bound.traits)
    alike = likeness(bound.evidence, element) if bound.evidence else {}
    changes = list(healing_differences(bound, element, missed, alike, lexicon, tuning.vouchers))
    if not any(each.veto for each in changes):
        changes += differences(bound, element, lexicon)
    judged = Candidate(element, tuple(missed), tuple(changes), alike, score(alike, tuning.weights))
    why = "" if judged.veto else _refusal(bound, judged, heal=heal)
    return judged.refused(why) if why else judged


def _refusal(bound: BoundTarget, judged: Candidate, *, heal: bool) -> str:
    """Says why a candidate that nothing has vetoed still may not be used, or gives ""."""
    element, changes = judged.element, judged.differences
    if "hidden" in element.traits:
        return "it is hidden"
    if changes and not heal:
        return changes[0].words
    beyond_role = [each for each in changes if each.key or set(judged.missed) - {"role"}]
    if bound.irreversible and beyond_role:
        return f"{beyond_role[0].words}, and the step cannot be taken back"
    return ""


def _with_doubts(bound: BoundTarget, judged: list[Candidate], tuning: Tuning, *, heal: bool) -> list[Candidate]:
    """Refuses those that are too little like the recorded element.

    On a page that was redesigned as a whole nothing is like it, so a link needs only its label.
    """
    shown = (each for each in judged if "hidden" not in each.element.traits)
    is_lenient = heal and not bound.irreversible and all(each.similarity < tuning.redesigned for each in shown)

    def doubted(each: Candidate) -> Candidate:
        if each.veto or not (doubt := _doubt(bound, each, tuning)):
            return each
        kept_its_label = not {"name", "css"} & set(each.missed)
        return replace(
            each, differences=(Difference(doubt, veto=not (is_lenient and kept_its_label)), *each.differences)
        )

    return list(map(doubted, judged))


def _doubt(bound: BoundTarget, judged: Candidate, tuning: Tuning) -> str:
    """Says in what way a candidate is too little like the recorded element, or gives ""."""
    element, alike = judged.element, judged.likeness
    is_of_the_form = hands_in_the_same_form(bound.evidence, element) or "radios" in element.traits
    if {"name", "css"} & set(judged.missed) and not is_of_the_form:
        change = judged.differences[0].words
        # Pages link to one address from many places, so for a new label the address alone is not enough.
        without_address = score({name: value for name, value in alike.items() if name != "href"}, tuning.weights)
        if (without_address if alike.get("href") == 1 else judged.similarity) < tuning.reworded:
            return f"{change}, and little else is alike"
        vouched = any(alike.get(name, 0) >= 0.6 for name in ("test_id", "field", "html_id", "peers"))
        if alike.get("position", 1) < tuning.near and not (vouched or bound.target.row):
            return f"{change}, and it stands far from where the recorded one did"
    address_varies = bound.given or bound.has("soft") or bound.target.row or bound.target.nth
    if alike.get("href", 1) < 1 and not address_varies and judged.similarity < tuning.moved_link:
        return f"it leads to {element.href or 'no address'}, and stands elsewhere"
    return ""


def _is_clearly_ahead(bound: BoundTarget, winner: Candidate, rival: Candidate, tuning: Tuning) -> bool:
    one, other = winner.element, rival.element
    in_rows = {one.row_kind, other.row_kind} <= {"table", "list"} and one.cells and other.cells
    has_the_address = winner.likeness.get("href") == 1 and not bound.given
    if bound.target.row or bound.irreversible or (in_rows and not has_the_address):
        return False  # nothing but its key may choose a row
    if one.role in CONTROLS - {"link"} or "clickable" in one.traits:
        # An id or a place may have passed to the newcomer, so neither can choose between two controls that act.
        lead = score(winner.likeness, tuning.weights, IDENTIFYING) - score(rival.likeness, tuning.weights, IDENTIFYING)
        return lead >= 3 * tuning.margin
    return winner.similarity - rival.similarity >= tuning.margin


def _same_control(one: Element, other: Element) -> bool:
    leads = address_key(one.href) == address_key(other.href) and one.href
    return interchangeable(replace(one, href=other.href, name=other.name) if leads else one, other)


def _without_wrappers(ranked: list[Candidate]) -> list[Candidate]:
    """To a person, an element and a box around it that has the same text are one thing."""
    kept: list[Candidate] = []
    for each in ranked:
        if not any(_nested(each.element, other.element) for other in kept):
            kept.append(each)
    return kept


def _nested(one: Element, other: Element) -> bool:
    outer, inner = sorted((one, other), key=lambda element: len(element.path))
    same_text = (
        outer.text == inner.text and outer.page.url == inner.page.url and not {outer.role, inner.role} <= CONTROLS
    )
    return bool(outer.path) and inner.path.startswith(f"{outer.path}/") and same_text


def _by_position(bound: BoundTarget, judged: list[Candidate], refused: list[Candidate]) -> Resolution:
    """Counts all that fit the target, vetoed or not. Otherwise a veto would pass the position on to the next."""
    twins, index = bound.evidence.twins if bound.evidence else "", int(bound.target.nth)
    fitting = [each for each in judged if not (each.missed or "hidden" in each.element.traits)]
    fitting = [each for each in fitting if "behind" not in each.element.traits] or fitting
    if twins:  # the recorder's own position, which leaves out the days of other months
        fitting = [each for each in fitting if ("outside" in each.element.traits) == bound.has("outside")] or fitting
    if fitting and twins and twins != str(len(fitting)):
        why = f"there were {twins} like it, and only their order told them apart"
        return Resolution(Match.AMBIGUOUS, None, tuple(each.refused(why) for each in fitting))
    if abs(index) > len(fitting):
        return Resolution(Match.ABSENT, None, tuple(refused[:_RUNNERS_UP]))
    chosen = fitting[index - 1 if index > 0 else index]
    return Resolution(Match.ABSENT, None, (chosen,)) if chosen.veto else Resolution(Match.FOUND, chosen)
