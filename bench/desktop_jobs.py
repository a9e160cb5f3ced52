"""Records each desktop job once, and replays it with new values: `python -m bench.desktop_jobs [RUNS]`.

Each replay runs under `env -i` on a virtual desktop, and has its window moved and resized by another process. The job's
file or result says whether it was done, and no process may be left.
"""

import json
import os
import sys
import tempfile
from pathlib import Path

from tests.apps.desktop import JOBS
from tests.support.shell import Shell
from tests.surfaces.desktop.jobs import record, replay_bare


def main() -> int:
    runs, right = int(sys.argv[1]) if sys.argv[1:] else 20, dict.fromkeys(("pasted", "mousepad", "featherpad"), 0)
    for name in right:
        with tempfile.TemporaryDirectory() as folder:
            os.environ["REFRAIN_HOME"] = f"{folder}/home"
            with Shell(Path(folder, "work")) as shell:
                print(record(shell, JOBS[name]))
                for run in range(1, runs + 1):
                    try:
                        right[name] += replay_bare(shell, JOBS[name], run)
                    except AssertionError as failure:
                        print(name, run, failure, flush=True)
    print(json.dumps({"runs": runs} | right))
    return int(set(right.values()) != {runs})


if __name__ == "__main__":
    sys.exit(main())
