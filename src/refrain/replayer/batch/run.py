"""A batch from start to end."""

from __future__ import annotations

import asyncio
import shlex
import time
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, closing
from dataclasses import replace

from refrain.acting.binding import check_table_path
from refrain.acting.outputs import as_rows, save
from refrain.errors import Code, Delivered, RefrainError
from refrain.files import check_destination, state_folder
from refrain.replayer.batch.ledger import Ledger, LedgerBatch, LedgerEntry, RowState
from refrain.replayer.batch.row import RowRun
from refrain.replayer.batch.rows import Batch, BatchRow, BatchRows
from refrain.replayer.batch.worker import LeadIn, Worker
from refrain.replayer.result import OWN_WORDS
from refrain.replayer.run import Data, Run, alone

_MOST_DOUBTS = 5  # in a row
_MOST_STORIES = 400  # rows whose steps are kept for the report
_SHOWN = 10  # rows, to a person who is asked for approval

OnProgress = Callable[[Counter[str], int], None]  # how many rows have each status, and how many there are


async def run_batch(run: Run, batch: Batch, progress: OnProgress | None = None, *, signals: bool = True) -> None:
    run.load()
    await BatchRun(run, batch, progress).go(signals=signals)


class BatchRun:
    is_here = True  # whether the rows are taken on this machine

    def __init__(self, run: Run, batch: Batch, progress: OnProgress | None) -> None:
        self._run, self._batch, self._progress = run, batch, progress
        self._batch_rows, self._lead_in = BatchRows(run.bound_inputs, batch), LeadIn(run.program)
        run.result.notes += self._batch_rows.notices
        if self.is_here:
            run.bound_inputs.read_secrets()
        run.plan = self._batch_rows.validate(run.preflight)
        self._check_options()
        self._name = self._batch_rows.name(run.plan)
        self._rows: dict[str, Data] = {}
        self._counts: Counter[str] = Counter()
        self._doubts = self._stories = 0

    async def go(self, *, signals: bool) -> None:
        run = self._run
        with alone(self._name, f"Another run of {self._name}"), closing(Ledger()) as self._ledger:
            book = self._ledger.book(self._name)
            self._entries = self._ledger.entries(book) if book else {}
            begun = book and any(entry.state is not RowState.FAILED for entry in self._entries.values())
            scheme = self._batch_rows.scheme(book.scheme if book and begun else None)
            self._jobs = self._batch_rows.jobs(scheme)
            self._refuse_finished(book)
            with run.going(), run.stopper.watching(run.preflight.policy.max_time, signals=signals):
                run.preflight.require(self._about(), [self._name.batch, [job.content for job in self._jobs]])
                self._book = None if run.inputs.dry_run else self._ledger.begin(self._name, scheme)
                try:
                    await self._work()
                finally:
                    self._sum_up()
                self._conclude()

    def _check_options(self) -> None:
        inputs = self._run.inputs
        if inputs.outputs:
            check_table_path(str(inputs.outputs))
            check_destination(inputs.outputs, overwrite=True)
            if inputs.outputs.exists() and inputs.outputs.samefile(self._batch.rows):
                raise RefrainError(Code.INVALID_INPUT, "--outputs would replace the rows.", "Name another file.")
        if inputs.cdp and self._batch.workers > 1:
            raise RefrainError(Code.INVALID_INPUT, "--cdp has room for one worker.", "Leave out --workers.")
        if self.is_here and self._batch.workers > 1 and self._run.program.shares_a_keyboard:
            hint = 'Leave out --workers, or give <open> virtual="true".'
            raise RefrainError(Code.INVALID_INPUT, "A desktop has one keyboard, so it takes one worker.", hint)
        remembers = inputs.cdp or inputs.browser.get("profile") or self._run.program.browser_options.get("profile")
        if remembers and (names := self._lead_in.who & self._batch_rows.columns):
            message = f'Each row signs in by its own "{min(names)}", which a profile or --cdp would pass over.'
            raise RefrainError(Code.INVALID_INPUT, message, "Run it without them.")

    def _refuse_finished(self, book: LedgerBatch | None) -> None:
        """Rows that a finished batch has never seen may still be run, if they are all that the file has."""
        done = len(self._ledger.closed(book) & {job.key for job in self._jobs}) if book else 0
        if done and not self._run.inputs.dry_run:
            fresh = " To add rows to it, put only those in the file." if done < len(self._jobs) else ""
            message = f"Nothing was run: {self._name} is finished, and {done:,} of these rows were done in it."
            raise RefrainError(Code.INVALID_INPUT, message, f"To do them all again, give a new --batch ID.{fresh}")

    def _is_done(self, job: BatchRow) -> bool:
        return job.key in self._entries and self._entries[job.key].state is RowState.DONE

    def _about(self) -> list[str]:
        jobs = self._jobs
        rows = [", ".join(f"{name} = {text}" for name, text in job.cells.items()) for job in jobs[:_SHOWN]]
        more = [f"and {len(jobs) - _SHOWN:,} more"] if jobs[_SHOWN:] else []
        return [*self._run.about(), f"for each of the {len(jobs):,} rows of {self._batch.rows}:", *rows, *more]

    async def _work(self) -> None:
        run, waiting = self._run, []
        for job in self._jobs:
            entry = self._entries.get(job.key)
            if entry is None or self._is_waiting(entry):
                waiting.append(job)
            else:
                self._tell(job, entry, "done before" if entry.state is RowState.DONE else entry.state)
        if not waiting:
            return
        queue, gate = iter(waiting), asyncio.Lock()
        async with AsyncExitStack() as stack:
            await run.stopper.run(self._open(stack))
            async with asyncio.TaskGroup() as group:
                for _ in range(min(self._batch.workers, len(waiting))):
                    group.create_task(self._work_through(queue, Worker(run.resources, self._lead_in, gate)))

    def _is_waiting(self, entry: LedgerEntry) -> bool:
        may_verify = bool(self._run.program.group("verify")) and not self._run.inputs.dry_run
        return entry.state is RowState.FAILED or (entry.state is RowState.IN_DOUBT and may_verify)

    def _row(self, job: BatchRow, keep: Callable[[LedgerEntry], Awaitable[None]]) -> RowRun:
        return RowRun(self._run, self._lead_in, job, self._entries.get(job.key), keep)

    async def _open(self, stack: AsyncExitStack) -> None:
        await stack.enter_async_context(self._run.resources.open(self._run.plan))

    async def _work_through(self, queue: Iterator[BatchRow], worker: Worker) -> None:
        try:
            while not self._run.stopper.halted and (job := next(queue, None)):
                await self._take(job, worker)
        finally:
            await worker.close()

    async def _take(self, job: BatchRow, worker: Worker) -> None:
        async def keep(entry: LedgerEntry) -> None:
            if self._book:
                self._entries[job.key] = replace(entry, id=self._ledger.put(self._book, job.key, entry))

        run, started = self._run, time.monotonic()
        row = self._row(job, keep)
        await row.take(worker)
        entry = self._entries.get(job.key) if self._book else row.entry
        status = entry.state if entry else RowState.FAILED
        cut_short = row.error and row.error.code is Code.INTERRUPTED and status is RowState.FAILED
        told = self._tell(job, entry, "not run" if cut_short else "rehearsed" if row.result.rehearsed else status)
        self._absorb(row, told, time.monotonic() - started)
        self._doubts = self._doubts + 1 if status is RowState.IN_DOUBT and row.was_tried else 0
        if row.is_fatal:
            run.stopper.halt(row.error or RefrainError(Code.ROWS_FAILED, "<verify> could not be run."))
        elif self._doubts >= _MOST_DOUBTS:
            run.stopper.halt(RefrainError(Code.IN_DOUBT, f"{_MOST_DOUBTS} rows in a row ended in doubt."))

    def _tell(self, job: BatchRow, entry: LedgerEntry | None, status: str) -> Data:
        told: Data = {
            "line": job.line,
            "key": job.label,
            "status": str(status),
            "outputs": entry.outputs if entry else {},
        }
        if entry and entry.why and status != "not run":
            told["why"] = entry.why
        if entry and status == RowState.IN_DOUBT:
            told["id"] = f"r{entry.id}"
        self._rows[job.key] = told
        self._counts[status] += 1
        if self._progress:
            self._progress(self._counts, len(self._jobs))
        return told

    def _absorb(self, row: RowRun, told: Data, seconds: float) -> None:
        whole, part, vault = self._run.result, row.result, self._run.vault
        told["ms"] = round(seconds * 1000)
        if row.error and told["status"] != "not run":
            told |= {"code": row.error.code, "why": vault.mask(row.error.message)}
        whole.writes += [{"row": row.job.line} | write for write in part.writes]
        known = {(each["step"], each["kind"]) for each in whole.healed}
        whole.healed += [each for each in part.healed if (each["step"], each["kind"]) not in known]
        if not whole.heals and part.heals:  # the diff is worded from one row's values
            whole.heals, self._run.plan = part.heals, row.plan
        whole.notes += [f"row {row.job.line}: {note}" for note in part.notes]
        whole.screenshot, whole.rehearsed = whole.screenshot or part.screenshot, whole.rehearsed or part.rehearsed
        pictured = any(step["pictures"] for step in part.steps)
        if not self._stories or pictured or (row.error and self._stories < _MOST_STORIES):
            told["steps"], self._stories = vault.mask_all(part.steps, OWN_WORDS), self._stories + 1

    def _sum_up(self) -> None:
        run, keys = self._run, {job.key for job in self._jobs}
        rows = [self._rows.get(job.key) or self._tell(job, None, "not run") for job in self._jobs]
        run.more = {
            "batch": self._name.batch,
            "rows_file": str(self._batch.rows),
            "counts": dict(self._counts),
            "rows": rows,
        }
        for job in self._jobs:
            if self._is_done(job) and self._entries[job.key].content != job.content:
                run.result.notes.append(f"row {job.line}: it was done with other values, and was not run again.")
        if left := sum(entry.state is RowState.IN_DOUBT for key, entry in self._entries.items() if key not in keys):
            run.result.notes.append(f"In doubt, and no longer in the file: {left}. See `refrain runs resolve`.")
        here = {job.label for job in self._jobs}
        for name, entry in self._ledger.doubts():
            if (
                name != self._name
                and (name.flow, name.site) == (self._name.flow, self._name.site)
                and entry.label in here
            ):
                run.result.notes.append(f'"{entry.label}" is still in doubt in {name}, as r{entry.id}.')
        path = (not run.inputs.dry_run and run.inputs.outputs) or state_folder("runs", run.result.run) / "results.csv"
        try:
            flat = [line for job, row in zip(self._jobs, rows, strict=True) for line in _flat(job, row)]
            whole = [{key: row[key] for key in row if key != "steps"} for row in rows]
            save(path, whole if path.suffix.lower() == ".json" else run.vault.mask_all(flat))
            run.more["results"] = str(path)
        except OSError as error:
            run.stopper.halt(RefrainError(Code.FILE_ERROR, f"{path}: {error.strerror}.", "Free some space."))

    def _conclude(self) -> None:
        run, counts, halted = self._run, self._counts, self._run.stopper.halted
        undone = len(self._jobs) - counts[RowState.DONE] - counts["done before"] - counts["rehearsed"]
        if not undone and not (halted and halted.code is Code.FILE_ERROR):
            if self._book:
                self._ledger.finish(self._book)
            return
        doubt = counts[RowState.IN_DOUBT] > 0
        message = f"Rows not done: {undone:,} of {len(self._jobs):,}."
        same = f" with --batch {shlex.quote(self._name.batch)}" if self._name.batch else ""
        hints = [halted.hint if halted else ""]
        hints += ["Look on the site for the rows in doubt, and say so with `refrain runs resolve`."] * doubt
        hint = " ".join([*hints, f"{'Then r' if doubt else 'R'}un it again{same}: what is done is skipped."]).strip()
        error = RefrainError(Code.IN_DOUBT if doubt else Code.ROWS_FAILED, message, hint)
        if halted:
            code = Code.ROWS_FAILED if halted.code is Code.IN_DOUBT and not doubt else halted.code
            error = RefrainError(code, f"{message} The batch stopped early: {halted.message}", hint)
            error.approval, error.flag = halted.approval, halted.flag
        error.written = bool(run.result.writes or (counts["done before"] and self._book))
        error.delivered = Delivered.UNKNOWN if doubt else Delivered.YES if run.result.writes else Delivered.NO
        raise error


def _flat(job: BatchRow, row: Data) -> list[Data]:
    """A row of the result file; several, if the row read a table."""
    why = " ".join(row.get("why", "").split())
    return [
        job.cells | outputs | _apart({"status": row["status"], "why": why}, job.cells | outputs)
        for outputs in as_rows(row["outputs"]) or [{}]
    ]


def _apart(own: Data, theirs: Data) -> Data:
    return {f"row {name}" if name in theirs else name: value for name, value in own.items()}
