"""A surface's own clipboard. The browser's is shared by all workers and with the machine, so no step reads that one.

`js/clipboard.js` reports what a page copies, and pastes what is offered to it.
"""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from playwright.async_api import Frame, Page

from refrain.errors import Code
from refrain.flow.verbs import Trait
from refrain.surfaces.protocol import Gesture, NotActionable
from refrain.surfaces.web.sites import host_of
from refrain.targeting.element import Element

_TEXT = "text/plain"
_COMMAND = r"(Shift\+)?(Control|Meta|ControlOrMeta)\+(Shift\+)?"
_PASTE_KEY = re.compile(rf"{_COMMAND}[vV]|Shift\+Insert")
_COPY_KEY = re.compile(rf"{_COMMAND}([cCxX]|Insert)|Shift\+Delete")
_OFFER = "content => globalThis[Symbol.for('refrain.clipboard')]?.(content)"
_OFFER_TIMEOUT = 2  # seconds: a stuck advertisement must not hold up the page
_READABLE = 5  # seconds after an input in which the page's script may read it, as the browser allows after a person's


class Clipboard:
    def __init__(self) -> None:
        self.clear()

    def clear(self) -> None:
        self._content: dict[str, str] = {}  # by media type
        self._last_input: object = None
        self._copied_by: object = None
        self._readable_until = 0.0
        self._has_pressed_copy = False

    def read(self) -> str:
        if not (text := self._content.get(_TEXT)):
            raise _nothing_copied()
        return text

    def write(self, text: str) -> None:
        self._content, self._copied_by = {_TEXT: text} if text else {}, None

    def answer(self, report: Mapping[str, Any]) -> object:
        """Takes a report of js/clipboard.js. With None, the page goes to the browser's clipboard, as for a person."""
        if "copied" not in report:
            return self._content if time.monotonic() < self._readable_until else None
        self._content = {kind: text for kind, text in report["copied"].items() if text}
        self._copied_by = self._last_input
        return True

    async def prepare(self, gesture: Gesture, page: Page, focus: Callable[[], Awaitable[Element | None]]) -> None:
        """Comes before each gesture. Raises NotActionable for a paste that would have nothing to put in."""
        if not gesture.has(Trait.ACTIVATES):
            return
        key, element = gesture.values[0] if gesture.verb == "press" else "", gesture.element
        if _PASTE_KEY.fullmatch(key):
            await self._offer(page, element or await focus())
        self._has_pressed_copy |= bool(_COPY_KEY.fullmatch(key))
        self._last_input = gesture.verb, key, element and (element.role, element.name)
        if self._last_input == self._copied_by:  # if it copies nothing this time, the last record's text must not stay
            self._content = {}
        self._readable_until = time.monotonic() + _READABLE

    async def _offer(self, page: Page, focus: Element | None) -> None:
        # A diagram editor may keep what it copies to itself.
        pastes_its_own = self._has_pressed_copy and not (focus and "editable" in focus.traits)
        if not (self._content or pastes_its_own):
            raise _nothing_copied()
        hosts = {host_of(page.url), host_of(focus.page.url if focus else page.url)}

        def content_for(frame: Frame) -> dict[str, str]:
            return self._content if frame.url.startswith("about:") or host_of(frame.url) in hosts else {}

        offers = asyncio.gather(
            *(frame.evaluate(_OFFER, content_for(frame)) for frame in page.frames), return_exceptions=True
        )
        await asyncio.wait([offers], timeout=_OFFER_TIMEOUT)


def _nothing_copied() -> NotActionable:
    """It is not final, since a page may copy a moment after the click."""
    return NotActionable("no text has been copied", code=Code.NOT_FOUND)
