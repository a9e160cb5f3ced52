"""One replay from start to end."""

from __future__ import annotations

import asyncio
from collections.abc import Coroutine
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any

from refrain.errors import RefrainError
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.records.record import Data
from refrain.replayer.run import Run

if TYPE_CHECKING:
    from refrain.replayer.interpreter import Intent, Interpreter


def run_to_end(run: Run, work: Coroutine[Any, Any, None]) -> Data:
    """Does a run's work on a new event loop, and returns the run's data. A RefrainError carries that too."""
    try:
        asyncio.run(work)
        return run.record.finished()
    except (Exception, asyncio.CancelledError, KeyboardInterrupt) as failure:
        raise run.record.failed(failure) from None


async def replay(run: Run, plan: Plan | None = None, *, signals: bool = True, intend: Intent | None = None) -> None:
    """Takes the flow's steps once. `plan` is for a caller that has made it already."""
    interpreter: Interpreter | None = None

    async def take_steps(plan: Plan) -> None:
        nonlocal interpreter
        await stack.enter_async_context(run.resources.open(plan))
        surfaces = await run.resources.surfaces(plan)
        stack.push_async_callback(surfaces.close)
        from refrain.replayer.interpreter import Interpreter  # loaded while the browser starts

        interpreter = Interpreter(plan, surfaces, run.result, intend=intend)
        try:
            await interpreter.run()
        except RefrainError as error:
            await interpreter.run_failure_handlers(error)
            raise

    plan = plan or run.plan_single()
    with run.running(plan, signals=signals):
        async with AsyncExitStack() as stack:  # outside the task that a stop cancels, so that it closes in order
            await run.stopper.run(take_steps(plan), lambda: bool(interpreter and interpreter.has_begun_writing))
