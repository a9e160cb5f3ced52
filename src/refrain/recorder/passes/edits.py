"""Merges keystrokes into one text, and keeps only the last of several tries at a field."""

from __future__ import annotations

import itertools
from dataclasses import replace

from refrain.flow import template
from refrain.recorder.entry import Entry, same_control

_SETS = {"fill": "text", "type": "text", "select": "choice", "check": "state", "uncheck": "state"}


def merge_edits(entries: list[Entry]) -> list[Entry]:
    kept: list[Entry] = []
    capturing = {
        after.element.path
        for before, after in itertools.pairwise(entries)
        if after.element and _swallowed(before, after)
    }
    for entry in (each if each.element and each.element.path in capturing else _as_edit(each) for each in entries):
        if kept and (merged := _continued(kept[-1], entry)):
            entry = merged
            kept.pop()
        if _replaces(entry) and (at := _earlier_try(kept, entry)) is not None:
            entry = replace(entry, capture=kept.pop(at).capture)  # as it was before any try
        kept.append(entry)
    return kept


def _swallowed(press: Entry, after: Entry) -> bool:
    """A terminal's hidden field takes keys and keeps no text, so its keys must stay keys."""
    if not (press.element and after.element and press.verb == "press" and len(press.step.values[0]) == 1):
        return False
    return same_control(press, after) and len(after.element.value) <= len(press.element.value)


def _as_edit(entry: Entry) -> Entry:
    element = entry.element
    if entry.verb == "click" and element and element.tag == "input" and element.type == "checkbox":
        # A click would undo what an earlier run had done.
        return replace(entry, step=replace(entry.step, verb="uncheck" if "checked" in element.traits else "check"))
    if element is None or "editable" not in element.traits:
        return entry
    if entry.verb == "press" and (len(key := entry.step.values[0]) == 1 or key == "Space"):
        entry = replace(entry, step=replace(entry.step, verb="type", values=(" " if key == "Space" else key,)))
    # It was empty this time. Another time it may hold what an earlier run left there.
    if entry.verb == "type" and not element.value and "password" not in element.traits:
        return replace(entry, step=replace(entry.step, options={"clear": "true"}))
    return entry


def _continued(before: Entry, entry: Entry) -> Entry | None:
    if before.verb not in ("fill", "type") or before.moved or not same_control(before, entry):
        return None
    parts = list(template.split(before.step.values[0]))
    if entry.verb == "type" and not _replaces(entry):
        parts += template.split(entry.step.values[0])
    elif entry.verb == "press" and entry.step.values[0] == "Backspace" and parts and isinstance(parts[-1], str):
        parts[-1] = parts[-1][:-1]
    else:
        return None
    options = {"clear": "true"} if _replaces(before) else {}
    step = replace(entry.step, verb="type", values=(template.join(parts),), options=options)
    return replace(entry, step=step, capture=before.capture)


def _replaces(entry: Entry) -> bool:
    return entry.verb in _SETS and (entry.verb != "type" or "clear" in entry.step.options)


def _earlier_try(kept: list[Entry], entry: Entry) -> int | None:
    """Looks back over steps that only edit the same form. Anything else may have used the earlier value."""
    read_since = False
    for at in range(len(kept) - 1, max(len(kept) - 50, -1), -1):
        before = kept[at]
        tabs = before.verb == "press" and before.step.values[0].endswith("Tab")
        if before.verb == "get" and not same_control(before, entry):
            read_since = True
            continue
        if (before.verb not in _SETS and not tabs) or before.moved or before.writes:
            return None
        reacts = before.element is not None and "wired" in before.element.traits and _SETS.get(before.verb) != "text"
        if reacts and not same_control(before, entry):
            return None  # as "Copy to shipping" does
        if _SETS.get(before.verb) == _SETS[entry.verb] and same_control(before, entry):
            # A field that drew something new may have been needed for the steps since, as a search box is.
            revealed = before.observation.changed and at < len(kept) - 1 and not _same_form(kept[at:], entry)
            return None if revealed or (read_since and before.observation.changed) else at
    return None


def _same_form(since: list[Entry], entry: Entry) -> bool:
    """Only text fields of one form: then no step since can have depended on the first try."""
    form = entry.element.form if entry.element else ""
    return bool(form) and all(
        each.verb in ("fill", "type") and each.element and each.element.form == form for each in since
    )
