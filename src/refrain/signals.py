"""Stops work cleanly when the process is asked to.

On Windows, only Ctrl+C and Ctrl+Break come from outside. `os.kill` and `Popen.terminate` call TerminateProcess there,
which no handler sees (Python's docs of `os.kill`). So Refrain never stops a run with them: its process learns of the
request in another way, and passes it on through `defer_stops`.
"""

from __future__ import annotations

import asyncio
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress

STOPPING = tuple(getattr(signal, name) for name in ("SIGTERM", "SIGINT", "SIGHUP", "SIGBREAK") if hasattr(signal, name))
FINISHING = "Finishing what is under way. Press Ctrl+C again to stop now, which may leave a write in doubt."


@contextmanager
def handled_by(stop: Callable[[], object], *, ctrl_c: Callable[[], object] | None = None) -> Iterator[None]:
    """Has the running event loop call `stop` for each signal that asks to stop. Only the main thread gets any."""
    handlers: dict[int, Callable[[], object]] = dict.fromkeys(STOPPING, stop) | {signal.SIGINT: ctrl_c or stop}
    loop = asyncio.get_running_loop()
    with ExitStack() as stack:
        with suppress(RuntimeError, ValueError):  # not the main thread
            for number in STOPPING:
                if (before := signal.getsignal(number)) is signal.SIG_IGN:  # as under nohup
                    continue
                if sys.platform == "win32":  # it has no `add_signal_handler` (asyncio's docs, "Platform Support")
                    signal.signal(number, lambda caught, _: loop.call_soon_threadsafe(handlers[caught]))
                    stack.callback(signal.signal, number, before or signal.SIG_DFL)
                else:
                    loop.add_signal_handler(number, handlers[number])
                    stack.callback(signal.signal, number, before or signal.SIG_DFL)
                    stack.callback(loop.remove_signal_handler, number)
        yield


def defer_stops() -> Callable[[], None]:
    """Keeps SIGTERM from killing a process that takes one run, as it saves the results or sends its notices.

    Gives a function that any thread may call. That, or SIGTERM, stops the run once, as soon as the run heeds signals.
    """
    asked = threading.Event()

    def note(*_: object) -> None:
        asked.set()

    def pass_on() -> None:
        asked.wait()
        while signal.getsignal(signal.SIGTERM) in (note, signal.SIG_DFL):
            time.sleep(0.02)
        if sys.platform == "win32":
            signal.raise_signal(signal.SIGTERM)
        else:  # `raise_signal` would signal this thread, and leave the main one in whatever call it waits in
            os.kill(os.getpid(), signal.SIGTERM)

    signal.signal(signal.SIGTERM, note)
    threading.Thread(target=pass_on, daemon=True).start()
    return note
