"""Sends real input through the XTEST extension. Every call blocks."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from Xlib import X  # type: ignore[import-untyped]

from refrain.surfaces.desktop.node import Point
from refrain.surfaces.desktop.x11.display import Display
from refrain.surfaces.desktop.x11.keys import CAPS_LOCK, MODIFIERS

_OTHER_GROUP = 0x6000  # bits of the keyboard's state that are set while a second layout is in use
_MAX_KEYS_AT_ONCE = 200
_BETWEEN_CHANGES = 0.01  # seconds


class Xtest:
    def __init__(self, display: Display) -> None:
        self._display, self._x = display, display.x
        self._borrowed: dict[int, int] = {}  # unused key codes that stand in for symbols that the layout lacks

    def move(self, point: Point) -> None:
        with self._marked():
            self._x.xtest_fake_input(X.MotionNotify, x=point[0], y=point[1], root=self._display.root)

    def buttons(self, number: int, presses: Sequence[bool], pause: float = 0) -> None:
        """Presses and releases a button. `number` is what applications see; a left-handed mouse swaps the real ones.

        The server itself times the pause between clicks, so that a slow client cannot stretch it.
        """
        mapping = list(self._x.get_pointer_mapping())
        physical = mapping.index(number) + 1 if number in mapping else number
        with self._marked():
            for at, down in enumerate(presses):
                delay = round(pause * 1000) if down and at else 0
                self._x.xtest_fake_input(X.ButtonPress if down else X.ButtonRelease, physical, time=delay)

    def send_keys(self, symbols: Sequence[int], held: Sequence[int] = ()) -> int:
        """Types as many symbols as there are key codes for, and returns how many. `give_back` frees borrowed codes."""
        state = self._display.root.query_pointer().mask
        layout, spare = self._layout()
        strokes: list[list[int]] = []
        lent: dict[int, int] = {}
        for symbol in symbols[:_MAX_KEYS_AT_ONCE]:
            codes = None if state & _OTHER_GROUP and symbol < 0x100 else layout.get(symbol)
            if not codes and symbol not in self._borrowed:
                if not spare:
                    break
                self._borrowed[symbol] = lent[symbol] = spare.pop()
            chord = [*(layout[each][-1] for each in held), *(codes or [self._borrowed[symbol]])]
            strokes.append(list(dict.fromkeys(chord)))
        if lent:
            self._map(lent)
        unlock = [layout[CAPS_LOCK]] if state & X.LockMask and CAPS_LOCK in layout else []
        with self._marked():
            for codes in (*unlock, *strokes, *unlock):
                for code in codes:
                    self._x.xtest_fake_input(X.KeyPress, code)
                for code in reversed(codes):
                    self._x.xtest_fake_input(X.KeyRelease, code)
        return len(strokes)

    def set_keys(self, symbols: Sequence[int], down: bool) -> None:
        """Presses keys and leaves them down, or releases them."""
        layout, _ = self._layout()
        codes = [layout[symbol][-1] for symbol in symbols]
        with self._marked():
            for code in codes:
                self._x.xtest_fake_input(X.KeyPress if down else X.KeyRelease, code)

    def must_borrow(self, symbols: Sequence[int]) -> bool:
        return not self._layout()[0].keys() >= set(symbols)

    def give_back(self) -> None:
        for code in self._borrowed.values():
            self._x.change_keyboard_mapping(code, [(X.NoSymbol, X.NoSymbol)])
        self._borrowed.clear()
        self._x.sync()

    def _map(self, codes: dict[int, int]) -> None:
        """Xlib can miss a change that comes while it loads the last one. So they come apart, and all come twice."""
        for symbol, code in [*codes.items(), *reversed(codes.items())]:
            self._x.change_keyboard_mapping(code, [(symbol, symbol)])
            self._x.sync()
            time.sleep(_BETWEEN_CHANGES)

    def _layout(self) -> tuple[dict[int, list[int]], list[int]]:
        """Returns the key codes to hold down for each symbol, and the codes that have no symbol."""
        first, last = self._x.display.info.min_keycode, self._x.display.info.max_keycode
        rows = dict(enumerate(self._x.get_keyboard_mapping(first, last - first + 1), first))
        plain = {row[0]: [code] for code, row in reversed(rows.items()) if row[0]}
        shift = plain.get(MODIFIERS["Shift"], [])
        shifted = {row[1]: [*shift, code] for code, row in reversed(rows.items()) if row[1]}
        return shifted | plain, [code for code, row in rows.items() if not any(row)]

    @contextmanager
    def _marked(self) -> Iterator[None]:
        """Puts an empty request before and after the input, by which `record.py` tells it from a person's."""
        self._x.no_operation()
        try:
            yield
        finally:
            self._x.no_operation()
            self._x.sync()
