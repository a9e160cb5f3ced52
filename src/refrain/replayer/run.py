"""What a single replay and a batch share: the checks before it, and the record of it."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

from refrain.errors import Code, Delivered, RefrainError, as_refrain_error
from refrain.files import state_folder
from refrain.replayer.prepare.inputs import BoundInputs, Inputs, without_passwords
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.preflight import Preflight
from refrain.replayer.prepare.program import Program
from refrain.replayer.records import history
from refrain.replayer.resources import RunResources
from refrain.replayer.result import OWN_WORDS, RunResult
from refrain.replayer.stop import Stopper
from refrain.vault import Vault

Data = dict[str, Any]


class Run:
    """Neither its data nor its errors hold a secret."""

    plan: Plan  # in a batch, that of its first row

    def __init__(self, inputs: Inputs, vault: Vault) -> None:
        self.inputs, self.vault, self.result, self.stopper = inputs, vault, RunResult(), Stopper()
        self.more: Data = {}  # what a batch adds to the data
        self._record: Data = {}

    def load(self, *, promoting: bool = False, program: Program | None = None) -> None:
        inputs = self.inputs
        self.program = program = program or Program(inputs.path, inputs.caller_folder)
        self._record = {"run": self.result.run, "flow": program.flow.name, "path": str(program.linked.path)}
        self._record |= {"started": time.time(), "pid": os.getpid(), "dry_run": inputs.dry_run}
        self.bound_inputs = BoundInputs(program, inputs, self.vault)
        self.preflight = Preflight(self.bound_inputs, promoting=promoting)
        self.resources = RunResources(self.bound_inputs, self.preflight, self.result.run)

    def prepare(self) -> None:
        """For a single replay: all that can be refused before a browser starts."""
        self.bound_inputs.require_all_but()
        self.bound_inputs.read_secrets()
        self.plan = Plan(self.bound_inputs)
        self.plan.check_outputs()
        self.preflight.survey(self.plan)

    def about(self) -> list[str]:
        """For the person who is asked to approve it."""
        site = self.plan.site
        values = [f"{name} = {text}" for name, text in without_passwords(self.inputs.params).items()]
        return [
            f"Run {self.program.linked.path}" + f" on {site.origin}{site.prefix}" * bool(self.program.opening),
            *values,
        ]

    @contextmanager
    def going(self) -> Iterator[None]:
        with alone(self.program.linked.path, "This flow") if self.inputs.exclusive else nullcontext():
            self._record |= {"site": self.plan.site.origin, "params": without_passwords(self.inputs.params)}
            self._record["promoted"] = self.preflight.promotion is not None
            history.write(self.vault.mask_all(self._record, ("run", "path")) | {"status": "running"})
            yield

    def finished(self) -> Data:
        if self.inputs.dry_run and not self.result.rehearsed:
            self.result.rehearsed = "nothing, as no write was found"
        data = self._data()
        if self.inputs.outputs and not (self.inputs.dry_run or self.more):
            from refrain.acting.outputs import save_outputs

            save_outputs(self.inputs.outputs, data["outputs"])
        self._keep(data, "rehearsed" if self.inputs.dry_run else "done", None)
        return data

    def failed(self, failure: BaseException) -> RefrainError:
        stopped = RefrainError(Code.INTERRUPTED, "The replay was stopped.")
        error = as_refrain_error(failure) if isinstance(failure, Exception) else stopped
        if "rows" not in self.more:
            error = self.result.conclude(error)
        error.message, error.hint = self.vault.mask(error.message), self.vault.mask(error.hint)
        error.data = self._data()
        partly = error.exit_status == 4 and error.delivered is not Delivered.UNKNOWN and error.code is not Code.IN_DOUBT
        self._keep(error.data, "partly done" if partly else history.STATUSES[error.exit_status], error)
        return error

    def _data(self) -> Data:
        if self.result.heals:
            from refrain.replayer.records.heals import propose

            with suppress(OSError):  # the job is done, with or without a proposal
                self.result.diff = propose(self.plan, self.result.heals, self.result.run, self.vault)
        data = self.result.as_json(self.vault) | self.more
        if "rows" in data:
            data["rows"] = [{key: value for key, value in row.items() if key != "steps"} for row in data["rows"]]
        return data

    def _keep(self, data: Data, status: str, error: RefrainError | None) -> None:
        if not self._record:
            return
        record = self.vault.mask_all(self._record | {"steps": self.result.steps}, (*OWN_WORDS, "run", "path"))
        record |= {"status": status, "seconds": round(time.time() - self._record["started"], 3)}
        with suppress(OSError):  # as above
            history.write(data | self.more | record | ({"error": error.as_json()} if error else {}))
            history.prune(self.program.settings)


@contextmanager
def alone(key: object, what: str) -> Iterator[None]:
    """The system lets go of the lock when its process ends, however that comes about."""
    from filelock import FileLock, Timeout

    lock = FileLock(state_folder("locks") / hashlib.sha256(ascii(key).encode()).hexdigest()[:32])
    try:
        lock.acquire(blocking=False)
    except Timeout:
        hint = "Nothing was done. Wait for that run to end; `refrain runs` shows it."
        raise RefrainError(Code.IN_USE, f"{what} is already running.", hint) from None
    try:
        yield
    finally:
        lock.release()
