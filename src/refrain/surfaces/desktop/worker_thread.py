"""Runs blocking library calls on a thread, so that the caller can give up on one that hangs."""

from __future__ import annotations

import asyncio
import queue
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")


class WorkerThread:
    """Runs jobs in order. Unlike an executor's thread, it does not hold up the interpreter's exit."""

    def __init__(self, name: str) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = queue.SimpleQueue()
        threading.Thread(target=self._work, name=name, daemon=True).start()

    async def run(self, job: Callable[_P, _T], *args: _P.args, **kwargs: _P.kwargs) -> _T:
        """Returns the job's result. A job that is cancelled before its turn never runs."""
        result: Future[_T] = Future()
        self._jobs.put((result, lambda: job(*args, **kwargs)))
        return await asyncio.wrap_future(result)

    def stop(self) -> None:
        self._jobs.put(None)

    def _work(self) -> None:
        while entry := self._jobs.get():
            result, job = entry
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(job())
                except Exception as error:
                    result.set_exception(error)
