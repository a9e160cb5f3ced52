"""Lets two sides take turns, and prints how they compare."""

import itertools
import statistics
import sys
from collections.abc import Callable
from pathlib import Path

from bench.peers.tools import Took
from tests.apps.django_admin import DjangoAdmin

BROWSER, REFRAIN = (Path(sys.executable).with_name(name) for name in ("browser", "refrain"))
NAMES = (f"Client {number:05}" for number in itertools.count())
Figures = dict[str, float]


def compare(key: str, rounds: int, ours: Callable[[], float], theirs: Callable[[], float], unit: str = "ms") -> Figures:
    samples: dict[object, list[float]] = {ours: [], theirs: []}
    for turn in range(rounds):
        for side in (ours, theirs)[:: 1 if turn % 2 else -1]:
            samples[side].append(side())
    return told(key, samples[ours], samples[theirs], unit)


def told(key: str, ours: list[float], theirs: list[float], unit: str) -> Figures:
    def spread(values: list[float]) -> str:
        least, median, most = (
            each * (1000 if unit == "ms" else 1) for each in (min(values), statistics.median(values), max(values))
        )
        return f"{median:,.0f} {unit} ({least:,.0f} to {most:,.0f})"

    ratio = round(statistics.median(theirs) / statistics.median(ours), 2)
    print(f"{key:12}ours {spread(ours):34}peer {spread(theirs):38}{ratio}", flush=True)
    return {key: ratio}


def stored(django: DjangoAdmin, work: Callable[[str], Took]) -> Took:
    took = work(name := next(NAMES))
    assert django.query("select count(*) from office_customer where name = ?", name) == [(1,)]
    return took
