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
    def __init__(self, browser: CDPSession, key: str, kind: str) -> None:
        """`kind` is "worker", "shared_worker" or "service_worker"."""
        self._browser, self._key, self.kind = browser, key, kind
        self._listeners: dict[str, Callable[[Json], None]] = {}
        self._replies: dict[int, Callable[[Json], None]] = {}
        self._posting: set[asyncio.Future[None]] = set()
        self._count = 0
        self.has_ended = False

    def on(self, event: str, listener: Callable[[Json], None]) -> None:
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
