"""Presses, sets and fills controls: by an accessibility action where there is one, and else by hand."""

from __future__ import annotations

import asyncio
import re
import time
from typing import Literal

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import state_of
from refrain.surfaces.desktop.input import Hands
from refrain.surfaces.desktop.node import MENU_ITEMS, Window
from refrain.surfaces.desktop.tree import Place
from refrain.surfaces.protocol import NotActionable, Receipt
from refrain.targeting.element import TOGGLES

PRESSED = TOGGLES | MENU_ITEMS | {"button", "link"}
_SPRING_BACK = 0.4  # seconds
_CHECKING = 1.5


class Controls:
    def __init__(self, app: App, hands: Hands) -> None:
        self._app, self._access, self._screen, self._hands = app, app.access, app.screen, hands
        self._pressed: dict[str, float] = {}  # by key: when each toggle button last was

    async def click(self, place: Place) -> None:
        node, hands = place.node, self._hands
        if node.role == "button" and "checkable" in node.states:
            place = await self._sprung_back(place)
        # An action would leave an open menu standing, and holding the keyboard.
        if not (place.floats or self._app.latest.menu_is_open):
            if node.role in PRESSED and await self._act(place, "open" if "opens" in node.states else "press"):
                self._pressed[node.key] = time.monotonic()
                return
            if node.role == "tab" and place.parent:
                await hands.commit()
                if await self._access.choose(place.parent.node, [node]):
                    return
                hands.sent = False
        elif not place.floats and node.role not in MENU_ITEMS | {"combobox"}:
            raise NotActionable("an open menu would take the click; press Escape first", covered=True)
        await hands.click(await hands.point_on(place))

    async def set_checked(self, place: Place, wanted: bool) -> Receipt:
        checked = state_of(place).checked
        if checked is None:
            raise NotActionable("it is not something that can be checked; use `click`", final=True)
        if checked == wanted:
            return Receipt(needless=True)
        if not wanted and place.node.role in ("radio", "menuitemradio"):
            raise NotActionable("a radio button is cleared by checking another", final=True)
        await self.click(place)
        return Receipt()

    async def expand(self, place: Place) -> Receipt:
        node = place.node
        if _is_open(place):
            return Receipt(needless=True)
        if not (node.states & {"expandable", "opens"} or node.role == "combobox"):
            raise NotActionable("it holds nothing to expand; use `click`", final=True)
        popups = self._app.latest.popups
        if place.floats or not await self._act(place, "open"):
            await self._hands.click(await self._hands.point_on(place))
            if node.role in ("cell", "treeitem"):
                await self._screen.press(await self._hands.keyboard_to(place.top), "ArrowRight")
        while time.monotonic() < self._app.deadline:
            survey = await self._app.survey()
            now = survey.by_key.get(node.key)
            if now is None or _is_open(now) or (len(survey.popups) > len(popups) and survey.menu_is_open):
                return Receipt()
            await asyncio.sleep(0.02)
        raise RefrainError(Code.EXPECTATION_FAILED, "It did not open.", "Try `click`.", delivered=Delivered.YES)

    async def fill(self, place: Place, text: str) -> None:
        place = field_in(place)
        if "multiline" not in place.node.states and "\n" in text:
            raise NotActionable("it takes one line, and the text has several", final=True, code=Code.INVALID_INPUT)
        if "\0" in text:
            raise NotActionable("the text holds a NUL character", final=True, code=Code.INVALID_INPUT)
        if "focused" not in place.node.states:
            await self._access.perform(place.node, "focus")  # so that a key that follows goes to this field
        await self._hands.commit()
        if await self._access.set_value(place.node, text):
            return await self._have_taken(place)
        self._hands.sent = False
        if place.node.role == "slider":
            raise NotActionable(f'"{text}" is not a number', final=True, code=Code.INVALID_INPUT)
        return await self.type(place, text, clear=True)

    async def type(self, place: Place, text: str, *, clear: bool) -> None:
        place = field_in(place)
        check_typable(text, lines="multiline" in place.node.states)
        window = await self._hands.focus(place)
        await self._hands.commit()
        if clear:
            await self._screen.press(window, "Control+a")
            await self._screen.press(window, "Backspace")
        elif not await self._access.append(place.node, ""):
            await self._screen.press(window, "Control+End")
        await self._strike(window, text)
        await self._have_taken(place)

    async def press(self, place: Place | None, key: str) -> None:
        hands, give_up = self._hands, time.monotonic() + _CHECKING
        window = await (hands.focus(place) if place and not place.floats else hands.keyboard_to(None))
        # A dialog that checks a value on a timer ignores Enter meanwhile.
        while key == "Enter" and _default_is_disabled(self._app.latest.front) and time.monotonic() < give_up:
            await asyncio.sleep(0.03)
            await self._app.survey()
        await hands.commit()
        await self._screen.press(window, key)

    async def _have_taken(self, field: Place) -> None:
        """A spin button shows any text until it is left. Only then does it clamp and round it, and use the result."""
        if not (field.node.role == "spinbutton" or field.within({"spinbutton"})) or field.within({"row"}):
            return  # a cell's editor would close
        window = await self._hands.keyboard_to(field.top)
        if not await self._access.perform(field.node, "focus"):
            await self._hands.focus(field)
        await self._screen.press(window, "Tab")
        await self._screen.drain(window)
        await self._access.perform(field.node, "focus")

    async def _strike(self, window: Window, text: str) -> None:
        for number, line in enumerate(text.split("\n")):
            if number:
                await self._screen.press(window, "Enter")
            await self._screen.type(window, line)

    async def _act(self, place: Place, move: Literal["press", "open"]) -> bool:
        await self._hands.commit()
        self._hands.sent = await self._access.perform(place.node, move)
        return self._hands.sent

    async def _sprung_back(self, place: Place) -> Place:
        """Keypads are made of toggle buttons that a timer releases. Pressed before that, one only goes up."""
        give_up = self._pressed.pop(place.node.key, 0) + _SPRING_BACK
        while "checked" in place.node.states and time.monotonic() < give_up:
            await asyncio.sleep(0.02)
            place = await self._hands.again(place)
        return place


def field_in(place: Place) -> Place:
    """A combo box takes text through the field that it holds."""
    inner = place.walk() if place.node.role in ("combobox", "spinbutton") else [place]
    fields = [each for each in inner if "editable" in each.node.states or each.node.role == "slider"]
    if not fields:
        read_only = place.node.role == "textbox"
        raise NotActionable("it is read-only" if read_only else "it takes no text", final=not read_only)
    return fields[-1]


def check_typable(text: str, *, lines: bool) -> None:
    """As keys, these would press the default button or move on to another control, unseen by the fence."""
    if re.search(r"[\x00-\x09\x0b-\x1f\x7f]" if lines else r"[\x00-\x1f\x7f]", text):
        reason = "the text holds a line break, a tab or another control character; use `fill`, or `press` for the key"
        raise NotActionable(reason, final=True, code=Code.INVALID_INPUT)


def _default_is_disabled(top: Place | None) -> bool:
    return top is not None and any(each.node.states >= {"default", "disabled"} for each in top.walk())


def _is_open(place: Place) -> bool:
    return "expanded" in place.node.states or (place.node.role in MENU_ITEMS and bool(place.children))
