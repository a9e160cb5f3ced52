"""Implements `backend.DesktopScreen` on an X server."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager, suppress
from typing import Any, TypeVar

from PIL import Image
from Xlib import X, error  # type: ignore[import-untyped]

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.keys import split_chord
from refrain.surfaces.desktop.node import Point, Rect, Window
from refrain.surfaces.desktop.worker_thread import WorkerThread
from refrain.surfaces.desktop.x11 import clipboard
from refrain.surfaces.desktop.x11.display import Display
from refrain.surfaces.desktop.x11.keys import BUTTONS, symbol_of
from refrain.surfaces.desktop.x11.xtest import Xtest

_T = TypeVar("_T")
_WHEEL_UP, _WHEEL_DOWN, _WHEEL_LEFT, _WHEEL_RIGHT = 4, 5, 6, 7
_UNPINGED_WAIT = 0.5  # seconds for an application that cannot say when it has handled its keys


class XScreen:
    def __init__(self, name: str, authority: str, worker: WorkerThread, display: Display) -> None:
        self._name, self._authority, self._worker, self._display = name, authority, worker, display
        self._xtest = Xtest(display)
        self._clipboard_owner: clipboard.ClipboardOwner | None = None

    @classmethod
    @asynccontextmanager
    async def connected(cls, name: str, authority: str) -> AsyncIterator[XScreen]:
        worker, screen = WorkerThread("x11"), None
        try:
            try:
                display = await asyncio.wait_for(worker.run(Display, name, authority), 10)
            except TimeoutError:
                raise _unavailable(f"The display {name} does not answer.") from None
            screen = cls(name, authority, worker, display)
            if not display.x.has_extension("XTEST"):
                raise _unavailable(f"The display {name} lacks the XTEST extension, so it takes no input.")
            yield screen
        finally:
            with suppress(TimeoutError):
                await asyncio.wait_for(worker.run(screen._close if screen else lambda: None), 1)
            worker.stop()

    @property
    def client(self) -> int:
        """The server's id for the connection that sends Refrain's input."""
        return int(self._display.x.display.info.resource_id_base)

    def another_connection(self) -> Display:
        return Display(self._name, self._authority)

    async def accessibility_bus(self) -> str:
        return await self._run(self._display.text, self._display.root, "AT_SPI_BUS")

    async def window_manager(self) -> str:
        """Returns the window manager's name, or "" if there is none."""

        def name() -> str:
            display = self._display
            with suppress(error.XError):
                for window in display.property(display.root, "_NET_SUPPORTING_WM_CHECK"):
                    display.await_manager()
                    return display.text(display.window(window), "_NET_WM_NAME") or "a window manager"
            return ""

        return await self._run(name)

    async def windows(self) -> list[Window]:
        return await self._run(self._display.windows)

    async def window_at(self, point: Point) -> Window | None:
        return await self._run(self._display.window_at, point)

    async def activate(self, window: Window) -> bool:
        await self._run(self._display.raise_window, window)
        return await self._run(self._display.activate, window)

    async def drain(self, window: Window) -> None:
        await self._run(self._display.await_manager)
        while not await self._run(self._display.ping, window):
            pass

    async def ask_to_close(self, window: Window) -> None:
        await self._run(self._display.ask_to_close, window)

    async def move(self, point: Point) -> None:
        await self._run(self._xtest.move, point)

    async def button(self, button: str, *presses: bool) -> None:
        await self._run(self._display.await_manager)  # it holds clicks back while it is busy
        await self._run(self._xtest.buttons, BUTTONS[button], presses)

    async def double_click(self, pause: float) -> None:
        await self._run(self._display.await_manager)
        await self._run(self._xtest.buttons, BUTTONS["left"], (True, False) * 2, pause)

    async def modified_click(self, window: Window, button: str) -> bool:
        """A window manager takes a click by holding the pointer. So does the application, but for a menu."""

        def click() -> bool:
            display = self._display
            display.await_manager()
            try:
                is_held = display.is_grabbed_by(window, lambda: self._xtest.buttons(BUTTONS[button], (True,)))
                return not is_held or any(each.popup and each.pid == window.pid for each in display.windows())
            finally:
                self._xtest.buttons(BUTTONS[button], (False,))

        return await self._run(click)

    async def set_modifiers(self, keys: Sequence[str], *, down: bool) -> None:
        await self._run(self._xtest.set_keys, [symbol_of(key) for key in keys], down)

    async def wheel(self, across: int, down: int) -> None:
        for notches, back, on in ((across, _WHEEL_LEFT, _WHEEL_RIGHT), (down, _WHEEL_UP, _WHEEL_DOWN)):
            await self._run(self._xtest.buttons, on if notches > 0 else back, (True, False) * abs(notches))

    async def press(self, window: Window, key: str) -> None:
        held, last = split_chord(key)
        await self._send_keys(window, [symbol_of(last)], [symbol_of(each) for each in held])

    async def type(self, window: Window, text: str) -> None:
        await self._send_keys(window, [symbol_of(each) for each in text], ())

    async def select_all(self, window: Window, *, has_tree: bool = False) -> None:
        # Tk takes Control+a as "go to the start", and Control+/ as "select all"; GTK takes both, and Qt the first.
        await self.press(window, "Control+a")
        if not has_tree:
            await self.press(window, "Control+/")

    async def move_to_end(self, window: Window) -> None:
        await self.press(window, "Control+End")

    async def picture(self, box: Rect) -> Image.Image:
        def grab() -> Image.Image:
            size = self._display.root.get_geometry()
            whole, part = Image.new("RGB", (box.width, box.height)), box & Rect(0, 0, size.width, size.height)
            if size.depth not in (24, 32):
                raise _unavailable(f"The display has {size.depth} bits a pixel, and pictures need 24.")
            if part:
                raw = self._display.root.get_image(part.x, part.y, part.width, part.height, X.ZPixmap, 0xFFFFFFFF)
                shown = Image.frombytes("RGB", (part.width, part.height), raw.data, "raw", "BGRX")
                whole.paste(shown, (part.x - box.x, part.y - box.y))
            return whole

        return await self._run(grab)

    async def clipboard(self) -> str:
        return await self._run(clipboard.read, self._display)

    async def clipboard_is_empty(self) -> bool:
        return await self._run(clipboard.is_empty, self._display)

    async def set_clipboard(self, text: str) -> None:
        self._clipboard_owner = await self._run(lambda: clipboard.ClipboardOwner(self.another_connection(), text))

    async def _send_keys(self, window: Window, symbols: Sequence[int], held: Sequence[int]) -> None:
        """Types symbols, borrowing unused key codes for those that the layout lacks.

        An application looks a key up only as it handles it, so a borrowed code is kept until another symbol needs it.
        """
        given_back = False
        pinged = await self._run(self._display.answers_pings, window)
        if not pinged and await self._run(self._xtest.must_borrow, symbols):
            await asyncio.sleep(
                _UNPINGED_WAIT
            )  # Xlib misses a change of the layout while it loads that for its first key
        while symbols:
            sent_count = await self._run(self._xtest.send_keys, symbols, held)
            await self.drain(window)
            if not sent_count:
                if given_back:
                    raise _unavailable("The keyboard layout lacks a character, and has no unused key to lend it.")
                await asyncio.sleep(0 if pinged else _UNPINGED_WAIT)
                await self._run(self._xtest.give_back)
            symbols, given_back = symbols[sent_count:], not sent_count
            if symbols and not await self._run(self._display.has_focus, window):
                message = "The window lost the focus, so only part of the text was typed."
                raise RefrainError(Code.EXPECTATION_FAILED, message, "Leave the keyboard alone, or add --virtual.")

    async def _run(self, job: Callable[..., _T], *args: Any) -> _T:
        try:
            return await self._worker.run(job, *args)
        except (error.ConnectionClosedError, ConnectionError):
            raise RefrainError(Code.APP_CRASHED, "The display has gone away.", "Open the application again.") from None

    def _close(self) -> None:
        if self._clipboard_owner:
            self._clipboard_owner.withdraw()
        with suppress(error.ConnectionClosedError, OSError):
            self._xtest.give_back()
        self._display.close()


def _unavailable(message: str) -> RefrainError:
    return RefrainError(Code.DESKTOP_UNAVAILABLE, message, "Add --virtual for a private desktop.")
