"""An event loop on a thread of its own, for callers that have no loop, a busy one, or one that starts no processes."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from typing import Any, TypeVar

T = TypeVar("T")


class LoopThread:
    def __init__(self, *, daemon: bool = False) -> None:
        """Unless it is a `daemon`, the program does not exit before its last work is done."""
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self.loop, self._over = self._runner.get_loop(), asyncio.Event()
        threading.Thread(target=self._serve, name="refrain", daemon=daemon).start()

    def submit(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(work, self.loop)

    def last(self, work: Coroutine[Any, Any, T]) -> Future[T]:
        """Submits the last work. The thread ends after it."""
        future = self.submit(work)
        future.add_done_callback(lambda _: self.loop.call_soon_threadsafe(self._over.set))
        return future

    def _serve(self) -> None:
        with self._runner:
            self._runner.run(self._over.wait())
