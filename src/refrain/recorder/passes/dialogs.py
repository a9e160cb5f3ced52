"""Tidies the steps that are taken in a desktop application's dialogs."""

from __future__ import annotations

import itertools
from dataclasses import replace

from refrain.flow.verbs import DESKTOP, Trait
from refrain.recorder.entry import Entry


def drop_error_dialogs(entries: list[Entry]) -> list[Entry]:
    """Drops the steps that closed the error dialog of a failed step, since a replay will not see that dialog."""
    kept: list[Entry] = []
    titles: set[str] = set()
    for entry in entries:
        if entry.failed and entry.errors and entry.step.on == DESKTOP:
            titles = set(entry.observation.page.headings[1:]) - {entry.element.dialog if entry.element else ""}
            titles |= {"(untitled)"}
        elif entry.element and entry.element.dialog in titles:
            continue
        elif not entry.failed:
            titles = set()
        kept.append(entry)
    return kept


def note_closed_dialogs(entries: list[Entry]) -> list[Entry]:
    """Credits a step with closing its dialog, if the next step is in no dialog and does not see that one.

    A dialog may close only after the step that closes it has been observed.
    """
    closed = list(entries)
    for at, (entry, following) in enumerate(itertools.pairwise(entries)):
        dialog = entry.element.dialog if entry.element and entry.has(Trait.ACTIVATES) else ""
        is_outside = following.verb == "menu" or (following.element and not following.element.dialog)
        is_gone = dialog and is_outside and dialog not in following.observation.page.headings
        if entry.step.on == following.step.on == DESKTOP and is_gone:
            page = entry.observation.page
            headings = tuple(each for each in page.headings if each != dialog)
            observation = replace(entry.observation, page=replace(page, headings=headings), closed_dialogs=(dialog,))
            closed[at] = replace(entry, observation=observation)
    return closed
