"""Starts Playwright on a driver of our making. It has no option for that, so this steps in where it spawns one."""

from __future__ import annotations

import asyncio
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from playwright.async_api import Playwright, async_playwright

from refrain.errors import Code, RefrainError
from refrain.surfaces.web import head_start

CLOSING = 10  # seconds


@asynccontextmanager
async def driven(scratch: Path) -> AsyncIterator[tuple[Playwright, socket.socket | None]]:
    """Also gives our end of the lane, except on Windows, where the driver cannot inherit a socket.

    `os.environ` and `asyncio` may belong to a program with other threads. The event loop is always our own, so the
    change is made there.
    """
    loop: Any = asyncio.get_running_loop()
    spawn, lane_end = loop.subprocess_exec, None

    async def spawn_driver(protocol: Any, *command: str, **options: Any) -> Any:
        nonlocal lane_end
        if "run-driver" not in command:
            return await spawn(protocol, *command, **options)
        if early := head_start.take(command, scratch):
            lane_end = sockets.enter_context(early.lane_end)
            return await _adopted(early.process)
        with ExitStack() as until_spawned:
            theirs = None
            if sys.platform != "win32":
                lane_end, theirs = head_start.lane_ends()
                sockets.enter_context(lane_end)
                until_spawned.enter_context(theirs)
            words, more = head_start.amended(command, options.get("env") or os.environ, scratch, theirs)
            return await spawn(protocol, *words, **options | more)

    with ExitStack() as sockets:
        loop.subprocess_exec = spawn_driver
        try:
            playwright = await async_playwright().start()
        except Exception as failure:
            raise _not_started(failure) from None
        finally:
            loop.subprocess_exec = spawn
        try:
            yield playwright, lane_end
        finally:
            with suppress(Exception):  # it may be dead already, in any number of ways
                await asyncio.wait_for(playwright.stop(), CLOSING)


def _not_started(failure: Exception) -> RefrainError:
    suspects = [name for name in ("NODE_OPTIONS", "PLAYWRIGHT_NODEJS_PATH") if os.environ.get(name)]
    hint = f"Check or unset {' and '.join(suspects)}." if suspects else "Install Playwright again."
    return RefrainError(Code.BROWSER_UNAVAILABLE, f"Playwright's driver did not start: {failure}", hint)


async def _adopted(process: subprocess.Popen[bytes]) -> tuple[Any, Any]:
    """What `loop.subprocess_exec` would have given, had it started this process."""
    loop, output = asyncio.get_running_loop(), asyncio.StreamReader()
    reading, _ = await loop.connect_read_pipe(lambda: asyncio.StreamReaderProtocol(output), process.stdout)
    flow = asyncio.StreamReaderProtocol(asyncio.StreamReader())  # a writer wants one, for `drain`
    writing, _ = await loop.connect_write_pipe(lambda: flow, process.stdin)
    streams = SimpleNamespace(stdin=asyncio.StreamWriter(writing, flow, None, loop), stdout=output, stderr=None)
    return _Running(process, writing, reading), streams


class _Running(asyncio.SubprocessTransport):
    def __init__(self, process: subprocess.Popen[bytes], *pipes: asyncio.BaseTransport) -> None:
        super().__init__()
        self._process, self._pipes = process, pipes

    def get_pid(self) -> int:
        return self._process.pid

    def get_returncode(self) -> int | None:
        return self._process.poll()

    def get_pipe_transport(self, fd: int) -> asyncio.BaseTransport:
        return self._pipes[fd]

    async def _wait(self) -> int:  # asyncio's Process calls it by this name
        while (status := self._process.poll()) is None:
            await asyncio.sleep(0.002)
        return status
