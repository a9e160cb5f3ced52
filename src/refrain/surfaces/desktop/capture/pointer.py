"""Turns presses and releases of the mouse's buttons into actions."""

from __future__ import annotations

from dataclasses import replace

from refrain.surfaces.desktop.capture import actions
from refrain.surfaces.desktop.capture.edits import EditTracker
from refrain.surfaces.desktop.capture.queue import DesktopActionQueue
from refrain.surfaces.desktop.capture.tracker import TimedTree, TrackedEvent
from refrain.surfaces.desktop.capture.windows import WindowTracker
from refrain.surfaces.desktop.node import PRESSABLE
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.user_action import UserAction


class PointerCapture:
    def __init__(self, url: str, queue: DesktopActionQueue, edits: EditTracker, windows: WindowTracker) -> None:
        self._url, self._queue, self._edits, self._windows = url, queue, edits, windows
        self._down: TrackedEvent | None = None

    async def on_down(self, down: TrackedEvent) -> None:
        self._down, self._edits.focus_may_have_moved = down, True
        # A context menu opens as the button goes down, and may be used before the button comes up.
        if down.input.button != "left" and not down.tree.menu_is_open and await self._enter_window(down):
            await self._add(actions.for_special_click(down.tree, down.input, self._url), down.before)

    async def on_up(self, up: TrackedEvent) -> None:
        down, self._down = self._down, None
        if down is None:
            self._windows.clicked_outside_at = up.arrived_at
            return
        self._queue.before = down.tree
        if down.input.button == "left":
            await self._on_left_click(down, up)
        elif down.tree.menu_is_open or actions.has_moved(down.input.point, up.input.point):
            await self._on_click_in_menu(down, up)

    async def _on_left_click(self, down: TrackedEvent, up: TrackedEvent) -> None:
        if not await self._enter_window(down):
            await self._note_dismissal(down)
            self._windows.clicked_outside_at = up.arrived_at
            return
        start, end = down.tree.widget_at(down.input.point), up.tree.widget_at(up.input.point)
        if end and actions.is_in_open_menu(end):  # also after a slide with the button held
            await self._add_menu_item(down, up, end)
        elif actions.has_context_menu(down.tree) and not (start and start.in_popup):
            await self._note_dismissal(down)
        elif field := actions.field_of(start):
            await self._edits.touch(down, field)
        elif down.tree.menu_is_open and not (start and start.in_popup):
            pass  # the click only closes a menu that no step has opened
        elif start and start.in_popup and self._edits.current and start.node.role not in PRESSABLE:
            pass  # a suggestion, or an option in a window of its own, which shows in the field's final value
        elif down.input.held_keys and not actions.has_moved(down.input.point, up.input.point):
            await self._add(actions.for_special_click(down.tree, down.input, self._url), down.before)
        else:
            await self._add(actions.for_pointer(down.tree, down.input.point, up.input.point, self._url), down.before)

    async def _on_click_in_menu(self, down: TrackedEvent, up: TrackedEvent) -> None:
        """Handles the right or middle button where a menu is open. Any button chooses an item, or closes the menu."""
        start, end = down.tree.widget_at(down.input.point), up.tree.widget_at(up.input.point)
        if down.tree.menu_is_open and not (start and start.in_popup):
            await self._note_dismissal(down)
        elif end and actions.is_in_open_menu(end):
            await self._add_menu_item(down, up, end)

    async def _enter_window(self, down: TrackedEvent) -> bool:
        """Notes which of the application's windows was clicked. Returns False if none was."""
        if not (window := down.tree.window_at(down.input.point)):
            return False
        await self._windows.note_input(down, next((top for top in down.tree.windows if top.window == window), None))
        return True

    async def _add_menu_item(self, down: TrackedEvent, up: TrackedEvent, item: Widget) -> None:
        await self._add(actions.for_activation(up.tree, item, self._url), replace(down.before, tree=up.tree))

    async def _note_dismissal(self, down: TrackedEvent) -> None:
        """A step opened the context menu that this click closed, so a replay has to close it too."""
        if actions.has_context_menu(down.tree):
            await self._add(actions.ESCAPE, down.before)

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
    """Two quick clicks on a button or a tab stay two clicks, and so do any with a button or modifiers."""
    is_pressable = action.element is not None and action.element.role in PRESSABLE | {"tab"}
    return action.verb == "click" and not is_pressable and not action.options
