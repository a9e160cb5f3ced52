"""`replay --hand-over`: a replay inside a session. Where it stops, the session records; `resume` runs the rest."""

from __future__ import annotations

import base64
import itertools
from contextlib import AsyncExitStack, ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from refrain.acting.result import StepResult, WriteStatus
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.verbs import BROWSER, Trait
from refrain.recorder.entry import JournalHeader, ReplayStop
from refrain.recorder.recording import Recording
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.run import Run
from refrain.session.context import SessionContext
from refrain.session.directory import SessionDir

_BEYOND_REPAIR = (
    Code.BROWSER_CRASHED,
    Code.APP_CRASHED,
    Code.INTERNAL,
    Code.INTERRUPTED,
    Code.FORBIDDEN,
    Code.LIMIT_REACHED,
)


async def replay_until_stop(run: Run, directory: SessionDir, scratch: Path) -> dict[str, Any] | Handover:
    """Returns the run's data if it gets through, or a Handover if it stops at a step that can be repaired."""
    interpreter: Interpreter | None = None
    lock = ExitStack()
    async with AsyncExitStack() as unless_handed_over:
        unless_handed_over.callback(lock.close)
        unless_handed_over.push_async_callback(run.resources.tools.close)
        try:
            if loop := run.program.flow.keyed_loop:
                message = f"{run.program.linked.place(loop)}: A loop with a key is a batch, which is not handed over."
                hint = 'Repair a copy that has no "key", and whose "where" leaves one item; then put both back.'
                raise RefrainError(Code.INVALID_INPUT, message, hint)
            plan = run.plan_single()
            lock.enter_context(run.exclusively())
            with run.running(plan, signals=False):
                run.result.notes += directory.rescue()
                surfaces = await run.resources.surfaces(plan, scratch)
                unless_handed_over.push_async_callback(surfaces.close)
                interpreter = begun = Interpreter(plan, surfaces, run.result)
                await run.stopper.run(begun.run(), lambda: begun.has_begun_writing)
            await surfaces.close()
            interpreter = None  # nothing is left to repair
            return run.record.finished()
        except Exception as failure:
            error = run.record.failed(failure)
            if run.stopper.why or not (interpreter and _can_repair(interpreter, error)):
                raise error from None
            unless_handed_over.pop_all()
            return Handover(run, interpreter, error, lock)


def _can_repair(interpreter: Interpreter, error: RefrainError) -> bool:
    """A step of an included flow cannot be: it is repaired by replaying that flow by itself."""
    stopped = interpreter.current
    return bool(stopped and stopped.own_number and stopped.step.verb != "open") and error.code not in _BEYOND_REPAIR


class Handover:
    """A replay that has stopped at a step, and waits."""

    def __init__(self, run: Run, interpreter: Interpreter, error: RefrainError, lock: ExitStack) -> None:
        self.run, self.error, self._lock = run, error, lock
        self._interpreter, self._plan, self.surfaces = interpreter, interpreter.plan, interpreter.surfaces
        self._steps_at_stop = 0  # how many steps the recording had when the replay last stopped
        self._retries = False

    def new_context(self, directory: SessionDir) -> SessionContext:
        """Starts the recording of the repair. It goes on with the replay's own fence, tools and values."""
        run, runtime = self.run, self._interpreter.runtime
        recording = Recording.start(directory.journal, self._header(), run.vault)
        settings, timeout = run.program.settings, run.inputs.timeout
        return SessionContext(
            directory.name, recording, settings, runtime.fence, runtime.tools, self._plan.values, timeout
        )

    def announce(self, context: SessionContext) -> RefrainError:
        """Journals the stop, and returns its error with a hint on how to go on."""
        recording, stopped, error = context.recording, self._stopped, self.error
        unmet = tuple(check.index for check in self._interpreter.last_result.unmet)
        origin, delivered = f"{self._plan.site.origin}/", self._took_effect()
        recording.add_stop(ReplayStop(stopped.own_number, 0, delivered, unmet, origin, self._variables()))
        self._steps_at_stop = len(recording.undoable)
        surface = stopped.step.surface(self.run.program.surface)
        where = f"The {'browser' if surface == BROWSER else 'application'} is open at this step"
        if context.name != "default":
            where += f", in --session {context.name}"
        todo = f"It was delivered: if it worked, check that with `{surface} expect`" if delivered else "Do it by hand"
        error.hint, error.flag = f"{where}. {todo}, then run `{surface} resume` (or with --retry, or --drop).", ""
        if error.data is not None:
            error.data["session"] = context.name
        return error

    def add_writes(self, result: StepResult) -> None:
        """What is written during a repair is written by this run."""
        self.run.result.add_writes(self._stopped, result)

    def settle_stop(self, recording: Recording, *, retry: bool, drop: bool) -> None:
        """Decides whether the step that stopped is tried again, dropped or replaced. Raises if the run cannot go on."""
        was_replaced = len(recording.undoable) > self._steps_at_stop
        retry = retry or not (was_replaced or drop)
        if retry and self._took_effect():
            message = "The step was already delivered, and is never sent twice."
            hint = "If it worked, check that with `expect`; if not, do it by hand."
            raise RefrainError(Code.INVALID_INPUT, message, hint)
        if not retry and (name := self._stopped.step.options.get("into")):
            if name not in self._plan.values:
                hint = f"Do so with `get ... --into {name}`."
                raise RefrainError(Code.INVALID_INPUT, f'The step was to read "{name}".', hint)
            self.run.result.outputs[name] = self._plan.values[name]
        instead = "drop" if drop else "replace"
        recording.resume("retry" if retry else instead)
        self._retries = retry
        self.run.result.steps[-1]["status"] = "handed over"

    async def resume(self, timeout: float) -> dict[str, Any]:
        """Runs the rest. The run's time limit starts anew, so a person's repair does not count towards it."""
        run, interpreter = self.run, self._interpreter
        self._plan.inputs = replace(run.inputs, timeout=timeout)
        with run.running(self._plan, signals=False):
            await run.stopper.run(interpreter.go_on(again=self._retries), lambda: interpreter.has_begun_writing)
        return run.record.finished()

    def close(self) -> None:
        """Lets other runs of the flow in again."""
        self._lock.close()

    def stops_again(self, failure: Exception) -> bool:
        """Records a failure of `resume` as `error`, and says whether that too can be repaired."""
        self.error = self.run.record.failed(failure)
        return not self.run.stopper.why and _can_repair(self._interpreter, self.error)

    @property
    def _stopped(self) -> PlannedStep:
        assert self._interpreter.current
        return self._interpreter.current

    def _header(self) -> JournalHeader:
        """The draft goes beside its flow, so that relative paths in it still hold."""
        linked = self.run.program.linked
        names = (f"{linked.path.stem}-repaired{f'-{copy}' if copy > 1 else ''}.xml" for copy in itertools.count(1))
        out = next(path for name in names if not (path := linked.path.with_name(name)).exists())
        params = {param.name: str(self._plan.values[param.name]) for param in linked.flow.params}
        source = base64.b64encode(linked.content).decode()
        return JournalHeader(linked.flow.name, str(self.run.inputs.caller_folder), str(out), False, params, source)

    def _variables(self) -> dict[str, str]:
        """The texts that the flow has read so far, and the items of the loops that it stopped in."""
        items = (group.options["as"] for group in self._stopped.within if group.kind == "for-each")
        values = self.run.result.outputs | {name: self._plan.values[name] for name in items}
        return {name: value for name, value in values.items() if isinstance(value, str)}

    def _took_effect(self) -> bool:
        result = self._interpreter.last_result
        rejected = bool(result.writes) and all(write.status is WriteStatus.REJECTED for write in result.writes)
        can_repeat = self._stopped.step.has(Trait.REPEATABLE) and not result.writes
        return result.delivered is not Delivered.NO and not (rejected or can_repeat)
