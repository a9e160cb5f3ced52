"""From a target and its candidates to a verdict: identity vetoes first, then similarity, then a clear winner."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

from refrain.lexicon import Lexicon
from refrain.lexicon.text import fold
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import CONTROLS, Element
from refrain.targeting.exact import interchangeable, mismatches
from refrain.targeting.healing import departures, related_roles
from refrain.targeting.identity import Difference, differences
from refrain.targeting.similarity import TELLING, WEIGHTS, Likeness, address_key, likeness, score

_RUNNERS_UP = 5
_FAR = 0.03  # as a likeness of position: about 1,400 pixels


@dataclass(frozen=True)
class Tuning:
    """`bench/relocate.py` cross-validates these."""

    reworded: float = 0.3  # the least similarity for an element whose label has changed
    moved_link: float = 0.25  # the least for a link that has kept its label and now leads elsewhere
    margin: float = 0.1  # how far the winner must be ahead
    weights: Mapping[str, float] = field(default_factory=lambda: WEIGHTS)


class Match(StrEnum):
    FOUND = "found"
    HEALED = "healed"
    AMBIGUOUS = "ambiguous"
    ABSENT = "absent"


@dataclass(frozen=True)
class Candidate:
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
    """Only a target with evidence heals: what a person wrote is taken at its word."""
    heal = heal and bound.evidence is not None and not bound.target.nth
    kin = related_roles(bound.target.role) if bound.target.role else None
    judged = [_judge(bound, each, lexicon, tuning, heal=heal) for each in candidates if kin is None or each.role in kin]
    standing = [each for each in judged if not each.veto]
    standing = [each for each in standing if "behind" not in each.element.traits] or standing
    refused = sorted((each for each in judged if each.veto), key=standing_of, reverse=True)
    if bound.target.nth:
        return _by_position(bound, standing, refused)
    # One that still has the target's label is never passed over for one that has not.
    labelled = [each for each in standing if "name" not in each.missed]
    literal = [each for each in labelled if fold(each.element.name) == fold(bound.target.name)]
    finalists = literal or labelled or standing
    finalists = [each for each in finalists if not each.missed] or finalists
    if not any(each.likeness.get("href") == 1 for each in finalists):  # unless only the other still leads there
        finalists += [each for each in standing if each.likeness.get("href") == 1]
    ranked = _without_wrappers(sorted(finalists, key=lambda each: (-each.similarity, each.element.path)))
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


def standing_of(judged: Candidate) -> float:
    """Orders candidates whether or not they may be used: the label first, then similarity."""
    label = 1.0 if "name" not in judged.missed else 0.6 if not judged.veto else 0.0
    return label * 0.5 + judged.similarity - 0.1 * ("role" in judged.missed) - ("row" in judged.missed)


def judge_all(
    bound: BoundTarget, candidates: Sequence[Element], lexicon: Lexicon, tuning: Tuning = Tuning()
) -> list[Candidate]:
    """Every candidate, best first, vetoed or not. For explanations and benchmarks; nothing acts on this."""
    return sorted(
        (_judge(bound, each, lexicon, tuning, heal=True) for each in candidates), key=standing_of, reverse=True
    )


def _judge(bound: BoundTarget, element: Element, lexicon: Lexicon, tuning: Tuning, *, heal: bool) -> Candidate:
    missed = mismatches(bound.target, element, counted=bound.has("count"), detailed=bound.has("detailed"))
    found = likeness(bound.evidence, element) if bound.evidence else {}
    noted = list(departures(bound, element, missed, found, lexicon))
    if not any(each.veto for each in noted):
        noted += differences(bound, element, lexicon)
    judged = Candidate(element, tuple(missed), tuple(noted), found, score(found, tuning.weights))
    if judged.veto:
        return judged
    if "hidden" in element.traits:
        return judged.refused("it is hidden")
    if noted and not heal:
        return judged.refused(noted[0].words)
    if bound.irreversible and (changed := [each for each in noted if each.key or set(missed) - {"role"}]):
        return judged.refused(f"{changed[0].words}, and the step cannot be taken back")
    # Pages link to one address from many places, so for a new label the address alone is not enough.
    unaided = score({name: value for name, value in found.items() if name != "href"}, tuning.weights)
    if {"name", "css"} & set(missed) and (unaided if found.get("href") == 1 else judged.similarity) < tuning.reworded:
        return judged.refused(f"{noted[0].words}, and little else is alike")
    vouched = any(found.get(name, 0) >= 0.6 for name in ("test_id", "field", "html_id", "peers"))
    if {"name", "css"} & set(missed) and found.get("position", 1) < _FAR and not (vouched or bound.target.row):
        return judged.refused(f"{noted[0].words}, and it stands far from where the recorded one did")
    varies = bound.given or bound.has("soft") or bound.target.row or bound.target.nth
    if found.get("href", 1) < 1 and not varies and judged.similarity < tuning.moved_link:
        return judged.refused(f"it leads to {element.href or 'no address'}, and stands elsewhere")
    return judged


def _is_clearly_ahead(bound: BoundTarget, winner: Candidate, rival: Candidate, tuning: Tuning) -> bool:
    one, other = winner.element, rival.element
    in_rows = {one.row_kind, other.row_kind} <= {"table", "list"} and one.cells and other.cells
    if (
        bound.target.row
        or bound.irreversible
        or (in_rows and not (winner.likeness.get("href") == 1 and not bound.given))
    ):
        return False  # nothing but its key may choose a row
    if one.role in CONTROLS - {"link"} or "clickable" in one.traits:
        # An id or a place may have passed to the newcomer, so neither can choose between two controls that act.
        lead = score(winner.likeness, tuning.weights, TELLING) - score(rival.likeness, tuning.weights, TELLING)
        return lead >= 3 * tuning.margin
    return winner.similarity - rival.similarity >= tuning.margin


def _same_control(one: Element, other: Element) -> bool:
    leads = address_key(one.href) == address_key(other.href) and one.href
    return interchangeable(replace(one, href=other.href) if leads else one, other)


def _without_wrappers(ranked: list[Candidate]) -> list[Candidate]:
    """An element and the box about it, saying the same, are one thing to a person."""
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


def _by_position(bound: BoundTarget, standing: list[Candidate], refused: list[Candidate]) -> Resolution:
    twins, index = bound.evidence.twins if bound.evidence else "", int(bound.target.nth)
    if standing and twins and twins != str(len(standing)):
        why = f"there were {twins} like it, and only their order told them apart"
        return Resolution(Match.AMBIGUOUS, None, tuple(each.refused(why) for each in standing))
    if abs(index) > len(standing):
        return Resolution(Match.ABSENT, None, tuple(refused[:_RUNNERS_UP]))
    return Resolution(Match.FOUND, standing[index - (index > 0)])
