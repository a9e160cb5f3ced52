"""Turns reports into a sequence of actions. An action's effects are all that happens until the next one begins."""

from __future__ import annotations

import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from refrain.errors import RefrainError
from refrain.surfaces.observation import Dialog, Observation
from refrain.surfaces.user_action import UserAction
from refrain.surfaces.web.capture import actions
from refrain.surfaces.web.capture.navigation import LateValues
from refrain.surfaces.web.capture.queue import ActionQueue
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.settle import PageObserver
from refrain.surfaces.web.tab import Tab
from refrain.surfaces.web.tabs import Tabs

_IDLE_TIMEOUT = 8  # seconds after which an action with no request under way is finished, unless it is typing


class Timeline:
    def __init__(self, tabs: Tabs, observer: PageObserver) -> None:
        self._tabs, self._observer = tabs, observer
        self.finished = ActionQueue()
        self.current: UserAction | None = None
        self.late_values: LateValues | None = None  # of the current action
        self.opened_chooser = False  # whether the current action opened the file chooser
        self._began_at = 0.0
        self._began_in = (0, 0)  # see `_document`

    def begin_in_page(self, frame: Frame, report: dict[str, Any]) -> None:
        """Finishes the current action and begins the reported one, after any switch of tab and hovers that it took."""
        action = actions.action_from(frame, report)
        if action.verb == "upload" and self.current and self.current.verb == "click" and self.opened_chooser:
            self.current, self.opened_chooser = replace(self.current, verb="upload", options={}), False
            return
        if report["top"] and frame.tab is self._tabs.current:
            self._observer.record([(frame, report["before"])])
        self.finish(following=action)
        if frame.tab is not self._tabs.current:
            self._switch_to(frame.tab)
        self._observer.restart(tuple(report["said"]))
        for hover in report["hovers"]:
            revealed = replace(self._observer.observation(), changed=True)
            self.finished.add(UserAction("hover", actions.capture_from(frame, hover), observation=revealed))
        if action.element:
            self._observer.acting_in(frame, action.element.page.url)
        self._begin(action)

    def begin_navigation(self, action: UserAction, before: Observation, late_values: LateValues | None) -> None:
        self.finish(before)
        self._observer.restart(())
        self._begin(replace(action, observation=before))
        self.late_values = late_values

    def begin_answer(self, tab: Tab, dialog: Dialog, *, accepted: bool, text: str) -> None:
        self.finish(replace(self.observation(), dialog=dialog))
        self._observer.restart(self._observer.observation().said_before)
        tab.dialog_answered()
        values = (text,) if accepted and dialog.kind == "prompt" else ()
        options = {"answer": "accept" if accepted else "dismiss", "message": dialog.text}
        self._begin(UserAction("dialog", values=values, options=options))

    def amend(self, frame: Frame, report: dict[str, Any]) -> None:
        """Takes a later report on the current action: the text so far, or that it has turned out to be another."""
        if not (action := self.current):
            return
        match report.get("becomes"):
            case None if action.verb == "fill":
                self.current = replace(action, values=tuple(report["values"]))
                self._observer.traffic.note_values(report["values"], replacing=action.values)
            case "drag" if action.capture:
                partner = actions.capture_from(frame, report["partner"])
                self.current = replace(action, verb="drag", partner=partner, options=report["options"])
            case "dblclick" if action.verb == "click" and not action.options:
                self.current = replace(self.finished.take_first_click(action) or action, verb="dblclick")
            case "" if action.verb == "press":
                self.current = None

    def finish_if_idle(self) -> None:
        idle = time.monotonic() - self._began_at > _IDLE_TIMEOUT and not self._observer.traffic.pending()
        if idle and self.current and self.current.verb != "fill" and not self.opened_chooser:
            self.finish()

    def finish(self, observation: Observation | None = None, following: UserAction | None = None) -> None:
        """Queues the current action with its effects, unless it did nothing."""
        action, late_values = self.current, self.late_values
        self.current, self.late_values, self.opened_chooser = None, None, False
        if action is None:
            return
        observation = observation or self.observation()
        self._observer.traffic.claim()
        if action.observation and not action.capture:  # a navigation is known as the person's only once it is over
            observation = replace(observation, url_before=action.observation.page.url, navigated=True)
        if action.verb == "click" and self._tabs.downloads:
            name = Path(self._tabs.downloads[0].suggested_filename).name
            action = replace(action, verb="download", values=(name,), options={})
        if action.verb == "fill" and actions.picks_a_suggestion(action, following):
            action = replace(action, verb="type", options={"clear": "true"})
        if not actions.did_nothing(action, observation, following):
            self.finished.add(replace(action, observation=observation), late_values)

    def observation(self) -> Observation:
        """Gives the current action's effects so far."""
        observation = self._observer.observation()
        with suppress(RefrainError):
            return replace(observation, navigated=self._document() != self._began_in)
        return observation

    def _begin(self, action: UserAction) -> None:
        if action.verb in ("fill", "select") and not action.password:
            self._observer.traffic.note_values(action.values)
        self.current, self._began_at, self._began_in = action, time.monotonic(), self._document()

    def _switch_to(self, tab: Tab) -> None:
        page = self.observation().page
        self._tabs.switch(tab.number)
        self.finished.add(UserAction("tab", values=(str(tab.number),), observation=Observation(page, page.url)))

    def _document(self) -> tuple[int, int]:
        """Identifies what shows: the tab's number, and how many documents that tab has shown."""
        tab = self._tabs.current
        return tab.number, tab.documents.get(tab.top_frame_id, 0)
