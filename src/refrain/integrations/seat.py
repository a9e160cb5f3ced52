"""A recording session inside this process, with no daemon. It has the daemon's journal, fence and gate."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Mapping
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.files import write_atomically
from refrain.integrations.sideloop import SideLoop
from refrain.session.live import Data, Live
from refrain.session.place import Place
from refrain.session.verbs import Command
from refrain.surfaces.scratch import make_scratch, remove_scratch


class Seat:
    """Its methods may be called from any thread. Commands run in turn, and none is cut short."""

    def __init__(self, kind: str, folder: Path, environment: Mapping[str, str]) -> None:
        self._folder, self._environment = folder, environment
        # Under the lock, `browser close --session NAME` recovers it only once this process is dead.
        self._place = Place(f"{kind}-{os.urandom(4).hex()}")
        self._place.lock.acquire()
        self._live = Live(self._place, make_scratch())
        write_atomically(self._place.scratch_note, str(self._live.scratch).encode(), private=True)
        self._side, self._turn = SideLoop(daemon=True), asyncio.Lock()
        self._left: Future[list[str]] | None = None

    @property
    def ended(self) -> bool:
        return self._live.ended or self._left is not None

    @property
    def idle_timeout(self) -> float:
        return self._live.idle_timeout

    def mask(self, text: str) -> str:
        return self._live.vault.mask(text)

    def send(self, surface: str, verb: str, given: Mapping[str, Any]) -> Future[Data]:
        if self._left:
            raise _over()
        return self._side.submit(self._execute(Command(verb, given, self._folder, self._environment)))

    def leave(self, why: str) -> Future[list[str]]:
        """Steps that were not sealed are kept as an interrupted draft, of which the notes tell."""
        self._left = self._left or self._side.last(self._leave(why))
        return self._left

    async def _execute(self, command: Command) -> Data:
        async with self._turn:
            if self._live.ended:
                raise _over()
            return await self._live.execute(command)

    async def _leave(self, why: str) -> list[str]:
        async with self._turn:
            try:
                await self._live.end(why)
                return self._place.rescue()
            finally:
                remove_scratch(self._live.scratch)
                self._place.lock.release()
                if not self._place.journal.exists():
                    shutil.rmtree(self._place.journal.parent, ignore_errors=True)


async def outcome_of(future: Future[Any]) -> Any:
    """A caller that is cancelled stops waiting, and the command goes on to its end."""
    waiting = asyncio.wrap_future(future)
    waiting.add_done_callback(lambda _: waiting.cancelled() or waiting.exception())
    return await asyncio.shield(waiting)


def _over() -> RefrainError:
    return RefrainError(Code.NO_SESSION, "The session has ended.", "Open a new one.")
