"""A replay inside a session. Where it stops, the session records; `resume` then runs the rest."""

from __future__ import annotations

import base64
import itertools
from typing import Any

from refrain.acting.action import Outcome, WriteStatus
from refrain.errors import Code, Delivered, RefrainError
from refrain.recorder.entry import JournalHeader, ReplayStop
from refrain.recorder.recording import Recording
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.resources import Surfaces
from refrain.replayer.run import Run

_BEYOND_REPAIR = (
    Code.BROWSER_CRASHED,
    Code.APP_CRASHED,
    Code.INTERNAL,
    Code.INTERRUPTED,
    Code.FORBIDDEN,
    Code.LIMIT_REACHED,
)


class Handover:
    def __init__(self, run: Run, surfaces: Surfaces, interpreter: Interpreter) -> None:
        self.run, self.surfaces, self._interpreter = run, surfaces, interpreter
        self._kept = 0  # how many steps the recording had when the replay last stopped
        self._again = False

    def opening(self) -> JournalHeader:
        """The draft goes beside its flow, so that relative paths in it still hold."""
        plan, linked = self.run.plan, self.run.program.linked
        names = (f"{linked.path.stem}-repaired{f'-{copy}' if copy > 1 else ''}.xml" for copy in itertools.count(1))
        out = next(path for name in names if not (path := linked.path.with_name(name)).exists())
        params = {param.name: str(plan.values[param.name]) for param in linked.flow.params}
        source = base64.b64encode(linked.content).decode()
        return JournalHeader(linked.flow.name, str(self.run.inputs.caller_folder), str(out), False, params, source)

    def can_repair(self, error: RefrainError) -> bool:
        """A step of an included flow is repaired by replaying that flow by itself."""
        stopped = self._interpreter.current
        return (
            bool(stopped and stopped.number and stopped.step.verb != "open" and stopped.own_number)
            and error.code not in _BEYOND_REPAIR
        )

    @property
    def _stopped(self) -> PlannedStep:
        assert self._interpreter.current
        return self._interpreter.current

    def stopped(self, recording: Recording, error: RefrainError, session: str) -> None:
        plan, outcome = self.run.plan, self._interpreter.outcome
        variables = {name: value for name, value in self.run.result.outputs.items() if isinstance(value, str)}
        loops = (group.options["as"] for group in self._stopped.within if group.kind == "for-each")
        variables |= {name: plan.values[name] for name in loops if isinstance(plan.values[name], str)}
        unmet = tuple(check.index for check in outcome.unmet)
        number = self._stopped.own_number
        recording.add_stop(ReplayStop(number, 0, self._took_effect(), unmet, f"{plan.site.origin}/", variables))
        self._kept = len(recording.undoable)
        program = self._stopped.step.surface(plan.program.surface)
        where = f"The {'browser' if program == 'browser' else 'application'} is open at this step" + (
            "" if session == "default" else f", in --session {session}"
        )
        todo = (
            f"It was delivered: if it worked, check that with `{program} expect`"
            if self._took_effect()
            else "Do it by hand"
        )
        error.hint = f"{where}. {todo}, then run `{program} resume` (or with --retry, or --drop)."
        if error.data is not None:
            error.data["session"] = session

    def note(self, outcome: Outcome) -> None:
        """What is written during a repair is written by this run."""
        self.run.result.add_writes(self._stopped, outcome)

    def settle_stop(self, recording: Recording, *, retry: bool, drop: bool) -> None:
        """Settles what becomes of the step that stopped, or refuses to go on."""
        plan, outputs = self.run.plan, self.run.result.outputs
        planned, added = self._stopped, len(recording.undoable) > self._kept
        retry = retry or not (added or drop)
        if retry and (drop or self._took_effect()):
            message = (
                "Choose --retry or --drop." if drop else "The step was already delivered, and is never sent twice."
            )
            raise RefrainError(
                Code.INVALID_INPUT, message, "If it worked, check that with `expect`; if not, do it by hand."
            )
        if not retry and (name := planned.step.options.get("into")):
            if name not in plan.values:
                raise RefrainError(
                    Code.INVALID_INPUT, f'The step was to read "{name}".', f"Do so with `get ... --into {name}`."
                )
            outputs[name] = plan.values[name]
        recording.resume("retry" if retry else "drop" if drop else "replace")
        self._again = retry
        self.run.result.steps[-1]["status"] = "handed over"

    async def resume(self) -> dict[str, Any]:
        await self._interpreter.go_on(again=self._again)
        return self.run.finished()

    def _took_effect(self) -> bool:
        outcome, step = self._interpreter.outcome, self._stopped.step
        rejected = bool(outcome.writes) and all(write.fate is WriteStatus.REJECTED for write in outcome.writes)
        repeatable = step.verb in ("fill", "select", "check", "uncheck", "goto") and not outcome.writes
        return outcome.delivered is not Delivered.NO and not (rejected or repeatable)
