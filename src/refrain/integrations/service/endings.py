"""Words and classifies the ways in which a run can end, for the dispatcher and the run's own process alike."""

from __future__ import annotations

from refrain.errors import Code, RefrainError
from refrain.integrations.service.rows import TERMS
from refrain.integrations.service.store import CANCELLED, StoredRun
from refrain.replayer.records import history
from refrain.replayer.stop import CANCELLATION

NOT_APPROVED = "Its approval was declined, or was not given within an hour."


def cancelled_or_declined(run: StoredRun) -> RefrainError:
    """Makes the error for a run that was cancelled or declined while no process had it."""
    if run.cancelled:
        return RefrainError(Code.INTERRUPTED, CANCELLATION)
    step = run.error["message"] if run.error else ""
    return RefrainError(Code.NEEDS_APPROVAL, f"{step}\n{NOT_APPROVED}".strip(), "Send it again to ask anew.")


def add_earlier_rows(error: RefrainError, earlier: StoredRun, batch: str) -> None:
    """Adds to the error that an earlier process began the batch's rows. This ending has not read the ledger."""
    if earlier.wrote:
        own_hint = "" if error.code is Code.NEEDS_APPROVAL else error.hint
        again = f"{TERMS.repeat} with {TERMS.named_batch(batch)}: what is done is skipped."
        error.hint = f"{own_hint} It had begun its rows, so {again}".strip()
        error.written, error.delivered = True, earlier.delivered


def status_of(error: RefrainError, *, cancelled: bool) -> str:
    return CANCELLED if cancelled and error.exit_status != 4 else history.status_of(error)
