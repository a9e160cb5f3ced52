"""Speaks CDP to one worker, by messages that are passed through the browser's session."""

from __future__ import annotations

import asyncio
import json
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from playwright.async_api import CDPSession, Error

Json = dict[str, Any]


class WorkerSession:
    def __init__(self, browser: CDPSession, key: str, kind: str, url: str) -> None:
        """`kind` is "worker", "shared_worker" or "service_worker"."""
        self._browser, self._key, self.kind, self.url = browser, key, kind, url
        self._listeners: dict[str, Callable[[Json], object]] = {}
        self._replies: dict[int, Callable[[Json], None]] = {}
        self._posting: set[asyncio.Future[None]] = set()
        self._count = 0
        self.has_ended = False

    def on(self, event: str, listener: Callable[[Json], object]) -> None:
        self._listeners[event] = listener

    def post(self, method: str, params: Json, then: Callable[[Json], None] | None = None) -> asyncio.Future[None]:
        """Sends a call. What it returns is done once the browser has it: a worker answers only after it has started.

        `then` gets the call's result, which is empty if the call failed.
        """
        self._count += 1
        if then:
            self._replies[self._count] = then
        message = json.dumps({"id": self._count, "method": method, "params": params})
        self._posting.add(posting := asyncio.ensure_future(self._pass_on(message)))
        posting.add_done_callback(self._posting.discard)
        return posting

    def evaluate(self, script: str) -> asyncio.Future[None]:
        return self.post("Runtime.evaluate", {"expression": script})

    def install(self, script: Callable[[], str], then: Callable[[], None]) -> asyncio.Future[Any]:
        """Runs a script before the worker's own, and again whenever the worker starts anew.

        A new worker lacks most of its globals until its own script is about to run, so it is paused there. The script
        gives false while that is so. `then` is called once it has given true.
        """

        def attempt(*, is_paused: bool) -> asyncio.Future[None]:
            def ended(result: Json) -> None:
                if result.get("result", {}).get("value") is not False:
                    self.post("Debugger.disable", {})
                    then()
                elif is_paused:
                    self.post("Debugger.resume", {})

            return self.post("Runtime.evaluate", {"expression": script()}, ended)

        def start() -> asyncio.Future[Any]:
            calls = [attempt(is_paused=False), self.post("Debugger.enable", {})]
            calls.append(
                self.post("Debugger.setInstrumentationBreakpoint", {"instrumentation": "beforeScriptExecution"})
            )
            return asyncio.gather(*calls)

        def restarted(_: Json) -> None:
            start()
            self.post("Runtime.runIfWaitingForDebugger", {})

        self.on("Debugger.paused", lambda _: attempt(is_paused=True))
        self.on("Inspector.targetReloadedAfterCrash", restarted)
        return start()

    def receive(self, text: str) -> None:
        message = json.loads(text)
        if then := self._replies.pop(message.get("id"), None):
            then(message.get("result", {}))
        elif listener := self._listeners.get(message.get("method")):
            listener(message["params"])

    def end(self) -> None:
        self.has_ended = True
        while self._replies:
            self._replies.popitem()[1]({})

    async def _pass_on(self, message: str) -> None:
        with suppress(Error):  # the worker has ended
            await self._browser.send("Target.sendMessageToTarget", {"sessionId": self._key, "message": message})
