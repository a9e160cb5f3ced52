"""The parts of a session that is recording: what all of it shares, and a side for each surface."""

from __future__ import annotations

import time
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from typing import TYPE_CHECKING, Any

from refrain.acting.actor import Actor
from refrain.acting.audit import Audit
from refrain.acting.fence import Fence
from refrain.acting.passage import Hooks, Passage
from refrain.acting.starting import let_finish
from refrain.acting.tools import Toolbox
from refrain.errors import Code, RefrainError
from refrain.recorder.recording import Recording
from refrain.session.drafting import Drafter
from refrain.session.scribe import Scribe
from refrain.session.stepper import Stepper
from refrain.session.typist import Typist
from refrain.session.view import View
from refrain.session.vision import Vision
from refrain.settings import Settings
from refrain.surfaces.deed import Watched

if TYPE_CHECKING:
    from refrain.surfaces.desktop.surface import DesktopSurface
    from refrain.surfaces.web.surface import WebSurface


class Side:
    def __init__(self, opened: Opened, surface: WebSurface | DesktopSurface, *, approved: bool) -> None:
        self._opened, self.surface, self.approved = opened, surface, approved
        self.actor = Actor(surface, opened.passage, opened.recording.vault, opened.tools)
        self.stepper = Stepper(self.actor, opened.passage, opened.recording, opened.view, opened.typist)
        self.scribe: Scribe | None = None
        self._stack = AsyncExitStack()
        self._stack.push_async_callback(surface.close)

    async def watch(self) -> None:
        watching: AbstractAsyncContextManager[Watched] = self.surface.watching()
        opened, person = self._opened, await self._stack.enter_async_context(watching)
        self.scribe = Scribe(person, self.actor, opened.passage, self.stepper, opened.recording, opened.typist)
        self.stepper.before_entry = self.scribe.flush
        self._stack.push_async_callback(self.scribe.stop)

    async def catch_up(self, timeout: float, *, closing: bool) -> None:
        """Journals all that has happened here so far."""
        if self.scribe:
            await self.scribe.flush()
        if closing and not getattr(self.surface, "exited", False):
            self.surface.allow(time.monotonic() + timeout)
            if self.stepper.on == "desktop":
                await let_finish(self.surface)
            await self.stepper.catch_up(closing=True)

    async def close(self) -> None:
        await self._stack.aclose()


class Opened:
    def __init__(
        self,
        recording: Recording,
        settings: Settings,
        fence: Fence,
        values: dict[str, Any],
        *,
        name: str,
        timeout: float,
    ) -> None:
        self.recording, self.settings, self.lexicon, self.timeout = recording, settings, fence.lexicon, timeout
        self.view, self.typist = View(recording.vault), Typist(recording, values)
        audit = Audit(recording.vault, session=name, flow=recording.opening.name)
        self.passage, self.tools = (
            Passage(fence, audit, settings.reads, Hooks(), recording=True),
            Toolbox(settings.servers),
        )
        self.drafter = Drafter(values, self.typist.given, self.view)
        self.vision = Vision(recording, self.drafter, settings.model)
        self.escalates = False  # by itself, at the second DOM failure
        self.sides: dict[str, Side] = {}
        self.owner = self.on = ""  # the surface that opened the recording; that of the current command

    @property
    def side(self) -> Side:
        if self.on not in self.sides:
            hint = f"`{self.on} open` joins this recording."
            raise RefrainError(Code.NO_SESSION, f"This session has no {self.on} open.", hint)
        return self.sides[self.on]

    @property
    def surface(self) -> WebSurface | DesktopSurface:
        return self.side.surface

    @property
    def actor(self) -> Actor:
        return self.side.actor

    def add(self, surface: WebSurface | DesktopSurface, *, approved: bool) -> Side:
        side = Side(self, surface, approved=approved or any(each.approved for each in self.sides.values()))
        self.sides[side.stepper.on], self.on, self.owner = side, side.stepper.on, self.owner or side.stepper.on
        return side

    async def turn_to(self, surface: str) -> None:
        """A command comes after all that a person has done, and after what the other surface's last step set off."""
        for name, side in self.sides.items():
            with suppress(RefrainError):  # a crash is told to a command for that surface
                await side.catch_up(self.timeout, closing=name == self.on != surface)
        if surface != self.on:
            self.on, self.vision.shown = surface, None
            self.passage.fence.left_page()
            self.recording.gate.reset()

    async def remove(self, surface: str) -> None:
        if side := self.sides.pop(surface, None):
            self.recording.gate.checked(surface)
            await side.close()

    async def close(self) -> None:
        await self.tools.close()
        for surface in list(self.sides):
            await self.remove(surface)
