"""The parts of a session that is recording: what all of it shares, and a side for each surface."""

from __future__ import annotations

import time
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress
from typing import TYPE_CHECKING, Any

from refrain.acting.fence.audit import Audit
from refrain.acting.fence.fence import Fence
from refrain.acting.fence.gate import Gate, Hooks
from refrain.acting.step import Actor
from refrain.acting.steps.call import ToolServers
from refrain.acting.steps.launch import let_finish
from refrain.errors import Code, RefrainError
from refrain.recorder.recording import Recording
from refrain.session.draft import Drafter
from refrain.session.record_step import StepRecorder
from refrain.session.record_user import UserRecorder
from refrain.session.typed_values import TypedValues
from refrain.session.view import View
from refrain.session.vision import Vision
from refrain.settings import Settings
from refrain.surfaces.user_action import UserCapture

if TYPE_CHECKING:
    from refrain.surfaces.desktop.surface import DesktopSurface
    from refrain.surfaces.web.surface import WebSurface


class SurfaceSession:
    def __init__(self, opened: Opened, surface: WebSurface | DesktopSurface, *, approved: bool) -> None:
        self._opened, self.surface, self.approved = opened, surface, approved
        self.actor = Actor(surface, opened.gate, opened.recording.vault, opened.tools)
        self.step_recorder = StepRecorder(self.actor, opened.gate, opened.recording, opened.view, opened.typed_values)
        self.user_recorder: UserRecorder | None = None
        self._stack = AsyncExitStack()
        self._stack.push_async_callback(surface.close)

    async def watch(self) -> None:
        watching: AbstractAsyncContextManager[UserCapture] = self.surface.watching()
        opened, person = self._opened, await self._stack.enter_async_context(watching)
        self.user_recorder = UserRecorder(
            person, self.actor, opened.gate, self.step_recorder, opened.recording, opened.typed_values
        )
        self.step_recorder.before_entry = self.user_recorder.flush
        self._stack.push_async_callback(self.user_recorder.stop)

    async def catch_up(self, timeout: float, *, closing: bool) -> None:
        """Journals all that has happened here so far."""
        if self.user_recorder:
            await self.user_recorder.flush()
        if closing and not getattr(self.surface, "exited", False):
            self.surface.set_deadline(time.monotonic() + timeout)
            if self.step_recorder.on == "desktop":
                await let_finish(self.surface)
            await self.step_recorder.catch_up(closing=True)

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
        self.view, self.typed_values = View(recording.vault), TypedValues(recording, values)
        audit = Audit(recording.vault, session=name, flow=recording.header.name)
        self.gate, self.tools = (
            Gate(fence, audit, settings.reads, Hooks(), recording=True),
            ToolServers(settings.servers),
        )
        self.drafter = Drafter(values, self.typed_values.given, self.view)
        self.vision = Vision(recording, self.drafter, settings.model)
        self.escalates = False  # by itself, at the second DOM failure
        self.sides: dict[str, SurfaceSession] = {}
        self.owner = self.on = ""  # the surface that opened the recording; that of the current command

    @property
    def side(self) -> SurfaceSession:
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

    def add(self, surface: WebSurface | DesktopSurface, *, approved: bool) -> SurfaceSession:
        side = SurfaceSession(self, surface, approved=approved or any(each.approved for each in self.sides.values()))
        self.sides[side.step_recorder.on], self.on, self.owner = (
            side,
            side.step_recorder.on,
            self.owner or side.step_recorder.on,
        )
        return side

    async def turn_to(self, surface: str) -> None:
        """A command comes after all that a person has done, and after what the other surface's last step set off."""
        for name, side in self.sides.items():
            with suppress(RefrainError):  # a crash is told to a command for that surface
                await side.catch_up(self.timeout, closing=name == self.on != surface)
        if surface != self.on:
            self.on, self.vision.shown = surface, None
            self.gate.fence.left_page()
            self.recording.gate.reset()

    async def remove(self, surface: str) -> None:
        if side := self.sides.pop(surface, None):
            self.recording.gate.checked(surface)
            await side.close()

    async def close(self) -> None:
        await self.tools.close()
        for surface in list(self.sides):
            await self.remove(surface)
