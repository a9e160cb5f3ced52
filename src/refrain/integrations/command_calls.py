"""Calls of the declared verbs by name and value, for callers that have no command line."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.integrations.values import as_text
from refrain.session.commands import BROWSER_COMMANDS, DESKTOP_COMMANDS, EVERYWHERE, CommandSpec

SURFACES: dict[str, Mapping[str, CommandSpec]] = {"browser": BROWSER_COMMANDS, "desktop": DESKTOP_COMMANDS}
_SHELL_ONLY = ("json", "session", "stdin")


@dataclass(frozen=True)
class CommandParameter:
    """An argument or an option."""

    name: str
    help: str = ""
    flag: bool = False
    many: bool = False
    needed: bool = False


def verb_of(surface: str, name: str) -> CommandSpec:
    if name not in SURFACES[surface]:
        raise _wrong(f'"{name}" is not a verb.', did_you_mean(name, SURFACES[surface]))
    return SURFACES[surface][name]


def slots_of(verb: CommandSpec) -> dict[str, CommandParameter]:
    slots = [
        CommandParameter(word.strip("[].").lower(), many="..." in word, needed=not word.startswith("["))
        for word in verb.arguments.split()
    ]
    slots += [
        CommandParameter(
            each.name.replace("-", "_"), each.help + f" ({each.value})" * bool(each.value), not each.value, each.many
        )
        for each in (*verb.options, *EVERYWHERE)
        if each.name not in _SHELL_ONLY
    ]
    return {slot.name: slot for slot in slots}


def by_position(verb: CommandSpec, arguments: Sequence[object]) -> dict[str, object]:
    slots = list(slots_of(verb).values())[: len(verb.arguments.split())]
    if len(arguments) > len(slots) and not (slots and slots[-1].many):
        raise _wrong("There are too many arguments.", f"Usage: {verb.name} {verb.arguments}")
    return {
        slot.name: list(arguments[at:]) if slot.many else arguments[at]
        for at, slot in enumerate(slots[: len(arguments)])
    }


def given(
    verb: CommandSpec, values: Mapping[str, object], slots: Mapping[str, CommandParameter] | None = None
) -> dict[str, Any]:
    """As a command line would have been read. None stands for a value that is left out."""
    slots, read = slots_of(verb) if slots is None else slots, dict[str, Any]()
    for name, value in values.items():
        if not (slot := slots.get(name)):
            raise _wrong(f'{verb.name} takes no "{name}".', did_you_mean(name, slots))
        if value is None:
            continue
        if slot.flag and not isinstance(value, bool):
            raise _wrong(f'"{name}" is neither true nor false.', "Give a boolean.")
        each = value if isinstance(value, list | tuple) and slot.many else [value]
        texts = tuple(as_text(name, one) for one in each)
        read[name] = value if slot.flag else texts if slot.many else texts[0]
    if missing := [name for name, slot in slots.items() if slot.needed and read.get(name, ()) == ()]:
        raise _wrong(f'{verb.name} needs "{missing[0]}".', f"Usage: {verb.name} {verb.arguments}")
    return read


def opening(url: str | None, app: str | None, options: Mapping[str, object]) -> tuple[str, dict[str, Any]]:
    """The surface that a job starts on, and the call of its `open`."""
    if bool(url) == bool(app):
        raise _wrong("A job needs one place to start.", "Give either an address or an app.")
    verb = verb_of(surface := "browser" if url else "desktop", "open")
    return surface, given(verb, {**options, **by_position(verb, [url or app])})


def _wrong(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
