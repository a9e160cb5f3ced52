"""UI Automation as an Access."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import TypeVar

from refrain.surfaces.desktop.backend import Move
from refrain.surfaces.desktop.node import MENU_ITEMS, Node, Window
from refrain.surfaces.desktop.uia.facts import Automation, Facts, Gone, Refused, Unanswered
from refrain.surfaces.desktop.uia.nodes import Translator, key_of, needs_text, walk
from refrain.surfaces.desktop.worker import Worker

_T = TypeVar("_T")
_NO_SCROLL, _NO_AMOUNT, _LARGE_INCREMENT = -1.0, 2, 3
_IN_A_DIALOG = 1.0  # seconds after which an action that has not returned is taken to be showing a modal dialog


class UiaAccess:
    def __init__(self, automation: Automation, windows: Callable[[], Awaitable[Sequence[Window]]]) -> None:
        """`windows` gives the application's own."""
        self._automation, self._windows = automation, windows
        self._known: dict[str, Facts] = {}  # by key
        self._last: tuple[Node, ...] = ()
        self.changed_at = 0.0  # no events are subscribed to, so a change is known once a walk has met it

    async def trees(self) -> tuple[Node, ...]:
        windows = await self._windows()
        handles = frozenset(window.id for window in windows)
        trees: list[Node] = []
        known: dict[str, Facts] = {}
        for window in windows:
            with suppress(Gone, Refused):
                facts = await self._run(self._automation.window, window.id)
                known |= {key_of(each): each for each in walk(facts)}
                trees.append(Translator(await self._texts(facts), handles).top(facts, active=window.active))
        if tuple(trees) != self._last:
            self.changed_at = time.monotonic()
        self._known, self._last = known, tuple(trees)
        return self._last

    async def read(self, node: Node) -> Node | None:
        facts = await self._refreshed(node)
        return Translator(await self._texts(facts)).node(facts, node.index, scrolled=True) if facts else None

    async def folded(self, node: Node) -> tuple[Node, ...]:
        """Most frameworks make a menu's items only as it opens, and then there are none here."""
        if not (facts := await self._refreshed(node)):
            return ()
        self._known |= {key_of(each): each for each in walk(facts)}

        def items(holder: Node) -> list[Node]:
            roles = {*MENU_ITEMS, "option"}
            return [item for each in holder.children for item in ([each] if each.role in roles else items(each))]

        return tuple(items(Translator({}, folded=True).node(facts)))

    async def turn(self, node: Node, *, restart: bool) -> bool:
        """A virtual list makes only the rows that show, so it has to scroll."""
        if restart:
            return await self._call(node, "Scroll", "SetScrollPercent", _NO_SCROLL, 0.0)
        facts = await self._refreshed(node)
        if not (facts and 0 <= facts.properties.get("ScrollVerticalScrollPercent", _NO_SCROLL) < 99.99):
            return False
        return await self._call(node, "Scroll", "Scroll", _NO_AMOUNT, _LARGE_INCREMENT)

    def rewind(self) -> None:
        """The rows that are here are always those that show."""

    async def perform(self, node: Node, move: Move) -> bool:
        if not (facts := self._facts(node)):
            return False
        told = facts.properties
        if move == "focus":
            with suppress(Gone, Refused):
                await self._run(self._automation.focus, facts.element)
                return True
            return False
        if move == "reveal":
            return await self._call(node, "ScrollItem", "ScrollIntoView")
        if move == "open":
            return await self._call(node, "ExpandCollapse", "Expand")
        # Invoke on a classic button returns only when its dialog closes, and UI Automation is stuck until then.
        if told.get("NativeWindowHandle") and node.role == "button" and "ToggleToggleState" not in told:
            return False
        if told.get("IsInvokePatternAvailable") and node.role not in ("checkbox", "radio"):
            return await self._call(node, "Invoke", "Invoke")
        if "ToggleToggleState" in told:
            return await self._call(node, "Toggle", "Toggle")
        return await self._call(node, "SelectionItem", "Select")

    async def choose(self, holder: Node, items: Sequence[Node]) -> bool:
        if holder.role == "combobox":
            return False  # a classic one would show the item without telling its application
        if not await self._call(items[0], "SelectionItem", "Select"):
            return False
        for item in items[1:]:
            await self._call(item, "SelectionItem", "AddToSelection")
        return True

    async def set_value(self, node: Node, value: str) -> bool:
        facts = self._facts(node)
        if facts and "RangeValueValue" in facts.properties:
            with suppress(ValueError):
                return await self._call(node, "RangeValue", "SetValue", float(value))
            return False
        if facts and facts.properties.get("NativeWindowHandle") and "multiline" not in node.states:
            return False  # a file dialog shows a name that was set this way, and saves under the old one
        return await self._call(node, "Value", "SetValue", value.replace("\n", "\r\n"))

    async def append(self, node: Node, text: str) -> bool:
        """No pattern inserts text, so that is left to keys."""
        return False

    async def _call(self, node: Node, pattern: str, method: str, *arguments: object) -> bool:
        if not (facts := self._facts(node)):
            return False
        before = {window.id for window in await self._windows()}
        call = asyncio.ensure_future(self._run(self._automation.call, facts.element, pattern, method, *arguments))
        try:
            while not (await asyncio.wait([call], timeout=_IN_A_DIALOG))[0]:
                if {window.id for window in await self._windows()} - before:
                    return True
            call.result()
        except Refused:
            return False
        except Gone:
            pass  # a button that closes its window may be gone before it can answer
        finally:
            call.cancel()
        self.changed_at = time.monotonic()
        return True

    async def _refreshed(self, node: Node) -> Facts | None:
        with suppress(Gone, Refused):
            if facts := self._facts(node):
                return await self._run(self._automation.refreshed, facts.element)
        return None

    async def _texts(self, facts: Facts) -> dict[str, str]:
        texts = {}
        for each in filter(needs_text, walk(facts)):
            with suppress(Gone, Refused):
                texts[key_of(each)] = await self._run(self._automation.text, each.element)
        return texts

    def _facts(self, node: Node) -> Facts | None:
        return self._known.get(node.key.removesuffix("#row"))

    async def _run(self, job: Callable[..., _T], *arguments: object) -> _T:
        """Each on a thread of its own, so that one that hangs holds up no other."""
        worker = Worker("uia")
        try:
            return await worker.run(job, *arguments)
        except Unanswered:
            raise TimeoutError from None
        finally:
            worker.stop()
