"""One surface's entries in the journal, whether a command or a person made them."""

from __future__ import annotations

import time
from dataclasses import replace

from refrain.acting.actor import Actor
from refrain.flow.model import Effect
from refrain.flow.verbs import BROWSER, DESKTOP
from refrain.recorder.entry import Entry
from refrain.recorder.recording import Recording
from refrain.surfaces.observation import Cause, Observation, Request

_LATE = 5.0  # seconds within which what a step set off still counts as its effect


class SurfaceJournal:
    def __init__(self, recording: Recording, actor: Actor) -> None:
        self._recording, self._actor, self._surface = recording, actor, actor.surface
        self.surface_name = DESKTOP if actor.surface.url.startswith("app:") else BROWSER
        self.positions: list[int] = []  # of its entries
        self._open: tuple[int, Entry] | None = None  # the last step that acted, whose effects may still be coming

    def add(self, entry: Entry, summary: str) -> int:
        """`summary` is what `undo` says of it. An entry with none is passed over by `undo`."""
        self.positions.append(position := self._recording.add(entry, summary))
        return position

    def await_late_effects(self, position: int, entry: Entry) -> None:
        self._open = position, entry

    def forget_last(self) -> None:
        """What comes from now on is not the last step's doing."""
        self._open = None

    async def add_late_effects(self, *, closing: bool = False) -> None:
        """Amends the last step with what came after its command had returned: a debounced save, a timed redirect."""
        if self._open is None or self._surface.dialog:
            return
        (position, entry), self._open = self._open, None
        in_application = self.surface_name == DESKTOP
        if amended := await (
            self._with_late_windows(entry) if in_application else self._with_late_requests(entry, closing)
        ):
            self._recording.amend(position, amended)

    async def _with_late_windows(self, entry: Entry) -> Entry | None:
        then = entry.observation
        if entry.effect is not Effect.WRITE or then.exited:
            return None
        now = await self._surface.settle(time.monotonic())
        if now.page.headings == then.page.headings and not now.exited:
            return None
        return replace(entry, observation=replace(then, page=now.page, exited=now.exited))

    async def _with_late_requests(self, entry: Entry, closing: bool) -> Entry | None:
        if not closing and not _new_requests(self._surface.observation(), entry.observation):
            return None
        wait = _LATE if closing else 0
        now = await self._surface.settle(time.monotonic() + wait, linger=wait)
        late = _new_requests(now, entry.observation)
        are_its_own = all(each.after <= _LATE and each.cause is Cause.DIRECT for each in late)
        if entry.verb == "open" or not (late and are_its_own):
            return None
        self._surface.claim_requests()
        return replace(entry, observation=now, writes=self._actor.observer.writes_in(now))


def _new_requests(now: Observation, then: Observation) -> list[Request]:
    """The navigations and posts to the page's own site that have come since."""
    known = {(each.url, each.after) for each in then.requests}
    return [
        each
        for each in now.requests
        if (each.url, each.after) not in known
        and each.cause not in (Cause.BACKGROUND, Cause.ARRIVAL)
        and each.own_site
        and (each.document or each.method != "GET")
    ]
