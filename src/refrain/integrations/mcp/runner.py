"""The process that runs one flow for the MCP server. `flow_process.py` starts it.

It reads a `FlowRequest` from its standard input, and prints its progress and then its outcome, each as a line of JSON.
The end of its input cancels the run. That needs no signal, and also happens when the server is killed.
"""

from __future__ import annotations

import asyncio
import json
import os
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

from refrain import log
from refrain.errors import as_refrain_error
from refrain.integrations.api.replay import new_run
from refrain.replayer.replay import replay, run_to_end
from refrain.replayer.run import Run
from refrain.variables import withdraw_private

_INTERVAL = 0.25  # seconds between looks at the progress


class _Runner:
    def __init__(self) -> None:
        # No program that the flow starts may inherit the pipes to the server.
        self._input: BinaryIO = os.fdopen(os.dup(0), "rb", buffering=0)
        self._output: BinaryIO = os.fdopen(os.dup(1), "wb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        self._items = ""

    def serve(self) -> None:
        try:
            request = json.loads(self._input.readline())
            with log.tracing(os.environ, Path.cwd(), verbose=request["verbose"], stream=sys.stderr):
                run = new_run(request["path"], request["values"], request["options"])
                self._send(data=run_to_end(run, self._replay(run)))
        except Exception as failure:
            error = as_refrain_error(failure).without_flag()
            self._send(error=error.as_json(), written=error.written, data=error.data)
        with suppress(OSError):
            self._output.close()

    async def _replay(self, run: Run) -> None:
        threading.Thread(target=self._await_cancel, args=(run, asyncio.get_running_loop()), daemon=True).start()
        reports = asyncio.ensure_future(self._report(run))
        try:
            await replay(run, progress=self._count_items)
        finally:
            reports.cancel()

    def _await_cancel(self, run: Run, loop: asyncio.AbstractEventLoop) -> None:
        self._input.read()
        with suppress(RuntimeError):  # the run has ended by itself
            loop.call_soon_threadsafe(run.stopper.cancel)

    def _count_items(self, counts: Counter[str], total: int) -> None:
        self._items = f", items: {counts.total():,} of {total:,}"

    async def _report(self, run: Run) -> None:
        told = ""
        while True:
            progress = f"steps: {len(run.result.steps):,}, writes: {len(run.result.writes):,}{self._items}"
            if told != (told := progress):
                self._send(progress=progress)
            await asyncio.sleep(_INTERVAL)

    def _send(self, **line: Any) -> None:
        with suppress(OSError):  # the server has gone, and the run's record tells the rest
            self._output.write(json.dumps(line, default=str).encode() + b"\n")
            self._output.flush()


if __name__ == "__main__":
    withdraw_private()
    _Runner().serve()
