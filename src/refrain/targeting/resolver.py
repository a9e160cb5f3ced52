"""From a target and its candidates to a verdict."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from refrain.lexicon.text import fold
from refrain.targeting.element import Element
from refrain.targeting.fit import interchangeable, misfits
from refrain.targeting.identity import veto
from refrain.targeting.sought import Sought


class Finding(StrEnum):
    FOUND = "found"
    AMBIGUOUS = "ambiguous"
    ABSENT = "absent"


@dataclass(frozen=True)
class Verdict:
    finding: Finding
    element: Element | None = None
    others: tuple[tuple[Element, str], ...] = ()  # the runners-up, each with why it was not chosen


def resolve(sought: Sought, candidates: Sequence[Element]) -> Verdict:
    target, fitting, refused = sought.target, [], []
    for element in candidates:
        if misfits(target, element, counted=sought.has("count")):
            continue
        if reason := "it is hidden" if "hidden" in element.traits else veto(sought, element):
            refused.append((element, reason))
        else:
            fitting.append(element)
    fitting = [element for element in fitting if "behind" not in element.traits] or fitting
    if target.nth:
        twins = sought.evidence.twins if sought.evidence else ""
        if twins and twins != str(len(fitting)):
            changed = f"there were {twins} like it, and only their order told them apart"
            return Verdict(Finding.AMBIGUOUS if fitting else Finding.ABSENT, None, tuple((e, changed) for e in fitting))
        index = int(target.nth)
        fitting = fitting[index - 1 : index] if index > 0 else fitting[index:][: int(len(fitting) >= -index)]
    fitting = [element for element in fitting if fold(element.name) == fold(target.name)] or fitting
    if not fitting:
        return Verdict(Finding.ABSENT, None, tuple(refused))
    if all(interchangeable(fitting[0], other) for other in fitting[1:]):
        return Verdict(Finding.FOUND, fitting[0])
    return Verdict(Finding.AMBIGUOUS, None, tuple((element, "") for element in fitting))
