"""Ends a run cleanly on a signal, at its time limit, or when its caller cancels it.

A step whose input has gone out is always finished, so that the run can tell what it wrote. Only a second signal cuts
it short. Work that has not written takes no further step. Work that has written goes on as follows:

- After `stop`, the job is still wanted but its time is up. So it may begin steps for `GRACE` seconds more.
- After `cancel`, the job is no longer wanted. So it takes no further step, unless it is a row of the ledger. A row is
  finished, or it would be left in doubt.
"""

from __future__ import annotations

import asyncio
import math
import sys
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.signals import FINISHING, handled_by

GRACE = 5.0  # seconds
CANCELLATION = "The run was cancelled."


@dataclass
class _Work:
    stopper: Stopper
    has_written: Callable[[], bool]
    is_row: bool = False
    is_protected: bool = False  # until its next checkpoint

    @property
    def must_end(self) -> bool:
        stopper = self.stopper
        may_go_on = self.has_written() and not stopper.is_overdue and (self.is_row or not stopper.is_cancelled)
        return stopper.why is not None and not may_go_on


_current: ContextVar[_Work | None] = ContextVar("work", default=None)


def checkpoint() -> None:
    """Ends the calling work if a stop is due. Call it where nothing is being sent."""
    if work := _current.get():
        work.is_protected = False
        if work.must_end:
            raise asyncio.CancelledError


def protect(*, is_row: bool = False) -> None:
    """Lets the input that is about to be sent, and what it sets off, go on until the next `checkpoint`."""
    if work := _current.get():
        work.is_protected, work.is_row = True, is_row


class Stopper:
    def __init__(self) -> None:
        self.why: RefrainError | None = None
        self.halted: RefrainError | None = None
        self.is_cancelled = self.is_overdue = False
        self.signal_cancels: Callable[[], bool] = bool  # whether SIGTERM stands for a cancellation
        self._works: dict[asyncio.Task[None], _Work] = {}
        self._was_signalled = False
        self._max_time = math.inf
        self._timer: asyncio.TimerHandle | None = None

    @contextmanager
    def watching(self, max_time: float, *, signals: bool) -> Iterator[None]:
        self._max_time = max_time
        self._start_clock(max_time)
        try:
            with handled_by(self._on_signal, ctrl_c=self._on_ctrl_c) if signals else nullcontext():
                yield
        finally:
            self._stop_clock()

    @contextmanager
    def clock_stopped(self) -> Iterator[None]:
        """The time that a person takes does not count towards the limit."""
        left = self._stop_clock()
        try:
            yield
        finally:
            self._start_clock(left)

    def cancel(self) -> None:
        self.is_cancelled = True
        self._begin_to_end(RefrainError(Code.INTERRUPTED, CANCELLATION))

    def stop(self, why: RefrainError) -> None:
        self._begin_to_end(why)
        asyncio.get_running_loop().call_later(GRACE, self._end_grace)

    def abort(self) -> None:
        """Ends all work now. A write that is under way is then in doubt."""
        self.is_overdue = True
        for work in self._works.values():
            work.is_protected = False
        self.cancel()

    def halt(self, why: RefrainError) -> None:
        """Lets no new work begin. What is under way goes on."""
        self.halted = self.halted or _copy(why)

    def check(self) -> None:
        if self.halted:
            raise RefrainError(Code.INTERRUPTED, "The batch was stopped before this row began.")

    def raise_if_stopped(self) -> None:
        if self.why:
            raise _copy(self.why)

    async def run(self, work: Coroutine[Any, Any, None], has_written: Callable[[], bool] = bool) -> None:
        """Does work that a stop can end. Raises the reason for the stop if that cuts the work short."""
        protect()  # a stop is left to an item, and the loop around it must then record how the item ended
        context = copy_context()
        context.run(_current.set, state := _Work(self, has_written))
        task = asyncio.create_task(work, context=context)
        self._works[task] = state
        if self.why:
            task.cancel()
        try:
            await task
        except asyncio.CancelledError:
            if ((caller := asyncio.current_task()) and caller.cancelling()) or not self.why:
                raise
            raise _copy(self.why) from None
        finally:
            del self._works[task]

    def _on_signal(self) -> None:
        if self._was_signalled:
            self.abort()
        elif self.signal_cancels():
            self.cancel()
        else:
            self.stop(RefrainError(Code.INTERRUPTED, "The replay was stopped by a signal."))
        self._was_signalled = True

    def _on_ctrl_c(self) -> None:
        if self._was_signalled:
            self.abort()
            return
        self._was_signalled = True
        self.cancel()
        if any(work.is_protected or not work.must_end for work in self._works.values()):
            with suppress(OSError):  # Ctrl+C has also ended whatever reads the pipe
                print(FINISHING, file=sys.stderr)

    def _begin_to_end(self, why: RefrainError) -> None:
        self.why = self.why or why
        self.halt(why)
        self._cancel_what_must_end()

    def _end_grace(self) -> None:
        self.is_overdue = True
        self._cancel_what_must_end()

    def _cancel_what_must_end(self) -> None:
        for task, work in self._works.items():
            if work.must_end and not work.is_protected:
                task.cancel()

    def _start_clock(self, left: float) -> None:
        message, hint = f"The limit of {self._max_time:g}s was reached.", "Raise it, or split the job."
        if left < math.inf:
            late = RefrainError(Code.LIMIT_REACHED, message, hint)
            self._timer = asyncio.get_running_loop().call_later(left, self.stop, late)

    def _stop_clock(self) -> float:
        """Returns the seconds that were left."""
        timer, self._timer = self._timer, None
        if not timer:
            return math.inf
        timer.cancel()
        return timer.when() - asyncio.get_running_loop().time()


def _copy(error: RefrainError) -> RefrainError:
    """A copy for each task that is stopped, since each adds its own facts to its error."""
    return RefrainError(error.code, error.message, error.hint, approval=error.approval, flag=error.flag)
