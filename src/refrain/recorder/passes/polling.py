"""Removes a page's polling from the writes of each step.

A request is recognised as a poll only after it has come a few times. By then an early step has it among its writes.
"""

from __future__ import annotations

from dataclasses import replace

from refrain.recorder.entry import Entry
from refrain.surfaces.observation import Cause, Request


def drop_polling(entries: list[Entry]) -> list[Entry]:
    polls = {kind for entry in entries for kind in entry.observation.polling}

    def is_no_poll(write: Request) -> bool:
        return write.cause is Cause.DIRECT or write.document or write.kind not in polls

    return [replace(entry, writes=tuple(filter(is_no_poll, entry.writes))) for entry in entries]
