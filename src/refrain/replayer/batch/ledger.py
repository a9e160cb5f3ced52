"""The ledger records how far each row of each batch has come.

A row is marked as in doubt, on disk, before its write is sent. So no crash can lead to the write being sent twice.
"""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.files import refuse_newer, state_folder

FORMAT = 1
_SCHEMA = f"""
begin immediate;
create table if not exists batches (
    id integer primary key, flow text not null, site text not null, name text not null,
    columns text not null, keyed integer not null, finished real,
    unique (flow, site, name));
create table if not exists rows (
    id integer primary key, batch integer not null references batches, key text not null,
    state text not null, label text not null, content text not null, why text not null,
    first integer not null, last integer not null, outputs text not null, run text not null, time real not null,
    unique (batch, key));
pragma user_version = {FORMAT};
commit;
"""
_FIELDS = "state, label, content, why, first, last, outputs, run"


class RowState(StrEnum):
    DONE = "done"
    FAILED = "failed"  # surely nothing was written
    IN_DOUBT = "in doubt"  # a write has landed, may have, or is about to be sent


@dataclass(frozen=True)
class BatchName:
    """Identifies a batch. It leaves out the flow's digest, so that a batch can carry on with a repaired flow."""

    flow: str
    site: str
    batch: str

    def __str__(self) -> str:
        return f'{f"batch {self.batch}" if self.batch else "the batch"} of "{self.flow}" on {self.site}'


@dataclass(frozen=True)
class KeyScheme:
    """Says how a batch tells its rows apart. The batch's first run fixes it."""

    columns: tuple[str, ...]
    keyed: bool  # by --key; otherwise by their values and which occurrence of them a row is


@dataclass(frozen=True)
class LedgerBatch:
    id: int
    scheme: KeyScheme


@dataclass(frozen=True)
class LedgerEntry:
    state: RowState
    label: str
    content: str  # a digest of its values
    why: str = ""
    first: bool = False  # the write in doubt is the row's first
    last: bool = False  # the write in doubt is the row's last
    outputs: dict[str, Any] = field(default_factory=dict)
    run: str = ""
    id: int = 0


class Ledger:
    def __init__(self) -> None:
        self.path = state_folder() / "ledger.sqlite"
        self.path.touch(0o600)
        with self._explaining_errors():
            self._db = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            if found := self._db.execute("pragma user_version").fetchone()[0]:
                refuse_newer(self.path, found, FORMAT)
            else:
                from filelock import FileLock

                with FileLock(state_folder("locks") / "ledger"):  # changing the journal mode does not wait its turn
                    self._db.execute("pragma journal_mode = wal")
                    self._db.executescript(_SCHEMA)
            self._db.execute("pragma synchronous = full")
            self._db.execute("pragma fullfsync = on")

    def close(self) -> None:
        self._db.close()

    def find(self, name: BatchName) -> LedgerBatch | None:
        sql = "select id, columns, keyed from batches where (flow, site, name) = (?, ?, ?)"
        for number, columns, keyed in self._run(sql, name.flow, name.site, name.batch):
            return LedgerBatch(number, KeyScheme(tuple(json.loads(columns)), bool(keyed)))
        return None

    def begin(self, name: BatchName, scheme: KeyScheme) -> LedgerBatch:
        self._run(
            "insert into batches (flow, site, name, columns, keyed) values (?, ?, ?, ?, ?)"
            " on conflict do update set columns = excluded.columns, keyed = excluded.keyed",
            *(name.flow, name.site, name.batch, json.dumps(scheme.columns), scheme.keyed),
        )
        batch = self.find(name)
        assert batch
        return batch

    def finish(self, batch: LedgerBatch) -> None:
        self._run("update batches set finished = (select max(time) from rows where batch = ?1) where id = ?1", batch.id)

    def finished_keys(self, batch: LedgerBatch) -> set[str]:
        """Gives the keys of the rows that were done when the batch last finished."""
        sql = (
            "select key from rows join batches on batch = batches.id where batch = ? and state = ? and time <= finished"
        )
        return {key for (key,) in self._run(sql, batch.id, RowState.DONE)}

    def entries(self, batch: LedgerBatch) -> dict[str, LedgerEntry]:
        rows = self._run(f"select key, {_FIELDS}, id from rows where batch = ?", batch.id)
        return {key: _entry(*rest) for key, *rest in rows}

    def put(self, batch: LedgerBatch, key: str, entry: LedgerEntry) -> int:
        """Stores the entry, which is on disk when this returns, and gives the row's id."""
        updates = ", ".join(f"{name} = excluded.{name}" for name in (*_FIELDS.split(", "), "time"))
        [(number,)] = self._run(
            f"insert into rows (batch, key, {_FIELDS}, time) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            f" on conflict do update set {updates} returning id",
            *(batch.id, key, entry.state, entry.label, entry.content, entry.why, entry.first, entry.last),
            *(json.dumps(entry.outputs, default=str), entry.run, time.time()),
        )
        return int(number)

    def doubts(self) -> list[tuple[BatchName, LedgerEntry]]:
        sql = f"select flow, site, name, {_FIELDS}, rows.id from rows join batches on batch = batches.id"
        rows = self._run(f"{sql} where state = ? order by rows.id", RowState.IN_DOUBT)
        return [(BatchName(flow, site, batch), _entry(*rest)) for flow, site, batch, *rest in rows]

    def settle(self, entry: LedgerEntry, state: RowState, why: str) -> None:
        sql = "update rows set state = ?, why = ?, time = ? where id = ? and state = ?"
        self._run(sql, state, why, time.time(), entry.id, RowState.IN_DOUBT)

    def _run(self, sql: str, *values: object) -> list[Any]:
        # SQLite takes no half of a surrogate pair, which a page or a command line can hold.
        texts = [each.encode(errors="backslashreplace").decode() if isinstance(each, str) else each for each in values]
        with self._explaining_errors(), closing(self._db.execute(sql, texts)) as cursor:
            return cursor.fetchall()

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            hint = "Free some space, or restore the file. Without it, what was done would be done again."
            raise RefrainError(Code.FILE_ERROR, f"The ledger {self.path} cannot be used: {error}.", hint) from None


def _entry(state: str, label: str, content: str, why: str, *rest: Any) -> LedgerEntry:
    first, last, outputs, run, number = rest
    return LedgerEntry(RowState(state), label, content, why, bool(first), bool(last), json.loads(outputs), run, number)
