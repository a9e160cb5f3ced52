"""Sets checkboxes, radio buttons and native selects."""

from __future__ import annotations

from contextlib import suppress

from refrain import serde
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.protocol import NotActionable, Receipt
from refrain.surfaces.web.input import pointer
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.node import unless_blocked
from refrain.surfaces.web.tab import DialogOpened, PageGone


async def check(delivery: Delivery) -> Receipt:
    return await _set_checked(delivery, wanted=True)


async def uncheck(delivery: Delivery) -> Receipt:
    return await _set_checked(delivery, wanted=False)


async def select(delivery: Delivery) -> Receipt:
    node = delivery.node
    await node.prepare("script")
    await node.run_last_check(delivery.gesture)
    with suppress(PageGone, DialogOpened):
        by_value = delivery.gesture.options.get("match") == "value"
        chosen = unless_blocked(await node.call("choose", delivery.gesture.values, by_value))["chosen"]
        return Receipt(ControlState(chosen=tuple(chosen)))
    return Receipt()


async def _set_checked(delivery: Delivery, *, wanted: bool) -> Receipt:
    assert delivery.gesture.element
    state = await delivery.node.call("stateOf")
    if not state:
        raise PageGone
    if state["checked"] is None:
        raise NotActionable("it is not something that can be checked; use `click`", final=True)
    if state["checked"] == wanted and not state["mixed"]:
        return Receipt(serde.load(ControlState, state), needless=True)
    if not wanted and delivery.gesture.element.role == "radio":
        raise NotActionable("a radio button is cleared by checking another", final=True)
    await pointer.click(delivery)
    return Receipt()
