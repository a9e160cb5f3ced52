"""The `refrain` command."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from refrain.cli import render
from refrain.cli.commands import PARSER
from refrain.cli.entry import finish
from refrain.cli.parsing import Help, wants_json
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.session.commands import Command

_NOT_HANDED_OVER = ("rows", "key", "batch", "workers", "temporal", "dry_run", "max_time", "on_failure", "webhook")


def main(argv: list[str]) -> None:
    finish(*render.encoded(answer(argv, Path.cwd(), os.environ)))


def answer(argv: list[str], folder: Path, environment: Mapping[str, str]) -> render.Reply:
    as_json = wants_json(argv)
    try:
        return _run(PARSER.parse(argv, folder, environment), argv)
    except Help as text:
        return 0, f"{text}\n", ""
    except KeyboardInterrupt:
        return 130, "", ""
    except Exception as failure:
        return render.failure(as_refrain_error(failure), as_json=as_json)


def _run(command: Command, argv: list[str]) -> render.Reply:
    as_json = command.flag("json")
    # Each command loads only what it needs.
    match command.name:
        case "replay" if command.flag("hand_over"):
            from refrain.cli.session_commands import hand_over

            if clash := next(filter(command.flag, _NOT_HANDED_OVER), ""):
                message = f"--hand-over does not go with --{clash.replace('_', '-')}."
                raise RefrainError(Code.INVALID_INPUT, message, "Repair the flow with a plain replay of one row.")
            return hand_over(argv)
        case "replay":
            from refrain.cli.replay import replay

            return replay(command)
        case "check" | "show" | "promote" | "approve":
            from refrain.cli.review import approve, check, promote, show

            return {"check": check, "show": show, "promote": promote, "approve": approve}[command.name](command)
        case "runs" | "report":
            from refrain.cli.runs import report, runs

            return runs(command) if command.name == "runs" else report(command)
        case "schedule":
            from refrain.cli.schedule import schedule

            return schedule(command)
        case "heal":
            from refrain.replayer.records.heals import apply

            applied = apply(command.text("run"), command.path("out"), force=command.flag("force"))
            return render.success(applied, render.heal_lines, as_json=as_json)
        case "do":
            from refrain.cli.do import do

            return do(command)
        case "flows" | "mcp" | "skills":
            from refrain.cli.agent_tools import flows, mcp, skills

            return {"flows": flows, "mcp": mcp, "skills": skills}[command.name](command)
        case "serve":
            from refrain.cli.serve import serve

            return serve(command)
        case "worker":
            from refrain.cli.temporal import worker

            return worker(command)
        case "import" | "export":
            from refrain.cli.import_export import export, import_

            return export(command) if command.name == "export" else import_(command)
        case "completion":
            from refrain.cli.completion import script

            made = {"script": script(command.text("shell"))}
            return render.success(made, lambda data: ([data["script"]], []), as_json=as_json)
        case "doctor":
            from refrain.cli.doctor import doctor

            return doctor(as_json=as_json)
        case "demo":
            from refrain.cli.demo.tour import tour

            return tour(as_json=as_json)
    raise RefrainError(
        Code.INVALID_INPUT,
        f"Options go after `refrain {command.name}`.",
        f"As in `refrain {command.name} status --json`.",
    )
