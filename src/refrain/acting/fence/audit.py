"""The audit log: a line of JSON for every action and approval, in a file for each month. Typed text is not in it."""

from __future__ import annotations

import datetime
import functools
import getpass
import json
import os
from typing import Any

from refrain.files import state_folder
from refrain.vault import Vault

FORMAT = 1


class Audit:
    def __init__(self, vault: Vault, **context: Any) -> None:
        """`context` says whose events these are: a session's, or a run's and its row's."""
        self._vault, self._context = vault, context
        self._folder = state_folder("audit")

    def record(self, event: str, **facts: Any) -> None:
        now = datetime.datetime.now().astimezone()
        head = {"format": FORMAT, "time": now.isoformat(timespec="milliseconds"), "user": user(), "event": event}
        told = self._vault.mask_all({name: fact for name, fact in (self._context | facts).items() if fact})
        line = json.dumps(head | told, default=str).encode() + b"\n"
        # One append of one line, so that runs side by side never mix theirs.
        file = os.open(self._folder / f"{now:%Y-%m}.jsonl", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
        try:
            while line:
                line = line[os.write(file, line) :]
        except OSError as error:
            error.filename = str(self._folder)
            raise
        finally:
            os.close(file)


@functools.cache
def user() -> str:
    try:
        return getpass.getuser()
    except (OSError, KeyError):  # a container's user may have no name
        return "unknown"
