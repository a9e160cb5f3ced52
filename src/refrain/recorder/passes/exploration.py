"""Drops what was only exploration: unused reads, scrolls and clicks that did nothing, and visits that were undone."""

from __future__ import annotations

from refrain.lexicon import Lexicon
from refrain.lexicon.text import path_words
from refrain.recorder.entry import Entry, same_control
from refrain.surfaces.observation import Cause


def drop_idle_steps(entries: list[Entry], notes: list[str]) -> list[Entry]:
    kept: list[Entry] = []
    for index, entry in enumerate(entries):
        if entry.verb == "get" and not {"into", "save"} & set(entry.step.options):
            if entry.step.options.get("what") not in ("url", "title"):
                notes.append("What `get` read without --into was not used, so it is not in the flow.")
            continue
        if entry.verb == "clipboard" and not (entry.step.values or entry.step.options):
            continue
        if entry.verb == "scroll" and _did_nothing(entry) and not _pixels_follow(entries[index + 1 : index + 50]):
            continue
        if kept and entry.verb == "goto" and _repeats_arrival(kept[-1], entry):
            continue
        if kept and _only_prepared(kept[-1], entry):
            kept.pop()
        kept.append(entry)
    return kept


def drop_detours(entries: list[Entry], lexicon: Lexicon, notes: list[str]) -> list[Entry]:
    """Drops a visit to a page together with the `back` that follows it."""
    kept: list[Entry] = []
    for index, entry in enumerate(entries):
        returns = entry.verb == "back" and kept and entry.observation.page.url == kept[-1].observation.url_before
        comes_again = any(later.verb == "forward" for later in entries[index + 1 : index + 6])
        if returns and not comes_again and _only_shows_a_page(kept[-1], lexicon):
            notes.append(f"Left out a visit to {kept.pop().observation.page.url} that was followed by `back`.")
        else:
            kept.append(entry)
    return kept


def _pixels_follow(later: list[Entry]) -> bool:
    """A replay scrolls to an element by itself, but a target in pixels and a screenshot go by what the window shows."""
    for entry in later:
        if entry.verb == "screenshot" or (entry.element and entry.element.pixels):
            return True
        if entry.moved:
            return False
    return False


def _did_nothing(entry: Entry) -> bool:
    sent = any(request.cause is not Cause.BACKGROUND for request in entry.observation.requests)
    return not (entry.observation.changed or sent or entry.moved)


def _repeats_arrival(before: Entry, goto: Entry) -> bool:
    """Says whether the step before had already led to the address that `goto` loads."""
    same = goto.step.values[0] == before.observation.page.url == goto.observation.page.url
    return same and before.moved and before.verb != "goto" and not goto.writes


def _only_prepared(before: Entry, entry: Entry) -> bool:
    """Says whether `before` only pointed at, or focused, the control that `entry` acts on."""
    if not _did_nothing(before) or not same_control(before, entry):
        return False
    only_focused = before.step.is_plain_click and entry.enters_value and not before.element_is("wired")
    return before.verb == "hover" or only_focused


def _only_shows_a_page(entry: Entry, lexicon: Lexicon) -> bool:
    """A link can act too ("Add to cart"). A redirect, a message, a script or its words give that away."""
    element, observation = entry.element, entry.observation
    is_link = entry.step.is_plain_click and element is not None and bool(element.href) and "wired" not in element.traits
    if not (is_link or entry.verb == "goto") or entry.writes or entry.risk or observation.tab != observation.tab_before:
        return False
    if any(300 <= request.status < 400 and request.document for request in observation.requests):
        return False
    if any(each.fresh and each.tone and each.text not in observation.said_before for each in observation.messages):
        return False
    words = f"{element.name if element else ''} {path_words(observation.page.url)}"
    return not any(lexicon.find(kind, words) for kind in ("acts", "irreversible"))
