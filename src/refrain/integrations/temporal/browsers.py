"""Keeps browsers open between rows: one for each submission, with a signed-in context for each row that runs."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from refrain.replayer.batch.lead_in import LeadIn
from refrain.replayer.batch.sign_in_gate import SignInGate
from refrain.replayer.batch.worker import Worker
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.records import history
from refrain.replayer.run import Run

_IDLE_TIMEOUT = 300  # seconds that an unused browser is kept
_MOST_UNUSED = 4  # unused browsers


class WarmBrowser:
    def __init__(self, run: Run) -> None:
        self.run, self.lead_in = run, LeadIn(run.program)
        self.users, self.last_used, self.is_broken = 0, time.monotonic(), False
        self._free: list[Worker] = []
        self._gate, self._opening = SignInGate(), asyncio.Lock()
        self._stack: AsyncExitStack | None = None

    @asynccontextmanager
    async def worker_for(self, plan: Plan) -> AsyncIterator[Worker]:
        async with self._opening:
            if not self._stack:
                stack = AsyncExitStack()
                await stack.enter_async_context(self.run.resources.open(plan))
                self._stack = stack
        worker = self._free.pop() if self._free else Worker(self.run.resources, self.lead_in, self._gate)
        try:
            yield worker
        finally:
            self._free.append(worker)

    def release(self) -> None:
        self.users, self.last_used = self.users - 1, time.monotonic()

    async def close(self) -> None:
        async with self._stack or AsyncExitStack():
            for worker in self._free:
                await worker.close()
        with suppress(OSError):  # the pictures of failures are all that a worker keeps of a run
            history.prune(self.run.program.settings)


class BrowserPool:
    def __init__(self) -> None:
        self._known: dict[str, WarmBrowser] = {}
        self._leaving: list[WarmBrowser] = []
        self._sweeping = asyncio.Lock()

    def get(self, run: str) -> WarmBrowser | None:
        if (browser := self._known.get(run)) and browser.is_broken:
            self._leaving.append(self._known.pop(run))
        return self._known.get(run)

    def add(self, run: Run) -> WarmBrowser:
        """Adds a browser for the run. Unused ones that hold a profile are closed, as a profile opens only once."""
        for name, browser in list(self._known.items()):
            if not browser.users and browser.run.program.browser_options.get("profile"):
                self._leaving.append(self._known.pop(name))
        browser = self._known[run.result.run] = WarmBrowser(run)
        return browser

    async def sweep(self, *, everything: bool = False) -> None:
        """Closes the unused browsers that are broken, idle for too long or too many."""
        async with self._sweeping:
            unused = sorted((each for each in self._known.values() if not each.users), key=lambda it: -it.last_used)
            for rank, browser in enumerate(unused):
                if everything or rank >= _MOST_UNUSED or time.monotonic() - browser.last_used > _IDLE_TIMEOUT:
                    self._leaving.append(self._known.pop(browser.run.result.run))
            for browser in [each for each in self._leaving if not each.users]:
                self._leaving.remove(browser)
                await browser.close()
