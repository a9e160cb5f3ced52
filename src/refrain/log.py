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
from contextlib import ExitStack, contextmanager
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
_handlers: list[logging.Handler] = []  # ours, as opposed to those of a program that imports Refrain


class Masker(Protocol):
    def mask(self, text: str) -> str: ...


_maskers: weakref.WeakSet[Masker] = weakref.WeakSet()
_maskers_lock = threading.Lock()  # runs on other threads add theirs


def mask_with(masker: Masker) -> None:
    """Has it mask all that is logged, for as long as it lives."""
    with _maskers_lock:
        _maskers.add(masker)


def trace(stage: str, template: str, *facts: object) -> None:
    """Logs one line about a stage of the current step. Never pass it the step's value, or text that was cut short."""
    if logger.isEnabledFor(logging.DEBUG):
        logger.debug("%-7s %s", stage, _CONTROL.sub(" ", _masked(template.format(*facts)))[:_LONGEST_LINE])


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
        handlers.append(logging.StreamHandler(stream))
    if setting.lower() not in (*_TO_THE_TERMINAL, *_OFF):
        path = folder / os.path.expanduser(setting)
        try:
            path.touch(0o600)
            handlers.append(logging.FileHandler(path, encoding="utf-8", errors="backslashreplace"))
        except OSError as error:
            error.filename = f"{VARIABLE}={setting}"  # which the error's message begins with
            raise
    return handlers


def _add(handler: logging.Handler) -> None:
    handler.setFormatter(logging.Formatter("%(asctime)s.%(msecs)03d %(message)s", "%H:%M:%S"))
    _handlers.append(handler)
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)


def _remove(handler: logging.Handler) -> None:
    _handlers.remove(handler)
    logger.removeHandler(handler)
    handler.close()
