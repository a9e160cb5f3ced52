"""Types text and presses keys, with events that pages take for a person's."""

from __future__ import annotations

import re
from contextlib import suppress
from typing import TYPE_CHECKING

from refrain import serde
from refrain.errors import Code, RefrainError
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt
from refrain.surfaces.web.input import editor
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.input.mouse import Mouse
from refrain.surfaces.web.input.platform import presses_of
from refrain.surfaces.web.node import Node, unless_blocked
from refrain.surfaces.web.tab import DialogOpened, PageGone, Tab

if TYPE_CHECKING:
    from cdp_use.cdp.input.commands import DispatchKeyEventParameters

_LIKE_A_DATE = re.compile(r"\d{1,4}([-/.年]\d\d?[-/.月]\d|:\d\d).{0,30}")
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
        if _LIKE_A_DATE.fullmatch(text) and not gesture.secret:
            await _rest_pointer_on(node, gesture)
    ready = unless_blocked(await node.call("prepareText", text, replace, gesture.secret))
    way = ready["way"]
    if way in ("code", "rich"):
        return await _enter_in_editor(node, text, replace=replace, by_keys=by_keys, is_code=way == "code")
    if way == "malformed":
        await node.disarm()
        kind = gesture.element.type
        raise NotActionable(f"it takes a {kind} written like {_FORMATS.get(kind, 'its default')}", final=True)
    with suppress(PageGone, DialogOpened):
        if way == "type" and text and not by_keys:
            async with node.frame.sending(
                tab.send("Input.insertText", {"text": text}), "beforeinput", calm=gesture.calm
            ):
                await node.confirm(reads_back=True)
        else:
            if way == "type" and replace and not ready["empty"]:
                await tab.race(tab.page.keyboard.press("Backspace"))
            if way == "type":
                await type_keys(tab, text)
            await node.confirm(reads_back=True)
        return Receipt(serde.load(ControlState, state) if (state := await node.call("stateOf")) else None)
    return Receipt()


async def _rest_pointer_on(node: Node, gesture: Gesture) -> None:
    """A calendar that opens under the pointer shows the day there in the field, in place of what was typed."""
    with suppress(NotActionable):
        mouse = Mouse(node.frame.tab, await node.point("hover"), gesture)
        await mouse.send([mouse.move()])


async def _enter_in_editor(node: Node, text: str, *, replace: bool, by_keys: bool, is_code: bool) -> Receipt:
    with suppress(PageGone, DialogOpened):
        if replace:
            state = await editor.replace_text(node, "" if by_keys else text, is_code=is_code)
        if by_keys:
            await node.call("selectInEditor", False)
            await type_keys(node.frame.tab, text)
            state = await editor.read(node)
        await node.confirm()
        return Receipt(state)
    return Receipt()


async def press(delivery: Delivery) -> None:
    tab, gesture = delivery.tab, delivery.gesture
    node = delivery.node if gesture.element else None
    chords = await presses_of(gesture, tab)
    if node:
        await node.prepare("keys")
    if gesture.last_check:
        node = await _last_check(delivery, node)
    try:
        for chord in chords:
            await tab.race(tab.page.keyboard.press(chord))
    except PageGone as gone:
        if "Unknown key" in str(gone.__cause__):
            message = f'"{gesture.values[0]}" is not a key.'
            raise RefrainError(Code.INVALID_INPUT, message, "Keys look like Enter, a or Control+a.") from None
    except DialogOpened:
        return
    if node and await node.confirm():  # the key has changed a field, and its form waits to be submitted
        await node.run_last_check(gesture)
        with suppress(PageGone, DialogOpened):
            await node.frame.call("resumeSubmit")


async def _last_check(delivery: Delivery, node: Node | None) -> Node | None:
    """Gives the node whose frame is to be asked afterwards. For Enter with no target, that is where the focus is."""
    checked = node or Node(delivery.tabs.top_frame, "")
    try:
        await checked.run_last_check(delivery.gesture)
    except RefrainError:
        await checked.disarm()
        raise
    if not delivery.gesture.values[0].endswith("Enter"):
        return node
    for frame in [node.frame] if node else checked.frame.subtree():
        with suppress(PageGone):
            if await frame.call("holdSubmit"):
                return node or Node(frame, "")
    return node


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
