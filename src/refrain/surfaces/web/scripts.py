"""Joins the files of js/ into the script that runs in pages."""

from __future__ import annotations

import asyncio
import functools
import json
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from playwright.async_api import Frame

WORLD = "refrain"
LOAD = "globalThis.refrainLoad?.();"
_FRAME_TIMEOUT = 2  # seconds: a stuck advertisement must not hold up the page
_SCRIPTS = (
    "dom",
    "roots",
    "areas",
    "aria",
    "faces",
    "choices",
    "layout",
    "rows",
    "context",
    "intent",
    "facts",
    "find",
    "likes",
    "chain",
    "unfold",
    "guard",
    "edit",
    "editor",
    "calendar",
    "segments",
    "leave",
    "tree",
    "parts",
    "drag",
    "state",
    "locale",
    "submit",
    "screenshot",
    "print",
    "reaction",
    "readiness",
    "status",
    "text",
    "boxes",
    "table",
    "pager",
    "scan",
    "usable",
    "outline",
    "capture",
    "api",
)
# The members of an element that the scripts use on any element, and so on a form: see js/builtins.js.
_SHADOWED = """assignedSlot attributes checkVisibility childNodes children classList className clientHeight
    clientWidth closest contains dispatchEvent firstElementChild getAnimations getAttribute getBoundingClientRect
    getRootNode hasAttribute innerText isConnected isContentEditable localName matches nextElementSibling nodeName
    nodeType offsetParent parentElement parentNode previousElementSibling querySelector querySelectorAll scrollHeight
    scrollWidth shadowRoot tagName textContent"""


def script(name: str) -> str:
    return (Path(__file__).with_name("js") / f"{name}.js").read_text(encoding="utf-8")


async def in_own_world(frames: Iterable[Frame], name: str, *args: str) -> list[Any]:
    """Calls a script that is one function, in the frames' own worlds. Gives the answers of those that answer."""
    source = f"args => (\n{script(name)})(...args)"
    calls = (asyncio.wait_for(frame.evaluate(source, list(args)), _FRAME_TIMEOUT) for frame in frames if frame.url)
    answers = await asyncio.gather(*calls, return_exceptions=True)
    return [each for each in answers if not isinstance(each, BaseException)]


@functools.cache
def page_hook() -> str:
    """Gives the script for a page's own world."""
    return f"(() => {{\n{script('sockets')}\n{script('hook')}\n}})();\n{script('clipboard')}"


@functools.cache
def worker_hook() -> str:
    return f"(() => {{\n{script('sockets')}\n{script('worker')}\nreturn watchWorker();\n}})();"


@functools.cache
def loader() -> str:
    """Gives a script that does nothing until LOAD runs. A tab is sent it, and compiles it, once for all documents."""
    members = _SHADOWED.split()
    body = re.sub(rf"(?<!\.)\.({'|'.join(members)})\b", r".$\1", "\n".join(map(script, _SCRIPTS)))
    body = f"{script('builtins')}\ndefineUnshadowed({json.dumps(members)});\n{body}"
    return f"globalThis.refrainLoad = () => {{\nif (globalThis.refrainCall) return;\n{body}\n}};\n"


def bundle() -> str:
    return loader() + LOAD
