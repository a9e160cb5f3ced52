"""Sends a gesture to the application, through the handler of its verb.

A gesture is aimed at an element, at a point, or at the application as a whole, and each of these has a table of
handlers at the end of this file. To add a verb, write a handler and list it there.
"""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable

from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.verbs import Trait
from refrain.lexicon.text import fold, has_words
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.elements import heading_of, state_of
from refrain.surfaces.desktop.input.cells import go_to_cell, set_cell
from refrain.surfaces.desktop.input.controls import Controls, check_typable, field_in
from refrain.surfaces.desktop.input.devices import Devices
from refrain.surfaces.desktop.input.paragraphs import (
    add_to_paragraph,
    paragraph_with_caret,
    shape_of,
    type_at_caret,
    type_into_document,
    type_into_shape,
)
from refrain.surfaces.desktop.input.picker import ItemPicker
from refrain.surfaces.desktop.input.popup_lists import choose_from_popup
from refrain.surfaces.desktop.node import Point, State
from refrain.surfaces.desktop.query import DesktopQuery
from refrain.surfaces.desktop.settle import DesktopSettler
from refrain.surfaces.desktop.sheet.lookup import refuse_range
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt
from refrain.targeting.element import Element

_EXTRA_TIME = 0.5  # seconds that delivering may run past the step's deadline
_TIME_PER_KEY = 0.02  # seconds more for each character that `type` sends


class Dispatcher:
    """Holds the handlers. One that returns None has nothing to report but that its input was sent."""

    def __init__(self, app: App, query: DesktopQuery, settler: DesktopSettler, devices: Devices) -> None:
        self._app, self._query, self._settler, self._devices = app, query, settler, devices
        self._controls, self._picker = Controls(app, devices), ItemPicker(app, devices)

    async def deliver(self, gesture: Gesture) -> Receipt:
        """Raises NotActionable only if nothing was sent. After that, an error says that delivery is unknown."""
        entered = gesture.values if gesture.has(Trait.TYPES) else ()
        self._app.desktop.named_files.note_entered(entered)
        if data := self._app.desktop.private_data:
            data.note_entered(entered)
            if gesture.may_write:
                data.begin_write()
        devices = self._devices
        devices.sent, devices.last_check = False, gesture.last_check
        keys = len("".join(gesture.values)) if gesture.verb == "type" else 0
        try:
            async with self._app.time_limit(_EXTRA_TIME + _TIME_PER_KEY * keys, f"the end of `{gesture.verb}`"):
                return await self._run_handler(gesture) or Receipt()
        except NotActionable as blocked:
            if not devices.sent:
                raise
            message = f"The step was cut short: {blocked.reason}."
            hint = "Look at the application before you try it again."
            raise RefrainError(blocked.code, message, hint, delivered=Delivered.UNKNOWN) from None
        except RefrainError as error:
            if error.code is Code.TIMEOUT and not devices.sent:
                reason = error.message.removesuffix(".").replace("Time ran", "time ran")
                raise NotActionable(reason, final=True, code=Code.TIMEOUT) from None
            if devices.sent and error.delivered is Delivered.NO:
                error.delivered = Delivered.UNKNOWN
            raise
        finally:
            if devices.sent:
                self._settler.delivered()
                self._app.access.reset_rows()

    async def _run_handler(self, gesture: Gesture) -> Receipt | None:
        if gesture.element:
            widget = await self._usable(gesture.element, may_be_disabled=gesture.has(Trait.PASSIVE))
            return await ON_ELEMENT[gesture.verb](self, gesture, widget)
        await self._app.read_tree()
        if gesture.at:
            return await AT_POINT[gesture.verb](self, gesture, await self._devices.point_at(gesture.at[0]))
        return await ON_WINDOW[gesture.verb](self, gesture)

    async def _usable(self, element: Element, *, may_be_disabled: bool) -> Widget:
        """Returns the element's widget if a person could use it. An accessibility action would reach it regardless."""
        widget = await self._query.widget_of(element)
        refuse_range(widget, element)
        if self._app.latest.is_behind(widget) and (modal := self._app.latest.modal):
            raise NotActionable(f'the dialog "{heading_of(modal)}" is in front of it', covered=True)
        if State.DISABLED in widget.node.states and not may_be_disabled:
            raise NotActionable("it is disabled")
        return widget

    # Handlers for an element

    async def click(self, gesture: Gesture, widget: Widget) -> None:
        if widget.sheet and not widget.visible_box and gesture.button == "left" and not gesture.held_keys:
            await go_to_cell(self._app, self._devices, widget)
            return
        await self._controls.click(widget, gesture.button, gesture.held_keys)

    async def double_click(self, gesture: Gesture, widget: Widget) -> None:
        await self.double_click_at(gesture, await self._devices.point_on(widget))

    async def hover(self, gesture: Gesture, widget: Widget) -> None:
        await self.hover_at(gesture, await self._devices.point_on(widget))

    async def check(self, gesture: Gesture, widget: Widget) -> Receipt:
        return await self._controls.set_checked(widget, True)

    async def uncheck(self, gesture: Gesture, widget: Widget) -> Receipt:
        return await self._controls.set_checked(widget, False)

    async def expand(self, gesture: Gesture, widget: Widget) -> Receipt:
        return await self._controls.expand(widget)

    async def select(self, gesture: Gesture, widget: Widget) -> Receipt:
        if State.TABULAR in widget.node.states and len(gesture.values) == 1:
            return await choose_from_popup(self._app, self._devices, self._picker, widget, gesture.values[0])
        return await self._picker.select(widget, gesture.values)

    async def fill(self, gesture: Gesture, widget: Widget) -> Receipt | None:
        if widget.sheet:
            return await self._set_cell(gesture, widget)
        if State.PAGED in widget.node.states or shape_of(widget):
            return await self.type(gesture, widget)
        self._query.note_entered(field_in(widget), gesture.values[0])
        await self._controls.fill(widget, gesture.values[0])
        return None

    async def type(self, gesture: Gesture, widget: Widget) -> Receipt | None:
        if widget.sheet:
            return await self._set_cell(gesture, widget)
        if shape := shape_of(widget):
            text, clear = gesture.values[0], _clears_first(gesture)
            held = await type_into_shape(self._app, self._devices, shape, text, clear=clear)
            own = held if widget is shape else "".join(held.split("\n")[widget.node.index :][:1])  # of one paragraph
            return Receipt(spelled=own)
        if State.PAGED in widget.node.states:
            await type_into_document(self._app, self._devices, widget, gesture.values[0], clear=_clears_first(gesture))
            return None
        if State.PARAGRAPH in field_in(widget).node.states:
            return await self._type_into_paragraph(gesture, widget)
        self._query.note_entered(field_in(widget), gesture.values[0])
        await self._controls.type(widget, gesture.values[0], clear=_clears_first(gesture))
        return None

    async def _type_into_paragraph(self, gesture: Gesture, widget: Widget) -> Receipt | None:
        """The widget is a paragraph, or a cell that has some."""
        if _clears_first(gesture):
            return await self.fill(gesture, widget)
        await add_to_paragraph(self._app, self._devices, field_in(widget), gesture.values[0])
        return Receipt(spelled=state_of(widget).value + gesture.values[0])

    async def _set_cell(self, gesture: Gesture, widget: Widget) -> Receipt:
        is_formula = gesture.options.get("formula") == "true"
        return await set_cell(self._app, self._devices, widget, gesture.values[0], is_formula=is_formula)

    async def press(self, gesture: Gesture, widget: Widget | None = None) -> None:
        await self._controls.press(widget, gesture.values[0])

    async def scroll(self, gesture: Gesture, widget: Widget) -> None:
        if gesture.options.get("direction"):
            await self._devices.scroll(widget, None, *_direction_and_pixels(gesture))
        else:
            await self._devices.reveal(widget)

    async def drag(self, gesture: Gesture, widget: Widget) -> None:
        onto = await self._usable(gesture.partner, may_be_disabled=True) if gesture.partner else None
        start = await self._devices.point_on(widget)
        if onto and not (onto := await self._devices.refresh(onto)).visible_box:
            raise NotActionable("it and where it is to go do not show at the same time", final=True)
        await self._devices.drag(start, onto.visible_box.centre if onto else _end_of_drag(gesture, start))

    # Handlers for a point

    async def click_at(self, gesture: Gesture, point: Point) -> None:
        await self._devices.click(point, button=gesture.button, held_keys=gesture.held_keys)

    async def double_click_at(self, gesture: Gesture, point: Point) -> None:
        await self._devices.click(point, 2)

    async def hover_at(self, gesture: Gesture, point: Point) -> None:
        await self._devices.hover(point)

    async def scroll_at(self, gesture: Gesture, point: Point | None = None) -> None:
        await self._devices.scroll(None, point, *_direction_and_pixels(gesture))

    async def drag_at(self, gesture: Gesture, point: Point) -> None:
        end = await self._devices.point_at(gesture.at[1]) if gesture.at[1:] else _end_of_drag(gesture, point)
        await self._devices.drag(point, end)

    async def type_at(self, gesture: Gesture, point: Point) -> None:
        check_typable(gesture.values[0], lines=False)
        await self._focus_by_click(point)
        await self.type_into_focus(gesture)

    async def press_at(self, gesture: Gesture, point: Point) -> None:
        await self._focus_by_click(point)
        await self.press(gesture)

    async def _focus_by_click(self, point: Point) -> None:
        window = await self._devices.activate(None)
        await self._devices.click(point)
        await self._app.screen.drain(window)

    # Handlers for the application as a whole

    async def open(self, gesture: Gesture) -> None:
        """Sends nothing. The application has started already, and the step only checks its first window."""

    async def type_into_focus(self, gesture: Gesture) -> Receipt | None:
        if (focus := self._app.latest.focus) and focus.sheet and not gesture.at:
            return await self._set_cell(gesture, focus)
        in_paragraph = not gesture.at and await paragraph_with_caret(self._app) is not None
        check_typable(gesture.values[0], lines=in_paragraph)
        screen, window = self._app.screen, await self._devices.activate(None)
        await self._devices.commit()
        if _clears_first(gesture):
            await screen.select_all(window)
            await screen.press(window, "Backspace")
        text = gesture.values[0]
        await (type_at_caret(self._app, window, text) if in_paragraph else screen.type(window, text))
        return None

    async def menu(self, gesture: Gesture) -> None:
        await self._picker.menu(gesture.values[0])

    async def clipboard(self, gesture: Gesture) -> Receipt | None:
        if not gesture.values:
            return Receipt(value=await self._app.screen.clipboard())
        await self._devices.commit()
        await self._app.screen.set_clipboard(gesture.values[0])
        return None

    async def switch_window(self, gesture: Gesture) -> None:
        await self._devices.activate(self._find_window(gesture.values[0]))
        self._devices.sent = True

    def _find_window(self, wanted: str) -> Widget:
        """Finds a window by its id, its title, or whole words of its title."""
        tree = self._app.latest
        numbers, tops = self._settler.numbers(tree), tree.windows
        by_id = [top for top in tops if top.window and str(numbers.get(top.window.id)) == wanted]
        by_title = [top for top in tops if fold(wanted) in (fold(top.node.name), fold(heading_of(top)))]
        by_part = [top for top in tops if not wanted.isdecimal() and has_words(top.node.name, wanted)]
        found = by_id or by_title or by_part
        if len(found) > 1:
            raise NotActionable(f'{len(found)} windows fit "{wanted}"', final=True, code=Code.AMBIGUOUS_TARGET)
        if not found:
            raise NotActionable(f'there is no window "{wanted}"', code=Code.NOT_FOUND)
        if tree.is_behind(found[0]):
            raise NotActionable("a dialog is in front of it", covered=True)
        return found[0]


ON_ELEMENT: dict[str, Callable[[Dispatcher, Gesture, Widget], Awaitable[Receipt | None]]] = {
    "click": Dispatcher.click,
    "dblclick": Dispatcher.double_click,
    "hover": Dispatcher.hover,
    "check": Dispatcher.check,
    "uncheck": Dispatcher.uncheck,
    "expand": Dispatcher.expand,
    "select": Dispatcher.select,
    "fill": Dispatcher.fill,
    "type": Dispatcher.type,
    "press": Dispatcher.press,
    "scroll": Dispatcher.scroll,
    "drag": Dispatcher.drag,
}
AT_POINT: dict[str, Callable[[Dispatcher, Gesture, Point], Awaitable[Receipt | None]]] = {
    "click": Dispatcher.click_at,
    "dblclick": Dispatcher.double_click_at,
    "hover": Dispatcher.hover_at,
    "fill": Dispatcher.type_at,
    "type": Dispatcher.type_at,
    "press": Dispatcher.press_at,
    "scroll": Dispatcher.scroll_at,
    "drag": Dispatcher.drag_at,
}
ON_WINDOW: dict[str, Callable[[Dispatcher, Gesture], Awaitable[Receipt | None]]] = {
    "open": Dispatcher.open,
    "type": Dispatcher.type_into_focus,
    "press": Dispatcher.press,
    "scroll": Dispatcher.scroll_at,
    "menu": Dispatcher.menu,
    "clipboard": Dispatcher.clipboard,
    "window": Dispatcher.switch_window,
}


def check_supported(gesture: Gesture) -> None:
    if gesture.element:
        is_supported, how = gesture.verb in ON_ELEMENT, "with a target"
    elif gesture.at:
        is_supported, how = gesture.verb in AT_POINT, "at a point"
    else:
        is_supported, how = gesture.verb in ON_WINDOW, "without a target"
    if not is_supported:
        reason = f"a desktop application has no `{gesture.verb}` {how}"
        raise NotActionable(reason, final=True, code=Code.INVALID_INPUT)


def _clears_first(gesture: Gesture) -> bool:
    return gesture.verb == "fill" or gesture.options.get("clear") == "true"


def _direction_and_pixels(gesture: Gesture) -> tuple[str, int]:
    return gesture.options.get("direction") or "down", int(gesture.options.get("pixels") or 0)


def _end_of_drag(gesture: Gesture, start: Point) -> Point:
    offset = re.fullmatch(r"\s*([-+]?\d+)\s*,\s*([-+]?\d+)\s*", gesture.options.get("by", ""))
    if not offset:
        reason = "say where to: a second target, or a distance like 40,-10"
        raise NotActionable(reason, final=True, code=Code.INVALID_INPUT)
    return start[0] + int(offset[1]), start[1] + int(offset[2])
