"""Sets the selection in a classic text field by a message, where keys could leave the field.

The editor of a WinForms grid hands Home and End to its grid while it is empty or all of its text is selected
(`EditingControlWantsInputKey` of DataGridViewTextBoxEditingControl). What is typed next would go into another cell.
"""

from __future__ import annotations

import asyncio
import ctypes
import sys

assert sys.platform == "win32"

from refrain.surfaces.desktop.win32.api import ThreadWindows, user32  # noqa: E402

END = 0x7FFFFFFF  # a position past the text stands for its end
_WM_GETDLGCODE, _EM_SETSEL = 0x87, 0xB1
_DLGC_HASSETSEL = 0x8  # by this bit, a control says that it takes EM_SETSEL
_ANSWER_TIME = 200  # milliseconds for each try


async def select_in_focus(window: int, start: int, end: int) -> bool:
    """Returns False, having changed nothing, if the control with the window's focus is no classic field."""
    thread = ThreadWindows(size=ctypes.sizeof(ThreadWindows))
    user32.GetGUIThreadInfo(user32.GetWindowThreadProcessId(window, None), ctypes.byref(thread))
    if not (thread.focus and await _answer(thread.focus, _WM_GETDLGCODE, 0, 0) & _DLGC_HASSETSEL):
        return False
    await _answer(thread.focus, _EM_SETSEL, start, end)
    return True


async def _answer(control: int, message: int, first: int, second: int) -> int:
    """Asks again until a busy application answers, so the message must be one that can be repeated."""
    answer = ctypes.c_size_t()
    while user32.IsWindow(control):
        if user32.SendMessageTimeoutW(control, message, first, second, 0, _ANSWER_TIME, ctypes.byref(answer)):
            break
        await asyncio.sleep(0.02)
    return answer.value
