"""Keeps after a step's element, past whatever is in the way, for as long as nothing has been delivered."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable

from refrain.acting.action import Action, Locator, Outcome, TargetError
from refrain.acting.locate import banners
from refrain.acting.locate.find import Finder
from refrain.acting.locate.pixels import PixelFinder
from refrain.acting.locate.recover import Search
from refrain.errors import Code, Delivered, RefrainError
from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.surfaces.protocol import Gesture, NotActionable, Surface
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element, ElementCapture

QUIET_TIMEOUT = 3.0  # seconds for a page that is never quiet
HEAL_DELAY = 0.5  # seconds that the exact thing gets to turn up on a quiet page, before a like one is taken for it
_MOST_BANNERS = 3

Attempt = Callable[[Action, Outcome, float], Awaitable[None]]  # also gets the time when the step began


class Pursuer:
    def __init__(
        self, surface: Surface, lexicon: Lexicon, pixel_finder: PixelFinder, *, recording: bool, heals: bool
    ) -> None:
        self.surface, self.lexicon, self.recording, self.heals = surface, lexicon, recording, heals
        self.finder = Finder(surface, lexicon, pixel_finder)

    def search(self, locator: Locator, verb: str, *, heal: bool = True) -> Search:
        return Search(self.surface, self.finder, self.lexicon, locator, verb, heal=self.heals and heal)

    def refuse_while_asking(self, action: Action) -> None:
        if (dialog := self.surface.dialog) and action.verb != "dialog":
            message = f'The page is asking "{shorten(dialog.text, 200)}", and takes nothing else until answered.'
            raise RefrainError(Code.DIALOG_OPEN, message, "Answer it with `dialog accept` or `dialog dismiss`.")

    async def quiet(self, timeout: float) -> None:
        give_up = time.monotonic() + min(timeout, QUIET_TIMEOUT)
        while time.monotonic() < give_up and await self.surface.busy():
            await self.surface.pause()

    async def capture(self, element: Element, *, reading: bool) -> ElementCapture:
        return ElementCapture(element) if element.pixels else await self.surface.capture(element, reading=reading)

    async def wait_for(self, locator: Locator, verb: str, timeout: float) -> Element:
        outcome = Outcome()
        await self.pursue(Action(verb, locator, timeout=timeout), outcome, None)
        assert outcome.element
        return outcome.element

    async def pursue(self, action: Action, outcome: Outcome, attempt: Attempt | None) -> None:
        """Finds the element and makes the attempt, which raises NotActionable to be tried again."""
        started = time.monotonic()
        deadline, closed = started + action.timeout, 0
        search = self.search(action.locator, action.verb, heal=not action.optional) if action.locator else None
        while True:
            self.surface.set_deadline(deadline)
            try:
                outcome.element = await search.look() if search else None
                outcome.heals = [search.heal] if search and search.heal else []
                return await attempt(action, outcome, started) if attempt else None
            except TargetError as missed:
                if outcome.delivered is not Delivered.NO or missed.code is Code.STALE_REF:
                    raise
                missed.candidates = (search and search.passed_over) or missed.candidates
                error: RefrainError = missed
                quiet, waited = not await self.surface.busy(), time.monotonic() - started
                ripe = (quiet and waited > min(HEAL_DELAY, action.timeout / 4)) or waited > action.timeout * 0.6
                if action.optional and missed.code is Code.NOT_FOUND and (quiet or waited > QUIET_TIMEOUT):
                    break
                if ripe and search and outcome.element is None and await search.try_harder(missed):
                    deadline = max(deadline, time.monotonic() + action.timeout / 2)
                    continue
                if missed.code is Code.AMBIGUOUS_TARGET and quiet and ripe:
                    raise
                in_the_way = quiet
            except NotActionable as blocked:
                error, in_the_way = _obstructed(action, outcome.element, blocked), blocked.covered
                if blocked.final:
                    raise error from None
            self.refuse_while_asking(action)
            if in_the_way and closed < _MOST_BANNERS and await self._close_banner(action, outcome):
                closed, deadline = closed + 1, time.monotonic() + action.timeout
            elif time.monotonic() < deadline:
                await self.surface.pause()
            elif action.optional:
                break
            else:
                raise error from None
        outcome.skipped = True
        return None

    async def _close_banner(self, action: Action, outcome: Outcome) -> bool:
        about_such_a_box = (
            isinstance(action.locator, BoundTarget) and action.locator.has("overlay") and outcome.element is None
        )
        if self.recording or action.optional or about_such_a_box:
            return False
        if not (control := banners.way_out((await self.surface.gather_overlays()).elements, self.lexicon)):
            return False
        try:
            await self.surface.begin()
            await self.surface.deliver(Gesture("click", control))
        except NotActionable:
            return False
        await self.surface.settle(time.monotonic() + action.timeout)
        self.surface.claim()  # where the page sends that choice is no write of the job's
        outcome.notes.append(f'Closed a banner with "{control.name}": {shorten(control.overlay, 80)}')
        return True


def _obstructed(action: Action, element: Element | None, blocked: NotActionable) -> RefrainError:
    hint = "Close what covers it first." if blocked.covered else "Nothing was done."
    subject = f" {element}" if element else ""
    return RefrainError(
        blocked.code,
        f"Cannot {'use the menu' if action.verb == 'menu' else action.verb}{subject}: {blocked.reason}.",
        hint,
    )
