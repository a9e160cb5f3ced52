"""The process that holds a session. It takes commands one at a time, and ends by itself when left idle."""

from __future__ import annotations

import asyncio
import hmac
import os
import secrets
import signal
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import Timeout

from refrain.files import remove, write_atomically
from refrain.session.directory import SessionDir
from refrain.session.hosts import client
from refrain.session.hosts.host import SessionHost
from refrain.session.hosts.spawn import FIRST_COMMAND
from refrain.surfaces.scratch import remove_scratch

if TYPE_CHECKING:
    from refrain.surfaces.web.driver import EarlyDriver

MAX_REQUEST = 8 * 1024 * 1024


@dataclass(frozen=True)
class Invocation:
    argv: list[str]
    folder: Path
    environment: dict[str, str] = field(repr=False)
    has_left: Callable[[], bool] = lambda: False  # whether its caller has stopped waiting, as after Ctrl+C


Reply = tuple[int, str, str]  # exit status, output, error output
Handler = Callable[[SessionHost, Invocation], Awaitable[Reply]]


async def serve(name: str, handle: Handler, scratch: Path, driver: EarlyDriver | None) -> None:
    """Stops the driver at the end, whether or not it was used."""
    directory = SessionDir(name)
    async with AsyncExitStack() as stack:
        with suppress(Timeout):  # another daemon has the name, and will answer the caller
            stack.enter_context(directory.lock.acquire(timeout=15))  # the last one may still be closing
            directory.clean_up()
            stack.callback(remove, directory.scratch_note)
            stack.callback(remove_scratch, scratch)
        if driver:
            stack.push_async_callback(driver.close)
        if directory.lock.is_locked:
            write_atomically(directory.scratch_note, str(scratch).encode(), private=True)
            await _Daemon(SessionHost(directory, scratch, driver), handle).run()


async def _next_byte(reader: asyncio.StreamReader) -> bytes:
    with suppress(OSError):
        return await reader.read(1)
    return b""


class _Daemon:
    def __init__(self, host: SessionHost, handle: Handler) -> None:
        self._host, self._handle = host, handle
        self._token = secrets.token_hex(16)
        self._turn = asyncio.Lock()  # fair, so commands run in the order that they came
        self._last_used = time.monotonic()
        self._woken = asyncio.Event()
        self._serving: set[asyncio.Task[Any]] = set()
        self._signalled = self._is_replaying = False

    async def run(self) -> None:
        host, loop = self._host, asyncio.get_running_loop()
        if sys.platform != "win32":
            for number in (signal.SIGTERM, signal.SIGINT):
                loop.add_signal_handler(number, self._signal)
        address = await self._listen()
        write_atomically(host.directory.address, f"{address}\n{self._token}".encode(), private=True)
        while not (host.ended or self._signalled):
            allowed = host.idle_timeout or FIRST_COMMAND
            left = allowed if self._turn.locked() else self._last_used + allowed - time.monotonic()
            if left <= 0 and host.session and host.session.was_used_by_hand():
                self._last_used = time.monotonic()
            elif left <= 0:
                break
            self._woken.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._woken.wait(), left)
        remove(host.directory.address)
        async with self._turn:
            await host.end("it was stopped by a signal" if self._signalled else "it was left idle")
        await asyncio.gather(*self._serving, return_exceptions=True)

    def _signal(self) -> None:
        """A replay finishes the step whose input has gone out, unless a second signal comes. Other work is cut off."""
        if self._is_replaying and (stopper := self._host.stopper):
            (stopper.abort if self._signalled else stopper.cancel)()
        elif not self._signalled:
            for task in self._serving:
                task.cancel()
        self._signalled = True
        self._woken.set()

    async def _listen(self) -> str:
        if sys.platform == "win32":
            address = rf"\\.\pipe\refrain-{secrets.token_hex(16)}"
            loop: Any = asyncio.get_running_loop()
            self._server = await loop.start_serving_pipe(
                lambda: asyncio.StreamReaderProtocol(asyncio.StreamReader(), self._connected), address
            )
            return address
        address = str(self._host.scratch / "socket")
        self._server = await asyncio.start_unix_server(self._connected, address)
        os.chmod(address, 0o600)
        return address

    def _connected(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        task = asyncio.ensure_future(self._serve(reader, writer))
        self._serving.add(task)
        task.add_done_callback(self._serving.discard)

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        try:
            request = await asyncio.wait_for(self._read(reader), 10)
            async with self._turn:
                if reader.at_eof() or self._host.ended or self._signalled:
                    return  # while it waited its turn, its caller gave up or the session ended
                writer.write(b"\1")
                await writer.drain()
                watching = asyncio.ensure_future(self._pass_on_stops(request, reader))
                self._is_replaying = client.replays(request.argv)
                try:
                    status, out, err = await self._handle(self._host, request)
                finally:
                    self._is_replaying = False
                    watching.cancel()
                self._last_used = time.monotonic()
                if self._host.ended:
                    remove(self._host.directory.address)
            output, errors = (text.encode(errors="replace") for text in (out, err))
            writer.write(bytes([status]) + len(output).to_bytes(4) + output + errors + b"\0")
            await writer.drain()
        except (OSError, EOFError, ValueError):
            pass  # not one of our clients, or one that has gone
        finally:
            writer.close()
            with suppress(OSError):
                await writer.wait_closed()
            self._woken.set()

    async def _pass_on_stops(self, request: Invocation, reader: asyncio.StreamReader) -> None:
        """Cancels a replay whose caller presses Ctrl+C or is gone. A second Ctrl+C aborts it."""
        if not self._is_replaying:
            return
        await _next_byte(reader)
        while not (stopper := self._host.stopper):
            await asyncio.sleep(0.01)
        stopper.cancel()
        if await _next_byte(reader):
            stopper.abort()

    async def _read(self, reader: asyncio.StreamReader) -> Invocation:
        length = int.from_bytes(await reader.readexactly(4))
        if length > MAX_REQUEST:
            raise ValueError("too long")
        token, folder, count, *rest = (await reader.readexactly(length)).decode(errors="surrogatepass").split("\0")
        if not hmac.compare_digest(token.encode(), self._token.encode()):
            raise ValueError("wrong token")
        variables = dict(variable.split("=", 1) for variable in rest[int(count) :])
        return Invocation(rest[: int(count)], Path(folder), variables, reader.at_eof)
