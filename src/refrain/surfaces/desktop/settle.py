"""Waits until the application has finished reacting to a step, and describes the result as an Observation."""

from __future__ import annotations

import asyncio
import time
from collections import Counter

from refrain.lexicon.text import squeeze
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import (
    MESSAGES,
    dialog_text,
    heading_of,
    is_dialog,
    is_listed,
    name_of,
    nearby_label,
    page_of,
    text_of,
)
from refrain.surfaces.desktop.named_files import DialogFiles
from refrain.surfaces.desktop.node import CHOOSERS, TABLES, State
from refrain.surfaces.desktop.tree import Tree, Widget
from refrain.surfaces.observation import Message, Observation
from refrain.targeting.element import CONTROLS, FIELDS

_CALM = 0.03  # seconds without an event; toolkits draw and lay out on a 60 Hz clock
_UNSEEN_TIMERS = 3  # times the calm that is asked for, since an application's pending timers cannot be seen
_TIMEOUT = 3.0  # for an application that is never at rest, or stays on with no window
_BOX_LINES = 3
_RECENT = 0.15


class DesktopSettler:
    def __init__(self, app: App) -> None:
        self._app, self.before = app, app.latest
        self._numbers: dict[int, int] = {}  # by window
        self._pending = False  # something was delivered and has not been waited for
        self.settled = app.latest  # as the last step left it
        self.has_rested = False  # so it is not one that always works
        self._dialog_files = DialogFiles((), app.desktop.named_files)  # as the step began

    def begin(self, before: Tree) -> None:
        self.before = before
        self._dialog_files = DialogFiles(_texts_in_dialogs(before), self._app.desktop.named_files)
        self.number_of(self.before)

    def delivered(self) -> None:
        self._pending = True
        self._app.invalidate()

    def busy(self) -> bool:
        app = self._app
        if app.program.exit_info():
            return False
        is_changing = time.monotonic() - app.access.changed_at < _RECENT or app.program.is_working()
        return is_changing or not app.latest.complete or any(State.BUSY in top.node.states for top in app.latest.tops)

    async def settle(self, deadline: float, calm: float) -> Observation:
        pending, self._pending = self._pending, False
        if pending:
            await self._await_rest(min(deadline, time.monotonic() + _TIMEOUT), max(calm * _UNSEEN_TIMERS, _CALM))
        else:
            await self._app.read_tree()
        give_up = time.monotonic() + _TIMEOUT
        # With its last window gone it is about to exit, or to show another.
        while pending and not (self._app.latest.windows or self._app.program.exit_info()):
            give_up = time.monotonic() + _TIMEOUT if self._app.program.is_working() else give_up
            if time.monotonic() > min(give_up, deadline):
                break
            await asyncio.sleep(0.01)
            await self._app.read_tree()
        self._app.check_alive()
        self.settled = self._app.latest
        return self.observation()

    def observation(self) -> Observation:
        now, url = self._app.latest, self._app.url
        said_before = tuple(message.text for message in _messages(self.before, ()))
        remarks = _remarks(self.before, now)
        boxes = [text for text in _message_boxes(now) if text not in _message_boxes(self.before)]
        marked = _messages(now, said_before)
        unmarked = (Message(text, "text", fresh=True) for text in boxes if all(each.text != text for each in marked))
        return Observation(
            page=page_of(now, url),
            url_before=url,
            messages=(*marked, *unmarked, *remarks),
            said_before=said_before,
            changed=[top.node for top in now.tops] != [top.node for top in self.before.tops],
            modals=tuple(text for text in _dialogs(now) if text not in _dialogs(self.before)),
            notices=(*boxes, *(each.text for each in remarks)),
            flagged=tuple(label for key, label in _invalid(now).items() if key not in _invalid(self.before)),
            closed_dialogs=tuple(title for title in _dialog_titles(self.before) if title not in _dialog_titles(now)),
            moved_focus=only_moved_focus(self.before, now),
            saved_file=self._dialog_files.was_written(),
            watched=True,
            exited=self._app.exited,
            tab_before=self.number_of(self.before),
            tab=self.number_of(now) if now.main else self.number_of(self.before),
        )

    def numbers(self, tree: Tree) -> dict[int, int]:
        """Numbers windows from 1 as they appear.

        Dialogs get no number, so an occasional one shifts no other window's.
        """
        plain = [top for top in tree.windows if top is tree.main or not is_dialog(tree, top)]
        for top in reversed(plain) if tree.complete else ():
            if top.window:
                self._numbers.setdefault(top.window.id, len(self._numbers) + 1)
        return self._numbers

    def number_of(self, tree: Tree) -> int:
        return self.numbers(tree).get(tree.main.window.id, 1) if tree.main and tree.main.window else 1

    async def _await_rest(self, give_up: float, calm: float) -> None:
        """Waits until the application has handled its input, is idle, and has reported no change for `calm` seconds."""
        app = self._app
        while True:
            if front := next((window for window in app.latest.own if not window.popup), None):
                async with app.time_limit(awaited="its input to be handled"):
                    await app.screen.drain(front)
            idle = await self._stays_idle(calm) and app.access.changed_at < time.monotonic() - calm
            self.has_rested |= idle
            over = app.program.exit_info() or time.monotonic() > give_up
            began = time.monotonic()
            if (idle or over) and (((await app.read_tree()).complete and app.access.changed_at < began) or over):
                return

    async def _stays_idle(self, calm: float) -> bool:
        idle = True
        for _ in range(3):
            await asyncio.sleep(calm / 3)
            idle = idle and not self._app.program.is_working()
        return idle


def only_moved_focus(before: Tree, now: Tree) -> bool:
    """A button that has taken the focus does not count, since its access key may also have pressed it."""

    def content(tree: Tree) -> list[tuple[str, str, str, bool]]:
        nodes = (each.node for top in tree.windows for each in top.walk() if not each.in_popup)
        return [(each.role, each.name, each.value, State.CHECKED in each.states) for each in nodes]

    focus, old_focus = now.focus, before.focus
    is_new = focus is not None and (old_focus is None or old_focus.node.key != focus.node.key)
    is_passive = focus is not None and focus.node.role in FIELDS | TABLES | {"cell", "option", "treeitem", "tab"}
    has_moved = (is_new and is_passive and not before.menu_is_open) or (now.menu_is_open and not before.menu_is_open)
    return has_moved and content(now) == content(before)


def _invalid(tree: Tree) -> dict[str, str]:
    """Returns the label of each field that is marked as invalid, by its key."""
    marked = (each for each in tree.widgets if State.INVALID in each.node.states)
    return {each.node.key: name_of(each) or nearby_label(each)[0] or each.node.role for each in marked}


def _dialogs(tree: Tree) -> list[str]:
    return [dialog_text(top) for top in tree.windows if top is not tree.main and is_dialog(tree, top)]


def _dialog_titles(tree: Tree) -> list[str]:
    return [heading_of(top) for top in tree.windows if is_dialog(tree, top)]


def _texts_in_dialogs(tree: Tree) -> list[str]:
    fields = (each.node for top in tree.windows if is_dialog(tree, top) for each in top.walk())
    return [each.value for each in fields if each.role == "textbox" and State.MULTILINE not in each.states]


def _message_boxes(tree: Tree) -> list[str]:
    """Goes by what a dialog holds, a few lines and one button, since not every toolkit gives such a box a role."""

    def is_one(top: Widget) -> bool:
        roles = Counter(each.node.role for each in top.walk() if each is not top and is_listed(each))
        has_only_words = not roles.keys() & (CONTROLS - {"button"} | TABLES | {"progressbar"})
        return has_only_words and roles["button"] == 1 and 0 < roles["text"] <= _BOX_LINES

    return [dialog_text(top) for top in tree.windows if top is not tree.main and is_dialog(tree, top) and is_one(top)]


def _remarks(before: Tree, now: Tree) -> list[Message]:
    """A dialog that stays open may answer in a plain label, as in "Search key not found". A new page is no answer."""
    remarks = []
    for top in now.windows:
        if is_dialog(now, top) and (earlier := before.by_key.get(top.node.key)):
            known = {(each.node.role, each.node.name) for each in earlier.walk()}
            new = [each for each in top.walk() if is_listed(each) and (each.node.role, each.node.name) not in known]
            texts = [each for each in new if each.node.role != "img"]
            if len(texts) == 1 and texts[0].node.role == "text" and not texts[0].within(TABLES | CHOOSERS):
                remarks.append(Message(name_of(texts[0]), "", fresh=True))
    return remarks


def _messages(tree: Tree, said_before: tuple[str, ...]) -> list[Message]:
    messages = []
    for widget in tree.widgets:
        if widget.node.role in MESSAGES:
            text, tone = squeeze(text_of(widget)), "alert" if widget.node.role == "alert" else ""
        elif widget.node.role == "alertdialog":
            # With a choice of buttons it asks, as in "Replace it?", and does not complain.
            asks = sum(each.node.role == "button" for each in widget.walk()) > 1
            text, tone = dialog_text(widget), "" if asks else "alert"
        else:
            continue
        messages += [Message(text, tone, live=True, fresh=text not in said_before)] if text else []
    return messages
