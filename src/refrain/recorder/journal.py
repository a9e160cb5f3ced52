"""Reads and writes a journal: one JSON event a line, each on disk before its command is answered."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from refrain import serde
from refrain.collector import without_collector
from refrain.errors import Code, RefrainError
from refrain.files import refuse_newer, write_atomically
from refrain.recorder.entry import UNDONE, Entry, JournalHeader, ReplayStop
from refrain.recorder.escalation import Escalation
from refrain.recorder.loop import Loop
from refrain.vault import Vault

FORMAT = 1
# The values under these keys are Refrain's own, so masking a secret that equals one would only damage the journal.
_UNMASKED_KEYS = {
    "event",
    "verb",
    "role",
    "tag",
    "type",
    "traits",
    "cause",
    "method",
    "tone",
    "kind",
    "row_kind",
    "secret",
}
_UNMASKED_KEYS |= {"failed", "state", "out", "folder", "what", "answer", "into", "polling", "source", "then"}
_UNMASKED_KEYS |= {"patch", "size", "click", "scale", "letters", "via", "how", "effect", "on", "button", "modifiers"}


@dataclass
class JournalContents:
    """What the events of a journal add up to."""

    header: JournalHeader
    entries: list[Entry] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    stops: list[ReplayStop] = field(default_factory=list)
    escalations: list[Escalation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # notes of what was done and could not be recorded
    loop: Loop | None = None
    dropped_loops: list[Loop] = field(default_factory=list)
    state: str = "recording"
    why: str = ""  # it was interrupted

    @property
    def params(self) -> dict[str, str]:
        """The values of --set, without those that turned out to be secrets."""
        return {name: value for name, value in self.header.params.items() if name not in self.secrets}

    def apply(self, event: dict[str, Any]) -> None:
        """Takes in the next event. One of an unknown kind is ignored."""
        match event["event"]:
            case "params":
                self.header = replace(self.header, params=self.header.params | event["params"])
            case "secret":
                self.secrets.append(event["secret"])
            case "note":
                (self.gaps if event.get("gap") else self.notes).append(event["note"])
            case "escalated":
                self.escalations.append(serde.load(Escalation, event["escalation"]))
            case "loop":
                self._change_loop(serde.load(Loop, event["loop"]) if event["loop"] else None)
            case "state":
                self.state, self.why = event["state"], event.get("why", "")
            case _:
                self._apply_to_steps(event)

    def _change_loop(self, loop: Loop | None) -> None:
        if self.loop and not loop:
            self.dropped_loops.append(replace(self.loop, end=len(self.entries)))
        self.loop = loop

    def _apply_to_steps(self, event: dict[str, Any]) -> None:
        match event["event"]:
            case "step":
                self.entries.append(serde.load(Entry, event["entry"]))
            case "late":
                at, late = event["at"], serde.load(Entry, event["entry"])
                then = self.entries[at]
                risk, failed = then.risk or late.risk, then.failed or late.failed
                self.entries[at] = replace(
                    then, observation=late.observation, writes=late.writes, risk=risk, failed=failed
                )
            case "undo":
                self.entries[event["at"]] = replace(self.entries[event["at"]], failed=UNDONE)
            case "stopped":
                self.stops.append(replace(serde.load(ReplayStop, event["stop"]), at=len(self.entries)))
            case "resumed":
                self.stops[-1] = replace(self.stops[-1], then=event["then"])


class Journal:
    def __init__(self, path: Path, vault: Vault) -> None:
        self.path, self._vault = path, vault

    def start(self, header: JournalHeader) -> None:
        event = {"event": "opened", "format": FORMAT, "opening": serde.dump(header)}
        write_atomically(self.path, self._line(event), private=True)

    def append(self, event: dict[str, Any]) -> None:
        with self.path.open("ab", buffering=0) as file:
            end, line = file.tell(), self._line(event)
            try:
                while line:
                    line = line[file.write(line) :]
                os.fsync(file.fileno())
            except OSError:
                file.truncate(end)
                raise

    def mask_again(self) -> None:
        """Rewrites the file when a new secret is learned, which may have been typed into the wrong field before."""
        write_atomically(self.path, b"".join(map(self._line, _events(self.path))), private=True)

    @without_collector()
    def read(self) -> JournalContents:
        try:
            first = next(events := _events(self.path), {})
            refuse_newer(self.path, first["format"], FORMAT)
            contents = JournalContents(serde.load(JournalHeader, first["opening"]))
            for event in events:
                contents.apply(event)
        except (ValueError, LookupError, TypeError, AttributeError):
            message = f"The journal {self.path} is damaged."
            raise RefrainError(Code.FILE_ERROR, message, "Drop it with `browser close --discard`.") from None
        return contents

    def _line(self, event: dict[str, Any]) -> bytes:
        masked = self._vault.mask_all(event, _UNMASKED_KEYS)
        # In these the user chooses the keys, and may choose one such as "answer".
        for record, key in ((masked, "params"), (masked.get("opening"), "params"), (masked.get("stop"), "variables")):
            if record and key in record:
                record[key] = self._vault.mask_all(record[key])
        if values := event.get("entry", {}).get("step", {}).get("values"):
            masked["entry"]["step"]["values"] = list(map(self._vault.mask_typed, values))
        return json.dumps(masked).encode() + b"\n"


def _events(path: Path) -> Iterator[dict[str, Any]]:
    """Parses each line only when it is wanted: all of a long journal at once would double its memory."""
    # A last line without its end was cut short by a crash, and so was never acknowledged.
    return map(json.loads, path.read_bytes().split(b"\n")[:-1])
