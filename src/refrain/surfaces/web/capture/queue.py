"""Holds a person's finished actions, in order, until their values are known and the recorder takes them."""

from __future__ import annotations

import asyncio
from collections import deque
from dataclasses import replace

from refrain.surfaces.user_action import UserAction
from refrain.surfaces.web.capture.actions import LOST, may_be_double_click
from refrain.surfaces.web.capture.navigation import LateValues, with_direction


class ActionQueue:
    def __init__(self) -> None:
        self._entries: deque[tuple[UserAction, LateValues | None]] = deque()

    def add(self, action: UserAction, late_values: LateValues | None = None) -> None:
        self._entries.append((action, late_values))

    def take_first_click(self, second: UserAction) -> UserAction | None:
        """Takes the last action back, if it and `second` make a double click."""
        if self._entries and may_be_double_click(self._entries[-1][0], second):
            return self._entries.pop()[0]
        return None

    async def wait_for_values(self) -> None:
        await asyncio.gather(*(values for _, values in self._entries if values), return_exceptions=True)

    def take_ready(self, current: UserAction | None) -> list[UserAction]:
        """Keeps back a click that the `current` action may yet turn into a double click."""
        ready = []
        while self._entries:
            action, late_values = self._entries[0]
            if late_values and not late_values.done():
                break
            if len(self._entries) == 1 and current and may_be_double_click(action, current):
                break
            self._entries.popleft()
            ready.append(with_direction(_with_values(action, late_values) if late_values else action))
        return ready


def _with_values(action: UserAction, values: LateValues) -> UserAction:
    if values.cancelled() or values.exception():
        what = "the file of an upload" if action.verb == "upload" else f"a {action.verb}"
        return UserAction(LOST, values=(what,))
    return replace(action, values=values.result())
