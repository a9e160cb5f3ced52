"""`get`: reads a page once it has stopped filling itself in."""

from __future__ import annotations

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from refrain.acting import outputs
from refrain.acting.action import Action, Locator, Outcome, TargetError
from refrain.acting.locate.retry import Pursuer
from refrain.acting.outputs import MAX_PAGES, MAX_ROWS, Records
from refrain.acting.verify.verdict import tolerated
from refrain.acting.verify.writes import is_beacon, is_outage
from refrain.errors import Code, RefrainError
from refrain.surfaces.observation import Cause, Request
from refrain.surfaces.protocol import NotActionable, Table
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.vault import Vault


class Reader:
    def __init__(self, pursuer: Pursuer, vault: Vault, perform: Callable[[Action, Outcome], Awaitable[None]]) -> None:
        """`perform` takes the clicks that turn a table's pages, so that they pass the fence like any other."""
        self._pursuer, self._vault, self._perform = pursuer, vault, perform
        self._surface, self._lexicon = pursuer.surface, pursuer.lexicon

    async def get(self, action: Action, outcome: Outcome) -> None:
        what = action.options.get("what", "text")
        await self._await_data(action, outcome, lenient=self._pursuer.recording)
        if what in ("url", "title"):
            outcome.value = getattr((await self._surface.settle(time.monotonic())).page, what)
        else:
            await self._pursuer.pursue(action, outcome, self._attempt)
        if outcome.skipped:
            return
        if what == "table":
            outcome.value = await self._pages(action, outcome.value, outcome)
        if path := action.options.get("save"):
            named = outcome.value if what == "table" else {action.options.get("into", what): outcome.value}
            masked = self._vault.mask_all(named)
            outputs.save(Path(path), named if masked == named else masked)

    async def _attempt(self, action: Action, outcome: Outcome, started: float) -> None:
        assert outcome.element
        outcome.value = await self._read(action, outcome.element)
        if self._pursuer.recording:
            outcome.capture = await self._pursuer.capture(outcome.element, reading=True)

    async def _await_data(self, action: Action, outcome: Outcome, *, lenient: bool) -> None:
        """What is read may be a stand-in until the page's own requests are answered, and for good if they fail."""
        give_up = time.monotonic() + action.timeout
        await self._pursuer.quiet(action.timeout)
        while pending := [each for each in self._surface.observation().requests if _is_awaited(each)]:
            if time.monotonic() > give_up:
                outcome.notes.append(f"Read while {pending[0]} was still unanswered.")
                break
            await self._surface.pause()
            await self._pursuer.quiet(give_up - time.monotonic())
        outcome.observation = self._surface.observation()
        for request in outcome.observation.requests if not lenient else ():
            usual = any(pattern.is_all_of(str(request)) for pattern in tolerated(action))
            retried = any(each.url == request.url and 0 < each.status < 400 for each in outcome.observation.requests)
            if is_outage(request) and not (usual or retried or is_beacon(request, self._lexicon)):
                message = f"{request} was answered with HTTP {request.status}, so the page may show too little."
                raise RefrainError(Code.NAVIGATION_FAILED, message, "Nothing was read.")

    async def _read(self, action: Action, element: Element) -> Any:
        """Raises NotActionable while what it would read is only a placeholder."""
        what = action.options.get("what", "text")
        if element.pixels:
            return self._vault.mask(element.text)
        if what == "table":
            return await self._surface.table(element, MAX_ROWS)
        if "password" in element.traits:
            raise NotActionable("it is a password field, which is never read", final=True)
        if what == "value":
            state = await self._surface.state(element)
            text = None if state is None else state.value if state.checked is None else str(state.checked).lower()
        else:
            text = await self._surface.text(element)
        if text is None:
            raise NotActionable("it went away as it was read")
        if isinstance(action.locator, BoundTarget) and action.locator.has("filled"):
            if self._lexicon.is_exactly("progress", text):
                raise NotActionable(f'it still says "{text}"', code=Code.EXPECTATION_FAILED)
            if not text.strip() and element.row_kind != "table" and what == "text":
                raise NotActionable("it is empty, and was not when recorded", code=Code.EXPECTATION_FAILED)
        return text

    async def _pages(self, action: Action, first: Table, outcome: Outcome) -> Records:
        """Turns pages until the control that does so is gone or disabled, or turning changes nothing."""
        pages = [first]
        action = replace(action, locator=_on_any_page(action.locator), partner=_on_any_page(action.partner))
        while action.partner and await self._can_turn(action):
            if len(pages) >= MAX_PAGES or sum(len(page.rows) for page in pages) > MAX_ROWS:
                message = f"The table goes on past the limit of {MAX_PAGES:,} pages or {MAX_ROWS:,} rows."
                raise RefrainError(Code.EXPECTATION_FAILED, message, "Filter it first.")
            turned, again = Outcome(), Outcome()
            await self._perform(Action("click", action.partner, timeout=action.timeout), turned)
            outcome.partner = outcome.partner or turned.capture
            outcome.writes += turned.writes
            if turned.rehearsed:
                outcome.rehearsed = turned.rehearsed
                break
            await self._await_data(action, again, lenient=False)
            await self._pursuer.pursue(action, again, self._attempt)
            page, last = again.value, pages[-1]
            if page.columns != first.columns:
                raise RefrainError(Code.EXPECTATION_FAILED, "The next page has other columns.", "Check what turns it.")
            if page in pages:
                break
            # "Load more" keeps the rows that were there.
            grew = len(page.rows) > len(last.rows) and page.rows[: len(last.rows)] == last.rows
            pages[len(pages) - grew :] = [page]
        return Records(pages)

    async def _can_turn(self, action: Action) -> bool:
        assert action.partner
        try:
            return "disabled" not in (await self._pursuer.finder.look(action.partner, "click")).traits
        except TargetError as error:
            if error.code is Code.AMBIGUOUS_TARGET:
                raise
        if not (isinstance(action.partner, BoundTarget) and action.partner.evidence):
            return False
        # A "Next" that has been reworded must not pass for the last page.
        element = (await self._pursuer.search(action.partner, "click").resolution(action.partner)).element
        return element is not None and "disabled" not in element.traits


def _is_awaited(request: Request) -> bool:
    open_ended = request.status or request.failure or request.abandoned or request.cause is Cause.BACKGROUND
    return request.own_site and request.method == "GET" and not request.document and not open_ended


def _on_any_page(locator: Locator | None) -> Locator | None:
    """Headings change from one page of a table to the next."""
    return (
        replace(locator, patterns={name: each for name, each in locator.patterns.items() if name == "errors"})
        if isinstance(locator, BoundTarget)
        else locator
    )
