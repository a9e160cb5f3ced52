"""Finds the parts of the job that the flow will lack. A flow with a gap is marked as interrupted, and does not run."""

from __future__ import annotations

from collections.abc import Iterator

from refrain.errors import Code
from refrain.flow.verbs import Trait
from refrain.recorder.entry import Entry


def gaps_in(entries: list[Entry], *, writes: bool) -> Iterator[str]:
    """Takes the entries before any was dropped. `writes` says whether a step of the compiled flow does."""
    last_write = max((at for at, each in enumerate(entries) if _wrote(each)), default=-1)
    for entry in entries[last_write + 1 :]:
        if entry.failed == Code.IN_DOUBT:
            yield f"A failed `{entry.verb}` may have written something. It is not in the flow, and no later step wrote."
    last = next((each for each in reversed(entries) if not each.has(Trait.LOOKS)), None)
    is_refused = last and last.failed == Code.EXPECTATION_FAILED and last.has(Trait.ACTIVATES)
    # After a job that was handed in, such a step may have been only a try.
    is_unfinished = not writes or any(each.has(Trait.EDITS) for each in entries[last_write + 1 :])
    if last and is_unfinished and (is_refused or last.failed == Code.NEEDS_APPROVAL):
        yield f"The job's last step was {'refused' if is_refused else 'held for approval'}, so it is not in the flow."
    taken = [each for each in entries if not each.failed]
    if taken and (dialog := taken[-1].observation.dialog) and not _was_answered(entries, taken[-1]):
        yield f'The last step is not in the flow: its question "{dialog.text}" was never answered.'


def _wrote(entry: Entry) -> bool:
    return not entry.failed and bool(entry.writes or entry.effect)


def _was_answered(entries: list[Entry], asking: Entry) -> bool:
    after = entries[next(at for at, each in enumerate(entries) if each is asking) + 1 :]
    return any(each.verb == "dialog" and each.delivered for each in after)
