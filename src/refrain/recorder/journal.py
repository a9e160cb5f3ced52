"""The journal: one JSON object a line, each on disk before the command that it records is answered."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.files import refuse_newer, write_atomically
from refrain.recorder.entry import Entry, JournalHeader, ReplayStop
from refrain.recorder.escalation import Escalation
from refrain.vault import Vault

FORMAT = 1
_OWN_WORDS = {"event", "verb", "role", "tag", "type", "traits", "cause", "method", "tone", "kind", "row_kind", "secret"}
_OWN_WORDS |= {"failed", "state", "out", "folder", "what", "answer", "into", "polling", "source", "then"}
_OWN_WORDS |= {"patch", "size", "click", "scale", "letters", "via", "how", "effect", "on"}


@dataclass
class JournalContents:
    header: JournalHeader
    entries: list[Entry] = field(default_factory=list)
    secrets: list[str] = field(default_factory=list)
    stops: list[ReplayStop] = field(default_factory=list)
    escalations: list[Escalation] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    state: str = "recording"
    why: str = ""

    def apply(self, event: dict[str, Any]) -> None:
        match event["event"]:
            case "step":
                self.entries.append(serde.load(Entry, event["entry"]))
            case "late":
                late = serde.load(Entry, event["entry"])
                self.entries[event["at"]] = replace(
                    self.entries[event["at"]], observation=late.observation, writes=late.writes
                )
            case "undo":
                self.entries[event["at"]] = replace(self.entries[event["at"]], failed="UNDONE")
            case "stopped":
                self.stops.append(replace(serde.load(ReplayStop, event["stop"]), at=len(self.entries)))
            case "resumed":
                self.stops[-1] = replace(self.stops[-1], then=event["then"])
            case "params":
                self.header = replace(self.header, params=self.header.params | event["params"])
            case "note":
                self.notes.append(event["note"])
            case "escalated":
                self.escalations.append(serde.load(Escalation, event["escalation"]))
            case "secret":
                self.secrets.append(event["secret"])
            case "state":
                self.state, self.why = event["state"], event.get("why", "")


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
        """For a secret that has only now become known, and may have been typed into the wrong field before."""
        write_atomically(self.path, b"".join(map(self._line, _events(self.path))), private=True)

    def read(self) -> JournalContents:
        try:
            first, *events = _events(self.path)
            refuse_newer(self.path, first["format"], FORMAT)
            contents = JournalContents(serde.load(JournalHeader, first["opening"]))
            for event in events:
                contents.apply(event)
        except (ValueError, LookupError, TypeError, AttributeError):
            message = f"The journal {self.path} is damaged."
            raise RefrainError(Code.FILE_ERROR, message, "Drop it with `browser close --discard`.") from None
        return contents

    def _line(self, event: dict[str, Any]) -> bytes:
        return json.dumps(self._vault.mask_all(event, _OWN_WORDS)).encode() + b"\n"


def _events(path: Path) -> list[dict[str, Any]]:
    # A last line without its end was cut short by a crash, and so was never acknowledged.
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]
