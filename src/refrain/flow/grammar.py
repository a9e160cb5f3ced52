"""Which elements and attributes a flow may hold. The reader, the writer and the XSD all follow these tables."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Literal

from refrain.flow.model import Evidence, Target

MAX_BYTES = 16 * 1024 * 1024
MAX_STEPS = 20_000
MAX_DEPTH = 16
MAX_INCLUDES = 8  # deep


@dataclass(frozen=True)
class Form:
    """How one kind of step is written."""

    target: Literal["needed", "allowed", "none"] = "needed"
    value: str = ""  # the attribute that holds its value
    value_needed: bool = True
    many: bool = False  # further values follow as <also> children
    options: tuple[str, ...] = ()
    partner: str = ""  # the child that holds its second target


@dataclass(frozen=True)
class Block:
    """How one kind of group is written."""

    options: tuple[str, ...] = ()
    needed: tuple[str, ...] = ()
    asks: bool = False  # it takes the attributes of an expectation, so `name` is its target's
    empty: bool = False


BROWSER_OPTIONS = (
    "profile",
    "viewport",
    "locale",
    "timezone",
    "proxy",
    "proxy-user",
    "proxy-password",
    "http-user",
    "http-password",
)
APP_OPTIONS = ("command", "attach", "folder", "virtual")

STEPS = {
    "open": Form("none", "url", value_needed=False, options=(*APP_OPTIONS, *BROWSER_OPTIONS)),
    "close": Form("none"),
    "goto": Form("none", "url"),
    "back": Form("none"),
    "forward": Form("none"),
    "reload": Form("none"),
    "click": Form(),
    "dblclick": Form(),
    "hover": Form(),
    "check": Form(),
    "uncheck": Form(),
    "fill": Form(value="value"),
    "type": Form(value="value", options=("clear",)),
    "select": Form(value="value", many=True),
    "press": Form("allowed", "key"),
    "scroll": Form("allowed", options=("direction", "pixels")),
    "drag": Form(options=("by",), partner="to"),
    "upload": Form(value="file", many=True),
    "download": Form(value="path"),
    "expand": Form(),
    "menu": Form("none", "path"),
    "window": Form("none", "title"),
    "clipboard": Form("none", "value", value_needed=False, options=("into",)),
    "tab": Form("none", "number"),
    "dialog": Form("none", "value", value_needed=False, options=("answer", "message")),
    "eval": Form("none", "script", options=("into",)),
    "call": Form("none", "arguments", value_needed=False, options=("server", "tool", "into")),
    "get": Form("allowed", options=("what", "into", "save"), partner="next"),
}
CHECKS = ("expect", "wait")
GROUPS = {
    "goal": Block(),
    "setup": Block(),
    "if": Block(("test", "timeout", "on"), asks=True),
    "else": Block(),
    "for-each": Block(("in", "as"), needed=("in", "as")),
    "while": Block(("test", "timeout", "on", "max"), needed=("max",), asks=True),
    "include": Block(("file",), needed=("file",), empty=True),
    "on-failure": Block(),
    "verify": Block(),
}
FLOW = ("name", "description", "folder", "interrupted")
PARAM = ("name", "type", "choices", "example", "default", "description")
SECRET = ("name", "origin")

TARGET = tuple(field.name for field in fields(Target))
EXPECT = ("request", "status", "url", "heading", "text")
CONDITION = (*TARGET, "url", "heading", "text", "gone")
COMMON = ("effect", "optional", "timeout", "on")
EVIDENCE = {field.name.replace("_", "-"): field.name for field in fields(Evidence)}

_FLAG = ("true|false", '"true" or "false"')
# Attributes that are no templates: a pattern valid in both Python and XSD, and how to say it.
SHAPES = {
    "effect": ("read|write|irreversible", '"read", "write" or "irreversible"'),
    "optional": _FLAG,
    "gone": _FLAG,
    "clear": _FLAG,
    "exited": _FLAG,
    "virtual": _FLAG,
    "on": ("browser|desktop", '"browser" or "desktop"'),
    "interrupted": _FLAG,
    "timeout": (r"[0-9]{1,4}(\.[0-9]+)?(ms|s|m)", 'a duration such as "500ms", "4s" or "2m"'),
    "nth": ("-?[1-9][0-9]{0,5}", "a position from 1, or from -1 for the last"),
    "via": ("pixels", '"pixels"'),
    "status": ("[1-5](xx|[0-9][0-9])", 'a status such as "200" or "3xx"'),
    "direction": ("up|down|left|right|top|bottom", '"up", "down", "left", "right", "top" or "bottom"'),
    "max": ("[1-9][0-9]{0,4}", "a number of rounds from 1 to 99999"),
    "pixels": ("[0-9]{1,7}", "a whole number"),
    "by": ("-?[0-9]{1,5},-?[0-9]{1,5}", 'pixels across and down, such as "120,0"'),
    "number": ("[1-9][0-9]{0,3}", "a tab's number, from 1"),
    "answer": ("accept|dismiss", '"accept" or "dismiss"'),
    "what": ("text|value|table|url|title", '"text", "value", "table", "url" or "title"'),
    "viewport": ("[1-9][0-9]{1,3}x[1-9][0-9]{1,3}", 'a size such as "1280x800"'),
}
