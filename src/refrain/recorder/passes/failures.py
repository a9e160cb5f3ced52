"""Drops what failed or was taken back, along with the steps that only belonged to it."""

from __future__ import annotations

from dataclasses import replace

from refrain.errors import Code
from refrain.flow.model import Step
from refrain.flow.template import escape
from refrain.recorder.entry import Entry

_LOOKING = ("get", "expect", "wait")


def drop_failures(entries: list[Entry], notes: list[str]) -> list[Entry]:
    kept: list[Entry] = []
    astray = False  # a dropped step led to a page that a replay will not be on
    unasked = False  # a dropped step opened a dialog that a replay will not see
    for entry in entries:
        if entry.verb == "dialog" and kept and kept[-1].observation.dialog and _called_off(entry, kept[-1]):
            kept.pop()
            entry = replace(entry, failed=entry.failed or "DISMISSED")
        if entry.failed:
            if entry.failed == Code.IN_DOUBT:
                notes.append(f"A failed `{entry.verb}` may have written something; it is not in the flow.")
            astray = astray or (entry.delivered and _elsewhere(entry))
            unasked = unasked or bool(entry.observation.dialog)
        elif entry.verb == "dialog" and unasked:
            unasked = False
        elif not astray or entry.verb == "goto":
            kept.append(entry)
            astray = False
        elif entry.verb == "back":
            astray = False
        elif entry.verb not in _LOOKING:
            kept += _from_astray(entry, notes)
            astray = False
    if kept and (dialog := kept[-1].observation.dialog):
        kept.pop()
        notes.append(f'The last step was dropped: its question "{dialog.text}" was never answered.')
    return kept


def _elsewhere(entry: Entry) -> bool:
    """A form that came back with errors is still the same page, whatever its address now is."""
    form = entry.element.form.partition("\n")[2] if entry.element else ""
    return (
        entry.moved
        and entry.observation.page.url != entry.observation.url_before
        and form not in entry.observation.forms
    )


def _called_off(answer: Entry, asking: Entry) -> bool:
    dismissed = answer.step.options.get("answer") == "dismiss" and not (answer.writes or answer.moved)
    return not asking.writes and (
        (dismissed and not answer.observation.changed) or (bool(answer.failed) and answer.delivered)
    )


def _from_astray(entry: Entry, notes: list[str]) -> list[Entry]:
    if entry.verb == "click" and entry.element and entry.element.href and entry.moved and not entry.writes:
        return [replace(entry, step=Step("goto", values=(escape(entry.observation.page.url),)), capture=None)]
    notes.append(f"A dropped step had led to {entry.observation.url_before}; check that the flow gets there.")
    return [entry]
