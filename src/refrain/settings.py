"""Configuration: `refrain.toml` files, and the environment variables that override them."""

from __future__ import annotations

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.files import read_toml
from refrain.home import home

FORMAT = 1
STEP_TIMEOUT = 10.0
_LONGEST = 7 * 24 * 3600
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_KINDS: dict[str, type] = {"format": int, "browser": str, "sandbox": bool, "idle_timeout": str, "reads": list}


@dataclass(frozen=True)
class Settings:
    browser: str = ""
    sandbox: bool = True
    idle_timeout: float = 30 * 60
    reads: tuple[str, ...] = ()


def seconds(text: str) -> float:
    """Reads a duration such as `4s`, `500ms` or `2m`. A bare number is seconds."""
    match = re.fullmatch(r"(\d+(?:\.\d+)?) ?(ms|s|m|h)?", text.strip())
    if not match or not 0 < (length := float(match[1]) * _UNITS[match[2] or "s"]) <= _LONGEST:
        raise RefrainError(Code.INVALID_INPUT, f'"{text}" is not a duration.', "Write 500ms, 4s or 2m, up to 168h.")
    return length


def load_settings(folder: Path) -> Settings:
    """The user's settings, plus the `reads` of every `refrain.toml` from `folder` upward.

    A folder that came with a flow must not choose the program that runs, so the rest is the user's alone.
    """
    own = _read(Path(home(), "refrain.toml"))
    files = [own, *(_read(parent / "refrain.toml") for parent in (folder, *folder.parents))]
    idle = os.environ.get("REFRAIN_IDLE_TIMEOUT") or own.get("idle_timeout")
    return Settings(
        browser=os.environ.get("REFRAIN_BROWSER") or own.get("browser", ""),
        sandbox=os.environ.get("REFRAIN_SANDBOX") != "0" and own.get("sandbox", True),
        idle_timeout=seconds(idle) if idle else Settings.idle_timeout,
        reads=tuple(str(pattern) for file in files for pattern in file.get("reads", ())),
    )


def _read(path: Path) -> dict[str, Any]:
    table = read_toml(path, FORMAT)
    for key, value in table.items():
        if key not in _KINDS:
            raise RefrainError(Code.INVALID_INPUT, f'{path}: "{key}" is not a setting.', did_you_mean(key, _KINDS))
        if not isinstance(value, _KINDS[key]):
            kind = {int: "a number", str: "text in quotes", bool: "true or false", list: "a [list]"}[_KINDS[key]]
            raise RefrainError(Code.INVALID_INPUT, f'{path}: "{key}" has the wrong type.', f"Make it {kind}.")
    return table
