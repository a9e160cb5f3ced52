"""Reads a step's effects: which requests were writes, which messages are complaints, and what became of the writes."""

from __future__ import annotations

from collections.abc import Sequence
from urllib.parse import urlsplit

from refrain.acting.action import Fate
from refrain.flow.pattern import Pattern
from refrain.lexicon import Lexicon
from refrain.surfaces.effects import Cause, Effects, Message, Request
from refrain.targeting.element import Element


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


def is_beacon(request: Request, lexicon: Lexicon) -> bool:
    parts = urlsplit(request.url).path.strip("/").split("/")
    return not request.document and (lexicon.is_all("beacons", parts[-1]) or parts[0] in ("analytics", "telemetry"))


def is_error(message: Message, lexicon: Lexicon) -> bool:
    if message.tone in ("error", "success"):
        return message.tone == "error"
    text = lexicon.without("success", message.text)
    return bool(lexicon.found_in("failure", text) or (message.tone == "alert" and lexicon.found_in("validation", text)))


def said(effects: Effects) -> list[Message]:
    """What the page said during the step, in an alert() too."""
    alerts = [Message(text, "alert", fresh=True, gone=True) for text in effects.alerts]
    return [*alerts, *(message for message in effects.messages if message.fresh and not message.in_row)]


def form_is_back(element: Element | None, effects: Effects) -> bool:
    return element is not None and bool(element.form) and element.form.partition("\n")[2] in effects.forms


def is_validation(errors: Sequence[Message], element: Element | None, effects: Effects, lexicon: Lexicon) -> bool:
    """Whether the write was answered with its own form and complaints about what was typed."""
    if (effects.navigated or effects.frame_page) and not form_is_back(element, effects):
        return False
    return any(
        lexicon.found_in("validation", error.text) or (error.in_form and not lexicon.found_in("failure", error.text))
        for error in errors
    )


def fate_of(request: Request, *, failed: bool, rejected: bool) -> Fate:
    """`rejected` says that the page answered the step with validation errors."""
    if 400 <= request.status < 500 and request.status != 408:
        return Fate.REJECTED
    if request.cause is Cause.EARLIER:
        return Fate.DONE if 0 < request.status < 400 else Fate.IN_DOUBT
    if rejected and 200 <= request.status < 400:
        return Fate.REJECTED
    return Fate.IN_DOUBT if failed else Fate.DONE
