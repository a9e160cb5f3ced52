"""What follows from verdicts, for a step, a run or a row: `delivered`, `retry`, a row's status and the exit status."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from refrain.acting.result import WriteStatus
from refrain.errors import Delivered, RefrainError


@dataclass(frozen=True)
class Standing:
    """How things stand after a failure."""

    has_written: bool = False  # a write is done or in doubt, so the work must not simply be done again
    is_in_doubt: bool = False

    @classmethod
    def of(cls, statuses: Iterable[WriteStatus]) -> Standing:
        found = set(statuses)
        return cls(bool(found & {WriteStatus.DONE, WriteStatus.IN_DOUBT}), WriteStatus.IN_DOUBT in found)

    def stamp(self, error: RefrainError, *, input_went_out: bool = False) -> None:
        """Sets the two fields from which an error takes its `retry` and its exit status.

        One command also counts as delivered if only its input went out, since the page is no longer as it was.
        """
        error.written = self.has_written
        is_delivered = self.has_written or input_went_out
        error.delivered = Delivered.UNKNOWN if self.is_in_doubt else Delivered.YES if is_delivered else Delivered.NO
