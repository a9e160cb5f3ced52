"""Marks the steps that close a consent banner, a welcome or the like, which a flow takes only if that is there."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.locate.banners import is_in_banner, is_in_welcome
from refrain.acting.verify.messages import new_messages
from refrain.acting.writes.names import says_seen
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.recorder.entry import Entry


def note_notices(entries: list[Entry]) -> list[Entry]:
    """An alert that a page showed by itself may come a moment later next time, and is then no answer to a write."""
    answers = {each.text for entry in entries if entry.element for each in new_messages(entry.observation)}

    def notices(entry: Entry) -> list[str]:
        alerts = (each for each in entry.observation.messages if each.tone == "alert" and not each.in_form)
        return [each.text for each in alerts if entry.writes and not (each.fresh or each.text in answers)]

    return [replace(entry, errors=(*entry.errors, *notices(entry))) for entry in entries]


def mark_banners(entries: list[Entry], lexicon: Lexicon) -> list[Entry]:
    marked: list[Entry] = []
    for at, entry in enumerate(entries):
        before = marked[-1] if marked else None
        is_followed = at < len(entries) - 1
        closes_one = _answers_a_banner(entry, before, lexicon) or (
            is_followed and _closes_unasked(entry, marked, lexicon)
        )
        if closes_one and before and entry.element and is_in_welcome(entry.element, lexicon):
            marked[-1] = _without_messages_in(before, entry.element.overlay)
        marked.append(replace(entry, banner=closes_one))
    return marked


def _answers_a_banner(entry: Entry, before: Entry | None, lexicon: Lexicon) -> bool:
    """An overlay that the job opened or typed in belongs to the job, whatever it is about."""
    element = entry.element
    answers = entry.step.is_plain_click or entry.has(Trait.TOGGLES)
    if element is None or not answers or not is_in_banner(element, lexicon):
        return False
    if before is None or before.element is None or before.banner:
        return True
    if before.element.overlay == element.overlay:
        return False
    job_opened_it = before.verb == "click" and not before.moved and before.observation.changed
    is_way_out = any(lexicon.is_exactly(kind, element.name) for kind in ("refuse", "dismiss"))
    return is_way_out or not (job_opened_it and entry.writes)


def _closes_unasked(entry: Entry, earlier: list[Entry], lexicon: Lexicon) -> bool:
    """Whether it only closes, or leafs through, a box that the job did not ask for."""
    element = entry.element
    if not (element and element.overlay and (entry.step.is_plain_click or entry.has(Trait.TOGGLES))):
        return False
    acting = [each for each in earlier if not each.has(Trait.LOOKS)]
    if entry.moved or entry.risk or (acting and _works_in_the_box_of(acting[-1], entry)):
        return False
    greets = is_in_welcome(element, lexicon)
    closes = any(lexicon.is_exactly(kind, element.name) for kind in ("dismiss", "noted"))
    notes_it_as_seen = all(not each.carries and ((greets and closes) or says_seen(each)) for each in entry.writes)
    if entry.writes and not (notes_it_as_seen and _came_by_itself(acting)):
        return False
    goes_on = not element.name or any(lexicon.starts_with(kind, element.name) for kind in ("assent", "goes_on"))
    if greets:
        return closes or goes_on
    in_a_tour = bool(acting) and acting[-1].banner and not acting[-1].observation.closed_modal
    ends_it = bool(element.dialog) and goes_on and (entry.observation.closed_modal or in_a_tour)
    return (closes or ends_it) and _came_by_itself(acting)


def _works_in_the_box_of(before: Entry, entry: Entry) -> bool:
    one, other = before.element, entry.element
    if before.banner or one is None or other is None:
        return False
    return one.overlay == other.overlay or (bool(one.dialog) and one.dialog == other.dialog and not before.moved)


def _came_by_itself(acting: list[Entry]) -> bool:
    """It came with a page, or with signing in. What follows any other write is the answer to that."""
    if not acting or acting[-1].banner or acting[-1].has(Trait.NAVIGATES) or acting[-1].verb == "open":
        return True
    signed_in = any(each.element and each.element.type == "password" for each in acting[-3:])
    return signed_in if acting[-1].writes else acting[-1].moved


def _without_messages_in(entry: Entry, box: str) -> Entry:
    """What a welcome says is not to be expected again, and is no objection if it does come."""
    observation = entry.observation
    own = [each for each in observation.messages if each.text in box]
    messages = tuple(each for each in observation.messages if each not in own)
    errors = (*entry.errors, *(each.text for each in own if each.tone == "alert"))
    return replace(entry, observation=replace(observation, messages=messages), errors=errors)
