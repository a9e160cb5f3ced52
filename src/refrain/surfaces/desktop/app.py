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
from refrain.surfaces.desktop.prompts import Prompts
from refrain.surfaces.desktop.tree import Tree

_MIN_TIMEOUT = 2.0  # seconds for a call that starts at or past the deadline
_OVERTIME = 6.0  # seconds more for a call that is under way, as long as the application answers
_COMPUTING_OVERTIME = 30.0  # the same for one that computes, whether it answers or not
_PROBE_TIMEOUT = 1.0
_SAMPLE = 0.25  # seconds between two looks at whether it computes
_FRESH = 0.025  # less than a pause, so that a caller who polls gets a new tree each time
BARE_TIMEOUT = 2.0  # seconds for which a window has had no tree, and its application no work, before none is expected


class App:
    def __init__(self, desktop: Desktop) -> None:
        self.desktop = desktop
        self.access, self.screen, self.program = desktop.access, desktop.screen, desktop.program
        self.url = f"app://{quote(self.program.name)}"
        self.deadline = 0.0
        self.prompts = Prompts()
        self.latest = Tree((), (), self.program.owns)
        self._read_times = (0.0, 0.0)  # when the latest began and ended
        self._bare: tuple[int, float] | None = None  # the front window, if it has no tree, and since when

    @property
    def exited(self) -> bool:
        exit_info = self.program.exit_info()
        return exit_info is not None and not exit_info.status

    @property
    def lacks_a_tree(self) -> bool:
        return self._bare is not None and self._read_times[0] > self._bare[1] + BARE_TIMEOUT

    def check_alive(self) -> None:
        """Raises APP_CRASHED after a crash, but not after a clean exit."""
        if (exit_info := self.program.exit_info()) and exit_info.status:
            how = f"ended with status {exit_info.status}"
            with suppress(ValueError):
                how = f"was ended by {signal.Signals(-exit_info.status).name}"
            last = f' It last printed: "{shorten(exit_info.output.splitlines()[-1], 300)}"' if exit_info.output else ""
            raise RefrainError(Code.APP_CRASHED, f"{self.program.name} {how}.{last}", "Open it again.")

    @asynccontextmanager
    async def time_limit(self, extra: float = 0, awaited: str = "") -> AsyncIterator[None]:
        """Raises TIMEOUT if the body outlasts the deadline by more than `extra` seconds. `awaited` goes in the message.

        An application that still answers or computes gets overtime, so that the body can come to its own finding, such
        as that a menu's item is disabled.
        """
        is_slow = is_computing = False

        async def watch(limit: asyncio.Timeout) -> None:
            nonlocal is_slow, is_computing
            await asyncio.sleep(max(self.deadline - time.monotonic(), _MIN_TIMEOUT) + extra)
            while (left := self.deadline - time.monotonic()) > 0:  # it moves on while the application starts
                await asyncio.sleep(left)
            began, overtime = time.monotonic(), _OVERTIME
            while time.monotonic() < began + overtime:
                is_slow, is_computing = await asyncio.gather(self.answers(), self.computes(4 * _SAMPLE))
                overtime = _COMPUTING_OVERTIME if is_computing else overtime
                if not (is_slow or is_computing):
                    break
            limit.reschedule(0)

        try:
            async with asyncio.timeout(None) as limit:
                watchdog = asyncio.create_task(watch(limit))
                try:
                    yield
                finally:
                    watchdog.cancel()
        except TimeoutError:
            self.check_alive()
            name, hint = self.program.name, "If it is just slow, raise --timeout."
            if is_slow:
                message = f"Time ran out while waiting for {awaited or name}, though the application answers."
                raise RefrainError(Code.TIMEOUT, message, hint) from None
            message = f"{name} is still computing, and does not answer." if is_computing else f"{name} does not answer."
            raise RefrainError(Code.TIMEOUT, message, f"{hint} `screenshot` shows it.") from None

    async def computes(self, seconds: float = _SAMPLE) -> bool:
        """Watches for so long, and says whether the application computed. One that is blocked or animates does not."""
        self.program.has_computed()  # starts the measurement
        seen = False
        for _ in range(round(seconds / _SAMPLE)):
            await asyncio.sleep(_SAMPLE)
            seen |= self.program.has_computed()
        return seen

    async def answers(self) -> bool:
        """Says whether the front window answers promptly, both to the window system and through accessibility."""
        front = self.latest.front
        with suppress(TimeoutError, RefrainError):
            async with asyncio.timeout(_PROBE_TIMEOUT):
                if front and front.window:
                    await self.screen.drain(front.window)
                    if front.children:
                        await self.access.read(front.node)
                    return True
        return False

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
        async with self.time_limit(awaited="the reading of its windows"):
            roots, stack = await asyncio.gather(self.access.roots(), self.screen.windows())
        owned = {pid: self.program.owns(pid) for pid in {window.pid for window in stack}}
        self.latest = tree = Tree(self.prompts.named(roots), stack, owned.__getitem__)
        self._read_times = began, time.monotonic()
        for window in tree.own:
            self.program.note_window(window.pid)
        self._note_whether_bare(tree)
        return tree

    def _note_whether_bare(self, tree: Tree) -> None:
        """A window whose tree is late, and the splash screen of an application at work, do not count for long."""
        front = tree.front
        if not (front and front.window) or any(each.node.role != "generic" for each in front.walk() if each.parent):
            self._bare = None
        elif not (self._bare and self._bare[0] == front.window.id) or self._is_still_starting():
            self._bare = front.window.id, time.monotonic()

    def _is_still_starting(self) -> bool:
        return not self.lacks_a_tree and self.program.is_working()
