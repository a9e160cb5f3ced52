"""The commands of `browser` and `desktop`: one for each verb in `flow/verbs.py`, and those about the session itself.

The command line, the Python API, the MCP tools and the reference page are all made from these tables.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.flow import verbs
from refrain.flow.combinations import Only, first_clash
from refrain.flow.verbs import INTO, Option, Trait, Usage, Verb

JSON = Option("json", "Print one JSON object.")
VERBOSE = Option("verbose", "Trace each step's stages on standard error, with secrets masked.")
TIMEOUT = Option("timeout", "How long a step may wait, such as 4s or 500ms. Default: 10s.", "TIME")
SESSION = Option("session", 'Which session. Default: $REFRAIN_SESSION, or "default".', "NAME")
SHARED = (JSON, TIMEOUT, SESSION, VERBOSE)  # these may also stand before the command's name


@dataclass(frozen=True)
class CommandSpec:
    name: str
    arguments: str  # as in a usage line: NEEDED [OPTIONAL] MANY...
    summary: str
    example: str
    options: tuple[Option, ...] = ()
    traits: Trait = Trait(0)
    verb: Verb | None = None  # of the step that it takes
    shared: tuple[Option, ...] = (JSON, VERBOSE)  # those that all commands of its program take

    @property
    def all_options(self) -> tuple[Option, ...]:
        return (*self.options, *self.shared)

    def check(self, values: Mapping[str, Any]) -> None:
        """Raises if an option is empty, or would have no effect beside the rest of the command."""
        given = {name.replace("_", "-"): value for name, value in values.items() if value not in (None, False, ())}
        names = {option.name for option in self.options}
        for option in self.all_options:
            if given.get(option.name) == "":
                raise RefrainError(Code.INVALID_INPUT, f"--{option.name} is empty.", "Give a value, or leave it out.")
        if not (clash := first_clash(((option.name, option.only) for option in self.all_options), given)):
            return
        other = f"--{clash.other}" if clash.other in names else f"{self.name}'s {clash.other.upper()}"
        if clash.values:
            other = f"`{self.name} {' or '.join(clash.values)}`"
        how = "needs" if clash.is_missing else "does not go with"
        fix = f"Leave it out, or add {other}." if clash.is_missing else _ONE_OF_THEM
        raise RefrainError(Code.INVALID_INPUT, f"--{clash.name} {how} {other}.", clash.hint or fix)


@dataclass(frozen=True)
class Command:
    """One call of a command. Arguments and options go by their names in lower case, with `_` for `-`."""

    name: str
    given: Mapping[str, Any] = field(repr=False)
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)
    surface: str = "browser"  # or "desktop"
    more_follow: bool = False  # it is in a batch, whose caller will not look before the next command

    @property
    def spec(self) -> CommandSpec:
        """For a command of `browser` or `desktop`."""
        return (DESKTOP_COMMANDS if self.surface == verbs.DESKTOP else BROWSER_COMMANDS)[self.name]

    def has(self, traits: Trait) -> bool:
        """Whether it has any of them."""
        return bool(self.spec.traits & traits)

    def text(self, name: str) -> str:
        return str(self.given.get(name) or "")

    def texts(self, name: str) -> tuple[str, ...]:
        value = self.given.get(name)
        return () if value is None else (value,) if isinstance(value, str) else tuple(value)

    def flag(self, name: str) -> bool:
        return bool(self.given.get(name))

    def path(self, name: str) -> Path | None:
        return Path(os.path.normpath(self.folder / os.path.expanduser(self.text(name)))) if self.text(name) else None


_ONE_OF_THEM = "Leave out one of them."
_OWN_BROWSER = Only(without=("cdp",), hint="--cdp uses the browser as it is, so leave out one of them.")
ALLOW = Option("allow-irreversible", "A person approves of steps that cannot be taken back.")
TLS = (
    Option("ca-file", "Also trust the authorities in this file, such as a company's own.", "FILE", only=_OWN_BROWSER),
    Option("client-cert", "A .p12 or PEM certificate to show to the site that is opened.", "FILE", only=_OWN_BROWSER),
    Option("client-key", "Its key, if that is in a file of its own.", "FILE", only=Only("client-cert")),
    Option("ignore-https-errors", "Check no site's certificate. No flow keeps this.", only=_OWN_BROWSER),
)
BROWSER = (
    Option("headed", "Show the browser's window."),
    Option("profile", "Keep cookies and site storage between runs, under this name.", "NAME", only=_OWN_BROWSER),
    Option("cdp", "Attach to a running Chrome or Electron app, and leave it running.", "URL"),
    Option("viewport", "The window's size. Default: 1280x800.", "WxH", only=_OWN_BROWSER),
    Option("locale", "The browser's language. Default: en-US.", "TAG", only=_OWN_BROWSER),
    Option(
        "timezone", "The browser's time zone, such as Europe/Berlin. Default: the machine's.", "ZONE", only=_OWN_BROWSER
    ),
    Option("proxy", "A proxy server, such as http://user:password@host:3128.", "URL", only=_OWN_BROWSER),
    Option(
        "http-credentials", "For HTTP authentication on the site that is opened.", "USER:PASSWORD", only=_OWN_BROWSER
    ),
    *TLS,
)
FORCE = Option("force", "Replace the --out file if it exists.")
FORCE_OUT = replace(FORCE, only=Only("out"))  # for a command that otherwise makes a new file, or none
_NARROW = (
    Option("row", "Only in the row that has this whole cell.", "TEXT"),
    Option("nth", "The Nth match, whichever that is; -1 is the last.", "N"),
)
_NARROW_IF_ANY = (_NARROW[0], replace(_NARROW[1], only=Only("target")))  # with no target, --row means the row itself
_GOAL = Option("goal", "Start this subgoal first.", "TEXT")
_ACT = (_GOAL, ALLOW)
_OPEN = (
    Option("out", "Where `close` writes the flow. Default: a new file in recordings/drafts/.", "FILE"),
    FORCE_OUT,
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
    *_NARROW_IF_ANY,
)
_VISION = (
    Option("at", "Its point on a screenshot.", "X,Y"),
    Option("to", "The point where a drag ends.", "X,Y", only=Only("action=drag")),
    _NARROW[0],
    replace(INTO, only=Only("action=get")),
    Option("debug", "Save the boxes, scores and text that were seen.", "FOLDER"),
    *_ACT,
)
_CLOSE = (
    Option("discard", "Keep nothing.", only=Only(without=("out", "force"))),
    Option("out", "Write the flow here instead.", "FILE"),
    FORCE,
)

_RESUME = (
    Option(
        "retry", "Take the step that stopped after all; what was done goes before it.", only=Only(without=("drop",))
    ),
    Option("drop", "The step that stopped is no longer needed."),
    _CLOSE[1],
    FORCE_OUT,
)

_FOR_EACH = (
    Option("key", "The column that tells items apart. No run does an item that is done.", "COLUMN", many=True),
    Option("every-run", "In place of --key: each run does all items again.", only=Only(without=("key",))),
    Option("where", "Only the rows for which this holds: 'order.Amount | float > 1000'.", "TEST"),
    Option("item", "The key of the item to do now. Default: the first.", "KEY"),
    Option("as", "What an item is called. Default: `order` for `orders`, or else `item`.", "NAME"),
    Option("on-error", "`continue`: after an item that fails, a replay takes the next. Default: `stop`.", "HOW"),
    _GOAL,
)

_STARTED = Only(without=("attach",), hint="A private desktop starts empty, so it has nothing to attach to.")
_APP = (
    Option("attach", "Use the running application that has this name or pid, and leave it running.", "APP"),
    Option("virtual", "Run it on a private desktop with no display, as its replays then will.", only=_STARTED),
    Option("vnc", "Let a person watch the private desktop, on loopback with a password.", only=_STARTED),
    Option("watch", "Also record what a person does by hand."),
    *(option for option in _OPEN if option not in BROWSER and option.name != "watch"),
)
_ONLY_LOOKS = Trait.LOOKS | Trait.REPEATABLE | Trait.HARMLESS

_BEFORE_THE_VERBS = (
    CommandSpec(
        "snapshot", "[TARGET]", "Show the page, or a part of it, with refs.", "snapshot -i", _SNAPSHOT, _ONLY_LOOKS
    ),
    CommandSpec("find", "TEXT", "Show the rows and controls that say a text.", "find A-1042", (), _ONLY_LOOKS),
    CommandSpec("status", "", "Say how the session stands.", "status", (), _ONLY_LOOKS),
    CommandSpec("goal", "TEXT", "Start a subgoal.", 'goal "Refund the order"', (), Trait.REPEATABLE | Trait.HARMLESS),
)
_AFTER_THE_VERBS = (
    CommandSpec(
        "vision",
        "ACTION DESCRIPTION [TEXT]",
        "After two DOM failures: click, fill, drag or get by what the screen shows. A drag's TEXT is its end.",
        "vision click 'Save as'",
        _VISION,
    ),
    CommandSpec(
        "for-each",
        "TABLE",
        "Begin a loop over a table that `get` has read. Do the one item that it prints; a replay does the others.",
        "for-each orders --key Number",
        _FOR_EACH,
        Trait.HARMLESS,
    ),
    CommandSpec("end", "", "End the loop, for steps that come after it.", "end", (), Trait.HARMLESS),
    CommandSpec(
        "resume",
        "",
        "Run the rest of a replay that waits. After --hand-over, write the repaired flow.",
        "resume",
        _RESUME,
    ),
    CommandSpec("step", "", "After `replay --break-at`: take the next step.", "step"),
    CommandSpec(
        "vars", "[VARIABLE]", "Show the variables, or all of one, with secrets masked.", "vars", (), _ONLY_LOOKS
    ),
    CommandSpec("undo", "", "Drop the last step from the recording, not from the site.", "undo", (), Trait.HARMLESS),
    CommandSpec(
        "close", "", "Compile and seal the flow, print its path, and end the session.", "close", _CLOSE, Trait.HARMLESS
    ),
)


def _command_for(verb: Verb, usage: Usage, surface: str) -> CommandSpec:
    own = (*(each.option for each in verb.attributes if each.option and surface in each.surfaces), *usage.options)
    takes_a_target = verb.target == "needed" or "TARGET" in usage.arguments
    narrow = _NARROW_IF_ANY if "[TARGET]" in usage.arguments else _NARROW
    sends_nothing = verb.has(Trait.LOOKS) and not verb.partner
    options = (*own, *(narrow if takes_a_target else ()), *((_GOAL,) if sends_nothing else _ACT))
    example = (surface == verbs.DESKTOP and usage.desktop_example) or usage.example
    return CommandSpec(usage.name or verb.name, usage.arguments, usage.summary, example, options, verb.traits, verb)


def _commands(surface: str, *own: CommandSpec) -> dict[str, CommandSpec]:
    steps = (
        _command_for(verb, verb.usage, surface)
        for verb in verbs.VERBS.values()
        if verb.usage and surface in verb.surfaces
    )
    return {spec.name: replace(spec, shared=SHARED) for spec in (*own, *_BEFORE_THE_VERBS, *steps, *_AFTER_THE_VERBS)}


BROWSER_COMMANDS = _commands(
    verbs.BROWSER,
    CommandSpec(
        "open",
        "[URL]",
        "Start a browser and a recording.",
        "open https://shop.example/ --set order=A-1042",
        _OPEN,
        verbs.VERBS["open"].traits,
    ),
)
DESKTOP_COMMANDS = _commands(
    verbs.DESKTOP,
    CommandSpec(
        "open",
        "[COMMAND...]",
        "Start an application and a recording, or join the one that is open.",
        "open 'mousepad {{ file }}' --set file=notes.txt --virtual",
        _APP,
        verbs.VERBS["open"].traits,
    ),
    CommandSpec("apps", "", "List the applications on your desktop.", "apps", (), _ONLY_LOOKS),
)

_BATCH = CommandSpec(
    "batch",
    "[COMMAND...]",
    "Run several commands in one call, up to the first that fails.",
    'batch "fill label=Name Ann" "click text=Save"',
    (Option("stdin", "Read the commands from standard input: one on each line, or a JSON list of lists of words."),),
    shared=SHARED,
)
# What a command line takes. A program that holds its own session has no start of Python to save by a batch.
SHELL_COMMANDS = {
    verbs.BROWSER: BROWSER_COMMANDS | {"batch": _BATCH},
    verbs.DESKTOP: DESKTOP_COMMANDS | {"batch": _BATCH},
}
