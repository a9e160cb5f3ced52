"""The commands of `refrain`, declared as a session's verbs are."""

from __future__ import annotations

from pathlib import Path

from refrain.cli.parsing import Parser
from refrain.replayer.inputs import Inputs
from refrain.session.options import assignments, browser_options, timeout_of
from refrain.session.verbs import ALLOW, BROWSER, EVERYWHERE, FORCE, Command, Option, Verb

_REPLAY = (
    Option("set", "A parameter's value.", "NAME=VALUE", many=True),
    Option("base-url", "Run against this site in place of the recorded one.", "URL"),
    Option("outputs", "Also write the outputs to a .json or .csv file.", "FILE"),
    Option("hand-over", "Run in a session, which stays open at a step that stops, for repair."),
    Option("strict", "Do not heal: stop at any target or expectation that has changed."),
    ALLOW,
    *BROWSER,
)
_HEAL = (Option("out", "Write the healed flow here, and leave the one that ran as it is.", "FILE"), FORCE)
COMMANDS = {
    verb.name: verb
    for verb in (
        Verb("replay", "FILE", "Run a flow, with no model.", "replay refund.xml --set order=A-1043", _REPLAY),
        Verb(
            "heal",
            "RUN",
            "Apply the diff that a replay proposed.",
            "heal 20270304-070000-3fa9c1",
            _HEAL,
        ),
        Verb("browser", "[COMMAND]", "The `browser` command.", "browser open https://shop.example/"),
        Verb("doctor", "", "Say what is missing on this machine, and how to mend it.", "doctor"),
        Verb("demo", "", "Record a job on a small bundled site, and replay it.", "demo"),
    )
}
PARSER = Parser(
    "refrain", "Do a job once; get a short XML file that does it again with no model.", COMMANDS, EVERYWHERE
)


def inputs_of(command: Command) -> Inputs:
    return Inputs(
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
        command.flag("strict"),
    )
