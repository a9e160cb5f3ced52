"""Watches a person use the browser. A deed's effects are all that happens until the next one begins."""

from __future__ import annotations

import asyncio
import json
import time
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from playwright.async_api import CDPSession

from refrain.errors import RefrainError
from refrain.surfaces.observation import Cause, Dialog, Observation
from refrain.surfaces.user_action import UserAction
from refrain.surfaces.web.frames import Frame
from refrain.surfaces.web.query import element_of
from refrain.surfaces.web.scripts import WORLD, bundle
from refrain.surfaces.web.settle import Watch
from refrain.surfaces.web.tab import Asking, Gone, Tab
from refrain.surfaces.web.tabs import Tabs
from refrain.surfaces.web.travels import Travels, with_direction
from refrain.targeting.element import CONTROLS, ElementCapture

_PICKED = ("date", "time", "datetime-local", "month", "week", "color", "range")  # seen only once they have changed
_LOOK = 0.1  # seconds between looks at the page
_TIME = 10  # seconds for the last deed's effects, when a command is waiting
_OVER = 8  # seconds at rest after which a deed is journalled, unless it is typing


class Person:
    def __init__(self, tabs: Tabs, watch: Watch) -> None:
        self._tabs, self._watch = tabs, watch
        self._travels = Travels(self._effects, self._travelled)
        self._sessions: set[CDPSession] = set()
        self._deed: UserAction | None = None  # the one under way
        self._began, self._documents = 0.0, (0, 0)  # when; in which tab, and its how manyth document
        self._opened_chooser = False
        self._finished: deque[tuple[UserAction, asyncio.Future[tuple[str, ...]] | None]] = deque()
        self._values: asyncio.Future[tuple[str, ...]] | None = None  # those of the deed that take time to learn
        self._aside = False
        self._asked = self._kind = ""  # of the dialog that is open
        self._task: asyncio.Task[None] | None = None

    async def start(self) -> None:
        await self._look()
        self._task = asyncio.ensure_future(self._keep_looking())

    async def stop(self) -> None:
        self._aside = True
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    async def __aiter__(self) -> AsyncIterator[UserAction]:
        while True:
            for deed in self._ready():
                yield deed
            await asyncio.sleep(_LOOK)

    async def flush(self) -> list[UserAction]:
        with suppress(RefrainError, Gone, Asking):
            await self._tabs.main.each("mind", True)  # its answer comes after all that the page has told
            if self._deed:
                self._tabs.set_deadline(deadline := time.monotonic() + _TIME)
                await self._watch.settle(deadline, 0.04, 1)
            await self._tabs.main.each("mind", False)
        self._finish()
        await asyncio.gather(*(values for _, values in self._finished if values), return_exceptions=True)
        return self._ready()

    @asynccontextmanager
    async def aside(self) -> AsyncIterator[None]:
        self._aside = True
        try:
            await self._mind()
            yield
        finally:
            self._aside = False
            self._travels.forget()
            await self._mind()

    def _ready(self) -> list[UserAction]:
        deeds = []
        while self._finished and ((values := self._finished[0][1]) is None or values.done()):
            deed = self._finished.popleft()[0]
            if values and (values.cancelled() or values.exception()):
                deed = UserAction(
                    "lost", values=(f"the file of an {deed.verb}" if deed.verb == "upload" else f"a {deed.verb}",)
                )
            elif values:
                deed = replace(deed, values=values.result())
            deeds.append(with_direction(deed))
        return deeds

    async def _keep_looking(self) -> None:
        while True:
            await asyncio.sleep(_LOOK)
            await self._look()
            at_rest = time.monotonic() - self._began > _OVER and not self._watch.traffic.pending()
            if self._deed and self._deed.verb != "fill" and at_rest and not (self._asked or self._opened_chooser):
                self._finish()

    async def _look(self) -> None:
        with suppress(RefrainError, Gone, Asking):
            for tab in self._tabs.open():
                await self._listen(tab, await tab.session(), top=True)
            if not (self._aside or self._watch.dialog):
                await self._mind()
                if self._deed:
                    await self._watch.pulse(barrier=False)
                for frame in self._tabs.main.family():
                    if frame.session:
                        await self._listen(frame.tab, frame.session, top=False)

    async def _mind(self) -> None:
        with suppress(RefrainError, Gone, Asking):
            await self._tabs.main.each("mind", self._aside)

    async def _listen(self, tab: Tab, session: CDPSession, *, top: bool) -> None:
        if session in self._sessions:
            return
        self._sessions.add(session)
        session.on("Runtime.bindingCalled", lambda call: self._told(tab, session, call))
        if top:
            self._travels.follow(tab, session)
            session.on("Page.javascriptDialogOpening", lambda asked: self._asking(asked["message"], asked["type"]))
            session.on("Page.javascriptDialogClosed", lambda answer: self._answered(tab, answer))
        script = {"source": bundle(), "worldName": WORLD, "runImmediately": True}
        await asyncio.gather(
            tab.send("Runtime.enable", None, session),
            tab.send("Runtime.addBinding", {"name": "refrainTell", "executionContextName": "refrain"}, session),
            tab.send("Page.addScriptToEvaluateOnNewDocument", script, session),
        )

    def _told(self, tab: Tab, session: CDPSession, call: dict[str, Any]) -> None:
        if self._aside or call["name"] != "refrainTell" or tab.page not in self._tabs.mains:
            return
        news, main, context = json.loads(call["payload"]), self._tabs.mains[tab.page], call["executionContextId"]
        frame = next((each for each in main.family() if each.is_at(session, context)), main)
        with suppress(RefrainError):  # the browser has gone
            if "verb" in news:
                self._heard(frame, news)
                if "files" in news:
                    self._values = asyncio.ensure_future(_paths(tab, session, context, news["files"]))
            elif "scripted" in news:
                self._travels.scripted()
            elif "chooser" in news:
                self._opened_chooser = True
            elif self._deed:
                self._amend(self._deed, frame, news)

    def _heard(self, frame: Frame, news: dict[str, Any]) -> None:
        capture, values = _sighting(frame, news["sighting"]), tuple(news.get("values", ()))
        deed = UserAction(news["verb"], capture, values, password=news.get("password", False))
        if deed.verb == "upload" and self._deed and self._deed.verb == "click" and self._opened_chooser:
            self._deed, self._opened_chooser = replace(self._deed, verb="upload"), False
            return
        if news["top"] and frame.tab is self._tabs.current:
            self._watch.take([(frame, news["before"])])
        self._finish(following=deed)
        if frame.tab is not self._tabs.current:
            before = self._effects()
            self._tabs.switch(frame.tab.number)
            self._finished.append(
                (UserAction("tab", values=(str(frame.tab.number),), observation=_at_rest(before)), None)
            )
        self._watch.restart(tuple(news["said"]))
        for hover in news["hovers"]:
            self._finished.append(
                (
                    UserAction(
                        "hover", _sighting(frame, hover), observation=replace(self._watch.observation(), changed=True)
                    ),
                    None,
                )
            )
        if capture:
            self._watch.acting_in(frame, capture.element.page.url)
        self._begin(deed)

    def _amend(self, deed: UserAction, frame: Frame, news: dict[str, Any]) -> None:
        match news.get("becomes"):
            case None if deed.verb == "fill":
                self._deed = replace(deed, values=tuple(news["values"]))
            case "drag" if deed.capture:
                self._deed = replace(
                    deed, verb="drag", partner=_sighting(frame, news["partner"]), options=news["options"]
                )
            case "dblclick" if deed.verb == "click":
                first = self._finished[-1][0] if self._finished else None
                if (
                    first
                    and first.verb == "click"
                    and first.element
                    and deed.element
                    and first.element.path == deed.element.path
                ):
                    deed = self._finished.pop()[0]
                self._deed = replace(deed, verb="dblclick")
            case "" if deed.verb == "press":
                self._deed = None

    def _asking(self, text: str, kind: str) -> None:
        self._asked = text if kind in ("confirm", "prompt") else ""
        self._kind = kind

    def _answered(self, tab: Tab, answer: dict[str, Any]) -> None:
        asked, self._asked = self._asked, ""
        if self._aside or not asked:
            return
        with suppress(RefrainError):
            self._finish(replace(self._effects(), dialog=Dialog(self._kind, asked)))
            self._watch.restart(self._watch.observation().said_before)
            tab.answered()
            values = (answer["userInput"],) if answer["result"] and self._kind == "prompt" else ()
            options = {"answer": "accept" if answer["result"] else "dismiss", "message": asked}
            self._begin(UserAction("dialog", values=values, options=options))

    def _travelled(self, deed: UserAction, before: Observation, values: asyncio.Future[tuple[str, ...]] | None) -> None:
        if self._aside:
            return
        with suppress(RefrainError):
            self._finish(before)
            self._watch.restart(())
            self._begin(replace(deed, observation=before))
            self._values = values

    def _begin(self, deed: UserAction) -> None:
        self._deed, self._began, self._documents = deed, time.monotonic(), self._document()

    def _document(self) -> tuple[int, int]:
        tab = self._tabs.current
        return tab.number, tab.documents.get(tab.main_id, 0)

    def _effects(self) -> Observation:
        observation = self._watch.observation()
        with suppress(RefrainError):
            return replace(observation, navigated=self._document() != self._documents)
        return observation

    def _finish(self, observation: Observation | None = None, following: UserAction | None = None) -> None:
        deed, values = self._deed, self._values
        self._deed, self._values, self._opened_chooser = None, None, False
        if deed is None:
            return
        observation = observation or self._effects()
        self._watch.traffic.claim()
        if (
            deed.verb in ("goto", "back", "reload") and deed.observation
        ):  # it was known as the person's only once it was over
            observation = replace(observation, url_before=deed.observation.page.url, navigated=True)
        if deed.verb == "click" and self._tabs.downloads:
            name = Path(self._tabs.downloads[0].suggested_filename).name
            deed = replace(deed, verb="download", values=(name,))
        if deed.verb == "fill" and _picks_a_suggestion(deed, following):
            deed = replace(deed, verb="type", options={"clear": "true"})
        if not _did_nothing(deed, observation, following):
            self._finished.append((replace(deed, observation=observation), values))


def _at_rest(observation: Observation) -> Observation:
    return Observation(observation.page, observation.page.url)


def _sighting(frame: Frame, answer: dict[str, Any] | None) -> ElementCapture | None:
    if not answer:
        return None
    element = element_of(frame, answer["element"])
    element = element if answer["position"] else replace(element, traits=(*element.traits, "unlisted"))
    rivals = tuple(element_of(frame, each) for each in answer["rivals"])
    return ElementCapture(element, rivals, answer["position"], answer["count"], tuple(answer["labels"]))


def _picks_a_suggestion(typing: UserAction, following: UserAction | None) -> bool:
    """Such a field often listens to keys alone."""
    if not (typing.element and following and (then := following.element)):
        return False
    floats = following.verb == "click" and then.overlay != typing.element.overlay and then.role not in CONTROLS
    return (
        then.role == "option" or floats or following.values[:1] in (("ArrowDown",), ("ArrowUp",)) or bool(then.choice)
    )


def _did_nothing(deed: UserAction, observation: Observation, following: UserAction | None) -> bool:
    """As a click on a blank spot, or on a field that is then typed in, or a key that the browser took for itself."""
    element = deed.element
    asked = any(each.cause is not Cause.BACKGROUND for each in observation.requests)
    idle = not (observation.changed or asked or observation.navigated or observation.dialog or observation.alerts)
    if deed.verb == "fill":
        return element is not None and deed.values == (element.value,) and element.type not in _PICKED
    if deed.verb == "press":
        return idle and not deed.values[0].endswith("Enter")
    if deed.verb not in ("click", "dblclick", "drag") or element is None:
        return False
    if "editable" in element.traits:
        return idle or bool(
            following and following.verb == "fill" and following.element and following.element.path == element.path
        )
    return idle and element.role not in CONTROLS and not {"clickable", "wired"} & set(element.traits)


async def _paths(tab: Tab, session: CDPSession, context: int, count: int) -> tuple[str, ...]:
    """A page knows only a chosen file's name. The browser knows where it is."""
    paths = []
    for index in range(count):
        file = await tab.send(
            "Runtime.evaluate", {"expression": f"refrainFiles[{index}]", "contextId": context}, session
        )
        paths.append((await tab.send("DOM.getFileInfo", {"objectId": file["result"]["objectId"]}, session))["path"])
    return tuple(paths)
