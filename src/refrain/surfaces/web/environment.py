"""Keeps secrets out of the environment of the browser and of Playwright's driver, and out of Playwright's logs.

The browser's environment is an option of `launch`. The driver's is not: it gets a copy of `os.environ`. Refrain changes
`os.environ` only from the main thread, where its own commands run. As a library, and in its servers, it works in side
threads, and the variables belong to all threads alike.
"""

from __future__ import annotations

import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from fnmatch import fnmatchcase
from pathlib import Path

from refrain.errors import Code, RefrainError
from refrain.files import state_folder
from refrain.variables import is_private

NODE_OPTIONS = "--max-semi-space-size=8"  # or the driver's heap swings by 100 MB
_INSPECTOR_VARIABLES = ("PWDEBUG", "npm_config_pwdebug")
_DEBUG_VARIABLES = ("DEBUG", "DEBUGP", *_INSPECTOR_VARIABLES)
_REVEALING_LOGS = ("pw:api", "pw:channel", "pw:protocol", "pw:browser", "pw:server:channel", "pw:server:metadata")


def may_change_environment() -> bool:
    return threading.current_thread() is threading.main_thread()


def mute_playwright() -> None:
    """Turns Playwright's logs and inspector off, unless the program has loaded Playwright for its own use."""
    if "playwright" in sys.modules or not may_change_environment():
        return
    for name in _debug_variables_set():
        if name == "DEBUG":
            os.environ[name] += ",-pw:*"  # the rest of it is meant for other programs
        else:
            del os.environ[name]


def refuse_if_logged() -> None:
    """Raises if Playwright would show what passes through it. Call it before a secret does."""
    if names := _debug_variables_set():
        variables = " and ".join(names)
        raise RefrainError(
            Code.INVALID_INPUT,
            f"With {variables} set, Playwright shows all that is typed, and this job may handle secrets.",
            f"Start the program without {variables}.",
        )


def browser_environment(scratch: Path) -> dict[str, str]:
    """Gives our own variables without secrets, and with `scratch` as the temporary folder."""
    kept = {name: text for name, text in os.environ.items() if not (is_private(name) or name in _DEBUG_VARIABLES)}
    return kept | dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(scratch))


@contextmanager
def driver_environment(scratch: Path, added: Mapping[str, str]) -> Iterator[None]:
    """Makes `os.environ` what the driver should inherit while it starts, if this thread may change it."""
    if not may_change_environment():
        yield
        return
    before, wanted = dict(os.environ), browser_environment(scratch) | dict(added)
    wanted.setdefault("NODE_OPTIONS", NODE_OPTIONS)
    with suppress(OSError, RefrainError):  # the cache only saves time
        wanted.setdefault("NODE_COMPILE_CACHE", str(state_folder("cache", "driver")))
    _set_environment(wanted)
    try:
        yield
    finally:
        _set_environment(before)


def _set_environment(variables: Mapping[str, str]) -> None:
    for name in os.environ.keys() - variables.keys():
        del os.environ[name]
    os.environ.update({name: text for name, text in variables.items() if os.environ.get(name) != text})


def _debug_variables_set() -> list[str]:
    names = [name for name in _INSPECTOR_VARIABLES if os.environ.get(name, "") not in ("", "0", "false")]
    if "DEBUGP" in os.environ:
        names.append("DEBUGP")
    if any(map(_is_enabled, _REVEALING_LOGS)):
        names.append("DEBUG")
    return names


def _is_enabled(log: str) -> bool:
    """DEBUG lists patterns of log names. One that starts with "-" turns its matches off."""
    patterns = re.split(r"[\s,]+", os.environ.get("DEBUG", ""))
    turned_off = any(fnmatchcase(f"-{log}", pattern) for pattern in patterns if pattern.startswith("-"))
    return not turned_off and any(fnmatchcase(log, pattern) for pattern in patterns)
