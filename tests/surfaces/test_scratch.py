"""Nothing is left of a command that was interrupted or killed."""

import os
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import psutil
import pytest

from refrain.surfaces.scratch import make_scratch, remove_scratch
from tests.support.shell import FLOW, eventually

pytestmark = pytest.mark.posix

OWNER = """
import sys
from refrain.surfaces.scratch import make_scratch
(make_scratch() / "profile").mkdir()
print(flush=True)
sys.stdin.read()
"""


@pytest.fixture
def temporary(monkeypatch):
    """The temporary folder of this process and of those that it starts."""
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        monkeypatch.setenv("TMPDIR", folder)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield Path(folder)


@pytest.fixture
def slow_site(site):
    """Its page does not come while the test lasts. `asked` is set when a browser asks for it."""
    site.asked, over = threading.Event(), threading.Event()

    def page(_):
        site.asked.set()
        over.wait()
        return ""

    site.serve({"/": page})
    yield site
    over.set()


def command_lines_in(temporary):
    """Of the processes that were started with this temporary folder, or one inside it."""
    found = (each.info for each in psutil.process_iter(["environ", "cmdline"]) if each.pid != os.getpid())
    return [" ".join(each["cmdline"]) for each in found if each["cmdline"] and str(temporary) in str(each)]


def test_a_new_folder_takes_the_place_of_one_whose_owner_was_killed_and_of_no_other(temporary):
    (elsewhere := temporary / "elsewhere").mkdir()
    (elsewhere / "owned").touch()
    (temporary / "refrain-link").symlink_to(elsewhere)
    (temporary / "refrain-notes").mkdir()
    others = set(temporary.iterdir())
    with subprocess.Popen([sys.executable, "-c", OWNER], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        owner.stdout.readline()
        first = make_scratch()
        assert len(set(temporary.iterdir()) - others) == 2
        owner.kill()
    second = make_scratch()
    assert set(temporary.iterdir()) == others | {first, second}
    remove_scratch(first)
    remove_scratch(second)
    assert set(temporary.iterdir()) == others and (elsewhere / "owned").exists()


@pytest.mark.parametrize("kill", [os.kill, pytest.param(getattr(os, "killpg", None), marks=pytest.mark.long)])
def test_a_killed_replay_leaves_no_process_and_its_folder_only_until_the_next(shell, slow_site, temporary, kill):
    shell.write(slow_site.url, "")
    replay = subprocess.Popen([shell.programs / "refrain", "replay", FLOW], cwd=shell.folder, start_new_session=True)
    assert slow_site.asked.wait(60)
    kill(replay.pid, signal.SIGKILL)
    replay.wait()
    eventually(lambda: not command_lines_in(temporary), 60)
    assert list(temporary.iterdir())
    slow_site.serve("")
    shell.replay()
    assert not list(temporary.iterdir())


@pytest.mark.parametrize(
    "moment",
    [
        "refrain.cli.host",
        pytest.param("run-driver", marks=pytest.mark.long),
        pytest.param("--remote-debugging-pipe", marks=pytest.mark.long),
        "the page",
    ],
)
def test_ctrl_c_of_an_open_leaves_nothing(shell, slow_site, temporary, moment):
    """It comes as soon as a process with these words in its command line is there, or the page is asked for."""
    with shell.start("browser", "open", slow_site.url) as client:
        eventually(lambda: slow_site.asked.is_set() or any(moment in line for line in command_lines_in(temporary)), 60)
        client.send_signal(signal.SIGINT)
        assert client.communicate(timeout=60) == ("", "") and client.returncode == 130
    eventually(lambda: not command_lines_in(temporary))
    assert not list(temporary.iterdir())
    assert shell.browser("status", "--json").data["state"] == "none"


def test_a_replay_that_is_refused_while_its_driver_loads_leaves_nothing(shell, temporary):
    shell.put(FLOW, '<flow format="1" name="flow"><param name="who"/><open url="http://127.0.0.1:9/{{ who }}"/></flow>')
    ran = shell.refrain("replay", FLOW, ok=False)
    assert "who" in ran.said and "Traceback" not in ran.said
    assert command_lines_in(temporary) == [] and not list(temporary.iterdir())


INTERRUPTED_AS_IT_SPAWNS = """
import signal, subprocess, sys
from refrain.surfaces.web.driver import early_driver
spawn = subprocess.Popen.__init__
subprocess.Popen.__init__ = lambda *args, **options: spawn(*args, **options) or signal.raise_signal(signal.SIGINT)
try:
    with early_driver():
        pass
except KeyboardInterrupt:
    sys.exit(130)
"""


def test_ctrl_c_just_as_the_driver_is_spawned_ends_the_command(temporary):
    ran = subprocess.run([sys.executable, "-c", INTERRUPTED_AS_IT_SPAWNS], capture_output=True, timeout=60)
    assert (ran.returncode, ran.stderr) == (130, b"")
    assert command_lines_in(temporary) == [] and not list(temporary.iterdir())
