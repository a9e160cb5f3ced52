"""Settles which requests are writes, from the whole recording. Each step was first judged by itself, with caution.

Only later steps show that a request was a poll, a draft, a page's loading, or the late effect of an earlier step.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from urllib.parse import urlsplit

from refrain.acting.writes import names
from refrain.acting.writes.requests import says_it_writes
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.recorder.entry import Entry
from refrain.surfaces.observation import Cause, Request
from refrain.targeting.element import TOGGLES

_OWN = (Cause.DIRECT, Cause.INDIRECT)
_NEAR = 40  # steps within which a form is handed in


def drop_polling(entries: list[Entry]) -> list[Entry]:
    """A request is recognised as a poll only after it has come a few times."""
    polls = {kind for entry in entries for kind in entry.observation.polling}

    sent: set[str] = set()  # the values that a step's own write has carried

    def is_no_poll(write: Request) -> bool:
        is_an_outbox = write.cause is Cause.BACKGROUND and not set(write.carries) <= sent
        is_own = (
            write.cause is Cause.DIRECT
            or write.document
            or (write.kind not in polls and write.cause is not Cause.BACKGROUND)
        )
        sent.update(write.carries if is_own else ())
        return is_own or is_an_outbox

    return [replace(entry, writes=tuple(filter(is_no_poll, entry.writes))) for entry in entries]


def settle_writes(entries: list[Entry], lexicon: Lexicon) -> list[Entry]:
    entries = _with_late_writes_moved(entries)
    last = max((at for at, entry in enumerate(entries) if not entry.has(Trait.LOOKS)), default=0)
    loads = {_name(each) for entry in entries for each in entry.observation.requests if _is_loading(each, entry)}
    settled = list(entries)
    for at in reversed(range(len(entries))):  # whether a later step writes is part of the evidence
        entry, later = entries[at], settled[at + 1 : at + 1 + _NEAR]
        if entry.writes and not (entry.risk and entry.writes[0].method != "GET") and not _was_confirmed(entry):
            shows = _shows_it_reads(entry, later, loads if at != last else set(), lexicon)
            settled[at] = replace(entry, writes=tuple(each for each in entry.writes if not shows(each)))
    if settled and not any(each.writes or each.has(Trait.GIVES_VALUE) or each.verb == "download" for each in settled):
        settled[last] = replace(
            settled[last], writes=_what_did_the_job(settled[last], is_checked=last < len(settled) - 1)
        )
    return settled


def _with_late_writes_moved(entries: list[Entry]) -> list[Entry]:
    """A write that came during a later step belongs to the edit whose value it carries, or to the last click."""
    moved = list(entries)
    for at, entry in enumerate(entries):
        earlier = [each for each in range(at - 1, 0, -1) if entries[each].has(Trait.ACTIVATES | Trait.EDITS)][:_NEAR]
        for write in (each for each in entry.writes if each.cause is Cause.EARLIER and earlier):
            clicks = [each for each in earlier if entries[each].has(Trait.ACTIVATES) and not entries[each].writes]
            to = earlier[0] if write.carries or not clicks or entries[earlier[0]].writes else clicks[0]
            moved[to] = replace(moved[to], writes=(*moved[to].writes, replace(write, cause=Cause.INDIRECT)))
            moved[at] = replace(moved[at], writes=tuple(each for each in moved[at].writes if each is not write))
    return moved


def _name(request: Request) -> tuple[str, str, str]:
    return request.method, urlsplit(request.url).path, request.call


def _is_loading(request: Request, entry: Entry) -> bool:
    """Whether a page sent it by itself, under a name that no other request shares by chance."""
    is_unprompted = entry.verb == "open" or request.cause in (Cause.ARRIVAL, Cause.BACKGROUND)
    is_named = bool(request.call) or not request.own_site or any(marks.endswith("[]") for marks in request.answers)
    return is_unprompted and is_named and request not in entry.writes and not request.carries


def _was_confirmed(entry: Entry) -> bool:
    observation = entry.observation
    fresh = [each for each in observation.messages if each.fresh and each.text not in observation.said_before]
    return any(each.tone == "success" for each in fresh)


def _shows_it_reads(
    entry: Entry, later: list[Entry], loads: set[tuple[str, str, str]], lexicon: Lexicon
) -> Callable[[Request], bool]:
    element, observation = entry.element, entry.observation
    acting = [each for each in later if not each.has(Trait.LOOKS)]
    only_edits = entry.has(Trait.EDITS) or (
        element is not None and (element.role in TOGGLES | {"option"} or element.tag == "label")
    )
    is_silent = not any(each.fresh and each.live and not each.gone for each in observation.messages)
    label_writes = (
        element is not None and entry.has(Trait.ACTIVATES) and says_it_writes(element.submits or element.name, lexicon)
    )

    def shows(request: Request) -> bool:
        if request.method == "GET":  # it led to a page that asks first, or to a form
            goes_on = bool(acting) and (
                acting[0].has(Trait.EDITS) or any(each.method != "GET" for each in acting[0].writes)
            )
            is_its_page = goes_on and acting[0].observation.url_before == request.url.partition("#")[0]
            return is_its_page and request.document and not request.redirected and observation.opens_a_form
        if request.method not in ("POST", "WS") or request.status == 201:
            return False
        if (only_edits or request.cause is Cause.BACKGROUND) and not entry.moved and _is_handed_in(request, acting):
            return True
        if names.says_write(request) or label_writes:
            return False
        if lexicon.is_exactly("beacons", urlsplit(request.url).path.rpartition("/")[2]) and is_silent and acting:
            return not request.carries
        if _name(request) in loads and (request.brings_data or not request.carries):
            return True
        is_a_list = any(marks.endswith("[]") for marks in request.answers) and observation.still_filled
        in_a_row = element is not None and element.row_kind == "table"
        is_used = any(each.verb == "get" or (each.writes and _name(each.writes[0]) != _name(request)) for each in later)
        return is_a_list and is_used and not in_a_row and (is_silent or bool(request.carries))

    return shows


def _is_handed_in(request: Request, later: list[Entry]) -> bool:
    """Whether a button of the same page goes on to send all that an edit sent. Then that was a draft or a redraw."""
    for entry in later:
        for write in entry.writes if entry.has(Trait.ACTIVATES) else ():
            is_opaque = request.is_message and not request.call and write.url == request.url
            is_another = _name(write) != _name(request) or is_opaque or write.document != request.document
            repeats_it = set(request.carries) <= set(write.carries) and (bool(request.carries) or request.binary)
            redraws = request.brings_data and not request.is_message and not names.says_write(request)
            if is_another and (repeats_it or (redraws and not request.carries and write.document)):
                return True
        if entry.observation.navigated:
            return False
    return False


def _what_did_the_job(entry: Entry, *, is_checked: bool) -> tuple[Request, ...]:
    """A recording that neither writes nor reads was made for what its last click sent, whatever that looks like."""
    if not entry.has(Trait.ACTIVATES) or not entry.observation.watched:
        return ()
    own = [each for each in entry.observation.requests if each.cause in _OWN and not names.goes_to_a_tracker(each)]
    receipts = [each for each in own if not (each.brings_data or each.asks_only or names.says_read(each))]
    if posts := [each for each in receipts if each.method != "GET"]:
        return tuple(posts)
    direct = [
        each for each in receipts if (each.cause is Cause.DIRECT or each.carries) and names.has_a_record(each.url)
    ]
    is_a_search = entry.observation.submitted or bool(entry.key)
    return tuple(each for each in direct[:1] if not (each.document and (is_checked or is_a_search)))
