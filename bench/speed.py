"""Refrain against its peers, taking turns in one run on one browser build: `python bench/speed.py [KEY...]`.

Each side is checked for having done the job, by the site or its database. A figure is the peer's median over ours, so
more is better. The last line is a JSON object of them. BENCH_ROWS gives a batch another size than 200 rows.
"""

import argparse
import itertools
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from bench.peers import tools
from bench.peers.replays import batch, job, spa_job, steps, workers
from bench.peers.tools import AGENT_BROWSER, PLAYWRIGHT_CLI, Took, run
from bench.peers.turns import BROWSER, Figures, compare, stored, told
from tests.apps.django_admin import DjangoAdmin
from tests.apps.server import PASSWORD
from tests.support.shell import Ran, eventually
from tests.support.site import Site

BIG = "<h1>Orders</h1><table><tr><th>Order<th>Customer<th>Total<th>" + "".join(
    f"<tr><td>K-{n:05}<td>Customer {n * 7919 % 1000}<td>{n % 97}.50<td><button onclick='tell({n})'>Open</button>"
    for n in range(10_000)
)
Words = tuple[str, ...]


def command(rounds: int) -> Figures:
    with Site() as site:
        # It sends nothing: playwright-cli would wait five seconds for an answer that the page never reads.
        site.serve("<button onclick='document.title = ++o.textContent'>Count</button><p id=o>0")
        refs = {BROWSER: Ran(0, run(BROWSER, "open", site.url).output, "").ref("Count")}
        run(PLAYWRIGHT_CLI, "open", site.url)
        refs[PLAYWRIGHT_CLI] = Ran(0, run(PLAYWRIGHT_CLI, "snapshot").output, "").ref("Count")[1:]

        def click(program: Path) -> float:
            return run(program, "click", refs[program]).seconds

        try:
            figures = compare("command", rounds * 3, lambda: click(BROWSER), lambda: click(PLAYWRIGHT_CLI))
            assert run(BROWSER, "get", "title").output.strip() == str(rounds * 3)
            assert f"Title: {rounds * 3}\n" in run(PLAYWRIGHT_CLI, "snapshot").output
            return figures
        finally:
            run(BROWSER, "close", "--discard")
            run(PLAYWRIGHT_CLI, "close")


class Agent:
    """Runs a tool's commands as an agent would: each ref comes from what the tool last printed."""

    def __init__(self, program: Path) -> None:
        self.program, self.took, self.seen = program, Took(0, ""), ""

    def __call__(self, *commands: Words) -> None:
        """Commands that need no look in between go in one call of the tool's batch command."""
        batch = ("batch", "--bail") if self.program == AGENT_BROWSER else ("batch",)
        step = run(self.program, *((*batch, *map(shlex.join, commands)) if commands[1:] else commands[0]))
        self.took = Took(self.took.seconds + step.seconds, self.took.output + step.output)
        self.seen = step.output if "ref=" in step.output else self.seen

    def ref(self, pattern: str) -> str:
        found = re.search(rf"(?s){pattern}.*?ref=(e\d+)", self.seen)
        assert found, f"{self.program.name} did not show {pattern}:\n{self.took.output}"
        return "@" + found[1]


def job_by(program: Path, url: str, name: str) -> Took:
    tool, is_ours = Agent(program), program == BROWSER

    def peers(*commands: Words) -> tuple[Words, ...]:
        """agent-browser's actions wait for nothing, and tell nothing of the page that they lead to."""
        return () if is_ours else commands

    look = ("snapshot", "-i")
    loaded = ("wait", "--load", "domcontentloaded")  # or the snapshot is sometimes empty
    try:
        tool(("open", url), *peers(look))
        tool(
            ("fill", tool.ref('textbox "Username'), "ops"),
            ("fill", tool.ref('textbox "Password'), PASSWORD),
            ("click", tool.ref('button "(?i:Log in)')),
            *peers(("wait", "--text", "Site administration"), loaded, look),
        )
        tool(
            ("click", tool.ref('(?:rowheader|link) "Customers".*?link "Add')),
            *peers(("wait", "--url", "**/add/"), loaded, look),
        )
        tool(
            ("fill", tool.ref('textbox "Name'), name),
            ("click", tool.ref('button "(?i:Save)"')),
            *peers(("wait", "--url", "**/customer/"), loaded, look),
        )
        tool(
            ("fill", tool.ref('textbox "Search'), name),
            ("press", "Enter"),
            *peers(("wait", "--url", "**q=*"), loaded),
            ("click", "text=Log out") if is_ours else ("find", "text", "Log out", "click"),
            *peers(("wait", "--url", "**/logout/")),
            ("close",),
        )
    except BaseException:
        subprocess.run([program, "close"], capture_output=True, check=False)
        raise
    if is_ours:
        run(program, "status")  # untimed, it waits for the session's process to end, which would slow the peer's turn
    return tool.took


def agent_job(rounds: int) -> Figures:
    with DjangoAdmin(Path("agent").absolute()) as django:
        took: dict[Path, list[Took]] = {BROWSER: [], AGENT_BROWSER: []}
        for program in [each for turn in range(rounds) for each in list(took)[:: 1 if turn % 2 else -1]]:
            django.query("delete from office_customer")
            django.query("delete from django_admin_log")
            took[program].append(stored(django, lambda name, program=program: job_by(program, django.admin, name)))
    times, sizes = (
        [[measure(each) for each in side] for side in took.values()]
        for measure in (lambda each: each.seconds, lambda each: len(each.output.encode()))
    )
    return told("agent_job", *times, "ms") | told("agent_bytes", *sizes, "bytes")


def big_page(rounds: int) -> Figures:
    """The page is loaded first, untimed. agent-browser looks at one row only, and aims by XPath, as suits it best."""
    with Site() as site:
        site.serve(BIG)
        keys, clicks = itertools.count(9000, 7), {BROWSER: [], AGENT_BROWSER: []}

        def through(program: Path, *commands: Words) -> float:
            run(program, "open", site.url)
            try:
                key = next(keys)
                seconds = [run(program, *(word.format(f"K-{key:05}") for word in each)).seconds for each in commands]
                eventually(lambda: site.told[-1:] == [str(key)])
                clicks[program].append(seconds[-1])
                return sum(seconds)
            finally:
                run(program, "close", *(["--discard"] if program == BROWSER else []))

        figures = compare(
            "big_page",
            max(3, rounds // 2),
            lambda: through(BROWSER, ("snapshot",), ("click", "button", "--row", "{}")),
            lambda: through(
                AGENT_BROWSER, ("snapshot", "-s", "tr:nth-child(2)"), ("click", "xpath=//tr[td='{}']//button")
            ),
        )
        return figures | told("big_click", *clicks.values(), "ms")


def main(works: dict[str, Callable[[int], Figures]], description: str | None) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("keys", nargs="*", metavar="KEY", help=", ".join(works))
    parser.add_argument("--rounds", type=int, default=7)
    options, figures = parser.parse_args(), {}
    if unknown := set(options.keys) - works.keys():
        parser.error(f"{min(unknown)} is none of {', '.join(works)}")
    browser = os.environ.get("REFRAIN_BROWSER") or shutil.which("chromium-headless-shell") or shutil.which("chromium")
    if not browser:
        parser.error("set REFRAIN_BROWSER to the Chromium that all sides are to use")
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ.update(REFRAIN_HOME=f"{folder}/home", REFRAIN_BROWSER=browser, REFRAIN_SECRET_PASSWORD=PASSWORD)
        tools.prepare(Path(folder), browser)
        for key in options.keys or works:
            if key not in figures:  # some work gives two figures
                figures |= works[key](options.rounds)
    print(json.dumps(figures))


if __name__ == "__main__":
    works = {work.__name__: work for work in (steps, job, spa_job, batch, workers, command, agent_job, big_page)}
    main(works | {"agent_bytes": agent_job, "big_click": big_page}, __doc__)
