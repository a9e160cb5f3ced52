"""Waits for what a step set off, and words it as Effects."""

from __future__ import annotations

import asyncio
import time

from refrain.lexicon.text import squeeze
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import MESSAGES, is_dialog, page_of, said_in, text_of
from refrain.surfaces.desktop.tree import Survey
from refrain.surfaces.observation import Message, Observation

_CALM = 0.03  # seconds without an event; toolkits draw and lay out on a 60 Hz clock
_UNSEEN_TIMERS = 3  # whoever asks for calm wants all effects, and here no pending timer can be seen
_PATIENCE = 3.0  # for an application that is never at rest, or stays on with no window
_RECENT = 0.15


class Settling:
    def __init__(self, app: App) -> None:
        self._app, self.before = app, app.latest
        self._numbers: dict[int, int] = {}  # by window
        self._pending = False  # something was delivered and has not been waited for

    def begin(self, before: Survey) -> None:
        self.before = before
        self.number_of(self.before)

    def delivered(self) -> None:
        self._pending = True
        self._app.disturb()

    def busy(self) -> bool:
        app = self._app
        if app.program.ending():
            return False
        stirring = time.monotonic() - app.access.changed_at < _RECENT or app.program.is_working()
        return stirring or not app.latest.complete or any("busy" in top.node.states for top in app.latest.tops)

    async def settle(self, deadline: float, calm: float) -> Observation:
        pending, self._pending = self._pending, False
        if pending:
            await self._rest(min(deadline, time.monotonic() + _PATIENCE), max(calm * _UNSEEN_TIMERS, _CALM))
        else:
            await self._app.survey()
        give_up = time.monotonic() + _PATIENCE
        # With its last window gone it is about to exit, or to show another.
        while pending and not (self._app.latest.windows or self._app.program.ending()):
            give_up = time.monotonic() + _PATIENCE if self._app.program.is_working() else give_up
            if time.monotonic() > min(give_up, deadline):
                break
            await asyncio.sleep(0.01)
            await self._app.survey()
        self._app.check_alive()
        return self.observation()

    def observation(self) -> Observation:
        now, url = self._app.latest, self._app.url
        said_before = tuple(message.text for message in _messages(self.before, ()))
        return Observation(
            page=page_of(now, url),
            url_before=url,
            messages=tuple(_messages(now, said_before)),
            said_before=said_before,
            changed=[top.node for top in now.tops] != [top.node for top in self.before.tops],
            exited=self._app.exited,
            tab_before=self.number_of(self.before),
            tab=self.number_of(now) if now.main else self.number_of(self.before),
        )

    def numbers(self, survey: Survey) -> dict[int, int]:
        """Windows count from 1 as they appear. Dialogs do not count, so one that shows only sometimes shifts none."""
        plain = [top for top in survey.windows if top is survey.main or not is_dialog(survey, top)]
        for top in reversed(plain) if survey.complete else ():
            if top.window:
                self._numbers.setdefault(top.window.id, len(self._numbers) + 1)
        return self._numbers

    def number_of(self, survey: Survey) -> int:
        return self.numbers(survey).get(survey.main.window.id, 1) if survey.main and survey.main.window else 1

    async def _rest(self, give_up: float, calm: float) -> None:
        """Until it has handled its input, told of no change for `calm`, and is not computing."""
        app = self._app
        while True:
            if front := next((window for window in app.latest.own if not window.popup), None):
                async with app.bounded():
                    await app.screen.drain(front)
            idle = await self._stays_idle(calm) and app.access.changed_at < time.monotonic() - calm
            over = app.program.ending() or time.monotonic() > give_up
            began = time.monotonic()
            if (idle or over) and (((await app.survey()).complete and app.access.changed_at < began) or over):
                return

    async def _stays_idle(self, calm: float) -> bool:
        idle = True
        for _ in range(3):
            await asyncio.sleep(calm / 3)
            idle = idle and not self._app.program.is_working()
        return idle


def _messages(survey: Survey, said_before: tuple[str, ...]) -> list[Message]:
    messages = []
    for place in survey.places:
        if place.node.role in MESSAGES:
            text, tone = squeeze(text_of(place)), "alert" if place.node.role == "alert" else ""
        elif place.node.role == "alertdialog":
            # With a choice of buttons it asks, as in "Replace it?", and does not complain.
            asks = sum(each.node.role == "button" for each in place.walk()) > 1
            text, tone = said_in(place), "" if asks else "alert"
        else:
            continue
        messages += [Message(text, tone, live=True, fresh=text not in said_before)] if text else []
    return messages
