"""Endings and errors in a caller's terms: it sent JSON, and has neither a command line nor a file of rows."""

from __future__ import annotations

import re
from collections.abc import Mapping
from typing import Any

from refrain.errors import Code, Delivered, RefrainError
from refrain.integrations.service.store import CANCELLED, StoredRun
from refrain.replayer.records import history

_ROWS = r"[^\n]*?[/\\]service[/\\]\w+[/\\]rows\.json"
_TERMS = (
    (rf"(?m)^{_ROWS}:1: (?=Ignored,)", '"rows": '),
    (rf"(?m)^{_ROWS}:(\d+)", r"row \1"),
    (rf"(?m)^{_ROWS}", '"rows"'),
    (r"\b(key .* is also that of) line", r"\1 row"),
    (r"given with --set", 'in "params"'),
    (r"Run it again with --batch (\S+):", r'Send it again with "batch": "\1":'),
    (r"run it again with --batch (\S+):", r'send it again with "batch": "\1":'),
    (r"(?<= )--(key|batch)\b(?: ID)?", r'"\1"'),
    (r"Name it in the header\.", "Give it in every row."),
    (r"Rename it in the file\.", "Rename it."),
)
CANCELLATION = "The run was cancelled."
NOT_APPROVED = "Its approval was declined, or was not given within an hour."


def for_a_caller(text: str) -> str:
    for pattern, said in _TERMS:
        text = re.sub(pattern, said, text)
    return text


def reworded(error: RefrainError) -> RefrainError:
    error.message, error.hint = for_a_caller(error.message), for_a_caller(error.hint)
    return error


def malformed(fault: Mapping[str, Any]) -> RefrainError:
    """`fault` is pydantic's. Its "input" is left out, as it may be a password."""
    place, said = list(fault["loc"][1:]), fault["msg"]
    if not place or fault["type"] == "json_invalid":
        hint = "Send JSON, with `Content-Type: application/json`."
        return RefrainError(Code.INVALID_INPUT, "The body is not a JSON object.", hint)
    if len(place) == {"params": 3, "rows": 4}.get(place[0]):  # it ends in the first kind that a value may have
        place, said = place[:-1], "A value must be a text, a number or a boolean"
    elif fault["type"] == "extra_forbidden":
        said = "There is no such field"
    name = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in place).removeprefix(".")
    return RefrainError(Code.INVALID_INPUT, f"{name}: {said}.", "GET /openapi.json says what it takes.")


def cancelled_or_declined(run: StoredRun) -> RefrainError:
    """For a run that was cancelled or declined between two processes."""
    if run.cancelled:
        return RefrainError(Code.INTERRUPTED, CANCELLATION)
    step = run.error["message"] if run.error else ""
    return RefrainError(Code.NEEDS_APPROVAL, f"{step}\n{NOT_APPROVED}".strip(), "Send it again to ask anew.")


def add_earlier_rows(error: RefrainError, earlier: StoredRun, batch: str) -> None:
    """For an ending with no look at the ledger, which must still tell of the rows of the batch's earlier processes."""
    if earlier.wrote:
        own = "" if error.code is Code.NEEDS_APPROVAL else error.hint
        again = f'send it again with "batch": "{batch}": what is done is skipped.'
        error.hint = f"{own} It had begun its rows, so {again}".strip()
        error.written, error.delivered = True, earlier.delivered


def status_of(error: RefrainError, *, cancelled: bool) -> str:
    if error.exit_status != 4:
        return CANCELLED if cancelled else history.STATUSES[error.exit_status]
    return "in doubt" if error.delivered is Delivered.UNKNOWN or error.code is Code.IN_DOUBT else "partly done"
