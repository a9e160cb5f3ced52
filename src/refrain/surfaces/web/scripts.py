"""Joins the files of js/ into the script that runs in pages."""

from __future__ import annotations

import functools
from pathlib import Path

WORLD = "refrain"
LOAD = "globalThis.refrainLoad?.();"
_SCRIPTS = (
    "dom",
    "roots",
    "aria",
    "layout",
    "rows",
    "context",
    "intent",
    "facts",
    "find",
    "chain",
    "unfold",
    "guard",
    "edit",
    "state",
    "locale",
    "submit",
    "screenshot",
    "reaction",
    "status",
    "text",
    "boxes",
    "table",
    "pager",
    "scan",
    "outline",
    "capture",
    "api",
)


def script(name: str) -> str:
    return (Path(__file__).with_name("js") / f"{name}.js").read_text(encoding="utf-8")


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
    body = "\n".join(map(script, _SCRIPTS))
    return f"globalThis.refrainLoad = () => {{\nif (globalThis.refrainCall) return;\n{body}\n}};\n"


def bundle() -> str:
    return loader() + LOAD
