"""Which of a step's requests were writes, and what became of them."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

from refrain.acting.action import Action, WriteStatus
from refrain.acting.fence.risk import ONLY_SELECT, StepContext
from refrain.acting.verify.messages import said
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Cause, Message, Observation, Request
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element

_EDITS = ("fill", "type", "select", "check", "uncheck")


def writes_among(requests: Sequence[Request], reads: Sequence[Pattern], lexicon: Lexicon) -> tuple[Request, ...]:
    def is_write(request: Request) -> bool:
        if request.method in ("GET", "HEAD", "OPTIONS") or not request.own_site or request.asks_only:
            return False
        if request.cause is Cause.BACKGROUND or (request.cause is Cause.ARRIVAL and not request.status):
            return False
        return not is_beacon(request, lexicon) and not any(
            pattern.matches_request(request.method, request.url) for pattern in reads
        )

    return tuple(filter(is_write, requests))


def sent_away(element: Element | None, observation: Observation, lexicon: Lexicon) -> bool:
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


def may_write(context: StepContext) -> bool:
    """A recorded step is known by its `effect`. Of one that was typed with none, nobody has seen what it does."""
    action, element = context.action, context.element
    if action.effect:
        return action.effect is not Effect.READ
    if any(check.request and not str(check.request).upper().startswith("GET ") for check in action.checks):
        return True
    if element and action.verb == "call":
        return "reads" not in element.traits
    if context.is_blind:
        return not is_recorded(action) and activates(context)
    if element is None:
        return (
            action.has(Trait.ACTIVATES) and context.key in ("", "Enter") and action.options.get("answer") != "dismiss"
        )
    if not isinstance(action.locator, BoundTarget) or action.locator.evidence:
        return False
    heard = "wired" in element.traits
    return (action.has(Trait.ACTIVATES) and not (element.href and not heard)) or (heard and action.verb in _EDITS)


def is_recorded(action: Action) -> bool:
    return isinstance(action.locator, BoundTarget) and bool(action.locator.evidence and action.locator.target.seen)


def effect_in_application(element: Element | None, windows_before: int, after: Observation) -> Effect | None:
    """Of a step that activates. One with no target has no evidence either, so it is marked even as a read."""
    only_opened = len(after.page.headings) > windows_before
    return Effect.WRITE if not only_opened else None if element else Effect.READ


def activates(context: StepContext) -> bool:
    """In an application: whether the step sets something off, and does not only edit, open or select."""
    verb, element = context.action.verb, context.element
    if verb == "press":
        chord = context.action.values[0]
        in_text = element is not None and "editable" in element.traits
        edits = in_text and (
            chord in ("Delete", "Space") or (chord == "Enter" and element and element.tag == "textarea")
        )
        return not edits and bool(re.search(r"Enter$|^(Delete|Space|F\d+)$|(Control|Alt|Meta).*\+(?![acv]$)\w$", chord))
    if element is None or not context.presses or "editable" in element.traits:
        return verb in ("menu", "drag")
    selects = element.role in ONLY_SELECT | {"option", "cell", "row", "text"} or "opens" in element.traits
    return verb != "click" or not selects


def surely_writes(context: StepContext, lexicon: Lexicon) -> bool:
    """For a rehearsal, which takes the steps that only may, with the network barred."""
    unstoppable = context.is_blind or context.action.verb == "call"
    return bool(context.action.effect) or unstoppable or lexicon.starts_with("commit", context.label(lexicon))


def is_beacon(request: Request, lexicon: Lexicon) -> bool:
    parts = urlsplit(request.url).path.strip("/").split("/")
    return not request.document and (
        (len(parts) <= 2 and lexicon.is_exactly("beacons", parts[-1])) or parts[0] in ("analytics", "telemetry")
    )


def is_outage(request: Request) -> bool:
    """The site failed to give what its own page asked for, so that page may now show too little."""
    return (
        request.own_site
        and request.cause is not Cause.BACKGROUND
        and (request.status >= 500 or request.status in (401, 403, 429))
    )


def form_is_back(element: Element | None, observation: Observation) -> bool:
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
        for each in said(observation)
        if each.tone != "text"
    ):
        return False
    return any(
        lexicon.find("validation", error.text) or (error.in_form and not lexicon.find("failure", error.text))
        for error in errors
    )


def fate_of(request: Request, *, failed: bool, rejected: bool) -> WriteStatus:
    """`rejected` says that the page answered the step with validation errors."""
    if 400 <= request.status < 500 and request.status != 408:
        return WriteStatus.REJECTED
    if request.cause is Cause.EARLIER:
        return WriteStatus.DONE if 0 < request.status < 400 else WriteStatus.IN_DOUBT
    if rejected and 200 <= request.status < 400:
        return WriteStatus.REJECTED
    return WriteStatus.IN_DOUBT if failed else WriteStatus.DONE
