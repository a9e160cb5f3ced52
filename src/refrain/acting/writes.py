"""Which steps and which requests write. The fence asks before a step, and the verdict after it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import urlsplit

from refrain.acting.context import ONLY_SELECT, StepContext
from refrain.flow.model import Effect
from refrain.flow.pattern import Pattern
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.surfaces.observation import Cause, Request

READING_METHODS = ("GET", "HEAD", "OPTIONS")
# Enter, Delete, Space, a function key, or a shortcut other than select all, copy and paste.
_COMMAND_KEYS = re.compile(r"Enter$|^(Delete|Space|F\d+)$|(Control|Alt|Meta).*\+(?![acv]$)\w$")


def writes_among(requests: Sequence[Request], reads: Sequence[Pattern], lexicon: Lexicon) -> tuple[Request, ...]:
    """`reads` are the requests that the user's settings call reads, whatever their method."""

    def is_write(request: Request) -> bool:
        if request.method in READING_METHODS or not request.own_site or request.asks_only:
            return False
        if request.cause is Cause.BACKGROUND or (request.cause is Cause.ARRIVAL and not request.status):
            return False
        return not is_beacon(request, lexicon) and not any(
            pattern.matches_request(request.method, request.url) for pattern in reads
        )

    return tuple(filter(is_write, requests))


def may_write(context: StepContext) -> bool:
    """Whether the step may write. A recorded one says so by its `effect`; nobody has seen what a typed one does."""
    action, element = context.action, context.element
    if action.effect:
        return action.effect is not Effect.READ
    if any(check.request and not str(check.request).upper().startswith("GET ") for check in action.checks):
        return True
    if element and action.verb == "call":
        return "reads" not in element.traits
    if context.in_application:
        return not action.is_recorded and activates_in_application(context)
    if element is None:
        return (
            action.has(Trait.ACTIVATES) and context.key in ("", "Enter") and action.options.get("answer") != "dismiss"
        )
    if not action.bound or action.bound.evidence:
        return False
    has_listener = "wired" in element.traits
    return (action.has(Trait.ACTIVATES) and not (element.href and not has_listener)) or (
        has_listener and action.has(Trait.EDITS)
    )


def activates_in_application(context: StepContext) -> bool:
    """Whether the step sets something off, and does not only edit, open or select."""
    verb, element = context.action.verb, context.element
    if verb == "press":
        chord = context.action.values[0]
        in_text = element is not None and "editable" in element.traits
        edits = in_text and (
            chord in ("Delete", "Space") or (chord == "Enter" and element and element.tag == "textarea")
        )
        return not edits and bool(_COMMAND_KEYS.search(chord))
    if element is None or not context.presses or "editable" in element.traits:
        return verb in ("menu", "drag")
    selects = element.role in ONLY_SELECT | {"option", "cell", "row", "text"} or "opens" in element.traits
    return verb != "click" or not selects


def surely_writes(context: StepContext, lexicon: Lexicon) -> bool:
    """Whether a dry run must stop before a step that may write. It takes the others, and blocks their requests."""
    unstoppable = context.in_application or context.action.verb == "call"
    return bool(context.action.effect) or unstoppable or lexicon.starts_with("commit", context.label(lexicon))


def is_beacon(request: Request, lexicon: Lexicon) -> bool:
    """Whether its path is that of analytics."""
    parts = urlsplit(request.url).path.strip("/").split("/")
    return not request.document and (
        (len(parts) <= 2 and lexicon.is_exactly("beacons", parts[-1])) or parts[0] in ("analytics", "telemetry")
    )


def is_outage(request: Request) -> bool:
    """Whether the site failed to give what its own page asked for, so that page may now show too little."""
    return (
        request.own_site
        and request.cause is not Cause.BACKGROUND
        and (request.status >= 500 or request.status in (401, 403, 429))
    )
