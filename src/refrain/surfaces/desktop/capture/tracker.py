"""Keeps reading the application's tree, and pairs each input event with the last tree that was read before it.

Reading the tree after the event would be too late: a button that closes its dialog, or an item that closes its menu,
is gone by then.
"""

from __future__ import annotations

import asyncio
import time
from collections import deque
from contextlib import suppress
from dataclasses import dataclass

from refrain.errors import RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import InputEvent
from refrain.surfaces.desktop.tree import Tree

_STALE_AFTER = 0.25  # seconds after which the tree is read again, even if the application has reported no change


@dataclass(frozen=True)
class TimedTree:
    tree: Tree
    read_at: float  # when the reading began


@dataclass(frozen=True)
class TrackedEvent:
    input: InputEvent
    before: TimedTree
    arrived_at: float

    @property
    def tree(self) -> Tree:
        return self.before.tree


class TreeTracker:
    def __init__(self, app: App) -> None:
        self._app = app
        self.latest = TimedTree(app.latest, 0)
        self.pending: deque[TrackedEvent] = deque()  # the events that are yet to be handled
        self.last_input_at = 0.0

    def on_input(self, event: InputEvent) -> None:
        self.last_input_at = time.monotonic()
        self.pending.append(TrackedEvent(event, self.latest, self.last_input_at))

    async def read(self) -> Tree:
        began = time.monotonic()
        tree = await self._app.read_tree()
        if began > self.latest.read_at:
            self.latest = TimedTree(tree, began)
        return tree

    async def keep_reading(self) -> None:
        """Reads the tree whenever it may have changed, until the application ends."""
        while not self._app.program.exit_info():
            read_at = self.latest.read_at
            may_have_changed = max(self._app.access.changed_at, self.last_input_at) > read_at
            if may_have_changed or not self.latest.tree.complete or time.monotonic() > read_at + _STALE_AFTER:
                with suppress(RefrainError):  # the application is busy, or has crashed, which the watcher reports
                    await self.read()
            await asyncio.sleep(0.01)

    async def read_after_input(self, wait: float = 0) -> Tree:
        """Reads the tree once the application has handled its input, and `wait` seconds more have passed.

        An application that is still computing gets up to ten times as long. If it does not answer, this returns the
        latest tree.
        """
        with suppress(RefrainError):
            if (front := self.latest.tree.front) and front.window:
                async with self._app.time_limit():
                    await self._app.screen.drain(front.window)
            give_up = time.monotonic() + 10 * wait
            await asyncio.sleep(wait)
            while self._app.program.is_working() and time.monotonic() < give_up:
                await asyncio.sleep(0.02)
            return await self.read()
        return self.latest.tree
