"""The running application: its life, the time that a call may take, and a fresh look at it."""

from __future__ import annotations

import asyncio
import signal
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from urllib.parse import quote

from refrain.errors import Code, RefrainError
from refrain.lexicon.text import shorten
from refrain.surfaces.desktop.backend import Desktop
from refrain.surfaces.desktop.tree import Survey

_LEAST_PATIENCE = 2.0  # seconds for a call that starts at or past the deadline
_FRESH = 0.025  # less than a pause, so that whoever waits for something sees anew each time
_TREE_PATIENCE = 0.7  # seconds that an idle application with a window gets to offer a tree


class App:
    def __init__(self, desktop: Desktop) -> None:
        self.desktop = desktop
        self.access, self.screen, self.program = desktop.access, desktop.screen, desktop.program
        self.url = f"app://{quote(self.program.name)}"
        self.deadline = 0.0
        self.latest = Survey((), (), self.program.owns)
        self._surveyed = (0.0, 0.0)  # when the latest began and ended

    @property
    def exited(self) -> bool:
        ending = self.program.ending()
        return ending is not None and not ending.status

    def check_alive(self) -> None:
        """Raises after a crash, but not after a clean exit."""
        if (ending := self.program.ending()) and ending.status:
            how = f"ended with status {ending.status}"
            with suppress(ValueError):
                how = f"was ended by {signal.Signals(-ending.status).name}"
            last = f' It last printed: "{shorten(ending.output.splitlines()[-1], 300)}"' if ending.output else ""
            raise RefrainError(Code.APP_CRASHED, f"{self.program.name} {how}.{last}", "Open it again.")

    @asynccontextmanager
    async def bounded(self, extra: float = 0) -> AsyncIterator[None]:
        try:
            async with asyncio.timeout(max(self.deadline - time.monotonic(), _LEAST_PATIENCE) + extra):
                yield
        except TimeoutError:
            self.check_alive()
            hint = "If it is just slow, raise --timeout."
            raise RefrainError(Code.TIMEOUT, f"{self.program.name} does not answer.", hint) from None

    async def recent(self) -> Survey:
        """The last survey if it can hardly be out of date. Whatever acts takes a new one."""
        began, ended = self._surveyed
        fresh = self.access.changed_at < began and time.monotonic() < ended + _FRESH
        return self.latest if fresh and not self.program.ending() else await self.survey()

    def disturb(self) -> None:
        self._surveyed = (0, 0)

    async def survey(self) -> Survey:
        self.check_alive()
        began = time.monotonic()
        async with self.bounded():
            trees, stack = await asyncio.gather(self.access.trees(), self.screen.windows())
        owned = {pid: self.program.owns(pid) for pid in {window.pid for window in stack}}
        self.latest = survey = Survey(trees, stack, owned.__getitem__)
        self._surveyed = began, time.monotonic()
        for window in survey.own:
            self.program.shows(window.pid)
        return survey

    async def await_window(self, timeout: float) -> None:
        self.deadline = idle_since = time.monotonic() + timeout
        while time.monotonic() < self.deadline:
            survey, now = await self.survey(), time.monotonic()
            idle_since = now if self.program.is_working() or not survey.windows else min(idle_since, now)
            if survey.windows and ((survey.has_tree and survey.complete) or now > idle_since + _TREE_PATIENCE):
                return
            if self.exited:
                hint = "It may have handed over to a copy that was running already: attach to that, or add --virtual."
                raise RefrainError(Code.APP_CRASHED, f"{self.program.name} exited without showing a window.", hint)
            await asyncio.sleep(0.02)
        if not self.latest.windows:
            hint = "Check that the command opens one. If it is just slow, raise --timeout."
            raise RefrainError(Code.TIMEOUT, f"{self.program.name} showed no window in {timeout:g} s.", hint)
