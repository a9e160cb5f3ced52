"""The declared verbs as tools for a model, with what no model may choose taken out."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.model import Step
from refrain.home import home
from refrain.integrations import command_calls
from refrain.session.commands import CommandSpec

# Approval is a person's. The rest would reach the user's own browser, send traffic elsewhere, or replace a file.
_WITHHELD = ("allow_irreversible", "cdp", "proxy", "force", "debug", "vnc", "watch")
_PATHS = ("out", "save", "file", "path")
_LOOKS = ("snapshot", "find", "status", "wait", "expect", "apps")
_HARMLESS = ("open", "goal", "undo", "close", "hover", "scroll", "tab", "windows", "expand", *_LOOKS)
_IDEMPOTENT = ("fill", "select", "check", "uncheck", "hover", "goal", *_LOOKS)
_TARGET = 'A ref from a snapshot (e12), label=Name, text=Save, role=button[name="Save"], or in a browser CSS'
_HELP = {
    "target": _TARGET,
    "from": _TARGET,
    "to": _TARGET,
    "action": "click, fill, drag or get",
    "description": "The target's whole label as the screen shows it, and its row if it has twins",
    "arguments": "A JSON object",
    "command": "One of the commands that the server was started with, as a single item",
    "what": "text, value, table, url or title",
    "answer": "accept or dismiss",
    "direction": "up, down, left, right, top or bottom",
    "key": "Such as Enter or Control+a",
}


@dataclass(frozen=True)
class CommandTool:
    surface: str
    verb: CommandSpec

    @property
    def name(self) -> str:
        return f"{self.surface}_{self.verb.name}"

    @property
    def description(self) -> str:
        return f"{self.verb.summary} In a shell: {self.surface} {self.verb.example}"

    @property
    def slots(self) -> dict[str, command_calls.CommandParameter]:
        return {name: slot for name, slot in command_calls.slots_of(self.verb).items() if name not in _WITHHELD}

    @property
    def only_looks(self) -> bool:
        return self.verb.name in _LOOKS

    @property
    def may_destroy(self) -> bool:
        """A verb that is not known to be harmless is not."""
        return self.verb.name not in _HARMLESS

    @property
    def idempotent(self) -> bool:
        return self.verb.name in _IDEMPOTENT

    def schema(self) -> dict[str, Any]:
        return {
            "type": "object",
            "properties": {name: _property(slot) for name, slot in self.slots.items()},
            "required": [name for name, slot in self.slots.items() if slot.needed],
            "additionalProperties": False,
        }

    def given(self, arguments: Mapping[str, object], folder: Path) -> dict[str, Any]:
        if arguments.keys() & {"allow_irreversible", "allow-irreversible"}:
            hint = "Leave it out. If the step is held, a person can approve it."
            raise RefrainError(Code.NEEDS_APPROVAL, "A model cannot approve a step.", hint)
        given = command_calls.given(self.verb, arguments, self.slots)
        for name in given.keys() & set(_PATHS) if self.verb.name != "menu" else ():  # a menu's path is no file's
            for path in (given[name],) if isinstance(given[name], str) else given[name]:
                _check_path(path, folder)
                # The site would name a download, and an upload would take the hidden files too.
                if path.endswith(("/", "\\")) or (folder / path).is_dir():
                    raise RefrainError(Code.FORBIDDEN, f"{path} is a folder.", "Name the file itself.")
        if self.verb.name in ("open", "goto"):
            _check_address(given.get("url", ""))
            if re.search(r"[/\\]", given.get("name", "")):
                raise RefrainError(Code.INVALID_INPUT, "A flow's name is no path.", "Give the path as `out`.")
        return given


def command_tools() -> Iterator[CommandTool]:
    for surface, verbs in command_calls.SURFACES.items():
        yield from (CommandTool(surface, verb) for verb in verbs.values() if verb.name != "resume")


def check_values(steps: Iterable[Step], values: Mapping[str, str], folder: Path) -> None:
    """A parameter that starts a flow's path or address chooses the place, so it has the reach of a verb."""
    for step in steps:
        paths = [*(step.values if step.verb in ("upload", "download") else ()), step.options.get("save", "")]
        for path in filter(None, (_chosen(written, values) for written in paths)):
            _check_path(path, folder)
        for written in step.values if step.verb in ("open", "goto") else ():
            _check_address(_chosen(written, values))


def _chosen(written: str, values: Mapping[str, str]) -> str:
    """Empty unless it starts with one of the values."""
    first, *rest = template.split(written) or ("",)
    if isinstance(first, str) or first.source not in values:
        return ""
    return values[first.source] + "".join(
        part if isinstance(part, str) else template.file_name(values.get(part.source, "")) for part in rest
    )


def _property(slot: command_calls.CommandParameter) -> dict[str, Any]:
    kind: dict[str, Any] = {"type": "boolean" if slot.flag else "string"}
    kind = {"type": "array", "items": kind} if slot.many else kind
    return kind | ({"description": text} if (text := slot.help or _HELP.get(slot.name)) else {})


def _check_path(written: str, folder: Path) -> None:
    """Or a model could upload a key, or write over the policy that fences it."""
    # A value inside a path cannot leave its folder, but one that starts the path can.
    if "\0" not in written and not written.startswith(("~", "{{")):
        path, folder = (folder / written).resolve(), folder.resolve()
        if path.is_relative_to(folder) and not path.is_relative_to(Path(home()).resolve()):
            parts = path.relative_to(folder).parts
            is_policy = path.suffix.lower() == ".toml" or "{{" in path.name.rpartition(".")[2]
            if not (is_policy or any(part.startswith((".", "{{")) for part in parts)):
                return
    hint = f"Name a file under {folder} that is neither hidden nor .toml, and starts with no parameter."
    raise RefrainError(Code.FORBIDDEN, f"{written} is out of a model's reach.", hint)


def _check_address(url: str) -> None:
    if re.match(r"(?i)(?!https?:)[a-z]+:(?!\d)|\{\{", re.sub(r"[\x00-\x20]", "", url)):
        raise RefrainError(Code.FORBIDDEN, f"{url} is out of a model's reach.", "Give an http or https address.")
