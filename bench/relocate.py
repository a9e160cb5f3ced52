"""Scores the shipped resolver on a corpus of real redesigns, beside Similo.

    python bench/relocate.py DIR [--curve] [--cross-validate] [--errors]

DIR holds a SITE.json for each site: {"candidates": [element], "targets": [{"recorded": element, "answer": index}]}.
An element has tag, id, name, cls, href, alt, xpath, idxpath, is_button, x, y, w, h, text and neighbor_text.
The answer's direct parent or child counts as right. For the absent test the answer is removed with its ancestors
and descendants; any choice is then a false pick, except a twin with the same text and address.
The last line is JSON: `cases`, and `right`, `wrong`, `refused`, `false_picks` and `ranked_first` as counts.
"""

from __future__ import annotations

import argparse
import itertools
import json
import math
import re
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from refrain.flow.model import Target
from refrain.lexicon import load_lexicon
from refrain.lexicon.text import tidy
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.targeting.resolver import Tuning, judge_all, resolve
from refrain.targeting.similarity import appearance_of

Raw = dict[str, Any]
ROLES = {"a": "link", "button": "button", "input": "textbox", "textarea": "textbox", "select": "combobox"}
ROLES |= {"li": "listitem", "p": "paragraph", "td": "cell"} | {f"h{level}": "heading" for level in range(1, 7)}
LANDMARKS = {"nav": "navigation", "header": "banner", "footer": "contentinfo", "main": "main", "aside": "complementary"}
KEYS = ("right", "wrong", "refused", "false_picks", "ranked_first")
LEXICON = load_lexicon()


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
            hint=raw["alt"],
            path="/".join(steps),
            box=(raw["x"], raw["y"], raw["w"], raw["h"]),
            peers=(raw["neighbor_text"],) if raw["neighbor_text"] else (),
            landmark=next((LANDMARKS[tag] for tag in tags if tag in LANDMARKS), ""),
        )
    return raw["element"]


def as_sought(raw: Raw) -> BoundTarget:
    """As the recorder words it: by role and name, or by a selector where it has no name."""
    element = as_element(raw)
    return BoundTarget(
        Target(element.role, tidy(element.name), css="" if element.name else "(recorded)"), appearance_of(element)
    )


class Refrain:
    def __init__(self, tuning: Tuning, *, quickly: bool = False) -> None:
        self.tuning, self.quickly = tuning, quickly

    def pick(self, recorded: Raw, candidates: list[Raw]) -> Raw | None:
        allowed = _unvetoed(recorded, candidates) if self.quickly else candidates
        verdict = resolve(as_sought(recorded), [as_element(each) for each in allowed], LEXICON, tuning=self.tuning)
        return next((each for each in allowed if each["element"] is verdict.element), None)

    def first(self, recorded: Raw, candidates: list[Raw]) -> Raw:
        if "first" not in recorded:  # no threshold bears on this
            best = judge_all(as_sought(recorded), [as_element(each) for each in candidates], LEXICON)[0]
            recorded["first"] = next(each for each in candidates if each["element"] is best.element)
        return recorded["first"]


def _unvetoed(recorded: Raw, candidates: list[Raw]) -> list[Raw]:
    """Those that the loosest thresholds let through, found once, so that a grid of thresholds takes seconds."""
    if "unvetoed" not in recorded:
        judged = judge_all(as_sought(recorded), [as_element(each) for each in candidates], LEXICON, Tuning(0, 0, 0))
        recorded["unvetoed"] = {id(each.element) for each in judged if not each.veto}
    return [each for each in candidates if id(each["element"]) in recorded["unvetoed"]]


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


def row(label: str, counts: dict[str, int], cases: int) -> None:
    print(f"{label:34}" + "".join(f"{counts[key]:6} {counts[key] / cases:6.1%}" for key in KEYS), flush=True)


def cross_validate(cases: list[Case]) -> dict[str, int]:
    """Leaves one site out, takes the best of a grid on the others, and scores that on the site."""
    grid = [Tuning(*each) for each in itertools.product((0.2, 0.3, 0.45), (0.15, 0.25, 0.35), (0.05, 0.1, 0.2))]
    results = [tally(Refrain(tuning, quickly=True), cases) for tuning in grid]

    def worth(by_site: dict[str, Counter[str]], left_out: str) -> int:
        counts = total({site: each for site, each in by_site.items() if site != left_out})
        return counts["right"] - 10 * counts["wrong"] - counts["false_picks"]

    return total({site: max(results, key=lambda each: worth(each, site))[site] for site in results[0]})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--curve", action="store_true", help="also with other margins and thresholds")
    parser.add_argument("--cross-validate", action="store_true", help="also with thresholds chosen on other sites")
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
    row("Refrain", shipped, len(cases))
    similo = total(tally(Similo(), cases))
    row("Similo", similo, len(cases))
    for margin, moved in [(0.0, 0.0), (0.05, 0.15), (0.2, 0.35), (0.3, 0.5)] * options.curve:
        tuning = replace(Tuning(), margin=margin, moved_link=moved)
        row(f"margin {margin}, moved link {moved}", total(tally(Refrain(tuning, quickly=True), cases)), len(cases))
    if options.cross_validate:
        row("cross-validated by site", cross_validate(cases), len(cases))
    print(json.dumps({"cases": len(cases), **shipped, "similo": similo}))


if __name__ == "__main__":
    main()
