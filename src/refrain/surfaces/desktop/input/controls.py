"""Presses, checks and fills controls: by an accessibility action where there is one, and otherwise by real input."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import is_dialog, state_of
from refrain.surfaces.desktop.input.devices import Devices, queues_focus
from refrain.surfaces.desktop.node import MASK, MENU_ITEMS, PRESSABLE, State, Window
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.protocol import NotActionable, Receipt
from refrain.targeting.element import FIELDS, TOGGLES

_RELEASE_TIMEOUT = 0.4  # seconds
_VALIDATION_TIMEOUT = 1.5
_FILTER_DELAY = 0.7  # outlasts a timer of half a second; a longer one cannot be told from none
_FOCUS_LOOKS = 10  # readings of the tree, which take longer the slower the application is
_CHECK_BOX = 10  # pixels from an item's left edge to the middle of its check box
_SPARE = "0"  # a character that nearly any field takes
_PASTE = re.compile(r"Control\+[vV]|Shift\+Insert")


class Controls:
    def __init__(self, app: App, devices: Devices) -> None:
        self._app, self._access, self._screen, self._devices = app, app.access, app.screen, devices
        self._pressed: dict[str, float] = {}  # by key: when each toggle button last was

    async def click(self, widget: Widget, button: str = "left", held_keys: Sequence[str] = ()) -> None:
        """Only a plain left click can be an accessibility action, since an action has no button and no modifiers."""
        node, devices = widget.node, self._devices
        if node.role == "button" and State.CHECKABLE in node.states:
            widget = await self._await_release(widget)
        if not widget.in_popup and node.role != "combobox":
            await self._close_suggestions()
        menu_is_open = self._app.latest.menu_is_open
        if menu_is_open and not widget.in_popup and node.role not in MENU_ITEMS | {"combobox"}:
            raise NotActionable("an open menu would take the click; press Escape first", covered=True)
        is_plain = button == "left" and not held_keys
        # An action would leave an open menu standing, and holding the keyboard.
        if is_plain and not (widget.in_popup or menu_is_open) and await self._click_by_action(widget):
            return
        await devices.click(await devices.point_on(widget), button=button, held_keys=held_keys)

    async def set_checked(self, widget: Widget, wanted: bool) -> Receipt:
        state = state_of(widget)
        if state.checked is None and State.MAY_CHECK not in widget.node.states:
            raise NotActionable("it is not something that can be checked; use `click`", final=True)
        if bool(state.checked) == wanted and not state.mixed:
            return Receipt(needless=True)
        if not wanted and widget.node.role in ("radio", "menuitemradio"):
            raise NotActionable("a radio button is cleared by checking another", final=True)
        if State.MAY_CHECK in widget.node.states:
            _, middle = await self._devices.point_on(widget)
            await self._devices.click(((await self._devices.refresh(widget)).node.box.x + _CHECK_BOX, middle))
        else:
            await self.click(widget)
        return Receipt()

    async def expand(self, widget: Widget) -> Receipt:
        node = widget.node
        if _is_open(widget):
            return Receipt(needless=True)
        if not (node.states & {State.EXPANDABLE, State.OPENS} or node.role == "combobox"):
            raise NotActionable("it holds nothing to expand; use `click`", final=True)
        menus = self._app.latest.open_menus
        if widget.in_popup or not await self._act(widget, "open"):
            await self._devices.click(await self._devices.point_on(widget))
            if node.role in ("cell", "treeitem"):
                await self._screen.press(await self._devices.activate(widget.top), "ArrowRight")
        while time.monotonic() < self._app.deadline:
            tree = await self._app.read_tree()
            now = tree.by_key.get(node.key)
            if now is None or _is_open(now) or (tree.open_menus > menus and tree.menu_is_open):
                return Receipt()
            await asyncio.sleep(0.02)
        raise RefrainError(Code.EXPECTATION_FAILED, "It did not open.", "Try `click`.", delivered=Delivered.YES)

    async def fill(self, widget: Widget, text: str) -> None:
        widget = field_in(widget)
        if State.MULTILINE not in widget.node.states and "\n" in text:
            raise NotActionable("it takes one line, and the text has several", final=True, code=Code.INVALID_INPUT)
        if "\0" in text:
            raise NotActionable("the text holds a NUL character", final=True, code=Code.INVALID_INPUT)
        # A key that follows must go to this field.
        if State.FOCUSED not in widget.node.states and not await self._access.perform(widget.node, "focus"):
            with suppress(NotActionable):
                if State.EDITABLE in widget.node.states:  # a click would move a slider
                    await self._devices.click(await self._devices.point_on(widget), commits=False)
        await self._devices.commit()
        if await self._set_with_a_key(widget, text) or await self._access.set_value(widget.node, text):
            await self._enable_by_a_key(widget)
            return await self._commit_spin_button(widget)
        self._devices.sent = False
        if widget.node.role == "slider":
            raise NotActionable(f'"{text}" is not a number', final=True, code=Code.INVALID_INPUT)
        return await self.type(widget, text, clear=True)

    async def type(self, widget: Widget, text: str, *, clear: bool) -> None:
        widget = field_in(widget)
        check_typable(text, lines=State.MULTILINE in widget.node.states)
        window = await self._devices.focus(widget)
        await self._devices.commit()
        if clear:
            await self._screen.select_all(window, has_tree=True)
            await self._screen.press(window, "Backspace")
        elif not await self._access.append(widget.node, ""):
            await self._screen.move_to_end(window)
        await self._send_keys(window, text)
        await self._await_filter(widget)
        await self._commit_spin_button(widget)

    async def press(self, widget: Widget | None, key: str) -> None:
        if _PASTE.fullmatch(key) and await self._screen.clipboard_is_empty():
            raise NotActionable("the clipboard is empty, so there is nothing to paste", code=Code.EXPECTATION_FAILED)
        devices, give_up = self._devices, time.monotonic() + _VALIDATION_TIMEOUT
        window = await (devices.focus(widget) if widget and not widget.in_popup else devices.activate(None))
        # A dialog that checks a value on a timer ignores Enter meanwhile.
        while key == "Enter" and _default_is_disabled(self._app.latest.front) and time.monotonic() < give_up:
            await asyncio.sleep(0.03)
            await self._app.read_tree()
        await devices.commit()
        await self._screen.press(window, key)

    async def _click_by_action(self, widget: Widget) -> bool:
        """Returns False, having sent nothing, if the control offers no action for a click."""
        node = widget.node
        if node.role in TOGGLES and widget.within({"row"}):
            return False  # GTK's action would also open the row
        takes_focus = node.role == "button" or (node.role in ("checkbox", "radio") and queues_focus(widget))
        if takes_focus and not await self._take_focus_from_field(widget):
            return False
        if node.role in PRESSABLE and await self._act(widget, "open" if State.OPENS in node.states else "press"):
            self._pressed[node.key] = time.monotonic()
            return True
        if node.role == "tab" and widget.parent:
            await self._devices.commit()
            self._devices.sent = await self._access.choose(widget.parent.node, [node])
            return self._devices.sent
        return False

    async def _take_focus_from_field(self, button: Widget) -> bool:
        """Does what a click would, since many fields hand their text over only as they are left.

        Returns False unless the field is seen to have lost the focus. In most toolkits, a tool bar's buttons leave the
        focus where it is.
        """
        field = self._app.latest.focus
        if not (field and field.node.role in FIELDS and field.top is button.top):
            return True
        if button.within({"toolbar"}) and not queues_focus(button):
            return True
        if State.MULTILINE in field.node.states and not is_dialog(self._app.latest, field.top):
            # A document keeps the focus, as after a click on Bold. In Swing only a real click shows whether it does.
            return not queues_focus(button)
        if not (button.top.window and await self._access.perform(button.node, "focus")):
            return False
        await self._screen.drain(button.top.window)
        for _ in range(_FOCUS_LOOKS):  # Java agrees at once, and moves the focus later
            focus = (await self._app.read_tree()).focus
            if not focus or focus.node.key != field.node.key:
                return True
            await asyncio.sleep(0.05)
        return False

    async def _set_with_a_key(self, field: Widget, text: str) -> bool:
        """Sets one character too many, and erases that by a key. Unlike a key that adds one, it is not completed."""
        node = field.node
        if State.WANTS_KEYS not in node.states or State.MULTILINE in node.states:
            return False
        try:
            window = await self._devices.focus(field)
        except NotActionable:
            return False
        await self._access.set_value(node, text + _SPARE)
        await self._screen.drain(window)
        now = await self._access.read(node)
        if not now or now.value not in (text + _SPARE, MASK * len(text + _SPARE)):
            return False  # it has a mask, or is full
        for key in ("End", "Backspace"):
            await self._screen.press(window, key)
        await self._screen.drain(window)
        await self._await_filter(field)
        await self._app.read_tree()
        await self._close_suggestions()
        now = await self._access.read(node)
        return now is not None and now.value in (text, MASK * len(text))

    async def _enable_by_a_key(self, field: Widget) -> None:
        """Presses End in a field while a button of its dialog stays disabled, since a key may be what enables it."""
        node, window = field.node, field.top.window
        is_plain = node.role == "textbox" and not node.states & {State.MULTILINE, State.WANTS_KEYS, State.EDITOR}
        if not (window and is_plain and _awaits_entries(self._app.latest, field)):
            return
        await self._screen.drain(window)
        tree = await self._app.read_tree()
        if tree.focus and tree.focus.node.key == node.key and _awaits_entries(tree, tree.focus):
            with suppress(NotActionable):
                await self._screen.press(await self._devices.activate(tree.focus.top), "End")

    async def _await_filter(self, field: Widget) -> None:
        """Reads nothing for a moment after an edit, since a field may filter its window's table on a timer.

        Refrain's own bridge needs no such pause: it sees the timer, and answers only after it.
        """
        if self._app.desktop.sees_timers:
            return
        is_in_a_cell = State.EDITOR in field.node.states or field.within({"row"})
        if not is_in_a_cell and any(State.FRAGILE in each.node.states for each in field.top.walk()):
            await self._access.read(field.node)  # the timer starts only once the application has caught up
            await asyncio.sleep(_FILTER_DELAY)

    async def _close_suggestions(self) -> None:
        """Closes the list that a field has opened to complete its text, as it would take the next click."""
        tree = self._app.latest
        offered = [each for each in tree.widgets if each.in_popup]
        is_a_menu = any(each.node.role in PRESSABLE | FIELDS - {"listbox"} for each in offered)
        if not tree.menu_is_open or is_a_menu or any(each.within({"combobox"}) for each in offered):
            return
        await self._screen.press(await self._devices.activate(None), "Escape")
        give_up = time.monotonic() + _VALIDATION_TIMEOUT
        while (await self._app.read_tree()).menu_is_open and time.monotonic() < give_up:
            await asyncio.sleep(0.02)

    async def _commit_spin_button(self, field: Widget) -> None:
        """Tabs out of a spin button and back. It clamps, rounds and uses its text only when it is left."""
        if not (field.node.role == "spinbutton" or field.within({"spinbutton"})) or field.within({"row"}):
            return  # a cell's editor would close
        window = await self._devices.activate(field.top)
        if not await self._access.perform(field.node, "focus"):
            await self._devices.focus(field)
        await self._screen.press(window, "Tab")
        await self._screen.drain(window)
        await self._access.perform(field.node, "focus")

    async def _send_keys(self, window: Window, text: str) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                await self._screen.press(window, "Enter")
            await self._screen.type(window, line)

    async def _act(self, widget: Widget, move: Literal["press", "open"]) -> bool:
        await self._devices.commit()
        self._devices.sent = await self._access.perform(widget.node, move)
        return self._devices.sent

    async def _await_release(self, widget: Widget) -> Widget:
        """Waits for a toggle button that was just pressed to come up again.

        Keypads are made of toggle buttons that a timer releases. A press before that would only release the button.
        """
        give_up = self._pressed.pop(widget.node.key, 0) + _RELEASE_TIMEOUT
        while State.CHECKED in widget.node.states and time.monotonic() < give_up:
            await asyncio.sleep(0.02)
            widget = await self._devices.refresh(widget)
        return widget


def field_in(widget: Widget) -> Widget:
    """Returns the widget that takes the text: this one, or the one in a combo box, spin button or cell."""
    holds_it = widget.node.role in ("combobox", "spinbutton") or State.ADDRESSED in widget.node.states
    inner = widget.walk() if holds_it else [widget]
    fields = [each for each in inner if State.EDITABLE in each.node.states or each.node.role == "slider"]
    if not fields:
        read_only = widget.node.role == "textbox"
        raise NotActionable("it is read-only" if read_only else "it takes no text", final=not read_only)
    return fields[-1]


def check_typable(text: str, *, lines: bool) -> None:
    """Refuses control characters. As keys they could press a button or leave the field, unseen by the fence."""
    if re.search(r"[\x00-\x09\x0b-\x1f\x7f]" if lines else r"[\x00-\x1f\x7f]", text):
        reason = "the text holds a line break, a tab or another control character; use `fill`, or `press` for the key"
        raise NotActionable(reason, final=True, code=Code.INVALID_INPUT)


def _awaits_entries(tree: Tree, field: Widget) -> bool:
    if tree.menu_is_open or not is_dialog(tree, field.top) or field.within({"row", "combobox", "spinbutton"}):
        return False
    return any(each.node.role == "button" and State.DISABLED in each.node.states for each in field.top.walk())


def _default_is_disabled(top: Widget | None) -> bool:
    return top is not None and any(each.node.states >= {State.DEFAULT, State.DISABLED} for each in top.walk())


def _is_open(widget: Widget) -> bool:
    return State.EXPANDED in widget.node.states or (widget.node.role in MENU_ITEMS and bool(widget.children))
