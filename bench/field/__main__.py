"""Records jobs in applications that others wrote, replays them unedited with other values, and asks the application.

    python -m bench.field [APP ...] [-k WORD] [--dry-run] [--keep FOLDER]
    python -m bench.field APP --serve

Each APP is a file in bench/field/apps; job.py says what it holds. An application installs itself on first use, from
Debian (as root), PyPI or npm, into FIELD_CACHE or else .cache/field. The last line is JSON: the jobs by grade.
"""

from __future__ import annotations

import argparse
import importlib
import json
import os
import signal
import socket
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

from bench.field.job import Copy
from bench.field.trial import Grade, Trial

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("FIELD_CACHE", HERE.parents[1] / ".cache" / "field")).resolve()
APPS = sorted(path.stem for path in (HERE / "apps").glob("*.py"))


@contextmanager
def served(name: str, app: ModuleType) -> Iterator[Copy]:
    home = CACHE / name
    if not (home / "installed").exists():
        home.mkdir(parents=True, exist_ok=True)
        app.install(home)
        (home / "installed").touch()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as data:
        copy = Copy(home, Path(data), port)
        try:
            app.serve(copy)
            yield copy
        finally:
            copy.stop()


def grades(name: str, options: argparse.Namespace, folder: Path) -> Iterator[Grade]:
    app = importlib.import_module(f"bench.field.apps.{name}")
    jobs = [job for job in app.JOBS if options.k in job.name]
    if not jobs:
        return
    with served(name, app) as copy:
        if options.serve:
            print(copy.url, copy.data, flush=True)
            signal.pause()
        for job in jobs:
            own = Path(tempfile.mkdtemp(prefix=f"{name}-{job.name}-", dir=folder))
            grade, why = Trial(job, copy, getattr(app, "SECRETS", {}), own).grade(dry_run=options.dry_run)
            print(f"{grade:11}{name} {job.name}  {why}".rstrip(), flush=True)
            yield grade


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("apps", nargs="*", metavar="APP", help=f"of {', '.join(APPS)}; all if none is given")
    parser.add_argument("-k", default="", metavar="WORD", help="only the jobs with this in their name")
    parser.add_argument("--dry-run", action="store_true", help="begin with a dry run, which must pass and do nothing")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep each job's flow, state and commands here")
    parser.add_argument("--serve", action="store_true", help="serve the application until interrupted, and run no job")
    options = parser.parse_args()
    if unknown := set(options.apps) - set(APPS):
        parser.error(f"there is no application {', '.join(unknown)}")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # so that the servers are stopped
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = (options.keep or Path(scratch)).resolve()
        folder.mkdir(parents=True, exist_ok=True)
        counts = Counter(grade for name in options.apps or APPS for grade in grades(name, options, folder))
    print(json.dumps(counts))
    return 0 if set(counts) == {Grade.RIGHT} else 1


if __name__ == "__main__":
    sys.exit(main())
