"""The trace of each step's stages, and the files that keep the tracebacks of Refrain's own faults.

Text is masked here, before it reaches `logging`, so no handler that a program adds can see a secret.
"""

from __future__ import annotations

import datetime
import logging
import os
import re
import sys
import threading
import traceback
import weakref
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Protocol, TextIO

from refrain.home import home

VARIABLE = "REFRAIN_LOG"
KEPT_TRACEBACKS = 50
_TO_THE_TERMINAL = ("1", "true", "yes", "on", "debug")
_LONGEST_LINE = 400
_OFF = ("", "0", "false", "no", "off")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")

logger = logging.getLogger("refrain")
_place: ContextVar[str] = ContextVar("place", default="")  # for each task, since workers take steps side by side
_handlers: list[logging.Handler] = []  # ours, as opposed to those of a program that imports Refrain


class Masker(Protocol):
    def mask(self, text: str) -> str: ...


_maskers: weakref.WeakSet[Masker] = weakref.WeakSet()
_maskers_lock = threading.Lock()  # runs on other threads add theirs


def mask_with(masker: Masker) -> None:
    """Has it mask all that is logged, for as long as it lives."""
    with _maskers_lock:
        _maskers.add(masker)


@contextmanager
def place(where: str) -> Iterator[None]:
    """Meanwhile this task's lines say which step they are about, such as "row A-1042, line 14"."""
    token = _place.set(f"[{where}] ")
    try:
        yield
    finally:
        _place.reset(token)


def trace(stage: str, template: str, *facts: object) -> None:
    """Logs one line about a stage of the current step. Never pass it the step's value, or text that was cut short."""
    if logger.isEnabledFor(logging.DEBUG):
        line = _masked(f"{_place.get()}{stage:<7} {template.format(*facts)}")
        logger.debug("%s", _CONTROL.sub(" ", line)[:_LONGEST_LINE].rstrip())


@contextmanager
def tracing(environment: Mapping[str, str], folder: Path, *, verbose: bool, stream: TextIO) -> Iterator[None]:
    """Meanwhile the trace goes where a command's --verbose and REFRAIN_LOG say. `stream` is its standard error."""
    level = logger.level
    with ExitStack() as stack:
        stack.callback(logger.setLevel, level)
        for handler in _handlers_for(environment, folder, verbose, stream):
            stack.callback(_remove, handler)
            _add(handler)
        yield


def follow_environment() -> None:
    """Applies REFRAIN_LOG for good in a process that no command drives, such as a program that imports Refrain."""
    if not _handlers and os.environ.get(VARIABLE):
        for handler in _handlers_for(os.environ, Path(), False, sys.stderr):
            _add(handler)


def save_traceback(error: BaseException) -> Path | None:
    """Writes the traceback to a private file under REFRAIN_HOME. Returns None if that cannot be done."""
    folder = Path(home(), "logs")
    path = folder / f"{datetime.datetime.now():%Y%m%d-%H%M%S-%f}-{os.getpid()}.txt"
    try:
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        for old in sorted(folder.glob("*.txt"))[: 1 - KEPT_TRACEBACKS]:
            old.unlink(missing_ok=True)
        path.touch(0o600)
        path.write_text(_masked("".join(traceback.format_exception(error))), "utf-8", "backslashreplace")
    except OSError:
        return None
    return path


class _Handler(logging.StreamHandler[TextIO]):
    """A trace that cannot be written must not change how a job ends."""

    def __init__(self, stream: TextIO, time_format: str = "%H:%M:%S") -> None:
        super().__init__(stream)
        self.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(message)s", time_format))

    def handleError(self, record: logging.LogRecord) -> None:
        self.setLevel(logging.CRITICAL)


class _FileHandler(_Handler):
    def __init__(self, path: Path, warnings: TextIO) -> None:
        super().__init__(path.open("a", encoding="utf-8", errors="backslashreplace"), "%Y-%m-%d %H:%M:%S")
        self._path, self._warnings = path, warnings

    def handleError(self, record: logging.LogRecord) -> None:
        super().handleError(record)
        with suppress(OSError):
            self._warnings.write(f"Note: the trace ends here, as {VARIABLE}={self._path} cannot be written.\n")

    def close(self) -> None:
        with suppress(OSError):
            self.stream.close()
        super().close()


def _masked(text: str) -> str:
    with _maskers_lock:
        maskers = list(_maskers)
    for masker in maskers:
        text = masker.mask(text)
    return text


def _handlers_for(environment: Mapping[str, str], folder: Path, verbose: bool, stream: TextIO) -> list[logging.Handler]:
    setting = environment.get(VARIABLE, "").strip()
    handlers: list[logging.Handler] = []
    if verbose or setting.lower() in _TO_THE_TERMINAL:
        handlers.append(_Handler(stream))
    if setting.lower() not in (*_TO_THE_TERMINAL, *_OFF):
        path = folder / os.path.expanduser(setting)
        try:
            path.touch(0o600)
            handlers.append(_FileHandler(path, warnings=stream))
        except OSError as error:
            error.filename = f"{VARIABLE}={setting}"  # which the error's message begins with
            raise
    return handlers


def _add(handler: logging.Handler) -> None:
    _handlers.append(handler)
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)


def _remove(handler: logging.Handler) -> None:
    _handlers.remove(handler)
    logger.removeHandler(handler)
    handler.close()
