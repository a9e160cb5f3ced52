"""Turns key presses into actions. A key that goes into a field is never kept as a key, since it may be a password's."""

from __future__ import annotations

from refrain.surfaces.desktop.capture import actions
from refrain.surfaces.desktop.capture.edits import EditTracker
from refrain.surfaces.desktop.capture.queue import DesktopActionQueue
from refrain.surfaces.desktop.capture.tracker import TrackedEvent, TreeTracker
from refrain.surfaces.desktop.elements import capture_of
from refrain.surfaces.desktop.keys import SOME_CHARACTER, split_chord
from refrain.surfaces.desktop.node import PRESSABLE, State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.user_action import UserAction

_EDITING_SHORTCUTS = frozenset("acvxyz")
_MOVES_IN_TEXT = ("Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown", "Space", "Arrow")
_MOVES_IN_LIST = ("Home", "End", "PageUp", "PageDown", "Arrow")
_MENU_WAIT = 0.15  # seconds for a menu to open or close after a key


class KeyboardCapture:
    def __init__(self, url: str, tracker: TreeTracker, queue: DesktopActionQueue, edits: EditTracker) -> None:
        self._url, self._tracker, self._queue, self._edits = url, tracker, queue, edits
        self._menu_keys: list[str] = []  # the keys that opened the open menu, and moved in it
        self._menu_key_at = 0.0

    async def on_key(self, event: TrackedEvent) -> None:
        tree = event.tree
        held, key = split_chord(event.input.key)
        if "Meta" in held or (key == "Tab" and "Control" not in held and not _takes_lines(tree.focus)):
            self._on_focus_key(held)
        elif any(map(actions.is_in_open_menu, tree.widgets)):
            await self._on_menu_key(event, key)
        else:
            self._menu_keys.clear()
            if "Control" not in held and (combo := await self._combo_box_for(event, key)):
                await self._edits.after_key(await self._edits.touch(event, combo))
            else:
                await self._on_window_key(event, held, key)

    def _on_focus_key(self, held: list[str]) -> None:
        """Handles Tab and the window manager's keys. They are no steps, since each step names its own control."""
        self._edits.focus_may_have_moved = True
        if self._edits.current and "Meta" not in held and "Alt" not in held:
            self._edits.current.tabs += -1 if "Shift" in held else 1

    async def _on_window_key(self, event: TrackedEvent, held: list[str], key: str) -> None:
        tree = event.tree
        is_text = (len(key) == 1 or key == "Space") and not set(held) - {"Shift"}
        field = self._field_still_edited(event)
        # The focus may have moved into a field an instant ago.
        now = await self._tracker.read_after_input() if is_text and not field else tree
        field = field or self._focused_field(tree, now)
        if field and (is_text or _is_editing_key(field, held, key)):
            await self._on_field_key(event, field, now, is_text=is_text)
            return
        await self._edits.finish(event.before)
        # Where there are no fields at all, as on a calculator, a character is a shortcut.
        is_shortcut = key != SOME_CHARACTER and now.is_accessible and not (_has_fields(now) or _has_fields(tree))
        if not is_text or key == "Space" or is_shortcut:
            await self._on_command_key(event, field, held, key)
        elif not (self._queue.last and self._queue.last.verb == "lost"):
            await self._queue.add_observed(actions.lost("text was typed where it cannot be read back"))

    async def _on_field_key(self, event: TrackedEvent, field: Widget, now: Tree, *, is_text: bool) -> None:
        edit = await self._edits.touch(event, event.tree.by_key.get(field.node.key, field))
        if is_text and edit.tabs:
            if edit.is_of(actions.field_of(now.focus)):
                edit.tabs = 0  # the field took the Tabs itself, as for a completion
            else:
                edit.typed_beyond = now
        await self._edits.after_key(edit)

    async def _on_command_key(self, event: TrackedEvent, field: Widget | None, held: list[str], key: str) -> None:
        """Handles a key that presses the focused control, opens a menu, or is a shortcut."""
        chord, tree, focus = event.input.key, event.tree, event.tree.focus
        if key in ("Space", "Enter") and not held and focus and focus.node.role in PRESSABLE:
            presses_default_button = key == "Enter" and focus.node.role != "button"
            action = _press(chord) if presses_default_button else actions.for_activation(tree, focus, self._url)
            await self._queue.add_observed(action)
        elif (held == ["Alt"] or key == "F10") and (await self._tracker.read_after_input(_MENU_WAIT)).menu_is_open:
            self._menu_keys, self._menu_key_at = [chord], event.arrived_at
        else:
            capture = capture_of(tree, field, self._url, reading=False) if field and key == "Enter" else None
            await self._queue.add_observed(UserAction("press", capture, (chord,)))

    async def _on_menu_key(self, event: TrackedEvent, key: str) -> None:
        """Records the item that is chosen if the tree showed it highlighted, and otherwise the keys that led to it."""
        item = actions.highlighted_item(event.tree) if event.before.read_at > self._menu_key_at else None
        if key in ("Enter", "Space") and item and (action := actions.for_activation(event.tree, item, self._url)):
            self._menu_keys.clear()
            await self._edits.finish(event.before)
            await self._queue.add_observed(action)
            return
        if key == "Escape" and actions.has_context_menu(event.tree) and await self._has_closed_menu():
            self._menu_keys.clear()
            await self._queue.add_observed(actions.ESCAPE)  # a step opened this menu, so a replay has to close it
            return
        self._menu_keys.append(event.input.key)
        self._menu_key_at = event.arrived_at
        may_choose = len(key) == 1 or key in ("Enter", "Space")  # an item's own letter, or an item that was not seen
        if may_choose and await self._has_closed_menu():
            chords, self._menu_keys = self._menu_keys, []
            await self._edits.finish(event.before)
            if len(chords) == 1:
                await self._queue.add_observed(actions.lost("a menu item was chosen by a key, unseen"))
                return
            for chord in chords:
                await self._queue.add_observed(_press(chord))

    async def _has_closed_menu(self) -> bool:
        return not (await self._tracker.read_after_input(_MENU_WAIT)).menu_is_open

    async def _combo_box_for(self, event: TrackedEvent, key: str) -> Widget | None:
        """Returns the combo box that the key moved in, opened or closed. GTK does not say that one has the focus."""
        tree, edit, moves = event.tree, self._edits.current, key.startswith(_MOVES_IN_LIST)
        if not (moves or key in ("Enter", "Space", "Escape")) or not (combos := actions.read_only_combo_boxes(tree)):
            return None
        if dropped := next(filter(actions.is_dropped_down, combos), None):
            return dropped
        if key == "Escape":
            return None
        focus_stayed = not self._edits.focus_may_have_moved
        if edit and edit.first_key_at and focus_stayed and (same := tree.by_key.get(edit.field.node.key)) in combos:
            is_stale = event.before.read_at < edit.first_key_at and tree.focus is not same
            return same if tree.focus is None or is_stale else None
        if tree.focus and focus_stayed and not (edit and edit.tabs):
            return None
        now = await self._tracker.read_after_input(0.05)
        affected = [
            combo
            for combo in combos
            if actions.is_dropped_down(now.by_key.get(combo.node.key))
            or (moves and not (tree.focus and now.focus) and actions.has_changed(combo, now))
        ]
        return affected[0] if len(affected) == 1 else None

    def _field_still_edited(self, event: TrackedEvent) -> Widget | None:
        """Returns the field that took the last key, unless the focus may have moved since."""
        edit = self._edits.current
        if not (edit and edit.first_key_at) or self._edits.focus_may_have_moved or edit.tabs:
            return None
        is_stale = event.before.read_at < edit.first_key_at
        return edit.field if is_stale or edit.is_of(event.tree.focus) else None

    def _focused_field(self, before: Tree, now: Tree) -> Widget | None:
        """Returns the field with the focus, unless a Tab that is still pending has moved the focus on."""
        edit, focused_before = self._edits.current, actions.field_of(before.focus)
        if any(each.input.key.endswith("Tab") for each in self._tracker.pending):
            if edit and edit.tabs:
                return edit.field  # its count of Tabs says which fields to look at
            if focused_before and actions.has_changed(focused_before, now):
                return focused_before
        return actions.field_of(now.focus) or focused_before


def _press(chord: str) -> UserAction:
    return UserAction("press", values=(chord,))


def _takes_lines(widget: Widget | None) -> bool:
    return widget is not None and widget.node.states >= {State.MULTILINE, State.EDITABLE}


def _has_fields(tree: Tree) -> bool:
    return any(State.EDITABLE in widget.node.states for widget in tree.widgets)


def _is_editing_key(field: Widget, held: list[str], key: str) -> bool:
    if key in ("Enter", "Tab"):
        return "Control" not in held and (_takes_lines(field) or any(each.in_popup for each in field.walk()))
    return "Alt" not in held and (key in _EDITING_SHORTCUTS or key.startswith(_MOVES_IN_TEXT))
