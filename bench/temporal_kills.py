"""A batch on Django admin, through a real Temporal server and two workers that share no folder.

    python -m bench.temporal_kills [--rows 100]

One worker gets kill -9 as its write is being answered, and is replaced. Later the server gets kill -9 and is started
again. The batch is then submitted once more, from a machine with no ledger.
"""

import argparse
import json
import os
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from bench.kills import record
from tests.apps.django_admin import DjangoAdmin
from tests.apps.server import PASSWORD
from tests.apps.temporal import Temporal
from tests.support.shell import FLOW, Shell, eventually


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=100)
    names = [f"Customer {number:04}" for number in range(parser.parse_args().rows)]
    with tempfile.TemporaryDirectory() as written:
        top = Path(written)
        os.environ["REFRAIN_HOME"] = str(top / "home")
        with DjangoAdmin(top / "app") as django, Shell(top / "work") as shell, Temporal(top / "server") as temporal:

            def stored() -> Counter[str]:
                return Counter(name for (name,) in django.query("select name from office_visitor") if name in names)

            def has_stored(share: float) -> bool:
                assert batch.poll() is None, batch.communicate()[0][:2000]
                return stored().total() >= len(names) * share

            def is_writing(worker: str) -> bool:
                logs = list((top / worker).glob("home/audit/*"))
                return bool(logs) and "about to write" in logs[0].read_text().rstrip().rpartition("\n")[2]

            record(shell, django)
            shell.env.pop("REFRAIN_SECRET_PASSWORD", None)
            shell.put("rows.csv", "\n".join(["name", *names]))
            first, _ = (temporal.worker(top / name, REFRAIN_SECRET_PASSWORD=PASSWORD) for name in "ab")
            argv = ("replay", FLOW, "--rows", "rows.csv", "--temporal", temporal.address, "--json")
            batch, started = shell.start("refrain", *argv), time.monotonic()
            while True:  # it is frozen for the look, or the kill could come just after its row had ended
                eventually(lambda: has_stored(0.25) and is_writing("a"), 300)
                before = stored().total()
                eventually(lambda before=before: stored().total() > before)
                first.send_signal(signal.SIGSTOP)
                if is_writing("a"):
                    break
                first.send_signal(signal.SIGCONT)
            first.kill()
            temporal.worker(top / "c", REFRAIN_SECRET_PASSWORD=PASSWORD)
            eventually(lambda: has_stored(0.6), 300)
            temporal.kill()
            time.sleep(5)
            temporal.start()
            rows, seconds = json.loads(batch.communicate()[0])["data"]["rows"], time.monotonic() - started
            shell.env["REFRAIN_HOME"] = str(top / "elsewhere")
            again, found = shell.refrain(*argv, ok=False).data["counts"], stored()
            taken = {name: (top / name / "log").read_text().count(": done") for name in "abc"}
            leaks = sum(PASSWORD.encode() in file.read_bytes() for file in (top / "server").iterdir())
            temporal.stop_workers()
    counts = Counter(row["status"] for row in rows)
    tally = {"seconds": round(seconds), "counts": counts, "done_by": taken, "submitted_again": again}
    tally["in_doubt_and_stored"] = sum(row["key"] in found for row in rows if row["status"] == "in doubt")
    faults = {"duplicates": found.total() - len(found), "files_with_the_password": leaks}
    faults["done_but_missing"] = sum(row["key"] not in found for row in rows if row["status"] == "done")
    faults["unaccounted"] = len(names) - counts["done"] - counts["in doubt"]
    print(json.dumps(tally | faults))
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
