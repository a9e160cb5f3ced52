"""One spec for each verb: its XML form, its command, its wording, where it works, and its traits.

The grammar, the schema, the commands, the MCP tools, `show` and export all read this table. To add a verb, add it here
and give each of its surfaces a handler (`surfaces/*/input`). Other code asks for a trait, not for a verb by name.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, Flag, auto
from typing import Literal

from refrain.flow import keys
from refrain.flow.combinations import ALWAYS, Only

BROWSER, DESKTOP = "browser", "desktop"


class Trait(Flag):
    ACTIVATES = auto()  # may set something going, such as a save, as opposed to editing or moving about
    PRESSES = auto()  # sets off its own element, whose label therefore says what it does
    EDITS = auto()  # sets a control's value, which is then read back
    TYPES = auto()  # its value is free text, which may be a password
    TOGGLES = auto()  # checks or clears a box
    CHOOSES = auto()  # its values are the labels of what it picks
    NAVIGATES = auto()  # leaves for another page or tab, whatever the present one holds
    LOOKS = auto()  # sends no input
    CHECKS = auto()  # is an expectation, written as a step of its own
    PASSIVE = auto()  # only moves the pointer or the view, so it also works on a disabled control
    REPEATABLE = auto()  # doing it twice leaves the page as doing it once
    HARMLESS = auto()  # destroys nothing by itself
    SHOWS_VALUE = auto()  # its value says what it does, and is shown to whoever approves it
    GIVES_VALUE = auto()  # has a result, which `into` can keep
    SEEKS = auto()  # looks for something that is no target, such as a tab, so it can be optional without one
    IN_PIXELS = auto()  # its target may be a place on a screenshot
    SUBMITS = auto()  # is one of the usual ways to send a form
    REUSES_TEXT = auto()  # text in its value that an earlier `get` read is recorded as a variable
    SELF_EVIDENT = auto()  # the step itself says where it ends, so the recorder adds no expectations to it


class Kind(Enum):
    """What a value is, which decides how parameters are put into it so that they stay data."""

    TEXT = auto()
    URL = auto()
    SCRIPT = auto()
    JSON = auto()
    KEY = auto()
    PATH = auto()


@dataclass(frozen=True)
class Shape:
    """What an attribute that is no template may hold."""

    pattern: str  # in lower case, and valid in both Python and XSD
    description: str
    respell: Callable[[str], str] = str  # for spellings that differ by more than letter case

    def read(self, written: str) -> str | None:
        """The value in the spelling that code expects, or None if it does not have this shape in any spelling."""
        normal = self.respell(written.strip().lower())
        return normal if re.fullmatch(self.pattern, normal) else None

    @property
    def choices(self) -> tuple[str, ...]:
        """The words that it allows, if it is a plain choice between words."""
        words = tuple(self.pattern.split("|"))
        return words if all(word.isalpha() for word in words) else ()


@dataclass(frozen=True)
class Option:
    """An option of a command."""

    name: str
    help: str
    value: str = ""  # what its value is called; a flag has none
    many: bool = False
    short: str = ""
    is_list: bool = False  # its value has commas, and to give it twice adds to that list
    only: Only = ALWAYS  # otherwise it is refused


@dataclass(frozen=True)
class Attribute:
    """An attribute of a step. A command gives it by the argument or the option of the same name."""

    name: str
    shape: Shape | None = None
    option: Option | None = None
    default: str = ""
    only: Only = ALWAYS  # otherwise it is refused
    surfaces: tuple[str, ...] = (BROWSER, DESKTOP)


@dataclass(frozen=True)
class Value:
    """The attribute that holds a step's value."""

    attribute: str
    argument: str  # of the command, in lower case
    kind: Kind = Kind.TEXT
    needed: bool = True
    many: bool = False  # further values follow as <also> children
    shape: Shape | None = None
    only: Only = ALWAYS


@dataclass(frozen=True)
class Usage:
    """A verb as a command. It also takes the options of the verb's attributes, and those that every step takes."""

    arguments: str  # as in a usage line: NEEDED [OPTIONAL] MANY...
    summary: str
    example: str
    options: tuple[Option, ...] = ()
    name: str = ""  # if it is not the verb's
    desktop_example: str = ""


@dataclass(frozen=True)
class Verb:
    name: str
    traits: Trait
    # For `show` and reports; the first that has all of its fields is used. A part in [brackets] is left out when a
    # field in it is empty. The fields are the attributes and those of `wording.py`; `{field:.0}` only tests one.
    wording: tuple[str, ...]
    usage: Usage | None = None  # `open` and `close` do more than their steps, so the session declares them
    target: Literal["needed", "allowed", "none"] = "needed"
    value: Value | None = None
    attributes: tuple[Attribute, ...] = ()
    partner: str = ""  # the child that holds its second target
    surfaces: tuple[str, ...] = (BROWSER, DESKTOP)
    lacks: tuple[str, ...] = ()  # of what most steps take: the shared attributes, and "expect" for that child
    past: str = ""  # what its command prints before the element
    playwright: str = ""  # the method of a Locator or, with no target, of the Page, where that is all its export takes

    def has(self, traits: Trait) -> bool:
        """Whether it has any of them."""
        return bool(self.traits._value_ & traits._value_)  # a Flag's own `&` is ten times slower

    def manner(self, options: Mapping[str, str]) -> dict[str, str]:
        """Those of a step's options that say how it is done, such as its mouse button. None holds a user's text."""
        names = (each.name for each in self.attributes if each.shape and each.option)
        return {name: options[name] for name in names if name in options}

    @property
    def conditions(self) -> list[tuple[str, Only]]:
        """When each of its own attributes has an effect."""
        own = [(each.name, each.only) for each in self.attributes]
        return [*own, (self.value.attribute, self.value.only)] if self.value else own

    @property
    def attribute_names(self) -> tuple[str, ...]:
        return tuple(attribute.name for attribute in self.attributes)


FLAG = Shape("true|false", '"true" or "false"')
BROWSER_ATTRIBUTES = (
    Attribute("profile"),
    Attribute("viewport", Shape("[1-9][0-9]{1,3}x[1-9][0-9]{1,3}", 'a size such as "1280x800"')),
    *map(Attribute, ("locale", "timezone", "proxy")),
    Attribute("proxy-user", only=Only("proxy")),
    Attribute("proxy-password", only=Only("proxy-user")),
    Attribute("http-user"),
    Attribute("http-password", only=Only("http-user")),
)
APP_ATTRIBUTES = (
    *map(Attribute, ("command", "attach")),
    Attribute("folder", only=Only("command")),
    Attribute("virtual", FLAG),
)
INTO = Option("into", "Keep the result as an output of the flow, and as {{ NAME }}.", "NAME")
_INTO = Attribute("into", option=INTO)
_STDIN = Option("stdin", "Read the text from standard input, and keep it as a secret.")
_CHECK_OPTIONS = (
    Option("text", "The page, or the target, says this. * is a wildcard.", "TEXT"),
    Option("url", "The address is this: whole if it starts with / or a scheme, else a part. * is a wildcard.", "URL"),
    Option("gone", "It is not there, or no longer."),
)
_ANNOTATE = Option(
    "annotate", "Outline the refs, and number all else that shows. It is not recorded.", only=Only(without=("full",))
)
_OF_ROWS = Only("file", without=("what=text",))
_OF_A_FILE = (
    Attribute("sheet", option=Option("sheet", "Which sheet of the file.", "NAME"), only=_OF_ROWS),
    Attribute("columns", option=Option("columns", "Only these of the file, as 'A | B'.", "NAMES"), only=_OF_ROWS),
    Attribute("encoding", option=Option("encoding", "The file's, if it is unclear.", "NAME"), only=Only("file")),
    Attribute(
        "hidden-rows",
        Shape("run|skip", '"run" or "skip"'),
        Option("hidden-rows", "Of a sheet: run reads them, and skip does not.", "HOW"),
        only=_OF_ROWS,
    ),
    Attribute("every-row", FLAG, Option("every-row", "No row of the file is a sum."), only=_OF_ROWS),
)
_CLICKS = Trait.ACTIVATES | Trait.PRESSES

_ALL = (
    Verb(
        "open",
        Trait.NAVIGATES | Trait.SHOWS_VALUE | Trait.HARMLESS | Trait.SELF_EVIDENT,
        (
            "Open {bare}",
            "Start {command}[ on a virtual desktop{virtual:.0}]",
            "Attach to {attach}[ on a virtual desktop{virtual:.0}]",
        ),
        target="none",
        value=Value("url", "url", Kind.URL, needed=False),
        attributes=(*APP_ATTRIBUTES, *BROWSER_ATTRIBUTES),
    ),
    Verb(
        "close",
        Trait.HARMLESS | Trait.SELF_EVIDENT,
        ("Close it",),
        target="none",
        lacks=("effect", "timeout", "expect"),
    ),
    Verb(
        "click",
        _CLICKS | Trait.IN_PIXELS | Trait.SUBMITS,
        ("Click {target}[ with the {button} button][, holding {modifiers}]",),
        Usage(
            "TARGET",
            "Click.",
            """click 'role=button[name="Refund"]' --row A-1042""",
            desktop_example="""click 'role=button[name="Save"]'""",
        ),
        attributes=(
            Attribute(
                "button",
                Shape("left|right|middle", '"left", "right" or "middle"'),
                Option("button", "The mouse button: left, right or middle. Default: left.", "BUTTON"),
            ),
            Attribute(
                "modifiers",
                Shape(
                    keys.MODIFIER_LIST, 'a list of alt, ctrl, meta and shift, such as "ctrl,shift"', keys.modifier_list
                ),
                Option(
                    "modifiers",
                    "Keys to hold meanwhile, out of alt, ctrl, meta and shift: ctrl,shift.",
                    "KEYS",
                    is_list=True,
                ),
            ),
        ),
        past="clicked",
        playwright="click",
    ),
    Verb(
        "dblclick",
        _CLICKS | Trait.IN_PIXELS,
        ("Double-click {target}",),
        Usage("TARGET", "Double-click.", "dblclick text=report.pdf"),
        past="double-clicked",
        playwright="dblclick",
    ),
    Verb(
        "hover",
        Trait.PASSIVE | Trait.REPEATABLE | Trait.HARMLESS | Trait.IN_PIXELS,
        ("Point at {target}",),
        Usage("TARGET", "Move the pointer onto something.", "hover text=Reports"),
        past="hovered over",
        playwright="hover",
    ),
    Verb(
        "check",
        Trait.EDITS | Trait.TOGGLES | Trait.REPEATABLE,
        ("Check {target}",),
        Usage("TARGET", "Check a box or a radio button.", "check 'label=I agree'"),
        past="checked",
    ),
    Verb(
        "uncheck",
        Trait.EDITS | Trait.TOGGLES | Trait.REPEATABLE,
        ("Uncheck {target}",),
        Usage("TARGET", "Clear a box.", "uncheck @e7"),
        past="unchecked",
    ),
    Verb(
        "fill",
        Trait.EDITS | Trait.TYPES | Trait.REPEATABLE | Trait.IN_PIXELS | Trait.REUSES_TEXT,
        ("Fill {target} with {value}",),
        Usage("TARGET [TEXT]", "Replace a field's content, and read it back.", "fill label=Name Ada", (_STDIN,)),
        value=Value("value", "text"),
        attributes=(
            Attribute(
                "match",
                Shape("label|value", '"label" or "value"'),
                Option(
                    "match",
                    "In a <select>, whether the text is an option's label or its value. Default: label.",
                    "HOW",
                    only=Only(without=("stdin",)),
                ),
                surfaces=(BROWSER,),
            ),
        ),
        past="filled",
    ),
    Verb(
        "type",
        Trait.EDITS | Trait.TYPES | Trait.REUSES_TEXT,
        ("Type {value} into {target}",),
        Usage("TARGET [TEXT]", "Type at the end of a field, key by key.", "type label=City Berg", (_STDIN,)),
        value=Value("value", "text"),
        attributes=(Attribute("clear", FLAG),),
        past="typed into",
    ),
    Verb(
        "select",
        Trait.EDITS | Trait.CHOOSES | Trait.REPEATABLE | Trait.SHOWS_VALUE | Trait.REUSES_TEXT,
        ("Choose {value} in {target}",),
        Usage("TARGET LABEL...", "Choose options by their labels.", "select label=Country Japan"),
        value=Value("value", "label", many=True),
        attributes=(
            Attribute("clear", FLAG, Option("clear", "Drop what the steps before chose in it."), surfaces=(BROWSER,)),
        ),
        past="selected in",
    ),
    Verb(
        "press",
        Trait.ACTIVATES | Trait.SHOWS_VALUE | Trait.SUBMITS,
        ("Press {bare}[ in {target}]",),
        Usage("KEY", "Press a key where the focus is.", "press Enter"),
        target="allowed",
        value=Value("key", "key", Kind.KEY),
    ),
    Verb(
        "scroll",
        Trait.PASSIVE | Trait.HARMLESS,
        ("Scroll[ {target}][ {direction}][ {pixels}]",),
        Usage(
            "[TARGET] [DIRECTION] [PIXELS]",
            "Scroll up, down, left, right, to the top or bottom, or to a target.",
            "scroll down 500",
        ),
        target="allowed",
        attributes=(
            Attribute(
                "direction",
                Shape("up|down|left|right|top|bottom", '"up", "down", "left", "right", "top" or "bottom"'),
            ),
            Attribute("pixels", Shape("[0-9]{1,7}", "a whole number"), only=Only(without=("direction=top|bottom",))),
        ),
    ),
    Verb(
        "drag",
        Trait.ACTIVATES | Trait.IN_PIXELS,
        ("Drag {target}[ onto the {partner}][ by {by}]",),
        Usage("FROM [TO]", "Drag one thing onto another.", "drag 'text=Fix login' text=Done"),
        attributes=(
            Attribute(
                "by",
                Shape("-?[0-9]{1,5},-?[0-9]{1,5}", 'pixels across and down, such as "120,0"'),
                Option("by", "Drag by so many pixels instead.", "DX,DY"),
            ),
        ),
        partner="to",
        past="dragged",
    ),
    Verb(
        "upload",
        _CLICKS,
        ("Upload {value} through {target}",),
        Usage(
            "TARGET FILE...",
            "Give files to a file input, to the chooser that a click opens, or to a drop zone.",
            "upload label=Invoice a.pdf",
        ),
        value=Value("file", "file", Kind.PATH, many=True),
        surfaces=(BROWSER,),
        past="uploaded to",
    ),
    Verb(
        "download",
        _CLICKS | Trait.REUSES_TEXT | Trait.GIVES_VALUE,
        ("Download from {target} to {value}[, as {into}]",),
        Usage(
            "TARGET PATH",
            "Click, and save the file that comes. A folder gets all that come.",
            "download text=Export 'out/{{ order }}.csv'",
        ),
        value=Value("path", "path", Kind.PATH),
        attributes=(Attribute("into", option=Option("into", "Keep the saved file's path as {{ NAME }}.", "NAME")),),
        surfaces=(BROWSER,),
    ),
    Verb(
        "goto",
        Trait.NAVIGATES | Trait.REPEATABLE | Trait.SHOWS_VALUE | Trait.REUSES_TEXT | Trait.SELF_EVIDENT,
        ("Go to {bare}",),
        Usage("URL", "Load an address.", "goto /admin/orders/"),
        target="none",
        value=Value("url", "url", Kind.URL),
        surfaces=(BROWSER,),
    ),
    Verb(
        "back",
        Trait.NAVIGATES,
        ("Go back",),
        Usage("", "Go back.", "back"),
        target="none",
        surfaces=(BROWSER,),
        playwright="go_back",
    ),
    Verb(
        "forward",
        Trait.NAVIGATES,
        ("Go forward",),
        Usage("", "Go forward.", "forward"),
        target="none",
        surfaces=(BROWSER,),
        playwright="go_forward",
    ),
    Verb(
        "reload",
        Trait(0),
        ("Load the page again",),
        Usage("", "Load the page again.", "reload"),
        target="none",
        surfaces=(BROWSER,),
        playwright="reload",
    ),
    Verb(
        "tab",
        Trait.NAVIGATES | Trait.HARMLESS | Trait.SELF_EVIDENT | Trait.SEEKS,
        ("Switch to tab {bare}",),
        Usage("[ID]", "List the tabs, or switch to one.", "tab 1"),
        target="none",
        value=Value(
            "number", "id", shape=Shape("[1-9][0-9]{0,3}", "a tab's number, from 1", lambda id: id.removeprefix("t"))
        ),
        surfaces=(BROWSER,),
    ),
    Verb(
        "dialog",
        Trait.ACTIVATES | Trait.REUSES_TEXT | Trait.SEEKS,
        ('{answer} the question[ "{message}"][ with {value}][, and save the file to "{save}"]',),
        Usage("ANSWER [TEXT]", "Answer a confirm() or prompt(): accept or dismiss.", "dialog accept"),
        target="none",
        value=Value("value", "text", needed=False, only=Only(without=("answer=dismiss",))),
        attributes=(
            Attribute("answer", Shape("accept|dismiss", '"accept" or "dismiss"')),
            Attribute("message"),
            Attribute(
                "save",
                option=Option("save", "Save the file that the answer brings, as `download` does.", "FILE"),
                only=Only(without=("answer=dismiss",)),
            ),
        ),
        surfaces=(BROWSER,),
    ),
    Verb(
        "eval",
        Trait.ACTIVATES | Trait.SHOWS_VALUE | Trait.GIVES_VALUE,
        ("Run the script {value}[ as {into}]",),
        Usage("JS", "Run a script in the page. It counts as irreversible.", "eval document.title"),
        target="none",
        value=Value("script", "js", Kind.SCRIPT),
        attributes=(_INTO,),
        surfaces=(BROWSER,),
    ),
    Verb(
        "window",
        Trait.HARMLESS | Trait.SELF_EVIDENT | Trait.SEEKS,
        ("Switch to the window {value}",),
        Usage("[TITLE]", "List its windows, or switch to one by its title or id.", "windows", name="windows"),
        target="none",
        value=Value("title", "title"),
        surfaces=(DESKTOP,),
    ),
    Verb(
        "menu",
        Trait.ACTIVATES | Trait.CHOOSES | Trait.SHOWS_VALUE | Trait.SEEKS,
        ("Choose {value} from the menus",),
        Usage("PATH", "Choose from the menus.", "menu 'File > Save As'"),
        target="none",
        value=Value("path", "path"),
        surfaces=(DESKTOP,),
    ),
    Verb(
        "expand",
        Trait.HARMLESS,
        ("Expand {target}",),
        Usage("TARGET", "Open a tree's item or a folded part.", "expand text=Documents"),
        surfaces=(DESKTOP,),
        past="expanded",
    ),
    Verb(
        "clipboard",
        Trait.GIVES_VALUE | Trait.REUSES_TEXT,
        ("Put {value} on the clipboard", "Read the clipboard[ as {into}]"),
        Usage("[TEXT]", "Read the clipboard, or put a text on it.", "clipboard --into copied"),
        target="none",
        value=Value("value", "text", needed=False),
        attributes=(Attribute("into", option=INTO, only=Only(without=("value",))),),
    ),
    Verb(
        "screenshot",
        Trait.LOOKS | Trait.REPEATABLE | Trait.REUSES_TEXT,
        ("Save a picture[ of the whole page{full:.0}] to {value}",),
        Usage(
            "[FILE]",
            "Save a picture of the window. With a FILE, it is a step of the flow.",
            "screenshot 'shots/{{ order }}.png'",
            (_ANNOTATE,),
        ),
        target="none",
        value=Value("path", "file", Kind.PATH),
        attributes=(Attribute("full", FLAG, Option("full", "The whole page."), surfaces=(BROWSER,)),),
    ),
    Verb(
        "pdf",
        Trait.LOOKS | Trait.REPEATABLE | Trait.REUSES_TEXT,
        ("Print the page[ on {paper} paper][, in landscape,{landscape:.0}] to {value}",),
        Usage("FILE", "Print the page to a PDF.", "pdf 'receipts/{{ order }}.pdf'"),
        target="none",
        value=Value("path", "file", Kind.PATH),
        attributes=(
            Attribute(
                "paper",
                Shape("a3|a4|a5|letter|legal", '"a3", "a4", "a5", "letter" or "legal"'),
                Option("paper", "a3, a4, a5, letter or legal, unless the page sets its own. Default: a4.", "SIZE"),
            ),
            Attribute("landscape", FLAG, Option("landscape", "Turn the paper on its side.")),
        ),
        surfaces=(BROWSER,),
    ),
    Verb(
        "get",
        Trait.LOOKS | Trait.GIVES_VALUE | Trait.IN_PIXELS,
        (
            'Read the attribute "{attribute}" of {target}[ as {into}][, and save it to "{save}"]',
            "Read the {what} of {target}[ with its links{links:.0}][, on every page,{partner:.0}]"
            '[ as {into}][, and save it to "{save}"]',
            'Read the {what} of the file {value}[, sheet "{sheet}"][ as {into}][, and save it to "{save}"]',
            'Read the {what} of the page[ as {into}][, and save it to "{save}"]',
        ),
        Usage(
            "WHAT [TARGET] [ATTRIBUTE]",
            "Read a text, value, attr or table, or the url or title.",
            "get table table --into orders",
            (
                Option("next", "For a table: what turns its page. Every page is read.", "TARGET"),
                Option("file", "In place of a target: a PDF or text file; for a table, a CSV or workbook.", "FILE"),
            ),
            desktop_example="get text role=textbox --into total",
        ),
        target="allowed",
        value=Value("file", "file", Kind.PATH, needed=False, only=Only("what=text|table", ("partial", "links"))),
        attributes=(
            Attribute(
                "what",
                Shape("text|value|attr|table|url|title", '"text", "value", "attr", "table", "url" or "title"'),
                default="text",
            ),
            Attribute("attribute", only=Only("what=attr"), surfaces=(BROWSER,)),
            _INTO,
            Attribute("save", option=Option("save", "Also write the result as .xlsx, .csv or .json.", "FILE")),
            Attribute("partial", FLAG, Option("partial", "For a table: it may have more than is read.")),
            Attribute(
                "links",
                FLAG,
                Option("links", "For a table: keep its links too, in columns such as 'Number link'."),
                only=Only("what=table"),
                surfaces=(BROWSER,),
            ),
            *_OF_A_FILE,
        ),
        partner="next",
    ),
    Verb(
        "wait",
        Trait.LOOKS | Trait.CHECKS | Trait.REPEATABLE | Trait.HARMLESS,
        ("Check that {expectation}",),
        Usage("[TARGET]", "Wait until something holds.", "wait --text 'Export ready'", _CHECK_OPTIONS),
        target="allowed",
    ),
    Verb(
        "expect",
        Trait.LOOKS | Trait.CHECKS | Trait.REPEATABLE | Trait.HARMLESS,
        ("Check that {expectation}",),
        Usage(
            "[TARGET]",
            "Check that something holds, waiting for it if need be.",
            "expect --url /orders",
            _CHECK_OPTIONS,
            desktop_example="expect --text Saved",
        ),
        target="allowed",
    ),
    Verb(
        "call",
        Trait.PRESSES | Trait.SHOWS_VALUE | Trait.GIVES_VALUE | Trait.SELF_EVIDENT,
        ("Call {tool} of {server}[ with {bare}][ as {into}]",),
        Usage(
            "SERVER TOOL [ARGUMENTS]",
            "Call a tool of an MCP server that your settings name, with a JSON object.",
            """call crm find_customer '{"name": "Ada"}' --into customer""",
        ),
        target="none",
        value=Value("arguments", "arguments", Kind.JSON, needed=False),
        attributes=(Attribute("server"), Attribute("tool"), _INTO),
    ),
)
VERBS = {verb.name: verb for verb in _ALL}
# The condition of an <if> or a <while> is taken as a step too, though no element or command stands for it.
CONDITION = Verb("if", Trait.LOOKS | Trait.CHECKS, ("See whether {expectation}",), target="allowed")


def spec_of(name: str) -> Verb:
    return CONDITION if name == CONDITION.name else VERBS[name]


class HasVerb:
    """For whatever stands for a step: in a flow, in a journal, or on its way to a surface."""

    verb: str

    @property
    def spec(self) -> Verb:
        return spec_of(self.verb)

    def has(self, traits: Trait) -> bool:
        """Whether its verb has any of them."""
        return self.spec.has(traits)
