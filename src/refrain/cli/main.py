"""The `refrain` command."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path

from refrain.cli import render
from refrain.cli.entry import finish
from refrain.cli.parsing import Help, Parser, wants_json
from refrain.errors import Code, RefrainError, as_refrain_error
from refrain.session.options import assignments, browser_options, timeout_of
from refrain.session.verbs import ALLOW, BROWSER, EVERYWHERE, Command, Option, Verb

_REPLAY = (
    Option("set", "A parameter's value.", "NAME=VALUE", many=True),
    Option("base-url", "Run against this site in place of the recorded one.", "URL"),
    Option("outputs", "Also write the outputs to a .json or .csv file.", "FILE"),
    ALLOW,
    *BROWSER,
)
COMMANDS = {
    verb.name: verb
    for verb in (
        Verb("replay", "FILE", "Run a flow, with no model.", "replay refund.xml --set order=A-1043", _REPLAY),
        Verb("browser", "[COMMAND]", "The `browser` command.", "browser open https://shop.example/"),
        Verb("doctor", "", "Say what is missing on this machine, and how to mend it.", "doctor"),
        Verb("demo", "", "Record a job on a small bundled site, and replay it.", "demo"),
    )
}
PARSER = Parser(
    "refrain", "Do a job once; get a short XML file that does it again with no model.", COMMANDS, EVERYWHERE
)


def main(argv: list[str]) -> None:
    finish(*render.encoded(answer(argv, Path.cwd(), os.environ)))


def answer(argv: list[str], folder: Path, environment: Mapping[str, str]) -> render.Reply:
    as_json = wants_json(argv)
    try:
        return _run(PARSER.parse(argv, folder, environment), as_json)
    except Help as text:
        return 0, f"{text}\n", ""
    except KeyboardInterrupt:
        return 130, "", ""
    except Exception as failure:
        return render.failure(as_refrain_error(failure), as_json=as_json)


def _run(command: Command, as_json: bool) -> render.Reply:
    # Each command loads only what it needs.
    match command.verb:
        case "replay":
            return render.success(_replay(command), render.replay_lines, as_json=as_json)
        case "doctor":
            from refrain.cli.doctor import doctor

            return doctor(as_json=as_json)
        case "demo":
            from refrain.cli.demo.tour import tour

            return tour(as_json=as_json)
    raise RefrainError(
        Code.INVALID_INPUT, "Options go after `refrain browser`.", "As in `refrain browser status --json`."
    )


def _replay(command: Command) -> render.Data:
    from refrain.replayer.inputs import Inputs
    from refrain.replayer.replay import replay

    inputs = Inputs(
        Path(command.text("file")),
        command.folder,
        command.environment,
        assignments(command.texts("set")),
        command.text("base_url"),
        timeout_of(command),
        command.flag("allow_irreversible"),
        command.flag("headed"),
        command.text("cdp"),
        browser_options(command),
        command.path("outputs"),
    )
    return replay(inputs)
