"""Makes completion scripts from the declared commands. They start no Python, so a Tab costs nothing."""

from __future__ import annotations

import shlex
from collections.abc import Mapping

from refrain.cli import render
from refrain.cli.commands import COMMANDS
from refrain.errors import Code, RefrainError, did_you_mean
from refrain.integrations.command_calls import arguments_of
from refrain.session.commands import SHELL_COMMANDS, Command, CommandSpec

_PROGRAMS: dict[str, Mapping[str, CommandSpec]] = {"refrain": COMMANDS, **SHELL_COMMANDS}
# The choices for the first argument of commands that are no verb. A verb's come from its spec.
_FIRST_WORDS = {
    "vision": "click fill drag get",  # `session.vision.ACTIONS`, which is too slow to import for a shell's start
    "runs": "resolve",
    "skills": "list get install",
    "completion": "bash zsh fish",
}
_ZSH = "(( $+functions[compdef] )) || { autoload -U compinit && compinit; }\nautoload -U bashcompinit && bashcompinit\n"
_BASH = """\
_refrain_complete() {
  local program=${COMP_WORDS[0]##*/} verb= first= words= options= word skip=
  for word in "${COMP_WORDS[@]:1:$((COMP_CWORD - 1))}"; do
    if [ -n "$skip" ]; then [ "$word" = = ] || skip=; continue; fi
    case $program:$verb:$word in
      *:--timeout | *:--session) skip=1 ;;
      *:-*) ;;
      SUBCOMMANDS) program=$word ;;
      *) if [ -z "$verb" ]; then verb=$word; else first=$word; fi ;;
    esac
  done
  case $program:$verb in
CASES
  esac
  word=${COMP_WORDS[COMP_CWORD]}
  case $word in -*) words="$options --help" ;; *) [ -z "$first$skip" ] || words= ;; esac
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _refrain_complete PROGRAMS"""


def completion(command: Command) -> render.Reply:
    data = {"script": script(command.text("shell"))}
    return render.success(data, lambda _: ([data["script"]], []), as_json=command.flag("json"))


def script(shell: str) -> str:
    match shell:
        case "bash":
            return _bash()
        case "zsh":
            return _ZSH + _bash()
        case "fish":
            return "\n".join(line for program in _PROGRAMS for line in _fish(program))
    hint = did_you_mean(shell, _FIRST_WORDS["completion"].split())
    raise RefrainError(Code.INVALID_INPUT, f'There is no completion for "{shell}".', hint)


def _first_words(spec: CommandSpec) -> str:
    arguments = arguments_of(spec)
    choices = arguments[0].choices if arguments else ()
    return " ".join(choices) or _FIRST_WORDS.get(spec.name, "")


def _bash() -> str:
    cases = []
    for program, specs in _PROGRAMS.items():
        cases.append(f'    {program}:) words="{" ".join(specs)}" ;;')
        for spec in specs.values():
            options = " ".join(f"--{option.name}" for option in spec.all_options)
            cases.append(f'    {program}:{spec.name}) words="{_first_words(spec)}" options="{options}" ;;')
    text = _BASH.replace("SUBCOMMANDS", " | ".join(f"refrain::{surface}" for surface in SHELL_COMMANDS))
    return text.replace("PROGRAMS", " ".join(_PROGRAMS)).replace("CASES", "\n".join(cases))


def _fish(program: str) -> list[str]:
    lines = []
    for spec in _PROGRAMS[program].values():
        after = ["-n", f"__fish_seen_subcommand_from {spec.name}"]
        lines.append(["-f", "-n", "__fish_use_subcommand", "-a", spec.name, "-d", spec.summary])
        if words := _first_words(spec):
            lines.append(["-f", *after, "-a", words])
        for option in spec.all_options:
            lines.append([*after, "-l", option.name, *(["-r"] if option.value else []), "-d", option.help])
    return [shlex.join(["complete", "-c", program, *line]) for line in lines]
