"""Scores the shipped resolver on a corpus of real redesigns, beside Similo.

    python bench/relocate.py DIR [--curve] [--cross-validate] [--perturb] [--errors] [--no-similo]

DIR holds a SITE.json for each site: {"candidates": [element], "targets": [{"recorded": element, "answer": index}]}.
An element has tag, id, name, cls, href, alt, xpath, idxpath, is_button, x, y, w, h, text and neighbor_text.
The answer's direct parent or child counts as right. For the absent test the answer is removed with its ancestors
and descendants; any choice is then a false pick, except a twin with the same text and address.
The last line is JSON: `cases`, and `right`, `wrong`, `refused`, `false_picks` and `ranked_first` as counts.
"""

from __future__ import annotations

import argparse
import functools
import heapq
import json
import math
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from refrain.flow.model import Target
from refrain.lexicon import load_lexicon
from refrain.lexicon.text import fold, tidy
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.healing import related_roles
from refrain.targeting.resolver import Tuning, judge_all, resolve
from refrain.targeting.similarity import WEIGHTS, address_key, appearance_of, likeness, score
from refrain.targeting.vouching import VOUCHERS

Raw = dict[str, Any]
ROLES = {"a": "link", "button": "button", "input": "textbox", "textarea": "textbox", "select": "combobox"}
ROLES |= {"li": "listitem", "p": "paragraph", "td": "cell"} | {f"h{level}": "heading" for level in range(1, 7)}
LANDMARKS = {"nav": "navigation", "header": "banner", "footer": "contentinfo", "main": "main", "aside": "complementary"}
KEYS = ("right", "wrong", "refused", "false_picks", "ranked_first")
LEXICON = load_lexicon()
THRESHOLDS = {
    "reworded": (0, 0.2, 0.3, 0.4, 0.5),
    "near": (0, 0.15, 0.3, 0.45),
    "moved_link": (0, 0.3, 0.4, 0.5, 0.6),
    "redesigned": (0, 0.5, 0.6, 0.7),
}
THRESHOLDS |= {"margin": (0.05, 0.1, 0.2)}
CLOSEST = 8


@dataclass(frozen=True)
class Case:
    site: str
    recorded: Raw
    answer: Raw
    candidates: list[Raw]

    def is_right(self, pick: Raw | None) -> bool:
        if pick is None:
            return False
        paths = (pick["xpath"], self.answer["xpath"])
        return paths[0] == paths[1] or any(inner.rpartition("/")[0] == outer for inner, outer in (paths, paths[::-1]))

    def without_answer(self) -> list[Raw]:
        gone = self.answer["xpath"] + "/"
        return [
            each
            for each in self.candidates
            if not (gone.startswith(each["xpath"] + "/") or each["xpath"].startswith(gone))
        ]

    def is_twin(self, pick: Raw) -> bool:
        return bool(pick["text"]) and (pick["text"], pick["href"]) == (self.answer["text"], self.answer["href"])


def as_element(raw: Raw) -> Element:
    """What the web surface would say of it, as far as the corpus tells."""
    if "element" not in raw:
        steps = [step.removesuffix("[1]") for step in raw["xpath"].split("/")[3:]]
        tags = [step.partition("[")[0] for step in reversed(steps)]
        raw["element"] = Element(
            handle=raw["xpath"],
            role="button" if raw["is_button"] and raw["tag"] == "input" else ROLES.get(raw["tag"], ""),
            name=" ".join((raw["text"] or raw["alt"]).split()),
            text=raw["text"],
            tag=raw["tag"],
            html_id=raw["id"],
            field=raw["name"],
            classes=raw["cls"],
            href=raw["href"] if not re.search(r"^javascript:|#$", raw["href"]) else "",
            hint=raw["alt"] or (raw["text"] if raw["tag"] == "input" and not raw["is_button"] else ""),
            path="/".join(steps),
            box=(raw["x"], raw["y"], raw["w"], raw["h"]),
            peers=(raw["neighbor_text"],) if raw["neighbor_text"] else (),
            landmark=next((LANDMARKS[tag] for tag in tags if tag in LANDMARKS), ""),
        )
    return raw["element"]


def as_sought(raw: Raw) -> BoundTarget:
    """As the recorder words it: by role and name, or by a selector where it has no name."""
    if "sought" not in raw:
        element = as_element(raw)
        target = Target(element.role, tidy(element.name), css="" if element.name else "(recorded)")
        raw["sought"] = BoundTarget(target, appearance_of(element))
    return raw["sought"]


class Refrain:
    def __init__(self, tuning: Tuning) -> None:
        self.tuning = tuning

    def pick(self, recorded: Raw, candidates: list[Raw]) -> Raw | None:
        verdict = resolve(as_sought(recorded), list(map(as_element, candidates)), LEXICON, tuning=self.tuning)
        return next((each for each in candidates if each["element"] is verdict.element), None)

    def first(self, recorded: Raw, candidates: list[Raw]) -> Raw:
        best = judge_all(as_sought(recorded), list(map(as_element, candidates)), LEXICON, self.tuning)[0]
        return next(each for each in candidates if each["element"] is best.element)


def shortlisted(case: Case) -> Case:
    """Keeps the candidates that the loosest tuning lets through, and the most alike, so that tunings are tried fast."""
    sought = as_sought(case.recorded)
    assert sought.evidence
    evidence, marks = sought.evidence, _marks(case.recorded)
    related = [as_element(each) for each in case.candidates if marks & _marks(each)]
    kept = {id(each.element) for each in judge_all(sought, related, LEXICON, Tuning(0, 0, 0, 0)) if not each.veto}
    roles = related_roles(sought.target.role)
    of_its_kind = [
        each["element"] for each in case.candidates if not sought.target.role or each["element"].role in roles
    ]
    if evidence.href:
        kept |= set(map(id, heapq.nlargest(CLOSEST, of_its_kind, key=lambda each: score(likeness(evidence, each)))))
    return replace(case, candidates=[each for each in case.candidates if id(each["element"]) in kept] or [case.answer])


def _marks(raw: Raw) -> set[str]:
    """An element that shares none of these with the recorded one is ruled out under any tuning."""
    if "marks" not in raw:
        element = as_element(raw)
        words = (fold(element.name), fold(element.hint), *LEXICON.meanings.senses(element.name))
        raw["marks"] = {*words, element.html_id, element.field, address_key(element.href)} - {""}
    return raw["marks"]


def perturbed(case: Case, seed: int) -> Case:
    """Makes the redesign larger, by changing the recorded element. Its tag and label change the least often."""
    chance = random.Random(f"{seed} {case.site} {case.recorded['xpath']}")
    old = {key: value for key, value in case.recorded.items() if key not in ("element", "marks", "sought")}
    address = old["href"]
    addresses = (address.replace("//", "//old.", 1), f"{address}?from=menu", re.sub(r"(?<=\w)/.*", "/page", address))
    tag = chance.choice(("a", "button", "span", "li")) if old["tag"] in ("a", "button", "span", "li") else old["tag"]
    changes: list[Raw] = [
        {"id": chance.choice(("", "old-id"))},
        {"cls": "old style"},
        {"xpath": "/html[1]/body[1]/center[1]/table[1]/" + old["xpath"].rpartition("/")[2]},
        {"x": chance.randrange(1800), "y": round(old["y"] * chance.uniform(0.5, 2)), "w": old["w"] * 2},
        {"neighbor_text": "other words"},
        {"href": chance.choice(addresses) if address.startswith("http") else address},
    ]
    rarer: list[Raw] = [
        {"tag": tag, "href": address * (tag == "a")},
        {"text": old["text"] and f"{old['text']} submenu"},
    ]
    for change, share in [*((each, 0.4) for each in changes), *((each, 0.1) for each in rarer)]:
        old |= change if chance.random() < share else {}
    return replace(case, recorded=old)


class Similo:
    """After Nass, Alégroth, Feldt, Leotta and Ricca: a weighted sum over fourteen properties. It never refuses."""

    def pick(self, recorded: Raw, candidates: list[Raw]) -> Raw:
        return max(candidates, key=lambda each: self.score(recorded, each))

    first = pick

    def score(self, then: Raw, now: Raw) -> float:
        scores = now.setdefault("similo", {})
        if id(then) not in scores:
            equal = sum(bool(then[key]) and then[key].lower() == now[key].lower() for key in ("tag", "id", "name"))
            words = [set(each["neighbor_text"].lower().split()) for each in (then, now)]
            strong = equal + _alike(then["text"], now["text"]) + len(words[0] & words[1]) / max(*map(len, words), 1)
            weak = sum(_alike(then[key], now[key]) for key in ("cls", "href", "alt", "xpath", "idxpath"))
            weak += (then["is_button"] == now["is_button"]) + max(
                0, 1 - math.hypot(then["x"] - now["x"], then["y"] - now["y"]) / 100
            )
            weak += _ratio(then["w"] * then["h"], now["w"] * now["h"])
            weak += _ratio(then["w"] / max(then["h"], 1), now["w"] / max(now["h"], 1))
            scores[id(then)] = 1.5 * strong + 0.5 * weak
        return scores[id(then)]


def _ratio(one: float, other: float) -> float:
    return min(one, other) / max(one, other, 1e-9)


def _alike(one: str, other: str) -> float:
    """One less the edit distance over the length. The distance is Myers's bit-parallel one."""
    one, other = one.lower(), other.lower()
    if not one or not other:
        return 0.0
    places: dict[str, int] = {}
    for index, letter in enumerate(one):
        places[letter] = places.get(letter, 0) | 1 << index
    full, top = (1 << len(one)) - 1, 1 << len(one) - 1
    up, down, distance = full, 0, len(one)
    for letter in other:
        same = places.get(letter, 0) | down
        level = (((same & up) + up) ^ up) | same
        gain, loss = down | ~(level | up), up & level
        distance += bool(gain & top) - bool(loss & top)
        gain = gain << 1 | 1
        up, down = (loss << 1 | ~(level | gain)) & full, gain & level & full
    return 1 - distance / max(len(one), len(other))


def tally(
    method: Refrain | Similo, cases: list[Case], say: Callable[[str], None] | None = None
) -> dict[str, Counter[str]]:
    by_site: dict[str, Counter[str]] = {}
    for case in cases:
        pick, stray = method.pick(case.recorded, case.candidates), method.pick(case.recorded, case.without_answer())
        marks = ["right" if case.is_right(pick) else "wrong" if pick else "refused"]
        marks += ["false_picks"] * (stray is not None and not case.is_twin(stray))
        marks += ["ranked_first"] * case.is_right(pick or method.first(case.recorded, case.candidates))
        by_site.setdefault(case.site, Counter()).update(marks)
        if say and marks != ["right", "ranked_first"]:
            shown = [
                each and (each["tag"], each["text"][:24], each["href"][-28:], each["x"], each["y"])
                for each in (case.recorded, case.answer, pick, stray)
            ]
            say(f"{case.site} {marks}: recorded {shown[0]}, answer {shown[1]}, picked {shown[2]}, else {shown[3]}")
    return by_site


def total(by_site: dict[str, Counter[str]]) -> dict[str, int]:
    return {key: sum(counts[key] for counts in by_site.values()) for key in KEYS}


def row(label: str, counts: dict[str, int], cases: int, keys: tuple[str, ...] = KEYS[:-1]) -> None:
    print(f"{label:34}" + "".join(f"{counts[key]:6} {counts[key] / cases:6.1%}" for key in keys), flush=True)


def variations(tuning: Tuning) -> Iterator[tuple[str, Tuning]]:
    """Yields each tuning that differs in one rule, threshold or weight."""
    for name, rule in VOUCHERS.items():
        rules = tuple(each for each in VOUCHERS.values() if (each in tuning.vouchers) != (each is rule))
        yield f"{'with' if rule in rules else 'without'} the {name} rule", replace(tuning, vouchers=rules)
    for name, values in THRESHOLDS.items():
        for value in values:
            if value != getattr(tuning, name):
                yield f"{name} {value}", replace(tuning, **{name: value})
    for name, weight in tuning.weights.items():
        for value in sorted({0, 1, 2} - {weight}):
            yield f"weight of {name} {value}", replace(tuning, weights={**tuning.weights, name: value})


def cross_validate(cases: list[Case]) -> dict[str, int]:
    """Leaves each site out in turn, chooses rules, thresholds and weights on the others, and scores those on the site.

    The search starts from equal weights and no rules, and takes the best single change while one helps two sites.
    """
    results: dict[str, dict[str, Counter[str]]] = {}

    def by_site(tuning: Tuning) -> dict[str, Counter[str]]:
        if repr(tuning) not in results:
            results[repr(tuning)] = tally(Refrain(tuning), cases)
        return results[repr(tuning)]

    def gain(left_out: str, old: Tuning, new: Tuning) -> int:
        gains = [worth(by_site(new)[site]) - worth(counts) for site, counts in by_site(old).items() if site != left_out]
        return sum(gains) if sum(each > 0 for each in gains) > 1 else 0

    def chosen_without(site: str) -> Tuning:
        tuning = Tuning(0, 0, 0, 0, weights=dict.fromkeys(WEIGHTS, 1), vouchers=())
        while True:
            best = max((each for _, each in variations(tuning)), key=functools.partial(gain, site, tuning))
            if gain(site, tuning, best) <= 0:
                return tuning
            tuning = best

    return total({site: by_site(chosen_without(site))[site] for site in dict.fromkeys(case.site for case in cases)})


def worth(counts: Counter[str]) -> int:
    """A wrong pick costs five right ones. A false pick costs less, since few targets are ever removed."""
    return 2 * counts["right"] - 10 * counts["wrong"] - counts["false_picks"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--curve", action="store_true", help="also with each rule or number changed")
    parser.add_argument("--cross-validate", action="store_true", help="also with all of those chosen on other sites")
    parser.add_argument("--perturb", action="store_true", help="also with seeded changes that enlarge each redesign")
    parser.add_argument("--no-similo", action="store_true", help="leave out Similo, which is slow")
    parser.add_argument("--errors", action="store_true", help="list the cases that are not right")
    options = parser.parse_args()
    sites = {path.stem: json.loads(path.read_text(encoding="utf-8")) for path in sorted(options.folder.glob("*.json"))}
    cases = [
        Case(name, target["recorded"], site["candidates"][target["answer"]], site["candidates"])
        for name, site in sites.items()
        for target in site["targets"]
    ]
    if not cases:
        parser.error(f"{options.folder} holds no SITE.json with targets")
    shipped = total(tally(Refrain(Tuning()), cases, print if options.errors else None))
    print(f"{len(cases)} cases on {len(sites)} sites".ljust(34) + "".join(f"{key:>13}" for key in KEYS))
    row("Refrain", shipped, len(cases), KEYS)
    similo = {} if options.no_similo else total(tally(Similo(), cases))
    if similo:
        row("Similo", similo, len(cases), KEYS)
    if options.perturb:
        harder = [shortlisted(perturbed(case, seed)) for seed in range(3) for case in cases]
        row("perturbed, three times each", total(tally(Refrain(Tuning()), harder)), len(harder))
    short = [shortlisted(case) for case in cases] if options.curve or options.cross_validate else []
    for label, tuning in variations(Tuning()) if options.curve else ():
        row(label, total(tally(Refrain(tuning), short)), len(cases))
    if options.cross_validate:
        row("cross-validated by site", cross_validate(short), len(cases))
    print(json.dumps({"cases": len(cases), **shipped, "similo": similo}))


if __name__ == "__main__":
    main()
