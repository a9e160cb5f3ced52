"""Does each desktop job with new values in a moved and resized window: `python -m bench.desktop_steadiness [RUNS]`."""

import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil

from refrain.errors import RefrainError
from tests.apps.desktop import JOBS
from tests.desktop.driver import Driver


def run_once(job, folder, run):
    values = job.values(folder, run)
    with Driver(job.command, folder, recording=False) as app:
        place, size = (20 + 13 * run, 30 + 7 * run), (700 + 9 * run, 520 + 5 * run)
        app.xdotool("getactivewindow", "windowmove", *place, "windowsize", "--sync", *size)
        read = [app.do(*step) for step in job.steps(values)][-1].value
    return job.is_done(values, read)


def main(runs):
    for name, job in JOBS.items():
        done, times = 0, []
        for run in range(runs):
            started = time.monotonic()
            with tempfile.TemporaryDirectory() as folder:
                try:
                    done += run_once(job, Path(folder), run)
                except (RefrainError, OSError) as error:
                    print(f"  {name}, run {run}: {error}")
            times.append(time.monotonic() - started)
        left = len(psutil.Process().children(recursive=True))
        print(
            f"{name:12}{done} of {runs}, median {statistics.median(times):.1f} s, {left} child processes left",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 20)
