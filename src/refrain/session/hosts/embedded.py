"""A recording session inside this process, with no daemon. It has the daemon's journal, fence and gate."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.files import state_folder, write_atomically
from refrain.session.commands import Command
from refrain.session.directory import SessionDir
from refrain.session.hosts.host import SessionHost
from refrain.session.hosts.loop_thread import LoopThread
from refrain.session.session import Data
from refrain.surfaces.scratch import make_scratch, remove_scratch


class EmbeddedSession:
    """Its methods may be called from any thread. Commands run in turn, and none is cut short."""

    def __init__(self, kind: str, folder: Path, environment: Mapping[str, str]) -> None:
        self._folder, self._environment = folder, environment
        self._rescued = _rescue_abandoned(kind)
        self._directory = SessionDir(f"{kind}-{os.urandom(4).hex()}")
        self._directory.lock.acquire()
        self._host = SessionHost(self._directory, make_scratch())
        write_atomically(self._directory.scratch_note, str(self._host.scratch).encode(), private=True)
        self._side, self._turn = LoopThread(daemon=True), asyncio.Lock()
        self._left: Future[list[str]] | None = None

    @property
    def ended(self) -> bool:
        return self._host.ended or self._left is not None

    @property
    def idle_timeout(self) -> float:
        return self._host.idle_timeout

    def mask(self, text: str) -> str:
        return self._host.vault.mask(text)

    def send(self, surface: str, verb: str, given: Mapping[str, Any]) -> Future[Data]:
        if self._left:
            raise _over()
        return self._side.submit(self._execute(Command(verb, given, self._folder, self._environment, surface)))

    def leave(self, why: str) -> Future[list[str]]:
        """Ends the session. Steps that were not sealed are kept as an interrupted draft, which the notes name."""
        self._left = self._left or self._side.last(self._leave(why))
        return self._left

    async def _execute(self, command: Command) -> Data:
        async with self._turn:
            if self._host.ended:
                raise _over()
            try:
                data, notes, self._rescued = await self._host.execute(command), self._rescued, []
            except RefrainError as error:
                raise error.with_traceback(None) from None  # its frames hold what was typed, and pytest prints them
            return data | ({"notes": [*notes, *data.get("notes", ())]} if notes else {})

    async def _leave(self, why: str) -> list[str]:
        async with self._turn:
            try:
                await self._host.end(why)
                return self._directory.rescue()
            finally:
                remove_scratch(self._host.scratch)
                _vacate(self._directory)


async def outcome_of(future: Future[Any]) -> Any:
    """Awaits a command. A caller that is cancelled stops waiting, and the command goes on to its end."""
    waiting = asyncio.wrap_future(future)
    waiting.add_done_callback(lambda _: waiting.cancelled() or waiting.exception())
    return await asyncio.shield(waiting)


def _rescue_abandoned(kind: str) -> list[str]:
    """Keeps the steps of embedded sessions whose process was killed. Nobody knows their names, so nobody else can."""
    notes = []
    for scratch_note in state_folder("sessions").glob(f"{kind}-{'[0-9a-f]' * 8}/scratch"):
        with suppress(RefrainError, OSError):  # as when its lock is still held
            directory = SessionDir(scratch_note.parent.name)
            directory.lock.acquire(blocking=False)
            try:
                directory.clean_up()
                notes += directory.rescue()
            finally:
                _vacate(directory)
    return notes


def _vacate(directory: SessionDir) -> None:
    directory.lock.release()
    if not directory.journal.exists():
        shutil.rmtree(directory.journal.parent, ignore_errors=True)


def _over() -> RefrainError:
    return RefrainError(Code.NO_SESSION, "The session has ended.", "Open a new one.")
