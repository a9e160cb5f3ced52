"""Runs a promoted batch once from a real cron daemon: `python -m bench.cron`, as root, where no cron is running.

It puts the line that `refrain schedule` prints into /etc/cron.d, starts `cron -f`, waits for the next minute, asks
Django admin's database, and removes both again.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from bench.kills import record
from tests.apps.django_admin import DjangoAdmin
from tests.apps.server import PASSWORD
from tests.support.shell import FLOW, Shell, eventually

NAMES = ["Ann 100%", "Bob 王"]


def main() -> int:
    table = Path(f"/etc/cron.d/refrain-bench-{os.getpid()}")
    with tempfile.TemporaryDirectory(prefix="it's 100% ") as folder:
        os.environ["REFRAIN_HOME"] = f"{folder}/home"
        with DjangoAdmin(Path(folder, "app")) as django, Shell(Path(folder, "work")) as shell:
            record(shell, django)
            shell.put("password", PASSWORD)
            shell.put("rows.csv", "\n".join(["name", *NAMES]))
            shell.env = {"REFRAIN_SECRET_PASSWORD_FILE": "password"}
            promoted = shell.refrain("promote", FLOW).out.strip()
            line = shell.refrain("schedule", promoted, "* * * * *", "--rows", "rows.csv").out
            print(line, end="")
            table.write_text(line.replace("* * * * * ", "* * * * * root ", 1), encoding="utf-8")
            daemon = subprocess.Popen(["cron", "-f"])
            try:
                eventually(lambda: "2 done" in shell.refrain("runs").out, 150)
            finally:
                table.unlink()
                daemon.terminate()
                daemon.wait()
            stored = [name for (name,) in django.query("select name from office_visitor order by id")][1:]
    print(json.dumps({"stored": stored}))
    return int(stored != NAMES)


if __name__ == "__main__":
    sys.exit(main())
