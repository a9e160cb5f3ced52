"""The ledger records how far each row of each batch has come.

A row is marked as in doubt, on disk, before its write is sent. So no crash can lead to the write being sent twice.

The SQL must run on SQLite 3.34, which RHEL 9 has. `RETURNING`, and an upsert that names no conflict target, came
with 3.35 (https://sqlite.org/releaselog/3_35_0.html).
"""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import astuple, dataclass, field
from enum import StrEnum
from typing import Any

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.files import refuse_newer, state_folder

FORMAT = 2
# Each script leads from the format before it, so a new ledger is made the way an old one is brought up to date.
_MIGRATIONS = (
    """
    create table batches (
        id integer primary key, flow text not null, site text not null, name text not null,
        columns text not null, keyed integer not null, finished real,
        unique (flow, site, name));
    create table rows (
        id integer primary key, batch integer not null references batches, key text not null,
        state text not null, label text not null, content text not null, why text not null,
        first integer not null, last integer not null, outputs text not null, run text not null, time real not null,
        unique (batch, key));
    """,
    """
    create table new_batches (
        id integer primary key, flow text not null, site text not null, name text not null,
        columns text not null, keyed integer not null, finished real,
        variant text not null, by_value integer not null, identity text not null, shared text not null,
        unique (flow, site, name, variant));
    insert into new_batches select *, '', 0, 'null', 'null' from batches;
    drop table batches;
    alter table new_batches rename to batches;
    alter table rows add column row_values text not null default 'null';
    alter table rows add column files text not null default '[]';
    alter table rows add column output_rows text not null default 'null';
    """,
)
_FIELDS = "state, label, content, why, first, last, outputs, run, row_values, files, output_rows"


class RowState(StrEnum):
    DONE = "done"
    FAILED = "failed"  # surely nothing was written
    SKIPPED = "skipped"  # by <skip>, with nothing written; its reason may be gone by the next run
    IN_DOUBT = "in doubt"  # a write has landed, may have, or is about to be sent

    @property
    def has_written(self) -> bool:
        return self in (RowState.DONE, RowState.IN_DOUBT)


@dataclass(frozen=True)
class BatchName:
    """Identifies a batch. It leaves out the flow's digest, so that a batch can carry on with a repaired flow."""

    flow: str
    site: str
    batch: str
    variant: str = ""  # its values of --set, and a number if another flow of the name has the same ones

    def __str__(self) -> str:
        variant = f" with {self.variant}" if "=" in self.variant else f" {self.variant}".rstrip()
        return f'{f"batch {self.batch}" if self.batch else "the batch"} of "{self.flow}" on {self.site}{variant}'


@dataclass(frozen=True)
class FlowIdentity:
    """What tells a flow from another of its name. `flows.py` makes and compares these."""

    paths: tuple[str, ...]  # its own, and its draft's if it is promoted
    steps: str  # a digest of what it does, which leaves out how it signs in and what it checks
    writes: tuple[str, ...]  # the labels of the steps that write
    fields: tuple[str, ...]  # the labels of what it fills in
    requests: tuple[str, ...]  # the writes that were recorded


@dataclass(frozen=True)
class KeyScheme:
    """Says how a batch tells its rows apart. The batch's first run fixes it."""

    columns: tuple[str, ...]
    keyed: bool  # by --key; otherwise by their values and which occurrence of them a row is
    by_value: bool = False  # in format 1, a key is made of the cells as they are written


OF_A_LOOP = KeyScheme((), keyed=True)


@dataclass(frozen=True)
class LedgerBatch:
    id: int
    name: BatchName
    scheme: KeyScheme
    flow: FlowIdentity | None  # as of its last run
    shared: dict[str, str | None] | None  # see `RowKeys.shared`; one of format 1 has None, and takes any values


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
    values: dict[str, str] | None = None  # with fingerprints for secrets; an entry of format 1 has None
    files: tuple[str, ...] = ()  # those that it saved
    output_rows: list[dict[str, Any]] | None = None  # its outputs as a table, if a loop read some of them
    id: int = 0

    @property
    def is_with_temporal(self) -> bool:
        """Whether it was handed to Temporal, and its end is not known here. Then `run` tells how far it has come."""
        return self.state is RowState.IN_DOUBT and self.run.startswith(("sending refrain/", "sent refrain/"))

    @property
    def has_written(self) -> bool:
        """Whether it has, or may have."""
        return self.state.has_written


class Ledger:
    def __init__(self) -> None:
        self.path = state_folder() / "ledger.sqlite"
        self.path.touch(0o600)
        with self._explaining_errors():
            self._db = sqlite3.connect(self.path, timeout=30, isolation_level=None)
            if self._format() < FORMAT:
                self._migrate()
            self._db.execute("pragma synchronous = full")
            self._db.execute("pragma fullfsync = on")

    def close(self) -> None:
        self._db.close()

    def named(self, name: BatchName) -> list[LedgerBatch]:
        """Gives the batches of that name, whatever their variant, oldest first."""
        return self._batches("(flow, site, name) = (?, ?, ?)", name.flow, name.site, name.batch)

    def of_loops(self, batch_id: str) -> list[LedgerBatch]:
        """Gives the batches of all loops that were run under this id."""
        return [each for each in self._batches("name = ?", batch_id) if each.scheme == OF_A_LOOP]

    def _batches(self, condition: str, *values: str) -> list[LedgerBatch]:
        sql = "select id, flow, site, name, variant, columns, keyed, by_value, identity, shared from batches"
        found = self._run(f"{sql} where {condition} order by id", *values)
        return [
            LedgerBatch(
                number,
                BatchName(*name),
                KeyScheme(tuple(json.loads(columns)), bool(keyed), bool(by_value)),
                None if identity == "null" else serde.load(FlowIdentity, json.loads(identity)),
                json.loads(shared),
            )
            for number, *name, columns, keyed, by_value, identity, shared in found
        ]

    def begin(
        self, name: BatchName, scheme: KeyScheme, flow: FlowIdentity, shared: dict[str, str | None] | None
    ) -> LedgerBatch:
        fields = ("columns", "keyed", "by_value", "identity", "shared")
        self._run(
            f"insert into batches (flow, site, name, variant, {', '.join(fields)}) values (?, ?, ?, ?, ?, ?, ?, ?, ?)"
            f" on conflict (flow, site, name, variant) do update set {_updates(fields)}",
            *(*astuple(name), json.dumps(scheme.columns), scheme.keyed, scheme.by_value),
            *(json.dumps(serde.dump(flow)), json.dumps(shared)),
        )
        sql = "select id from batches where (flow, site, name, variant) = (?, ?, ?, ?)"
        [(number,)] = self._run(sql, *astuple(name))
        return LedgerBatch(number, name, scheme, flow, shared)

    def last_run(self, batch: LedgerBatch) -> str:
        found = self._run("select run from rows where batch = ? order by time desc limit 1", batch.id)
        return found[0][0] if found else ""

    def files_of_other_batches(self, name: BatchName) -> list[tuple[str, str]]:
        """Gives the path and the row's key of each file that this flow has saved under another batch id."""
        sql = (
            "select key, files from rows join batches on batch = batches.id"
            " where (flow, site, variant) = (?, ?, ?) and name != ? and files != '[]'"
        )
        found = self._run(sql, name.flow, name.site, name.variant, name.batch)
        return [(path, key) for key, files in found for path in json.loads(files)]

    def finish(self, batch: LedgerBatch) -> None:
        sql = "update batches set finished = (select max(time) from rows where batch = batches.id) where id = ?"
        self._run(sql, batch.id)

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
        self._run(
            f"insert into rows (batch, key, {_FIELDS}, time) values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"
            f" on conflict (batch, key) do update set {_updates([*_FIELDS.split(', '), 'time'])}",
            *(batch.id, key, entry.state, entry.label, entry.content, entry.why, entry.first, entry.last),
            *(json.dumps(entry.outputs, default=str), entry.run, json.dumps(entry.values), json.dumps(entry.files)),
            *(json.dumps(entry.output_rows, default=str), time.time()),
        )
        [(number,)] = self._run("select id from rows where (batch, key) = (?, ?)", batch.id, key)
        return int(number)

    def doubts(self) -> list[tuple[BatchName, LedgerEntry]]:
        sql = f"select flow, site, name, variant, {_FIELDS}, rows.id from rows join batches on batch = batches.id"
        rows = self._run(f"{sql} where state = ? order by rows.id", RowState.IN_DOUBT)
        return [(BatchName(*row[:4]), _entry(*row[4:])) for row in rows]

    def settle(self, entry: LedgerEntry, state: RowState, why: str) -> None:
        sql = "update rows set state = ?, why = ?, time = ? where id = ? and state = ?"
        self._run(sql, state, why, time.time(), entry.id, RowState.IN_DOUBT)

    def _format(self) -> int:
        if found := int(self._db.execute("pragma user_version").fetchone()[0]):
            refuse_newer(self.path, found, FORMAT)
        return found

    def _migrate(self) -> None:
        from filelock import FileLock

        with FileLock(state_folder("locks") / "ledger"):  # changing the journal mode does not wait its turn
            self._db.execute("pragma journal_mode = wal")
            scripts = "".join(_MIGRATIONS[self._format() :])
            self._db.executescript(f"begin immediate; {scripts} pragma user_version = {FORMAT}; commit;")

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


def _updates(fields: Iterable[str]) -> str:
    return ", ".join(f"{name} = excluded.{name}" for name in fields)


def _entry(state: str, label: str, content: str, why: str, *rest: Any) -> LedgerEntry:
    first, last, outputs, run, values, files, output_rows, number = rest
    kept = json.loads(outputs), run, json.loads(values), tuple(json.loads(files)), json.loads(output_rows)
    return LedgerEntry(RowState(state), label, content, why, bool(first), bool(last), *kept, number)
