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
# What js/api.js offers. An element is a global by its id, so ours go by symbols, which no markup can spell.
API = 'globalThis[Symbol.for("refrain.api")]'
_LOADER = 'globalThis[Symbol.for("refrain.load")]'
LOAD = f"{_LOADER}?.();"
_FRAME_TIMEOUT = 2  # seconds: a stuck advertisement must not hold up the page
_SCRIPTS = (
    "dom",
    "roots",
    "areas",
    "aria",
    "faces",
    "control_nodes",
    "captions",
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
    "pickup",
    "calendar",
    "segments",
    "typed_date",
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
_SHADOWED = """assignedSlot attributes blur checkVisibility childElementCount childNodes children classList className
    clientHeight clientLeft clientTop clientWidth cloneNode closest compareDocumentPosition contains control
    dispatchEvent editContext elements firstChild firstElementChild focus getAnimations getAttribute getAttributeNames
    getBoundingClientRect getClientRects getRootNode hasAttribute innerText isConnected isContentEditable
    lastElementChild localName matches nextElementSibling nextSibling nodeName nodeType nodeValue offsetHeight
    offsetLeft offsetParent offsetTop offsetWidth outerHTML ownerDocument parentElement parentNode
    previousElementSibling previousSibling querySelector querySelectorAll removeAttribute requestSubmit scrollBy
    scrollHeight scrollIntoView scrollLeft scrollTo scrollTop scrollWidth setAttribute shadowRoot style tabIndex
    tagName textContent"""
# The globals that the scripts use in a page's own world, where a page may declare a `URL` or an `origin` of its own.
_GLOBALS = """AbortController ArrayBuffer Blob ClipboardEvent ClipboardItem CSSAnimation CSSTransition CustomEvent
    DataTransfer Document DOMException Event HTMLElement HTMLInputElement InputEvent JSON Map Node Promise Proxy Reflect
    Request Set TextDecoder Uint8Array URL XMLHttpRequest addEventListener getSelection navigation navigator origin
    performance"""


def script(name: str) -> str:
    return (Path(__file__).with_name("js") / f"{name}.js").read_text(encoding="utf-8")


async def in_own_world(frames: Iterable[Frame], name: str, *args: str) -> list[Any]:
    """Calls a script that is one function, in the frames' own worlds. Gives the answers of those that answer."""
    source = f"args => {{\n{_browsers_globals()}\nreturn (\n{script(name)})(...args);\n}}"
    calls = (asyncio.wait_for(frame.evaluate(source, list(args)), _FRAME_TIMEOUT) for frame in frames if frame.url)
    answers = await asyncio.gather(*calls, return_exceptions=True)
    return [each for each in answers if not isinstance(each, BaseException)]


@functools.cache
def page_hook() -> str:
    """Gives the script for a page's own world."""
    return f"(() => {{\n{_browsers_globals()}\n{script('sockets')}\n{script('hook')}\n{script('clipboard')}\n}})();"


def _browsers_globals() -> str:
    """Declares the globals as they were when the first of our scripts ran, which is before any of the page's."""
    names = _GLOBALS.split()
    first = f"Object.fromEntries({json.dumps(names)}.map((name) => [name, window[name]]))"
    return f'const {{ {", ".join(names)} }} = (window[Symbol.for("refrain.globals")] ??= {first});'


@functools.cache
def worker_hook() -> str:
    return f"(() => {{\n{script('sockets')}\n{script('worker')}\nreturn watchWorker();\n}})();"


@functools.cache
def loader() -> str:
    """Gives a script that does nothing until LOAD runs. A tab is sent it, and compiles it, once for all documents."""
    members = _SHADOWED.split()
    body = re.sub(rf"(?<!\.)\.({'|'.join(members)})\b", r".$\1", "\n".join(map(script, _SCRIPTS)))
    body = f"{script('builtins')}\ndefineUnshadowed({json.dumps(members)});\n{body}"
    return f"{_LOADER} = () => {{\nif ({API}) return;\n{body}\n}};\n"


def bundle() -> str:
    return loader() + LOAD
