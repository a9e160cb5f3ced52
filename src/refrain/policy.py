"""Reads the `[fence]` tables of `refrain.toml` files, and merges them so that the stricter rule wins."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refrain.durations import seconds
from refrain.errors import Code, RefrainError
from refrain.files import check_table

_KINDS: dict[str, type] = dict.fromkeys(("forbid", "confirm", "allow", "origins"), list)
_KINDS |= {"approval_flags": bool, "require_promoted": bool, "max_steps": int, "max_time": str}
_CONDITIONS = ("label", "url", "request", "verb")


@dataclass(frozen=True)
class Rule:
    """A rule of the fence. It applies where every condition that it gives holds."""

    file: str
    label: str = ""
    url: str = ""
    request: str = ""
    verb: str = ""
    why: str = ""

    def __str__(self) -> str:
        conditions = " ".join(f'{name} = "{text}"' for name in _CONDITIONS if (text := getattr(self, name)))
        return f"{conditions} in {self.file}" + (f": {self.why}" if self.why else "")


@dataclass(frozen=True)
class Policy:
    forbid: tuple[Rule, ...] = ()
    confirm: tuple[Rule, ...] = ()
    allow: tuple[Rule, ...] = ()
    origins: tuple[tuple[str, tuple[str, ...]], ...] = ()  # each file's list; an origin must be in all of them
    flags_off: str = ""  # the file that switches --allow-irreversible and --yes off
    require_promoted: bool = False
    max_steps: int = 100_000
    max_time: float = math.inf

    def check_flag(self, flag: str) -> None:
        """Refuses a flag that approves steps, if a file has switched such flags off."""
        if self.flags_off:
            hint = "Leave it out. A person approves with `refrain approve ID` or `refrain promote`, at a terminal."
            raise RefrainError(Code.NEEDS_APPROVAL, f"{flag} is switched off in {self.flags_off}.", hint)


def read_policy(tables: Mapping[Path, Mapping[str, Any]]) -> Policy:
    for path, table in tables.items():
        check_table(f"{path} [fence]", table, _KINDS)

    def rules(kind: str) -> tuple[Rule, ...]:
        return tuple(_rule(path, kind, each) for path, table in tables.items() for each in table.get(kind, ()))

    def given(key: str) -> dict[Path, Any]:
        return {path: table[key] for path, table in tables.items() if key in table}

    return Policy(
        forbid=rules("forbid"),
        confirm=rules("confirm"),
        allow=rules("allow"),
        origins=tuple((str(path), _origins(path, written)) for path, written in given("origins").items()),
        flags_off=next((str(path) for path, allowed in given("approval_flags").items() if not allowed), ""),
        require_promoted=any(given("require_promoted").values()),
        max_steps=min(given("max_steps").values(), default=Policy.max_steps),
        max_time=min(map(seconds, given("max_time").values()), default=Policy.max_time),
    )


def _rule(path: Path, kind: str, written: object) -> Rule:
    where = f"{path} [fence] {kind}"
    table: dict[str, Any] = written if isinstance(written, dict) else {"label": written}
    check_table(where, table, dict.fromkeys((*_CONDITIONS, "why"), str))
    if not any(table.get(name, "").strip() for name in _CONDITIONS):
        raise RefrainError(Code.INVALID_INPUT, f"{where}: a rule says nothing.", "Give it label, url, request or verb.")
    if table.get("request") and table.keys() & {"label", "url", "verb"}:
        raise RefrainError(Code.INVALID_INPUT, f"{where}: a request stands alone in its rule.", "Make two rules.")
    return Rule(str(path), **table)


def _origins(path: Path, written: list[object]) -> tuple[str, ...]:
    for each in written:
        if not re.fullmatch(r"https?://[^/?#@\s]+/?|file://", str(each)):
            hint = "Write it like https://shop.example, https://*.shop.example or http://127.0.0.1:*."
            raise RefrainError(Code.INVALID_INPUT, f'{path} [fence] origins: "{each}" is not an origin.', hint)
    return tuple(map(str, written))
