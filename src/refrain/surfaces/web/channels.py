"""Joins every way out of a surface's pages to its `Traffic`, and asks the fence before anything leaves by one."""

from __future__ import annotations

import asyncio
import base64
import json
import weakref
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from playwright.async_api import BrowserContext, Error

from refrain.surfaces import file_kinds
from refrain.surfaces.observation import MESSAGE, Cause, Request
from refrain.surfaces.web.clipboard import Clipboard
from refrain.surfaces.web.network import BrowserNetwork, Json, body_of
from refrain.surfaces.web.scripts import worker_hook
from refrain.surfaces.web.sites import host_of
from refrain.surfaces.web.tabs import Tabs
from refrain.surfaces.web.traffic import Traffic
from refrain.surfaces.web.workers import WorkerSession

RequestFilter = Callable[[Request], bool]
_HOLD = "globalThis[Symbol.for('refrain.holding')] = {}"  # js/sockets.js reads this
_PAGE_TIMEOUT = 2  # seconds for a page to take a setting; one that shows a dialog takes it afterwards
# A context has one binding, though several surfaces may have borrowed pages of it.
_bound: weakref.WeakKeyDictionary[BrowserContext, tuple[list[Channels], AsyncExitStack]] = weakref.WeakKeyDictionary()


class Channels:
    _network: BrowserNetwork

    def __init__(self, tabs: Tabs, traffic: Traffic, clipboard: Clipboard) -> None:
        self._tabs, self._traffic, self._clipboard = tabs, traffic, clipboard
        self._filter: RequestFilter | None = None
        self._download_path = ""
        self._workers: list[WorkerSession] = []
        self._holding = AsyncExitStack()

    async def start(self) -> None:
        running = self._tabs.running
        is_ours = running.executable is not None
        joining = BrowserNetwork.join(running.browser, self, is_ours=is_ours)
        self._network, _ = await asyncio.gather(joining, self.bind(running.context, self))
        if not is_ours:  # a page that was loaded before is intercepted only once Playwright has renewed its loaders
            await running.context.route("refrain:none", lambda route: None)
            await running.context.unroute("refrain:none")

    async def stop(self) -> None:
        if not self._tabs.running.executable:  # the pages live on
            await self.set_filter(None)
        self._filter = None
        context = self._tabs.running.context
        members, binding = _bound[context]
        members.remove(self)
        if not members and _bound.pop(context) and not self._tabs.running.executable:
            with suppress(Error):
                await binding.aclose()
        await self._network.leave(self)

    @property
    def filter(self) -> RequestFilter | None:
        return self._filter

    @property
    def is_filtering(self) -> bool:
        return self._filter is not None

    async def set_filter(self, lets_through: RequestFilter | None) -> None:
        was_filtering, self._filter = self.is_filtering, lets_through
        if was_filtering == self.is_filtering:
            return
        await self._network.update()
        script, context = self._hold_script(), self._tabs.running.context
        with suppress(Error):  # a browser that has died lets nothing through, and the step will say so
            await self._holding.aclose()
            if self.is_filtering:
                await self._holding.enter_async_context(await context.add_init_script(script))
        # Someone else's tab that was loaded meanwhile has been asking too, and must stop.
        pages = [tab.page for tab in self._tabs.open()] if self.is_filtering else context.pages
        settings: list[Awaitable[Any]] = [each.evaluate(script) for each in self._workers if not each.has_ended]
        settings += [frame.evaluate(script) for page in pages for frame in page.frames]
        await asyncio.wait([asyncio.gather(*settings, return_exceptions=True)], timeout=_PAGE_TIMEOUT)

    @property
    def is_downloading(self) -> bool:
        return bool(self._download_path)

    @asynccontextmanager
    async def saving_to(self, path: str) -> AsyncIterator[None]:
        """Meanwhile the browser downloads a file that fits this path, even if the site sends it to be shown."""
        self._download_path = path
        try:
            await self._network.update()
            yield
        finally:
            self._download_path = ""
            await self._network.update()

    def wants_saved(self, media_type: str, url: str, frame: str) -> bool:
        is_top = any(tab.top_frame_id == frame for tab in self._tabs.open()) or self._traffic.recent.get(("GET", url))
        return self.is_downloading and file_kinds.is_wanted(media_type, url, self._download_path, is_top=bool(is_top))

    async def owns(self, target: Json) -> bool:
        tabs = self._tabs.open()
        await asyncio.gather(*(tab.identified() for tab in tabs))
        if not any(tab.context_id == target.get("browserContextId") for tab in tabs):
            return False
        if self._tabs.running.executable:
            return True
        if target["type"] in ("shared_worker", "service_worker"):
            hosts = {host_of(frame.url) for tab in tabs for frame in tab.page.frames} | self._traffic.own_hosts
            return host_of(target["url"].removeprefix("blob:")) in hosts
        related = {target.get(key) for key in ("targetId", "openerId", "parentId", "parentFrameId")}
        return any(related & {tab.top_frame_id, *tab.documents} for tab in tabs)

    def has_reported(self, method: str, url: str) -> bool:
        return (method, url) in self._traffic.recent

    def lets_through(self, method: str, url: str, body: str | None, kind: str, frame: str) -> bool:
        if self._filter is None or not url.startswith(("http", "file")):
            return True
        is_top = any(tab.top_frame_id == frame for tab in self._tabs.open()) or self._traffic.recent.get((method, url))
        request = self._traffic.proposed(method, url, body, kind.lower(), in_top_frame=bool(is_top))
        allowed = self._filter(request)
        self._traffic.note_decision(method, url, body, allowed=allowed)
        return allowed

    async def adopt(self, worker: WorkerSession) -> None:
        self._workers = [*(each for each in self._workers if not each.has_ended), worker]

        def reported(call: Json) -> None:
            report = json.loads(call["payload"])
            allowed = self._on_report(report)
            if report.get("held"):
                worker.evaluate(f"refrainAnswer({json.dumps(allowed)})")

        worker.on("Runtime.bindingCalled", reported)
        calls = [worker.post("Runtime.enable", {}), worker.post("Runtime.addBinding", {"name": "refrainReport"})]
        if worker.kind == "shared_worker":  # Playwright reports the requests of the other kinds
            self._follow_requests(worker)
            calls.append(worker.post("Network.enable", {}))
        installing = worker.install(
            lambda: f"{self._hold_script()};\n{worker_hook()}", lambda: self._traffic.script_started(worker.url)
        )
        await asyncio.gather(*calls, installing)

    def _follow_requests(self, worker: WorkerSession) -> None:
        traffic = self._traffic

        def started(event: Json) -> None:
            key, request = (worker, event["requestId"]), event["request"]
            if redirect := event.get("redirectResponse"):
                traffic.answered(key, redirect["status"])
                traffic.ended(key)
            traffic.started(key, request["method"], request["url"], body_of(request), event.get("type", "").lower())

        def finished(event: Json) -> None:
            def read(result: Json) -> None:
                body = result.get("body")
                if body and result["base64Encoded"]:
                    body = base64.b64decode(body).decode(errors="replace")
                if each:
                    traffic.note_answer(each, body)

            each = traffic.ended((worker, event["requestId"]))
            if each and each.awaits_body:
                worker.post("Network.getResponseBody", {"requestId": event["requestId"]}, read)

        def answered(event: Json) -> None:
            traffic.answered((worker, event["requestId"]), event["response"]["status"])

        def failed(event: Json) -> None:
            traffic.ended((worker, event["requestId"]), event["errorText"])

        worker.on("Network.requestWillBeSent", started)
        worker.on("Network.responseReceived", answered)
        worker.on("Network.loadingFinished", finished)
        worker.on("Network.loadingFailed", failed)

    @staticmethod
    async def bind(context: BrowserContext, *listeners: Channels) -> None:
        """Lets the context's pages report to us. That is quickest while it has none."""
        is_bound = context in _bound
        members, binding = _bound.setdefault(context, ([], AsyncExitStack()))
        members.extend(listeners)

        def reported(source: dict[str, Any], text: str) -> object:
            report, owners = json.loads(text), [each for each in members if each._tabs.is_ours(source["page"])]
            if report.keys() & {"copied", "pasting"}:
                return owners[0]._clipboard.answer(report) if owners else None
            return all(each._on_report(report) for each in owners)

        if not is_bound:
            await binding.enter_async_context(await context.expose_binding("refrainReport", reported))

    def _on_report(self, report: Json) -> bool:
        """Takes a report of js/sockets.js. Returns whether a message that is held may leave."""
        if report.get("reply"):
            self._traffic.replied(report["socket"], None if report.get("binary") else report["text"])
            return True
        url, text, cause = report["url"], report["text"], Cause(report["cause"])
        kind = "binary message" if report.get("binary") else "message"
        if (
            report["held"]
            and self._filter
            and not self._filter(self._traffic.proposed(MESSAGE, url, text, kind, cause))
        ):
            self._tabs.notify()
            return False
        self._traffic.sent_message(report["socket"], url, text, kind, cause)
        return True

    def _hold_script(self) -> str:
        return _HOLD.format(json.dumps(self.is_filtering))
