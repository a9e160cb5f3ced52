"""Writes the reference page from the declared commands: `python -m refrain.cli.reference > docs/commands.md`."""

from __future__ import annotations

from collections.abc import Iterable

from refrain.cli.commands import COMMANDS
from refrain.flow.verbs import Option
from refrain.session.commands import BROWSER_COMMANDS, DESKTOP_COMMANDS, EVERYWHERE, CommandSpec


def reference() -> str:
    lines = [
        "# Commands",
        "",
        "Made from the declarations in the source. Every command takes:",
        "",
        *_options(EVERYWHERE),
    ]
    for program, specs in (("browser", BROWSER_COMMANDS), ("desktop", DESKTOP_COMMANDS), ("refrain", COMMANDS)):
        lines += ["", f"## {program}", "", "| Command | What it does | Example | Options |", "|---|---|---|---|"]
        lines += [_row(spec) for spec in specs.values()]
        lines += ["", *_options(dict.fromkeys(option for spec in specs.values() for option in spec.options))]
    return "\n".join(lines) + "\n"


def _row(spec: CommandSpec) -> str:
    options = " ".join(f"`--{option.name}`" for option in spec.options)
    return f"| `{f'{spec.name} {spec.arguments}'.strip()}` | {spec.summary} | `{spec.example}` | {options} |"


def _options(options: Iterable[Option]) -> list[str]:
    rows = [
        f"| `{f'--{each.name} {each.value}'.strip()}` | {each.help.replace('<NAME>', 'NAME')} |" for each in options
    ]
    return ["| Option | Meaning |", "|---|---|", *rows]


if __name__ == "__main__":
    print(reference(), end="")
