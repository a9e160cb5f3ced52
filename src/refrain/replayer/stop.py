"""Ends a run cleanly on a signal or at its time limit. Work that has begun to write gets a moment to finish."""

from __future__ import annotations

import asyncio
import math
import signal
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from refrain.errors import Code, RefrainError

GRACE = 5.0  # seconds
_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGINT", "SIGHUP") if hasattr(signal, name)]


class Stopper:
    def __init__(self) -> None:
        self.why: RefrainError | None = None
        self.halted: RefrainError | None = None
        self.explain_signal: Callable[[], str] = lambda: "The replay was stopped by a signal."
        self._tasks: dict[asyncio.Task[None], Callable[[], bool]] = {}

    @contextmanager
    def watching(self, max_time: float, *, signals: bool) -> Iterator[None]:
        loop, taken = asyncio.get_running_loop(), []
        late = RefrainError(
            Code.LIMIT_REACHED, f"The limit of {max_time:g}s was reached.", "Raise it, or split the job."
        )
        timer = loop.call_later(max_time, self.stop, late) if max_time < math.inf else None
        with suppress(NotImplementedError, RuntimeError, ValueError):  # Windows, or not the main thread
            for number in _SIGNALS if signals else ():
                if signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                    loop.add_signal_handler(number, self.interrupt)
                    taken.append(number)
        try:
            yield
        finally:
            if timer:
                timer.cancel()
            for number in taken:
                loop.remove_signal_handler(number)

    def interrupt(self) -> None:
        """Stops the run. A second call also cancels the work that is finishing a write."""
        if self.why:
            self._cancel()
        self.stop(RefrainError(Code.INTERRUPTED, self.explain_signal()))

    def stop(self, why: RefrainError) -> None:
        if not self.why:
            self.why = why
            self.halt(why)
            for task, is_writing in self._tasks.items():
                if not is_writing():
                    task.cancel()
            asyncio.get_running_loop().call_later(GRACE, self._cancel)

    def halt(self, why: RefrainError) -> None:
        """Lets no new work begin. What is under way goes on."""
        self.halted = self.halted or _copy(why)

    def check(self) -> None:
        if self.halted:
            raise RefrainError(Code.INTERRUPTED, "The batch was stopped before this row began.")

    async def run(self, work: Coroutine[Any, Any, None], is_writing: Callable[[], bool] = bool) -> None:
        """Does work that a stop can cancel. Raises the reason for the stop if that cuts the work short."""
        task = asyncio.ensure_future(work)
        self._tasks[task] = is_writing
        if self.why:
            task.cancel()
        try:
            await task
        except asyncio.CancelledError:
            if ((caller := asyncio.current_task()) and caller.cancelling()) or not self.why:
                raise
            raise _copy(self.why) from None
        finally:
            del self._tasks[task]

    def _cancel(self) -> None:
        for task in self._tasks:
            task.cancel()


def _copy(error: RefrainError) -> RefrainError:
    """A copy for each task that is stopped, since each adds its own facts to its error."""
    return RefrainError(error.code, error.message, error.hint, approval=error.approval, flag=error.flag)
