"""Starts programs so that they cannot outlive Refrain, and follows ones that were running already."""

from __future__ import annotations

import asyncio
import os
import shutil
import sys
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.backend import ExitInfo
from refrain.surfaces.desktop.launch import process_name, program_name

_SUPERVISOR = str(Path(__file__).with_name("supervisor.py"))
_FEW_SLEEPS = 2
_KEPT_OUTPUT = 2000  # bytes, in memory only: an application may print what was typed into it


class ProcessTree:
    """Follows a process and its descendants. An application that was attached to uses this class directly."""

    def __init__(self, pid: int, name: str = "") -> None:
        self._head = psutil.Process(pid)  # knows its time of birth, so a reused pid is not taken for it
        self._shown: dict[int, psutil.Process] = {}
        self._sleeps: dict[int, int] = {}  # of each thread that was running at the last look
        self.name = name or process_name(pid)

    def owns(self, pid: int) -> bool:
        with suppress(psutil.Error, ValueError):
            process: psutil.Process | None = psutil.Process(pid)
            while process and process != self._head:
                process = process.parent()
            return process is not None
        return False

    def note_window(self, pid: int) -> None:
        if pid not in self._shown:
            with suppress(psutil.Error):
                self._shown[pid] = psutil.Process(pid)

    def exit_info(self) -> ExitInfo | None:
        return None if _lives(self._head) else ExitInfo(None)  # only a parent is told a process's status

    def open_files(self) -> list[Path]:
        """Lists the files that its processes with a window have open."""
        found: list[Path] = []
        for process in self._shown.values():
            with suppress(psutil.Error):
                found += (Path(each.path) for each in process.open_files())
        return found

    def is_working(self) -> bool:
        for pid in self._shown:
            with suppress(OSError):
                for thread in os.listdir(f"/proc/{pid}/task"):
                    stat = Path(f"/proc/{pid}/task/{thread}/stat").read_bytes()
                    if stat.rpartition(b") ")[2][:1] in (b"R", b"D"):
                        return True
        return False

    def has_computed(self) -> bool:
        """Counts a thread's sleeps, since its share of the processor depends on what else the machine does."""
        before, self._sleeps = self._sleeps, {}
        for process in self._family():
            with suppress(psutil.Error):
                for thread in (psutil.Process(each.id) for each in process.threads()):
                    if thread.status() in (psutil.STATUS_RUNNING, psutil.STATUS_DISK_SLEEP):
                        self._sleeps[thread.pid] = thread.num_ctx_switches().voluntary
        return any(count - before[each] <= _FEW_SLEEPS for each, count in self._sleeps.items() if each in before)

    def bytes_stored(self) -> int:
        """A process's count takes in those of its children that have ended."""
        total = 0
        for process in self._family():
            with suppress(psutil.Error, AttributeError):  # a kernel may be built without the counts
                total += process.io_counters().write_bytes
        return total

    def _family(self) -> list[psutil.Process]:
        with suppress(psutil.Error):
            return [self._head, *self._head.children(recursive=True)]
        return []


class SupervisedProcess(ProcessTree):
    """Follows a program that runs under `supervisor.py`. The supervisor is the root of its process tree."""

    def __init__(self, supervisor: asyncio.subprocess.Process, pid: int, name: str) -> None:
        super().__init__(supervisor.pid, name)
        self._supervisor, self._pid = supervisor, pid
        self._statuses: dict[int, int] = {}
        self._output = b""

    @property
    def output(self) -> str:
        return self._output.decode(errors="replace").strip()

    def exit_info(self) -> ExitInfo | None:
        if self._supervisor.returncode is not None:
            return ExitInfo(None, self.output)
        if self._pid not in self._statuses or any(each.is_running() for each in self._shown.values()):
            return None
        if self._statuses[self._pid] == 0 and not self._shown and self._head.children():
            return None  # a launcher has left the application to start by itself
        statuses = (self._statuses.get(pid, 0) for pid in (*self._shown, self._pid))
        return ExitInfo(next(filter(None, statuses), 0), self.output)

    async def follow(self) -> None:
        await asyncio.gather(self._follow_reports(), self._follow_output())

    async def _follow_reports(self) -> None:
        assert self._supervisor.stdout
        async for line in self._supervisor.stdout:
            _, pid, status = line.split()
            self._statuses[int(pid)] = int(status)

    async def _follow_output(self) -> None:
        assert self._supervisor.stderr
        while chunk := await self._supervisor.stderr.read(65536):
            self._output = (self._output + chunk)[-_KEPT_OUTPUT:]


@asynccontextmanager
async def supervised(
    command: Sequence[str], environment: Mapping[str, str], folder: Path, passed: Sequence[int] = ()
) -> AsyncIterator[SupervisedProcess]:
    supervisor = await asyncio.create_subprocess_exec(
        *(sys.executable, "-IS", _SUPERVISOR, " ".join(map(str, passed)), *command),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
        stderr=asyncio.subprocess.PIPE,
        env=environment,
        cwd=folder,
        pass_fds=passed,
        start_new_session=True,
    )
    assert supervisor.stdin and supervisor.stdout
    following = None
    try:
        word, _, rest = (await supervisor.stdout.readline()).decode().strip().partition(" ")
        if word != "started":
            message = f"Cannot start {command[0]}: {rest or 'its supervisor did not run'}."
            raise RefrainError(Code.INVALID_INPUT, message, "Check the command, and that it is installed.")
        program = SupervisedProcess(supervisor, int(rest), program_name(command))
        following = asyncio.create_task(program.follow())
        yield program
    finally:
        sockets = _sockets_in_tmp(supervisor.pid)
        supervisor.stdin.close()
        with suppress(TimeoutError):
            await asyncio.wait_for(supervisor.wait(), 8)
        for path, identity in sockets.items():
            with suppress(OSError):
                if _identity(path) == identity:
                    path.unlink()
        if following:
            following.cancel()


def _sockets_in_tmp(supervisor: int) -> dict[Path, tuple[int, int]]:
    """Lists the sockets in /tmp that a program listens on. One that is ended by a signal leaves them there."""
    sockets: dict[Path, tuple[int, int]] = {}
    with suppress(psutil.Error):
        for process in psutil.Process(supervisor).children(recursive=True):
            with suppress(psutil.Error, OSError):
                paths = (Path(str(each.laddr)) for each in process.net_connections("unix"))
                sockets |= {path: _identity(path) for path in paths if path.parent == Path("/tmp") and path.is_socket()}
    return sockets


def _identity(path: Path) -> tuple[int, int]:
    status = path.lstat()
    return status.st_ino, status.st_mtime_ns


def search_path() -> str:
    """Returns PATH with the standard folders added, since cron and `env -i` give a short one or none."""
    folders = [*os.environ.get("PATH", "").split(os.pathsep), "/usr/local/bin", "/usr/bin", "/bin"]
    return os.pathsep.join(dict.fromkeys(filter(None, folders)))


def tool(name: str, package: str) -> str:
    helpers = ("/usr/libexec", f"/usr/lib/{package}", "/usr/lib", "/usr/lib/at-spi2", "/usr/libexec/at-spi2")
    if found := shutil.which(name, path=os.pathsep.join((search_path(), *helpers))):
        return found
    hint = f"On Debian or Ubuntu: `sudo apt-get install {package}`."
    raise RefrainError(Code.DESKTOP_UNAVAILABLE, f"{name} is not installed.", hint)


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
