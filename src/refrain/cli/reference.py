"""Writes the reference page from the declared commands: `python -m refrain.cli.reference > docs/commands.md`."""

from __future__ import annotations

from collections.abc import Iterable

from refrain.cli.commands import COMMANDS
from refrain.flow.verbs import Option
from refrain.session.commands import SHARED, SHELL_COMMANDS, CommandSpec


def reference() -> str:
    lines = [
        "# Commands",
        "",
        "Made from the declarations in the source. An option is refused if it is empty, is given twice with different",
        "values, or would have no effect beside the others.",
        "",
        "Every command takes `--json` and `--verbose`. Those of `browser` and `desktop` also take the other two:",
        "",
        *_options(SHARED),
    ]
    for program, specs in (*SHELL_COMMANDS.items(), ("refrain", COMMANDS)):
        lines += ["", f"## {program}", "", "| Command | What it does | Example | Options |", "|---|---|---|---|"]
        lines += [_row(spec) for spec in specs.values()]
        lines += ["", *_options(option for spec in specs.values() for option in spec.options)]
    return "\n".join(lines) + "\n"


def _row(spec: CommandSpec) -> str:
    options = " ".join(f"`--{option.name}`" for option in spec.options)
    return f"| `{f'{spec.name} {spec.arguments}'.strip()}` | {spec.summary} | `{spec.example}` | {options} |"


def _options(options: Iterable[Option]) -> list[str]:
    rows = [
        f"| `{f'--{each.name} {each.value}'.strip()}` | {each.help.replace('<NAME>', 'NAME')} |" for each in options
    ]
    return ["| Option | Meaning |", "|---|---|", *dict.fromkeys(rows)]


if __name__ == "__main__":
    print(reference(), end="")
