"""`refrain replay`."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from typing import TYPE_CHECKING

from refrain.cli import render
from refrain.cli.notices import wants_notices
from refrain.errors import RefrainError
from refrain.session.commands import Command

if TYPE_CHECKING:
    from refrain.replayer.batch.base import OnProgress
    from refrain.surfaces.web.driver import EarlyDriver

_HEAD = 64 * 1024  # bytes of a flow within which its <open> is looked for


def replay(command: Command) -> render.Reply:
    as_json, remarks = command.flag("json"), list[str]()
    if wants_notices(command):
        from refrain.cli.unattended import run_and_tell

        outcome, remarks = run_and_tell(command, _run)
    else:
        outcome = _run(command)
    if isinstance(outcome, RefrainError):
        status, output, errors = render.failure(outcome, as_json=as_json)
    elif command.flag("quiet") and not as_json:
        status, output, errors = 0, "", ""
    else:
        status, output, errors = render.success(outcome, render.replay_lines, as_json=as_json)
    return status, output, errors + render.text(remarks)


def _run(command: Command) -> render.Data:
    with _early_driver(command) as driver:
        return _run_with(command, driver)


def _early_driver(command: Command) -> AbstractContextManager[EarlyDriver | None]:
    """Lets Playwright's driver load beside Refrain, if the flow seems to open a page. A wrong guess costs only time."""
    if "playwright" in sys.modules or command.texts("temporal"):  # there is nothing to load, or no browser here
        return nullcontext()
    path, head = command.path("file"), b""
    with suppress(OSError):
        if path and path.is_file():
            with path.open("rb") as file:
                head = file.read(_HEAD)
    if not re.search(rb"<open\s[^>]*url=", head):
        return nullcontext()
    from refrain.surfaces.web.driver import early_driver

    return early_driver()


def _run_with(command: Command, early_driver: EarlyDriver | None) -> render.Data:
    from refrain.cli.options import batch_of, inputs_of
    from refrain.replayer import replay as replayer
    from refrain.replayer.run import Run

    inputs, batch = inputs_of(command), batch_of(command)
    run = Run(inputs)
    run.resources.early_driver = early_driver
    if not command.flag("quiet"):
        run.backoff.tell = lambda line: print(render.text([line]), end="", file=sys.stderr)  # above any progress bar
    has_rows = bool(batch or run.program.flow.keyed_loop)
    with _bar(shown=has_rows and sys.stderr.isatty() and not command.flag("quiet")) as progress:
        if not batch:
            return replayer.run_to_end(run, replayer.replay(run, progress=progress))
        from refrain.replayer.batch.run import run_batch

        if command.texts("temporal"):
            from refrain.cli.temporal import submitter

            return replayer.run_to_end(run, submitter(command, batch, progress)(run))
        return replayer.run_to_end(run, run_batch(run, batch, progress))


@contextmanager
def _bar(*, shown: bool) -> Iterator[OnProgress | None]:
    if not shown:
        yield None
        return
    from rich import progress as rich
    from rich.console import Console

    columns = (rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeRemainingColumn(), "{task.description}")
    with rich.Progress(*columns, console=Console(stderr=True), transient=True, refresh_per_second=4) as bar:
        task = bar.add_task("starting", total=None)

        def advance(counts: Counter[str], total: int) -> None:
            bar.update(task, total=total, completed=counts.total(), description=render.counted(counts))

        yield advance
