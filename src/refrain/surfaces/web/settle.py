"""Waits until what a step set off has finished, and no longer, and reports it as an Observation."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from typing import Any

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.surfaces.observation import MESSAGE, Cause, Dialog, Message, Observation
from refrain.surfaces.protocol import Edit, Pickup
from refrain.surfaces.web import pickup
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.sites import host_of
from refrain.surfaces.web.tab import DialogOpened, PageGone
from refrain.surfaces.web.tabs import Tabs
from refrain.surfaces.web.tracked import TrackedRequest
from refrain.surfaces.web.traffic import Traffic
from refrain.targeting.element import Page

LINGER_TIMEOUT = 3.0  # seconds for what may never end: a hanging image, a long poll, a spinner that is only decoration
_REPORT_TIMEOUT = 0.3  # seconds for the browser to report a request that the page says it has sent
_START_UP_TIMER = 0.05  # a new page's timers up to this long are part of its start; longer ones are not awaited
_START_TIMEOUT = 30.0  # seconds at most for an application to start, where the step's time-out allows as much
_BLANK_TIMEOUT = 1.0  # seconds without a sign of life after which a blank page is taken to be just that
_LONGEST_PAUSE = 0.25  # seconds between looks at a page that is loading, or waiting for an answer
_MARGIN = 0.002  # seconds
_CALM_TIMEOUT = 0.5  # seconds after which a page that keeps changing is taken as it is

Statuses = list[tuple[Frame, dict[str, Any]]]  # each frame with its answer to `pageStatus` in js/status.js


class PageObserver:
    def __init__(self, tabs: Tabs) -> None:
        self._tabs = tabs
        self.traffic = Traffic(tabs)
        self._start = self._last = Observation()
        self._explained = self._begun = True
        self._acting: Frame | None = None
        self._edit: Edit | None = None  # what the step does to a control
        self._statuses: dict[Frame, dict[str, Any]] = {}  # at the last look
        self._opening: Statuses = []  # the last look, while an address has brought a page that is not ready
        # Each frame's `stateOfForms` in js/status.js, as the step began and at the last look.
        self._before: list[dict[str, Any]] = []
        self._states: list[dict[str, Any]] = []

    @property
    def dialog(self) -> Dialog | None:
        dialog = self._tabs.current.dialog
        return Dialog(dialog.type, dialog.message) if dialog else None

    async def begin(self, edit: Edit | None = None) -> None:
        """Starts a step. A page with one frame is told along with the next call, which precedes input to an element."""
        self._begun, self._edit, self._statuses = False, edit, {}
        if self._tabs.current.dialog:
            self.restart(self._start.said_before)
            return
        self._acting, top_frame = None, self._tabs.top_frame
        if top_frame.is_untouched and self._tabs.running.executable:  # an attached browser's tab may hold anything
            with suppress(PageGone, DialogOpened):
                await top_frame.tab.session()  # or its first events would be missed
            self._begin_with([])
        elif top_frame.is_only_frame:
            top_frame.first = ("begin", ()), lambda answer: self._begin_with([(top_frame, answer)])
        else:
            await self.ensure_begun()

    async def ensure_begun(self) -> None:
        if not self._begun:
            answers: Statuses = []
            self._tabs.top_frame.first = None
            with suppress(PageGone, DialogOpened):
                answers = await self._tabs.top_frame.each("begin")
            self._begin_with(answers)

    def _begin_with(self, answers: Statuses) -> None:
        if answers:
            self._explain(answers)
        self._states = [answer["state_of_forms"] for _, answer in answers]
        self.restart(tuple(text for _, answer in answers for text in answer["messages"]))

    def restart(self, said: tuple[str, ...]) -> None:
        """Forgets the last step's effects. `said` are the messages that already show."""
        tab, self._begun, self._before = self._tabs.current, True, self._states
        self._opening = []
        self.traffic.begin(LINGER_TIMEOUT)
        self.traffic.own_hosts = {host_of(tab.page.url), *(self.traffic.own_hosts if tab.dialog else ())}
        self._tabs.alerts.clear()
        self._tabs.downloads.clear()
        tab.popups_due.clear()
        self._start = Observation(
            Page(tab.page.url), tab.page.url, said_before=said, tab=tab.number, tab_before=tab.number, watched=True
        )
        self._last = self._start

    def acting_in(self, frame: Frame, url: str) -> None:
        self._acting = frame
        self.traffic.own_hosts.add(host_of(url))

    async def settle(self, deadline: float, calm: float, linger: float, *, motion: bool = False) -> Observation:
        observation = await self._settled(deadline, calm, linger, motion=motion)
        self._note_edit()
        return observation

    async def await_pickup(self, *, debounces: bool) -> Pickup:
        top, outcome = self._tabs.top_frame, Pickup.NOT_DUE
        edited = [frame for frame in top.subtree() if frame.edited_at]
        if not self.dialog and await pickup.wait(edited, debounces=debounces):
            await self._settled(time.monotonic() + LINGER_TIMEOUT, 0, 1, motion=False)
            stayed = all(frame in self._statuses and self._statuses[frame]["began"] for frame in edited)
            outcome = Pickup.AWAITED if stayed and not self._navigating() else Pickup.PAGE_LEFT
        for frame in edited:
            if debounces or not frame.typing_steps:
                pickup.forget_edits(frame)
        return outcome

    def _note_edit(self) -> None:
        """A click may edit too, as on a stepper. One that sends a form and empties it leaves nothing to pick up."""
        for frame, status in self._statuses.items():
            if not status["began"]:  # it shows another document
                pickup.forget_edits(frame)
        is_changed = any(status["edited"] for status in self._statuses.values())
        edit = self._edit or (
            Edit.OTHER if is_changed and all(each.method == "GET" for each in self._caused()) else None
        )
        frames = self._acting.ancestry() if self._acting else self._statuses
        own = {frame: status for frame, status in self._statuses.items() if frame in frames}
        if edit and all(status["began"] for status in own.values()):
            pickup.note_edit(own, edit)

    async def _settled(self, deadline: float, calm: float, linger: float, *, motion: bool) -> Observation:
        started = time.monotonic()
        while not self._tabs.current.dialog:
            under_way = len(self._awaited()), len(self._caused())
            awaited, statuses, events = self._blocking_reason(), [], self._tabs.current.events
            if not self._navigating():
                statuses = await self.poll(barrier=True)
                awaited = self._blocking_reason() or ("" if statuses else "the page to load")
            restless = time.monotonic() - started < _CALM_TIMEOUT and any(
                status["calm"] < calm for _, status in statuses
            )
            lingering = restless or self._lingering(statuses, linger) or not self._is_explained()
            lingering = lingering or self._is_starting(statuses)
            lingering = lingering or self.traffic.is_being_answered() or (motion and self._is_moving(statuses))
            # An answer that came during the look may not have been handled yet: look once more.
            if not (awaited or lingering or self._awaited()) and under_way == (0, len(self._caused())):
                break
            if time.monotonic() > deadline:
                return replace(self.observation(), unsettled=awaited)
            if statuses and self._cannot_be_over(statuses):
                await self._leave_alone(statuses, deadline)
            elif (awaited or lingering or self._awaited()) and events == self._tabs.current.events:
                await self._tabs.pause(_next_change_in(statuses, calm))
        return self.observation()

    def _cannot_be_over(self, statuses: Statuses) -> bool:
        """Says whether the step is waiting for something whose end the browser will report."""
        is_loading = self._tabs.current.is_loading and statuses[0][1]["state"] != "complete"
        return is_loading or any(map(self._needs_its_answer, self.traffic.pending()))

    async def _leave_alone(self, statuses: Statuses, deadline: float) -> None:
        """Until then, a look at every event would only take time from the page."""
        tab, until = self._tabs.current, min(deadline, time.monotonic() + _LONGEST_PAUSE)
        while self._cannot_be_over(statuses) and tab is self._tabs.current and not tab.dialog:
            if time.monotonic() > until:
                return
            await self._tabs.pause()

    async def busy(self, *, scripts_only: bool) -> bool:
        if scripts_only:
            return any(each.type == "script" and each.age < LINGER_TIMEOUT for each in self.traffic.pending())
        if self._navigating() or self.traffic.is_being_answered() or not (statuses := await self.poll(barrier=True)):
            return True
        if any(each.age < LINGER_TIMEOUT or self.traffic.is_own_site(each) for each in self.traffic.pending()):
            return True
        is_spinning = any(status["spinning"] for _, status in statuses) or self._is_starting(statuses)
        return is_spinning or self._lingering(statuses, LINGER_TIMEOUT, start_up=LINGER_TIMEOUT)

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

    def _caused(self) -> list[TrackedRequest]:
        return [
            each for each in self.traffic.log if self.traffic.cause_of(each) not in (Cause.BACKGROUND, Cause.EARLIER)
        ]

    def _awaited(self) -> list[TrackedRequest]:
        """Gives the requests that are worth waiting for, though some may never end."""
        return [each for each in self.traffic.pending() if each.age < LINGER_TIMEOUT or self._needs_its_answer(each)]

    def _needs_its_answer(self, each: TrackedRequest) -> bool:
        return each.cause is Cause.DIRECT and self.traffic.is_own_site(each) and not each.status

    def _navigating(self) -> bool:
        tab = self._tabs.current
        asked = [each for each in self.traffic.pending() if each.is_top_document and not each.status]
        return tab.leaving or any(each.frame and each.frame.page is tab.page for each in asked)

    def _blocking_reason(self) -> str:
        """Names what the step cannot be judged without, or gives ""."""
        for each in self.traffic.pending():
            is_a_page = each.is_top_document or (each.type == "document" and each.method != "GET")
            if is_a_page and not each.status and each.age < time.monotonic() - self.traffic.began + 1:
                return f"an answer to {self.traffic.as_request(each)}"
        if self._navigating():
            return "the page to load"
        due = [until for tab in self._tabs.open() for until in tab.popups_due]
        opening = any(each.type == "document" and not each.frame for each in self.traffic.pending())
        return "a new tab" if any(time.monotonic() < until or opening for until in due) else ""

    def _lingering(self, statuses: Statuses, linger: float, start_up: float = _START_UP_TIMER) -> bool:
        """Says whether a frame is still loading, shows a spinner, or has a timer that is worth waiting for."""
        for frame, status in statuses:
            young = status["age"] < LINGER_TIMEOUT
            if status["state"] != "complete" and young:
                return True
            waiting = status["spinning"] or (status["hook"] and status["hook"]["waiting"])
            if waiting and time.monotonic() - self.traffic.began < LINGER_TIMEOUT:
                return True
            if frame.parent and frame is not self._acting and start_up == _START_UP_TIMER:
                continue
            longest = {"input": linger, "other": min(linger, 1), "load": start_up if young else -1}
            timers = status["hook"]["timers"] if status["hook"] else []
            recent = young or time.monotonic() - self.traffic.began < LINGER_TIMEOUT + linger
            if recent and any(delay <= longest.get(whose, -1) for delay, whose in timers):
                return True
        return False

    def _is_starting(self, statuses: Statuses) -> bool:
        """Says whether the page cannot be used yet, and may still come. js/readiness.js says how it looks."""
        waited = time.monotonic() - self.traffic.began
        if not statuses or not (unready := statuses[0][1]["unready"]) or waited > _START_TIMEOUT:
            return False
        if unready["speaks"] and self._acting:  # a page may give a click's answer for a moment, and then move on
            return False
        top, look = statuses[0][1], unready["look"]
        if look == "splash" or any(self.traffic.is_own_site(each) for each in self.traffic.pending()):
            return True
        is_told = any(each.method == MESSAGE for each in self._caused())
        is_filled_in_later = look == "blank" or (look == "shell" and is_told)
        if is_filled_in_later and (unready["spins"] or min(top["calm"], unready["age"]) < _BLANK_TIMEOUT):
            return True
        timers = top["hook"]["timers"] if top["hook"] else []
        is_due = any(delay <= LINGER_TIMEOUT and whose != "old" for delay, whose in timers)
        is_asking = not self._explained  # for something that the browser has yet to report
        return (is_due or is_told or is_asking) and min(waited, unready["age"]) < LINGER_TIMEOUT

    def _is_moving(self, statuses: Statuses) -> bool:
        if time.monotonic() - self.traffic.began > LINGER_TIMEOUT:
            return False
        has_sent = any(each.method != "GET" and each.cause is Cause.DIRECT for each in self.traffic.log)
        return not has_sent and any(status["hook"] and status["hook"].get("moving") for _, status in statuses)

    def _is_explained(self) -> bool:
        """Says whether the browser has reported every request that the page says it sent, or has had time to."""
        return self._explained or time.monotonic() - self.traffic.began > _REPORT_TIMEOUT

    def _explain(self, answers: Statuses) -> None:
        calls = [call for _, answer in answers if answer["hook"] for call in answer["hook"]["calls"]]
        self._explained = self.traffic.explain(calls)

    async def poll(self, *, barrier: bool) -> Statuses:
        """Asks every frame for its status. With `barrier`, they first finish reacting to the last input."""
        try:
            statuses = await self._tabs.top_frame.each("pageStatus", barrier)
        except (PageGone, DialogOpened):
            return []
        except RefrainError as error:
            if error.code is Code.TIMEOUT and self._navigating():
                return []  # calls wait behind a navigation
            if error.code is Code.TIMEOUT and self._opening:
                last, self._opening = self._opening, []
                return last  # an application is busy starting, and the next step has its own time to wait for that
            raise
        self.record(statuses)
        return statuses

    def record(self, statuses: Statuses) -> None:
        """Updates the observation from the frames' statuses, of which the top frame's is the first."""
        self._explain(statuses)
        self._statuses = dict(statuses)
        top = statuses[0][1]
        self._opening = statuses if top["unready"] and not (top["began"] or self._acting) else []
        moved = [status for frame, status in statuses[1:] if frame is self._acting and not status["began"]]
        self._states = states = [status["state_of_forms"] for _, status in statuses]

        def new(key: str) -> tuple[str, ...]:
            old = {text for state in self._before for text in state[key]}
            return tuple(text for state in states for text in state[key] if text not in old)

        # A field of a page that has come anew was marked by the answer, whatever the page before showed.
        anew = [text for _, status in statuses if not status["began"] for text in status["state_of_forms"]["flagged"]]
        filled_before = sum(state["filled"] for state in self._before)
        self._last = replace(
            self._start,
            page=serde.load(Page, top["page"]),
            navigated=not top["began"],
            cached=top["cached"],
            frame_page=serde.load(Page, moved[0]["page"]) if moved else None,
            messages=tuple(serde.load(Message, each) for _, status in statuses for each in status["messages"]),
            invalid=tuple(dict.fromkeys(text for _, status in statuses for text in status["invalid"])),
            submitted=any(status["submitted"] for _, status in statuses),
            modals=new("modals"),
            closed_modal=sum(len(each["modals"]) for each in states)
            < sum(len(each["modals"]) for each in self._before),
            opens_a_form=bool(new("forms")),
            flagged=tuple(dict.fromkeys((*new("flagged"), *anew))),
            still_filled=sum(state["filled"] for state in states) >= filled_before,
            asks_password=any(state["password"] for state in states),
            forms=tuple(form for state in states for form in state["forms"]),
            changed=any(status["changed"] or not status["began"] for _, status in statuses),
            tab=self._tabs.current.number,
        )


def _next_change_in(statuses: Statuses, calm: float) -> float:
    """Gives the seconds until a timer fires or the page has been calm for long enough. Neither sends an event."""
    timers = [delay for _, status in statuses if status["hook"] for delay, _ in status["hook"]["timers"]]
    calming = [calm - status["calm"] for _, status in statuses if status["calm"] < calm]
    return min([*timers, *calming], default=LINGER_TIMEOUT) + _MARGIN
