"""How time and memory grow with the work: `python bench/growth.py [KEY...]`. Each figure is 1 where nothing grows."""

import datetime
import itertools
import json
import random
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from bench.peers.replays import FORM, record_batch, rows_into
from bench.peers.tools import run
from bench.peers.turns import BROWSER, REFRAIN, Figures
from bench.speed import main
from refrain.files import state_folder
from refrain.flow.reader import read_flow
from refrain.flow.writer import write_flow
from refrain.lexicon import load_lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.journal import Journal
from refrain.replayer.batch.rows import Batch, BatchRows
from refrain.replayer.prepare.inputs import BoundInputs, Inputs
from refrain.replayer.prepare.preflight import Preflight
from refrain.replayer.prepare.program import Program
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


LOOP = """<flow name="items" format="2">
  <param name="count"/>
  <open url="%s/list?count={{ count }}"/>
  <get what="table" role="table" into="orders"/>
  <for-each in="orders" as="order" key="{{ order.Number }}" on-error="continue">
    <goto url="/"/>
    <fill role="textbox" name="Order" value="{{ order.Number }}"/>
    <click role="button" name="Save" effect="write"><expect text="Saved {{ order.Number }}"/></click>
    <get role="status" into="said"/>
  </for-each>
</flow>"""
ENTRY = """<label>Order <input id=f></label><p id=s role=status></p>
<button onclick="tell(f.value).then(() => s.textContent = 'Saved ' + f.value)">Save</button>"""


def items(_: int) -> Figures:
    """A loop with a key enters a table's rows on a light page, so that Refrain's own share is large."""

    def numbers(count: int) -> list[str]:
        return [f"{count}-{number}" for number in range(count)]

    def table(request: Any) -> str:
        cells = "".join(f"<tr><td>{number}<td>12.50" for number in numbers(int(request.query["count"])))
        return f"<table><tr><th>Number<th>Amount{cells}</table>"

    took = {}
    with Site() as site:
        Path("items.xml").write_text(LOOP % site.url)
        for count in (200, 2000):
            site.serve({"/list": table, "/": ENTRY})
            took[count] = run(REFRAIN, "replay", "items.xml", "--set", f"count={count}", weighed=True)
            assert site.told == numbers(count)
    times = grown("item_time", "ms", {count: each.seconds * 1000 / count for count, each in took.items()})
    return times | grown("item_memory", "MB", {count: each.megabytes for count, each in took.items()})


ORDERS = """<flow name="orders" format="2">
  <param name="order"/><param name="name"/><param name="amount" type="number"/><param name="due" type="date"/>
  <open url="http://localhost:9/"/>
  %s
  <fill role="textbox" name="Customer" value="{{ name }}"/>
  <fill role="textbox" name="Amount" value="{{ amount }}"/>
  <fill role="textbox" name="Due" value="{{ due }}"/>
  <click role="button" name="Save" effect="write"><expect text="Saved {{ order }}"/></click>
</flow>"""


def validating(_: int) -> Figures:
    """CPU seconds to read 100,000 rows, check them against the flow and the fence, and give them their keys."""
    chance, words = random.Random(1), ["".join(each) for each in itertools.product("bdklmnrst", "aeiou", repeat=3)]
    rows = [
        [f"A-{number}", " ".join(chance.sample(words, 2)).title(), chance.randrange(10**6) / 100, date]
        for number in range(100_000)
        for date in [datetime.date(2027, 1, 1) + datetime.timedelta(number % 365)]
    ]
    plain = [f"{order},{name},{amount:.2f},{due}" for order, name, amount, due in rows]
    german = [
        f"{order};{name};{amount:.2f}".replace(".", ",") + f";{due:%d.%m.%Y}" for order, name, amount, due in rows
    ]
    Path("plain.csv").write_text("\n".join(["order,name,amount,due", *plain]))
    Path("german.csv").write_text("\n".join(["order;name;amount;due", *german]))
    Path("refrain.toml").write_text('format = 1\n[fence]\nforbid = ["delete all", { url = "/admin/*" }]\n')
    figures = {}
    for key, file, step in (
        ("form", "plain.csv", ""),
        ("form_german", "german.csv", ""),
        ("id_in_address", "plain.csv", '<goto url="/orders/{{ order }}"/>'),
        ("name_in_label", "plain.csv", '<click role="link" name="{{ name }}"/>'),
    ):
        Path("orders.xml").write_text(ORDERS % step)
        started = time.process_time()
        given = BoundInputs(
            Program(Path("orders.xml"), Path.cwd()), Inputs(Path("orders.xml"), Path.cwd(), {}), Vault()
        )
        batch = BatchRows(given, Batch(Path(file)))
        batch.validate(Preflight(given))
        validated = time.process_time()
        assert len(batch.keyed(batch.scheme(None))) == len(rows)
        print(
            f"{key:16}{validated - started:.1f} s to validate, {time.process_time() - validated:.1f} s for keys",
            flush=True,
        )
        figures[key] = round(time.process_time() - started, 1)
    return figures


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
    main({work.__name__: work for work in (compiling, daemon, items, rows, validating)}, __doc__)
