"""One replay from start to end."""

from __future__ import annotations

import asyncio
import copy
from collections.abc import Coroutine
from contextlib import AsyncExitStack, nullcontext
from typing import TYPE_CHECKING, Any

from refrain.errors import RefrainError
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.records.record import Data
from refrain.replayer.retry import Retry
from refrain.replayer.run import Run

if TYPE_CHECKING:
    from refrain.flow.model import Group
    from refrain.replayer.batch.base import OnProgress
    from refrain.replayer.batch.loop import LoopRun
    from refrain.replayer.interpreter import Intent, Interpreter
    from refrain.replayer.items import Item


def run_to_end(run: Run, work: Coroutine[Any, Any, None]) -> Data:
    """Does a run's work on its own event loop, and returns the run's data. A RefrainError carries that too."""
    try:
        early_driver = run.resources.early_driver
        (early_driver.runner.run if early_driver else asyncio.run)(work)
        return run.record.finished()
    except (Exception, asyncio.CancelledError, KeyboardInterrupt) as failure:
        raise run.record.failed(failure) from None


async def replay(
    run: Run,
    plan: Plan | None = None,
    *,
    signals: bool = True,
    intend: Intent | None = None,
    progress: OnProgress | None = None,
) -> None:
    """Takes the flow's steps. `plan` is for a caller that has made it already, and `progress` for a loop with a key."""
    plan, loop = plan or run.plan_single(), None
    if run.program.flow.keyed_loop:
        from refrain.replayer.batch.loop import LoopRun

        loop = LoopRun(run, progress, intend)
    with loop.open(plan) if loop else nullcontext(), run.running(plan, signals=signals):
        async with AsyncExitStack() as stack:  # outside the task that a stop cancels, so that it closes in order
            tries = _Tries(run, plan, intend, stack, loop)
            await run.stopper.run(tries.take(), tries.is_writing)


class _Tries:
    """Each try begins as a new run would: in a new context, and with nothing read."""

    def __init__(
        self, run: Run, plan: Plan, intend: Intent | None, stack: AsyncExitStack, loop: LoopRun | None
    ) -> None:
        self._run, self._plan, self._intend, self._stack, self._loop = run, plan, intend, stack, loop
        self._retry, self._surfaces = Retry(run.backoff), AsyncExitStack()
        self._interpreter: Interpreter | None = None
        self._result_at_first = copy.deepcopy(vars(run.result))

    def is_writing(self) -> bool:
        if self._loop and self._loop.is_taking_items:
            return True  # a stop is left to the item, which knows whether it is
        return bool(self._interpreter and self._interpreter.has_begun_writing)

    async def take(self) -> None:
        run = self._run
        await self._stack.enter_async_context(run.resources.open(self._plan))
        await self._stack.enter_async_context(self._surfaces)
        try:
            await self._retry.run(self._attempt, self._undo)
        finally:
            run.record.tries = self._retry.tries
            run.result.notes += self._retry.notes

    async def _attempt(self) -> None:
        run = self._run
        surfaces = await run.resources.surfaces(self._plan)
        self._surfaces.push_async_callback(surfaces.close)
        from refrain.replayer.interpreter import Interpreter  # loaded while the browser starts

        interpreter = Interpreter(self._plan, surfaces, run.result, intend=self._intend, take_items=self._take_items)
        self._interpreter = interpreter
        if self._plan.site.origin.startswith("http"):  # any other flow may have begun on a page that is now gone
            self._retry.watch(interpreter, run.result)
        try:
            await interpreter.run()
            if debugger := run.resources.debugger:
                await debugger.at_end(interpreter.position(run.program.steps[-1]))
            await interpreter.quit_application()
            if self._loop:
                self._loop.raise_unless_done()
        except RefrainError as error:
            if not self._retry.follows(error):
                await interpreter.run_failure_handlers(error)
            raise

    async def _take_items(self, interpreter: Interpreter, loop: Group, items: list[Item]) -> None:
        assert self._loop
        self._retry.stop_watching()  # from here on, each item is tried again by itself
        await self._loop.take(interpreter, loop, items)

    async def _undo(self) -> None:
        run, self._interpreter = self._run, None
        await self._surfaces.aclose()
        vars(run.result).update(copy.deepcopy(self._result_at_first))
        self._plan = run.record.plan = Plan(run.bound_inputs)
