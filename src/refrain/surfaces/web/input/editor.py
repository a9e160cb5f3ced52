"""Puts text into a code or rich-text editor, and reads it back (see js/editor.js)."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable

from refrain import serde
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.web.node import Node

Way = Callable[[Node, str], Awaitable[None]]


async def replace_text(node: Node, text: str, *, is_code: bool) -> ControlState | None:
    """Tries each way in until the editor holds the text. That repeats nothing, since each replaces all that is there.

    If none is exact, the first that came nearest is taken again, and the read-back decides whether that will do.
    """
    text = re.sub(r"\r\n?", "\n", text)
    # The paste comes first, since the browser's own editing can change the page and not the editor's document.
    ways: tuple[Way, ...] = (_paste, _undo, _insert) if is_code else (_paste, _insert, _paste_paragraphs)
    if not text:
        ways = (_delete, _delete)  # the first may leave an empty heading or list item
    near: Way | None = None
    state = None
    for way in ways:
        await way(node, text)
        state = await read(node)
        if state is None or state.value == (text if state.editor == "code" else text.rstrip("\n")):
            return state
        if near is None and way is not _undo and _lines(state.value) == _lines(text):
            near = way
        if state.editor != "code" and "\n" not in text and state.value.strip() and way is _insert:
            return state  # a one-line box may respell a number or a date, as a field does
    if near and near is not ways[-1]:
        await near(node, text)
        state = await read(node)
    return state


async def read(node: Node) -> ControlState | None:
    state = await node.call("editorState")
    return serde.load(ControlState, state) if state else None


def _lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines() if line.strip()]


async def _insert(node: Node, text: str) -> None:
    await node.call("selectInEditor", True)
    await node.frame.tab.send("Input.insertText", {"text": text})


async def _paste(node: Node, text: str, *, as_paragraphs: bool = False) -> None:
    await node.call("selectInEditor", True)
    if not await node.call("pasteInEditor", text, as_paragraphs):
        await node.frame.tab.send("Input.insertText", {"text": text})


async def _paste_paragraphs(node: Node, text: str) -> None:
    await _paste(node, text, as_paragraphs=True)


async def _undo(node: Node, text: str) -> None:
    await node.call("undoInEditor")


async def _delete(node: Node, text: str) -> None:
    await node.call("selectInEditor", True)
    tab = node.frame.tab
    await tab.race(tab.page.keyboard.press("Backspace"))
