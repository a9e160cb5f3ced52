"""Follows the field that a person is editing. However many keys and clicks that takes, it is one fill or select."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import dataclass

from refrain.errors import RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.capture import actions
from refrain.surfaces.desktop.capture.queue import DesktopActionQueue
from refrain.surfaces.desktop.capture.tracker import TimedTree, TrackedEvent, TreeTracker
from refrain.surfaces.desktop.elements import state_of
from refrain.surfaces.desktop.node import State
from refrain.surfaces.desktop.tree import Tree, Widget

_KEY_HANDLED_AFTER = 0.15  # seconds in which an application is taken to have handled a key


@dataclass
class Edit:
    tree: Tree  # from before the edit began
    field: Widget
    value: str
    read_at: float = 0  # when `value` was read
    first_key_at: float = 0  # when its first key was handled; 0 if it has had only clicks
    last_input_at: float = 0
    late_value: str = ""  # read after the last key, but perhaps also after the input that followed it
    tabs: int = 0  # Tabs pressed since it began, less those with Shift
    typed_beyond: Tree | None = None  # read after text was typed past it, into a field that was never seen focused

    def is_of(self, widget: Widget | None) -> bool:
        return widget is not None and widget.node.key == self.field.node.key

    def final_value(self, before: TimedTree, newest: Tree) -> str:
        """Returns the value from just before the input that ended the edit, which may empty or close the field."""
        then, now = (tree.by_key.get(self.field.node.key) for tree in (before.tree, newest))
        value = state_of(then).value if then and before.read_at > self.read_at else self.value
        if self.read_at > self.last_input_at or before.read_at > self.last_input_at + _KEY_HANDLED_AFTER:
            return value
        newest_value = state_of(now).value if now else ""
        return self.late_value or newest_value or value


class EditTracker:
    def __init__(self, app: App, tracker: TreeTracker, queue: DesktopActionQueue) -> None:
        self._app, self._tracker, self._queue = app, tracker, queue
        self.current: Edit | None = None
        self.focus_may_have_moved = False  # there was a click or a Tab since the field's last key

    async def touch(self, event: TrackedEvent, field: Widget) -> Edit:
        """Notes that an event went to this field. If another was being edited, that edit is finished first."""
        if not (self.current and self.current.is_of(field)):
            is_key = event.input.kind == "key"
            if is_key:
                await self._tracker.read_after_input()
            await self.finish(event.before, reached=field if is_key else None)
            tree = event.tree if field.node.key in event.tree.by_key else self._tracker.latest.tree
            self.current = Edit(tree, field, state_of(field).value)
        self.current.last_input_at, self.current.late_value = event.arrived_at, ""
        return self.current

    async def after_key(self, edit: Edit) -> None:
        """Reads the field's value at once, since the next key may be an Enter that takes the field away."""
        edit.first_key_at = edit.first_key_at or time.monotonic()
        self.focus_may_have_moved = False
        pending = self._tracker.pending
        another_character_follows = pending and len(pending[0].input.key) == 1
        if edit.field.node.role == "combobox" or another_character_follows:
            return
        with suppress(RefrainError):
            async with self._app.time_limit():
                if window := edit.field.top.window:
                    await self._app.screen.drain(window)
                began = time.monotonic()
                node = await self._app.access.read(edit.field.node)
            if node and pending:
                edit.late_value = node.value
            elif node:
                edit.value, edit.read_at = node.value, began

    async def finish(self, before: TimedTree, reached: Widget | None = None) -> None:
        """Queues what is under way, a held click and then the edit, as it stood in this tree.

        `reached` is the field that the keys go to from here on.
        """
        await self._queue.release_held()
        edit, self.current = self.current, None
        if edit is None:
            return
        node = edit.field.node
        value = edit.final_value(before, self._tracker.latest.tree)
        # A password may have been replaced by another of the same length.
        is_new_password = State.PASSWORD in node.states and edit.first_key_at and value
        has_changed = value != state_of(edit.field).value or is_new_password
        if has_changed and self._queue.filled.get(node.key) != value:
            self._add(edit.tree, edit.field, value)
        if edit.tabs and (edit.typed_beyond or reached):
            self._add_tabbed_through(edit, reached)

    def _add_tabbed_through(self, edit: Edit, reached: Widget | None) -> None:
        """Queues the fields that a quick typist filled, and left by Tab, between two readings of the tree."""
        now = edit.typed_beyond if edit.typed_beyond and not reached else self._tracker.latest.tree
        changed = actions.changed_fields(edit.tree, now, edit.field, edit.tabs)
        if edit.typed_beyond and not changed:
            self._queue.add(actions.lost("text was typed too quickly to tell into what"))
        for field in changed:
            if reached and field.node.key == reached.node.key:
                break
            self._add(edit.tree, field, state_of(now.by_key[field.node.key]).value)

    def _add(self, tree: Tree, field: Widget, value: str) -> None:
        self._queue.add_edit(field.node.key, value, actions.for_edit(tree, field, value, self._app.url))
