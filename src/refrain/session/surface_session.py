"""One surface of a session: its browser, or its application."""

from __future__ import annotations

import time
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, cast

from refrain.acting.actor import Actor
from refrain.flow.verbs import DESKTOP
from refrain.session.context import SessionContext
from refrain.session.record_step import StepRecorder
from refrain.session.record_user import UserRecorder
from refrain.session.surface_journal import SurfaceJournal
from refrain.surfaces.protocol import LiveSurface

if TYPE_CHECKING:
    from refrain.surfaces.desktop.ending import Ending
    from refrain.surfaces.desktop.surface import DesktopSurface


class SurfaceSession:
    def __init__(self, context: SessionContext, surface: LiveSurface, *, approved: bool) -> None:
        self._context, self.surface = context, surface
        self.actor = Actor(context.runtime, surface)
        self.journal = SurfaceJournal(context.recording, self.actor)
        self.name = self.journal.surface_name
        self.steps = StepRecorder(context, surface, self.actor, self.journal, approved=approved)
        self._finished_at = 0  # how many entries it had then
        self._stack = AsyncExitStack()
        self._stack.push_async_callback(surface.close)

    @property
    def has_exited(self) -> bool:
        """Whether its application has ended cleanly."""
        return bool(getattr(self.surface, "exited", False))

    async def watch_user(self) -> None:
        """From now on, also records what a person does by hand."""
        capture = await self._stack.enter_async_context(self.surface.watching())
        self.steps.user_recorder = recorder = UserRecorder(self._context, capture, self.actor, self.journal)
        self._stack.push_async_callback(recorder.stop)

    async def catch_up(self, *, closing: bool, timeout: float) -> None:
        """Journals all that has happened here so far. `closing` waits for what the last step may still set off."""
        if self.steps.user_recorder:
            await self.steps.user_recorder.flush()
        if closing and not self.has_exited:
            self.surface.set_deadline(time.monotonic() + timeout)
            if self.name == DESKTOP:
                await self._ending.await_rest(has_written=self.journal.has_written)
            await self.journal.add_late_effects(closing=True)

    async def finish(self) -> None:
        """Leaves a page's last field, or has an application quit. Raises, once, if the work may not be saved."""
        if self.name != DESKTOP:
            async with self.surface.unwatched():
                await self.journal.leave_field()
        elif self._finished_at != len(self.journal.positions):
            self._finished_at = len(self.journal.positions)
            await self._ending.await_saving(has_written=self.journal.has_written)
            await self._ending.quit(has_written=self.journal.has_written)

    @property
    def _ending(self) -> Ending:
        return cast("DesktopSurface", self.surface).ending

    async def close(self) -> None:
        await self._stack.aclose()
