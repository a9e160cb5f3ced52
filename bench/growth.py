"""How time and memory grow with the work: `python bench/growth.py [KEY...]`. Each figure is 1 where nothing grows."""

import json
import statistics
import sys
import time
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from bench.peers.tools import run
from bench.speed import BROWSER, FORM, REFRAIN, Figures, main, record_batch, rows_into
from refrain.files import state_folder
from refrain.flow.reader import read_flow
from refrain.flow.writer import write_flow
from refrain.lexicon import load_lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.journal import Journal
from refrain.session.hosts import client
from refrain.vault import Vault
from tests.apps.django_admin import DjangoAdmin
from tests.support.site import Site


def grown(key: str, unit: str, by_size: dict[int, float]) -> Figures:
    first, *_, last = by_size.values()
    print(f"{key:16}" + "; ".join(f"{size:,}: {value:,.2f} {unit}" for size, value in by_size.items()), flush=True)
    return {key: round(last / first, 2)}


def rows(_: int) -> Figures:
    """Each row ends on the empty form: the list of customers would itself get slower as it grew."""
    with DjangoAdmin(Path("batch").absolute()) as django:
        record_batch(django, "[name=_addanother]")
        took = {count: rows_into(django, count, REFRAIN, "replay", "batch.xml", "--rows") for count in (200, 2000)}
    times = grown("row_time", "ms", {count: each.seconds * 1000 / count for count, each in took.items()})
    return times | grown("row_memory", "MB", {count: each.megabytes for count, each in took.items()})


def compiling(rounds: int) -> Figures:
    """A real journal's steps are repeated, each time with other values, and closed into a flow."""
    with Site() as site:
        site.serve(FORM)
        run(BROWSER, "open", site.url)
        for number in range(1, 11):
            run(BROWSER, "fill", f"#f{number}", "VALUE")
            run(BROWSER, "click", f"text=Keep {number}")
        lines = (state_folder("sessions", "default") / "journal.jsonl").read_text().splitlines()
        run(BROWSER, "close", "--discard")
    head, round_of_steps, lexicon = lines[:2], lines[2:22], load_lexicon()
    compiled, parsed = {}, {}
    for size in (100, 1000, 10_000):
        repeats = (line.replace("VALUE", f"Value {turn}") for turn in range(size // 20) for line in round_of_steps)
        Path("journal").write_text("".join(f"{line}\n" for line in [*head, *repeats][: size + 1]))
        closing, reading = [], []
        for _ in range(max(1, rounds // 2)):
            started = time.perf_counter()
            flow = compile_flow(Journal(Path("journal"), Vault()).read(), lexicon, Path.cwd())[0]
            content, closed = write_flow(flow), time.perf_counter()
            assert len(list(read_flow(content, "flow.xml").steps())) == size
            closing.append(closed - started)
            reading.append(time.perf_counter() - closed)
        compiled[size], parsed[size] = (statistics.median(each) * 1000 / size for each in (closing, reading))
    return grown("compile_step", "ms", compiled) | grown("parse_step", "ms", parsed)


def daemon(_: int) -> Figures:
    with Site() as site:
        site.serve(FORM)
        run(BROWSER, "open", site.url)
        process = psutil.Process(json.loads(run(BROWSER, "status", "--json").output)["data"]["pid"])
        commands = (["snapshot"], ["get", "value", "#f1"], ["find", "Keep 7"], ["status"], ["fill", "#f1", "Value"])
        weights = {}
        try:
            for count in range(1, 5001):
                status, _, errors = client.send("default", commands[count % len(commands)], "")
                assert status == 0, errors
                if count in (500, 2500, 5000):
                    weights[count] = process.memory_info().rss / 2**20
        finally:
            run(BROWSER, "close", "--discard")
    return grown("daemon_memory", "MB", weights)


if __name__ == "__main__":
    main({work.__name__: work for work in (compiling, daemon, rows)}, __doc__)
