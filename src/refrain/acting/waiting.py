"""`expect` and `wait` as steps of their own."""

from __future__ import annotations

import time

from refrain.acting.action import Action, Heal, Outcome
from refrain.acting.checks import Checker
from refrain.acting.mending import mend
from refrain.acting.pursuit import GRACE, Pursuer
from refrain.errors import Code, RefrainError
from refrain.surfaces.effects import Effects
from refrain.targeting.element import CONTROLS
from refrain.targeting.sought import Sought


class Waiter:
    def __init__(self, pursuer: Pursuer, checker: Checker) -> None:
        self._pursuer, self._checker = pursuer, checker

    async def wait(self, action: Action, outcome: Outcome) -> None:
        surface, check, started = self._pursuer.surface, action.checks[0], time.monotonic()
        if check.gone:
            await self._pursuer.quiet(action.timeout)
        while shortfall := await self._checker.shortfall(check, effects := await surface.settle(time.monotonic())):
            waited = time.monotonic() - started
            if self._pursuer.heals and waited > GRACE and not await surface.busy():
                outcome.heals = await self._mended(action, effects)
            outcome.skipped = action.optional and waited > action.timeout and not outcome.heals
            if outcome.heals or outcome.skipped:
                return
            if waited > action.timeout:
                shown = [each.text for each in effects.messages if each.fresh or each.tone in ("error", "alert")]
                says = "".join(f' The page says: "{text}"' for text in shown[:3])
                hint = "If the page is just slow, raise --timeout."
                raise RefrainError(Code.EXPECTATION_FAILED, f"Expected {check}, but {shortfall}.{says}", hint)
            await surface.pause()
        if self._pursuer.recording and (element := self._checker.element):
            outcome.sighting = await surface.sighting(element, reading=element.role not in CONTROLS)

    async def _mended(self, action: Action, effects: Effects) -> list[Heal]:
        check = action.checks[0]
        if not isinstance(check.aim, Sought):
            return [] if check.url else mend(action, [check], None, effects, (), self._pursuer.lexicon)
        if check.gone or check.text or check.url or check.heading or check.aim.evidence is None:
            return []
        verdict = await self._pursuer.seeker(check.aim, "expect").verdict(check.aim)
        return [Heal.of_target(check.aim, verdict, None)] if verdict.winner else []
