"""Reports a person's clicks and keys, through the RECORD extension.

RECORD sees every key on the display. Those for other applications are dropped here, on the recording thread, before
they are even given a name. Changes of focus come in the same stream as the keys, so none is judged by a later focus.
"""

from __future__ import annotations

import asyncio
import struct
import threading
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

from Xlib import X, error  # type: ignore[import-untyped]
from Xlib.ext import record  # type: ignore[import-untyped]

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.backend import InputEvent
from refrain.surfaces.desktop.keys import SOME_CHARACTER
from refrain.surfaces.desktop.x11.display import Display
from refrain.surfaces.desktop.x11.keys import BUTTONS, name_of
from refrain.surfaces.desktop.x11.screen import XScreen

_GRAB_KEYBOARD, _UNGRAB_KEYBOARD, _SET_FOCUS, _NO_OPERATION = 31, 32, 42, 127
_EVENT = struct.Struct("=BBxxI12xhh4xHxx")  # its type, detail, time, place on the screen and modifiers
_HELD = {X.ControlMask: "Control", X.Mod1Mask: "Alt", X.Mod4Mask: "Meta"}
_BUTTON_NAMES = {number: name for name, number in BUTTONS.items()}


@asynccontextmanager
async def listening(
    screen: XScreen, owns: Callable[[int], bool], hear: Callable[[InputEvent], None]
) -> AsyncIterator[None]:
    loop, started = asyncio.get_running_loop(), asyncio.Event()

    def pass_on(heard: InputEvent | None) -> None:
        with suppress(RuntimeError):  # the loop has closed
            loop.call_soon_threadsafe(lambda: hear(heard) if heard else started.set())

    try:
        async with asyncio.timeout(10):
            recorder = await asyncio.to_thread(_RecordClient, screen, owns, pass_on)
            threading.Thread(target=recorder.run, name="record", daemon=True).start()
            await started.wait()
    except TimeoutError:
        raise RefrainError(Code.TIMEOUT, "The display does not answer.", "Run `refrain doctor`.") from None
    try:
        yield
    finally:
        threading.Thread(target=recorder.stop, daemon=True).start()


class _RecordClient:
    def __init__(
        self, screen: XScreen, owns: Callable[[int], bool], pass_on: Callable[[InputEvent | None], None]
    ) -> None:
        self._owns, self._pass_on, self._own_client = owns, pass_on, screen.client
        self._stream, self._asking, self._control = (screen.another_connection() for _ in range(3))
        if not self._stream.x.has_extension("RECORD"):
            for display in (self._stream, self._asking, self._control):
                display.close()
            message = "The display lacks the RECORD extension, so a person cannot be watched."
            raise RefrainError(Code.DESKTOP_UNAVAILABLE, message, "Add --virtual --vnc, and work through VNC.")
        self._ours = False  # between the marks around Refrain's own input
        self._grabbed_by_another = False
        focus = self._asking.x.get_input_focus().focus
        self._focused = not isinstance(focus, int) and self._is_the_apps(focus.id)
        requests = (_GRAB_KEYBOARD, _UNGRAB_KEYBOARD, _SET_FOCUS, _NO_OPERATION)
        ranges = [_range(core_requests=(each, each)) for each in requests]
        ranges.append(_range(device_events=(X.KeyPress, X.MotionNotify)))
        self._context = self._control.x.record_create_context(0, [record.AllClients], ranges)
        self._control.x.sync()

    def run(self) -> None:
        with suppress(error.ConnectionClosedError, error.XError, OSError):
            self._stream.x.record_enable_context(self._context, self._receive)
        self._stream.close()
        self._asking.close()

    def stop(self) -> None:
        with suppress(error.ConnectionClosedError, OSError):
            self._control.x.record_disable_context(self._context)
            self._control.x.sync()
        self._control.close()

    def _receive(self, reply: Any) -> None:
        data = reply.data.encode("latin-1") if isinstance(reply.data, str) else bytes(reply.data)
        if reply.category == record.StartOfData:
            self._pass_on(None)
        elif reply.category == record.FromClient and not reply.client_swapped:
            while len(data) >= 4:
                self._request(data, reply.id_base)
                data = data[max(4, 4 * struct.unpack_from("=H", data, 2)[0]) :]
        elif reply.category == record.FromServer and not self._ours:
            for fields in _EVENT.iter_unpack(data[: len(data) // 32 * 32]):
                self._event(*fields)

    def _request(self, data: bytes, client: int) -> None:
        if data[0] == _NO_OPERATION and client == self._own_client:
            self._ours = not self._ours
        elif data[0] == _SET_FOCUS:
            self._focused, self._grabbed_by_another = self._is_the_apps(struct.unpack_from("=I", data, 4)[0]), False
        elif data[0] in (_GRAB_KEYBOARD, _UNGRAB_KEYBOARD):
            self._grabbed_by_another = data[0] == _GRAB_KEYBOARD and not self._is_the_apps(client)

    def _event(self, kind: int, detail: int, time: int, x: int, y: int, state: int) -> None:
        if kind in (X.ButtonPress, X.ButtonRelease) and (button := _BUTTON_NAMES.get(detail)):
            held = tuple(name for mask, name in (_HELD | {X.ShiftMask: "Shift"}).items() if state & mask)
            event = InputEvent("down" if kind == X.ButtonPress else "up", (x, y), "", time / 1000, button, held)
            self._pass_on(event)
        elif kind == X.KeyPress and self._focused and not self._grabbed_by_another:
            self._pass_on(InputEvent("key", key=_chord(self._asking, detail, state), time=time / 1000))

    def _is_the_apps(self, resource: int) -> bool:
        return resource > X.PointerRoot and self._owns(self._asking.pid_of(resource))


def _chord(display: Display, code: int, state: int) -> str:
    plain, shifted, *_ = [*map(int, display.x.get_keyboard_mapping(code, 1)[0]), 0, 0]
    held = [name for mask, name in _HELD.items() if state & mask]
    on_the_keypad = state & X.Mod2Mask and 0xFFAA <= shifted <= 0xFFB9  # with Num Lock
    name = name_of(shifted if on_the_keypad else plain) if plain else SOME_CHARACTER  # a key lent for one character
    if name and state & X.ShiftMask:
        if len(name) == 1 and not (held and name.isalpha()):
            name = name_of(shifted) or name
        else:
            held.append("Shift")
    return "+".join([*held, name]) if name else ""


def _range(**wanted: tuple[int, int]) -> dict[str, object]:
    pairs = dict.fromkeys(("core_requests", "core_replies", "delivered_events", "device_events", "errors"), (0, 0))
    rest = {"ext_requests": (0, 0, 0, 0), "ext_replies": (0, 0, 0, 0), "client_started": False, "client_died": False}
    return {**pairs, **rest, **wanted}
