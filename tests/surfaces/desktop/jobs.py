"""The desktop jobs through the commands. The benchmark uses them too."""

import json
import os
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import psutil

from refrain.home import home
from tests.support.shell import FLOW, sets


def record(shell, job):
    values = job.values(shell.folder, 0)
    shell.desktop("open", " ".join(job.command), "--virtual", "--out", FLOW, "--force", *sets(values))
    for step in job.steps(values):
        read = shell.desktop(*step, *(["--into", "read"] if step[0] == "get" else [])).out.strip()
    assert job.is_done(values, read)
    return shell.close("desktop")


def replay_bare(shell, job, run):
    """As cron would, with the window moved and resized as soon as it shows. Says whether the job was done."""
    values, mark = job.values(shell.folder, run), f"MARK={os.getpid()}-{run}"
    command = [shell.programs / "refrain", "replay", shell.folder / FLOW, "--json", *sets(values)]
    process = subprocess.Popen(
        ["env", "-i", "PATH=/usr/bin:/bin", f"REFRAIN_HOME={home()}", mark, *command], cwd="/", stdout=subprocess.PIPE
    )
    with moving_window(process, job.command[0], run) as moved:
        answer = json.loads(process.communicate(timeout=120)[0])
    assert answer["ok"] and not answer["data"]["healed"], answer
    assert moved, "the window was never moved"
    assert not [
        each for each in psutil.process_iter(["environ"]) if (each.info["environ"] or {}).get("MARK") == mark[5:]
    ]
    return job.is_done(values, answer["data"]["outputs"].get("read"))


@contextmanager
def moving_window(process, program, run):
    moved = []

    def move_window():
        while process.poll() is None and not moved:
            with suppress(psutil.Error, StopIteration, subprocess.TimeoutExpired):
                app = next(
                    each for each in psutil.Process(process.pid).children(recursive=True) if each.name() == program
                )
                place = f"getactivewindow windowmove {30 + run * 7} {40 + run * 5} windowsize {820 + run * 9} {600 + run * 4}"
                if not subprocess.run(
                    ["xdotool", *place.split()], env=app.environ(), capture_output=True, timeout=5
                ).returncode:
                    moved.append(True)
            time.sleep(0.01)

    thread = threading.Thread(target=move_window)
    thread.start()
    try:
        yield moved
    finally:
        thread.join()
