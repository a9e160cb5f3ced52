"""Describes the application to open, and holds what every platform needs to start it or attach to it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.surfaces.desktop.node import Window
from refrain.vault import Vault

_ENV_OPTIONS_WITH_VALUE = ("-u", "--unset", "-C", "--chdir")


@dataclass(frozen=True)
class AppLaunch:
    command: tuple[str, ...]  # already split into words
    folder: Path  # where it runs
    scratch: Path
    virtual: bool = False
    vnc: bool = False
    attach: str = ""  # the name or pid of a running application, in place of a command
    vault: Vault = field(default_factory=Vault)  # its secrets are blacked out in screenshots
    timeout: float = 30  # seconds for the first window to show; an application that computes gets more


def app_environment() -> dict[str, str]:
    """Returns the environment without the REFRAIN_* variables, which may hold secrets and model keys."""
    return {name: value for name, value in os.environ.items() if not name.upper().startswith("REFRAIN_")}


def program_name(command: Sequence[str]) -> str:
    """Returns the name of the program that a command runs, which for `env X=1 app` is the application's."""
    if Path(command[0]).name != "env":
        return Path(command[0]).name
    words = iter(enumerate(command[1:], 1))
    for at, word in words:
        if word in _ENV_OPTIONS_WITH_VALUE:
            next(words, None)
        elif not word.startswith("-") and "=" not in word:
            return program_name(command[at:])
    return "env"


def process_name(pid: int) -> str:
    with suppress(psutil.Error, OSError, ValueError):
        return psutil.Process(pid).name().removesuffix(".exe").removesuffix(".EXE")
    return ""


def pid_to_attach(wanted: str, windows: Sequence[Window]) -> int:
    names = {window.pid: process_name(window.pid) for window in windows if window.pid and not window.popup}
    name = wanted.casefold().removesuffix(".exe")
    pids = [pid for pid in names if name in (str(pid), names[pid].casefold())]
    if len(pids) > 1:
        hint = f"Attach to one by its pid: {', '.join(map(str, sorted(pids)))}."
        raise RefrainError(Code.AMBIGUOUS_TARGET, f'{len(pids)} applications are called "{wanted}".', hint)
    if not pids:
        hint = did_you_mean(wanted, set(filter(None, names.values()))) or "Start it first."
        raise RefrainError(Code.NOT_FOUND, f'No application "{wanted}" has a window on this desktop.', hint)
    return pids[0]


def check_launch(launch: AppLaunch) -> None:
    if bool(launch.attach) == bool(launch.command and launch.command[0]):
        raise _invalid(
            "Give either a command to start or an application to attach to.", "As in `desktop open mousepad`."
        )
    if any("\0" in word for word in launch.command):
        raise _invalid("The command holds a NUL character.", "Check the values that were put into it.")
    if launch.attach and launch.virtual:
        raise _invalid("A virtual desktop starts empty, so it has nothing to attach to.", "Leave out --virtual.")
    if launch.vnc and not launch.virtual:
        raise _invalid("Only a virtual desktop can be shown over VNC.", "Add --virtual.")
    if not launch.folder.is_dir():
        raise _invalid(f"There is no folder {launch.folder} to run the application in.", "Check the path.")


def _invalid(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
