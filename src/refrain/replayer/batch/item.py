"""Takes one item of a loop with a key, as a row is taken, but on the page and with the values of the run it is in."""

from __future__ import annotations

from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.flow.model import Group
from refrain.replayer.batch.base import Keep
from refrain.replayer.batch.keys import BatchRow
from refrain.replayer.batch.lead_in import LeadIn
from refrain.replayer.batch.ledger import LedgerEntry
from refrain.replayer.batch.row import RowRun
from refrain.replayer.batch.sign_in_gate import SignInGate
from refrain.replayer.batch.worker import Worker
from refrain.replayer.interpreter import Intent, Interpreter
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.program import PlannedStep, Program
from refrain.replayer.recovery import only_entered, starts_afresh, writes_after
from refrain.replayer.resources import Surfaces
from refrain.replayer.result import RunResult
from refrain.replayer.run import Run
from refrain.replayer.stop import Stopper
from refrain.replayer.walk import branch_of


class LoopWorker(Worker):
    """The run's own surfaces. An item begins where the last one ended, unless that one was cut short."""

    def __init__(self, surfaces: Surfaces, lead_in: LeadIn, loop: Group, program: Program) -> None:
        super().__init__(surfaces.resources, lead_in, SignInGate())
        self._lent, self.loop = surfaces, loop
        self._url = surfaces.browser.url if surfaces.browser else ""
        self._may_start_over = starts_afresh(loop.body, program) and not _keeps_tabs_or_copies(program)
        self.is_astray = False  # the page is not one on which an item can begin
        surfaces.may_be_signed_in = True  # a <setup> in the loop is needed only where its form shows

    async def surfaces_for(self, plan: Plan) -> Surfaces:
        if self._may_start_over and self._lent.browser:  # so that neither tabs nor requests pile up
            await self._lent.browser.start_over()
        return self._lent

    async def sign_in(self, interpreter: Interpreter, stopper: Stopper) -> None:
        await interpreter.recover(self.loop, self._url)
        self.is_astray = False

    async def unload(self) -> None:
        self.is_astray = True


class ItemRun(RowRun):
    def __init__(
        self,
        run: Run,
        lead_in: LeadIn,
        row: BatchRow,
        entry: LedgerEntry | None,
        keep: Keep,
        start: Plan,
        intend: Intent | None,
    ) -> None:
        """`start` has the values with which the item begins. `intend` is that of the whole run."""
        self._start, self._also_intend = start, intend
        if entry and entry.content != row.content:  # <verify> may look for values that were never sent
            entry = replace(entry, first=False)
        super().__init__(run, lead_in, row, entry, keep)

    def _new_plan(self) -> Plan:
        return branch_of(self._start)

    async def _attempt(self, worker: Worker, interpreter: Interpreter, *, took_shortcut: bool = False) -> None:
        assert isinstance(worker, LoopWorker)
        if worker.is_astray:
            await self._sign_in(worker, interpreter)
        worker.is_astray = True
        try:
            await interpreter.run(worker.loop.body)
        except RefrainError as error:
            if not self._retry.follows(error):
                self._note_if_lead_in_failed(interpreter)
                is_tidy = await interpreter.run_failure_handlers(error, worker.loop)
                self.is_fatal |= not is_tidy and interpreter.surfaces.desktop is not None
            raise
        worker.is_astray = bool(self.result.rehearsed)
        self._refuse_unsaved(worker.loop)

    async def _intend(self, planned: PlannedStep) -> None:
        if self._also_intend:
            await self._also_intend(planned)
        await super()._intend(planned)

    async def _look_for_write(self, worker: Worker, block: Group) -> RunResult | None:
        try:
            return await super()._look_for_write(worker, block)
        finally:
            await worker.unload()

    def _refuse_unsaved(self, loop: Group) -> None:
        """An item that only a step after the loop saves would count as done even if that step never came."""
        program, result = self._run.program, self.result
        if only_entered(result) and not (result.rehearsed or result.skipped) and (later := writes_after(loop, program)):
            self.is_fatal = True
            message = f"This item saved nothing of what it entered, and line {later.step.line} may save it only later."
            hint = 'Have each item save its own work, or remove "key" from the loop.'
            raise program.located(RefrainError(Code.EXPECTATION_FAILED, message, hint), program.planned(loop))


def _keeps_tabs_or_copies(program: Program) -> bool:
    """Whether an item may count on a tab, or on something copied, from before it began."""
    steps = [each.step for each in program.steps]
    keys = (step.values[0].lower() for step in steps if step.verb == "press")
    pastes = any("+v" in each or "insert" in each for each in keys)
    return pastes or any(step.verb in ("tab", "clipboard") for step in steps)
