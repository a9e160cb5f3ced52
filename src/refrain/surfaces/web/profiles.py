"""A profile keeps cookies, session cookies too, and site storage from one run to the next."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.files import checked_name, read_record, state_folder, write_record

FORMAT = 1
_START_ANEW = "Delete it and sign in again."


class Profile:
    """Only one session or run can hold a profile, from its creation until `release`."""

    def __init__(self, name: str) -> None:
        from filelock import FileLock, Timeout  # slow to load, and most runs have no profile

        self.path = state_folder("profiles") / f"{checked_name(name, 'profile')}.json"
        self._lock = FileLock(self.path.with_suffix(".lock"), thread_local=False)
        try:
            self._lock.acquire(timeout=0)
        except Timeout:
            raise RefrainError(
                Code.IN_USE,
                f'The profile "{name}" is in use by another session or replay.',
                "Close that session or let that replay end, or use another profile.",
            ) from None

    def load(self) -> dict[str, Any]:
        """Gives Playwright's storage `state`, and the `blobs` that this lacks. A new profile has neither."""
        return read_record(self.path, FORMAT, _START_ANEW) if self.path.exists() else {}

    def save(self, state: Mapping[str, Any], blobs: Mapping[str, Any]) -> None:
        write_record(self.path, FORMAT, {"state": state, "blobs": blobs})

    def not_loaded(self, cause: str) -> RefrainError:
        return RefrainError(Code.FILE_ERROR, f"{self.path} could not be loaded: {cause}", _START_ANEW)

    def not_saved(self, cause: str) -> RefrainError:
        message = f'The profile "{self.path.stem}" was not saved: {cause.rstrip(".")}.'
        return RefrainError(Code.FILE_ERROR, message, "It is as it was before, so a new sign-in is not in it.")

    def release(self) -> None:
        self._lock.release()
