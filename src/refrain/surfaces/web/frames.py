"""Calls our scripts in a tab's frames. They run in an isolated world, which the page can neither see nor change."""

from __future__ import annotations

import asyncio
import itertools
import json
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any

from playwright.async_api import CDPSession

from refrain.errors import Code, RefrainError
from refrain.surfaces.web.scripts import API, LOAD, WORLD, bundle
from refrain.surfaces.web.tab import DialogOpened, PageGone, Tab

_CHILD_TIMEOUT = 3  # seconds: a stuck advertisement must not hold up the page
_MAX_DEPTH = 8
_PREFETCH_LIFETIME = 0.01  # seconds
_INPUT_NOTICE = 0.03  # seconds that a call gets to notice a delivered input by itself, before the page is told of it
Call = tuple[str, tuple[Any, ...]]
_keys = itertools.count(1)


class Frame:
    def __init__(self, tab: Tab, parent: Frame | None = None, owner: str = "") -> None:
        self.tab, self.parent, self.owner = tab, parent, owner
        self.key = str(next(_keys))
        self.children: dict[str, Frame] = {}  # by the handle of the element that holds each
        self.placement: dict[str, Any] = {}  # where that element stands in its own document
        self._id = ""
        self._session: CDPSession | None = None
        self._context, self._document = 0, 0
        self.first: tuple[Call, Callable[[Any], None]] | None = None  # a call to prepend to the next round trip
        self.prefetches: list[Call] = []  # calls to append to the one that ends a gesture
        self.last_reading: Call | None = None  # of the controls before a gesture, which are read again after it
        # For pickup.py: when the last edit ended, on the page's clock, and the hook's numbers of the steps that typed.
        self.edited_at = 0.0
        self.typing_steps: set[int] = set()
        self._ahead: list[tuple[Call, Any]] = []
        self._ahead_while = (0, 0.0)  # those answers hold at this count of events, and until this time
        self._frames: list[dict[str, Any]] = []

    @property
    def is_remote(self) -> bool:
        """Is true if it, or a frame above it, runs in another process than the top frame."""
        return self.parent is not None and (self._session is not self.parent._session or self.parent.is_remote)

    def is_at(self, session: CDPSession, context: int) -> bool:
        return (self._session, self._context) == (session, context)

    @property
    def session(self) -> CDPSession | None:
        return self._session

    def subtree(self) -> Iterator[Frame]:
        yield self
        for child in self.children.values():
            yield from child.subtree()

    def ancestry(self) -> list[Frame]:
        """Gives this frame and those above it."""
        return [self, *self.parent.ancestry()] if self.parent else [self]

    @property
    def is_only_frame(self) -> bool:
        """Is true if it was the tab's only frame at the last look, and still shows that document."""
        return not (self.parent or self.children) and self._is_entered()

    @property
    def is_untouched(self) -> bool:
        """Is true of a tab that is still as empty as we opened it."""
        return not (self._context or self.tab.opener or self.tab.documents) and self.tab.page.url == "about:blank"

    async def call(self, name: str, *args: Any, ahead: Sequence[Call] = ()) -> Any:
        """Calls into the document that was there last time. Raises Gone if it no longer is.

        A round trip costs more than most calls. So calls that are going to follow can be made `ahead`, in the same
        one. Their answers are used only if they are asked for next, at once, with no event in between.
        """
        return await self._call((name, args), with_frames=bool(ahead), ahead=ahead)

    @asynccontextmanager
    async def sending(
        self, events: Awaitable[object], last: str, count: int = 1, *, calm: float = 0
    ) -> AsyncIterator[None]:
        """Sends a guarded input. The first call inside shares its round trip, and runs once the page has handled it.

        That is after `count` events of the type `last`. Where a page has several frames, a call may go to another, so
        the input is sent first. `calm` is as in a Gesture.
        """
        if not self.is_only_frame:
            await events
            yield
            return
        self.first = ("awaitInput", (last, count, calm)), lambda _: None
        delivery = asyncio.ensure_future(events)
        notice = asyncio.ensure_future(self._tell_when_delivered(delivery, last))
        try:
            yield
        except Exception:  # not a cancellation, which must neither wait for the page nor give way to its failure
            await delivery
            raise
        else:
            await delivery
        finally:
            self.first = None
            notice.cancel()
            delivery.cancel()

    async def _tell_when_delivered(self, delivery: asyncio.Future[object], last: str) -> None:
        """An input's last event may never reach the page, as when a native list or a new frame takes it."""
        await asyncio.wait([delivery])
        await asyncio.sleep(_INPUT_NOTICE)
        with suppress(PageGone, DialogOpened, RefrainError):  # the call that waits meets the same
            await self._evaluate(f'{API}?.call([["inputSent", ["{last}"]]], false)')

    async def each(self, name: str, *args: Any) -> list[tuple[Frame, Any]]:
        """Calls into whatever document is here now, and into every frame that shows in it."""
        answer = await self.enter_and_call(name, args)
        found = await asyncio.gather(*(_each_of_child(child, name, args) for child in self.children.values()))
        return [(self, answer), *itertools.chain.from_iterable(found)]

    async def enter_and_call(self, name: str, args: tuple[Any, ...]) -> Any:
        """Calls into whatever document is here now, loading our scripts if need be, and updates `children`."""
        try:
            value = await self._call((name, args), with_frames=True)
        except PageGone:
            await self._enter()
            try:
                value = await self._call((name, args), with_frames=True, prelude=LOAD)
            except PageGone:  # a document that was there before we were, or is in another process
                value = await self._call((name, args), with_frames=True, prelude=bundle())
        shown = self._frames if len(self.ancestry()) < _MAX_DEPTH else []
        self.children = {
            each["handle"]: self.children.get(each["handle"]) or Frame(self.tab, self, each["handle"]) for each in shown
        }
        for each in shown:
            self.children[each["handle"]].placement = each
        return value

    async def send_to_node(self, handle: str, method: str, params: dict[str, Any]) -> Any:
        node = await self._evaluate(f"{API}?.node({json.dumps(handle)})")
        if "objectId" not in node:
            raise PageGone
        return await self.tab.send(method, {**params, "objectId": node["objectId"]}, self._session)

    async def _call(self, call: Call, *, with_frames: bool, prelude: str = "", ahead: Sequence[Call] = ()) -> Any:
        events, until = self._ahead_while
        fresh = events == self.tab.events and time.monotonic() < until and not self.first
        if fresh and self._ahead and self._ahead[0][0] == call:
            return self._ahead.pop(0)[1]
        first, self.first, self._ahead, events = self.first, None, [], self.tab.events
        calls = [first[0], call, *ahead] if first else [call, *ahead]
        result = await self._evaluate(f"{prelude}{API}?.call(...{json.dumps([calls, with_frames])})")
        if "value" not in result:  # a new process gave the old context's number to another
            raise PageGone
        answer = json.loads(result["value"])
        if "malformed" in answer:
            raise RefrainError(
                Code.INVALID_INPUT,
                "The target is not valid: " + answer["malformed"].rpartition("': ")[2],
                'A target is a ref, CSS, xpath=..., text=..., label=... or role=button[name="Save"].',
            )
        values = answer["values"]
        if first:
            first[1](values.pop(0))
        self._frames = answer["frames"] if with_frames else self._frames
        self._ahead, self._ahead_while = (
            list(zip(ahead, values[1:], strict=True)),
            (events, time.monotonic() + _PREFETCH_LIFETIME),
        )
        return values[0]

    def _is_entered(self) -> bool:
        return bool(self._context) and self._document == self.tab.documents.get(self._id, 0)

    async def _evaluate(self, expression: str) -> Any:
        if not self._is_entered():
            raise PageGone
        params = {"expression": expression, "contextId": self._context, "awaitPromise": True}
        reply = await self.tab.send("Runtime.evaluate", params, self._session)
        if details := reply.get("exceptionDetails"):
            raise RuntimeError(details.get("exception", {}).get("description", details["text"]))
        return reply["result"]

    async def _enter(self) -> None:
        if self.parent is None:
            session = await self.tab.session()
            self._id = self.tab.top_frame_id
            return await self._enter_by(session)
        if not self._id:
            node = (await self.parent.send_to_node(self.owner, "DOM.describeNode", {}))["node"]
            self._id = node.get("frameId", "")
        for known in dict.fromkeys(filter(None, (self._session, self.parent._session))):
            with suppress(PageGone):
                return await self._enter_by(known)
        if not (remote := await self.tab.remote_session(self._id)):
            self._id = ""
            raise PageGone
        return await self._enter_by(remote)

    async def _enter_by(self, session: CDPSession) -> None:
        world = await self.tab.send("Page.createIsolatedWorld", {"frameId": self._id, "worldName": WORLD}, session)
        self._session, self._context = session, world["executionContextId"]
        self._document = self.tab.documents.get(self._id, 0)


async def _each_of_child(child: Frame, name: str, args: tuple[Any, ...]) -> list[tuple[Frame, Any]]:
    try:
        return await asyncio.wait_for(child.each(name, *args), _CHILD_TIMEOUT)
    except (PageGone, TimeoutError):
        return []
