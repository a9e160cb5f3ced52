"""`expect` and `wait` as steps of their own, and the condition of an <if> or a <while>."""

from __future__ import annotations

import time

from refrain.acting.action import Action, Check, Mode
from refrain.acting.context import StepContext
from refrain.acting.locate.find import Finder
from refrain.acting.locate.ready import wait_until_quiet
from refrain.acting.locate.recover import Search
from refrain.acting.locate.retry import HEAL_DELAY
from refrain.acting.result import Heal, StepResult
from refrain.acting.verify.checks import UNREADABLE, Checker
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.heal import heal_checks
from refrain.errors import Code, RefrainError
from refrain.surfaces.observation import Observation
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import CONTROLS


class Waiter:
    def __init__(self, finder: Finder, mode: Mode) -> None:
        self._finder, self._surface, self._checker, self._mode = finder, finder.surface, Checker(finder), mode

    async def wait(self, action: Action) -> StepResult:
        """Waits until the step's check holds. Raises if it does not by the time-out."""
        surface, check, started = self._surface, action.checks[0], time.monotonic()
        if check.gone:
            await wait_until_quiet(surface, action.timeout)
        while shortfall := await self._checker.shortfall(check, observation := await surface.settle(time.monotonic())):
            waited = time.monotonic() - started
            may_heal = self._mode.healing and waited > HEAL_DELAY and not await surface.busy()
            if may_heal and (heals := await self._heal(action, observation)):
                return StepResult(heals=heals)
            if waited > action.timeout:
                if action.optional:
                    return StepResult(skipped=True)
                raise _unmet(check, shortfall, observation)
            await surface.pause()
        if self._mode.recording and (element := self._checker.element):
            return StepResult(capture=await surface.capture(element, reading=element.role not in CONTROLS))
        return StepResult()

    async def ask(self, action: Action) -> StepResult:
        """Answers a condition once the page is quiet. One that has its own `timeout` waits that long for a yes."""
        surface, give_up = self._surface, time.monotonic() + action.timeout
        await wait_until_quiet(surface, action.timeout)
        while True:
            shortfall = await self._checker.shortfall(action.checks[0], await surface.settle(time.monotonic()))
            unsure = shortfall == UNREADABLE or (bool(shortfall) and await surface.busy())
            if not shortfall or not (unsure or "patient" in action.options) or time.monotonic() > give_up:
                break
            await surface.pause()
        if shortfall == UNREADABLE:
            raise RefrainError(Code.TIMEOUT, "The page cannot be read, so the condition is open.", "Raise --timeout.")
        return StepResult(value=not shortfall)

    async def _heal(self, action: Action, observation: Observation) -> tuple[Heal, ...]:
        check = action.checks[0]
        if not isinstance(bound := check.locator, BoundTarget):
            facts = Facts(StepContext(action), observation, self._finder.lexicon)
            return () if check.url else heal_checks(facts, (check,))
        if check.gone or check.text or check.url or check.heading or bound.evidence is None:
            return ()
        resolution = await Search(self._finder, bound, "expect", heal=True).resolve_widely(bound)
        return (Heal.of_target(bound, resolution, None),) if resolution.winner else ()


def _unmet(check: Check, shortfall: str, observation: Observation) -> RefrainError:
    shown = [each.text for each in observation.messages if each.fresh or each.tone in ("error", "alert")]
    says = "".join(f' The page says: "{text}"' for text in shown[:3])
    hint = "If the page is just slow, raise --timeout."
    return RefrainError(
        Code.EXPECTATION_FAILED, f"Expected {check}, but {shortfall}.{says}", hint, quotes=tuple(shown[:3])
    )
