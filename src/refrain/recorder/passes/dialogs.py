"""An application's dialogs, which may close only after the step that closes them has been judged."""

from __future__ import annotations

import itertools
from dataclasses import replace

from refrain.flow.verbs import Trait
from refrain.recorder.entry import Entry


def drop_dismissals(entries: list[Entry]) -> list[Entry]:
    """A replay will not see the complaint that a failed step brought up, nor have to close it."""
    kept: list[Entry] = []
    complaint: set[str] = set()
    for entry in entries:
        if entry.failed and entry.errors and entry.step.on == "desktop":
            complaint = set(entry.observation.page.headings[1:]) - {entry.element.dialog if entry.element else ""}
            complaint |= {"(untitled)"}
        elif entry.element and entry.element.dialog in complaint:
            continue
        elif not entry.failed:
            complaint = set()
        kept.append(entry)
    return kept


def close_late(entries: list[Entry]) -> list[Entry]:
    """If the next step is neither in a dialog nor finds it still there, it was this step that closed it."""
    closed = list(entries)
    for at, (entry, following) in enumerate(itertools.pairwise(entries)):
        dialog = entry.element.dialog if entry.element and entry.has(Trait.ACTIVATES) else ""
        is_outside = following.verb == "menu" or (following.element and not following.element.dialog)
        is_gone = dialog and is_outside and dialog not in following.observation.page.headings
        if entry.step.on == following.step.on == "desktop" and is_gone:
            page = entry.observation.page
            headings = tuple(each for each in page.headings if each != dialog)
            closed[at] = replace(entry, observation=replace(entry.observation, page=replace(page, headings=headings)))
    return closed
