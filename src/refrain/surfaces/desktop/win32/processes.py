"""Starts programs in a job object, which ends them when Refrain ends, and follows ones that were running already."""

from __future__ import annotations

import ctypes
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from ctypes import wintypes
from pathlib import Path

import psutil

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.backend import ExitInfo
from refrain.surfaces.desktop.launch import process_name

assert sys.platform == "win32"

from refrain.surfaces.desktop.win32.api import JobLimits, advapi32, kernel32  # noqa: E402

_TO_WATCH, _TO_ADOPT = 0x101000, 0x101  # rights: to wait and query; to set a quota and terminate
_KILL_ON_CLOSE, _EXTENDED_LIMITS, _SUSPENDED = 0x2000, 9, 4
_TOKEN_QUERY, _ELEVATION, _NEEDS_ELEVATION = 8, 20, 740
_HAND_OVER = 5.0  # seconds in which a launcher's application may still show a window
_BUSY_SHARE = 0.75  # of one processor
_AS_ADMINISTRATOR = "Run Refrain as administrator too, or the application as an ordinary user."


class Processes:
    """Follows an application's processes. It holds a handle to each, so that no pid can be reused meanwhile."""

    def __init__(self, pid: int, name: str, job: int | None = None) -> None:
        self.name, self._job, self._head = name, job, pid
        self._handles = {pid: kernel32.OpenProcess(_TO_WATCH, False, pid)}
        self._shown: set[int] = set()
        self._started, self._spent = time.monotonic(), 0.0
        self._measured = self._started, 0.0  # when, and the processor's time until then

    def close(self) -> None:
        for handle in self._handles.values():
            kernel32.CloseHandle(handle)

    def owns(self, pid: int) -> bool:
        if pid in self._handles:
            return True
        if not self._job:
            with suppress(psutil.Error):
                return any(parent.pid == self._head for parent in psutil.Process(pid).parents())
            return False
        inside = wintypes.BOOL()
        with _opened(pid, _TO_WATCH) as process:
            return bool(process and kernel32.IsProcessInJob(process, self._job, ctypes.byref(inside)) and inside.value)

    def note_window(self, pid: int) -> None:
        if pid not in self._handles:
            self._handles[pid] = kernel32.OpenProcess(_TO_WATCH, False, pid)
        self._shown.add(pid)

    def exit_info(self) -> ExitInfo | None:
        statuses = [_status(handle) for handle in self._handles.values() if handle]
        if None in statuses:
            return None
        if not (any(statuses) or self._shown) and time.monotonic() < self._started + _HAND_OVER:
            return None
        return ExitInfo(next(filter(None, statuses), 0))

    def is_working(self) -> bool:
        """Says whether it has used the processor since the last call.

        Windows has no cheap way to ask a thread's state.
        """
        before, self._spent = self._spent, self._total(lambda each: sum(each.cpu_times()[:2]))
        return self._spent > before

    def has_computed(self) -> bool:
        then, spent_then = self._measured
        self._measured = now, spent = time.monotonic(), self._total(lambda each: sum(each.cpu_times()[:2]))
        return spent - spent_then > _BUSY_SHARE * (now - then)

    def bytes_stored(self) -> int:
        return int(self._total(lambda each: each.io_counters().write_bytes))

    def open_files(self) -> list[Path]:
        found: list[Path] = []
        for pid in self._shown:
            with suppress(psutil.Error):
                found += (Path(each.path) for each in psutil.Process(pid).open_files())
        return found

    def _total(self, measure: Callable[[psutil.Process], float]) -> float:
        total = 0.0
        for pid in self._shown:
            with suppress(psutil.Error):
                total += measure(psutil.Process(pid))
        return total


@contextmanager
def started(command: Sequence[str], environment: Mapping[str, str], folder: Path) -> Iterator[Processes]:
    program = shutil.which(command[0]) or command[0]
    if Path(program).suffix.lower() in (".bat", ".cmd") and any(set(word) & set('"%^&|<>!\n') for word in command[1:]):
        message = "A batch file's arguments pass through cmd.exe, which would run parts of these."
        raise RefrainError(Code.INVALID_INPUT, message, "Start the application itself.")
    job, limits = kernel32.CreateJobObjectW(None, None), JobLimits(flags=_KILL_ON_CLOSE)
    try:
        kernel32.SetInformationJobObject(job, _EXTENDED_LIMITS, ctypes.byref(limits), ctypes.sizeof(limits))
        child = _suspended([program, *command[1:]], environment, folder)
        with _opened(child.pid, _TO_ADOPT) as process:
            if not kernel32.AssignProcessToJobObject(job, process):
                child.kill()
                message = f"Windows would not put {command[0]} in a job, so it could outlive Refrain."
                raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, "Start it yourself, and attach to it.")
        processes = Processes(child.pid, Path(command[0]).stem, job)
        try:
            psutil.Process(child.pid).resume()
            yield processes
        finally:
            processes.close()
    finally:
        kernel32.CloseHandle(job)


@contextmanager
def attached(pid: int) -> Iterator[Processes]:
    if _is_elevated(pid) and not _is_elevated(os.getpid()):
        message = f"{process_name(pid) or pid} runs as administrator, so Windows keeps Refrain from its windows."
        raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, _AS_ADMINISTRATOR)
    processes = Processes(pid, process_name(pid))
    try:
        yield processes
    finally:
        processes.close()


def _suspended(command: list[str], environment: Mapping[str, str], folder: Path) -> subprocess.Popen[bytes]:
    """Starts a program suspended, so that it can start nothing before it is in the job."""
    silent = subprocess.DEVNULL
    try:
        return subprocess.Popen(
            command, stdin=silent, stdout=silent, stderr=silent, env=environment, cwd=folder, creationflags=_SUSPENDED
        )
    except OSError as error:
        hint = (
            _AS_ADMINISTRATOR if error.winerror == _NEEDS_ELEVATION else "Check the command, and that it is installed."
        )
        raise RefrainError(Code.INVALID_INPUT, f"Cannot start {command[0]}: {error.strerror}.", hint) from None


def _is_elevated(pid: int) -> bool:
    """Says whether a process runs as administrator. One whose token cannot be read has more rights than this one."""
    token, elevated, size = wintypes.HANDLE(), wintypes.DWORD(), wintypes.DWORD()
    with _opened(pid, _TO_WATCH) as process:
        if not (process and advapi32.OpenProcessToken(process, _TOKEN_QUERY, ctypes.byref(token))):
            return True
    advapi32.GetTokenInformation(token, _ELEVATION, ctypes.byref(elevated), 4, ctypes.byref(size))
    kernel32.CloseHandle(token)
    return bool(elevated.value)


def _status(handle: int) -> int | None:
    status = wintypes.DWORD()
    if kernel32.WaitForSingleObject(handle, 0):
        return None
    kernel32.GetExitCodeProcess(handle, ctypes.byref(status))
    return status.value


@contextmanager
def _opened(pid: int, rights: int) -> Iterator[int | None]:
    handle = kernel32.OpenProcess(rights, False, pid)
    try:
        yield handle
    finally:
        if handle:
            kernel32.CloseHandle(handle)
