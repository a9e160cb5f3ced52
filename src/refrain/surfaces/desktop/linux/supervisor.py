"""Runs one program, and ends it and all that it started once this script's input closes.

That input is a pipe from the owner, so it closes even if the owner is killed. This file is run by its path, with the
standard library alone. It prints "started PID" or "failed REASON", then "ended PID STATUS" for each process it reaps.
"""

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

assert sys.platform == "linux"

_SET_PARENT_DEATH_SIGNAL, _SET_CHILD_SUBREAPER = 1, 36
_GRACE = 1.0  # seconds between asking and killing


def main(passed: str, *command: str) -> None:
    prctl = ctypes.CDLL(None).prctl
    prctl(_SET_CHILD_SUBREAPER, 1, 0, 0, 0)  # a process that detaches itself still ends up here
    descriptors = [int(each) for each in passed.split()]
    try:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=sys.stderr,
            pass_fds=descriptors,
            start_new_session=True,
            preexec_fn=lambda: prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL, 0, 0, 0),
        )
    except OSError as error:
        _say(f"failed {error.strerror}")
        return
    for descriptor in descriptors:
        os.close(descriptor)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    _say(f"started {child.pid}")
    reaper = threading.Thread(target=_reap, daemon=True)
    reaper.start()
    try:
        os.read(0, 1)
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        _end_all(reaper)


def _say(line: str) -> None:
    with suppress(OSError):  # the owner may be dead
        os.write(1, f"{line}\n".encode())


def _reap() -> None:
    with suppress(ChildProcessError):
        while True:
            pid, status = os.wait()
            _say(f"ended {pid} {os.waitstatus_to_exitcode(status)}")


def _end_all(reaper: threading.Thread) -> None:
    numbers, timeout, give_up = [signal.SIGTERM, signal.SIGCONT], _GRACE, time.monotonic() + 5
    while reaper.is_alive() and time.monotonic() < give_up:
        for pid in _descendants():
            for number in numbers:
                with suppress(OSError):
                    os.kill(pid, number)
        reaper.join(timeout)
        numbers, timeout = [signal.SIGKILL], 0.05


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:
            children.setdefault(int(stat.read().rpartition(b")")[2].split()[1]), []).append(int(name))
    found = [os.getpid()]
    for pid in found:
        found += children.pop(pid, [])
    return found[1:]


if __name__ == "__main__":
    main(*sys.argv[1:])
