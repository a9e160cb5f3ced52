"""One replay from start to end."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Any

from refrain.errors import RefrainError
from refrain.replayer.run import Data, Run

if TYPE_CHECKING:
    from refrain.replayer.interpreter import Intent, Interpreter


def conduct(run: Run, work: Callable[[Run], Coroutine[Any, Any, None]]) -> Data:
    """The run's data. A RefrainError carries it too."""
    try:
        asyncio.run(work(run))
        return run.finished()
    except (Exception, asyncio.CancelledError, KeyboardInterrupt) as failure:
        raise run.failed(failure) from None


async def single(run: Run, *, signals: bool = True, intend: Intent | None = None) -> None:
    run.load()
    run.prepare()
    await perform(run, signals=signals, intend=intend)


async def perform(run: Run, *, signals: bool = True, intend: Intent | None = None) -> None:
    interpreter: Interpreter | None = None

    async def work() -> None:
        nonlocal interpreter
        await stack.enter_async_context(run.resources.open(run.plan))
        surfaces = await run.resources.surfaces(run.plan)
        stack.push_async_callback(surfaces.close)
        from refrain.replayer.interpreter import Interpreter  # loaded while the browser starts

        interpreter = Interpreter(run.plan, surfaces, run.result, intend=intend)
        try:
            await interpreter.run()
        except RefrainError as error:
            await interpreter.make_amends(error)
            raise

    with run.going(), run.stopper.watching(run.preflight.policy.max_time, signals=signals):
        run.preflight.require(run.about())
        async with AsyncExitStack() as stack:
            await run.stopper.run(work(), lambda: bool(interpreter and interpreter.has_begun_writing))
