"""The handler of each verb, by what the gesture is aimed at: an element, a point of the window, or the tab.

A handler raises NotActionable only if nothing was delivered. It may let PageGone and DialogOpened through only before
it has sent anything; afterwards they mean that the input worked.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping

from refrain.errors import Code
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt
from refrain.surfaces.web.input import controls, downloads, keyboard, navigation, page, pointer, points, uploads
from refrain.surfaces.web.input.delivery import Delivery

Handler = Callable[[Delivery], Awaitable[Receipt | None]]

ON_ELEMENT: Mapping[str, Handler] = {
    "click": pointer.click,
    "dblclick": pointer.double_click,
    "hover": pointer.hover,
    "drag": pointer.drag,
    "check": controls.check,
    "uncheck": controls.uncheck,
    "select": controls.select,
    "scroll": page.scroll,
    "fill": keyboard.fill,
    "type": keyboard.type_text,
    "press": keyboard.press,
    "upload": uploads.upload,
    "download": downloads.download,
}
AT_POINT: Mapping[str, Handler] = {
    "click": points.click,
    "dblclick": points.double_click,
    "hover": points.hover,
    "drag": points.drag,
    "fill": points.fill,
}
ON_TAB: Mapping[str, Handler] = {
    "open": navigation.go_to,
    "goto": navigation.go_to,
    "back": navigation.back,
    "forward": navigation.forward,
    "reload": navigation.reload,
    "tab": navigation.switch_tab,
    "press": keyboard.press,
    "scroll": page.scroll,
    "dialog": page.answer_dialog,
    "eval": page.evaluate,
    "clipboard": page.use_clipboard,
}


def handler_for(gesture: Gesture) -> Handler:
    """Raises NotActionable for a verb that has no handler, so that it cannot pass for done."""
    if gesture.element:
        handlers, where = ON_ELEMENT, "on an element"
    elif gesture.at:
        handlers, where = AT_POINT, "at a point"
    else:
        handlers, where = ON_TAB, "without a target"
    if gesture.verb not in handlers:
        raise NotActionable(f"the browser has no `{gesture.verb}` {where}", final=True, code=Code.INVALID_INPUT)
    return handlers[gesture.verb]
