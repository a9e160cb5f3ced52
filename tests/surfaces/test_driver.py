"""What Refrain adds to Playwright's driver: its head start, the browser's features, and the lane."""

import asyncio
import json
import signal
import subprocess
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from tests.support.scenario import button
from tests.support.shell import FLOW, eventually


def tab_of(quick):
    return quick.live._opened.surface._tabs.current


def test_a_reply_by_the_lane_never_overtakes_the_events_before_it(quick, site):
    async def ask(tab):
        heard, session = [], await tab.session()
        session.on("Runtime.bindingCalled", heard.append)
        await tab.send("Runtime.enable")
        await tab.send("Runtime.addBinding", {"name": "shout"})
        for turn in range(1, 31):
            await tab.send("Runtime.evaluate", {"expression": "for (let n = 0; n < 20; n++) shout('')"})
            assert len(heard) == 20 * turn

    quick.open(site.url)
    assert tab_of(quick)._lane
    quick.wait(ask(tab_of(quick)))


def test_long_and_odd_texts_pass_the_lane_whole_beside_playwrights_own(quick, site):
    texts = ["é\0雪😀\ud800" * 200_000, '{"id":1000000001,', "'Refrain.session'"]

    async def echo(tab):
        ours = [tab.send("Runtime.evaluate", {"expression": json.dumps(text)}) for text in texts]
        *replies, theirs = await asyncio.gather(*ours, tab.page.evaluate("text => text", "ü" * 500_000))
        assert [reply["result"]["value"] for reply in replies] == texts and theirs == "ü" * 500_000

    quick.open(site.url)
    quick.wait(echo(tab_of(quick)))


@pytest.mark.parametrize("command", [("refrain", "replay", FLOW), ("browser", "open", "URL")])
def test_a_command_takes_over_the_driver_that_it_started_early(shell, site, command):
    asked, seen = threading.Event(), threading.Event()
    site.serve({"/": lambda _: (asked.set(), seen.wait(60), "<h1>Here</h1>")[-1]})
    shell.write(site.url, '<expect text="Here"/>')
    shell.env["REFRAIN_SECRET_PASSWORD"] = "canary"
    with shell.start(*(word.replace("URL", site.url) for word in command), "--timeout", "60s") as process:
        assert asked.wait(60)
        family = [(each, each.cmdline()) for each in psutil.Process(process.pid).children(recursive=True)]
        (variables,) = [each.environ() for each, words in family if "run-driver" in words]
        seen.set()
    assert process.returncode == 0
    assert "PW_LANG_NAME_VERSION" not in variables and "canary" not in variables.values()  # Playwright sets the first
    words = next(words for _, words in family if "--remote-debugging-pipe" in words)
    (features,) = [word for word in words if word.startswith("--disable-features=")]
    assert {"PaintHolding", "RenderDocument"} < set(features.split(","))  # one of Playwright's, and one of ours


def test_a_flow_that_is_refused_leaves_no_driver_and_no_folder(shell):
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        shell.env["TMPDIR"] = temporary
        assert shell.refrain("replay", "missing.xml", ok=False).status == 2
        assert not list(Path(temporary).iterdir())
        assert not [each for each in psutil.process_iter(["environ"]) if temporary in str(each.info["environ"])]


def test_a_signal_before_the_run_has_begun_leaves_no_folder(shell):
    shell.put("slow/click.py", "import time; time.sleep(60)")  # holds the command up as it loads
    shell.env["PYTHONPATH"] = "slow"
    with tempfile.TemporaryDirectory(dir="/tmp") as temporary:
        shell.env["TMPDIR"] = temporary
        with shell.start("refrain", "replay", FLOW) as process:
            eventually(psutil.Process(process.pid).children)
            process.terminate()
        assert process.returncode == -signal.SIGTERM and not list(Path(temporary).iterdir())


def test_a_replay_needs_none_of_the_standard_streams(shell, site):
    site.serve(button("Run"))
    shell.write(site.url, '<click role="button" name="Run"/>')
    command = ["sh", "-c", '"$0" replay "$1" <&- >&- 2>&-', shell.programs / "refrain", FLOW]
    assert subprocess.run(command, cwd=shell.folder).returncode == 0 and site.told == ["Run"]


@pytest.mark.parametrize(
    ("name", "value", "words"),
    [
        ("NODE_OPTIONS", "--bogus", "NODE_OPTIONS"),
        ("PLAYWRIGHT_NODEJS_PATH", "/missing", "PLAYWRIGHT_NODEJS_PATH"),
        ("REFRAIN_BROWSER", "/bin/false", "install"),
    ],
)
def test_what_cannot_start_is_explained(shell, site, name, value, words):
    shell.write(site.url, "")
    shell.env[name] = value
    error = shell.replay_fails().error
    assert error["code"] == "BROWSER_UNAVAILABLE" and words in error["hint"] and "sandbox" not in error["hint"]
