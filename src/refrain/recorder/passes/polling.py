"""A poll may be known for one only after it has come a few times. By then an early step has been blamed for it."""

from __future__ import annotations

from dataclasses import replace

from refrain.recorder.entry import Entry
from refrain.surfaces.observation import Cause


def forget_polling(entries: list[Entry]) -> list[Entry]:
    polls = {kind for entry in entries for kind in entry.observation.polling}
    return [
        replace(
            entry, writes=tuple(w for w in entry.writes if w.cause is Cause.DIRECT or w.document or w.kind not in polls)
        )
        for entry in entries
    ]
