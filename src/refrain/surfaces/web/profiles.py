"""A profile keeps cookies, session cookies too, and site storage from one run to the next."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from filelock import FileLock, Timeout

from refrain.errors import Code, RefrainError
from refrain.files import checked_name, refuse_newer, state_folder, write_atomically

FORMAT = 1


class Profile:
    """Held by one session or run at a time, from creation until `release`."""

    def __init__(self, name: str) -> None:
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

    def load(self) -> Any:
        """Playwright's storage state, or None for a new profile."""
        try:
            stored = json.loads(self.path.read_bytes())
            refuse_newer(self.path, stored["format"], FORMAT)
            return stored["state"]
        except FileNotFoundError:
            return None
        except (ValueError, KeyError, TypeError):
            raise RefrainError(Code.INVALID_INPUT, f"{self.path} is damaged.", "Delete it and sign in again.") from None

    def save(self, state: Mapping[str, Any]) -> None:
        write_atomically(self.path, json.dumps({"format": FORMAT, "state": state}).encode(), private=True)

    def release(self) -> None:
        self._lock.release()
