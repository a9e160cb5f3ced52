"""Turns presses and releases of the mouse's buttons into actions."""

from __future__ import annotations

from dataclasses import replace

from refrain.surfaces.desktop.capture import actions
from refrain.surfaces.desktop.capture.edits import EditTracker
from refrain.surfaces.desktop.capture.queue import ActionQueue
from refrain.surfaces.desktop.capture.tracker import TimedTree, TrackedEvent
from refrain.surfaces.desktop.capture.windows import WindowTracker
from refrain.surfaces.desktop.elements import capture_of
from refrain.surfaces.desktop.node import PRESSABLE
from refrain.surfaces.user_action import UserAction


class PointerCapture:
    def __init__(self, url: str, queue: ActionQueue, edits: EditTracker, windows: WindowTracker) -> None:
        self._url, self._queue, self._edits, self._windows = url, queue, edits, windows
        self._down: TrackedEvent | None = None

    def on_down(self, down: TrackedEvent) -> None:
        self._down, self._edits.focus_may_have_moved = down, True

    async def on_up(self, up: TrackedEvent) -> None:
        down, self._down = self._down, None
        if down:
            self._queue.before = down.tree
        if not (down and (window := down.tree.window_at(down.input.point))):
            self._windows.clicked_outside_at = up.arrived_at
            return
        await self._windows.note_input(down, next((top for top in down.tree.windows if top.window == window), None))
        start, end = down.tree.widget_at(down.input.point), up.tree.widget_at(up.input.point)
        if end and actions.is_in_open_menu(end):  # also after a slide with the button held
            await self._add(actions.for_activation(up.tree, end, self._url), replace(down.before, tree=up.tree))
        elif field := actions.field_of(start):
            await self._edits.touch(down, field)
        elif down.tree.menu_is_open and not (start and start.in_popup):
            pass  # the click only closes the menu
        elif start and start.in_popup and self._edits.current and start.node.role not in PRESSABLE:
            pass  # a suggestion, or an option in a window of its own, which shows in the field's final value
        else:
            await self._add(actions.for_pointer(down.tree, down.input.point, up.input.point, self._url), down.before)

    async def on_context_click(self, event: TrackedEvent) -> None:
        if widget := event.tree.widget_at(event.input.point):
            await self._edits.finish(event.before)
            capture = capture_of(event.tree, widget, self._url, reading=False) if widget.parent else None
            if widget.node.role in ("cell", "option", "treeitem"):
                await self._queue.add_observed(UserAction("click", capture))  # a right click selects too
            await self._queue.add_observed(UserAction("press", capture, ("ContextMenu",)))

    async def _add(self, action: UserAction | None, before: TimedTree) -> None:
        if action is None:
            return
        if self._queue.take_held(action):
            await self._queue.add_observed(replace(action, verb="dblclick"))
            return
        await self._edits.finish(before)
        if _may_become_double(action):
            self._queue.hold_click(action)
        else:
            await self._queue.add_observed(action)


def _may_become_double(action: UserAction) -> bool:
    """Two quick clicks on a button or a tab stay two clicks."""
    is_pressable = action.element is not None and action.element.role in PRESSABLE | {"tab"}
    return action.verb == "click" and not is_pressable
