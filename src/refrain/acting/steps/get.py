"""`get`: reads a text, a value or a table, once the page has stopped filling itself in."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from refrain.acting import outputs
from refrain.acting.action import Action, Locator, Mode
from refrain.acting.locate.errors import TargetError
from refrain.acting.locate.find import Finder
from refrain.acting.locate.ready import wait_until_quiet
from refrain.acting.locate.recover import Search
from refrain.acting.locate.retry import Retry
from refrain.acting.outputs import MAX_PAGES, MAX_ROWS, Records
from refrain.acting.result import StepResult, as_failure
from refrain.acting.step import StepRunner
from refrain.acting.writes.requests import is_outage
from refrain.errors import Code, RefrainError
from refrain.surfaces.observation import Cause, Observation, Request
from refrain.surfaces.protocol import NotActionable, Table
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element
from refrain.vault import Vault


class Reader:
    def __init__(self, finder: Finder, steps: StepRunner, vault: Vault, mode: Mode) -> None:
        """`steps` takes the clicks that turn a table's pages, which pass the fence under this step's approval."""
        self._finder, self._steps, self._vault, self._mode = finder, steps, vault, mode
        self._surface, self._lexicon = finder.surface, finder.lexicon

    async def get(self, action: Action) -> StepResult:
        """Raises nothing: a failure is in the result, with the writes that turning pages has made."""
        what, result = _what(action), StepResult()
        try:
            result = StepResult(notes=await self._await_data(action), observation=self._surface.observation())
            if not self._mode.recording:
                self._refuse_outage(action, self._surface.observation())
            if what in ("url", "title"):
                result = replace(result, value=getattr((await self._surface.settle(time.monotonic())).page, what))
            else:
                found = await self._read_element(action)
                result = replace(found, observation=result.observation, notes=result.notes + found.notes)
            if what == "table" and not (result.skipped or result.failure):
                result = await self._read_on(action, result)
            if "save" in action.options and not (result.skipped or result.failure):
                self._save(action, result.value)
        except BaseException as caught:
            return replace(result, failure=as_failure(caught))
        return result

    async def _await_data(self, action: Action) -> tuple[str, ...]:
        """What shows may be a stand-in until the page's own requests are answered. Returns a note if one never is."""
        give_up = time.monotonic() + action.timeout
        await wait_until_quiet(self._surface, action.timeout)
        while pending := [each for each in self._surface.observation().requests if _is_awaited(each)]:
            if time.monotonic() > give_up:
                return (f"Read while {pending[0]} was still unanswered.",)
            await self._surface.pause()
            await wait_until_quiet(self._surface, give_up - time.monotonic())
        return ()

    def _refuse_outage(self, action: Action, observation: Observation) -> None:
        for request in filter(is_outage, observation.requests):
            succeeded_later = any(each.url == request.url and each.succeeded for each in observation.requests)
            if not (succeeded_later or action.tolerates(str(request))):
                message = f"{request} was answered with HTTP {request.status}, so the page may show too little."
                raise RefrainError(Code.NAVIGATION_FAILED, message, "Nothing was read.")

    async def _read_element(self, action: Action) -> StepResult:
        retry, result = Retry(self._finder, action, self._mode), StepResult()
        try:
            async for attempt in retry:
                with attempt:
                    element = await attempt.find()
                    assert element
                    value = await self._read(action, element)
                    capture = await self._finder.capture(element, reading=True) if self._mode.recording else None
                    result = StepResult(capture=capture, value=value)
        except RefrainError as error:
            result = StepResult(failure=error)
        return replace(result, element=retry.element, skipped=retry.skipped, heals=retry.heals, notes=retry.notes)

    async def _read(self, action: Action, element: Element) -> Any:
        """Raises NotActionable while what it would read is only a placeholder."""
        what = _what(action)
        if element.pixels:
            return self._vault.mask(element.text)
        if what == "table":
            return await self._surface.table(element, MAX_ROWS)
        if "password" in element.traits:
            raise NotActionable("it is a password field, which is never read", final=True)
        text = await (self._value_of(element) if what == "value" else self._surface.text(element))
        if text is None:
            raise NotActionable("it went away as it was read")
        if action.bound and action.bound.has("filled"):
            if self._lexicon.is_exactly("progress", text):
                raise NotActionable(f'it still says "{text}"', code=Code.EXPECTATION_FAILED)
            if not text.strip() and element.row_kind != "table" and what == "text":
                raise NotActionable("it is empty, and was not when recorded", code=Code.EXPECTATION_FAILED)
        return text

    async def _value_of(self, element: Element) -> str | None:
        if (state := await self._surface.state(element)) is None:
            return None
        return state.value if state.checked is None else str(state.checked).lower()

    async def _read_on(self, action: Action, first: StepResult) -> StepResult:
        """Turns pages until the control that does so is gone or disabled, or turning changes nothing."""
        result, pages = first, [first.value]
        action = replace(action, locator=_on_any_page(action.locator), partner=_on_any_page(action.partner))
        try:
            while action.partner and await self._can_turn(action.partner):
                _check_limits(pages)
                click = Action("click", action.partner, timeout=action.timeout, known_reads=action.known_reads)
                self._steps.begin(click := replace(click, recorded=action.recorded, turns_a_page=True))
                turn = await self._steps.run(click)
                result = replace(result, writes=result.writes + turn.writes, rehearsed=turn.rehearsed)
                result = replace(result, partner_capture=result.partner_capture or turn.capture)
                if not turn.writes:  # the recorder learns from this what turning a page sends
                    result = replace(result, observation=turn.observation)
                else:  # so that a `get` which fails later is not offered for a retry
                    result = replace(result, delivered=turn.delivered)
                turn.raise_if_failed()
                if turn.rehearsed or (page := await self._next_page(action, pages[0])) in pages:
                    break
                pages = _with_page(pages, page)
        except BaseException as caught:
            return replace(result, failure=as_failure(caught))
        return replace(result, value=Records(pages))

    async def _next_page(self, action: Action, first: Table) -> Table:
        await self._await_data(action)
        self._refuse_outage(action, self._surface.observation())
        read = await self._read_element(replace(action, optional=False))  # a table that goes missing now is cut short
        read.raise_if_failed()
        page: Table = read.value
        if page.columns != first.columns:
            raise RefrainError(Code.EXPECTATION_FAILED, "The next page has other columns.", "Check what turns it.")
        return page

    async def _can_turn(self, control: Locator) -> bool:
        try:
            return "disabled" not in (await self._finder.look(control, "click")).traits
        except TargetError as error:
            if error.code is Code.AMBIGUOUS_TARGET:
                raise
        if not (isinstance(control, BoundTarget) and control.evidence):
            return False
        # A "Next" that has been reworded must not pass for the last page.
        element = (await Search(self._finder, control, "click", heal=True).resolve_widely(control)).element
        return element is not None and "disabled" not in element.traits

    def _save(self, action: Action, value: Any) -> None:
        what = _what(action)
        named = value if what == "table" else {action.options.get("into", what): value}
        masked = self._vault.mask_all(named)
        # A table that needs no masking is saved as it is, since only it knows its columns when it has no rows.
        outputs.save(Path(action.options["save"]), named if masked == named else masked)


def _what(action: Action) -> str:
    return action.options.get("what", "text")


def _is_awaited(request: Request) -> bool:
    is_over = request.status or request.failure or request.abandoned
    fetches_data = request.own_site and request.method == "GET" and not request.document
    return fetches_data and not is_over and request.cause is not Cause.BACKGROUND


def _check_limits(pages: list[Table]) -> None:
    if len(pages) >= MAX_PAGES or sum(len(page.rows) for page in pages) > MAX_ROWS:
        message = f"The table goes on past the limit of {MAX_PAGES:,} pages or {MAX_ROWS:,} rows."
        raise RefrainError(Code.EXPECTATION_FAILED, message, "Filter it first.")


def _with_page(pages: list[Table], page: Table) -> list[Table]:
    """ "Load more" keeps the rows that were there, so such a page takes the place of the last one."""
    last = pages[-1]
    grew = len(page.rows) > len(last.rows) and page.rows[: len(last.rows)] == last.rows
    return [*pages[:-1], page] if grew else [*pages, page]


def _on_any_page(locator: Locator | None) -> Locator | None:
    """Headings change from one page of a table to the next, so they cannot say which element is meant."""
    if not isinstance(locator, BoundTarget):
        return locator
    return replace(locator, patterns={name: each for name, each in locator.patterns.items() if name == "errors"})
