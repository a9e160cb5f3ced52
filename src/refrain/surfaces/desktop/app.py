"""Tracks the running application: whether it is alive, how long a call may take, and its latest tree."""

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
from refrain.surfaces.desktop.tree import Tree

_MIN_TIMEOUT = 2.0  # seconds for a call that starts at or past the deadline
_FRESH = 0.025  # less than a pause, so that a caller who polls gets a new tree each time
_TREE_TIMEOUT = 0.7  # seconds that an idle application with a window gets to offer a tree


class App:
    def __init__(self, desktop: Desktop) -> None:
        self.desktop = desktop
        self.access, self.screen, self.program = desktop.access, desktop.screen, desktop.program
        self.url = f"app://{quote(self.program.name)}"
        self.deadline = 0.0
        self.latest = Tree((), (), self.program.owns)
        self._read_times = (0.0, 0.0)  # when the latest began and ended

    @property
    def exited(self) -> bool:
        exit_info = self.program.exit_info()
        return exit_info is not None and not exit_info.status

    def check_alive(self) -> None:
        """Raises APP_CRASHED after a crash, but not after a clean exit."""
        if (exit_info := self.program.exit_info()) and exit_info.status:
            how = f"ended with status {exit_info.status}"
            with suppress(ValueError):
                how = f"was ended by {signal.Signals(-exit_info.status).name}"
            last = f' It last printed: "{shorten(exit_info.output.splitlines()[-1], 300)}"' if exit_info.output else ""
            raise RefrainError(Code.APP_CRASHED, f"{self.program.name} {how}.{last}", "Open it again.")

    @asynccontextmanager
    async def time_limit(self, extra: float = 0) -> AsyncIterator[None]:
        """Raises TIMEOUT if the body outlasts the deadline by more than `extra` seconds."""
        try:
            async with asyncio.timeout(max(self.deadline - time.monotonic(), _MIN_TIMEOUT) + extra):
                yield
        except TimeoutError:
            self.check_alive()
            hint = "If it is just slow, raise --timeout."
            raise RefrainError(Code.TIMEOUT, f"{self.program.name} does not answer.", hint) from None

    async def recent(self) -> Tree:
        """Returns the latest tree if it can hardly be out of date, else a new one. Code that acts uses `read_tree`."""
        began, ended = self._read_times
        fresh = self.access.changed_at < began and time.monotonic() < ended + _FRESH
        return self.latest if fresh and not self.program.exit_info() else await self.read_tree()

    def invalidate(self) -> None:
        """Makes the next call of `recent` read a new tree."""
        self._read_times = (0, 0)

    async def read_tree(self) -> Tree:
        self.check_alive()
        began = time.monotonic()
        async with self.time_limit():
            roots, stack = await asyncio.gather(self.access.roots(), self.screen.windows())
        owned = {pid: self.program.owns(pid) for pid in {window.pid for window in stack}}
        self.latest = tree = Tree(roots, stack, owned.__getitem__)
        self._read_times = began, time.monotonic()
        for window in tree.own:
            self.program.note_window(window.pid)
        return tree

    async def await_window(self, timeout: float) -> None:
        """Waits for the first window, and briefly for its accessibility tree."""
        self.deadline = idle_since = time.monotonic() + timeout
        while time.monotonic() < self.deadline:
            tree, now = await self.read_tree(), time.monotonic()
            idle_since = now if self.program.is_working() or not tree.windows else min(idle_since, now)
            if tree.windows and ((tree.is_accessible and tree.complete) or now > idle_since + _TREE_TIMEOUT):
                return
            if self.exited:
                hint = "It may have handed over to a copy that was running already: attach to that, or add --virtual."
                raise RefrainError(Code.APP_CRASHED, f"{self.program.name} exited without showing a window.", hint)
            await asyncio.sleep(0.02)
        if not self.latest.windows:
            hint = "Check that the command opens one. If it is just slow, raise --timeout."
            raise RefrainError(Code.TIMEOUT, f"{self.program.name} showed no window in {timeout:g} s.", hint)
