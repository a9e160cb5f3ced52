"""A desktop application as a Surface."""

from __future__ import annotations

import asyncio
import re
import time
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, AsyncExitStack, asynccontextmanager, nullcontext, suppress

from refrain.errors import Code, Delivered, RefrainError
from refrain.lexicon.text import fold
from refrain.surfaces.desktop.app import App
from refrain.surfaces.desktop.backend import Desktop, VncViewer
from refrain.surfaces.desktop.capture.watcher import DesktopWatcher
from refrain.surfaces.desktop.elements import heading_of, is_dialog
from refrain.surfaces.desktop.input.controls import Controls, check_typable, field_in
from refrain.surfaces.desktop.input.devices import Devices
from refrain.surfaces.desktop.input.picker import ItemPicker
from refrain.surfaces.desktop.launch import AppLaunch, running
from refrain.surfaces.desktop.node import Point
from refrain.surfaces.desktop.query import DesktopQuery
from refrain.surfaces.desktop.settle import DesktopSettler
from refrain.surfaces.desktop.tree import Widget
from refrain.surfaces.observation import Dialog, Observation, Request
from refrain.surfaces.protocol import Gesture, NotActionable, Receipt
from refrain.targeting.element import Element
from refrain.vault import Vault

_PER_KEY = 0.02  # seconds more for each character that is typed


class DesktopSurface(DesktopQuery):
    def __init__(self, desktop: Desktop, vault: Vault, stack: AsyncExitStack) -> None:
        app = App(desktop)
        super().__init__(app, vault)
        self._stack, self._settler, self._devices = stack, DesktopSettler(app), Devices(app)
        self._controls, self._picker = Controls(app, self._devices), ItemPicker(app, self._devices)
        self._in_step = False

    @classmethod
    async def start(cls, launch: AppLaunch) -> DesktopSurface:
        """Returns once the application shows a window and is at rest."""
        async with AsyncExitStack() as stack:
            surface = cls(await stack.enter_async_context(running(launch)), launch.vault, AsyncExitStack())
            await surface._app.await_window(launch.timeout)
            surface._settler.delivered()
            await surface.settle(surface._app.deadline)
            surface._settler.begin(surface._app.latest)
            surface._stack = stack.pop_all()
            return surface

    @property
    def dialog(self) -> Dialog | None:
        """Never one: an application's dialog is a window, with controls like any other."""
        return None

    @property
    def url(self) -> str:
        return self._app.url

    @property
    def exited(self) -> bool:
        return self._app.exited

    @property
    def viewer(self) -> VncViewer | None:
        return self._app.desktop.viewer

    @property
    def variables(self) -> dict[str, str]:
        """The environment that leads another program to a virtual desktop."""
        return dict(self._app.desktop.variables)

    async def window_list(self) -> list[dict[str, object]]:
        """The frontmost first. A dialog has no id, as it is in reach whichever window is current."""
        tree = await self._app.read_tree()
        numbers = self._settler.numbers(tree)
        return [
            {
                "id": numbers.get(top.window.id),
                "title": top.node.name,
                "dialog": is_dialog(tree, top),
                "current": top is tree.main,
                "pid": top.window.pid,
            }
            for top in tree.windows
            if top.window
        ]

    def watching(self) -> AbstractAsyncContextManager[DesktopWatcher]:
        """Meanwhile, what a person does to the application is seen. What `deliver` does is not."""
        return DesktopWatcher.watching(self._app.desktop)

    async def listing(self) -> dict[str, object]:
        return {"windows": await self.window_list()}

    def unwatched(self) -> AbstractAsyncContextManager[None]:
        """Our own input is marked as such, so there is nothing to leave out."""
        return nullcontext()

    async def await_exit(self, deadline: float) -> bool:
        """Whether it has exited cleanly by then. Raises if it crashes."""
        while not self._app.program.exit_info() and time.monotonic() < deadline:
            await self.pause()
        self._app.check_alive()
        return self.exited

    def set_deadline(self, deadline: float) -> None:
        self._app.deadline = deadline
        self._app.check_alive()
        if self.exited and not self._in_step:
            raise RefrainError(Code.NOT_ACTIONABLE, f"{self._app.program.name} has exited.", "Open it again.")

    async def busy(self, *, scripts_only: bool = False) -> bool:
        return not scripts_only and self._settler.busy()

    async def pause(self) -> None:
        await asyncio.sleep(0.03)

    async def begin(self) -> None:
        self._in_step, self._before = True, await self._app.recent()
        self._settler.begin(self._before)

    async def settle(self, deadline: float, *, calm: float = 0, linger: float = 1) -> Observation:
        """An application's timers cannot be seen, so there is none to `linger` for."""
        return await self._settler.settle(deadline, calm)

    def observation(self) -> Observation:
        return self._settler.observation()

    def claim(self) -> tuple[Request, ...]:
        self._in_step = False
        return ()

    @asynccontextmanager
    async def writes_blocked(self) -> AsyncIterator[None]:
        """Blocks nothing. `gather_openers` offers nothing to try for that reason."""
        yield

    async def screen(self, lets_through: Callable[[Request], bool] | None) -> None:
        """An application's requests cannot be seen, so there are none to ask about."""

    async def box_of(self, element: Element) -> tuple[float, ...]:
        with suppress(NotActionable):
            async with self._app.time_limit():
                widget = await self._devices.reveal(await self._widget_of(element))
            return self._app.latest.in_frame(widget)
        return ()

    async def close(self) -> None:
        """Ends what was started. An application that was attached to stays."""
        await self._stack.aclose()

    async def deliver(self, gesture: Gesture) -> Receipt:
        devices = self._devices
        devices.sent, devices.last_check = False, gesture.last_check
        try:
            async with self._app.time_limit(0.5 + _PER_KEY * len("".join(gesture.values)) * (gesture.verb == "type")):
                if gesture.element:
                    receipt = await self._deliver_to(await self._usable(gesture.element, gesture.verb), gesture)
                else:
                    await self._app.read_tree()
                    receipt = await (self._deliver_at(gesture) if gesture.at else self._deliver_to_window(gesture))
        except NotActionable as blocked:
            if not devices.sent:
                raise
            message = f"The step was cut short: {blocked.reason}."
            hint = "Look at the application before you try it again."
            raise RefrainError(blocked.code, message, hint, delivered=Delivered.UNKNOWN) from None
        except RefrainError as error:
            if error.code is Code.TIMEOUT and not devices.sent:
                raise NotActionable("the application does not answer", final=True, code=Code.TIMEOUT) from None
            if devices.sent and error.delivered is Delivered.NO:
                error.delivered = Delivered.UNKNOWN
            raise
        finally:
            if devices.sent:
                self._settler.delivered()
                self._app.access.reset_rows()
        return receipt or Receipt()

    async def _usable(self, element: Element, verb: str) -> Widget:
        """An accessibility action would reach what a person cannot, so that is checked here."""
        widget = await self._widget_of(element)
        if self._app.latest.is_behind(widget) and (modal := self._app.latest.modal):
            raise NotActionable(f'the dialog "{heading_of(modal)}" is in front of it', covered=True)
        if "disabled" in widget.node.states and verb not in ("hover", "scroll"):
            raise NotActionable("it is disabled")
        return widget

    async def _deliver_to(self, widget: Widget, gesture: Gesture) -> Receipt | None:
        devices, controls = self._devices, self._controls
        match gesture.verb:
            case "click":
                await controls.click(widget)
            case "dblclick":
                await devices.click(await devices.point_on(widget), 2)
            case "hover":
                await devices.hover(await devices.point_on(widget))
            case "check" | "uncheck":
                return await controls.set_checked(widget, gesture.verb == "check")
            case "expand":
                return await controls.expand(widget)
            case "select":
                return await self._picker.select(widget, gesture.values)
            case "fill" | "type":
                await self._enter_text(widget, gesture)
            case "press":
                await controls.press(widget, gesture.values[0])
            case "scroll" if gesture.options.get("direction"):
                await devices.scroll(widget, None, *_scrolling(gesture))
            case "scroll":
                await devices.reveal(widget)
            case "drag":
                onto = await self._usable(gesture.partner, "hover") if gesture.partner else None
                start = await devices.point_on(widget)
                if onto and not (onto := await devices.refresh(onto)).visible_box:
                    raise NotActionable("it and where it is to go do not show at the same time", final=True)
                await devices.drag(
                    start, onto.visible_box.centre if onto else _moved(start, gesture.options.get("by", ""))
                )
            case _:
                raise _unknown(gesture)
        return None

    async def _enter_text(self, widget: Widget, gesture: Gesture) -> None:
        text, clear = gesture.values[0], gesture.verb == "fill" or gesture.options.get("clear") == "true"
        if "password" in (field := field_in(widget).node).states:
            self._passwords[field.key] = text
        await (
            self._controls.fill(widget, text)
            if gesture.verb == "fill"
            else self._controls.type(widget, text, clear=clear)
        )

    async def _deliver_at(self, gesture: Gesture) -> Receipt | None:
        devices = self._devices
        point = await devices.point_at(gesture.at[0])
        match gesture.verb:
            case "click" | "dblclick":
                await devices.click(point, 2 if gesture.verb == "dblclick" else 1)
            case "hover":
                await devices.hover(point)
            case "scroll":
                await devices.scroll(None, point, *_scrolling(gesture))
            case "drag":
                by = gesture.options.get("by", "")
                await devices.drag(
                    point, await devices.point_at(gesture.at[1]) if gesture.at[1:] else _moved(point, by)
                )
            case "fill" | "type" | "press":
                if gesture.verb != "press":
                    check_typable(gesture.values[0], lines=False)
                window = await devices.activate(None)
                await devices.click(point)
                await self._app.screen.drain(window)
                return await self._deliver_to_window(gesture)
            case _:
                raise _unknown(gesture)
        return None

    async def _deliver_to_window(self, gesture: Gesture) -> Receipt | None:
        devices, screen = self._devices, self._app.screen
        match gesture.verb:
            case "open":
                pass  # `start` has done it; as a step, it is where the first window's expectations are checked
            case "press":
                await self._controls.press(None, gesture.values[0])
            case "type" | "fill" if gesture.at or gesture.verb == "type":
                check_typable(gesture.values[0], lines=False)
                window = await devices.activate(None)
                await devices.commit()
                if gesture.verb == "fill" or gesture.options.get("clear") == "true":
                    await screen.select_all(window)
                    await screen.press(window, "Backspace")
                await screen.type(window, gesture.values[0])
            case "menu":
                await self._picker.menu(gesture.values[0])
            case "scroll":
                await devices.scroll(None, None, *_scrolling(gesture))
            case "clipboard" if gesture.values:
                await devices.commit()
                await screen.set_clipboard(gesture.values[0])
            case "clipboard":
                return Receipt(value=await screen.clipboard())
            case "window" | "tab":
                await devices.activate(self._window_called(gesture.values[0]))
                devices.sent = True
            case _:
                raise _unknown(gesture)
        return None

    def _window_called(self, wanted: str) -> Widget:
        """By its id, its title, or a part of that."""
        tree = self._app.latest
        numbers, tops = self._settler.numbers(tree), tree.windows
        found = (
            [top for top in tops if top.window and str(numbers.get(top.window.id)) == wanted]
            or [top for top in tops if fold(wanted) in (fold(top.node.name), fold(heading_of(top)))]
            or [top for top in tops if not wanted.isdecimal() and fold(wanted) in fold(top.node.name)]
        )
        if len(found) > 1:
            raise NotActionable(f'{len(found)} windows fit "{wanted}"', final=True, code=Code.AMBIGUOUS_TARGET)
        if not found:
            raise NotActionable(f'there is no window "{wanted}"', code=Code.NOT_FOUND)
        if tree.is_behind(found[0]):
            raise NotActionable("a dialog is in front of it", covered=True)
        return found[0]


def _scrolling(gesture: Gesture) -> tuple[str, int]:
    return gesture.options.get("direction") or "down", int(gesture.options.get("pixels") or 0)


def _moved(start: Point, by: str) -> Point:
    if not (offset := re.fullmatch(r"\s*([-+]?\d+)\s*,\s*([-+]?\d+)\s*", by)):
        raise NotActionable(
            "say where to: a second target, or a distance like 40,-10", final=True, code=Code.INVALID_INPUT
        )
    return start[0] + int(offset[1]), start[1] + int(offset[2])


def _unknown(gesture: Gesture) -> NotActionable:
    how = "with a target" if gesture.element else "at a point" if gesture.at else "without a target"
    return NotActionable(f"a desktop application has no `{gesture.verb}` {how}", final=True, code=Code.INVALID_INPUT)
