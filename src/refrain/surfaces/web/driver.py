"""Starts Playwright's driver, which is a Node process that takes a third of a second to load.

A command may start it before it loads the rest of Refrain, so this module imports little.
"""

from __future__ import annotations

import asyncio
import os
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from playwright.async_api import Playwright, async_playwright

from refrain.errors import Code, RefrainError
from refrain.surfaces.scratch import scratch_folder
from refrain.surfaces.web import environment

CLOSE_TIMEOUT = 10  # seconds
_TURNS_TO_SPAWN = 20  # of the event loop. Playwright makes the process within a few, and waits for nothing before that.
_TIME_TO_END = 0.2  # seconds
_starting = asyncio.Lock()  # only the main thread takes it


async def start_driver(scratch: Path, trust: Mapping[str, str]) -> Playwright:
    async with _starting if environment.may_change_environment() else nullcontext():
        with environment.driver_environment(scratch, trust):
            return await _start()


class EarlyDriver:
    """A driver that loads while Python does other work. It can be used only in `runner`, and only once."""

    def __init__(self, runner: asyncio.Runner, scratch: Path) -> None:
        self.runner, self.is_taken = runner, False
        with environment.driver_environment(scratch, {}):
            self._starting = runner.get_loop().create_task(_start())
            try:
                runner.run(_let_it_spawn())
            except KeyboardInterrupt:  # a runner that closes would wait for ever for a process that is half made
                runner.run(self.close())
                raise

    async def take(self) -> Playwright:
        self.is_taken = True
        return await asyncio.shield(self._starting)

    async def close(self) -> None:
        async def stop() -> None:
            try:
                await (await self._starting).stop()
            except RefrainError:  # as after Ctrl+C. Its process must be seen to end before the loop does.
                await asyncio.sleep(_TIME_TO_END)

        await close_quietly(stop)


@contextmanager
def early_driver() -> Iterator[EarlyDriver]:
    """Call it outside any event loop. The driver is stopped at the end, whether or not it was used."""
    with scratch_folder() as scratch, asyncio.Runner() as runner:
        driver = EarlyDriver(runner, scratch)
        try:
            yield driver
        finally:
            runner.run(driver.close())


async def close_quietly(stop: Callable[[], Awaitable[object]]) -> None:
    with suppress(Exception):  # it may be dead already, in any number of ways
        await asyncio.wait_for(stop(), CLOSE_TIMEOUT)


async def _let_it_spawn() -> None:
    for _ in range(_TURNS_TO_SPAWN):
        await asyncio.sleep(0)


async def _start() -> Playwright:
    try:
        return await async_playwright().start()
    except Exception as failure:
        names = ("NODE_OPTIONS", "PLAYWRIGHT_NODEJS_PATH")
        suspects = [name for name in names if os.environ.get(name) not in (None, "", environment.NODE_OPTIONS)]
        hint = f"Check or unset {' and '.join(suspects)}." if suspects else "Install Playwright again."
        raise RefrainError(Code.BROWSER_UNAVAILABLE, f"Playwright's driver did not start: {failure}", hint) from None
