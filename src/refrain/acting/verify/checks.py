"""Whether an expectation holds at this moment."""

from __future__ import annotations

import re

from refrain.acting.action import Check, Locator
from refrain.acting.locate.errors import TargetError
from refrain.acting.locate.find import Finder
from refrain.acting.locate.pixels import is_drawn_in
from refrain.acting.verify.row import lone_row, row_texts
from refrain.errors import Code, RefrainError
from refrain.flow.pattern import Pattern
from refrain.lexicon.text import shorten
from refrain.surfaces.observation import Cause, Observation, Request
from refrain.targeting.element import Element

UNREADABLE = "the page cannot be read"


class Checker:
    def __init__(self, finder: Finder) -> None:
        self._surface, self._finder, self._pixels = finder.surface, finder, finder.pixel_finder
        self.element: Element | None = None  # what the last check with a target found
        self.text_before: str | None = None  # of the page, where a text must be new on it

    async def shortfall(self, check: Check, observation: Observation, *, caused: bool = False) -> str:
        """What is there instead; "" if the check holds. With `caused`, an earlier step's message does not count."""
        self.element = None
        missing = (
            _of_request(check, observation)
            or _of_page(check, observation)
            or await self._of_content(check, observation, caused)
        )
        if not check.gone or missing == UNREADABLE:
            return missing
        return "" if missing else "it is still there"

    async def _of_content(self, check: Check, observation: Observation, caused: bool) -> str:
        if not (check.locator or check.text):
            return ""
        if self._surface.dialog:
            return UNREADABLE
        if row := lone_row(check.locator):
            return await self._of_row(row, check.text)
        if check.locator and (missing := await self._of_element(check.locator, must_be_alone=bool(check.text))):
            return missing
        return await self._of_text(check, check.text, observation, caused) if check.text else ""

    async def _of_row(self, key: str, wanted: Pattern | None) -> str:
        if (texts := await row_texts(self._surface, key)) is None:
            return UNREADABLE
        if not texts:
            return "the page has no such row" if await self._surface.text() is not None else UNREADABLE
        if wanted and texts[1:]:
            hint = 'Name a second cell too, as in "Ann | Lee".'
            raise RefrainError(Code.AMBIGUOUS_TARGET, f'{len(texts)} rows have the cell "{key}".', hint)
        return "" if not wanted or wanted.is_in(texts[0]) else f'the row says "{shorten(texts[0], 200)}"'

    async def _of_element(self, locator: Locator, *, must_be_alone: bool) -> str:
        try:
            self.element = await self._finder.look(locator, "expect")
        except TargetError as error:
            if error.code is not Code.AMBIGUOUS_TARGET:
                return "it is not on the page" if await self._surface.text() is not None else UNREADABLE
            if must_be_alone:
                raise
            self.element = error.candidates[0][0]
        return ""

    async def _of_text(self, check: Check, wanted: Pattern, observation: Observation, caused: bool) -> str:
        if not (check.locator or check.gone):
            if _was_said(wanted, observation):
                return ""
            if caused and not observation.navigated and any(map(wanted.is_in, observation.said_before)):
                return "only an earlier message says so"
        if (text := await self._surface.text(self.element)) is None:
            return UNREADABLE
        if caused and self.text_before and not (check.locator or check.gone or observation.navigated):
            then, now = (sum(map(wanted.is_in, each.splitlines())) for each in (self.text_before, text))
            if then and now <= then:
                return "the page said so before, and does not say so again"
        # Where the screen was read before and after the step, only what is new on it counts.
        was_compared = caused and observation.pictured and not check.gone
        reads_the_screen = self._pixels.is_in_use and not (check.locator or was_compared)
        if wanted.is_in(text) or (reads_the_screen and await self._pixels.shows(wanted)):
            return ""
        return f'it says "{shorten(text, 200)}"' if check.locator else "the page does not say so"


def _was_said(wanted: Pattern, observation: Observation) -> bool:
    """Whether the step brought this message, even if it has vanished since."""
    fresh = [*observation.alerts, *(message.text for message in observation.messages if message.fresh)]
    drawn = [message.text for message in observation.messages if message.tone == "drawn"]
    return any(map(wanted.is_in, fresh)) or any(is_drawn_in(wanted, text) for text in drawn)


def requests_for(check: Check, observation: Observation) -> list[Request]:
    return [
        request
        for request in observation.requests
        if check.request
        and request.cause is not Cause.EARLIER
        and (request.cause is not Cause.BACKGROUND or request.carries)
        and check.request.matches_request(request.method, request.url)
    ]


def status_fits(check: Check, request: Request) -> bool:
    if check.status:
        return bool(re.fullmatch(check.status.replace("x", r"\d"), str(request.status)))
    return request.succeeded or request.abandoned or request.is_message


def _of_request(check: Check, observation: Observation) -> str:
    sent = requests_for(check, observation)
    if not check.request or any(status_fits(check, request) for request in sent):
        return ""
    if not sent:
        return "no such request was sent"
    return f"it was answered with {sent[-1].status}" if sent[-1].status else "no answer came"


def has_heading(observation: Observation, heading: Pattern, *, gone: bool) -> bool:
    """With `gone`, a dialog that has closed is not mistaken for the window behind it, whatever that is called."""
    page = observation.page
    headings = (*page.headings, *(observation.frame_page.headings if observation.frame_page else ()))
    if gone and any(map(heading.is_all_of, observation.closed_dialogs)):
        headings = tuple(each for each in headings if each != page.heading)
    return any(map(heading.is_all_of, headings))


def _of_page(check: Check, observation: Observation) -> str:
    page = observation.page
    if check.exited and not observation.exited:
        return "it is still running"
    if check.url and not check.url.matches_url(page.url):
        return f"the address is {page.url}"
    if check.heading and not has_heading(observation, check.heading, gone=check.gone):
        return f'the heading is "{page.heading}"' if page.heading else "it has no main heading; try `text`"
    return ""
