"""Waits for what a step set off, and no longer, and says what that was."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.surfaces.observation import Cause, Dialog, Message, Observation
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.tab import Asking, Gone
from refrain.surfaces.web.tabs import Tabs
from refrain.surfaces.web.traffic import Exchange, Traffic, site_of
from refrain.targeting.element import Page

PATIENCE = 3.0  # seconds for what may never end: a hanging image, a long poll, a spinner that is only decoration
_NOTICE = 0.3  # seconds for the browser to report a request that the page says it has sent
_START_UP_TIMER = 0.05  # a new page's timers up to this long are part of its start; longer ones are its own affair
_MARGIN = 0.002  # seconds
_RESTLESS = 0.5  # seconds after which a page that keeps changing is taken as it is

Pulses = list[tuple[Frame, dict[str, Any]]]


class Watch:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self.traffic = Traffic(tabs)
        self._start = self._last = Observation()
        self._explained = self._begun = True
        self._acting: Frame | None = None

    @property
    def dialog(self) -> Dialog | None:
        dialog = self._tabs.current.dialog
        return Dialog(dialog.type, dialog.message) if dialog else None

    async def begin(self) -> None:
        """Where there is one frame, it begins with the next call to that, which comes before any input to a node."""
        self._begun = False
        if self._tabs.current.dialog:
            self.restart(self._start.said_before)
            return
        self._acting, main = None, self._tabs.main
        if main.is_alone:
            main.first = ("begin", ()), lambda answer: self._begin_with([(main, answer)])
        else:
            await self.have_begun()

    async def have_begun(self) -> None:
        if not self._begun:
            answers: Pulses = []
            self._tabs.main.first = None
            with suppress(Gone, Asking):
                answers = await self._tabs.main.each("begin")
            self._begin_with(answers)

    def _begin_with(self, answers: Pulses) -> None:
        if answers:
            self._explain(answers)
        self.restart(tuple(text for _, answer in answers for text in answer["messages"]))

    def restart(self, said: tuple[str, ...]) -> None:
        tab, self._begun = self._tabs.current, True
        self.traffic.begin(PATIENCE)
        self.traffic.sites = {site_of(tab.page.url), *(self.traffic.sites if tab.dialog else ())}
        self._tabs.alerts.clear()
        self._tabs.downloads.clear()
        tab.popups_due.clear()
        self._start = Observation(
            Page(tab.page.url), tab.page.url, said_before=said, tab=tab.number, tab_before=tab.number
        )
        self._last = self._start

    def acting_in(self, frame: Frame, url: str) -> None:
        self._acting = frame
        self.traffic.sites.add(site_of(url))

    async def settle(self, deadline: float, calm: float, linger: float) -> Observation:
        started = time.monotonic()
        while not self._tabs.current.dialog:
            under_way = len(self._awaited()), len(self._caused())
            awaited, pulses, events = self._must_end(), [], self._tabs.current.events
            if not self._navigating():
                pulses = await self.pulse(barrier=True)
                awaited = self._must_end() or ("" if pulses else "the page to load")
            restless = time.monotonic() - started < _RESTLESS and any(pulse["calm"] < calm for _, pulse in pulses)
            lingering = restless or self._lingering(pulses, linger) or not self._is_explained()
            # An answer that came during the look may not have been handled yet: look once more.
            if not (awaited or lingering or self._awaited()) and under_way == (0, len(self._caused())):
                break
            if time.monotonic() > deadline:
                return replace(self.observation(), unsettled=awaited)
            if (awaited or lingering or self._awaited()) and events == self._tabs.current.events:
                await self._tabs.pause(_soonest(pulses, calm))
        return self.observation()

    async def busy(self, *, scripts_only: bool) -> bool:
        if scripts_only:
            return any(each.type == "script" and each.age < PATIENCE for each in self.traffic.pending())
        if self._navigating() or not (pulses := await self.pulse(barrier=True)):
            return True
        if any(each.age < PATIENCE or self.traffic.is_own_site(each) for each in self.traffic.pending()):
            return True
        return self._lingering(pulses, PATIENCE, start_up=PATIENCE) or any(pulse["spinning"] for _, pulse in pulses)

    def observation(self) -> Observation:
        requests, dialog, tab, page = self.traffic.report(), None, self._last.tab, self._last.page
        arrival = None
        with suppress(RefrainError):  # what was sent matters most when the browser has died
            current = self._tabs.current
            dialog, tab = self.dialog, current.number
            page = page if page.url == current.page.url else Page(current.page.url)
            documents = [
                each for each in self._caused() if each.is_top_document or (each.type == "document" and not each.frame)
            ]
            own = [each for each in documents if not each.frame or each.frame.page is current.page]
            arrival = self.traffic.as_request(own[-1]) if own and not self._tabs.downloads else None
        return replace(
            self._last,
            page=page,
            arrival=arrival,
            requests=requests,
            polling=tuple(sorted(self.traffic.polling)),
            alerts=tuple(self._tabs.alerts),
            dialog=dialog,
            tab=tab,
        )

    def _caused(self) -> list[Exchange]:
        return [
            each for each in self.traffic.log if self.traffic.cause_of(each) not in (Cause.BACKGROUND, Cause.EARLIER)
        ]

    def _awaited(self) -> list[Exchange]:
        """The requests that are worth waiting for, though some may never end."""

        def patience(each: Exchange) -> float:
            wanted = each.cause is Cause.DIRECT and self.traffic.is_own_site(each) and not each.status
            return float("inf") if wanted else PATIENCE

        return [each for each in self.traffic.pending() if each.age < patience(each)]

    def _navigating(self) -> bool:
        tab = self._tabs.current
        asked = [each for each in self.traffic.pending() if each.is_top_document and not each.status]
        return tab.leaving or any(each.frame and each.frame.page is tab.page for each in asked)

    def _must_end(self) -> str:
        """What the step cannot be judged without."""
        for each in self.traffic.pending():
            writes = each.method != "GET" and each.cause is not Cause.ARRIVAL and self.traffic.is_own_site(each)
            if (
                not each.status
                and each.age < time.monotonic() - self.traffic.began + 1
                and (writes or each.is_top_document)
            ):
                return f"an answer to {self.traffic.as_request(each)}"
        if self._navigating():
            return "the page to load"
        due = [since for tab in self._tabs.open() for since in tab.popups_due]
        opening = any(each.type == "document" and not each.frame for each in self.traffic.pending())
        return "a new tab" if any(time.monotonic() - since < 1 or opening for since in due) else ""

    def _lingering(self, pulses: Pulses, linger: float, start_up: float = _START_UP_TIMER) -> bool:
        for frame, pulse in pulses:
            young = pulse["age"] < PATIENCE
            if pulse["state"] != "complete" and young:
                return True
            waiting = pulse["spinning"] or (pulse["hook"] and pulse["hook"]["waiting"])
            if waiting and time.monotonic() - self.traffic.began < PATIENCE:
                return True
            if frame.parent and frame is not self._acting and start_up == _START_UP_TIMER:
                continue
            longest = {"input": linger, "other": min(linger, 1), "load": start_up if young else -1}
            timers = pulse["hook"]["timers"] if pulse["hook"] else []
            recent = young or time.monotonic() - self.traffic.began < PATIENCE + linger
            if recent and any(delay <= longest.get(whose, -1) for delay, whose in timers):
                return True
        return False

    def _is_explained(self) -> bool:
        return self._explained or time.monotonic() - self.traffic.began > _NOTICE

    def _explain(self, answers: Pulses) -> None:
        calls = [call for _, answer in answers if answer["hook"] for call in answer["hook"]["calls"]]
        self._explained = self.traffic.explain(calls)

    async def pulse(self, *, barrier: bool) -> Pulses:
        try:
            pulses = await self._tabs.main.each("pulse", barrier)
        except (Gone, Asking):
            return []
        except RefrainError as error:
            if error.code is Code.TIMEOUT and self._navigating():
                return []  # calls wait behind a navigation
            raise
        self.take(pulses)
        return pulses

    def take(self, pulses: Pulses) -> None:
        """Notes how the frames stand, the top one first."""
        self._explain(pulses)
        top = pulses[0][1]
        moved = [pulse for frame, pulse in pulses[1:] if frame is self._acting and not pulse["began"]]
        self._last = replace(
            self._start,
            page=serde.load(Page, top["page"]),
            navigated=not top["began"],
            cached=top["cached"],
            frame_page=serde.load(Page, moved[0]["page"]) if moved else None,
            messages=tuple(serde.load(Message, each) for _, pulse in pulses for each in pulse["messages"]),
            invalid=tuple(dict.fromkeys(text for _, pulse in pulses for text in pulse["invalid"])),
            submitted=any(pulse["submitted"] for _, pulse in pulses),
            forms=tuple(form for _, pulse in pulses for form in pulse["forms"]),
            changed=any(pulse["changed"] or not pulse["began"] for _, pulse in pulses),
            tab=self._tabs.current.number,
        )


def _soonest(pulses: Pulses, calm: float) -> float:
    """Seconds until a timer has fired, or the page has been calm for long enough. No event tells of either."""
    timers = [delay for _, pulse in pulses if pulse["hook"] for delay, _ in pulse["hook"]["timers"]]
    calming = [calm - pulse["calm"] for _, pulse in pulses if pulse["calm"] < calm]
    return min([*timers, *calming], default=PATIENCE) + _MARGIN
