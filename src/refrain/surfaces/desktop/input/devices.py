"""Sends real pointer and keyboard input, and only once it is sure to reach the right window."""

from __future__ import annotations

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import asynccontextmanager, suppress

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.node import TABLES, Point, Rect, State, Window
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.protocol import NotActionable

_DOUBLE_CLICK = 0.55  # seconds within which a second click on one spot would be taken for a double one
# Seconds, as a person takes. What the first click set off, such as a preview, might otherwise come after the second.
_BETWEEN_CLICKS = 0.12
_NOTCH = 50  # pixels, roughly, that a notch of the wheel scrolls
_DRAG_STEPS = 12
_MAX_HOLD = 2.0  # seconds for which a button or modifiers stay down, if the application is slow to take a click
_OWN_CLICKS = TABLES | {"listbox", "combobox", "spinbutton"}  # these take the press for the buttons that they show
_DIRECTIONS = {"up": (0, -1), "top": (0, -1), "down": (0, 1), "bottom": (0, 1), "left": (-1, 0), "right": (1, 0)}


class Devices:
    def __init__(self, app: App) -> None:
        self._app, self._screen = app, app.screen
        # When and where the last click was, in a popup (True) and outside (False). A widget does not see a click in
        # its context menu, so to it the clicks before and after that one follow each other.
        self._last_clicks: dict[bool, tuple[float, Point]] = {}
        self.sent = False  # something of the current gesture has gone to the application
        self.last_check: Callable[[], Awaitable[None]] | None = None

    async def commit(self) -> None:
        """Runs the gesture's last check and marks it as sent. Call it just before input that cannot be called off."""
        check, self.last_check = self.last_check, None
        if check:
            await check()
        self.sent = True

    async def refresh(self, widget: Widget) -> Widget:
        """Reads the tree again, and returns the widget as it is there. Raises if it is gone or renamed."""
        now = (await self._app.read_tree()).by_key.get(widget.node.key)
        if not now or (now.node.role, now.node.label) != (widget.node.role, widget.node.label):
            raise NotActionable("it went away")
        return now

    async def activate(self, top: Widget | None) -> Window:
        """Gives the keyboard to this window, or with None to the front one."""
        tree = self._app.latest
        top = tree.front if top is None or (top.window and top.window.popup) else top
        if not (top and top.window):
            raise NotActionable("the application shows no window")
        # An open menu holds the keyboard already, and would close if its window were activated.
        if not (tree.menu_is_open and top.window.active) and not await self._screen.activate(top.window):
            raise NotActionable("its window does not take the keyboard")
        return top.window

    async def focus(self, widget: Widget) -> Window:
        window = await self.activate(widget.top)
        await self._screen.drain(window)
        if await self._has_focus(widget):
            return window
        if not await self._app.access.perform(widget.node, "focus"):
            if State.EDITABLE not in widget.node.states and widget.node.role not in ("cell", "option", "treeitem"):
                raise NotActionable("it does not take the focus", final=True)
            await self.click(await self.point_on(widget), commits=False)
        for _ in range(25):
            await self._screen.drain(window)
            if await self._has_focus(widget):
                return window
            await asyncio.sleep(0.02)
        raise NotActionable("it does not take the focus")

    async def reveal(self, widget: Widget) -> Widget:
        """Scrolls a widget into view, by an accessibility action or else by the wheel."""
        if _is_in_view(widget):
            return widget
        access, row = self._app.access, widget.within({"row"})
        if await access.perform(widget.node, "reveal") or (row and await access.perform(row.node, "reveal")):
            for _ in range(10):
                await asyncio.sleep(0.03)
                if _is_in_view(widget := await self.refresh(widget)):
                    return await self._at_rest(widget)
        while not _is_in_view(widget) and widget.node.box and (view := _scroll_view_of(widget)):
            was, gap = widget.node.box, widget.node.box.centre[1] - view.visible_box.centre[1]
            await self._screen.move(await self._uncover(_wheel_point(view), view))
            await self._screen.wheel(0, (1 if gap > 0 else -1) * max(1, abs(gap) // (2 * _NOTCH)))
            await asyncio.sleep(0.05)
            widget = await self._at_rest(widget)
            if abs(widget.node.box.centre[1] - view.visible_box.centre[1]) >= abs(gap) or widget.node.box == was:
                break
        if not widget.visible_box:
            raise NotActionable("it cannot be scrolled into view")
        return widget

    async def point_on(self, widget: Widget) -> Point:
        """Returns the point at which to click a widget, after scrolling to it and raising its window."""
        widget = await self.reveal(widget)
        box = widget.visible_box
        # GTK's tab and a tree's item hold what they open, but are pressed at their label.
        point = (box.x + min(box.width // 2, 60), box.centre[1]) if widget.node.role == "row" else box.centre
        return await self._uncover(point, widget)

    async def point_at(self, at: tuple[float, float]) -> Point:
        """Turns a point of a screenshot into a point of the screen."""
        tree = self._app.latest
        frame = tree.frame
        if not frame:
            raise NotActionable("the application shows no window")
        point = (frame.x + round(at[0]), frame.y + round(at[1]))
        if point not in frame:
            reason = f"{at[0]:g},{at[1]:g} is outside the window, which is {frame.width} by {frame.height}"
            raise NotActionable(reason, final=True, code=Code.INVALID_INPUT)
        on_a_popup = any(point in popup.box for popup in tree.popups)
        return await self._uncover(point, None if on_a_popup else tree.front)

    async def hover(self, point: Point) -> None:
        await self.commit()
        await self._screen.move(point)

    async def click(
        self, point: Point, times: int = 1, *, button: str = "left", held_keys: Sequence[str] = (), commits: bool = True
    ) -> None:
        for when, where in self._last_clicks.values():
            if max(abs(where[0] - point[0]), abs(where[1] - point[1])) < 8:
                await asyncio.sleep(max(0, when + _DOUBLE_CLICK - time.monotonic()))
        window = await self._screen.window_at(point)
        if not (window and self._app.program.owns(window.pid)):
            raise NotActionable("another application's window covers it", covered=True)
        if window.popup:  # a menu takes a click only once the pointer has moved inside it
            await self._screen.move((point[0] - 1, point[1]))
        await self._screen.move(point)
        if commits:
            await self.commit()
        async with self._holding(held_keys, window):
            if times == 2:
                await self._screen.double_click(_BETWEEN_CLICKS)
            elif not {"Alt", "Meta"} & set(held_keys):
                await self._press_and_release(button, window, point)
            elif not await self._screen.modified_click(window, button):
                message = f"The window manager took the click with {'+'.join(held_keys)}, so the application got none."
                raise RefrainError(Code.NOT_ACTIONABLE, message, "Change its mouse bindings, or add --virtual.")
        self._last_clicks[window.popup] = time.monotonic(), point

    async def drag(self, start: Point, end: Point) -> None:
        window = await self._screen.window_at(end)
        if not (window and self._app.program.owns(window.pid)):
            raise NotActionable("it would be dropped outside the application", final=True)
        await self._screen.move(start)
        await self.commit()
        await self._screen.button("left", True)
        try:
            for step in range(1, _DRAG_STEPS + 1):
                await asyncio.sleep(0.015)
                x, y = (a + (b - a) * step // _DRAG_STEPS for a, b in zip(start, end, strict=True))
                await self._screen.move((x, y))
            await self._screen.drain(window)
            await asyncio.sleep(0.05)  # the source and the target of a drop first agree on it
        finally:
            await asyncio.shield(self._screen.button("left", False))

    async def scroll(self, widget: Widget | None, at: Point | None, direction: str, pixels: int) -> None:
        if direction not in _DIRECTIONS:
            reason = f'"{direction}" is not one of {", ".join(_DIRECTIONS)}'
            raise NotActionable(reason, final=True, code=Code.INVALID_INPUT)
        if not (front := widget.top if widget else self._app.latest.front) or not front.window:
            raise NotActionable("the application shows no window")
        views = [each for each in (widget or front).walk() if _scrolls(each)]
        view = max(views, key=lambda each: each.visible_box.area, default=None) or (widget and _scroll_view_of(widget))
        view = view or widget or front
        await self._screen.move(at or await self._uncover(_wheel_point(view), view))
        await self.commit()
        across, down = _DIRECTIONS[direction]
        if direction not in ("top", "bottom"):
            notches = max(
                1, round((pixels or 0.8 * (view.visible_box.width if across else view.visible_box.height)) / _NOTCH)
            )
            return await self._screen.wheel(across * notches, down * notches)
        last = None
        while (now := (await self._screen.picture(view.visible_box)).tobytes()) != last:
            last = now
            await self._screen.wheel(0, down * 100)
            await self._screen.drain(front.window)
            await asyncio.sleep(0.08)
        return None

    async def _press_and_release(self, button: str, window: Window, point: Point) -> None:
        """In Swing the release waits until the press has been handled.

        The press asks for the focus. If the release were already in the queue, a button would act before the field that
        had the focus has handed its text over.
        """
        top = next((each for each in self._app.latest.windows if each.window and each.window.id == window.id), None)
        if not (button == "left" and top and queues_focus(top)):
            return await self._screen.button(button, True, False)
        try:
            await self._screen.button(button, True)
            await self._screen.drain(window)
            with suppress(TimeoutError):
                await asyncio.wait_for(self._await_press(top, point), _MAX_HOLD)
        finally:
            await asyncio.shield(self._screen.button(button, False))

    async def _await_press(self, top: Widget, point: Point) -> None:
        """A button tells that it is down. Elsewhere any answer will do, as it comes through the same queue."""
        buttons = (each for each in top.walk() if each.node.role in ("button", "checkbox", "radio"))
        under = next((each for each in buttons if point in each.visible_box and not each.within(_OWN_CLICKS)), None)
        if not under or self._app.latest.menu_is_open:
            await self._app.access.read(top.node)
            return
        while (now := await self._app.access.read(under.node)) and not now.states & {State.PRESSED, State.DISABLED}:
            await asyncio.sleep(0.01)

    @asynccontextmanager
    async def _holding(self, keys: Sequence[str], window: Window) -> AsyncIterator[None]:
        """Holds modifiers down meanwhile, and releases them even after an error or a time-out."""
        if not keys:
            yield
            return
        try:
            await self._screen.set_modifiers(keys, down=True)
            yield
            # A window manager may hold the click back, and an application may ask for the keys as it handles it.
            with suppress(TimeoutError):
                await asyncio.wait_for(self._screen.drain(window), _MAX_HOLD)
        finally:
            await asyncio.shield(self._screen.set_modifiers(keys, down=False))

    async def _uncover(self, point: Point, widget: Widget | None) -> Point:
        """Makes sure that a click at the point reaches the widget, raising its window if need be.

        With no widget, any window or popup of the application will do.
        """
        wanted = widget.top.window if widget and not widget.in_popup and not widget.within({"combobox"}) else None
        for may_raise in (wanted is not None and not self._app.latest.menu_is_open, False):
            window = await self._screen.window_at(point)
            if window and (window.id == wanted.id if wanted else self._app.program.owns(window.pid)):
                return point
            if wanted and may_raise:
                await self._screen.activate(wanted)
        raise NotActionable("another window covers it" if window else "it is off the screen", covered=bool(window))

    async def _has_focus(self, widget: Widget) -> bool:
        return any(State.FOCUSED in each.node.states for each in (await self.refresh(widget)).walk())

    async def _at_rest(self, widget: Widget) -> Widget:
        """Waits until a widget has stopped moving, since scrolling may be animated."""
        while (now := await self.refresh(widget)).node.box != widget.node.box:
            widget = now
            await asyncio.sleep(0.03)
        return now


def queues_focus(widget: Widget) -> bool:
    return State.QUEUES_FOCUS in widget.top.node.states


def _is_in_view(widget: Widget) -> bool:
    return bool(widget.visible_box) and widget.visible_box.height >= min(widget.node.box.height, 16)


def _scrolls(widget: Widget) -> bool:
    return bool(widget.visible_box) and (
        State.SCROLLS in widget.node.states or widget.node.role in TABLES | {"listbox"}
    )


def _scroll_view_of(widget: Widget) -> Widget | None:
    return next(filter(_scrolls, widget.ancestors()), None)


def _wheel_point(view: Widget) -> Point:
    """Returns where to turn the wheel: at the view's edge if it holds a control whose value the wheel would change."""
    box: Rect = view.visible_box
    turnable = [each for each in view.walk() if each.node.role in ("combobox", "spinbutton", "slider", "tablist")]
    left = box.x + 2
    if State.CUT_OFF in view.node.states and turnable and all(each.node.box.x > left for each in turnable):
        return left, box.centre[1]  # over GTK 3's floating scroll bar, all but one notch may be lost
    return (box.right - 4, box.centre[1]) if turnable else box.centre
