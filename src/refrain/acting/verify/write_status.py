"""What became of a step's writes: done, rejected or in doubt."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from refrain.acting.result import WriteStatus
from refrain.acting.verify.messages import new_messages
from refrain.acting.writes import writes_among
from refrain.flow.model import Effect
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Cause, Message, Observation, Request
from refrain.targeting.element import Element


def form_is_back(element: Element | None, observation: Observation) -> bool:
    """Whether the page shows the element's form again."""
    return element is not None and bool(element.form) and element.form.partition("\n")[2] in observation.forms


def is_validation(
    errors: Sequence[Message], element: Element | None, observation: Observation, lexicon: Lexicon
) -> bool:
    """Whether the write was answered with its own form and complaints about what was typed."""
    if (observation.navigated or observation.frame_page) and not form_is_back(element, observation):
        return False
    # Words may only ever add doubt: whatever says that something was done outweighs them.
    if any(
        request.status in (201, 202, 204)
        and request.method != "GET"
        and not request.asks_only
        and request.cause is Cause.DIRECT
        for request in observation.requests
    ):
        return False
    if any(
        each.tone == "success" or (lexicon.find("done", each.text) and not lexicon.find("negations", each.text))
        for each in new_messages(observation)
        if each.tone != "text"
    ):
        return False
    return any(
        lexicon.find("validation", error.text) or (error.in_form and not lexicon.find("failure", error.text))
        for error in errors
    )


def status_of(request: Request, *, failed: bool = False, rejected: bool = False) -> WriteStatus:
    """`failed` says that the step failed, and `rejected` that the page answered the step with validation errors."""
    if 400 <= request.status < 500 and request.status != 408:
        return WriteStatus.REJECTED
    if request.cause is Cause.EARLIER:
        return WriteStatus.DONE if request.succeeded else WriteStatus.IN_DOUBT
    if rejected and 200 <= request.status < 400:
        return WriteStatus.REJECTED
    return WriteStatus.IN_DOUBT if failed else WriteStatus.DONE


def posted_to_another_site(element: Element | None, observation: Observation, lexicon: Lexicon) -> bool:
    """Whether a button such as Save posted to another site, where an application may keep its API."""
    commits = element and any(
        lexicon.starts_with(kind, element.submits or element.name) for kind in ("commit", "irreversible")
    )
    direct = [
        replace(each, own_site=True)
        for each in observation.requests
        if each.cause is Cause.DIRECT and not each.own_site
    ]
    return bool(commits) and any(not 400 <= each.status < 500 for each in writes_among(direct, (), lexicon))


def effect_in_application(element: Element | None, windows_before: int, after: Observation) -> Effect | None:
    """The effect to record for a step that activates: a write, unless it only opened a window.

    A read is marked only on a step with no target, since any other has evidence to show that it was recorded.
    """
    only_opened = len(after.page.headings) > windows_before
    if not only_opened:
        return Effect.WRITE
    return None if element else Effect.READ
