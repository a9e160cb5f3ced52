"""Records a messy job once on Django admin or DokuWiki, and replays it many times in a row with new values.

    python -m bench.steadiness django|dokuwiki [--runs 50] [--delay 0.5]

After each replay the application's own storage says whether the job was done. A false stop is a replay that failed;
a false success is one that exited 0 without the job. `--delay` holds every response back by up to so many seconds.
"""

import argparse
import json
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from tests.apps.django_admin import DjangoAdmin
from tests.apps.dokuwiki import DokuWiki
from tests.apps.jobs import OrderJob, WikiJob
from tests.support.shell import Shell

JOBS = {"django": (DjangoAdmin, OrderJob), "dokuwiki": (DokuWiki, WikiJob)}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("app", choices=JOBS)
    parser.add_argument("--runs", type=int, default=50)
    parser.add_argument("--delay", type=float, default=0)
    options = parser.parse_args()
    server, job_of = JOBS[options.app]
    tally = Counter(right=0, false_stops=0, false_successes=0, healed=0)
    with tempfile.TemporaryDirectory() as folder:
        os.environ["REFRAIN_HOME"] = f"{folder}/home"
        with server(Path(folder, "app"), delay=options.delay) as app, Shell(Path(folder, "work")) as shell:
            job = job_of(app)
            job.record(shell)
            for run in range(1, options.runs + 1):
                given = job.values(shell, run)
                ran = shell.replay("--json", ok=False, **given)
                verdict = "false_stops" if ran.status else "right" if job.is_done(shell, given) else "false_successes"
                tally.update([verdict], healed=len(ran.data["healed"]))
                print(run, verdict, ran.said if verdict != "right" else "", flush=True)
    print(json.dumps(vars(options) | tally))
    return int(tally["right"] != options.runs)


if __name__ == "__main__":
    sys.exit(main())
