"""One surface's entries in the journal, whether a command or a person made them."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import TYPE_CHECKING, cast

from refrain.acting.actor import Actor
from refrain.acting.verify.messages import new_messages
from refrain.errors import RefrainError
from refrain.flow.model import Effect
from refrain.flow.verbs import BROWSER, DESKTOP, Trait
from refrain.recorder.entry import Entry
from refrain.recorder.recording import Recording
from refrain.surfaces.observation import Cause, Observation, Request

if TYPE_CHECKING:
    from refrain.surfaces.desktop.surface import DesktopSurface

_LATE = 5.0  # seconds within which what a step set off still counts as its effect


class SurfaceJournal:
    def __init__(self, recording: Recording, actor: Actor) -> None:
        self._recording, self._actor, self._surface = recording, actor, actor.surface
        self.surface_name = DESKTOP if actor.surface.capabilities.windows else BROWSER
        self.positions: list[int] = []  # of its entries
        self.has_written = False
        self._open: tuple[int, Entry] | None = None  # the last step that acted, whose effects may still be coming
        self._typed: tuple[int, Entry] | None = None  # the last step that typed

    def add(self, entry: Entry, summary: str) -> int:
        """`summary` is what `undo` says of it. An entry with none is passed over by `undo`."""
        self.has_written |= bool(entry.writes or entry.risk) or entry.effect is Effect.WRITE
        if self.surface_name == DESKTOP and (entry.step.into or entry.step.saves_to):
            cast("DesktopSurface", self._surface).ending.note_reading()
        self.positions.append(position := self._recording.add(entry, summary))
        return position

    def await_late_effects(self, position: int, entry: Entry) -> None:
        self._open = position, entry
        if entry.has(Trait.TYPES):
            self._typed = self._open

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
            if amended.has(Trait.TYPES):
                self._typed = position, amended

    async def leave_field(self) -> None:
        """Some pages save a field as it is left. Amends the step that typed in it, and raises if the page refuses."""
        typed, self._typed = self._typed, None
        if typed is None or typed[0] not in dict(self._recording.undoable):
            return
        result = await self._actor.leave_field()
        if result is None or not (result.write_requests or result.failure):
            return
        (position, entry), self._open = typed, None
        then, now = entry.observation, result.observation or entry.observation
        requests = tuple(dict.fromkeys((*then.requests, *now.requests)))
        entry = replace(
            entry,
            observation=replace(now, requests=requests, url_before=then.url_before),
            writes=(*entry.writes, *result.write_requests),
            risk=entry.risk or result.risk,
            failed=result.failure.code if isinstance(result.failure, RefrainError) else "",
        )
        self._recording.amend(position, entry)
        result.raise_if_failed()

    async def _with_late_windows(self, entry: Entry) -> Entry | None:
        then = entry.observation
        if not (entry.effect is Effect.WRITE or entry.risk) or then.exited:
            return None
        now = await self._surface.settle(time.monotonic())
        if now.page.headings == then.page.headings and not now.exited:
            return None
        return replace(
            entry, observation=replace(then, page=now.page, modals=then.modals or now.modals, exited=now.exited)
        )

    async def _with_late_requests(self, entry: Entry, closing: bool) -> Entry | None:
        then = entry.observation
        # A socket's reply may take its time, and 202 says that the work has only been taken on.
        said = [each for each in new_messages(then) if not each.text.endswith(("…", "..."))]
        awaits_a_reply = any((each.is_message and not said) or each.status == 202 for each in entry.writes)
        if not (closing or awaits_a_reply or _new_requests(self._surface.observation(), then)):
            return None
        if (facts := await self._actor.observer.look_again(_LATE if closing else 0)) is None:
            return None
        late, now = _new_requests(facts.observation, then), facts.observation
        if any(each.document and not _is_the_steps(each) for each in late):
            return None
        writes = tuple(each for each in facts.write_requests if each not in late or _is_the_steps(each))
        has_more_effects = awaits_a_reply or any(each.document or each in writes for each in late)
        if not (late or has_more_effects):
            return None
        self._surface.claim_requests()
        if entry.verb == "open" or not has_more_effects:
            return replace(entry, observation=replace(then, requests=(*then.requests, *late), polling=now.polling))
        return replace(entry, observation=now, writes=writes)


def _is_the_steps(late: Request) -> bool:
    """Whether it belongs to the step before it, and not to the time that has passed."""
    is_soon = late.after <= _LATE and not late.document
    return late.cause is Cause.DIRECT or is_soon or (bool(late.carries) and not late.document)


def _new_requests(now: Observation, then: Observation) -> list[Request]:
    """What has come since, other than the GETs of scripts."""
    known = {(each.url, each.after) for each in then.requests}
    is_a_page = {each: each.document and each.own_site and each.cause is not Cause.ARRIVAL for each in now.requests}
    return [
        each
        for each in now.requests
        if (each.url, each.after) not in known and (is_a_page[each] or each.method != "GET")
    ]
