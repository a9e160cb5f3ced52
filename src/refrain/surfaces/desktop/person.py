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
from refrain.surfaces.desktop import deeds
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Desktop, Input
from refrain.surfaces.desktop.controls import PRESSED
from refrain.surfaces.desktop.elements import heading_of, is_dialog, sighting_of, state_of
from refrain.surfaces.desktop.keys import SOME_CHARACTER, split_chord
from refrain.surfaces.desktop.node import MENU_ITEMS
from refrain.surfaces.desktop.settle import Settling
from refrain.surfaces.desktop.tree import Place, Survey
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
    input: Input
    survey: Survey
    surveyed: float  # when that began
    arrived: float


@dataclass
class _Edit:
    survey: Survey  # from before it began
    place: Place
    value: str
    read_at: float = 0
    keyed_at: float = 0  # when its first key was judged
    touched_at: float = 0  # when its last input came
    late_value: str = ""  # read after the last key, but perhaps after what followed too
    tabs: int = 0  # pressed since it began, less those with Shift
    strayed: Survey | None = None  # from after text that was typed beyond it, in a field that was never seen focused

    def value_by(self, survey: Survey, surveyed: float, newest: Survey) -> str:
        """As it was just before the input that this survey preceded, which may have emptied or closed the field."""
        then, now = (each.by_key.get(self.place.node.key) for each in (survey, newest))
        value = state_of(then).value if then and surveyed > self.read_at else self.value
        if self.read_at > self.touched_at or surveyed > self.touched_at + _HANDLING:
            return value
        return self.late_value or (state_of(now).value if now else "") or value


class Person:
    """`async for deed in person` yields each deed once it is finished, until the application ends."""

    def __init__(self, desktop: Desktop) -> None:
        self._app = App(desktop)  # its own, so that a step under way keeps its deadline and its surveys
        self._settling = Settling(self._app)
        self._seen: tuple[Survey, float] = (self._app.latest, 0)
        self._before = self._app.latest  # the input that is being judged
        self._inputs: deque[_Heard] = deque()
        self._deeds: deque[UserAction] = deque()
        self._turn = asyncio.Lock()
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
    async def watching(cls, desktop: Desktop) -> AsyncIterator[Person]:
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

    def __aiter__(self) -> Person:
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
        async with self._turn:
            with suppress(RefrainError):
                await self._judge_all()
                await self._look()
            await self._finish(*self._seen)
        self._filled.clear()
        self._current, self._outside_at = None, 0  # a command may switch windows, or quit
        taken, self._deeds = list(self._deeds), deque()
        return taken

    def _hear(self, heard: Input) -> None:
        self._heard_at = time.monotonic()
        self._inputs.append(_Heard(heard, *self._seen, self._heard_at))

    async def _look(self) -> Survey:
        began = time.monotonic()
        survey = await self._app.survey()
        if began > self._seen[1]:
            self._seen = survey, began
        return survey

    async def _keep_looking(self) -> None:
        while not self._app.program.ending():
            began = self._seen[1]
            stirred = max(self._app.access.changed_at, self._heard_at) > began
            if stirred or not self._seen[0].complete or time.monotonic() > began + _STALE:
                with suppress(RefrainError):  # it is busy, or has crashed, which the judge reports
                    await self._look()
            await asyncio.sleep(0.01)

    async def _keep_judging(self) -> None:
        try:
            while not (ended := self._app.program.ending()) or self._inputs:
                async with self._turn:
                    await self._judge_all()
                    if self._held and time.monotonic() > self._held[1] + _DOUBLE_CLICK:
                        await self._release()
                await asyncio.sleep(0.005)
            async with self._turn:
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
            self._before = self._down.survey if self._down and heard.input.kind == "up" else heard.survey
            match heard.input.kind:
                case "down":
                    self._down, self._moved_on = heard, True
                case "up":
                    await self._released(heard)
                case "context":
                    await self._context_click(heard)
                case "key" if heard.input.key:
                    await self._note_window(heard, heard.survey.front)
                    await self._key(heard)

    async def _released(self, up: _Heard) -> None:
        down, self._down = self._down, None
        if not (down and (window := down.survey.window_at(down.input.point))):
            self._outside_at = up.arrived
            return None
        await self._note_window(down, next((top for top in down.survey.windows if top.window == window), None))
        survey, url = down.survey, self._app.url
        start, end = survey.place_at(down.input.point), up.survey.place_at(up.input.point)
        if end and end.floats and end.node.role in MENU_ITEMS and not deeds.field_of(end):
            survey, deed = up.survey, deeds.activation(up.survey, end, url)  # also after a slide with the button held
        elif field := deeds.field_of(start):
            return await self._begin_edit(down, field)
        elif survey.menu_is_open and not (start and start.floats):
            return None  # it only shuts the menu
        elif start and start.floats and self._edit and start.node.role not in PRESSED:
            return None  # a suggestion, or an option in a window of its own: the field's value will tell
        else:
            deed = deeds.pointing(survey, down.input.point, up.input.point, url)
        if deed is None:
            return None
        if self._held and self._held[0] == deed:
            self._held = None
            return await self._emit(replace(deed, verb="dblclick"))
        await self._finish(survey, down.surveyed)
        if deed.verb == "click" and not (deed.element and deed.element.role in PRESSED | {"tab"}):
            self._held = deed, time.monotonic()
            return None
        return await self._emit(deed)

    async def _note_window(self, heard: _Heard, top: Place | None) -> None:
        """A window that opens or closes changes the current one by itself. Any other change is a step."""
        self._outside_at, survey = 0, heard.survey
        if top is None or is_dialog(survey, top):
            return
        keys = {each.node.key for each in survey.windows if not is_dialog(survey, each)}
        last, self._current = self._current, (top.node.key, keys)
        if top is not survey.main or (last and last[1] == keys and last[0] != top.node.key):
            await self._finish(survey, heard.surveyed)
            self._deeds.append(UserAction("window", values=(heading_of(top),)))

    async def _context_click(self, heard: _Heard) -> None:
        if place := heard.survey.place_at(heard.input.point):
            await self._finish(heard.survey, heard.surveyed)
            capture = sighting_of(heard.survey, place, self._app.url, reading=False) if place.parent else None
            if place.node.role in ("cell", "option", "treeitem"):
                await self._emit(UserAction("click", capture))  # a right click selects too
            await self._emit(UserAction("press", capture, ("ContextMenu",)))

    async def _key(self, heard: _Heard) -> None:
        chord, survey = heard.input.key, heard.survey
        held, key = split_chord(chord)
        types = (len(key) == 1 or key == "Space") and not set(held) - {"Shift"}
        if "Meta" in held or (key == "Tab" and "Control" not in held and not _takes_lines(survey.focus)):
            self._moved_on = True
            if self._edit and "Meta" not in held and "Alt" not in held:
                self._edit.tabs += -1 if "Shift" in held else 1
            return None  # the window manager's, or a move of the focus: each deed names its own control
        if any(each.floats and each.node.role in MENU_ITEMS and not deeds.field_of(each) for each in survey.places):
            return await self._key_in_menu(heard, key)
        self._menu_keys.clear()
        if "Control" not in held and (combo := await self._list_worked_by(heard, key)):
            await self._begin_edit(heard, combo)
            return await self._note_value()
        # The focus may have moved an instant ago. What goes into a field must never be kept as keys.
        field = self._still_edited(heard)
        now = await self._after_input() if types and not field else survey
        field = field or self._typed_into(survey, now)
        if field and (types or _edits(field, held, key)):
            await self._begin_edit(heard, survey.by_key.get(field.node.key, field))
            if types and self._edit and self._edit.tabs:
                if (focus := deeds.field_of(now.focus)) and focus.node.key == field.node.key:
                    self._edit.tabs = 0  # the field took them, as for a completion
                else:
                    self._edit.strayed = now
            return await self._note_value()
        await self._finish(survey, heard.surveyed)
        is_no_text = key != SOME_CHARACTER and now.has_tree and not (_has_fields(now) or _has_fields(survey))
        if types and key != "Space" and not is_no_text:
            if not (self._last and self._last.verb == "lost"):
                await self._emit(UserAction("lost", values=("text was typed where it cannot be read back",)))
        elif key in ("Space", "Enter") and not held and survey.focus and survey.focus.node.role in PRESSED:
            is_default = key == "Enter" and survey.focus.node.role != "button"
            deed = (
                UserAction("press", values=(chord,))
                if is_default
                else deeds.activation(survey, survey.focus, self._app.url)
            )
            await self._emit(deed)
        elif (held == ["Alt"] or key == "F10") and (await self._after_input(0.15)).menu_is_open:
            self._menu_keys, self._menu_key_at = [chord], heard.arrived
        else:
            capture = sighting_of(survey, field, self._app.url, reading=False) if field and key == "Enter" else None
            await self._emit(UserAction("press", capture, (chord,)))
        return None

    async def _key_in_menu(self, heard: _Heard, key: str) -> None:
        item = deeds.highlighted(heard.survey) if heard.surveyed > self._menu_key_at else None
        if key in ("Enter", "Space") and item and (deed := deeds.activation(heard.survey, item, self._app.url)):
            self._menu_keys.clear()
            await self._finish(heard.survey, heard.surveyed)
            return await self._emit(deed)
        self._menu_keys.append(heard.input.key)
        self._menu_key_at = heard.arrived
        may_choose = len(key) == 1 or key in ("Enter", "Space")  # an item's own letter, or one that was not seen
        if may_choose and not (await self._after_input(0.15)).menu_is_open:
            keys, self._menu_keys = self._menu_keys, []
            await self._finish(heard.survey, heard.surveyed)
            if len(keys) == 1:
                return await self._emit(UserAction("lost", values=("a menu item was chosen by a key, unseen",)))
            for each in keys:
                await self._emit(UserAction("press", values=(each,)))
        return None

    async def _list_worked_by(self, heard: _Heard, key: str) -> Place | None:
        """The combo box that a key moved in, opened or shut. GTK does not say that one has the focus."""
        survey, edit, moves = heard.survey, self._edit, key.startswith(_MOVES_IN_LIST)
        if not (moves or key in ("Enter", "Space", "Escape")) or not (combos := deeds.pick_lists(survey)):
            return None
        if dropped := next(filter(deeds.is_dropped_down, combos), None):
            return dropped
        if key == "Escape":
            return None
        if edit and edit.keyed_at and not self._moved_on and (same := survey.by_key.get(edit.place.node.key)) in combos:
            is_stale = heard.surveyed < edit.keyed_at and survey.focus is not same
            return same if survey.focus is None or is_stale else None
        if survey.focus and not self._moved_on and not (edit and edit.tabs):
            return None
        now = await self._after_input(0.05)
        worked = [
            combo
            for combo in combos
            if deeds.is_dropped_down(now.by_key.get(combo.node.key))
            or (moves and not (survey.focus and now.focus) and deeds.has_changed(combo, now))
        ]
        return worked[0] if len(worked) == 1 else None

    def _typed_into(self, survey: Survey, now: Survey) -> Place | None:
        """The field with the focus, unless a Tab that is yet to be judged has moved that on."""
        was = deeds.field_of(survey.focus)
        if any(each.input.key.endswith("Tab") for each in self._inputs):
            if self._edit and self._edit.tabs:
                return self._edit.place  # its Tabs say which fields to look at
            if was and deeds.has_changed(was, now):
                return was
        return deeds.field_of(now.focus) or was

    def _still_edited(self, heard: _Heard) -> Place | None:
        """The field that took the last key, unless the focus may have moved since."""
        edit, focus = self._edit, heard.survey.focus
        if not (edit and edit.keyed_at) or self._moved_on or edit.tabs:
            return None
        stays = heard.surveyed < edit.keyed_at or (focus is not None and focus.node.key == edit.place.node.key)
        return edit.place if stays else None

    async def _begin_edit(self, heard: _Heard, field: Place) -> None:
        if not (self._edit and self._edit.place.node.key == field.node.key):
            if heard.input.kind == "key":
                await self._after_input()
            await self._finish(heard.survey, heard.surveyed, reached=field if heard.input.kind == "key" else None)
            survey = heard.survey if field.node.key in heard.survey.by_key else self._seen[0]
            self._edit = _Edit(survey, field, state_of(field).value)
        self._edit.touched_at, self._edit.late_value = heard.arrived, ""

    async def _note_value(self) -> None:
        """Read straight after the key, since the next may be an Enter that takes the field away."""
        edit = self._edit
        assert edit
        edit.keyed_at, self._moved_on = edit.keyed_at or time.monotonic(), False
        if edit.place.node.role == "combobox" or (self._inputs and len(self._inputs[0].input.key) == 1):
            return
        with suppress(RefrainError):
            async with self._app.bounded():
                if window := edit.place.top.window:
                    await self._app.screen.drain(window)
                began = time.monotonic()
                node = await self._app.access.read(edit.place.node)
            if node and self._inputs:
                edit.late_value = node.value
            elif node:
                edit.value, edit.read_at = node.value, began

    async def _after_input(self, wait: float = 0) -> Survey:
        with suppress(RefrainError):
            if (front := self._seen[0].front) and front.window:
                async with self._app.bounded():
                    await self._app.screen.drain(front.window)
            give_up = time.monotonic() + 10 * wait
            await asyncio.sleep(wait)
            while self._app.program.is_working() and time.monotonic() < give_up:
                await asyncio.sleep(0.02)
            return await self._look()
        return self._seen[0]

    async def _finish(self, survey: Survey, surveyed: float, reached: Place | None = None) -> None:
        """Ends what is under way, as it stood in this survey. `reached` is the field that the keys now go to."""
        await self._release()
        edit, self._edit = self._edit, None
        if edit is None:
            return
        key, is_password = edit.place.node.key, "password" in edit.place.node.states
        value = edit.value_by(survey, surveyed, self._seen[0])
        # A password may have been replaced by another of the same length.
        changed = value != state_of(edit.place).value or (edit.keyed_at and value and is_password)
        if changed and self._filled.get(key) != value:
            self._filled[key], self._last = value, deeds.edit(edit.survey, edit.place, value, self._app.url)
            self._deeds.append(self._last)
        if edit.tabs and (edit.strayed or reached):
            self._note_passed(edit, reached)

    def _note_passed(self, edit: _Edit, reached: Place | None) -> None:
        """The fields that a quick typist filled, and left by Tab, between two surveys."""
        now = self._seen[0] if reached or not edit.strayed else edit.strayed
        changed = deeds.changed_near(edit.survey, now, edit.place, edit.tabs)
        if edit.strayed and not changed:
            self._deeds.append(UserAction("lost", values=("text was typed too quickly to tell into what",)))
        for field in changed:
            if reached and field.node.key == reached.node.key:
                break
            self._filled[field.node.key] = value = state_of(now.by_key[field.node.key]).value
            self._deeds.append(deeds.edit(edit.survey, field, value, self._app.url))

    async def _release(self) -> None:
        held, self._held = self._held, None
        await self._emit(held[0] if held else None)

    async def _emit(self, deed: UserAction | None) -> None:
        """With its effects, unless the person has gone on too quickly for them to be told from the next deed's."""
        if deed is None:
            return
        self._filled.clear()
        self._settling.begin(self._before)
        self._settling.delivered()
        settling = asyncio.create_task(self._settling.settle(time.monotonic() + 3, 0.04))
        try:
            while not (settling.done() or self._inputs):
                await asyncio.wait([settling], timeout=0.005)
            observation = settling.result() if settling.done() and not settling.exception() else None
        finally:
            settling.cancel()
        self._last = replace(deed, observation=observation)
        self._deeds.append(self._last)


def _takes_lines(place: Place | None) -> bool:
    return place is not None and place.node.states >= {"multiline", "editable"}


def _has_fields(survey: Survey) -> bool:
    return any("editable" in place.node.states for place in survey.places)


def _edits(field: Place, held: list[str], key: str) -> bool:
    if key in ("Enter", "Tab"):
        return "Control" not in held and (_takes_lines(field) or any(each.floats for each in field.walk()))
    return "Alt" not in held and (key in _EDITING_SHORTCUTS or key.startswith(_MOVES_IN_TEXT))
