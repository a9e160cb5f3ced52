"""Starts Playwright's driver before Python has loaded Playwright, or the rest of Refrain: the two take about as long.

Only a command's own process does so, first thing, which is why this imports little. `driver.py` takes the driver over.
"""

from __future__ import annotations

import atexit
import os
import signal
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from refrain.errors import RefrainError
from refrain.files import state_folder
from refrain.surfaces.scratch import make_scratch, remove_scratch
from refrain.vault import is_private

_PRELOAD = Path(__file__).with_name("driver.cjs")


@dataclass(frozen=True)
class Early:
    command: tuple[str, ...]  # as Playwright would give it
    scratch: Path
    process: subprocess.Popen[bytes]
    lane_end: socket.socket


_waiting: list[Early] = []


def start() -> None:
    """It only saves time, so whatever goes wrong is left for the ordinary start to report."""
    spec = find_spec("playwright")
    if sys.platform == "win32" or getattr(sys, "frozen", False) or not (spec and spec.origin):
        return
    folder = Path(spec.origin).with_name("driver")
    command = (os.environ.get("PLAYWRIGHT_NODEJS_PATH") or f"{folder}/node", f"{folder}/package/cli.js", "run-driver")
    with suppress(OSError):
        scratch = make_scratch()
        _leave_nothing_of(scratch)
        ours, theirs = lane_ends()
        with theirs:
            words, options = amended(command, {**os.environ, "PW_LANG_NAME": "python"}, scratch, theirs)
            process = subprocess.Popen(words, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options)
        _waiting.append(Early(command, scratch, process, ours))


def _leave_nothing_of(scratch: Path) -> None:
    """Also at a signal that comes before the command has set its own handlers."""

    def clean_up() -> None:
        dismiss()
        remove_scratch(scratch)

    def end(number: int, _: object) -> None:
        clean_up()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    atexit.register(clean_up)
    if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        signal.signal(signal.SIGTERM, end)


def lane_ends() -> tuple[socket.socket, socket.socket]:
    """Ours and the driver's. Where our standard streams are closed, that one must not take the number of one."""
    ours, theirs = socket.socketpair()
    with ExitStack() as too_low:
        while theirs.fileno() <= 2:
            theirs = too_low.enter_context(theirs).dup()
    return ours, theirs


def scratch_folder() -> Path:
    """A new one, or the one that the waiting driver was given."""
    return _waiting[0].scratch if _waiting else make_scratch()


def take(command: Sequence[str], scratch: Path) -> Early | None:
    """The waiting driver, if it is the one that is wanted."""
    if _waiting and (_waiting[0].command, _waiting[0].scratch) == (tuple(command), scratch):
        return _waiting.pop()
    dismiss()
    return None


def dismiss() -> None:
    if _waiting:
        early = _waiting.pop()
        with early.lane_end, early.process:
            early.process.kill()


def amended(
    command: Sequence[str], inherited: Mapping[str, str], scratch: Path, lane_end: socket.socket | None
) -> tuple[list[str], dict[str, Any]]:
    """A driver gets `driver.cjs`, its end of the lane and our scratch folder, and no secret or debug log."""
    unwanted = ("DEBUG", "PWDEBUG", "REFRAIN_LANE")
    environment = {name: text for name, text in inherited.items() if not (is_private(name) or name in unwanted)}
    environment |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))
    environment.setdefault("NODE_OPTIONS", "--max-semi-space-size=8")  # or its heap swings by 100 MB
    with suppress(OSError, RefrainError):  # it only saves time
        environment.setdefault("NODE_COMPILE_CACHE", str(state_folder("cache", "driver")))
    options: dict[str, Any] = {"env": environment}
    if lane_end:
        environment["REFRAIN_LANE"], options["pass_fds"] = str(lane_end.fileno()), [lane_end.fileno()]
    return [command[0], "--require", str(_PRELOAD), *command[1:]], options
