"""Trusted keyboard input."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.surfaces.protocol import ControlState, Gesture, NotActionable, Receipt
from refrain.surfaces.web.pointer import Node, unobstructed
from refrain.surfaces.web.tab import Asking, Gone, Tab

if TYPE_CHECKING:
    from cdp_use.cdp.input.commands import DispatchKeyEventParameters

_FORMATS = {
    "date": "2027-03-04",
    "time": "14:30",
    "datetime-local": "2027-03-04T14:30",
    "month": "2027-03",
    "week": "2027-W09",
}


async def enter_text(node: Node, gesture: Gesture) -> Receipt:
    """`fill` inserts the text as a paste would; `type` presses a key for each character."""
    assert gesture.element
    tab, text = node.frame.tab, gesture.values[0]
    if gesture.element.tag == "input":  # it holds one line, and Chromium takes even an inserted break for Enter
        text = re.sub(r"[\r\n]+", " ", text.rstrip("\r\n"))
    replace = gesture.verb == "fill" or gesture.options.get("clear") == "true"
    ready = unobstructed(await node.call("prepareText", text, replace, gesture.secret))
    way = ready["way"]
    if way == "malformed":
        await node.disarm()
        kind = gesture.element.type
        raise NotActionable(f"it takes a {kind} written like {_FORMATS.get(kind, 'its default')}", final=True)
    with suppress(Gone, Asking):
        if way == "type":
            if replace and not ready["empty"] and (not text or gesture.verb == "type"):
                await tab.race(tab.page.keyboard.press("Backspace"))
            if gesture.verb == "type":
                await type_keys(tab, text)
            elif text:
                await tab.send("Input.insertText", {"text": text})
        await node.confirm(reads_back=True)
        return Receipt(serde.load(ControlState, state) if (state := await node.call("stateOf")) else None)
    return Receipt()


async def press(tab: Tab, node: Node | None, gesture: Gesture) -> None:
    if node:
        await node.prepare("keys")
        await _last_check(node, gesture)
    try:
        await tab.race(tab.page.keyboard.press(gesture.values[0]))
    except Gone as gone:
        if "Unknown key" in str(gone.__cause__):
            message = f'"{gesture.values[0]}" is not a key.'
            raise RefrainError(Code.INVALID_INPUT, message, "Keys look like Enter, a or Control+a.") from None
    except Asking:
        return
    if node:
        await node.confirm()


async def _last_check(node: Node, gesture: Gesture) -> None:
    try:
        await node.check_last(gesture)
    except RefrainError:
        await node.disarm()
        raise


async def type_keys(tab: Tab, text: str) -> None:
    for run in re.findall(r"(?s)[ -~]+|.", text):
        if run.isascii() and run.isprintable():
            for start in range(0, len(run), 200):
                await tab.race(tab.page.keyboard.type(run[start : start + 200]))
        elif run.isascii():  # as keys, a line break would submit and a tab would leave
            await tab.send("Input.insertText", {"text": run})
        else:
            down: DispatchKeyEventParameters = {"type": "rawKeyDown", "key": run, "windowsVirtualKeyCode": 229}
            await tab.send("Input.dispatchKeyEvent", down)
            await tab.send("Input.insertText", {"text": run})
            await tab.send("Input.dispatchKeyEvent", {**down, "type": "keyUp"})
