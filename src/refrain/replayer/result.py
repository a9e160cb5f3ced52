"""What a run, or one row of a batch, did."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from refrain.acting.result import Heal, StepResult, WriteStatus
from refrain.acting.standing import Standing
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.wording import heading_of, in_words
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.readings import Ending, Reading, Turn, rows_of
from refrain.vault import Vault

_PUBLIC = ("step", "line", "file", "verb", "status", "ms")
OWN_WORDS = ("state", "kind", "verb", "status", "code", "when", "file", "delivered", "retry")


def _new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


class Mark(NamedTuple):
    """How many of each a result had at some moment."""

    steps: int
    writes: int
    readings: int
    files: int
    endings: int


@dataclass
class RunResult:
    run: str = field(default_factory=_new_id)
    row: str = ""  # its label, in a batch
    row_key: str = ""
    steps: list[dict[str, Any]] = field(default_factory=list)  # with all that a report tells of them
    writes: list[dict[str, Any]] = field(default_factory=list)  # outside <setup>, and done or in doubt
    healed: list[dict[str, Any]] = field(default_factory=list)
    outputs: dict[str, Any] = field(default_factory=dict)
    readings: list[Reading] = field(default_factory=list)  # the same, each with the turns that it was read in
    endings: list[Ending] = field(default_factory=list)  # of the items of loops with no key
    skipped: str = ""  # why a <skip> ended it
    files: list[str] = field(default_factory=list)  # those that its steps saved
    notes: list[str] = field(default_factory=list)
    closing_error: RefrainError | None = None  # met after the last step, so it must hide no failure and lose no output
    screenshot: str = ""
    diff: str = ""
    rehearsed: str = ""  # the write that a dry run stopped short of
    heals: list[tuple[PlannedStep, Heal]] = field(default_factory=list)  # as `healed`, for making the diff

    def add(
        self, planned: PlannedStep, taken: StepResult, status: str, seconds: float, pictures: list[dict[str, Any]]
    ) -> None:
        step, where = planned.step, _where(planned)
        if planned.number or status == "failed":
            group = planned.group if planned.group and not planned.group.condition else None
            told = {
                "words": heading_of(group) if group else in_words(step),
                "goal": planned.goal,
                "element": str(taken.element or ""),
            }
            told |= {"risk": taken.risk, "approval": taken.approval}
            told["doubt"] = "in doubt" if taken.has_write(WriteStatus.IN_DOUBT) else ""
            timed = {"verb": group.kind if group else step.verb, "status": status, "ms": round(seconds * 1000)}
            self.steps.append(where | timed | told | {"pictures": pictures})
        self.notes += [f"line {step.line}: {note}" for note in taken.notes]
        self.rehearsed = taken.rehearsed and f"line {step.line}: {taken.rehearsed}"
        if status in ("done", "rehearsed") and all(known is not planned for known, _ in self.heals):
            self.heals += [(planned, heal) for heal in taken.heals]
        if status not in ("failed", "stopped") or taken.delivered is not Delivered.NO:
            self.healed += [told for heal in taken.heals if (told := where | heal.as_json()) not in self.healed]
        self.add_writes(planned, taken)

    def add_writes(self, planned: PlannedStep, taken: StepResult) -> None:
        if planned.setup is None and not taken.signs_in:
            landed = [write for write in taken.writes if write.status is not WriteStatus.REJECTED]
            self.writes += [_where(planned) | {"what": write.what, "state": write.status} for write in landed]

    def output(self, name: str, value: Any, turns: tuple[Turn, ...]) -> None:
        """Keeps a reading. All of a loop's are kept: tables one after the other, and texts as a list."""
        self.readings.append(reading := Reading(name, value, turns))
        self._add_output(reading)

    def _add_output(self, reading: Reading) -> None:
        name, value = reading.name, reading.value
        if not reading.turns:
            self.outputs[name] = value
            return
        earlier = self.outputs.get(name)
        if type(earlier) is not list:  # a table from before the loop is left as it was read
            self.outputs[name] = list(earlier) if isinstance(earlier, list) else []
        self.outputs[name] += value if isinstance(value, list) else [value]

    def mark(self) -> Mark:
        return Mark(*(len(getattr(self, name)) for name in Mark._fields))

    def since(self, mark: Mark) -> RunResult:
        """What has been added since then."""
        return RunResult(self.run, **{name: getattr(self, name)[start:] for name, start in mark._asdict().items()})

    def rewind(self, mark: Mark) -> None:
        """Forgets what has been added since then, which must have written nothing."""
        stale = {each.name for each in self.readings[mark.readings :]}
        for name, start in mark._asdict().items():
            del getattr(self, name)[start:]
        self.outputs = {name: value for name, value in self.outputs.items() if name not in stale}
        for each in self.readings:
            if each.name in stale:
                self._add_output(each)
        if not any(step["status"] == "failed" for step in self.steps):
            self.screenshot = ""

    def output_rows(self, vault: Vault) -> list[dict[str, Any]]:
        """Its outputs as one table, for a CSV file."""
        rows: list[dict[str, Any]] = vault.mask_outputs(rows_of(self.readings, self.endings))
        # A table with no rows still knows its columns.
        return rows or next((each.value for each in self.readings if isinstance(each.value, list)), [])

    @property
    def has_loops(self) -> bool:
        """Whether a loop has read something, or has left an item undone."""
        return any(each.turns for each in self.readings) or any(each.status != "done" for each in self.endings)

    @property
    def standing(self) -> Standing:
        return Standing.of(write["state"] for write in self.writes)

    def conclude(self, error: RefrainError) -> RefrainError:
        """Makes a step's error the run's. Its `delivered` is "no" only if no write outside <setup> may have landed."""
        self.standing.stamp(error)
        doubt = self.standing.is_in_doubt
        if error.code is Code.IN_DOUBT and not doubt:
            error.code, error.hint = Code.EXPECTATION_FAILED, "The job itself had not begun. Check the sign-in."
        elif error.code is Code.INVALID_INPUT and self.steps[1:]:
            error.code = Code.EXPECTATION_FAILED  # the value came from the page, not from the caller
        if self.writes and error.code is Code.NEEDS_APPROVAL:
            error.hint = 'Mark this step effect="irreversible", so that it is asked about before the first.'
            error.approval = error.flag = ""  # to run it again would repeat those writes
        if self.writes and not doubt:
            error.hint = f"{error.hint} Earlier steps did write, so do not simply run it again.".strip()
        return error

    def as_json(self, vault: Vault) -> dict[str, Any]:
        data: dict[str, Any] = {"run": self.run}
        data["steps"] = [{key: step[key] for key in _PUBLIC if key in step} for step in self.steps]
        for name in ("writes", "healed", "outputs", "notes"):
            value = getattr(self, name)
            data[name] = vault.mask_outputs(value) if name == "outputs" else vault.mask_all(value, OWN_WORDS)
        optional = {"screenshot": self.screenshot, "diff": self.diff, "rehearsed": vault.mask(self.rehearsed)}
        optional |= {"files": vault.mask_all(self.files), "skipped": vault.mask(self.skipped)}
        return data | {name: value for name, value in optional.items() if value}


def _where(planned: PlannedStep) -> dict[str, Any]:
    step = planned.step
    return {"step": planned.number, "line": step.line} | ({"file": step.file} if step.file else {})
