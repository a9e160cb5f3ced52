"""Runs the rows of a file as a batch: checks them all, and hands them to workers."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING

from refrain.acting.binding import check_table_path
from refrain.errors import Code, RefrainError
from refrain.files import check_destination, is_same_file
from refrain.replayer.batch.base import BaseRun, Keep, OnProgress
from refrain.replayer.batch.flows import identity_of
from refrain.replayer.batch.keys import BatchRow
from refrain.replayer.batch.ledger import RowState
from refrain.replayer.batch.results import RowResult
from refrain.replayer.batch.resume import ResumedBatch, resumed
from refrain.replayer.batch.row import RowRun
from refrain.replayer.batch.rows import Batch, BatchRows, batch_name
from refrain.replayer.batch.sign_in_gate import SignInGate
from refrain.replayer.batch.worker import Worker
from refrain.replayer.run import Run
from refrain.workbooks.limits import check_size

if TYPE_CHECKING:
    from refrain.replayer.batch.write_back import WriteBack

_SHOWN = 10  # rows, to a person who is asked for approval


async def run_batch(run: Run, batch: Batch, progress: OnProgress | None = None, *, signals: bool = True) -> None:
    await BatchRun(run, batch, progress).go(signals=signals)


class BatchRun(BaseRun):
    """Takes the rows on this machine. A subclass in `integrations/temporal` sends them to other machines."""

    is_local = True  # whether the rows are taken on this machine
    _resumed: ResumedBatch

    def __init__(self, run: Run, batch: Batch, progress: OnProgress | None) -> None:
        super().__init__(run, progress)
        self._batch = batch.with_dates(run.bound_inputs.dated)
        self._batch_rows = BatchRows(run.bound_inputs, self._batch)
        run.result.notes += self._batch_rows.notices
        if self.is_local:
            run.bound_inputs.read_secrets()
        self._plan = self._batch_rows.validate(run.preflight)
        self._invalid = self._batch_rows.invalid_rows()
        self._given_types, self._write_back = self._batch_rows.types, self._checked_write_back()
        self._check_result_files()
        self._check_options()
        run.resources.pace.check(has_rows=True)
        self._batch_rows.refuse_shared_paths()

    async def go(self, *, signals: bool) -> None:
        run = self._run
        if not self._plan:
            self._end_without_running()
            return
        with resumed(self._batch_rows, self._batch_rows.name(self._plan), identity_of(run.program)) as self._resumed:
            self._name, self._rows = self._resumed.name, self._resumed.rows
            if not run.inputs.dry_run:
                self._resumed.refuse_repeats()
            subject = [self._name.batch, [row.content for row in self._rows]]
            with run.running(self._plan, signals=signals, rows=self._about(), subject=subject):
                if not run.inputs.dry_run:
                    self._resumed.begin()
                try:
                    await self._work()
                finally:
                    self._close(self._name.batch)
                    run.result.notes += self._resumed.other_doubts()
                self._conclude()
                self._resumed.finish()

    def _end_without_running(self) -> None:
        """A file with no row to run needs no browser and no ledger. Its results still replace the last run's."""
        with self._run.exclusively():
            self._close(batch_name(self._batch.name, self._run.bound_inputs.days))
            if self._batch.writes_back and not (self._write_back or self._run.inputs.dry_run):
                from refrain.replayer.batch.write_back import remove_last_copy

                remove_last_copy(self._batch.rows, self._batch.copy)
        self._conclude()

    def _checked_write_back(self) -> WriteBack | None:
        if not self._batch.writes_back or self._batch_rows.found.columns is None:  # an empty file has nothing to copy
            return None
        from refrain.replayer.batch.write_back import WriteBack

        return WriteBack(self._run, self._batch.rows, self._batch_rows.found, self._batch.copy)

    def _check_result_files(self) -> None:
        taken, outputs = {"the rows": self._batch.rows}, self._run.inputs.outputs
        if outputs:
            check_table_path(str(outputs))
            check_destination(outputs, overwrite=True)
        if outputs and outputs.suffix.lower() == ".xlsx":
            check_size(outputs, [(len(self._batch_rows.found.rows), len(self._given_types) + 2)], Code.INVALID_INPUT)
        for option, path in (("--outputs", outputs), ("--write-back", self._write_back and self._write_back.path)):
            if not path:
                continue
            if what := next((what for what, other in taken.items() if is_same_file(path, other)), None):
                raise RefrainError(Code.INVALID_INPUT, f"{option} would replace {what}.", "Name another file.")
            if self._plan:
                self._plan.refuse_to_replace(path)
            taken[f"the file of {option}"] = path

    def _check_options(self) -> None:
        inputs = self._run.inputs
        if inputs.cdp and self._batch.workers > 1:
            raise RefrainError(Code.INVALID_INPUT, "--cdp has room for one worker.", "Leave out --workers.")
        if self.is_local and self._batch.workers > 1 and self._run.program.shares_a_keyboard:
            hint = 'Leave out --workers, or give <open> virtual="true".'
            raise RefrainError(Code.INVALID_INPUT, "A desktop has one keyboard, so it takes one worker.", hint)
        remembers = inputs.cdp or inputs.browser.get("profile") or self._run.program.browser_options.get("profile")
        if remembers and (names := self._lead_in.who & self._batch_rows.columns):
            message = f'Each row signs in by its own "{min(names)}", which a profile or --cdp would pass over.'
            raise RefrainError(Code.INVALID_INPUT, message, "Run it without them.")

    def _about(self) -> list[str]:
        """Describes the rows to the person who is asked to approve it."""
        rows = self._rows
        shown = [
            ", ".join(f"{name} = {text}" for name, text in row.cells.items()) for row in self._shown(rows[:_SHOWN])
        ]
        more = [f"and {len(rows) - _SHOWN:,} more"] if rows[_SHOWN:] else []
        return [f"for each of the {len(rows):,} rows of {self._batch.rows}:", *shown, *more]

    async def _work(self) -> None:
        run = self._run
        self._resumed.protect_files(run.resources.saved_files)
        if not (waiting := self._waiting(self._rows)):
            return
        queue, gate = iter(waiting), SignInGate()
        async with AsyncExitStack() as stack:
            await run.stopper.run(self._open(stack))
            workers = [Worker(run.resources, self._lead_in, gate) for _ in waiting[: self._batch.workers]]
            if self._lead_in.signs_in_unmarked:  # the first row goes alone, so that a wrong password is tried once
                stack.push_async_callback(workers[0].close)
                await self._take(next(queue), workers[0])
            async with asyncio.TaskGroup() as group:
                for worker in workers:
                    group.create_task(self._work_through(queue, worker))

    def _row_run(self, row: BatchRow, keep: Keep) -> RowRun:
        return RowRun(self._run, self._lead_in, row, self._resumed.entries.get(row.key), keep)

    async def _open(self, stack: AsyncExitStack) -> None:
        assert self._plan
        await stack.enter_async_context(self._run.resources.open(self._plan))

    async def _work_through(self, queue: Iterator[BatchRow], worker: Worker) -> None:
        try:
            while not self._run.stopper.halted and (row := next(queue, None)):
                await self._take(row, worker)
        finally:
            await worker.close()

    def _close(self, name: str) -> None:
        self._rows = sorted([*self._rows, *(row for row, _ in self._invalid)], key=lambda row: row.line)
        for row, why in self._invalid:
            self._report(row, None, RowState.FAILED).update(code=Code.INVALID_INPUT, why=why)
        self._sum_up(batch=name, rows_file=str(self._batch.rows))

    def _save_results(self, results: list[RowResult]) -> None:
        super()._save_results(results)
        if self._write_back and not self._run.inputs.dry_run:
            with self._saving("write_back", self._write_back.path):
                self._write_back.save(results)

    def _failure(self, undone: int, halted: RefrainError | None) -> RefrainError:
        error = super()._failure(undone, halted)
        error.written |= bool(self._invalid) and not self._run.inputs.dry_run
        return error

    def _hint(self, halted: RefrainError | None) -> str:
        """Says how to carry on with a batch that did not finish."""
        terms = self._batch.terms
        name = self._run.record.batch["batch"]
        same_batch = f" with {terms.named_batch(name)}" if name else ""
        changed = ""
        if self._counts["changed"]:
            changed = (
                f"A changed row is not run again in its batch. Take it out of {terms.holder}, and run it under a new"
                f" {terms.new_batch} if it is needed. If only its spelling changed, give its <param> a type."
            )
            if not any(self._counts[each] for each in (RowState.IN_DOUBT, RowState.FAILED, "not run")):
                return changed
        if self._counts[RowState.IN_DOUBT]:
            start = (
                f"Look on the site for the rows in doubt, and say so with `refrain runs resolve`. Then {terms.repeat}"
            )
        elif self._invalid:
            start = f"Correct the invalid rows in {terms.holder}, and {terms.repeat}"
        else:
            start = terms.repeat.capitalize()
        return f"{halted.hint if halted else ''} {start}{same_batch}: what is done is skipped. {changed}".strip()
