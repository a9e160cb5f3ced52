"""Listens to a person's input, hands each event to the part that handles it, and yields the resulting actions."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Desktop
from refrain.surfaces.desktop.capture import actions
from refrain.surfaces.desktop.capture.edits import EditTracker
from refrain.surfaces.desktop.capture.keyboard import KeyboardCapture
from refrain.surfaces.desktop.capture.pointer import PointerCapture
from refrain.surfaces.desktop.capture.queue import DesktopActionQueue
from refrain.surfaces.desktop.capture.tracker import TreeTracker
from refrain.surfaces.desktop.capture.windows import WindowTracker
from refrain.surfaces.user_action import UserAction

_CLOSE_TIME = 3.0  # seconds within which an exit is put down to a click on the title bar


class DesktopWatcher:
    """`async for action in watcher` yields each action once it is finished, until the application ends."""

    def __init__(self, desktop: Desktop) -> None:
        # It has an App of its own, so that a step that is under way keeps its deadline and its trees.
        self._app = app = App(desktop)
        self._tracker = TreeTracker(app)
        self._queue = DesktopActionQueue(app, self._tracker)
        self._edits = EditTracker(app, self._tracker, self._queue)
        self._windows = WindowTracker(self._queue, self._edits)
        self._pointer = PointerCapture(app.url, self._queue, self._edits, self._windows)
        self._keyboard = KeyboardCapture(app.url, self._tracker, self._queue, self._edits)
        self._lock = asyncio.Lock()  # held while events are handled
        self._over = False
        self._failure: BaseException | None = None

    @classmethod
    @asynccontextmanager
    async def watching(cls, desktop: Desktop) -> AsyncIterator[DesktopWatcher]:
        if desktop.listen is None:
            message = "A person can be watched on Linux only."
            raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, "Record the job with commands.")
        watcher = cls(desktop)
        tracker = watcher._tracker
        await tracker.read()
        async with desktop.listen(tracker.on_input):
            tasks = [asyncio.create_task(tracker.keep_reading()), asyncio.create_task(watcher._run())]
            try:
                yield watcher
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                watcher._over = True

    def __aiter__(self) -> DesktopWatcher:
        return self

    async def __anext__(self) -> UserAction:
        while not self._queue.ready:
            if self._failure:
                raise self._failure
            if self._over:
                raise StopAsyncIteration
            await asyncio.sleep(0.02)
        return self._queue.ready.popleft()

    async def flush(self) -> list[UserAction]:
        """Returns the actions not yet yielded, with the edit under way. Call it before each command, and last."""
        await asyncio.sleep(0.05)  # the X server sends what it has recorded a little later
        async with self._lock:
            with suppress(RefrainError):
                await self._handle_pending()
                await self._tracker.read()
            await self._edits.finish(self._tracker.latest)
        self._queue.filled.clear()
        self._windows.reset()  # a command may switch windows, or quit
        taken = list(self._queue.ready)
        self._queue.ready.clear()
        return taken

    async def _run(self) -> None:
        try:
            while not (ended := self._app.program.exit_info()) or self._tracker.pending:
                async with self._lock:
                    await self._handle_pending()
                    await self._queue.release_held_if_due()
                await asyncio.sleep(0.005)
            async with self._lock:
                await self._edits.finish(self._tracker.latest)
                if not ended.status and time.monotonic() < self._windows.clicked_outside_at + _CLOSE_TIME:
                    closing = actions.lost("the application was closed by its title bar")
                    self._queue.add(replace(closing, options={"harmless": "true"}))  # a replay ends it anyway
            self._app.check_alive()
        except Exception as failure:
            self._failure = failure
        finally:
            self._over = True

    async def _handle_pending(self) -> None:
        while self._tracker.pending:
            event = self._tracker.pending.popleft()
            self._queue.before = event.tree
            match event.input.kind:
                case "down":
                    await self._pointer.on_down(event)
                case "up":
                    await self._pointer.on_up(event)
                case "key" if event.input.key:
                    await self._windows.note_input(event, event.tree.front)
                    await self._keyboard.on_key(event)
