"""The keys of bench/speed.py that replay a flow. Their peer is a Playwright script, or in `workers` a single worker."""

import itertools
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs

from bench.peers.piccolo import PiccoloAdmin
from bench.peers.tools import Took, run
from bench.peers.turns import BROWSER, NAMES, REFRAIN, Figures, compare, stored, told
from tests.apps.django_admin import SIGN_IN, DjangoAdmin
from tests.apps.server import PASSWORD
from tests.support.site import Answer, Site

ROWS = int(os.environ.get("BENCH_ROWS", "200"))
LATENCY = 0.5  # seconds for each answer in `workers`
SCRIPT = (sys.executable, Path(__file__).parent / "script.py")
FORM = "".join(
    f"<p><label>Field {n} <input id=f{n}></label> <button onclick='keep({n})'>Keep {n}</button> <span id=k{n}></span>"
    for n in range(1, 21)
)
FORM += """<p role=status id=said></p><script>const kept = [];
async function keep(n) {
  kept.push(window['k' + n].textContent = window['f' + n].value);
  if (n == 20) said.textContent = (await tell(kept.join())).ok ? 'Saved all' : '';
}</script>"""
SIGN_IN_FORM = """<form method=post action=/in><label>Username <input name=user></label>
<label>Password <input name=password type=password></label><button>Log in</button></form>"""
SIGN_OUT = "<nav><a href=/out>Log out</a></nav>"
CUSTOMER_FORM = "<h1>Customer</h1><form method=post><label>Name <input name=name></label><button>Save</button></form>"


def record(flow: str, url: str, value: str, *steps: tuple[str, ...]) -> None:
    run(BROWSER, "open", url, "--out", flow, "--force", "--set", f"name={value}")
    for step in (*steps, ("close",)):
        run(BROWSER, *step)


def steps(rounds: int) -> Figures:
    with Site() as site:
        site.serve(FORM)
        pairs = [(("fill", f"#f{n}", f"First {n}"), ("click", f"text=Keep {n}")) for n in range(1, 21)]
        record("steps.xml", site.url, "First", *itertools.chain(*pairs))

        def timed(work: Callable[[str], float]) -> float:
            seconds = work(name := next(NAMES))
            assert site.told[-1] == ",".join(f"{name} {n}" for n in range(1, 21))
            return seconds

        def ours(name: str) -> float:
            taken = json.loads(run(REFRAIN, "replay", "steps.xml", "--set", f"name={name}", "--json").output)["data"][
                "steps"
            ]
            assert len(taken) == 41
            return sum(step["ms"] for step in taken[1:]) / 1000

        return compare(
            "steps",
            rounds,
            lambda: timed(ours),
            lambda: timed(lambda name: float(run(*SCRIPT, "steps", site.url, name).output)),
        )


def job(rounds: int) -> Figures:
    with DjangoAdmin(Path("job").absolute()) as django:
        add = [
            ("click", 'role=link[name="Add"]', "--row", "Customers"),
            ("fill", "label=Name", "First"),
            ("click", "[name=_save]"),
        ]
        rest = [("fill", "#searchbar", "First"), ("press", "Enter"), ("click", "text=Log out")]
        record("job.xml", django.admin, "First", *SIGN_IN, *add, *rest)
        return compare(
            "job",
            rounds,
            lambda: stored(django, lambda name: run(REFRAIN, "replay", "job.xml", "--set", f"name={name}")).seconds,
            lambda: stored(django, lambda name: run(*SCRIPT, "job", django.admin, name)).seconds,
        )


def spa_job(rounds: int) -> Figures:
    """Edits a film through its row's menu, a picker in a dialog, a date, a list and a rich-text editor."""
    with PiccoloAdmin(Path("spa").absolute()) as piccolo:

        def edited(work: Callable[[str], object]) -> float:
            piccolo.query("delete from movie where rating = 99")
            film = "insert into movie (name, rating, director, genre) values (?, 99, 1, 1)"
            piccolo.query(film, name := next(NAMES))
            started = time.perf_counter()
            work(name)
            seconds = time.perf_counter() - started
            columns = "name, director, date(release_date), genre, description"
            wanted = (name, 2, "2027-03-12", 6, "<p>A remake</p>")
            assert piccolo.query(f"select {columns} from movie where rating = 99") == [wanted]
            return seconds

        def record_for(name: str) -> None:
            record(
                "spa.xml",
                piccolo.url,
                name,
                ("fill", "[name=username]", "ops"),
                ("fill", "[name=password]", PASSWORD),
                ("click", 'role=button[name="Login"]'),
                ("click", 'role=link[name="movie"]'),
                ("click", "td:last-child a", "--row", name),
                ("click", 'role=link[name="Edit"]'),
                ("click", ".key_search:has([name=director]) > input"),
                ("click", 'role=link[name="George Lucas"]'),
                ("fill", "[type=date]", "2027-03-12"),
                ("select", "select[name=genre]", "Comedy"),
                ("fill", ".ql-editor", "A remake"),
                ("click", 'role=button[name="Save"]'),
                ("click", 'role=link[name="ops"]'),
                ("click", "text=Log out"),
                ("dialog", "accept"),
            )

        edited(record_for)
        return compare(
            "spa_job",
            rounds,
            lambda: edited(lambda name: run(REFRAIN, "replay", "spa.xml", "--set", f"name={name}")),
            lambda: edited(lambda name: run(*SCRIPT, "spa_job", piccolo.url, name)),
        )


def record_batch(django: DjangoAdmin, save: str = "[name=_save]") -> None:
    add = [("goto", "/admin/office/customer/add/"), ("fill", "label=Name", "First"), ("click", save)]
    record("batch.xml", django.admin, "First", *SIGN_IN, *add)


def rows_into(django: DjangoAdmin, rows: int, *command: object) -> Took:
    django.query("delete from office_customer")
    Path("rows.csv").write_text("\n".join(["name", *(names := list(itertools.islice(NAMES, rows)))]))
    took = run(*command, "rows.csv", weighed=True)
    assert [name for (name,) in django.query("select name from office_customer order by id")] == names
    return took


def batch(rounds: int) -> Figures:
    with DjangoAdmin(Path("batch").absolute()) as django:
        record_batch(django)
        ours, theirs = [], []
        sides = [(theirs, (*SCRIPT, "batch", django.admin)), (ours, (REFRAIN, "replay", "batch.xml", "--rows"))]
        for turn in range(max(1, rounds // 2)):
            for took, words in sides[:: -1 if turn % 2 else 1]:
                took.append(rows_into(django, ROWS, *words))
    told("peak memory", [each.megabytes for each in ours], [each.megabytes for each in theirs], "MB")
    return told("batch", [each.seconds for each in ours], [each.seconds for each in theirs], "ms")


def workers(rounds: int) -> Figures:
    """Each worker signs in. A row then takes two answers: its form, and the page that says that it was saved."""

    def if_signed_in(page: str) -> Callable[[Any], Answer]:
        return lambda request: Answer(SIGN_OUT + page if request.headers["Cookie"] else SIGN_IN_FORM, delay=LATENCY)

    pages = {
        "/": if_signed_in("<h1>Home</h1>"),
        "POST /in": Answer(status=303, headers={"Location": "/", "Set-Cookie": "user=ops"}, delay=LATENCY),
        "/new": if_signed_in(CUSTOMER_FORM),
        "POST /new": if_signed_in("<p role=status>The customer was saved.</p>"),
    }
    with Site() as site:
        site.serve(pages)
        add = [("goto", "/new"), ("fill", "label=Name", "First"), ("click", "text=Save")]
        record("workers.xml", site.url, "First", *SIGN_IN, *add)

        def through(count: int) -> float:
            site.serve(pages)
            Path("rows.csv").write_text("\n".join(["name", *(names := list(itertools.islice(NAMES, ROWS)))]))
            took = run(REFRAIN, "replay", "workers.xml", "--rows", "rows.csv", "--workers", count)
            assert sorted(parse_qs(body)["name"][0] for path, body in site.posts if path == "/new") == names
            return took.seconds

        return compare("workers", max(1, rounds // 7), lambda: through(8), lambda: through(1))
