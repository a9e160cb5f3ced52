"""Gives each row of a batch the key that the ledger knows it by."""

from __future__ import annotations

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from refrain.lexicon.text import shorten
from refrain.replayer.batch.lead_in import LeadIn
from refrain.replayer.batch.ledger import KeyScheme, LedgerEntry, RowState
from refrain.replayer.batch.values import ParamTypes, fingerprint
from refrain.replayer.prepare.inputs import BoundInputs, without_passwords
from refrain.replayer.row_files import FileRow

LABEL_LENGTH = 200


@dataclass(frozen=True)
class BatchRow:
    """One row to run. Temporal's payloads store these field names."""

    line: int
    key: str  # identifies it in the ledger
    label: str  # identifies it to people
    content: str  # a digest of its values
    cells: dict[str, str]  # with passwords masked
    params: dict[str, str]
    values: dict[str, str] = field(default_factory=dict)  # its own and those of --set


class RowKeys:
    def __init__(self, bound_inputs: BoundInputs, columns: Iterable[str]) -> None:
        self._bound_inputs, self.columns = bound_inputs, set(columns)
        self.types = ParamTypes(bound_inputs.program.flow.params, bound_inputs.today)
        self.given = bound_inputs.inputs.params
        masked = without_passwords(dict.fromkeys({*self.columns, *self.given, *self.types.declared}, ""))
        self._masks = {name: mask for name, mask in masked.items() if mask}
        # A password that only signs in is no part of the job, and may be changed while a batch is under way.
        self.ignored = self._masks.keys() & LeadIn(bound_inputs.program).who

    def own_scheme(self, key: tuple[str, ...]) -> KeyScheme:
        return KeyScheme(key or tuple(sorted(self.columns - self._masks.keys())), bool(key), by_value=True)

    def shared(self) -> dict[str, str | None]:
        """The values of --set that set this batch apart from others of its flow. A column has None."""
        given = {name: self.types.identity(name, text) for name, text in self.given.items() if name not in self._masks}
        return dict.fromkeys(self.columns) | given

    def keyed(self, rows: Iterable[FileRow], scheme: KeyScheme) -> list[BatchRow]:
        """Without a key column, equal rows are told apart by their order. With one, they get the same key."""
        keyed, mask = [], self._bound_inputs.vault.mask
        seen: Counter[str] = Counter()
        for row in rows:
            texts = json.dumps([self._identity(row, column, scheme) for column in scheme.columns])
            seen[texts] += 1
            occurrence = 1 if scheme.keyed else seen[texts]
            cells = {name: self._masks.get(name, text) for name, text in row.values.items()}
            label = " | ".join(cells[column] for column in scheme.columns if cells.get(column))
            label = shorten(mask(label), LABEL_LENGTH) + (f" (#{occurrence})" if occurrence > 1 else "")
            values = {name: self.types.kept(name, text) for name, text in (*self.given.items(), *row.values.items())}
            content = digest([text for name, text in sorted(values.items()) if name not in self._masks])
            own = {name: text for name, text in row.values.items() if name in self.types.declared}
            keyed.append(BatchRow(row.line, digest([texts, occurrence]), label, content, cells, own, values))
        return keyed

    def _identity(self, row: FileRow, column: str, scheme: KeyScheme) -> str:
        if scheme.by_value:
            return self.types.identity(column, row.values.get(column, ""))
        return row.written.get(column, "").strip()


def entry_for(row: BatchRow, state: RowState, why: str) -> LedgerEntry:
    """The ledger keeps the values of a row that has written, to know it again when its file has been saved anew."""
    shown = without_passwords(row.values) if state is not RowState.FAILED else {}
    values = {name: text if text == row.values[name] else fingerprint(row.values[name]) for name, text in shown.items()}
    return LedgerEntry(state, row.label, row.content, why, values=values if row.values else None)


def digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:32]
