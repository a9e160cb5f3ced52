"""Takes one row of a batch. The intent to write is in the ledger before each write, so no row is written twice."""

from __future__ import annotations

import itertools
from collections.abc import Awaitable, Callable, Set
from contextlib import suppress
from dataclasses import replace
from typing import Any

from refrain.acting.result import WriteStatus
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.flow.model import Group, Step, items_of
from refrain.replayer.batch.keys import BatchRow, entry_for
from refrain.replayer.batch.lead_in import LeadIn
from refrain.replayer.batch.ledger import LedgerEntry, RowState
from refrain.replayer.batch.worker import Worker
from refrain.replayer.endings import why_not_skipped
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.program import PlannedStep, Program
from refrain.replayer.readings import rows_of_outputs
from refrain.replayer.recovery import FATAL
from refrain.replayer.result import RunResult
from refrain.replayer.retry import Retry
from refrain.replayer.run import Run
from refrain.surfaces.protocol import Selector

_DECIDED = (Code.FAILED_BY_FLOW, Code.ROWS_FAILED)  # the row is not done, whether or not its write has landed
_PASSWORD = Selector("", css="input[type=password]")


class RowRun:
    def __init__(
        self,
        run: Run,
        lead_in: LeadIn,
        row: BatchRow,
        entry: LedgerEntry | None,
        keep: Callable[[LedgerEntry], Awaitable[None]],
    ) -> None:
        """`entry` is what the ledger has of the row. `keep` returns once a new one is durable."""
        self._run, self._lead_in, self._keep = run, lead_in, keep
        self.row, self.entry = row, entry
        self.plan = self._new_plan()
        self.result = RunResult(run.result.run, row.lasting_label(self.plan.secret_params), row.key)
        self.error: RefrainError | None = None
        self.is_fatal = self.is_writing = self.was_tried = False
        self._intent: PlannedStep | None = None
        self._retry, self.tries = self._new_retry(), 1

    async def take(self, worker: Worker) -> None:
        """Raises nothing: `entry` and `error` say how it went."""
        try:
            if not self._is_in_doubt() or await self._verify(worker, may_retry=True):
                self.was_tried = True
                await self._run.stopper.run(self._take_with_retries(worker), lambda: self.is_writing)
                is_skipped = self.result.skipped and not self.result.writes
                await self._set_state(RowState.SKIPPED if is_skipped else RowState.DONE, self._why())
        except Exception as failure:
            worker.forget_shortcut()
            self.error = error = self.result.conclude(as_refrain_error(failure))
            self.is_fatal |= error.code in FATAL
            with suppress(RefrainError):  # the ledger keeps the intent, which errs on the safe side
                if self.was_tried:
                    await self._set_state(RowState.IN_DOUBT if error.written else RowState.FAILED, error.message)
                    if self._is_in_doubt() and not self.is_fatal:
                        await self._verify(worker, may_retry=False)

    @property
    def was_stopped(self) -> bool:
        """Whether the run was stopped, also while this row waited for its first try."""
        return self.error is not None and (self.error.code is Code.INTERRUPTED or not self.tries)

    def _why(self) -> str:
        """Says where a dry run stopped, or what became of a <skip>."""
        result = self.result
        if result.rehearsed:
            return f"Stopped short of {result.rehearsed}"
        if not (result.skipped and result.writes):
            return result.skipped
        why = why_not_skipped(result, result.skipped)
        result.notes.append(why)
        return why

    def _new_plan(self) -> Plan:
        return Plan(self._run.bound_inputs, self.row.params)

    def _new_result(self) -> RunResult:
        return RunResult(self.result.run, self.result.row, self.row.key)

    def _new_retry(self) -> Retry:
        return Retry(self._run.backoff, lambda: self._run.resources.pace.admit(self.plan))

    def _is_in_doubt(self) -> bool:
        return self.entry is not None and self.entry.state is RowState.IN_DOUBT

    async def _take_with_retries(self, worker: Worker) -> None:
        """Takes the row, and again for as long as it writes nothing because the site is away."""

        async def undo() -> None:
            self.plan, self.result = self._new_plan(), self._new_result()
            if self.is_writing:  # its write was refused
                self.is_writing, self._intent = False, None
                await self._set_state(RowState.FAILED, f"The site was away: {self._retry.outage.what}.")
            await worker.unload()

        self._retry = self._new_retry()
        try:
            await self._retry.run(lambda: self._attempts(worker), undo)
        finally:
            self.tries = self._retry.tries
            self.result.notes += self._retry.notes

    async def _attempts(self, worker: Worker) -> None:
        """Takes the row, and takes it once more if it wrote nothing and the sign-in turns out to have expired."""
        interpreter, took_shortcut = await self._interpreter(worker, self.result), False
        if worker.has_shortcut(self.plan) and not (took_shortcut := await worker.take_shortcut(interpreter)):
            self.result = self._new_result()
            interpreter = await self._interpreter(worker, self.result)
        try:
            await self._attempt(worker, interpreter, took_shortcut=took_shortcut)
        except RefrainError as error:
            if self.result.writes or interpreter.signed_in or self.is_fatal or error.code in FATAL:
                raise
            if self._retry.follows(error) or not await self._sign_in_had_expired(worker):
                raise
            self.plan, self.result = self._new_plan(), self._new_result()
            await self._attempt(worker, await self._interpreter(worker, self.result))

    async def _attempt(self, worker: Worker, interpreter: Interpreter, *, took_shortcut: bool = False) -> None:
        try:
            if self._lead_in.body and not took_shortcut:
                await self._sign_in(worker, interpreter)
                await worker.take_first_goto(interpreter)
            await interpreter.run(self._lead_in.rest)
            await interpreter.quit_application()
        except RefrainError as error:
            if not self._retry.follows(error):
                self._note_if_lead_in_failed(interpreter)
                await interpreter.run_failure_handlers(error)
            raise

    async def _sign_in(self, worker: Worker, interpreter: Interpreter) -> None:
        try:
            await worker.sign_in(interpreter, self._run.stopper)
        except RefrainError as error:
            if not self._retry.follows(error):
                self._note_if_lead_in_failed(interpreter)
            if self.is_fatal:
                self._run.stopper.halt(error)  # now, before the next worker tries the same password
            raise

    def _note_if_lead_in_failed(self, interpreter: Interpreter) -> None:
        """A failure to open or sign in ends the batch, unless this row's own values went into that."""
        failed, own = interpreter.current, self.row.params.keys()
        was_signing_in = bool(failed and failed.setup) or interpreter.runtime.gate.sign_in.may_have_failed
        if failed and (was_signing_in or failed.number == 1):
            self.is_fatal |= not own & (self._lead_in.who if was_signing_in else self._lead_in.where)

    async def _sign_in_had_expired(self, worker: Worker) -> bool:
        if not self._lead_in.setups:
            return False
        with suppress(RefrainError):
            await self._sign_in(worker, probe := await self._interpreter(worker, self._new_result()))
            return probe.signed_in
        return False

    async def _interpreter(self, worker: Worker, result: RunResult, *, only_looks: bool = False) -> Interpreter:
        surfaces = await worker.surfaces_for(self.plan)
        interpreter = Interpreter(self.plan, surfaces, result, intend=self._intend, only_looks=only_looks)
        self._retry.watch(interpreter, result)
        return interpreter

    async def _intend(self, planned: PlannedStep) -> None:
        if not planned.is_aside:
            self._intent = planned
        place = self._run.program.linked.place(planned.step)
        await self._set_state(RowState.IN_DOUBT, f"{place}: the run ended at or after this write.")
        self.is_writing = True

    async def _set_state(self, state: RowState, why: str = "") -> None:
        intent, vault, writes = self._intent, self._run.vault, self.result.writes
        first = intent is not None and all(
            write["step"] == intent.number and write["state"] != WriteStatus.DONE for write in writes
        )
        is_decided = self.error is not None and self.error.code in _DECIDED
        last = intent is not None and _is_last(intent, self._run.program) and not is_decided
        entry = replace(
            entry_for(self.row, state, vault.mask(why), self.plan.secret_params),
            first=first,
            last=last,
            outputs=vault.mask_outputs(self.result.outputs),
            run=self.result.run,
            files=tuple(self.result.files),
            output_rows=self.result.output_rows(vault) if self.result.has_loops else None,
        )
        await self._keep(entry)
        self.entry = entry

    async def _verify(self, worker: Worker, *, may_retry: bool) -> bool:
        """Runs <verify> to see whether the write in doubt has landed. Returns whether the row may be run again.

        The row is retried only after <verify> has failed twice in a later run: the write may still be on its way.
        """
        entry, block = self.entry, self._run.program.flow.verify
        if not (entry and entry.last and block) or self._run.inputs.dry_run:
            return False
        may_retry = may_retry and entry.first
        try:
            await self._run.stopper.run(self._settle_doubt(worker, entry, block, may_retry=may_retry))
        except RefrainError as error:
            self.is_fatal |= error.code in FATAL
            self.result.notes.append(f"<verify> could not tell: {error.message}")
        return self.entry is not None and self.entry.state is RowState.FAILED

    async def _settle_doubt(self, worker: Worker, entry: LedgerEntry, block: Group, *, may_retry: bool) -> None:
        for _ in range(2 if may_retry else 1):
            self._retry = self._new_retry()
            if found := await self._retry.run(lambda: self._look_for_write(worker, block), worker.unload):
                await self._found(entry, found.as_json(self._run.vault)["outputs"])
                return
        if may_retry:
            await self._keep(undone := replace(entry, state=RowState.FAILED, why="<verify> did not find it."))
            self.entry = undone

    async def _found(self, entry: LedgerEntry, read: dict[str, Any]) -> None:
        """The row's write has landed. It is done only if it also has all that it was to read."""
        entry = replace(entry, state=RowState.DONE, why="<verify> found it.", outputs=entry.outputs | read)
        if entry.output_rows and read:
            entry = replace(
                entry, output_rows=[row | more for row in entry.output_rows for more in rows_of_outputs(read)]
            )
        if lost := _lost_outputs(self._run.program, entry.outputs.keys() - read.keys(), read.keys()):
            why = f'<verify> found its write, but "{lost[0]}" was not read. Add a <get into="{lost[0]}"> to <verify>.'
            entry = replace(entry, state=RowState.IN_DOUBT, why=why, first=False)
            if self.error:
                self.error.message += f"\n{why}"
        await self._keep(entry)
        self.entry, self.error = entry, self.error if lost else None

    async def _look_for_write(self, worker: Worker, block: Group) -> RunResult | None:
        """Runs <verify> once. Returns None if its last check says no, and raises if it cannot tell."""
        result = self._new_result()
        interpreter = await self._interpreter(worker, result, only_looks=True)
        await self._sign_in(worker, interpreter)
        try:
            await interpreter.run(block.body)
        except RefrainError as error:
            at_last_check = interpreter.current is not None and interpreter.current.step is block.body[-1]
            if not (at_last_check and error.code is Code.EXPECTATION_FAILED) or self._retry.outage_behind(error):
                raise
            surface = interpreter.actor.surface
            if surface.url.startswith("http") and (await surface.look_up(_PASSWORD, "expect")).count:
                raise RefrainError(Code.EXPECTATION_FAILED, "It was led to a sign-in page.") from None
            return None
        if result.rehearsed:
            raise RefrainError(Code.FORBIDDEN, f"It may not write ({result.rehearsed}).")
        return result


def _is_last(intent: PlannedStep, program: Program) -> bool:
    """Whether nothing is left to write or save once this write has landed."""
    steps = _steps_of_a_row(program)
    may_lack_items = any(group.goes_on and not group.is_keyed for each in steps for group in _groups_in_a_row(each))
    later = (each for each in steps if each.number > intent.number)
    return not (_repeats(intent) or may_lack_items or any(_does_more(each, program) for each in later))


def _steps_of_a_row(program: Program) -> list[PlannedStep]:
    """Those of the flow's loop with a key, if it has one. A <set> counts, and has the number of the step before it."""
    loop, number, steps = program.flow.keyed_loop, 0, []
    for item in items_of(loop.body if loop else program.flow.body):
        planned = program.planned(item)
        number = planned.number or number
        if isinstance(item, Step) or item.into:
            steps.append(replace(planned, number=number))
    return steps


def _groups_in_a_row(planned: PlannedStep) -> list[Group]:
    return list(itertools.takewhile(lambda group: not group.is_keyed, reversed(planned.within)))


def _repeats(planned: PlannedStep) -> bool:
    return any(group.kind in ("for-each", "while") for group in _groups_in_a_row(planned))


def _does_more(planned: PlannedStep, program: Program) -> bool:
    saves = planned.step.saves_to and not (planned.is_aside or planned.setup)
    return program.may_write(planned) or bool(saves)


def _lost_outputs(program: Program, kept: Set[str], read_again: Set[str]) -> list[str]:
    """Names the outputs that follow the last write, and that a row which stopped may not have read in full."""
    after = itertools.takewhile(lambda each: not _does_more(each, program), reversed(_steps_of_a_row(program)))
    owed = [each for each in after if (each.group or each.step).into and not (each.is_aside or each.step.optional)]
    names = {(each.group or each.step).into: _repeats(each) for each in reversed(owed)}
    return [name for name, repeats in names.items() if name not in read_again and (repeats or name not in kept)]
