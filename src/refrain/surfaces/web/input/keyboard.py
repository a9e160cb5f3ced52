"""Types text and presses keys, with events that pages take for a person's."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.surfaces.protocol import ControlState, Gesture, NotActionable, Receipt
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.node import Node, unless_blocked
from refrain.surfaces.web.tab import DialogOpened, PageGone, Tab

if TYPE_CHECKING:
    from cdp_use.cdp.input.commands import DispatchKeyEventParameters

_FORMATS = {
    "date": "2027-03-04",
    "time": "14:30",
    "datetime-local": "2027-03-04T14:30",
    "month": "2027-03",
    "week": "2027-W09",
}


async def fill(delivery: Delivery) -> Receipt:
    """Replaces the field's content, as a paste would."""
    return await _enter_text(delivery.node, delivery.gesture, replace=True, by_keys=False)


async def type_text(delivery: Delivery) -> Receipt:
    """Presses a key for each character."""
    clears = delivery.gesture.options.get("clear") == "true"
    return await _enter_text(delivery.node, delivery.gesture, replace=clears, by_keys=True)


async def _enter_text(node: Node, gesture: Gesture, *, replace: bool, by_keys: bool) -> Receipt:
    assert gesture.element
    tab, text = node.frame.tab, gesture.values[0]
    if gesture.element.tag == "input":  # it holds one line, and Chromium takes even an inserted break for Enter
        text = re.sub(r"[\r\n]+", " ", text.rstrip("\r\n"))
    ready = unless_blocked(await node.call("prepareText", text, replace, gesture.secret))
    way = ready["way"]
    if way == "malformed":
        await node.disarm()
        kind = gesture.element.type
        raise NotActionable(f"it takes a {kind} written like {_FORMATS.get(kind, 'its default')}", final=True)
    with suppress(PageGone, DialogOpened):
        if way == "type":
            if replace and not ready["empty"] and (not text or by_keys):
                await tab.race(tab.page.keyboard.press("Backspace"))
            if by_keys:
                await type_keys(tab, text)
            elif text:
                await tab.send("Input.insertText", {"text": text})
        await node.confirm(reads_back=True)
        return Receipt(serde.load(ControlState, state) if (state := await node.call("stateOf")) else None)
    return Receipt()


async def press(delivery: Delivery) -> None:
    tab, gesture = delivery.tab, delivery.gesture
    node = delivery.node if gesture.element else None
    if node:
        await node.prepare("keys")
        await _last_check(node, gesture)
    try:
        await tab.race(tab.page.keyboard.press(gesture.values[0]))
    except PageGone as gone:
        if "Unknown key" in str(gone.__cause__):
            message = f'"{gesture.values[0]}" is not a key.'
            raise RefrainError(Code.INVALID_INPUT, message, "Keys look like Enter, a or Control+a.") from None
    except DialogOpened:
        return
    if node:
        await node.confirm()


async def _last_check(node: Node, gesture: Gesture) -> None:
    try:
        await node.run_last_check(gesture)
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
