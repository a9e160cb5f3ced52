"""What a run did."""

from __future__ import annotations

import secrets
import time
from dataclasses import dataclass, field
from typing import Any

from refrain.acting.action import Fate, Heal, Outcome
from refrain.errors import Code, Delivered, RefrainError
from refrain.replayer.plan import Planned
from refrain.vault import Vault


def _new_id() -> str:
    return f"{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(3)}"


@dataclass
class Result:
    run: str = field(default_factory=_new_id)
    steps: list[dict[str, Any]] = field(default_factory=list)
    writes: list[dict[str, Any]] = field(default_factory=list)  # outside <setup>, and done or in doubt
    healed: list[dict[str, Any]] = field(default_factory=list)
    outputs: dict[str, Any] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    screenshot: str = ""
    diff: str = ""
    heals: list[tuple[Planned, Heal]] = field(default_factory=list)  # as `healed`, for making the diff

    def add(self, planned: Planned, outcome: Outcome, status: str, seconds: float) -> None:
        where = {"step": planned.number, "line": planned.step.line}
        self.steps.append(where | {"verb": planned.step.verb, "status": status, "ms": round(seconds * 1000)})
        self.notes += [f"line {planned.step.line}: {note}" for note in outcome.notes]
        if status == "done":
            self.heals += [(planned, heal) for heal in outcome.heals]
        if status == "done" or outcome.delivered is not Delivered.NO:
            self.healed += [where | heal.as_json() for heal in outcome.heals]
        self.add_writes(planned, outcome)

    def add_writes(self, planned: Planned, outcome: Outcome) -> None:
        where = {"step": planned.number, "line": planned.step.line}
        if planned.setup is None:
            landed = [write for write in outcome.writes if write.fate is not Fate.REJECTED]
            self.writes += [where | {"what": write.what, "state": write.fate} for write in landed]

    def conclude(self, error: RefrainError) -> RefrainError:
        """A run's `delivered` covers all of it: "no" only if no write outside <setup> took effect or may have."""
        doubt = any(write["state"] == Fate.IN_DOUBT for write in self.writes)
        error.written = bool(self.writes)
        error.delivered = Delivered.UNKNOWN if doubt else Delivered.YES if self.writes else Delivered.NO
        if error.code is Code.IN_DOUBT and not doubt:
            error.code, error.hint = Code.EXPECTATION_FAILED, "The job itself had not begun. Check the sign-in."
        elif error.code is Code.INVALID_INPUT and self.steps[1:]:
            error.code = Code.EXPECTATION_FAILED  # the value came from the page, not from the caller
        if self.writes and not doubt:
            error.hint = f"{error.hint} Earlier steps did write, so do not simply run it again.".strip()
        return error

    def as_json(self, vault: Vault) -> dict[str, Any]:
        data = {name: value for name, value in vars(self).items() if value or name not in ("screenshot", "diff")}
        data.pop("heals")
        masked = {
            name: vault.mask_all(data[name], ("state", "kind")) for name in ("writes", "healed", "outputs", "notes")
        }
        return data | {name: value for name, value in masked.items() if value != data[name]}
