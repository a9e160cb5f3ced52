"""`expect` and `wait` as steps of their own."""

from __future__ import annotations

import time

from refrain.acting.action import Action, Heal, Outcome
from refrain.acting.locate.retry import HEAL_DELAY, Pursuer
from refrain.acting.verify.checks import UNREADABLE, Checker
from refrain.acting.verify.heal import mend
from refrain.errors import Code, RefrainError
from refrain.surfaces.observation import Observation
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import CONTROLS


class Waiter:
    def __init__(self, pursuer: Pursuer, checker: Checker) -> None:
        self._pursuer, self._checker = pursuer, checker

    async def wait(self, action: Action, outcome: Outcome) -> None:
        surface, check, started = self._pursuer.surface, action.checks[0], time.monotonic()
        if check.gone:
            await self._pursuer.quiet(action.timeout)
        while shortfall := await self._checker.shortfall(check, observation := await surface.settle(time.monotonic())):
            waited = time.monotonic() - started
            if self._pursuer.heals and waited > HEAL_DELAY and not await surface.busy():
                outcome.heals = await self._mended(action, observation)
            outcome.skipped = action.optional and waited > action.timeout and not outcome.heals
            if outcome.heals or outcome.skipped:
                return
            if waited > action.timeout:
                shown = [each.text for each in observation.messages if each.fresh or each.tone in ("error", "alert")]
                says = "".join(f' The page says: "{text}"' for text in shown[:3])
                hint = "If the page is just slow, raise --timeout."
                raise RefrainError(Code.EXPECTATION_FAILED, f"Expected {check}, but {shortfall}.{says}", hint)
            await surface.pause()
        if self._pursuer.recording and (element := self._checker.element):
            outcome.capture = await surface.capture(element, reading=element.role not in CONTROLS)

    async def ask(self, action: Action, outcome: Outcome) -> None:
        """The condition of <if> or <while>. It is judged once the page is at rest; a `timeout` waits for a yes."""
        surface, give_up = self._pursuer.surface, time.monotonic() + action.timeout
        await self._pursuer.quiet(action.timeout)
        while True:
            shortfall = await self._checker.shortfall(action.checks[0], await surface.settle(time.monotonic()))
            unsure = shortfall == UNREADABLE or (bool(shortfall) and await surface.busy())
            if not shortfall or not (unsure or "patient" in action.options) or time.monotonic() > give_up:
                break
            await surface.pause()
        if shortfall == UNREADABLE:
            raise RefrainError(Code.TIMEOUT, "The page cannot be read, so the condition is open.", "Raise --timeout.")
        outcome.value = not shortfall

    async def _mended(self, action: Action, observation: Observation) -> list[Heal]:
        check = action.checks[0]
        if not isinstance(check.locator, BoundTarget):
            return [] if check.url else mend(action, [check], None, observation, (), self._pursuer.lexicon)
        if check.gone or check.text or check.url or check.heading or check.locator.evidence is None:
            return []
        resolution = await self._pursuer.search(check.locator, "expect").resolution(check.locator)
        return [Heal.of_target(check.locator, resolution, None)] if resolution.winner else []
