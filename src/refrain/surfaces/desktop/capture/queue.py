"""Holds a person's finished actions in order, each with what it set off."""

from __future__ import annotations

import asyncio
import time
from collections import deque
from dataclasses import replace

from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.capture.tracker import TreeTracker
from refrain.surfaces.desktop.settle import DesktopSettler
from refrain.surfaces.observation import Observation
from refrain.surfaces.user_action import UserAction

_DOUBLE_CLICK = 0.4  # seconds
_SETTLE_TIMEOUT = 3.0


class DesktopActionQueue:
    def __init__(self, app: App, tracker: TreeTracker) -> None:
        self._tracker, self._settler = tracker, DesktopSettler(app)
        self.ready: deque[UserAction] = deque()
        self.before = app.latest  # the tree before the event that is being handled; effects count from there
        self.filled: dict[str, str] = {}  # by node key: the values that were recorded since any other kind of action
        self.last: UserAction | None = None
        self._held: UserAction | None = None  # a click that may yet become a double click
        self._held_at = 0.0

    def add(self, action: UserAction) -> None:
        """Adds an action that needs no observation."""
        self.ready.append(action)

    def add_edit(self, key: str, value: str, action: UserAction) -> None:
        self.filled[key], self.last = value, action
        self.ready.append(action)

    async def add_observed(self, action: UserAction | None) -> None:
        """Adds an action once the application has settled, with the observation of what it set off."""
        if action is None:
            return
        self.filled.clear()
        self.last = replace(action, observation=await self._observe())
        self.ready.append(self.last)

    def hold_click(self, click: UserAction) -> None:
        self._held, self._held_at = click, time.monotonic()

    def take_held(self, click: UserAction) -> bool:
        """Drops the held click if this one repeats it, and says whether it did."""
        if self._held != click:
            return False
        self._held = None
        return True

    async def release_held(self) -> None:
        held, self._held = self._held, None
        await self.add_observed(held)

    async def release_held_if_due(self) -> None:
        if time.monotonic() > self._held_at + _DOUBLE_CLICK:
            await self.release_held()

    async def _observe(self) -> Observation | None:
        """Returns None if the person goes on first, since the effects of two actions cannot be told apart."""
        self._settler.begin(self.before)
        self._settler.delivered()
        settling = asyncio.create_task(self._settler.settle(time.monotonic() + _SETTLE_TIMEOUT, 0.04))
        try:
            while not (settling.done() or self._tracker.pending):
                await asyncio.wait([settling], timeout=0.005)
            return settling.result() if settling.done() and not settling.exception() else None
        finally:
            settling.cancel()
