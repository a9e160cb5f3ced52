"""Marks the steps that close a consent banner or the like, which a flow takes only if the banner is there."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.locate.banners import is_in_banner
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.recorder.entry import Entry


def mark_banners(entries: list[Entry], lexicon: Lexicon) -> list[Entry]:
    marked: list[Entry] = []
    for entry in entries:
        before = marked[-1] if marked else None
        marked.append(replace(entry, banner=_answers_a_banner(entry, before, lexicon)))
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
