"""Ctrl+C amid the first of two writes, whichever process takes the steps."""

import json
import os
import signal
import threading
from pathlib import Path

import psutil
import pytest

from tests.support.shell import FLOW, eventually

pytestmark = pytest.mark.posix

PAGE = """<button onclick="fetch('/save', {method: 'POST'}).then(() => this.after(' Saved'))">Save</button>
<button onclick="tell('second')">Second</button>"""
SAVE = '<click name="Save" effect="write" timeout="60s"><expect text="Saved"/></click>'
SECOND = '<click name="Second" effect="write"/>'


@pytest.fixture
def may_answer(shell, site):
    event = threading.Event()
    site.serve({"/": PAGE, "POST /save": lambda _: event.wait(60) and "ok"})
    shell.write(site.url, SAVE + SECOND)
    yield event
    event.set()


def interrupted(shell, site, *command):
    process = shell.start(*command, "--json")
    eventually(lambda: site.posts, 60)
    process.send_signal(signal.SIGINT)
    assert "Press Ctrl+C again" in process.stderr.readline()
    return process


def ending_of(process):
    """Gives the states of the writes, and the status of the last step."""
    answer = json.loads(process.communicate(timeout=60)[0])
    assert (process.returncode, answer["error"]["code"]) == (4, "INTERRUPTED")
    return [write["state"] for write in answer["data"]["writes"]], answer["data"]["steps"][-1]["status"]


@pytest.mark.parametrize("options", [[], ["--hand-over"]])
def test_it_finishes_the_write_and_begins_no_other(shell, site, may_answer, options):
    process = interrupted(shell, site, "refrain", "replay", FLOW, *options)
    may_answer.set()
    assert ending_of(process) == (["done"], "done") and site.told == []
    assert shell.browser("status", "--json").data["state"] == "none"


def test_so_does_sigterm_to_the_process_of_the_session(shell, site, may_answer):
    process = shell.start("refrain", "replay", FLOW, "--hand-over", "--json")
    eventually(lambda: site.posts, 60)
    (daemon,) = psutil.Process(process.pid).children()
    daemon.terminate()
    eventually(lambda: not list(Path(os.environ["REFRAIN_HOME"]).glob("sessions/*/address")))  # it has heard
    may_answer.set()
    assert ending_of(process) == (["done"], "done") and site.told == []


@pytest.mark.long
def test_a_second_one_leaves_the_write_in_doubt(shell, site, may_answer):
    process = interrupted(shell, site, "refrain", "replay", FLOW)
    process.send_signal(signal.SIGINT)
    assert ending_of(process) == (["in doubt"], "stopped")


@pytest.mark.long
def test_it_reaches_a_replay_that_was_resumed(shell, site, may_answer):
    line = shell.flow[: shell.flow.index("<click")].count("\n") + 1
    shell.refrain("replay", FLOW, "--break-at", line, ok=False)
    process = interrupted(shell, site, "browser", "resume")
    process.send_signal(signal.SIGINT)
    assert ending_of(process) == (["in doubt"], "stopped")
    assert shell.browser("status", "--json").data["state"] == "none"
