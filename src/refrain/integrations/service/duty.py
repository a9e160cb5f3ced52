"""The process of one run. It writes its own ending to the store, so it does not need the service to outlive it."""

from __future__ import annotations

import json
import os
import re
import signal
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.files import write_atomically
from refrain.integrations.seat import Seat
from refrain.integrations.service.dispatch import is_approved
from refrain.integrations.service.store import CANCELLED, OPEN, QUEUED, RUNNING, WAITING, Data, Store
from refrain.replayer import history
from refrain.replayer.batch.roster import Batch
from refrain.replayer.batch.running import run_batch
from refrain.replayer.inputs import Inputs
from refrain.replayer.program import Planned
from refrain.replayer.replay import conduct, single
from refrain.replayer.run import Run
from refrain.vault import Vault

_TICK = 0.2  # seconds


class Duty:
    def __init__(self, name: str) -> None:
        self._store, self._name = Store(), name
        self._progress: Callable[[], Data] = dict
        self._steps = 0

    def perform(self, do: Callable[[Data, Duty], Data]) -> None:
        """`do` takes a goal."""
        store, name = self._store, self._name
        with store.lock(name):
            run = store.get(name)
            wrote = run.wrote or run.kind == "goal"  # nothing tells of a goal's writes before they are sent
            if not store.change(name, (QUEUED,), status=RUNNING, starts=run.starts + 1, wrote=wrote):
                return
            threading.Thread(target=self._watch, daemon=True).start()
            request = store.request(name)
            try:
                data = do(request, self) if run.kind == "goal" else self._replay(request)
                self._end("done", data, error=None)
            except KeyboardInterrupt:
                pass  # before anything heeded signals; the dispatcher sees to it as to any death
            except Exception as failure:
                self._fail(as_refrain_error(failure))

    def count_step(self, _: str) -> None:
        self._steps += 1
        self._progress = lambda: {"steps": self._steps}

    def wait_for_approval(self, seat: Seat, error: RefrainError) -> bool:
        """For a goal, whose page stays open meanwhile."""
        if not (approval := _approval_in(error)):
            return False
        picture = self._store.folder(self._name) / "held.png"
        picture.unlink(missing_ok=True)
        with suppress(RefrainError):  # an open dialog allows none
            seat.send("browser", "screenshot", {"file": str(picture)}).result()
        self._store.change(self._name, status=WAITING, approval=approval, picture=str(picture))
        while (verdict := is_approved(approval)) is None:
            time.sleep(_TICK)
        self._store.change(self._name, status=RUNNING, approval="")
        return verdict

    def _replay(self, request: Data) -> Data:
        body = request["body"]
        inputs = Inputs(Path(request["path"]), Path.cwd(), os.environ, request["params"], require_promoted=True)
        run = Run(inputs, Vault())

        async def intend(_: Planned) -> None:
            self._store.change(self._name, wrote=True)

        def advance(counts: Counter[str], total: int) -> None:
            told = {"rows": total, "counts": dict(counts)}
            self._progress = lambda: told

        if "rows" not in body:
            self._progress = lambda: {"steps": len(run.result.steps)}
            return conduct(run, lambda run: single(run, intend=intend))
        write_atomically(rows := self._store.folder(self._name) / "rows.json", json.dumps(body["rows"]).encode())
        batch = Batch(rows, tuple(body.get("key", ())), body.get("batch") or self._name)
        self._store.change(self._name, wrote=True)  # as far as anyone will know, if this process dies
        return conduct(run, lambda run: run_batch(run, batch, advance))

    def _fail(self, error: RefrainError) -> None:
        run, data = self._store.get(self._name), error.data or {}
        wrote = error.exit_status == 4
        may_repeat = not run.cancelled and (run.kind == "batch" or (run.kind == "run" and not wrote))
        if may_repeat and error.code is Code.INTERRUPTED:  # the service is stopping
            self._store.change(self._name, status=QUEUED, starts=0, wrote=wrote)
        elif may_repeat and error.code is Code.NEEDS_APPROVAL and (approval := _approval_in(error)):
            picture = data.get("screenshot", "")
            self._end(WAITING, data, error=error.as_json(), approval=approval, picture=picture, wrote=wrote)
        else:
            is_known = error.delivered is not Delivered.UNKNOWN and error.code is not Code.IN_DOUBT
            status = "partly done" if wrote and is_known else history.STATUSES[error.exit_status]
            self._end(CANCELLED if run.cancelled and not wrote else status, data, error=error.as_json(), approval="")

    def _end(self, status: str, data: Data, **more: object) -> None:
        self._store.change(self._name, OPEN, status=status, result=data or None, progress=self._progress(), **more)

    def _watch(self) -> None:
        told: Data = {}
        while True:
            time.sleep(_TICK)
            with suppress(RefrainError):
                if told != (told := self._progress()):
                    self._store.change(self._name, (RUNNING,), progress=told)
                if self._store.get(self._name).cancelled:
                    return os.kill(os.getpid(), signal.SIGTERM)


def _approval_in(error: RefrainError) -> str:
    hit = re.search(r"refrain approve ([0-9a-f]{12})", error.hint)
    return hit[1] if hit else ""
