"""A batch's rows: read, validated, and each given the key that the ledger knows it by."""

from __future__ import annotations

import datetime
import hashlib
import json
from collections import Counter
from collections.abc import Mapping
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
from refrain.replayer.row_files import FileRow, read_rows
from refrain.replayer.row_files.columns import normalised

_TOLD = 10  # bad rows


@dataclass(frozen=True)
class Batch:
    rows: Path
    key: tuple[str, ...] = ()
    name: str = ""
    workers: int = 1


@dataclass(frozen=True)
class BatchRow:
    line: int
    key: str
    label: str  # for people
    content: str  # a digest of its values
    cells: dict[str, str]
    params: dict[str, str]


class BatchRows:
    def __init__(self, bound_inputs: BoundInputs, batch: Batch) -> None:
        self._bound_inputs, self._batch = bound_inputs, batch
        self._params = {param.name: param for param in bound_inputs.program.flow.params}
        spelled = {normalised(name): name for name in self._params}
        self._key = tuple(sorted({spelled.get(normalised(column), normalised(column)) for column in batch.key}))
        self._needed = [
            name
            for name, param in self._params.items()
            if param.default is None and name not in bound_inputs.inputs.params
        ]
        self._read(self._key)
        if both := sorted(self.columns & bound_inputs.inputs.params.keys()):
            raise self._wrong(None, f'"{both[0]}" is both a column and given with --set.', "Remove one of them.")
        if not self.columns & self._params.keys():
            raise self._wrong(None, "The flow takes none of its values from it.", "Name a column after a <param>.")

    @property
    def columns(self) -> set[str]:
        return {name for row in self._rows for name in row.values}

    def validate(self, preflight: Preflight) -> Plan:
        """Gives the first row's plan."""
        problems = []
        for row in self._rows:
            try:
                if empty := next((name for name in (*self._needed, *self._key) if not row.values[name].strip()), ""):
                    hint = "" if empty in self._key else f' If it may be, write <param name="{empty}" default=""/>.'
                    raise RefrainError(Code.INVALID_INPUT, f'"{empty}" is empty.', f"Fill it in.{hint}")
                preflight.survey(Plan(self._bound_inputs, self._own(row)))
            except RefrainError as error:
                if error.code is Code.FORBIDDEN:
                    error.message = f"{self._batch.rows}:{row.line}: {error.message}"
                    raise
                problems.append(self._wrong(row, error.message, error.hint))
        if problems:
            lines = [each.message for each in problems[:_TOLD]]
            lines += [f"and {len(problems) - _TOLD:,} more rows"] if problems[_TOLD:] else []
            raise RefrainError(Code.INVALID_INPUT, "\n".join(lines), f"{problems[0].hint} No row was run.")
        return Plan(self._bound_inputs, self._own(self._rows[0]))

    def name(self, plan: Plan) -> BatchName:
        bound_inputs = self._bound_inputs
        head = "/".join(bound_inputs.program.address.split("/")[:3])
        by_row = template.names(head) & self.columns and not bound_inputs.inputs.base_url
        site = head if by_row else origin_of(plan.site.origin) + plan.site.prefix
        return BatchName(bound_inputs.program.flow.name, site, batch_name(self._batch.name, bound_inputs.days))

    def scheme(self, fixed: KeyScheme | None) -> KeyScheme:
        """Rows are told apart as the batch's first run told them, or they would all look new."""
        own = KeyScheme(self._key or tuple(sorted(self.columns)), bool(self._key))
        if fixed is None:
            return own
        if (fixed.keyed or own.keyed) and fixed != own:
            was = " ".join(f"--key {column}" for column in fixed.columns) if fixed.keyed else "no --key"
            raise self._wrong(
                None, f"This batch was begun with {was}.", "Go on in the same way, or give a new --batch."
            )
        if set(fixed.columns) - self.columns:
            self._read(fixed.columns)
        return fixed

    def jobs(self, scheme: KeyScheme) -> list[BatchRow]:
        jobs: dict[str, BatchRow] = {}
        seen: Counter[str] = Counter()
        for row in self._rows:
            cells = [row.values.get(column, "").strip() for column in scheme.columns]
            seen[values := json.dumps(cells)] += 1
            key = _digest([values, 1 if scheme.keyed else seen[values]])
            shown = without_passwords(row.values)
            label = " | ".join(shown[column] for column in scheme.columns if shown.get(column))
            label = self._bound_inputs.vault.mask(shorten(label, 200))
            if key in jobs:
                message = f'The key "{label}" is also that of line {jobs[key].line}.'
                raise self._wrong(row, message, "Give --key a column, or several, that no two rows share.")
            label += f" (#{seen[values]})" if seen[values] > 1 else ""
            content = _digest(
                sorted(each for each in {**self._bound_inputs.inputs.params, **row.values}.items() if each[1])
            )
            jobs[key] = BatchRow(row.line, key, label, content, shown, self._own(row))
        return list(jobs.values())

    def _read(self, also: tuple[str, ...]) -> None:
        needed = [*self._needed, *(name for name in also if name in self._key or name not in self._params)]
        rows = read_rows(self._batch.rows, needed, list(self._params))
        self._rows, self.notices = rows.rows, list(rows.notices)

    def _own(self, row: FileRow) -> dict[str, str]:
        return {name: text for name, text in row.values.items() if name in self._params}

    def _wrong(self, row: FileRow | None, message: str, hint: str) -> RefrainError:
        return RefrainError(Code.INVALID_INPUT, f"{self._batch.rows}{f':{row.line}' if row else ''}: {message}", hint)


def batch_name(written: str, days: Mapping[str, object]) -> str:
    """The offset keeps apart the two hours that share a name when clocks go back."""
    now = datetime.datetime.now().astimezone()
    clock = {"hour": f"{now:%Y-%m-%dT%H%z}", "minute": f"{now:%Y-%m-%dT%H:%M%z}"}
    return template.render(written, {**days, **clock})


def _digest(data: object) -> str:
    return hashlib.sha256(json.dumps(data).encode()).hexdigest()[:32]
