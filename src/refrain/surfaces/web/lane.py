"""Sends CDP calls down the browser's pipe past Playwright, whose own share of a call is most of its time.

`driver.cjs` is the other end. Events still come through Playwright, and no reply overtakes those before it.
"""

from __future__ import annotations

import asyncio
import itertools
import json
import socket
from collections import deque
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, cast
from weakref import WeakValueDictionary

from playwright.async_api import Browser, CDPSession, Error

_FIRST_ID = 1_000_000_000  # by these ten digits, the other end tells our replies from Playwright's


class Lane(asyncio.Protocol):
    def __init__(self) -> None:
        self._transport: asyncio.Transport | None = None
        self._ids = (_FIRST_ID + count % _FIRST_ID for count in itertools.count())
        self._waiting = WeakValueDictionary[int, asyncio.Future[Any]]()  # a closed tab's calls get no reply
        self._unended: list[bytes] = []
        self._replies: deque[tuple[int, dict[str, Any]]] = deque()  # each with the mark that it must wait for
        self._mark = 0

    @classmethod
    async def over(cls, end: socket.socket, browser: Browser) -> Lane | None:
        """None if the other end has not found the browser's pipe. Then all calls go through Playwright."""
        with suppress(Error):
            marks = await browser.new_browser_cdp_session()
            await cls.id_of(marks)
            _, lane = await asyncio.get_running_loop().create_connection(cls, sock=end)
            marks.on("Refrain.mark", lambda event: lane._give(event["mark"]))
            return lane
        return None

    @staticmethod
    async def id_of(session: CDPSession) -> str:
        return str((await session.send("Refrain.session"))["sessionId"])

    def send(self, session: str, method: str, params: Mapping[str, Any]) -> asyncio.Future[Any]:
        reply, number = asyncio.get_running_loop().create_future(), next(self._ids)
        if self._transport is None:
            reply.set_exception(_closed())
        else:
            self._waiting[number] = reply
            call = {"id": number, "sessionId": session, "method": method, "params": params}
            self._transport.write(json.dumps(call, allow_nan=False).encode() + b"\0")
        return reply

    def close(self) -> None:
        if self._transport:
            self._transport.abort()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._transport = None
        for reply in list(self._waiting.values()):
            if not reply.done():
                reply.set_exception(_closed())

    def data_received(self, data: bytes) -> None:
        *ends, rest = data.split(b"\0")
        for end in ends:
            mark, _, reply = b"".join([*self._unended, end]).partition(b" ")
            self._unended.clear()
            self._replies.append((int(mark), json.loads(reply.decode(errors="replace"))))
        self._unended.append(rest)
        self._give(self._mark)

    def _give(self, mark: int) -> None:
        self._mark = mark
        while self._replies and self._replies[0][0] <= mark:
            _, message = self._replies.popleft()
            reply = self._waiting.pop(message["id"], None)
            if reply is None or reply.done():
                continue
            if "error" in message:
                reply.set_exception(Error(message["error"]["message"]))
            else:
                reply.set_result(message["result"])


def _closed() -> Error:
    return Error("The browser has been closed")
