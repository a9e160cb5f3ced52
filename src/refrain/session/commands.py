"""Each verb of a session, declared once. The command line and the reference page are made from this table."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Option:
    name: str
    help: str
    value: str = ""  # what its value is called; a flag has none
    many: bool = False
    short: str = ""


@dataclass(frozen=True)
class CommandSpec:
    name: str
    arguments: str  # as in a usage line: NEEDED [OPTIONAL] MANY...
    summary: str
    example: str
    options: tuple[Option, ...] = ()


@dataclass(frozen=True)
class Command:
    """One call of a verb. Arguments and options go by their names in lower case, with `_` for `-`."""

    name: str
    given: Mapping[str, Any] = field(repr=False)
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    surface: str = "browser"  # or "desktop"

    def text(self, name: str) -> str:
        return str(self.given.get(name) or "")

    def texts(self, name: str) -> tuple[str, ...]:
        value = self.given.get(name)
        return () if value is None else (value,) if isinstance(value, str) else tuple(value)

    def flag(self, name: str) -> bool:
        return bool(self.given.get(name))

    def path(self, name: str) -> Path | None:
        return Path(os.path.normpath(self.folder / os.path.expanduser(self.text(name)))) if self.text(name) else None


EVERYWHERE = (
    Option("json", "Print one JSON object."),
    Option("timeout", "How long a step may wait, such as 4s or 500ms. Default: 10s.", "TIME"),
    Option("session", 'Which session. Default: $REFRAIN_SESSION, or "default".', "NAME"),
)
ALLOW = Option("allow-irreversible", "A person approves of steps that cannot be taken back.")
BROWSER = (
    Option("headed", "Show the browser's window."),
    Option("profile", "Keep cookies and site storage between runs, under this name.", "NAME"),
    Option("cdp", "Attach to a running Chrome or Electron app, and leave it running.", "URL"),
    Option("viewport", "The window's size. Default: 1280x800.", "WxH"),
    Option("locale", "The browser's language. Default: en-US.", "TAG"),
    Option("timezone", "The browser's time zone, such as Europe/Berlin. Default: the machine's.", "ZONE"),
    Option("proxy", "A proxy server, such as http://user:password@host:3128.", "URL"),
    Option("http-credentials", "For HTTP authentication on the site that is opened.", "USER:PASSWORD"),
)
FORCE = Option("force", "Replace the --out file if it exists.")
_NARROW = (
    Option("row", "Only in the row that has this whole cell.", "TEXT"),
    Option("nth", "The Nth match, whichever that is; -1 is the last.", "N"),
)
_GOAL = Option("goal", "Start this subgoal first.", "TEXT")
_ACT = (_GOAL, ALLOW)
_AIM = (*_NARROW, *_ACT)
_TEXT = (Option("stdin", "Read the text from standard input, and keep it as a secret."), *_AIM)
_INTO = Option("into", "Keep the result as an output of the flow, and as {{ NAME }}.", "NAME")
_CHECK = (
    Option("text", "The page, or the target, says this. * is a wildcard.", "TEXT"),
    Option("url", "The address is this: whole if it starts with / or a scheme, else a part. * is a wildcard.", "URL"),
    Option("gone", "It is not there, or no longer."),
    *_NARROW,
    _GOAL,
)
_OPEN = (
    Option("out", "Where `close` writes the flow. Default: a new file in recordings/drafts/.", "FILE"),
    FORCE,
    Option("name", "The flow's name. Default: that of the --out file, or of the site.", "NAME"),
    Option("set", "A value that becomes a parameter wherever it is used.", "NAME=VALUE", many=True),
    Option(
        "secret",
        "A secret, read from $REFRAIN_SECRET_<NAME>, a file or the keyring, and typed as '{{ NAME }}'.",
        "NAME",
        many=True,
    ),
    Option("vision", "`auto`: the second DOM failure tries vision by itself. Default: `manual`.", "MODE"),
    *BROWSER,
    Option("watch", "Also record what a person does by hand, as --headed does."),
    *_ACT,
)
_SNAPSHOT = (
    Option("interactive", "Only controls, headings, rows and messages.", short="i"),
    Option("all", "Do not cut it at 12 KB."),
    *_NARROW,
)
_GET = (
    _INTO,
    Option("next", "For a table: what turns its page. Every page is read.", "TARGET"),
    Option("save", "Also write the result to a .csv or .json file.", "FILE"),
    *_AIM,
)
_VISION = (
    Option("at", "Its point on a screenshot.", "X,Y"),
    Option("to", "The point where a drag ends.", "X,Y"),
    _NARROW[0],
    _INTO,
    Option("debug", "Save the boxes, scores and text that were seen.", "FOLDER"),
    *_ACT,
)
_CLOSE = (Option("discard", "Keep nothing."), Option("out", "Write the flow here instead.", "FILE"), FORCE)

_RESUME = (
    Option("retry", "Take the step that stopped after all; what was done goes before it."),
    Option("drop", "The step that stopped is no longer needed."),
    *_CLOSE[1:],
)

BROWSER_COMMANDS = {
    verb.name: verb
    for verb in (
        CommandSpec(
            "open", "[URL]", "Start a browser and a recording.", "open https://shop.example/ --set order=A-1042", _OPEN
        ),
        CommandSpec("snapshot", "[TARGET]", "Show the page, or a part of it, with refs.", "snapshot -i", _SNAPSHOT),
        CommandSpec("find", "TEXT", "Show the rows and controls that say a text.", "find A-1042"),
        CommandSpec(
            "screenshot",
            "[FILE]",
            "Save a picture of the window.",
            "screenshot page.png",
            (
                Option("full", "The whole page."),
                Option("annotate", "Outline the refs, and number all else that shows."),
            ),
        ),
        CommandSpec("status", "", "Say how the session stands.", "status"),
        CommandSpec("goal", "TEXT", "Start a subgoal.", 'goal "Refund the order"'),
        CommandSpec("click", "TARGET", "Click.", """click 'role=button[name="Refund"]' --row A-1042""", _AIM),
        CommandSpec("dblclick", "TARGET", "Double-click.", "dblclick text=report.pdf", _AIM),
        CommandSpec("hover", "TARGET", "Move the pointer onto something.", "hover text=Reports", _AIM),
        CommandSpec("check", "TARGET", "Check a box or a radio button.", "check 'label=I agree'", _AIM),
        CommandSpec("uncheck", "TARGET", "Clear a box.", "uncheck @e7", _AIM),
        CommandSpec(
            "fill", "TARGET [TEXT]", "Replace a field's content, and read it back.", "fill label=Name Ada", _TEXT
        ),
        CommandSpec("type", "TARGET [TEXT]", "Type at the end of a field, key by key.", "type label=City Berg", _TEXT),
        CommandSpec("select", "TARGET LABEL...", "Choose options by their labels.", "select label=Country Japan", _AIM),
        CommandSpec("press", "KEY", "Press a key where the focus is.", "press Enter", _ACT),
        CommandSpec(
            "scroll",
            "[TARGET] [DIRECTION] [PIXELS]",
            "Scroll up, down, left, right, to the top or bottom, or to a target.",
            "scroll down 500",
            _AIM,
        ),
        CommandSpec(
            "drag",
            "FROM [TO]",
            "Drag one thing onto another.",
            "drag 'text=Fix login' text=Done",
            (Option("by", "Drag by so many pixels instead.", "DX,DY"), *_AIM),
        ),
        CommandSpec(
            "upload",
            "TARGET FILE...",
            "Give files to a file input, or to the chooser that a click opens.",
            "upload label=Invoice a.pdf",
            _AIM,
        ),
        CommandSpec(
            "download",
            "TARGET PATH",
            "Click, and save the file that comes.",
            "download text=Export 'out/{{ order }}.csv'",
            _AIM,
        ),
        CommandSpec("goto", "URL", "Load an address.", "goto /admin/orders/", _ACT),
        CommandSpec("back", "", "Go back.", "back", _ACT),
        CommandSpec("forward", "", "Go forward.", "forward", _ACT),
        CommandSpec("reload", "", "Load the page again.", "reload", _ACT),
        CommandSpec("tab", "[ID]", "List the tabs, or switch to one.", "tab 1", _ACT),
        CommandSpec(
            "dialog", "ANSWER [TEXT]", "Answer a confirm() or prompt(): accept or dismiss.", "dialog accept", _ACT
        ),
        CommandSpec(
            "eval", "JS", "Run a script in the page. It counts as irreversible.", "eval document.title", (_INTO, *_ACT)
        ),
        CommandSpec(
            "get",
            "WHAT [TARGET]",
            "Read a text, value or table, or the url or title.",
            "get table table --into orders",
            _GET,
        ),
        CommandSpec("wait", "[TARGET]", "Wait until something holds.", "wait --text 'Export ready'", _CHECK),
        CommandSpec(
            "expect",
            "[TARGET]",
            "Check that something holds, waiting for it if need be.",
            "expect --url /orders",
            _CHECK,
        ),
        CommandSpec(
            "vision",
            "ACTION DESCRIPTION [TEXT]",
            "After two DOM failures: click, fill, drag or get by what the screen shows. A drag's TEXT is its end.",
            "vision click 'Save as'",
            _VISION,
        ),
        CommandSpec(
            "call",
            "SERVER TOOL [ARGUMENTS]",
            "Call a tool of an MCP server that your settings name, with a JSON object.",
            """call crm find_customer '{"name": "Ada"}' --into customer""",
            (_INTO, *_ACT),
        ),
        CommandSpec(
            "resume", "", "After `replay --hand-over`: run the rest, and write the repaired flow.", "resume", _RESUME
        ),
        CommandSpec("undo", "", "Drop the last step from the recording, not from the site.", "undo"),
        CommandSpec("close", "", "Compile and seal the flow, print its path, and end the session.", "close", _CLOSE),
    )
}

_APP = (
    Option("attach", "Use the running application that has this name or pid, and leave it running.", "APP"),
    Option("virtual", "Run it on a private desktop with no display, as its replays then will."),
    Option("vnc", "Let a person watch the private desktop, on loopback with a password."),
    Option("watch", "Also record what a person does by hand."),
    *(option for option in _OPEN if option not in BROWSER and option.name != "watch"),
)
_ALIKE = "snapshot find screenshot status goal click dblclick hover check uncheck fill type select press scroll drag"
_ALIKE += " get wait expect vision call resume undo close"
_ON_THE_DESKTOP = {
    "click": """click 'role=button[name="Save"]'""",
    "get": "get text role=textbox --into total",
    "expect": "expect --text Saved",
}
DESKTOP_COMMANDS = {
    verb.name: verb
    for verb in (
        CommandSpec(
            "open",
            "[COMMAND...]",
            "Start an application and a recording, or join the one that is open.",
            "open 'mousepad {{ file }}' --set file=notes.txt --virtual",
            _APP,
        ),
        CommandSpec("apps", "", "List the applications on your desktop.", "apps"),
        CommandSpec("windows", "[TITLE]", "List its windows, or switch to one by its title or id.", "windows", _ACT),
        CommandSpec("menu", "PATH", "Choose from the menus.", "menu 'File > Save As'", _ACT),
        CommandSpec("expand", "TARGET", "Open a tree's item or a folded part.", "expand text=Documents", _AIM),
        CommandSpec(
            "clipboard", "[TEXT]", "Read the clipboard, or put a text on it.", "clipboard --into copied", (_INTO, *_ACT)
        ),
        *(
            replace(BROWSER_COMMANDS[name], example=_ON_THE_DESKTOP.get(name, BROWSER_COMMANDS[name].example))
            for name in _ALIKE.split()
        ),
    )
}
