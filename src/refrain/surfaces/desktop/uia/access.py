"""Implements `backend.Accessibility` with UI Automation."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.desktop.backend import NodeAction
from refrain.surfaces.desktop.node import MENU_ITEMS, AccessibleNode, State, Window
from refrain.surfaces.desktop.uia.automation import (
    Automation,
    CachedElement,
    CallFailed,
    CallRefused,
    CallTimedOut,
    ElementGone,
    GoneMeanwhile,
    key_of,
    walk,
)
from refrain.surfaces.desktop.uia.nodes import NodeBuilder, needs_text
from refrain.surfaces.desktop.worker_thread import WorkerThread

_T = TypeVar("_T")
_NO_SCROLL, _NO_AMOUNT, _LARGE_INCREMENT = -1.0, 2, 3
_TAKE_SELECTION = 2  # SELFLAG_TAKESELECTION
_IN_A_DIALOG = 1.0  # seconds after which an action that has not returned is taken to be showing a modal dialog


class UiaAccess:
    def __init__(self, automation: Automation, windows: Callable[[], Awaitable[Sequence[Window]]]) -> None:
        """`windows` returns the application's own windows."""
        self._automation, self._windows = automation, windows
        self._known: dict[str, CachedElement] = {}  # by key
        self._last: tuple[AccessibleNode, ...] = ()
        self.changed_at = 0.0  # no events are subscribed to, so a change is known once a reading has found it

    async def roots(self) -> tuple[AccessibleNode, ...]:
        windows = await self._windows()
        handles = frozenset(window.id for window in windows)
        roots: list[AccessibleNode] = []
        known: dict[str, CachedElement] = {}
        for window in windows:
            with suppress(CallFailed, CallRefused):
                cached = await self._run(self._automation.window, window.id)
                known |= {key_of(each): each for each in walk(cached)}
                roots.append(NodeBuilder(await self._texts(cached), handles).top(cached, active=window.active))
        if tuple(roots) != self._last:
            self.changed_at = time.monotonic()
        self._known, self._last = known, tuple(roots)
        return self._last

    async def read(self, node: AccessibleNode) -> AccessibleNode | None:
        cached = await self._refreshed(node)
        return NodeBuilder(await self._texts(cached)).node(cached, node.index, scrolled=True) if cached else None

    async def folded(self, node: AccessibleNode) -> tuple[AccessibleNode, ...]:
        """Often finds nothing, since most frameworks make a menu's items only as it opens."""
        if not (cached := await self._refreshed(node)):
            return ()
        self._known |= {key_of(each): each for each in walk(cached)}

        def items(holder: AccessibleNode) -> list[AccessibleNode]:
            roles = {*MENU_ITEMS, "option"}
            return [item for each in holder.children for item in ([each] if each.role in roles else items(each))]

        return tuple(items(NodeBuilder({}, folded=True).node(cached)))

    async def load_rows(self, node: AccessibleNode, *, restart: bool) -> bool:
        """Scrolls the list, since a virtual list makes only the rows that show."""
        if restart:
            return await self._call(node, "Scroll", "SetScrollPercent", _NO_SCROLL, 0.0)
        cached = await self._refreshed(node)
        if not (cached and 0 <= cached.properties.get("ScrollVerticalScrollPercent", _NO_SCROLL) < 99.99):
            return False
        return await self._call(node, "Scroll", "Scroll", _NO_AMOUNT, _LARGE_INCREMENT)

    def reset_rows(self) -> None:
        """Does nothing, since the tree always holds the visible rows."""

    async def perform(self, node: AccessibleNode, move: NodeAction) -> bool:
        if not (cached := self._cached(node)):
            return False
        properties = cached.properties
        if move == "focus":
            with suppress(CallFailed, CallRefused):
                await self._run(self._automation.focus, cached.element)
                return True
            return False
        if move == "reveal":
            if await self._call(node, "ScrollItem", "ScrollIntoView"):
                return True
            # A WinForms grid scrolls to a cell only by making it the current one.
            in_a_grid = node.role in ("cell", "row")
            return in_a_grid and await self._call(node, "LegacyIAccessible", "Select", _TAKE_SELECTION)
        if move == "open":
            return await self._call(node, "ExpandCollapse", "Expand")
        # Invoke on a classic button returns only when its dialog closes, and UI Automation is stuck until then.
        if properties.get("NativeWindowHandle") and node.role == "button" and "ToggleToggleState" not in properties:
            return False
        if properties.get("IsInvokePatternAvailable") and node.role not in ("checkbox", "radio"):
            return await self._call(node, "Invoke", "Invoke")
        if "ToggleToggleState" in properties:
            return await self._call(node, "Toggle", "Toggle")
        return await self._call(node, "SelectionItem", "Select")

    async def access_keys(self, nodes: Sequence[AccessibleNode]) -> list[str]:
        return [cached.properties.get("AccessKey", "") if (cached := self._cached(node)) else "" for node in nodes]

    async def choose(self, holder: AccessibleNode, items: Sequence[AccessibleNode]) -> bool:
        if holder.role == "combobox":
            return False  # a classic one would show the item without telling its application
        if not await self._call(items[0], "SelectionItem", "Select"):
            return False
        for item in items[1:]:
            await self._call(item, "SelectionItem", "AddToSelection")
        return True

    async def set_value(self, node: AccessibleNode, value: str) -> bool:
        cached = self._cached(node)
        if cached and "RangeValueValue" in cached.properties:
            with suppress(ValueError):
                return await self._call(node, "RangeValue", "SetValue", float(value))
            return False
        if cached and cached.properties.get("NativeWindowHandle") and State.MULTILINE not in node.states:
            return False  # a file dialog shows a name that was set this way, and saves under the old one
        return await self._call(node, "Value", "SetValue", value.replace("\n", "\r\n"))

    async def append(self, node: AccessibleNode, text: str) -> bool:
        """Leaves the job to keys, since no pattern inserts text."""
        return False

    async def _call(self, node: AccessibleNode, pattern: str, method: str, *arguments: object) -> bool:
        if not (cached := self._cached(node)):
            return False
        before = {window.id for window in await self._windows()}
        call = asyncio.ensure_future(self._run(self._automation.call, cached.element, pattern, method, *arguments))
        try:
            while not (await asyncio.wait([call], timeout=_IN_A_DIALOG))[0]:
                if {window.id for window in await self._windows()} - before:
                    return True
            call.result()
        except CallRefused:
            return False
        except CallFailed as failure:
            # A button that closes its window may be gone before it can answer.
            if not (isinstance(failure, GoneMeanwhile) and before - {window.id for window in await self._windows()}):
                message = f"{pattern}.{method} ended in the error {failure}, so it is not known whether it was done."
                hint = "Look at the application before you try it again."
                raise RefrainError(Code.NOT_ACTIONABLE, message, hint, delivered=Delivered.UNKNOWN) from None
        finally:
            call.cancel()
        self.changed_at = time.monotonic()
        return True

    async def _refreshed(self, node: AccessibleNode) -> CachedElement | None:
        with suppress(CallFailed, CallRefused):
            if cached := self._cached(node):
                return await self._run(self._automation.refreshed, cached.element)
        return None

    async def _texts(self, cached: CachedElement) -> dict[str, str]:
        texts = {}
        for each in filter(needs_text, walk(cached)):
            try:
                texts[key_of(each)] = await self._run(self._automation.text, each.element)
            except (ElementGone, CallRefused):
                continue
            except CallFailed as failure:  # it must not pass for an empty field
                message = f"A field's text could not be read: error {failure}."
                raise RefrainError(Code.NOT_ACTIONABLE, message, "Try it again.") from None
        return texts

    def _cached(self, node: AccessibleNode) -> CachedElement | None:
        return self._known.get(node.key.removesuffix("#row"))

    async def _run(self, job: Callable[..., _T], *arguments: object) -> _T:
        """Runs each call on a thread of its own, so that one that hangs holds up no other."""
        worker = WorkerThread("uia")
        try:
            return await worker.run(job, *arguments)
        except CallTimedOut:
            raise TimeoutError from None
        finally:
            worker.stop()
