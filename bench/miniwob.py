"""Records MiniWoB++ tasks through the `browser` commands, as real processes, and replays each recording.

    python -m bench.miniwob [TASK...]

A task passes if its page gives a raw reward of 1 to both. The exit status is 1 if any task fails.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from tests.apps.miniwob import PAGES, TASKS, Episode
from tests.support.shell import Shell


def failure(name: str) -> str | None:
    with (
        tempfile.TemporaryDirectory() as folder,
        Shell(Path(folder, "work")) as shell,
        Episode(shell, name) as episode,
    ):
        shell.env["REFRAIN_HOME"] = str(Path(folder, "home"))
        for stage in (episode.record, episode.replay):
            try:
                if (reward := stage()) != 1:
                    return f"{stage.__name__}: the reward is {reward}"
            except Exception as error:  # A solution that trips must not cost the other tasks their turn.
                return f"{stage.__name__}: {' '.join(str(error).split()) or repr(error)}"
    return None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", nargs="*", metavar="TASK", help="Default: all of them.")
    names = parser.parse_args().tasks or list(TASKS)
    if unknown := [name for name in names if name not in TASKS]:
        parser.error(f"no solution for {', '.join(unknown)}; there are: {', '.join(TASKS)}")
    if not PAGES.exists():
        parser.error("the task pages are missing; run `python -m tests.apps.install`")
    passed = 0
    for name in names:
        reason = failure(name)
        passed += reason is None
        print(f"{name:22}{TASKS[name][0]:20}{f'FAILED {reason}' if reason else 'passed'}", flush=True)
    print(f"{passed} of {len(names)} tasks recorded and replayed to reward 1; {len(names) - passed} failed")
    return int(passed < len(names))


if __name__ == "__main__":
    sys.exit(main())
