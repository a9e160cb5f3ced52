"""Whether an expectation holds at this moment."""

from __future__ import annotations

import re

from refrain.acting.action import Check, TargetError
from refrain.acting.locate.find import Finder
from refrain.acting.locate.pixels import is_drawn_in
from refrain.errors import Code
from refrain.lexicon.text import shorten
from refrain.surfaces.observation import Cause, Observation, Request
from refrain.surfaces.protocol import Surface
from refrain.targeting.element import Element


class Checker:
    def __init__(self, surface: Surface, finder: Finder) -> None:
        self._surface, self._finder, self.pixel_finder = surface, finder, finder.pixel_finder
        self.element: Element | None = None  # what the last check with a target found

    async def shortfall(self, check: Check, observation: Observation, *, caused: bool = False) -> str:
        """What is there instead; "" if the check holds. With `caused`, an earlier step's message does not count."""
        self.element = None
        missing = (
            _of_request(check, observation)
            or _of_page(check, observation)
            or await self._of_content(check, observation, caused)
        )
        if check.gone:
            unsure = missing == UNREADABLE
            return missing if unsure else "" if missing else "it is still there"
        return missing

    async def _of_content(self, check: Check, observation: Observation, caused: bool) -> str:
        if not (check.locator or check.text):
            return ""
        if self._surface.dialog:
            return UNREADABLE
        if check.locator:
            try:
                self.element = await self._finder.look(check.locator, "expect")
            except TargetError as error:
                if error.code is not Code.AMBIGUOUS_TARGET:
                    return "it is not on the page" if await self._surface.text() is not None else UNREADABLE
                if check.text:
                    raise
                self.element = error.candidates[0][0]
        if not check.text:
            return ""
        passing = [*observation.alerts, *(message.text for message in observation.messages if message.fresh)]
        if not (check.locator or check.gone) and any(map(check.text.is_in, passing)):
            return ""
        drawn = [message.text for message in observation.messages if message.tone == "drawn"]
        if not (check.locator or check.gone) and any(is_drawn_in(check.text, text) for text in drawn):
            return ""
        if (
            caused
            and not (check.locator or check.gone or observation.navigated)
            and any(map(check.text.is_in, observation.said_before))
        ):
            return "only an earlier message says so"
        if (text := await self._surface.text(self.element)) is None:
            return UNREADABLE
        on_screen = (
            self.pixel_finder.are_open and not check.locator and (check.gone or not (caused and observation.pictured))
        )
        if check.text.is_in(text) or (on_screen and await self.pixel_finder.show(check.text)):
            return ""
        return f'it says "{shorten(text, 200)}"' if check.locator else "the page does not say so"


UNREADABLE = "the page cannot be read"


def requests_for(check: Check, observation: Observation) -> list[Request]:
    return [
        request
        for request in observation.requests
        if check.request
        and request.cause not in (Cause.BACKGROUND, Cause.EARLIER)
        and check.request.matches_request(request.method, request.url)
    ]


def status_fits(check: Check, request: Request) -> bool:
    if check.status:
        return bool(re.fullmatch(check.status.replace("x", r"\d"), str(request.status)))
    return 0 < request.status < 400 or request.abandoned


def _of_request(check: Check, observation: Observation) -> str:
    sent = requests_for(check, observation)
    if not check.request or any(status_fits(check, request) for request in sent):
        return ""
    if not sent:
        return "no such request was sent"
    return f"it was answered with {sent[-1].status}" if sent[-1].status else "no answer came"


def _of_page(check: Check, observation: Observation) -> str:
    page = observation.page
    if check.exited and not observation.exited:
        return "it is still running"
    if check.url and not check.url.matches_url(page.url):
        return f"the address is {page.url}"
    headings = (*page.headings, *(observation.frame_page.headings if observation.frame_page else ()))
    if check.heading and not any(map(check.heading.is_all_of, headings)):
        return f'the heading is "{page.heading}"' if page.heading else "the page has no such heading"
    return ""
