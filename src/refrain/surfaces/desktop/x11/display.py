"""Asks an X server about windows, over one connection. Every call blocks, and all must come from one thread."""

from __future__ import annotations

import os
import select
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from Xlib import X, display, error  # type: ignore[import-untyped]
from Xlib.ext import res  # type: ignore[import-untyped]
from Xlib.protocol import event  # type: ignore[import-untyped]

from refrain.errors import Code, RefrainError
from refrain.surfaces.desktop.node import Point, Rect, Window

_DECORATIONS_ARE_SET = 2
_CONNECTING = threading.Lock()
_FROM_A_PAGER = 2  # a window manager obeys such a request, where it may ignore an application's
_LONGEST_WAIT = 0.5  # seconds, so that the thread is soon free again
_MANAGER_WAIT = 3.0
_HAND_ON_WAIT = 1.0  # seconds for a window manager to hand a press on


class Display:
    def __init__(self, name: str, authority: str) -> None:
        self.x = _connect(name, authority)
        self.x.set_error_handler(lambda *_: None)  # a window may close at any moment
        self.root = self.x.screen().root
        self.own, self._probe = self._unseen_window(), self._unseen_window()
        self._pings = 0
        self._manager_answers: bool | None = None

    def close(self) -> None:
        with suppress(error.ConnectionClosedError, OSError):
            self.x.close()

    def window(self, number: int) -> Any:
        return self.x.create_resource_object("window", number)

    def property(self, window: Any, name: str) -> Any:
        found = window.get_full_property(self.x.get_atom(name), X.AnyPropertyType, 256)
        return found.value if found else ()

    def text(self, window: Any, name: str) -> str:
        value = self.property(window, name)
        return value.decode(errors="replace").rstrip("\0") if isinstance(value, bytes) else ""

    def pid_of(self, resource: int) -> int:
        """Asks the server which process owns a resource, since Tk and others do not put their pid on their windows."""
        with suppress(error.XError):
            if self.x.has_extension("X-Resource"):
                ids = self.x.res_query_client_ids([{"client": resource, "mask": res.LocalClientPIDMask}]).ids
                return next((int(each.value[0]) for each in ids if each.value), 0)
            return int(next(iter(self.property(self.window(resource), "_NET_WM_PID")), 0))
        return 0

    def windows(self) -> list[Window]:
        managed = list(self.property(self.root, "_NET_CLIENT_LIST_STACKING"))
        popups = []
        for top in self.root.query_tree().children:
            with suppress(error.XError):
                attributes = top.get_attributes()
                shows = attributes.map_state == X.IsViewable and attributes.win_class == X.InputOutput
                popups += [top.id] if shows and attributes.override_redirect and not self._frames(top, managed) else []
        active = self._active()
        found = (self._describe(each, active, popup=each in popups) for each in reversed(managed + popups))
        return [each for each in found if each]

    def window_at(self, point: Point) -> Window | None:
        managed, active = self.property(self.root, "_NET_CLIENT_LIST_STACKING"), self._active()
        with suppress(error.XError):
            top = inner = self.root.translate_coords(self.root, *point).child
            while inner and inner.id not in managed:
                inner = inner.translate_coords(self.root, *point).child
            if top:
                return self._describe((inner or top).id, active, popup=not inner)
        return None

    def activate(self, window: Window) -> bool:
        if not self.has_focus(window):
            self._send_message(self.root, self.window(window.id), "_NET_ACTIVE_WINDOW", _FROM_A_PAGER, X.CurrentTime)
        give_up = time.monotonic() + _LONGEST_WAIT
        while not (focused := self.has_focus(window)) and time.monotonic() < give_up:
            time.sleep(0.005)
        return focused

    def raise_window(self, window: Window) -> None:
        self.window(window.id).configure(stack_mode=X.Above)
        self.await_manager()

    def ask_to_close(self, window: Window) -> None:
        """Goes past the window manager, which would cut off an application that does not take such a request."""
        target = self.window(window.id)
        self._send_message(target, target, "WM_PROTOCOLS", self.x.get_atom("WM_DELETE_WINDOW"), X.CurrentTime)

    def await_manager(self) -> None:
        """Waits until the window manager has caught up. While it is busy, it holds back clicks and new windows."""
        if self._manager_answers is None and self.property(self.root, "_NET_SUPPORTING_WM_CHECK"):
            # Openbox answers without saying that it will, and misses what it is asked as it starts.
            self._manager_answers = any(self._ask_manager(_MANAGER_WAIT / 60) for _ in range(60))
        elif self._manager_answers:
            self._ask_manager(_MANAGER_WAIT)

    def _ask_manager(self, timeout: float) -> bool:
        # One question may get several answers, so each is about a new window, made before the last gives up its id.
        last, self._probe = self._probe, self._unseen_window()
        last.destroy()
        probe = self._probe
        self._send_message(self.root, probe, "_NET_REQUEST_FRAME_EXTENTS")
        answer = self.next_event(lambda each: each.type == X.PropertyNotify and each.window == probe, timeout)
        return bool(answer)

    def is_grabbed_by(self, window: Window, press: Callable[[], None]) -> bool:
        """Says whether a press makes a grab outside the window take the pointer from it, and keep it.

        A window manager that only raises the window hands the press on, and the pointer with it.
        """

        def is_by_a_grab(each: Any) -> bool:
            is_a_crossing = each.type in (X.EnterNotify, X.LeaveNotify)
            return is_a_crossing and each.mode != X.NotifyNormal and each.detail != X.NotifyInferior

        target, is_grabbed = self.window(window.id), False
        target.change_attributes(event_mask=X.EnterWindowMask | X.LeaveWindowMask)
        try:
            press()
            while crossing := self.next_event(is_by_a_grab, _HAND_ON_WAIT if is_grabbed else 0):
                is_grabbed = crossing.type == X.LeaveNotify
        finally:
            target.change_attributes(event_mask=0)
        return is_grabbed

    def answers_pings(self, window: Window) -> bool:
        with suppress(error.XError):
            return self.x.get_atom("_NET_WM_PING") in self.property(self.window(window.id), "WM_PROTOCOLS")
        return False

    def ping(self, window: Window) -> bool:
        """Says whether the application answered a ping in time.

        It answers only after it has handled all earlier input.
        """
        target, ping = self.window(window.id), self.x.get_atom("_NET_WM_PING")
        if not self.answers_pings(window):
            time.sleep(0.02)
            return True
        self._pings += 1
        self.root.change_attributes(event_mask=X.SubstructureNotifyMask | X.StructureNotifyMask)  # GTK's; Qt's
        self._send_message(target, target, "WM_PROTOCOLS", ping, self._pings, window.id)

        def answers(each: Any) -> bool:
            return bool(each.type == X.ClientMessage and list(each.data[1][:3]) == [ping, self._pings, window.id])

        try:
            for _ in range(int(_LONGEST_WAIT / 0.02)):
                if self.next_event(answers, 0.02) or not self._describe(window.id, 0, popup=False):
                    return True
            return False
        finally:
            self.root.change_attributes(event_mask=0)

    def next_event(self, fits: Callable[[Any], bool], timeout: float) -> Any:
        give_up = time.monotonic() + timeout
        while True:
            while self.x.pending_events():
                if (each := self.x.next_event()).type == X.MappingNotify:
                    continue
                if fits(each):
                    return each
            if (left := give_up - time.monotonic()) <= 0:
                return None
            select.select([self.x], [], [], left)

    def _unseen_window(self) -> Any:
        return self.root.create_window(0, 0, 1, 1, 0, 0, X.InputOnly, event_mask=X.PropertyChangeMask)

    def _send_message(self, to: Any, about: Any, kind: str, *data: int) -> None:
        padded = [*data, 0, 0, 0, 0, 0][:5]
        message = event.ClientMessage(window=about, client_type=self.x.get_atom(kind), data=(32, padded))
        to.send_event(message, X.SubstructureRedirectMask | X.SubstructureNotifyMask if to is self.root else 0)
        self.x.flush()

    def _active(self) -> int:
        return int(next(iter(self.property(self.root, "_NET_ACTIVE_WINDOW")), 0))

    def has_focus(self, window: Window) -> bool:
        focus = self.x.get_input_focus().focus
        return self._active() == window.id and not isinstance(focus, int) and self.pid_of(focus.id) == window.pid

    def _frames(self, top: Any, managed: list[int]) -> bool:
        return any(child.id in managed for child in top.query_tree().children)

    def _describe(self, number: int, active: int, *, popup: bool) -> Window | None:
        window = self.window(number)
        with suppress(error.XError):
            size, corner = window.get_geometry(), self.root.translate_coords(window, 0, 0)
            box = Rect(corner.x, corner.y, size.width, size.height)
            if window.get_attributes().map_state == X.IsViewable and box.right > 0 and box.bottom > 0:
                title = self.text(window, "_NET_WM_NAME") or self.text(window, "WM_NAME")
                modal = self.x.get_atom("_NET_WM_STATE_MODAL") in self.property(window, "_NET_WM_STATE")
                splash = self.x.get_atom("_NET_WM_WINDOW_TYPE_SPLASH") in self.property(window, "_NET_WM_WINDOW_TYPE")
                popup, transient = popup or splash, bool(self.property(window, "WM_TRANSIENT_FOR"))
                hints = list(self.property(window, "_MOTIF_WM_HINTS"))  # flags, functions, decorations
                frameless = len(hints) > 2 and bool(hints[0] & _DECORATIONS_ARE_SET) and not hints[2]
                pid = self.pid_of(number)
                return Window(number, pid, title, box, number == active, popup, modal, transient, frameless)
        return None


def _connect(name: str, authority: str) -> Any:
    with _CONNECTING:  # python-xlib takes the authority file from the environment alone
        before = os.environ.get("XAUTHORITY")
        os.environ.update({"XAUTHORITY": authority} if authority else {})
        try:
            return display.Display(name)
        except (error.DisplayError, error.ConnectionClosedError, error.XauthError, OSError, OverflowError) as failure:
            hint = "Check DISPLAY and XAUTHORITY, or add --virtual for a private desktop."
            raise RefrainError(Code.DESKTOP_UNAVAILABLE, f"Cannot use the display {name}: {failure}", hint) from None
        finally:
            if before is None:
                os.environ.pop("XAUTHORITY", None)
            else:
                os.environ["XAUTHORITY"] = before
