"""A batch on Django admin, hit by kill -9 at seeded random moments and run again each time.

    python -m bench.kills [--rows 200] [--kills 20] [--workers 1] [--seed 1] [--verify]

The job adds visitors, whose names the database lets repeat. It then says whether any row was written twice, and
whether each is done or listed as in doubt. Every fourth run is started twice at once.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tests.apps.django_admin import SIGN_IN, DjangoAdmin
from tests.apps.jobs import play
from tests.support.shell import FLOW, Shell, eventually

VERIFY = (
    '<verify><goto url="/admin/office/visitor/?all="/><expect role="link" name="{{ name }}" timeout="1s"/></verify>'
)


def record(shell: Shell, django: DjangoAdmin) -> None:
    shell.open(django.admin, name="First visitor")
    add = [("click", 'role=link[name="Add"]', "--row", "Visitors"), ("fill", "label=Name", "First visitor")]
    play(shell, [*SIGN_IN, *add, ("click", "[name=_save]")])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name, default in (("rows", 200), ("kills", 20), ("workers", 1), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    parser.add_argument("--verify", action="store_true")
    options = parser.parse_args()
    chance, names = random.Random(options.seed), [f"Visitor {number:04}" for number in range(options.rows)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["REFRAIN_HOME"] = f"{folder}/home"
        with DjangoAdmin(Path(folder, "app")) as django, Shell(Path(folder, "work")) as shell:

            def stored() -> Counter[str]:
                return Counter(name for (name,) in django.query("select name from office_visitor") if name in names)

            record(shell, django)
            if options.verify:
                shell.edit("<evidence>", f"{VERIFY}<evidence>")
            shell.put("rows.csv", "\n".join(["name", *names]))
            argv = ("replay", FLOW, "--rows", "rows.csv", "--workers", str(options.workers), "--json")
            kills = 0
            for turn, after in enumerate(sorted(chance.sample(range(options.rows - 10), options.kills))):
                runs = [shell.start("refrain", *argv) for _ in range(1 if turn % 4 else 2)]
                wanted = max(after, stored().total() + 1)
                eventually(lambda wanted=wanted: stored().total() >= wanted, 300)
                time.sleep(chance.choice([0, chance.uniform(0, 0.8)]))  # half of them while a write is being answered
                for run in runs:
                    kills += run.poll() is None
                    run.kill()
                    run.communicate()
            process = shell.start("refrain", *argv)
            rows, found = json.loads(process.communicate()[0])["data"]["rows"], stored()
    doubts = [row["key"] for row in rows if row["status"] == "in doubt"]
    done = [row["key"] for row in rows if row["status"].startswith("done")]
    tally = {"processes_killed": kills, "done": len(done), "in_doubt": len(doubts)}
    tally["in_doubt_and_stored"] = sum(name in found for name in doubts)
    faults = {"duplicates": found.total() - len(found), "done_but_missing": sum(name not in found for name in done)}
    faults["unaccounted"] = len(names) - len(done) - len(doubts)
    print(json.dumps(vars(options) | tally | faults))
    return int(any(faults.values()))


if __name__ == "__main__":
    sys.exit(main())
