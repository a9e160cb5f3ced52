"""Calls the session commands by name and value, for callers that have no command line: Python, MCP and `do`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from refrain.errors import Code, RefrainError, did_you_mean
from refrain.flow.verbs import Kind, Option
from refrain.integrations.values import as_text
from refrain.session.commands import BROWSER_COMMANDS, DESKTOP_COMMANDS, CommandSpec

SURFACES: dict[str, Mapping[str, CommandSpec]] = {"browser": BROWSER_COMMANDS, "desktop": DESKTOP_COMMANDS}
SHELL_ONLY = ("json", "session", "stdin", "verbose")
_PLACEHOLDER_KINDS = {"FILE": Kind.PATH, "FOLDER": Kind.PATH, "URL": Kind.URL}


@dataclass(frozen=True)
class CommandParameter:
    """An argument or an option of a command."""

    name: str
    help: str = ""
    flag: bool = False
    many: bool = False
    needed: bool = False
    kind: Kind = Kind.TEXT
    choices: tuple[str, ...] = ()  # of an argument; an option's help names its own


def spec_of(surface: str, name: str) -> CommandSpec:
    if name not in SURFACES[surface]:
        raise _wrong(f'"{name}" is not a verb.', did_you_mean(name, SURFACES[surface]))
    return SURFACES[surface][name]


def arguments_of(spec: CommandSpec) -> list[CommandParameter]:
    return [_argument(spec, word) for word in spec.arguments.split()]


def parameters_of(spec: CommandSpec) -> dict[str, CommandParameter]:
    options = [_option(each) for each in spec.all_options if each.name not in SHELL_ONLY]
    return {parameter.name: parameter for parameter in (*arguments_of(spec), *options)}


def by_position(spec: CommandSpec, values: Sequence[object]) -> dict[str, object]:
    """Names positional values after the command's arguments."""
    arguments = arguments_of(spec)
    if len(values) > len(arguments) and not (arguments and arguments[-1].many):
        raise _wrong("There are too many arguments.", f"Usage: {spec.name} {spec.arguments}")
    return {
        argument.name: list(values[at:]) if argument.many else values[at]
        for at, argument in enumerate(arguments[: len(values)])
    }


def parse(
    spec: CommandSpec, values: Mapping[str, object], offered: Mapping[str, CommandParameter] | None = None
) -> dict[str, Any]:
    """Checks the values, and gives them as a parsed command line would. None stands for a value that is left out.

    `offered` are the parameters that a model may use; by default, all. A model gives "" for an option that it
    does not need, so from one that too is a value left out.
    """
    parameters = parameters_of(spec) if offered is None else offered
    given: dict[str, Any] = {}
    for name, value in values.items():
        if name not in parameters:
            raise _wrong(f'{spec.name} takes no "{name}".', did_you_mean(name, parameters))
        is_unused = offered is not None and value == "" and name not in {each.name for each in arguments_of(spec)}
        if value is not None and not is_unused:
            given[name] = _parsed(parameters[name], value)
    if missing := [name for name, parameter in parameters.items() if parameter.needed and given.get(name, ()) == ()]:
        raise _wrong(f'{spec.name} needs "{missing[0]}".', f"Usage: {spec.name} {spec.arguments}")
    return given


def opening(url: str | None, app: str | None, options: Mapping[str, object]) -> tuple[str, dict[str, Any]]:
    """Gives the surface that a job starts on, and the values for that surface's `open`."""
    if bool(url) == bool(app):
        raise _wrong("A job needs one place to start.", "Give either an address or an app.")
    surface = "browser" if url else "desktop"
    spec = spec_of(surface, "open")
    return surface, parse(spec, {**options, **by_position(spec, [url or app])})


def _argument(spec: CommandSpec, word: str) -> CommandParameter:
    """Reads one word of a usage line. The verb's spec, if there is one, says what the argument holds."""
    placeholder = word.strip("[].")
    name, verb = placeholder.lower(), spec.verb
    kind = _PLACEHOLDER_KINDS.get(placeholder, Kind.TEXT)
    if verb and verb.value and verb.value.argument == name:
        kind = verb.value.kind
    shapes = {each.name: each.shape for each in verb.attributes if each.shape} if verb else {}
    choices = shapes[name].choices if name in shapes else ()
    return CommandParameter(name, many="..." in word, needed=not word.startswith("["), kind=kind, choices=choices)


def _option(option: Option) -> CommandParameter:
    text = f"{option.help} ({option.value})" if option.value else option.help
    # An option's URL is never loaded as a page: it is a pattern to check, or a server to connect to.
    kind = Kind.PATH if _PLACEHOLDER_KINDS.get(option.value) is Kind.PATH else Kind.TEXT
    return CommandParameter(option.name.replace("-", "_"), text, flag=not option.value, many=option.many, kind=kind)


def _parsed(parameter: CommandParameter, value: object) -> bool | str | tuple[str, ...]:
    if parameter.flag:
        if not isinstance(value, bool):
            raise _wrong(f'"{parameter.name}" is neither true nor false.', "Give a boolean.")
        return value
    if not parameter.many:
        return as_text(parameter.name, value)
    return tuple(as_text(parameter.name, each) for each in (value if isinstance(value, list | tuple) else [value]))


def _wrong(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
