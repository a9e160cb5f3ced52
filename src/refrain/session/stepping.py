"""`replay --break-at`: an ordinary replay, which lends its surfaces to the session whenever it is paused."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from refrain.acting.result import StepResult, Write, WriteStatus
from refrain.acting.standing import Standing
from refrain.errors import Code, RefrainError
from refrain.flow.model import Step
from refrain.flow.verbs import Trait
from refrain.flow.writer import step_line
from refrain.recorder.entry import JournalHeader
from refrain.recorder.recording import Recording
from refrain.replayer.breakpoints import breakpoint_at
from refrain.replayer.debugger import Debugger, Pause, Position
from refrain.replayer.replay import replay
from refrain.replayer.run import Run
from refrain.session.commands import Command
from refrain.session.context import SessionContext
from refrain.session.session import Data, Session
from refrain.session.step_summary import summarise
from refrain.surfaces.observation import Cause

_FOR_A_RECORDING = ("open", "goal", "undo", "for-each", "end")
_FOR_A_REPAIR = ("retry", "drop", "out", "force")


class SteppedReplay:
    """The replay goes on in a task of its own, so its ledger, lock and record are those of any replay."""

    def __init__(self, run: Run, lines: Sequence[str]) -> None:
        self.run = run
        self._breaks = [breakpoint_at(line, run.program.linked, run.inputs.caller_folder) for line in lines]
        run.result.notes += [each.note for each in self._breaks if each.note]
        items = (item for each in self._breaks for item in each.items)
        self.debugger = run.resources.debugger = Debugger(items, run.stopper)
        self._task = asyncio.ensure_future(self._replay())

    async def next_pause(self) -> Pause | Data:
        """Gives the run's data if it ends first, and raises if it fails."""
        paused = asyncio.ensure_future(self.debugger.paused.wait())
        try:
            await asyncio.wait([paused, self._task], return_when=asyncio.FIRST_COMPLETED)
        finally:
            paused.cancel()
        return self.debugger.pause or self._task.result()

    @property
    def is_over(self) -> bool:
        return self._task.done()

    async def stop(self, why: str) -> Data:
        """Ends the run where it is, and raises its error. One that has taken its last step is done instead."""
        if not (self.debugger.pause and self.debugger.pause.is_the_end):
            message = f"The job was not finished, as {why}."
            self.run.stopper.stop(RefrainError(Code.INTERRUPTED, message))
        self.debugger.release(one_step=False)
        return await self._task

    async def _replay(self) -> Data:
        run = self.run
        try:
            await replay(run, signals=False)
            missed = (each.items for each in self._breaks if self.debugger.reached.isdisjoint(map(id, each.items)))
            run.result.notes += [
                f"The break at {run.program.linked.place(each[0])} was not reached." for each in missed
            ]
            return run.record.finished()
        except Exception as failure:
            raise run.record.failed(failure) from None


class SteppedSession(Session):
    """The caller's own commands act on the page, and count as the run's if they write. No flow is made of them."""

    def __init__(self, stepped: SteppedReplay, pause: Pause, name: str, scratch: Path) -> None:
        run, runtime = stepped.run, pause.at.runtime
        header = JournalHeader(run.program.flow.name, str(run.inputs.caller_folder))
        recording = Recording.start(scratch / "stepping.jsonl", header, run.vault)
        values, settings = dict(pause.at.plan.values), run.program.settings
        context = SessionContext(name, recording, settings, runtime.fence, runtime.tools, values, run.inputs.timeout)
        super().__init__(context, scratch)
        self._stepped, self._run, self._owner = stepped, run, run.program.surface
        self._enter(pause)

    def at_break(self) -> RefrainError:
        """The job has not happened yet, so the command that ran into a break does not exit 0."""
        error = RefrainError(Code.INTERRUPTED, f"Stopped at a break, before {self._words(self._pause.at)}")
        return self._with_standing(error, "`{0} step` takes that step, and `{0} resume` goes on")

    async def execute(self, command: Command) -> Data:
        if command.name in _FOR_A_RECORDING or command.flag("goal"):
            hint = "Go on with `step` or `resume`, or `close` it."
            raise RefrainError(Code.IN_USE, "This session steps through a replay, and records nothing.", hint)
        if command.name in ("step", "resume", "close"):
            return await self._drive(command)
        if self._run.inputs.dry_run and (not command.has(Trait.LOOKS) or command.flag("next")):
            message = "This is a dry run, so only commands that look are taken."
            raise RefrainError(Code.FORBIDDEN, message, "Replay it without --dry-run.")
        try:
            return await super().execute(command)
        except RefrainError as error:
            if error.written:
                await self._add_writes(StepResult(writes=(Write(command.name, WriteStatus.IN_DOUBT),)))
            raise

    async def end(self, why: str) -> RefrainError | None:
        with suppress(RefrainError):  # it is in the run's record
            await self._stop(why)
        return None

    async def _drive(self, command: Command) -> Data:
        if flag := next(filter(command.flag, _FOR_A_REPAIR), ""):
            message = f"--{flag} has no effect here, as this session makes no flow."
            raise RefrainError(Code.INVALID_INPUT, message, "Leave it out. `replay --hand-over` repairs a flow.")
        try:
            if command.name != "close":
                return await self._go_on(command)
            return await self._stop("its session was closed")
        except RefrainError as error:
            if command.flag("discard"):
                return {"state": "discarded", "notes": [error.message]}
            raise
        finally:
            self.is_closed = self._stepped.is_over

    async def _go_on(self, command: Command) -> Data:
        debugger, left = self._stepped.debugger, self._pause.at
        inputs = replace(self._run.inputs, timeout=self._timeout(command))
        self._run.bound_inputs.inputs = left.plan.inputs = inputs
        debugger.release(one_step=command.name == "step")
        if not isinstance(pause := await self._stepped.next_pause(), Pause):
            return pause
        self._enter(pause)
        if failure := pause.failure:
            if debugger.taken and debugger.taken[1].has_write(WriteStatus.IN_DOUBT):
                await pause.at.note_intent()
            error = RefrainError(failure.code, failure.message)
            raise self._with_standing(error, "`{0} resume` goes on as a replay does after this failure")
        if command.name == "resume":
            raise self.at_break()
        return await self._step_taken(left)

    async def _step_taken(self, left: Position) -> Data:
        at, result = self._stepped.debugger.taken or (left, StepResult())
        data: Data = {"took": self._words(at), "status": result.ending, **self._place()}
        if (name := (at.planned.group or at.planned.step).into) and not result.rehearsed:
            data["read"] = self._shown({name: at.plan.values.get(name)})
        elif at.planned.step.expects and not at.planned.number:
            data["holds"] = result.value is True
        surface = self._surfaces.get(at.planned.step.surface(self._owner))
        if surface and result.observation and not result.skipped:
            view, lexicon = self.context.view, self.context.lexicon
            data["result"] = await summarise(
                at.planned.step, replace(result, value=None), surface.surface, view, lexicon
            )
        return data

    async def _stop(self, why: str) -> Data:
        if self._stepped.debugger.pause:
            await self._add_writes(StepResult(writes=self._unseen_writes()))
            where = "after" if self._pause.failure else "before"
            why += f" {where} {self._run.program.linked.place(self._pause.at.planned.step)}"
        return await self._stepped.stop(why)

    def _unseen_writes(self) -> tuple[Write, ...]:
        """What has left since the last command: a late save of what was typed, or a person's doing in the window."""
        if self._pause.is_the_end:
            return ()
        is_shown = self._run.inputs.headed or self._run.inputs.cdp
        requests = (request for each in self._surfaces.values() for request in each.surface.claim_requests())
        sent = (each for each in requests if each.method != "GET" and each.cause is not Cause.BACKGROUND)
        return tuple(Write(str(each), WriteStatus.IN_DOUBT) for each in sent if each.carries or is_shown)

    def _enter(self, pause: Pause) -> None:
        self._pause, values = pause, self.context.typed_values.values
        values.clear()
        values.update(pause.at.plan.values)
        self._surfaces.clear()  # they are the replay's, which alone closes them
        self.context.supervisor.on_write = pause.at.note_intent
        for surface in pause.at.surfaces:
            self._add(surface, approved=self._run.inputs.allow_irreversible)

    async def _summary(self, step: Step, result: StepResult, command: Command) -> Data:
        await self._add_writes(result)
        return await super()._summary(step, result, command)

    async def _add_writes(self, result: StepResult) -> None:
        at = self._pause.at
        before = len(at.result.writes)
        at.result.add_writes(replace(at.planned, within=()), result)  # even if the pause is inside a <setup>
        if at.result.writes[before:]:
            await at.note_intent()

    async def _status(self, command: Command) -> Data:
        data = await super()._status(command)
        kept = {name: data[name] for name in ("session", "pid", "url", "surfaces", "dialog") if name in data}
        return kept | {"state": "paused"} | self._place()

    def _shown(self, values: Data) -> Data:
        def masked(value: Any) -> Any:
            """A table's column may be named as a password is."""
            if not isinstance(value, dict):
                return list(map(masked, value)) if isinstance(value, list) else value
            texts = {name: each for name, each in value.items() if isinstance(each, str)}
            return {name: masked(each) for name, each in value.items()} | secret_params.shown(texts)

        secret_params = self._run.bound_inputs.secret_params
        return super()._shown(masked(values))

    def _place(self) -> Data:
        pause = self._pause
        if pause.is_the_end or pause.failure:
            return {"next": f"the end of the {'run' if pause.is_the_end else 'step that failed'}"}
        step = pause.at.planned.step
        item = {"item": _item(pause.at)} if _item(pause.at) else {}
        return {"next": self._words(pause.at), "line": step.line} | ({"file": step.file} if step.file else {}) | item

    def _words(self, at: Position) -> str:
        planned = at.planned
        what = f"<{planned.group.kind}>" if planned.group else step_line(planned.step)
        item = f" (item {_item(at)})" if _item(at) else ""
        return f"{self._run.program.linked.place(planned.step)}{item}: {what}"

    def _with_standing(self, error: RefrainError, how_to_go_on: str) -> RefrainError:
        run, own = self._run, self._pause.at.result
        error.data = own.as_json(run.vault) | run.vault.mask_all(self._place()) | {"session": self.context.name}
        if own is not run.result:
            error.data["writes"][:0] = run.result.as_json(run.vault)["writes"]
        Standing.of(write["state"] for write in error.data["writes"]).stamp(error)
        where = "" if self.context.name == "default" else f" in --session {self.context.name}"
        more = f"`{self._owner} vars` shows the variables, and `{self._owner} close` gives up"
        error.hint = f"The job is not finished. The session is open{where}: {how_to_go_on.format(self._owner)}. {more}."
        return error


def _item(at: Position) -> str:
    """Its number in the innermost loop, or its key."""
    return str(at.plan.turns[-1].number) if at.plan.turns else at.result.row
