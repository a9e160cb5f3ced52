"""One look for a step's element. Whoever calls decides how long to keep looking."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.action import Aim, TargetError
from refrain.acting.eyes import Eyes
from refrain.errors import Code
from refrain.flow.model import Target
from refrain.lexicon import Lexicon
from refrain.surfaces.protocol import Address, Surface
from refrain.targeting.element import Element
from refrain.targeting.fit import misfits
from refrain.targeting.resolver import Finding, Verdict, resolve
from refrain.targeting.rows import what_changed
from refrain.targeting.sought import Sought

_LISTED = 8


class Locator:
    def __init__(self, surface: Surface, lexicon: Lexicon, eyes: Eyes) -> None:
        self._surface, self._lexicon, self.eyes = surface, lexicon, eyes

    async def look(self, aim: Aim, verb: str) -> Element:
        """Raises TargetError unless exactly one element is meant."""
        if isinstance(aim, Sought):
            return await (self.eyes.look(aim, verb) if aim.target.via else self._resolve(aim, verb))
        return await (self._recall(aim) if aim.handle else self._look_up(aim, verb))

    async def _resolve(self, sought: Sought, verb: str) -> Element:
        found = await self._surface.gather(sought.target)
        verdict = resolve(sought, [_as_used(element, verb) for element in found.elements], self._lexicon, heal=False)
        unseen = found.count - sum("hidden" not in element.traits for element in found.elements)
        if verdict.winner and unseen > 0 and not sought.target.nth:
            verdict = Verdict(Finding.AMBIGUOUS, None, (verdict.winner,))
        if not verdict.winner:
            raise missing(sought, verdict, max(unseen, 0))
        return verdict.winner.element

    async def _recall(self, address: Address) -> Element:
        recalled = await self._surface.recall(address.handle)
        change = what_changed(*recalled, self._lexicon) if recalled else "its element is no longer on the page"
        if recalled and not change:
            if address.row and misfits(Target(row=address.row), recalled[1]):
                raise TargetError(Code.STALE_REF, f"{address.written} is {recalled[1]}.", "Check the ref and the row.")
            return recalled[1]
        raise TargetError(Code.STALE_REF, f"{address.written} is stale: {change}.", "Take a new snapshot.")

    async def _look_up(self, address: Address, verb: str) -> Element:
        found = await self._surface.look_up(address, verb)
        wanted = Target(name=address.name, row=address.row)
        fitting = [_as_used(element, verb) for element in found.elements if not misfits(wanted, element)]
        shown = [element for element in fitting if "hidden" not in element.traits]
        shown = [element for element in shown if "behind" not in element.traits] or shown
        unseen = found.count - sum("hidden" not in element.traits for element in found.elements)
        if address.nth:
            shown = [shown[address.nth - (address.nth > 0)]] if abs(address.nth) <= len(shown) else []
        if len(shown) == 1 and (address.nth or not unseen):
            return shown[0]
        if shown:
            hint = "Use one of these refs, or add --row TEXT, or --nth N if its position is what you mean."
            listed = tuple((element, "") for element in shown[:_LISTED])
            raise TargetError(Code.AMBIGUOUS_TARGET, f"{len(shown) + unseen} elements match {address}.", hint, listed)
        if fitting and not address.nth:
            raise TargetError(Code.NOT_ACTIONABLE, f"{address} is hidden.", "Open or hover whatever reveals it first.")
        near_misses = tuple((element, "not a whole match") for element in found.elements[:3] if element not in fitting)
        raise TargetError(
            Code.NOT_FOUND, f"Nothing matches {address}.", "See what is there with `snapshot`.", near_misses
        )


def missing(sought: Sought, verdict: Verdict, unseen: int = 0) -> TargetError:
    others = tuple((each.element, each.veto) for each in verdict.others[:_LISTED])
    if verdict.finding is Finding.ABSENT:
        hint = "If the page has changed, correct this step's target, or repair it with --hand-over."
        return TargetError(
            Code.NOT_FOUND, f"No {sought} is on the page.{' The closest:' if others else ''}", hint, others[:3]
        )
    hint = 'Say which one with row="...", section="..." or nth="...".'
    return TargetError(Code.AMBIGUOUS_TARGET, f"{len(verdict.others) + unseen} elements fit {sought}.", hint, others)


def _as_used(element: Element, verb: str) -> Element:
    """A file input takes files even while it is hidden."""
    if verb == "upload" and element.type == "file":
        return replace(element, traits=tuple(trait for trait in element.traits if trait != "hidden"))
    return element
