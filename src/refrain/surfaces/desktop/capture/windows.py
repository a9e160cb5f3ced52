"""Notices when a person goes to another of the application's windows."""

from __future__ import annotations

from refrain.surfaces.desktop.capture.edits import EditTracker
from refrain.surfaces.desktop.capture.queue import DesktopActionQueue
from refrain.surfaces.desktop.capture.tracker import TrackedEvent
from refrain.surfaces.desktop.elements import heading_of, is_dialog
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.user_action import UserAction


class WindowTracker:
    def __init__(self, queue: DesktopActionQueue, edits: EditTracker) -> None:
        self._queue, self._edits = queue, edits
        self._last_used = ""  # the node key of the window that took the last input
        self._open: set[str] = set()  # those of all windows at that time
        self.clicked_outside_at = 0.0  # set while the last input is a click outside the windows, as on a title bar

    def reset(self) -> None:
        self._last_used, self._open, self.clicked_outside_at = "", set(), 0

    async def note_input(self, event: TrackedEvent, top: Widget | None) -> None:
        """Queues a `window` step if the event went to another window than the last one did.

        A window that opens or closes changes the current one by itself, so that needs no step.
        """
        self.clicked_outside_at, tree = 0, event.tree
        if top is None or is_dialog(tree, top):
            return
        now_open = {each.node.key for each in tree.windows if not is_dialog(tree, each)}
        has_switched = now_open == self._open and top.node.key != self._last_used
        self._last_used, self._open = top.node.key, now_open
        if has_switched or top is not tree.main:
            await self._edits.finish(event.before)
            self._queue.add(UserAction("window", values=(heading_of(top),)))
