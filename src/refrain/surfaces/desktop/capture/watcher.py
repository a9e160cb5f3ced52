"""Watches a person use the application.

Each input is judged by the last survey that ended before it came: a button that closes its dialog, or an item that
closes its menu, is gone by the time that anyone could ask.
"""

from __future__ import annotations

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, replace

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Desktop, InputEvent
from refrain.surfaces.desktop.capture import actions
from refrain.surfaces.desktop.elements import capture_of, heading_of, is_dialog, state_of
from refrain.surfaces.desktop.input.controls import PRESSABLE
from refrain.surfaces.desktop.keys import SOME_CHARACTER, split_chord
from refrain.surfaces.desktop.node import MENU_ITEMS
from refrain.surfaces.desktop.settle import DesktopSettler
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.user_action import UserAction

_DOUBLE_CLICK = 0.4  # seconds
_HANDLING = 0.15  # seconds in which an application is taken to have handled a key
_CLOSING = 3.0
_STALE = 0.25  # seconds after which to look again, though the application has told of no change
_EDITING_SHORTCUTS = frozenset("acvxyz")
_MOVES_IN_TEXT = ("Backspace", "Delete", "Insert", "Home", "End", "PageUp", "PageDown", "Space", "Arrow")
_MOVES_IN_LIST = ("Home", "End", "PageUp", "PageDown", "Arrow")


@dataclass(frozen=True)
class _Heard:
    input: InputEvent
    tree: Tree
    read_at_tree: float  # when that began
    arrived: float


@dataclass
class _Edit:
    tree: Tree  # from before it began
    widget: Widget
    value: str
    read_at: float = 0
    keyed_at: float = 0  # when its first key was judged
    touched_at: float = 0  # when its last input came
    late_value: str = ""  # read after the last key, but perhaps after what followed too
    tabs: int = 0  # pressed since it began, less those with Shift
    strayed: Tree | None = None  # from after text that was typed beyond it, in a field that was never seen focused

    def value_by(self, tree: Tree, read_at_tree: float, newest: Tree) -> str:
        """As it was just before the input that this survey preceded, which may have emptied or closed the field."""
        then, now = (each.by_key.get(self.widget.node.key) for each in (tree, newest))
        value = state_of(then).value if then and read_at_tree > self.read_at else self.value
        if self.read_at > self.touched_at or read_at_tree > self.touched_at + _HANDLING:
            return value
        return self.late_value or (state_of(now).value if now else "") or value


class DesktopWatcher:
    """`async for deed in person` yields each deed once it is finished, until the application ends."""

    def __init__(self, desktop: Desktop) -> None:
        self._app = App(desktop)  # its own, so that a step under way keeps its deadline and its surveys
        self._settler = DesktopSettler(self._app)
        self._seen: tuple[Tree, float] = (self._app.latest, 0)
        self._before = self._app.latest  # the input that is being judged
        self._inputs: deque[_Heard] = deque()
        self._deeds: deque[UserAction] = deque()
        self._lock = asyncio.Lock()
        self._down: _Heard | None = None
        self._held: tuple[UserAction, float] | None = None  # a click that may yet become a double one
        self._edit: _Edit | None = None
        self._filled: dict[str, str] = {}  # by key: the values given since the last deed of another kind
        self._moved_on = False  # since its last key, the focus may have left that field
        self._menu_keys: list[str] = []  # those that opened the menu that is open, and moved in it
        self._menu_key_at = self._heard_at = 0.0
        self._last: UserAction | None = None
        self._current: tuple[str, set[str]] | None = None  # the window that was last used, and all there were
        self._outside_at = 0.0  # when the last input was a click outside the windows, as on a title bar
        self._over = False
        self._failure: BaseException | None = None

    @classmethod
    @asynccontextmanager
    async def watching(cls, desktop: Desktop) -> AsyncIterator[DesktopWatcher]:
        if desktop.listen is None:
            message = "A person can be watched on Linux only."
            raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, "Record the job with commands.")
        person = cls(desktop)
        await person._look()
        async with desktop.listen(person._hear):
            tasks = [asyncio.create_task(person._keep_looking()), asyncio.create_task(person._keep_judging())]
            try:
                yield person
            finally:
                for task in tasks:
                    task.cancel()
                await asyncio.wait(tasks)
                person._over = True

    def __aiter__(self) -> DesktopWatcher:
        return self

    async def __anext__(self) -> UserAction:
        while not self._deeds:
            if self._failure:
                raise self._failure
            if self._over:
                raise StopAsyncIteration
            await asyncio.sleep(0.02)
        return self._deeds.popleft()

    async def flush(self) -> list[UserAction]:
        """The deeds not yet yielded, with the field that is being edited. Take them before a command, and last."""
        await asyncio.sleep(0.05)  # the X server sends what it has recorded a little later
        async with self._lock:
            with suppress(RefrainError):
                await self._judge_all()
                await self._look()
            await self._finish(*self._seen)
        self._filled.clear()
        self._current, self._outside_at = None, 0  # a command may switch windows, or quit
        taken, self._deeds = list(self._deeds), deque()
        return taken

    def _hear(self, heard: InputEvent) -> None:
        self._heard_at = time.monotonic()
        self._inputs.append(_Heard(heard, *self._seen, self._heard_at))

    async def _look(self) -> Tree:
        began = time.monotonic()
        tree = await self._app.read_tree()
        if began > self._seen[1]:
            self._seen = tree, began
        return tree

    async def _keep_looking(self) -> None:
        while not self._app.program.exit_info():
            began = self._seen[1]
            stirred = max(self._app.access.changed_at, self._heard_at) > began
            if stirred or not self._seen[0].complete or time.monotonic() > began + _STALE:
                with suppress(RefrainError):  # it is busy, or has crashed, which the judge reports
                    await self._look()
            await asyncio.sleep(0.01)

    async def _keep_judging(self) -> None:
        try:
            while not (ended := self._app.program.exit_info()) or self._inputs:
                async with self._lock:
                    await self._judge_all()
                    if self._held and time.monotonic() > self._held[1] + _DOUBLE_CLICK:
                        await self._release()
                await asyncio.sleep(0.005)
            async with self._lock:
                await self._finish(*self._seen)
                if not ended.status and time.monotonic() < self._outside_at + _CLOSING:
                    self._deeds.append(UserAction("lost", values=("the application was closed by its title bar",)))
            self._app.check_alive()
        except Exception as failure:
            self._failure = failure
        finally:
            self._over = True

    async def _judge_all(self) -> None:
        while self._inputs:
            heard = self._inputs.popleft()
            self._before = self._down.tree if self._down and heard.input.kind == "up" else heard.tree
            match heard.input.kind:
                case "down":
                    self._down, self._moved_on = heard, True
                case "up":
                    await self._released(heard)
                case "context":
                    await self._context_click(heard)
                case "key" if heard.input.key:
                    await self._note_window(heard, heard.tree.front)
                    await self._key(heard)

    async def _released(self, up: _Heard) -> None:
        down, self._down = self._down, None
        if not (down and (window := down.tree.window_at(down.input.point))):
            self._outside_at = up.arrived
            return None
        await self._note_window(down, next((top for top in down.tree.windows if top.window == window), None))
        tree, url = down.tree, self._app.url
        start, end = tree.widget_at(down.input.point), up.tree.widget_at(up.input.point)
        if end and end.in_popup and end.node.role in MENU_ITEMS and not actions.field_of(end):
            tree, deed = up.tree, actions.activation(up.tree, end, url)  # also after a slide with the button held
        elif field := actions.field_of(start):
            return await self._begin_edit(down, field)
        elif tree.menu_is_open and not (start and start.in_popup):
            return None  # it only shuts the menu
        elif start and start.in_popup and self._edit and start.node.role not in PRESSABLE:
            return None  # a suggestion, or an option in a window of its own: the field's value will tell
        else:
            deed = actions.pointing(tree, down.input.point, up.input.point, url)
        if deed is None:
            return None
        if self._held and self._held[0] == deed:
            self._held = None
            return await self._emit(replace(deed, verb="dblclick"))
        await self._finish(tree, down.read_at_tree)
        if deed.verb == "click" and not (deed.element and deed.element.role in PRESSABLE | {"tab"}):
            self._held = deed, time.monotonic()
            return None
        return await self._emit(deed)

    async def _note_window(self, heard: _Heard, top: Widget | None) -> None:
        """A window that opens or closes changes the current one by itself. Any other change is a step."""
        self._outside_at, tree = 0, heard.tree
        if top is None or is_dialog(tree, top):
            return
        keys = {each.node.key for each in tree.windows if not is_dialog(tree, each)}
        last, self._current = self._current, (top.node.key, keys)
        if top is not tree.main or (last and last[1] == keys and last[0] != top.node.key):
            await self._finish(tree, heard.read_at_tree)
            self._deeds.append(UserAction("window", values=(heading_of(top),)))

    async def _context_click(self, heard: _Heard) -> None:
        if widget := heard.tree.widget_at(heard.input.point):
            await self._finish(heard.tree, heard.read_at_tree)
            capture = capture_of(heard.tree, widget, self._app.url, reading=False) if widget.parent else None
            if widget.node.role in ("cell", "option", "treeitem"):
                await self._emit(UserAction("click", capture))  # a right click selects too
            await self._emit(UserAction("press", capture, ("ContextMenu",)))

    async def _key(self, heard: _Heard) -> None:
        chord, tree = heard.input.key, heard.tree
        held, key = split_chord(chord)
        types = (len(key) == 1 or key == "Space") and not set(held) - {"Shift"}
        if "Meta" in held or (key == "Tab" and "Control" not in held and not _takes_lines(tree.focus)):
            self._moved_on = True
            if self._edit and "Meta" not in held and "Alt" not in held:
                self._edit.tabs += -1 if "Shift" in held else 1
            return None  # the window manager's, or a move of the focus: each deed names its own control
        if any(each.in_popup and each.node.role in MENU_ITEMS and not actions.field_of(each) for each in tree.widgets):
            return await self._key_in_menu(heard, key)
        self._menu_keys.clear()
        if "Control" not in held and (combo := await self._list_worked_by(heard, key)):
            await self._begin_edit(heard, combo)
            return await self._note_value()
        # The focus may have moved an instant ago. What goes into a field must never be kept as keys.
        field = self._still_edited(heard)
        now = await self._after_input() if types and not field else tree
        field = field or self._typed_into(tree, now)
        if field and (types or _edits(field, held, key)):
            await self._begin_edit(heard, tree.by_key.get(field.node.key, field))
            if types and self._edit and self._edit.tabs:
                if (focus := actions.field_of(now.focus)) and focus.node.key == field.node.key:
                    self._edit.tabs = 0  # the field took them, as for a completion
                else:
                    self._edit.strayed = now
            return await self._note_value()
        await self._finish(tree, heard.read_at_tree)
        is_no_text = key != SOME_CHARACTER and now.is_accessible and not (_has_fields(now) or _has_fields(tree))
        if types and key != "Space" and not is_no_text:
            if not (self._last and self._last.verb == "lost"):
                await self._emit(UserAction("lost", values=("text was typed where it cannot be read back",)))
        elif key in ("Space", "Enter") and not held and tree.focus and tree.focus.node.role in PRESSABLE:
            is_default = key == "Enter" and tree.focus.node.role != "button"
            deed = (
                UserAction("press", values=(chord,))
                if is_default
                else actions.activation(tree, tree.focus, self._app.url)
            )
            await self._emit(deed)
        elif (held == ["Alt"] or key == "F10") and (await self._after_input(0.15)).menu_is_open:
            self._menu_keys, self._menu_key_at = [chord], heard.arrived
        else:
            capture = capture_of(tree, field, self._app.url, reading=False) if field and key == "Enter" else None
            await self._emit(UserAction("press", capture, (chord,)))
        return None

    async def _key_in_menu(self, heard: _Heard, key: str) -> None:
        item = actions.highlighted(heard.tree) if heard.read_at_tree > self._menu_key_at else None
        if key in ("Enter", "Space") and item and (deed := actions.activation(heard.tree, item, self._app.url)):
            self._menu_keys.clear()
            await self._finish(heard.tree, heard.read_at_tree)
            return await self._emit(deed)
        self._menu_keys.append(heard.input.key)
        self._menu_key_at = heard.arrived
        may_choose = len(key) == 1 or key in ("Enter", "Space")  # an item's own letter, or one that was not seen
        if may_choose and not (await self._after_input(0.15)).menu_is_open:
            keys, self._menu_keys = self._menu_keys, []
            await self._finish(heard.tree, heard.read_at_tree)
            if len(keys) == 1:
                return await self._emit(UserAction("lost", values=("a menu item was chosen by a key, unseen",)))
            for each in keys:
                await self._emit(UserAction("press", values=(each,)))
        return None

    async def _list_worked_by(self, heard: _Heard, key: str) -> Widget | None:
        """The combo box that a key moved in, opened or shut. GTK does not say that one has the focus."""
        tree, edit, moves = heard.tree, self._edit, key.startswith(_MOVES_IN_LIST)
        if not (moves or key in ("Enter", "Space", "Escape")) or not (combos := actions.pick_lists(tree)):
            return None
        if dropped := next(filter(actions.is_dropped_down, combos), None):
            return dropped
        if key == "Escape":
            return None
        if edit and edit.keyed_at and not self._moved_on and (same := tree.by_key.get(edit.widget.node.key)) in combos:
            is_stale = heard.read_at_tree < edit.keyed_at and tree.focus is not same
            return same if tree.focus is None or is_stale else None
        if tree.focus and not self._moved_on and not (edit and edit.tabs):
            return None
        now = await self._after_input(0.05)
        worked = [
            combo
            for combo in combos
            if actions.is_dropped_down(now.by_key.get(combo.node.key))
            or (moves and not (tree.focus and now.focus) and actions.has_changed(combo, now))
        ]
        return worked[0] if len(worked) == 1 else None

    def _typed_into(self, tree: Tree, now: Tree) -> Widget | None:
        """The field with the focus, unless a Tab that is yet to be judged has moved that on."""
        was = actions.field_of(tree.focus)
        if any(each.input.key.endswith("Tab") for each in self._inputs):
            if self._edit and self._edit.tabs:
                return self._edit.widget  # its Tabs say which fields to look at
            if was and actions.has_changed(was, now):
                return was
        return actions.field_of(now.focus) or was

    def _still_edited(self, heard: _Heard) -> Widget | None:
        """The field that took the last key, unless the focus may have moved since."""
        edit, focus = self._edit, heard.tree.focus
        if not (edit and edit.keyed_at) or self._moved_on or edit.tabs:
            return None
        stays = heard.read_at_tree < edit.keyed_at or (focus is not None and focus.node.key == edit.widget.node.key)
        return edit.widget if stays else None

    async def _begin_edit(self, heard: _Heard, field: Widget) -> None:
        if not (self._edit and self._edit.widget.node.key == field.node.key):
            if heard.input.kind == "key":
                await self._after_input()
            await self._finish(heard.tree, heard.read_at_tree, reached=field if heard.input.kind == "key" else None)
            tree = heard.tree if field.node.key in heard.tree.by_key else self._seen[0]
            self._edit = _Edit(tree, field, state_of(field).value)
        self._edit.touched_at, self._edit.late_value = heard.arrived, ""

    async def _note_value(self) -> None:
        """Read straight after the key, since the next may be an Enter that takes the field away."""
        edit = self._edit
        assert edit
        edit.keyed_at, self._moved_on = edit.keyed_at or time.monotonic(), False
        if edit.widget.node.role == "combobox" or (self._inputs and len(self._inputs[0].input.key) == 1):
            return
        with suppress(RefrainError):
            async with self._app.time_limit():
                if window := edit.widget.top.window:
                    await self._app.screen.drain(window)
                began = time.monotonic()
                node = await self._app.access.read(edit.widget.node)
            if node and self._inputs:
                edit.late_value = node.value
            elif node:
                edit.value, edit.read_at = node.value, began

    async def _after_input(self, wait: float = 0) -> Tree:
        with suppress(RefrainError):
            if (front := self._seen[0].front) and front.window:
                async with self._app.time_limit():
                    await self._app.screen.drain(front.window)
            give_up = time.monotonic() + 10 * wait
            await asyncio.sleep(wait)
            while self._app.program.is_working() and time.monotonic() < give_up:
                await asyncio.sleep(0.02)
            return await self._look()
        return self._seen[0]

    async def _finish(self, tree: Tree, read_at_tree: float, reached: Widget | None = None) -> None:
        """Ends what is under way, as it stood in this survey. `reached` is the field that the keys now go to."""
        await self._release()
        edit, self._edit = self._edit, None
        if edit is None:
            return
        key, is_password = edit.widget.node.key, "password" in edit.widget.node.states
        value = edit.value_by(tree, read_at_tree, self._seen[0])
        # A password may have been replaced by another of the same length.
        changed = value != state_of(edit.widget).value or (edit.keyed_at and value and is_password)
        if changed and self._filled.get(key) != value:
            self._filled[key], self._last = value, actions.edit(edit.tree, edit.widget, value, self._app.url)
            self._deeds.append(self._last)
        if edit.tabs and (edit.strayed or reached):
            self._note_passed(edit, reached)

    def _note_passed(self, edit: _Edit, reached: Widget | None) -> None:
        """The fields that a quick typist filled, and left by Tab, between two surveys."""
        now = self._seen[0] if reached or not edit.strayed else edit.strayed
        changed = actions.changed_near(edit.tree, now, edit.widget, edit.tabs)
        if edit.strayed and not changed:
            self._deeds.append(UserAction("lost", values=("text was typed too quickly to tell into what",)))
        for field in changed:
            if reached and field.node.key == reached.node.key:
                break
            self._filled[field.node.key] = value = state_of(now.by_key[field.node.key]).value
            self._deeds.append(actions.edit(edit.tree, field, value, self._app.url))

    async def _release(self) -> None:
        held, self._held = self._held, None
        await self._emit(held[0] if held else None)

    async def _emit(self, deed: UserAction | None) -> None:
        """With its effects, unless the person has gone on too quickly for them to be told from the next deed's."""
        if deed is None:
            return
        self._filled.clear()
        self._settler.begin(self._before)
        self._settler.delivered()
        settling = asyncio.create_task(self._settler.settle(time.monotonic() + 3, 0.04))
        try:
            while not (settling.done() or self._inputs):
                await asyncio.wait([settling], timeout=0.005)
            observation = settling.result() if settling.done() and not settling.exception() else None
        finally:
            settling.cancel()
        self._last = replace(deed, observation=observation)
        self._deeds.append(self._last)


def _takes_lines(widget: Widget | None) -> bool:
    return widget is not None and widget.node.states >= {"multiline", "editable"}


def _has_fields(tree: Tree) -> bool:
    return any("editable" in widget.node.states for widget in tree.widgets)


def _edits(field: Widget, held: list[str], key: str) -> bool:
    if key in ("Enter", "Tab"):
        return "Control" not in held and (_takes_lines(field) or any(each.in_popup for each in field.walk()))
    return "Alt" not in held and (key in _EDITING_SHORTCUTS or key.startswith(_MOVES_IN_TEXT))
