"""Reads and validates a batch's rows, and gives each the key that the ledger knows it by."""

from __future__ import annotations

import datetime
import hashlib
import json
import shlex
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from refrain.acting.fence.rules import origin_of
from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.lexicon.text import shorten
from refrain.replayer.batch.ledger import BatchName, KeyScheme
from refrain.replayer.prepare.inputs import BoundInputs, without_passwords
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.preflight import Preflight
from refrain.replayer.row_files import FileRow, RowSource, read_rows
from refrain.replayer.row_files.columns import normalised
from refrain.replayer.row_files.model import invalid

_PROBLEMS_SHOWN = 10


@dataclass(frozen=True)
class BatchTerms:
    """The caller's words for the parts of a batch, for messages. The defaults are those of the command line."""

    source: RowSource | None = None  # None names the file of rows by its path
    holder: str = "the file"  # what holds the rows
    shared_values: str = "given with --set"
    key: str = "--key"
    new_batch: str = "--batch ID"
    named_batch: Callable[[str], str] = lambda name: f"--batch {shlex.quote(name)}"
    repeat: str = "run it again"


@dataclass(frozen=True)
class Batch:
    """What the caller asks for."""

    rows: Path
    key: tuple[str, ...] = ()
    name: str = ""
    workers: int = 1
    terms: BatchTerms = BatchTerms()


@dataclass(frozen=True)
class BatchRow:
    """One row to run. Temporal's payloads store these field names."""

    line: int
    key: str  # identifies it in the ledger
    label: str  # identifies it to people
    content: str  # a digest of its values
    cells: dict[str, str]  # with passwords masked
    params: dict[str, str]


class BatchRows:
    """The rows of a batch's file, matched to the flow's parameters."""

    def __init__(self, bound_inputs: BoundInputs, batch: Batch) -> None:
        self._bound_inputs, self._batch, self._terms = bound_inputs, batch, batch.terms
        self._source = batch.terms.source or RowSource(str(batch.rows))
        self._params = {param.name: param for param in bound_inputs.program.flow.params}
        spellings = {normalised(name): name for name in self._params}
        self._key = tuple(sorted({spellings.get(normalised(column), normalised(column)) for column in batch.key}))
        shared = bound_inputs.inputs.params
        self._needed = [name for name, param in self._params.items() if param.default is None and name not in shared]
        self._read(self._key)
        if both := sorted(self.columns & shared.keys()):
            message = f'"{both[0]}" is both a column and {self._terms.shared_values}.'
            raise invalid(self._source, message, "Remove one of them.")
        if not self.columns & self._params.keys():
            raise invalid(self._source, "The flow takes none of its values from it.", "Name a column after a <param>.")

    @property
    def columns(self) -> set[str]:
        return {name for row in self._rows for name in row.values}

    def validate(self, preflight: Preflight) -> Plan:
        """Checks every row against the flow and the fence, and gives the first row's plan."""
        problems = []
        for row in self._rows:
            try:
                self._refuse_empty_cells(row)
                preflight.check_plan(Plan(self._bound_inputs, self._params_of(row)))
            except RefrainError as error:
                error.message = f"{self._source.at(row.line)}: {error.message}"
                if error.code is Code.FORBIDDEN:
                    raise
                problems.append(error)
        if problems:
            lines = [each.message for each in problems[:_PROBLEMS_SHOWN]]
            if len(problems) > _PROBLEMS_SHOWN:
                lines.append(f"and {len(problems) - _PROBLEMS_SHOWN:,} more rows")
            raise RefrainError(Code.INVALID_INPUT, "\n".join(lines), f"{problems[0].hint} No row was run.")
        return Plan(self._bound_inputs, self._params_of(self._rows[0]))

    def name(self, plan: Plan) -> BatchName:
        bound_inputs = self._bound_inputs
        written_origin = "/".join(bound_inputs.program.address.split("/")[:3])
        varies_by_row = template.names(written_origin) & self.columns and not bound_inputs.inputs.base_url
        site = written_origin if varies_by_row else origin_of(plan.site.origin) + plan.site.prefix
        return BatchName(bound_inputs.program.flow.name, site, batch_name(self._batch.name, bound_inputs.days))

    def scheme(self, fixed: KeyScheme | None) -> KeyScheme:
        """Chooses how to tell rows apart. `fixed` is the first run's choice: under another, all rows would look new."""
        own = KeyScheme(self._key or tuple(sorted(self.columns)), bool(self._key))
        if fixed is None:
            return own
        if (fixed.keyed or own.keyed) and fixed != own:
            message = f"This batch was begun with {describe_key(fixed, self._terms)}."
            raise invalid(self._source, message, f"Go on in the same way, or give a new {self._terms.new_batch}.")
        if set(fixed.columns) - self.columns:
            self._read(fixed.columns)
        return fixed

    def keyed(self, scheme: KeyScheme) -> list[BatchRow]:
        """Gives each row its key. Without a key column, equal rows are told apart by their order."""
        keyed: dict[str, BatchRow] = {}
        seen: Counter[str] = Counter()
        for row in self._rows:
            values = json.dumps([row.values.get(column, "").strip() for column in scheme.columns])
            seen[values] += 1
            key = _digest([values, 1 if scheme.keyed else seen[values]])
            cells = without_passwords(row.values)
            label = " | ".join(cells[column] for column in scheme.columns if cells.get(column))
            label = self._bound_inputs.vault.mask(shorten(label, 200))
            if key in keyed:
                message = f'The key "{label}" is also that of {self._source.line_word} {keyed[key].line}.'
                hint = f"Give {self._terms.key} a column, or several, that no two rows share."
                raise invalid(self._source.at(row.line), message, hint)
            if seen[values] > 1:
                label += f" (#{seen[values]})"
            all_values = {**self._bound_inputs.inputs.params, **row.values}
            content = _digest(sorted((name, text) for name, text in all_values.items() if text))
            keyed[key] = BatchRow(row.line, key, label, content, cells, self._params_of(row))
        return list(keyed.values())

    def _read(self, key_columns: tuple[str, ...]) -> None:
        needed = [*self._needed, *(name for name in key_columns if name in self._key or name not in self._params)]
        found = read_rows(self._batch.rows, needed, list(self._params), self._source)
        self._rows, self.notices = found.rows, list(found.notices)

    def _refuse_empty_cells(self, row: FileRow) -> None:
        for name in (*self._needed, *self._key):
            if not row.values[name].strip():
                or_allow = "" if name in self._key else f' If it may be, write <param name="{name}" default=""/>.'
                raise RefrainError(Code.INVALID_INPUT, f'"{name}" is empty.', f"Fill it in.{or_allow}")

    def _params_of(self, row: FileRow) -> dict[str, str]:
        return {name: text for name, text in row.values.items() if name in self._params}


def describe_key(scheme: KeyScheme, terms: BatchTerms) -> str:
    """Says what the caller gave to get this scheme."""
    return " ".join(f"{terms.key} {column}" for column in scheme.columns) if scheme.keyed else f"no {terms.key}"


def batch_name(written: str, days: Mapping[str, object]) -> str:
    """Fills dates into a batch's id. The UTC offset keeps apart the hour that comes twice when clocks go back."""
    now = datetime.datetime.now().astimezone()
    clock = {"hour": f"{now:%Y-%m-%dT%H%z}", "minute": f"{now:%Y-%m-%dT%H:%M%z}"}
    return template.render(written, {**days, **clock})


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:32]
