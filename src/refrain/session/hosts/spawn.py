"""Starts a session's daemon. Every `open` waits for what this imports, so it imports little."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.files import checked_name, state_folder
from refrain.session.hosts import client
from refrain.variables import is_private

FIRST_COMMAND = 60  # seconds that a new daemon waits to be opened
_TIME_TO_END = 5  # seconds that a daemon gets to close what it has started, when its `open` is interrupted
# Options of Popen that keep the terminal's Ctrl+C, and its closing, from a process. Windows ignores
# `start_new_session`, and sends those events to all that share a console (Microsoft's docs of SetConsoleCtrlHandler).
DETACHED: dict[str, Any] = {"start_new_session": True}
if sys.platform == "win32":
    DETACHED = {"creationflags": subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP}


def start_and_send(name: str, argv: list[str], module: str, piped: str = "") -> tuple[int, bytes, bytes]:
    """Starts `python -m module NAME` as the session's daemon, and gives it its first command.

    An `open` has one of two ends: its reply, or Ctrl+C and nothing left of the session. So this takes over SIGINT, and
    is only for a command that exits after it.
    """
    log_path = state_folder("sessions", checked_name(name, "session")) / "daemon.log"
    if not client.opens(argv, piped):
        replaying = _start(name, module, log_path)
        try:
            return _first_reply(replaying, name, argv, piped, log_path)
        except KeyboardInterrupt:  # before the daemon has taken the replay up, or when it does not answer Ctrl+C
            _end(replaying)
            raise
    daemon = None
    try:
        with _ctrl_c_put_off():  # or we might not learn which process was started
            daemon = _start(name, module, log_path, *(() if argv[0] == client.DESKTOP else ("browser",)))
        reply = _first_reply(daemon, name, argv, piped, log_path)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    except KeyboardInterrupt:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        if daemon:
            _end(daemon)
        raise
    return reply


@contextmanager
def _ctrl_c_put_off() -> Iterator[None]:
    caught: list[int] = []
    before = signal.signal(signal.SIGINT, lambda number, _: caught.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
    if caught:
        signal.raise_signal(signal.SIGINT)


def _end(daemon: subprocess.Popen[bytes]) -> None:
    from refrain.surfaces.scratch import remove_abandoned

    daemon.terminate()
    with suppress(subprocess.TimeoutExpired):
        daemon.wait(_TIME_TO_END)
    daemon.kill()
    daemon.wait()
    remove_abandoned()


def _start(name: str, module: str, log_path: Path, *more: str) -> subprocess.Popen[bytes]:
    environment = {key: value for key, value in os.environ.items() if not is_private(key)}
    environment["REFRAIN_HOME"] = str(log_path.parents[2])
    with log_path.open("wb") as output:
        # -P: the caller's folder is no place to import from.
        command = [sys.executable, "-P", "-m", module, name, *more]
        return subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            cwd=log_path.parent,
            env=environment,
            **DETACHED,
        )


def _first_reply(
    daemon: subprocess.Popen[bytes], name: str, argv: list[str], piped: str, log_path: Path
) -> tuple[int, bytes, bytes]:
    give_up = time.monotonic() + FIRST_COMMAND
    while time.monotonic() < give_up:
        ended = daemon.poll() is not None
        with suppress(client.Unreachable):
            return client.send(name, argv, piped)
        if ended:
            break
        time.sleep(0.005)
    raise RefrainError(
        Code.INTERNAL, "The session's process did not start.", f"See {log_path}, and run `refrain doctor`."
    )
