"""What became of a step's writes: done, rejected or in doubt.

A write of a step that failed is in doubt, unless the site plainly rejected it.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from refrain.acting.result import Write, WriteStatus
from refrain.acting.verify.checks import requests_for
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.messages import new_messages
from refrain.acting.writes import writes_among
from refrain.errors import Delivered
from refrain.flow.model import Effect
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Cause, Message, Observation, Request
from refrain.targeting.element import Element


def writes_of(
    facts: Facts, delivered: Delivered, *, failed: bool = False, rejected: bool = False
) -> tuple[tuple[Write, ...], Effect | None]:
    """The step's writes, and the effect that a recording should give it where no request can tell."""
    action, observation = facts.action, facts.observation
    if facts.write_requests:
        writes = (
            Write(str(request), status_of(request, failed=failed, rejected=rejected), request.status)
            for request in facts.write_requests
        )
        return tuple(writes), None
    if delivered is Delivered.NO or action.effect is Effect.READ:
        return (), None
    wrote, effect = _write_with_no_request(facts, failed=failed)
    may_have_left_unseen = delivered is Delivered.UNKNOWN and (action.has(Trait.ACTIVATES) or facts.may_write)
    was_held_back = observation.dialog or observation.invalid or rejected
    if was_held_back or not (wrote or may_have_left_unseen):
        return (), effect
    what = f"{action.verb} {facts.element}" if facts.element else str(action)
    return (Write(what, WriteStatus.IN_DOUBT if failed else WriteStatus.DONE),), effect


def _write_with_no_request(facts: Facts, *, failed: bool) -> tuple[bool, Effect | None]:
    """Whether the step wrote although its site got no request, and the effect that a recording should give it."""
    action, element, observation = facts.action, facts.element, facts.observation
    activates = action.has(Trait.ACTIVATES)
    if facts.windows_before is not None and facts.may_write and not action.effect:
        effect = Effect.WRITE if failed else effect_in_application(element, facts.windows_before, observation)
        return effect is Effect.WRITE, effect
    if activates and not action.in_setup and posted_to_another_site(element, observation, facts.lexicon):
        return True, Effect.WRITE
    # A write over a WebSocket is known only by the flow's word for it.
    lacks_its_request = any(check.request and not requests_for(check, observation) for check in action.checks)
    only_edits_a_form = element is not None and bool(element.form) and not activates
    return bool(action.effect) and not (lacks_its_request or only_edits_a_form), None


def was_rejected(facts: Facts) -> bool:
    """Whether the page turned down what was typed, so that surely nothing was saved."""
    own = [request for request in facts.write_requests if request.cause is not Cause.EARLIER]
    if len(own) > 1 or not _is_validation(facts.errors, facts.element, facts.observation, facts.lexicon):
        return False
    return form_is_back(facts.element, facts.observation) if own and own[0].redirected else True


def form_is_back(element: Element | None, observation: Observation) -> bool:
    """Whether the page shows the element's form again."""
    return element is not None and bool(element.form) and element.form.partition("\n")[2] in observation.forms


def _is_validation(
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
