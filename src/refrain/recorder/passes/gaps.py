"""Finds the parts of the job that the flow will lack. A flow with a gap is marked as interrupted, and does not run."""

from __future__ import annotations

import itertools
from collections.abc import Iterator

from refrain.errors import Code
from refrain.flow.verbs import Trait
from refrain.recorder.entry import UNDONE, Entry
from refrain.targeting.element import Element


def gaps_in(entries: list[Entry], *, writes: bool) -> Iterator[str]:
    """Takes the entries before any was dropped. `writes` says whether a step of the compiled flow does."""
    last_write = max((at for at, each in enumerate(entries) if _wrote(each)), default=-1)
    for entry in entries[last_write + 1 :]:
        if entry.failed == Code.IN_DOUBT:
            yield f"A failed `{entry.verb}` may have written something. It is not in the flow, and no later step wrote."
    for at, entry in enumerate(entries):
        if entry.failed and entry.delivered and (field := _field_it_brought(entry, entries[at + 1 :])):
            yield f"A failed `{entry.verb}` is not in the flow, and only after it did its form have the {field}."
    last = next((each for each in reversed(entries) if not each.has(Trait.LOOKS) and each.failed != UNDONE), None)
    # After a job that was handed in, such a step may have been only a try.
    is_unfinished = not writes or any(each.has(Trait.EDITS) for each in entries[last_write + 1 :])
    broke = last and last.failed != Code.EXPECTATION_FAILED and last.delivered and not _follows_a_link(last)
    if (
        last
        and (is_unfinished or broke)
        and (ending := _how_it_failed(last, form_waits=_form_waits(entries[last_write + 1 :])))
    ):
        yield f"The job's last step {ending}, so it is not in the flow."
    taken = [each for each in entries if not each.failed]
    if taken and (dialog := taken[-1].observation.dialog) and not _was_answered(entries, taken[-1]):
        yield f'The last step is not in the flow: its question "{dialog.text}" was never answered.'


def _field_it_brought(failed: Entry, later: list[Entry]) -> Element | None:
    """Gives a field that a later step fills, and that the form gained as it came back, such as for a one-time code."""
    if not (failed.element and failed.element.form_fields and failed.writes):
        return None
    action, *had = failed.element.form_fields.split(" ")
    forms = (form.split(" ") for form in failed.observation.forms)
    gained = {name for own, *names in forms if own == action and set(had) <= set(names) for name in names} - set(had)
    on_that_page = itertools.takewhile(lambda each: not each.moved, later)
    filled = (each.element for each in on_that_page if each.has(Trait.EDITS) and not each.failed)
    return next((each for each in filled if each and each.field in gained), None)


def _how_it_failed(entry: Entry, *, form_waits: bool) -> str:
    """Gives "" for a step that worked, or was told of already. A try that never reached the page counts only
    if it leaves a form filled and not handed in.
    """
    if entry.failed in (Code.NEEDS_APPROVAL, Code.FORBIDDEN):
        return "was held for approval" if entry.failed == Code.NEEDS_APPROVAL else "was forbidden"
    if entry.failed in ("", Code.IN_DOUBT) or not (entry.has(Trait.ACTIVATES) or entry.writes):
        return ""
    if entry.failed == Code.EXPECTATION_FAILED:
        return "was refused"
    return f"failed with {entry.failed}" if entry.delivered or form_waits else ""


def _form_waits(entries: list[Entry]) -> bool:
    """Whether something was entered, and the job has neither left that page nor read from it since."""
    steps = (each for each in reversed(entries) if not each.failed)
    latest = next((each for each in steps if each.moved or each.has(Trait.GIVES_VALUE) or each.has(Trait.EDITS)), None)
    return latest is not None and latest.has(Trait.EDITS)


def _follows_a_link(entry: Entry) -> bool:
    return entry.element is not None and entry.element.role == "link"


def _wrote(entry: Entry) -> bool:
    return not entry.failed and bool(entry.writes or entry.effect)


def _was_answered(entries: list[Entry], asking: Entry) -> bool:
    after = entries[next(at for at, each in enumerate(entries) if each is asking) + 1 :]
    return any(each.verb == "dialog" and each.delivered for each in after)
