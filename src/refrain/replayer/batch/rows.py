"""Reads a batch's rows, and validates them against its flow."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from refrain.acting.fence.rules import origin_of
from refrain.collector import without_collector
from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.model import Param
from refrain.replayer.batch.keys import BatchRow, RowKeys
from refrain.replayer.batch.ledger import BatchName, KeyScheme, LedgerEntry
from refrain.replayer.batch.matching import RowMatcher
from refrain.replayer.prepare.clock import DatedPaths, times_now
from refrain.replayer.prepare.inputs import BoundInputs
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.preflight import Preflight
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.prepare.row_checks import RowChecks
from refrain.row_files import FileRow, RowFormat, RowSource, read_rows
from refrain.row_files.columns import normalised
from refrain.row_files.model import invalid
from refrain.row_files.source_sheet import WorkbookRows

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
    format: RowFormat = RowFormat()
    skips_bad_rows: bool = False  # an invalid row fails alone, and does not get the whole file refused
    allows_empty: bool = False
    writes_back: bool = False
    copy: Path | None = None  # where it writes back, if not beside the rows

    def with_dates(self, dated: DatedPaths) -> Batch:
        return replace(self, rows=dated.path(self.rows, "rows"), copy=dated.optional(self.copy, "write-back"))


class BatchRows:
    """The rows of a batch's file, matched to the flow's parameters."""

    def __init__(self, bound_inputs: BoundInputs, batch: Batch) -> None:
        if loop := bound_inputs.program.flow.keyed_loop:
            message = f"{bound_inputs.program.linked.place(loop)}: This loop has a key, so it is a batch itself."
            raise RefrainError(Code.INVALID_INPUT, message, 'Run the flow without rows, or remove "key".')
        self._bound_inputs, self._batch, self.terms = bound_inputs, batch, batch.terms
        self._source = batch.terms.source or RowSource(str(batch.rows))
        self._params = {param.name: param for param in bound_inputs.program.flow.params}
        spellings = {normalised(name): name for name in self._params}
        self._key = tuple(sorted({spellings.get(normalised(column), normalised(column)) for column in batch.key}))
        shared = bound_inputs.inputs.params
        self._needed = [name for name, param in self._params.items() if param.default is None and name not in shared]
        self._problems: dict[int, tuple[FileRow, str]] = {}  # the rows that fail alone, by their place in the file
        self._rows: tuple[FileRow, ...] = ()
        self.columns: set[str] = set()
        self._read(self._key)
        if both := sorted(self.columns & shared.keys()):
            message = f'"{both[0]}" is both a column and {self.terms.shared_values}.'
            raise invalid(self._source, message, "Remove one of them.")
        if self._rows and not self.columns & self._params.keys():
            raise invalid(self._source, "The flow takes none of its values from it.", "Name a column after a <param>.")
        self.keys = RowKeys(bound_inputs, self.columns)

    @property
    def values(self) -> list[dict[str, str]]:
        return [row.values for row in self._rows]

    @property
    def chosen_sheet(self) -> str:
        """The name of the sheet, if the caller chose one."""
        return self.found.sheet.name if self._batch.format.sheet and isinstance(self.found, WorkbookRows) else ""

    @property
    def types(self) -> dict[str, str]:
        """The parameter's type of each column. It is empty for a column that has none."""
        type_of = self._bound_inputs.program.type_of
        return {name: type_of(self._params[name]) if name in self._params else "" for name in self.columns}

    @without_collector()
    def validate(self, preflight: Preflight) -> Plan | None:
        """Checks every row against the flow and the fence, and gives the plan of the first that is to run, if any."""
        problems: list[RefrainError] = []
        checks = RowChecks(self._bound_inputs, preflight, self.columns)
        for place, row in enumerate(self._rows):
            try:
                self._refuse_bad_cells(row)
                checks.check(self._params_of(row))
            except RefrainError as error:
                if len(problems) < _PROBLEMS_SHOWN or error.code is Code.FORBIDDEN:
                    self._bound_inputs.secret_params.hide(row.values)
                if self._batch.skips_bad_rows and error.code is Code.INVALID_INPUT:
                    self._problems[place] = row, self._bound_inputs.vault.mask(f"{error.message} {error.hint}".strip())
                    continue
                error.message = f"{self._source.at(row.line)}: {error.message}"
                if error.code is Code.FORBIDDEN:
                    raise
                problems.append(error)
        if problems:
            lines = [each.message for each in problems[:_PROBLEMS_SHOWN]]
            if len(problems) > _PROBLEMS_SHOWN:
                lines.append(f"and {len(problems) - _PROBLEMS_SHOWN:,} more rows")
            raise RefrainError(Code.INVALID_INPUT, "\n".join(lines), f"{problems[0].hint} No row was run.")
        self._keep_valid()
        return Plan(self._bound_inputs, self._params_of(self._rows[0])) if self._rows else None

    def invalid_rows(self) -> list[tuple[BatchRow, str]]:
        """The rows that fail alone, each with the cause. The ledger never hears of them, so their keys are made up."""
        rows = self.keys.keyed((row for row, _ in self._problems.values()), self.keys.own_scheme(self._key))
        pairs = zip(rows, self._problems.items(), strict=True)
        return [(replace(row, key=f"invalid {place}"), why) for row, (place, (_, why)) in pairs]

    def _keep_valid(self) -> None:
        self._rows = tuple(row for place, row in enumerate(self._rows) if place not in self._problems)

    def refuse_shared_paths(self) -> None:
        """Refuses two rows that are sure to save their files under one name."""
        program = self._bound_inputs.program
        for planned in program.steps:
            path = planned.step.saves_to
            is_sure = path and not (planned.is_aside or planned.step.optional or planned.is_conditional)
            is_passing = program.uploads_again(path) and self._batch.workers == 1
            if not is_sure or is_passing or not (names := template.names(path)) <= self._known_names():
                continue
            seen: dict[tuple[str, ...], FileRow] = {}
            for row in self._rows:
                first = seen.setdefault(tuple(row.values.get(name, "") for name in sorted(names)), row)
                if first is not row and not self._saves_to_a_folder(planned, row):
                    message = f'It would replace the file of {self._source.line_word} {first.line}, "{path}".'
                    hint = "Put a value into the path that differs for each row, as in out/{{ order }}.pdf."
                    raise invalid(self._source.at(row.line), message, f"{hint} No row was run.")
                if first is not row:
                    break

    def _known_names(self) -> set[str]:
        return {*self._params, *self._bound_inputs.days}

    def _saves_to_a_folder(self, planned: PlannedStep, row: FileRow) -> bool:
        step = replace(planned.step, target=None, expects=())
        action = Plan(self._bound_inputs, self._params_of(row)).action(replace(planned, step=step))
        return action.saves_to_a_folder

    def name(self, plan: Plan) -> BatchName:
        bound_inputs = self._bound_inputs
        written_origin = "/".join(bound_inputs.program.address.split("/")[:3])
        varies_by_row = template.names(written_origin) & self.columns and not bound_inputs.inputs.base_url
        site = written_origin if varies_by_row else origin_of(plan.site.origin) + plan.site.prefix
        return BatchName(bound_inputs.program.flow.name, site, batch_name(self._batch.name, bound_inputs.days))

    def scheme(self, fixed: KeyScheme | None) -> KeyScheme:
        """Chooses how to tell rows apart. `fixed` is the first run's choice: under another, all rows would look new."""
        own = self.keys.own_scheme(self._key)
        if fixed is None:
            return own
        if (fixed.keyed or own.keyed) and (fixed.columns, fixed.keyed) != (own.columns, own.keyed):
            message = f"This batch was begun with {describe_key(fixed, self.terms)}."
            raise invalid(self._source, message, f"Go on in the same way, or give a new {self.terms.new_batch}.")
        if set(fixed.columns) - self.columns:
            self._read(fixed.columns)
            self._keep_valid()
            if row := next((row for row in self._rows if row.problem), None):  # so it cannot be told if it was done
                raise invalid(self._source.at(row.line), row.problem, "No row was run.")
        return fixed

    @without_collector()
    def keyed(self, scheme: KeyScheme) -> list[BatchRow]:
        """Gives each row its key, and refuses two rows that have the same one."""
        keyed: dict[str, BatchRow] = {}
        for row in self.keys.keyed(self._rows, scheme):
            if (first := keyed.setdefault(row.key, row)) is not row:
                label = row.shown(self._bound_inputs.secret_params).label
                message = f'The key "{label}" is also that of {self._source.line_word} {first.line}.'
                hint = f"Give {self.terms.key} a column, or several, that no two rows share."
                raise invalid(self._source.at(row.line), message, hint)
        return list(keyed.values())

    def matcher(self, scheme: KeyScheme) -> RowMatcher:
        return RowMatcher(self.keys, self._rows, scheme)

    def written_in(self, scheme: KeyScheme, entries: Mapping[str, LedgerEntry]) -> list[BatchRow]:
        """Gives the rows that another batch, with that scheme and those entries, has written or may have."""
        rows = self.matcher(scheme).matched(self.keys.keyed(self._rows, scheme), entries)
        return [row for row in rows if row.key in entries and entries[row.key].has_written]

    @without_collector()
    def _read(self, key_columns: tuple[str, ...]) -> None:
        needed = [*self._needed, *(name for name in key_columns if name in self._key or name not in self._params)]
        program = self._bound_inputs.program
        secrets = program.secrets_of_the_job
        found = read_rows(
            self._batch.rows,
            needed,
            [*self._params, *secrets],
            self._source,
            types={name: program.type_of(param) for name, param in self._params.items() if self._is_respelt(param)},
            given=self._batch.format,
            set_elsewhere=[*self._bound_inputs.inputs.params, *secrets],
            keeps_bad_rows=self._batch.skips_bad_rows,
            allows_empty=self._batch.allows_empty,
        )
        self.found, self._rows, self.notices = found, found.rows, list(found.notices)
        self.columns = {name for row in self._rows for name in row.values}
        if name := next((name for name in secrets if name in self.columns), None):
            message = f'"{name}" is a column, but the flow has it as a secret, which is the same for every row.'
            hint = f'Write <param name="{name}"/> in place of its <secret>, which masks it too; or remove the column.'
            raise invalid(self._source, message, hint)

    def _is_respelt(self, param: Param) -> bool:
        """A secret must show in no message, and the choices of a boolean or a date are the very words to give."""
        has_words = param.choices and param.type not in ("number", "integer")
        return not has_words and not self._bound_inputs.secret_params.is_secret(param.name)

    def _refuse_bad_cells(self, row: FileRow) -> None:
        if row.problem:
            raise RefrainError(Code.INVALID_INPUT, row.problem)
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
    """Fills dates into a batch's id."""
    return template.render(written, {**days, **times_now()})
