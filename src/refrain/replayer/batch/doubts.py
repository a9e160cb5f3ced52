"""Lists the rows that are in doubt, and records what a person found out about them (`refrain runs resolve`)."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing
from typing import Any

from refrain.acting.fence.audit import Audit, user
from refrain.errors import Code, RefrainError
from refrain.replayer.batch.ledger import BatchName, Ledger, LedgerEntry, RowState
from refrain.replayer.run import alone
from refrain.vault import Vault


def listed() -> list[dict[str, Any]]:
    with closing(Ledger()) as ledger:
        return [_as_json(name, entry) for name, entry in ledger.doubts()]


def resolve(rows: Sequence[str], *, done: bool, force: bool = False) -> list[dict[str, Any]]:
    """Marks rows as done or not done. Each is named by its id, or by a key that no other doubt has."""
    with closing(Ledger()) as ledger:
        doubts = ledger.doubts()
        chosen = [_find(row, doubts) for row in rows]
        if out := next((entry for _, entry in chosen if entry.is_with_temporal and not force), None):
            message = f'"{out.label}" is still with Temporal, where a worker may yet take it.'
            hint = "Submit its batch again, which learns what became of it."
            raise RefrainError(Code.IN_USE, message, hint, flag="--force")
        for name, entry in chosen:
            with alone(name, f"A run of {name}"):
                Audit(Vault()).record(
                    "resolved", flow=name.flow, row=entry.label, result="done" if done else "not done"
                )
                why = f"{user()} found it {'done' if done else 'not done'}."
                ledger.settle(entry, RowState.DONE if done else RowState.FAILED, why)
    return [_as_json(name, entry) for name, entry in chosen]


def _find(row: str, doubts: list[tuple[BatchName, LedgerEntry]]) -> tuple[BatchName, LedgerEntry]:
    fitting = [(name, entry) for name, entry in doubts if row in (f"r{entry.id}", entry.label)]
    if len(fitting) != 1:
        message = f'{len(fitting) or "No"} rows in doubt are known as "{row}".'
        raise RefrainError(Code.INVALID_INPUT, message, "`refrain runs resolve` lists them with their ids.")
    return fitting[0]


def _as_json(name: BatchName, entry: LedgerEntry) -> dict[str, Any]:
    return {"id": f"r{entry.id}", "key": entry.label, **vars(name), "run": entry.run, "why": entry.why}
