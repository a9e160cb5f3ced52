"""Scrolls a page, answers its dialogs, uses its clipboard, and runs scripts in it."""

from __future__ import annotations

from contextlib import suppress

from playwright.async_api import Error

from refrain.errors import Code, Delivered, RefrainError
from refrain.surfaces.protocol import NotActionable, Receipt
from refrain.surfaces.web.input.delivery import Delivery
from refrain.surfaces.web.input.downloads import saving
from refrain.surfaces.web.launch import first_line
from refrain.surfaces.web.tab import DialogOpened, PageGone


async def scroll(delivery: Delivery) -> None:
    options = delivery.gesture.options
    direction, pixels = options.get("direction", ""), int(options.get("pixels", 0))
    if delivery.gesture.element:
        await delivery.node.call("scrollAs", direction, pixels)
    else:
        await delivery.tabs.top_frame.enter_and_call("scrollAs", (None, direction, pixels))


async def answer_dialog(delivery: Delivery) -> Receipt | None:
    if path := delivery.gesture.options.get("save"):
        return await saving(delivery, path, _answer)
    await _answer(delivery)
    return None


async def _answer(delivery: Delivery) -> None:
    tab, gesture = delivery.tab, delivery.gesture
    if not (dialog := tab.dialog):
        raise NotActionable("no dialog is open", code=Code.NOT_FOUND)
    tab.dialog_answered()
    with suppress(PageGone, DialogOpened):
        if gesture.options["answer"] == "accept":
            await tab.race(dialog.accept(gesture.values[0] if gesture.values else dialog.default_value))
        else:
            await tab.race(dialog.dismiss())
        await tab.release_keys()
        for frame in delivery.tabs.top_frame.subtree():  # the input that opened it left its guard armed
            await frame.call("disarm")


async def use_clipboard(delivery: Delivery) -> Receipt:
    gesture = delivery.gesture
    if not gesture.values:
        return Receipt(value=delivery.clipboard.read())
    if gesture.secret:  # the fence could not see on which site it is pasted
        raise NotActionable("a secret is never put on it; use `fill`", final=True, code=Code.INVALID_INPUT)
    delivery.clipboard.write(gesture.values[0])
    return Receipt()


async def evaluate(delivery: Delivery) -> Receipt:
    tab = delivery.tab
    try:
        return Receipt(value=await tab.race(tab.page.evaluate(delivery.gesture.values[0])))
    except DialogOpened:
        return Receipt()
    except PageGone as gone:
        if not isinstance(gone.__cause__, Error) or "context was destroyed" in gone.__cause__.message:
            return Receipt()
        message = f"The script failed: {first_line(gone.__cause__)}"
        raise RefrainError(Code.EXPECTATION_FAILED, message, "Mend the script.", delivered=Delivered.YES) from None
