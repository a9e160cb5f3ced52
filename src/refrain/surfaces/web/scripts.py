"""The source of the scripts that run in pages."""

from __future__ import annotations

import functools
from pathlib import Path

WORLD = "refrain"
LOAD = "globalThis.refrainLoad?.();"
_SCRIPTS = (
    "dom",
    "roots",
    "aria",
    "rows",
    "context",
    "facts",
    "find",
    "unfold",
    "aim",
    "edit",
    "picture",
    "react",
    "watch",
    "table",
    "outline",
    "person",
    "api",
)


def script(name: str) -> str:
    return (Path(__file__).with_name("js") / f"{name}.js").read_text(encoding="utf-8")


@functools.cache
def loader() -> str:
    """Does nothing until LOAD. Given once for all of a tab's documents, it is neither sent nor compiled again."""
    body = "\n".join(map(script, _SCRIPTS))
    return f"globalThis.refrainLoad = () => {{\nif (globalThis.refrainCall) return;\n{body}\n}};\n"


def bundle() -> str:
    return loader() + LOAD
