"""Ends an application as a person would, so that it can save, and says when the job may have been lost all the same.

An application's timers cannot be seen. So this goes by what can: whether it works, what it shows, whether it has put
the job on a disk since its last entry, and what it does when its windows are asked to close.
"""

from __future__ import annotations

import asyncio
import time
from dataclasses import dataclass
from itertools import pairwise

from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.verbs import Trait
from refrain.lexicon import load_lexicon
from refrain.surfaces.desktop.app import BARE_TIMEOUT, App
from refrain.surfaces.desktop.elements import dialog_text, is_dialog, name_of
from refrain.surfaces.desktop.node import TABLES, State, Window
from refrain.surfaces.desktop.private_data import DATA, SETTINGS
from refrain.surfaces.desktop.purpose import Purpose
from refrain.surfaces.desktop.settle import DesktopSettler
from refrain.surfaces.desktop.storage import Moment, Storage
from refrain.surfaces.desktop.tree import Tree
from refrain.surfaces.protocol import Gesture
from refrain.targeting.element import FIELDS

# All in seconds.
_REST, _REST_AFTER_INPUT = 0.25, 2.0  # without work, after which an application is at rest
_REST_TIMEOUT = 3.0  # for one that has been given nothing to save
_TIMER_TIMEOUT = 10.0  # for a save on a timer to begin, and for an application that only never rests
_WORK_TIMEOUT = 30.0  # for one that is plainly at work
_ROUND = 1.0  # between two measurements of its work
_PAUSE = 0.03
_MOSTLY = 0.75  # of a round


@dataclass(frozen=True)
class _Mark:
    """How things stood before the job's last entry, or before its first write if it has entered nothing."""

    moment: Moment
    tree: Tree


class Ending:
    def __init__(self, app: App, settler: DesktopSettler) -> None:
        self._app, self._settler = app, settler
        self._mark: _Mark | None = None
        self._purpose = Purpose()
        self._storage = app.desktop.storage or Storage(app.program, app.desktop.named_files)
        self._first: Moment | None = None  # before the job entered or wrote anything
        self._rested = 0.0  # the seconds of rest that have been seen since the last input

    def note_input(self, gesture: Gesture) -> None:
        edits = gesture.has(Trait.TYPES) or gesture.has(Trait.EDITS)
        self._purpose.note_input(gesture)
        self._rested = 0.0
        if edits or (self._mark is None and gesture.may_write):
            self._mark = _Mark(self._storage.now(), self._app.latest)
            self._first = self._first or self._mark.moment

    def note_reading(self) -> None:
        """A job that has read something has a result even if it saves nothing."""
        self._purpose.note_reading()

    async def await_rest(self, *, has_written: bool) -> None:
        """Waits for a short rest, as before the application is left for a while or ended after a failure."""
        await self._rest(*((_REST_AFTER_INPUT, _TIMER_TIMEOUT) if has_written else (_REST, _REST_TIMEOUT)))

    async def await_saving(self, *, has_written: bool) -> None:
        """Waits until nothing more is to be expected of the application. Raises if it crashes, or stays at work."""
        purpose = self._purpose
        if has_written and not self._app.desktop.is_attached:
            await self._await_end_of_work(expects_a_save=purpose.has_edited or purpose.means_to_change())
        elif has_written or (purpose.has_edited and not purpose.has_read):
            await self._rest(_REST_AFTER_INPUT, _TIMER_TIMEOUT)
        else:
            await self._rest(_REST, _REST_TIMEOUT)
        self._app.check_alive()

    async def quit(self, *, has_written: bool) -> None:
        """Closes the application's windows. Raises if that goes wrong for a job that has nothing to show yet."""
        app = self._app
        if app.desktop.is_attached or not (has_written or self._purpose.has_edited):
            return
        data = app.desktop.private_data if has_written and self._purpose.means_to_change() else None
        is_at_stake = has_written and not self._has_stored()
        if not app.program.exit_info():
            if data:
                data.check_job(DATA, SETTINGS)
            await self._close(is_at_stake=is_at_stake)
        if data:  # many applications store the size of their window as they quit, which is no part of a job
            data.check_job(DATA)
            data.check_entries()
            if self._first and not self._storage.has_changed_since(self._first):
                data.check_job_with_a_file()

    async def _close(self, *, is_at_stake: bool) -> None:
        """Once the job is on a disk, neither a question nor a crash at quitting takes it back."""
        late = _new_dialog(self._settler.settled, await self._look())
        if late and is_at_stake:
            raise self._doubt(f'opened a dialog after the last step: "{late}"', "Look at whether it has saved.")
        names = " ".join([self._app.program.name, *(window.title for window in self._app.latest.own)])
        question = await self._close_windows(_TIMER_TIMEOUT if is_at_stake else _REST_AFTER_INPUT)
        if is_at_stake:
            self._app.check_alive()
        if question and is_at_stake and self._purpose.may_lose_work(question, names):
            what = f'was not seen to save, and asked "{question}" when it was closed'
            raise self._doubt(what, "Record the steps that save, or else its Quit command and the answer to that.")

    async def _rest(self, rest: float, limit: float) -> None:
        began = time.monotonic()
        active_at, was_busy, self._rested = began - self._rested, False, 0.0
        while (now := time.monotonic()) < began + limit and not self._app.program.exit_info():
            is_busy = self._settler.busy()
            if is_busy and was_busy:  # a single moment of work is no more than a blinking caret takes
                active_at = now
            if not is_busy and now >= active_at + rest:
                self._rested = now - active_at
                return
            was_busy = is_busy
            await asyncio.sleep(_PAUSE)

    async def _await_end_of_work(self, *, expects_a_save: bool) -> None:
        began, earlier, is_at_work = time.monotonic() - self._rested, self._app.latest, False
        while not self._app.program.exit_info():
            waited = time.monotonic() - began
            has_rested = self._rested >= _REST_AFTER_INPUT
            is_due = waited >= _TIMER_TIMEOUT or (has_rested and (self._has_stored() or not expects_a_save))
            if is_due and not is_at_work:
                if not await self._looks_busy(earlier, is_calm=self._rested > 0):
                    return
                earlier = self._app.latest
            if waited >= _WORK_TIMEOUT:
                raise self._still_at_work("the last step")
            is_calm, is_at_work = await self._round()
            self._rested = self._rested + _ROUND if is_calm else 0

    async def _round(self) -> tuple[bool, bool]:
        """Watches for a while. Says whether the application was at rest, and whether it did more than animate."""
        program, began = self._app.program, time.monotonic()
        stored, samples = program.bytes_stored(), []
        program.has_computed()  # starts the measurement
        while time.monotonic() < began + _ROUND and not program.exit_info():
            samples.append((self._settler.busy(), program.is_working()))
            await asyncio.sleep(_PAUSE)
        # On a loaded machine an animation always waits for a processor, so that alone counts only until a save is seen.
        is_heavy = sum(works for _, works in samples) > _MOSTLY * len(samples) and not self._has_stored()
        is_at_work = (program.has_computed() or is_heavy) and self._settler.has_rested
        is_at_work |= program.bytes_stored() > stored
        # A single moment of work is no more than a blinking caret takes.
        is_restless = any(first and second for (first, _), (second, _) in pairwise(samples))
        return not (is_restless or is_at_work), is_at_work

    async def _looks_busy(self, earlier: Tree, *, is_calm: bool) -> bool:
        app = self._app
        if app.latest.front and not await app.answers():
            return True
        now, before = await self._look(), self._mark.tree if self._mark else earlier
        if any(State.BUSY in top.node.states for top in now.tops) or _has_new_bar(before, now, is_calm=is_calm):
            return True
        return not (is_calm or self._has_stored()) and _reports_progress(before, earlier, now)

    async def _close_windows(self, patience: float) -> str:
        """Closes them from the front. Returns what the application asks instead of quitting, if it does."""
        app, began = self._app, time.monotonic()
        asked: set[int] = set()
        at_first, give_up = app.latest, began + patience
        known = {window.id for window in at_first.own}
        while not app.program.exit_info():
            tree = await self._look()
            has_closed = bool(asked) and not any(window.id in known for window in tree.own)
            if has_closed:
                tree = await self._with_buttons(at_first, tree)
            if (question := _new_dialog(at_first, tree)) and not (has_closed and _offers_a_new_start(tree, question)):
                await self._ask_to_close(tree.front.window if tree.front else None)  # which cancels it
                return question
            if (window := tree.front.window if tree.front else None) and window.id not in asked:
                asked.add(window.id)
                await self._ask_to_close(window)
                give_up = time.monotonic() + patience
            elif time.monotonic() > give_up:
                if not (await self._round())[1]:
                    break  # it stays without a window, as in a tray, or will not close
                if time.monotonic() > began + _WORK_TIMEOUT:
                    raise self._still_at_work("it was closed")
            await asyncio.sleep(_PAUSE)
        return ""

    async def _with_buttons(self, before: Tree, tree: Tree) -> Tree:
        """A dialog's window may show before its buttons reach the tree, and they tell whether it asks anything."""
        give_up = time.monotonic() + BARE_TIMEOUT
        while _new_dialog(before, tree) and not any(each.node.role == "button" for each in tree.widgets):
            if time.monotonic() > give_up or self._app.program.exit_info():
                break
            await asyncio.sleep(_PAUSE)
            tree = await self._look()
        return tree

    async def _ask_to_close(self, window: Window | None) -> None:
        if window:
            await self._app.screen.ask_to_close(window)

    async def _look(self) -> Tree:
        """Reads the windows, and waits for an application that does not answer because it is saving."""
        app = self._app
        app.deadline = time.monotonic() + _WORK_TIMEOUT
        try:
            return await app.read_tree()
        except RefrainError:
            if app.program.exit_info():
                return app.latest
            raise

    def _has_stored(self) -> bool:
        return self._mark is None or self._storage.has_changed_since(self._mark.moment)

    def _still_at_work(self, since: str) -> RefrainError:
        hint = "Look at whether it has saved. If it needs longer, end the flow with an `expect` for its result."
        return self._doubt(f"was still at work {_WORK_TIMEOUT:g} s after {since}", hint)

    def _doubt(self, what: str, hint: str) -> RefrainError:
        return RefrainError(Code.IN_DOUBT, f"{self._app.program.name} {what}.", hint, delivered=Delivered.UNKNOWN)


def _new_dialog(before: Tree, now: Tree) -> str:
    """Returns the text of a dialog that has opened and waits for an answer. One that shows progress does not."""
    known = {window.id for window in before.own}
    for top in now.windows if now.complete else ():
        roles = {each.node.role for each in top.walk()}
        is_new = top.window is not None and top.window.id not in known
        if is_new and "progressbar" not in roles and (is_dialog(now, top) or (top.window and top.window.transient)):
            return dialog_text(top) or "a question"
    return ""


def _offers_a_new_start(tree: Tree, text: str) -> bool:
    """Some applications follow their last document with a dialog for opening the next, which asks nothing about it."""
    lexicon = load_lexicon()
    if lexicon.find("failure", text):  # its button may only open a log
        return False
    senses = lexicon.meanings.senses
    offered = {sense for each in tree.widgets if each.node.role == "button" for sense in senses(name_of(each))}
    return bool(offered & set(senses("new, open"))) and not offered & set(senses("save, discard"))


def _has_new_bar(before: Tree, now: Tree, *, is_calm: bool) -> bool:
    """A bar that stands still may be a gauge, unless it is in a dialog with nothing to fill in."""
    for bar in now.widgets:
        if bar.node.role == "progressbar" and bar.node.key not in before.by_key and not bar.within(TABLES):
            has_fields = any(each.node.role in FIELDS for each in bar.top.walk())
            if not is_calm or (is_dialog(now, bar.top) and not has_fields):
                return True
    return False


def _reports_progress(before: Tree, earlier: Tree, now: Tree) -> bool:
    """Says whether a bar moves, or a text changes whose words are new since `before`. A clock has no new words."""

    def shown(tree: Tree, key: str) -> str:
        return f"{each.node.name} {each.node.value}" if (each := tree.by_key.get(key)) else ""

    def words(tree: Tree, key: str) -> list[str]:
        return list(filter(str.isalpha, shown(tree, key)))

    moving = (each.node for each in now.widgets if shown(earlier, each.node.key) != shown(now, each.node.key))
    return any(each.role == "progressbar" or words(before, each.key) != words(now, each.key) for each in moving)
