"""Moves the fence's hold from a control that only opened a confirmation to the one that confirmed."""

from __future__ import annotations

from dataclasses import replace

from refrain.flow.model import Effect
from refrain.flow.verbs import Trait
from refrain.recorder.entry import Entry

_NEAR = 5  # steps; a confirmation may want a name typed or a box checked first


def mark_confirmations(entries: list[Entry]) -> list[Entry]:
    marked = list(entries)
    for at in range(len(entries)):
        entry = marked[at]
        if not entry.risk or _wrote(entry) or entry.verb == "eval" or not entry.observation.watched:
            continue
        following = (
            each for each in range(at + 1, min(at + 1 + _NEAR, len(entries))) if entries[each].has(Trait.ACTIVATES)
        )
        confirming = next(following, None)
        if confirming is not None and _confirms(entries[confirming], entry):
            marked[at] = replace(entry, risk="", opener=True)
            marked[confirming] = replace(entries[confirming], risk=entries[confirming].risk or entry.risk)
    return marked


def _wrote(entry: Entry) -> bool:
    return bool(entry.writes) or entry.effect is Effect.WRITE


def _confirms(entry: Entry, opener: Entry) -> bool:
    """Whether it acts in what the opener brought up. If it sends nothing either, the opener may have done the work."""
    observation, element = opener.observation, entry.element
    if observation.dialog:
        return entry.verb == "dialog" and entry.step.options.get("answer") == "accept"
    if element is None or (opener.element is None and opener.verb != "goto"):
        return False
    is_in_a_new_box = opener.element is not None and (element.dialog, element.overlay) not in (
        ("", ""),
        (opener.element.dialog, opener.element.overlay),
    )
    is_on_its_page = opener.moved and element.page.url == observation.page.url and observation.opens_a_form
    asks_again = bool(entry.opener or entry.risk)
    return (is_in_a_new_box or is_on_its_page) and (_wrote(entry) or asks_again)
