"""Takes one run, in a process of its own. It stores how the run ended, so it can outlive the service."""

from __future__ import annotations

import shutil
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from refrain import log
from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.files import state_folder
from refrain.integrations.service.dispatcher import is_approved, stop_file
from refrain.integrations.service.endings import (
    add_earlier_rows,
    status_of,
)
from refrain.integrations.service.rows import paced, write_batch
from refrain.integrations.service.store import OPEN, QUEUED, RUNNING, WAITING, Data, Store, StoredRun
from refrain.replayer.batch.run import BatchRun
from refrain.replayer.notices.ending import Delivery, ending_of
from refrain.replayer.notices.notifier import Notifier
from refrain.replayer.prepare.inputs import Inputs
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.replay import replay, run_to_end
from refrain.replayer.result import RunResult
from refrain.replayer.run import Run
from refrain.replayer.stop import CANCELLATION
from refrain.session.hosts.embedded import EmbeddedSession
from refrain.settings import STEP_TIMEOUT
from refrain.signals import defer_stops
from refrain.variables import NOTIFY, NOTIFY_ON, process_environment

_TICK = 0.2  # seconds


class Runner:
    def __init__(self, name: str) -> None:
        self._store, self._name = Store(), name
        self._progress: Callable[[], Data] = dict
        self._steps = 0
        self._is_cancelled = False
        self._stop_file = stop_file(self._store, name)

    def perform(self, do: Callable[[Data, Runner], Data]) -> None:
        """Takes the run, unless another process has. `do` is called if it is a goal."""
        store, name = self._store, self._name
        with store.lock(name):
            if self._stop_file.exists():
                return
            run = store.get(name)
            wrote = run.wrote or run.kind == "goal"  # nothing tells of a goal's writes before they are sent
            starts = run.starts + 1
            if not store.change(name, (QUEUED,), status=RUNNING, starts=starts, wrote=wrote, error=None, result=None):
                return
            threading.Thread(target=self._watch, args=(defer_stops(),), daemon=True).start()
            request = store.request(name)
            outcome: Data | RefrainError
            try:
                outcome = do(request, self) if run.kind == "goal" else self._replay(request)
                self._end("done", outcome, error=None)
            except KeyboardInterrupt:
                return  # before anything heeded signals; the dispatcher sees to it as to any death
            except Exception as failure:
                outcome = as_refrain_error(failure).without_flag()
                self._fail(outcome, run)
        if run.kind != "goal" and store.get(name).status != QUEUED:
            _notify(request["path"], outcome)

    def count_step(self, _: str) -> None:
        self._steps += 1
        self._progress = lambda: {"steps": self._steps}

    def explain_signal(self) -> str:
        """A cancellation reaches the run as a signal, just as the service's own stop does."""
        return CANCELLATION if self._is_cancelled else "The run was stopped by a signal."

    def wait_for_approval(self, session: EmbeddedSession, error: RefrainError) -> bool:
        """Waits, with the goal's page open, until a person has decided. Says whether they approved."""
        if not (approval := error.approval):
            return False
        picture = self._store.folder(self._name) / "held.png"
        picture.unlink(missing_ok=True)
        with suppress(RefrainError):  # an open dialog allows none
            # With a path of its own, it would be a step of the flow.
            shutil.move(session.send("browser", "screenshot", {}).result()["path"], picture)
        self._store.change(self._name, status=WAITING, approval=approval, picture=str(picture))
        while (verdict := is_approved(approval)) is None:
            time.sleep(_TICK)
        self._store.change(self._name, status=RUNNING)
        return verdict

    def _replay(self, request: Data) -> Data:
        body, path, timeout = request["body"], Path(request["path"]), request.get("timeout", STEP_TIMEOUT)
        run_id, kind = RunResult().run, body.get("outputs")
        inputs = Inputs(
            path,
            Path.cwd(),
            process_environment(),
            request["params"],
            timeout=timeout,
            outputs=state_folder("runs", run_id) / f"results.{kind}" if kind else None,
            require_promoted=True,
            batch="" if "rows" in body else body.get("batch", ""),
        )
        run = Run(paced(inputs, body), run_id=run_id)

        run.stopper.signal_cancels = lambda: self._is_cancelled

        async def intend(_: PlannedStep) -> None:
            self._store.change(self._name, wrote=True)

        def advance(counts: Counter[str], total: int) -> None:
            progress = {"rows": total, "counts": dict(counts)}
            self._progress = lambda: progress

        async def take_rows() -> None:
            running = BatchRun(
                run, write_batch(self._store.folder(self._name), body, self._store.batch(self._name)), advance
            )
            self._store.change(self._name, wrote=True)  # as far as anyone will know, if this process dies
            await running.go(signals=True)

        if "rows" not in body:
            self._progress = lambda: {"steps": len(run.result.steps)}
            return run_to_end(run, replay(run, intend=intend, progress=advance))
        return run_to_end(run, take_rows())

    def _fail(self, error: RefrainError, earlier: StoredRun) -> None:
        """Ends the run, or leaves it to be taken again. `earlier` is the run as this process found it."""
        run, data = self._store.get(self._name), error.data or {}
        approval = error.approval if error.code is Code.NEEDS_APPROVAL else ""
        if run.kind == "batch" and "rows" not in data:
            add_earlier_rows(error, earlier, self._store.batch(self._name))
        elif earlier.wrote and error.written and error.delivered is Delivered.NO:
            error.delivered = Delivered.YES
        wrote = error.exit_status == 4
        may_repeat = not run.cancelled and (run.kind == "batch" or (run.kind == "run" and not wrote))
        if may_repeat and error.code is Code.INTERRUPTED:  # the service is stopping
            return self._end(QUEUED, data, error=error.as_json(), starts=0, wrote=wrote)
        if may_repeat and approval:
            picture = data.get("screenshot", "")
            return self._end(WAITING, data, error=error.as_json(), approval=approval, picture=picture, wrote=wrote)
        if approval and run.kind == "run" and wrote:
            error.hint = 'It had written, so it could not wait. Mark the step effect="irreversible", and promote it.'
        status = status_of(error, cancelled=bool(run.cancelled))
        return self._end(status, data, error=error.as_json(), approval=approval or run.approval)

    def _end(self, status: str, data: Data, **more: object) -> None:
        data.pop("rows_file", None)  # the file is deleted with the run's folder
        self._store.change(self._name, OPEN, status=status, result=data or None, progress=self._progress(), **more)

    def _watch(self, stop: Callable[[], None]) -> None:
        """Stores the progress, and stops the run when it is cancelled or the service stops."""
        progress: Data = {}
        while True:
            time.sleep(_TICK)
            with suppress(RefrainError):
                if progress != (progress := self._progress()):
                    self._store.change(self._name, (RUNNING,), progress=progress)
                self._is_cancelled = bool(self._store.get(self._name).cancelled)
            if self._is_cancelled or self._stop_file.exists():
                return stop()


def _notify(flow: str, outcome: Data | RefrainError) -> None:
    """The run's ending is stored by now, so a slow mail server keeps no caller waiting."""
    environment = process_environment()
    if not (given := environment.get(NOTIFY, "").split()):
        return
    notifier, failed = Notifier(Path.cwd(), environment), []
    try:
        notifier.add_services(given, environment.get(NOTIFY_ON, ""))
    except RefrainError as error:  # as when a secret was removed after the service started
        failed = [Delivery("an address", error.message.rstrip("."))]
    for problem in notifier.send(ending_of(flow, outcome), failed):
        log.logger.warning("%s", problem)
