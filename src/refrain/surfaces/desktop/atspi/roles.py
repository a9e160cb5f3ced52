"""Maps AT-SPI's numbers for roles and states to the names that AccessibleNode uses."""

from __future__ import annotations

import functools
from collections.abc import Sequence

from refrain.surfaces.desktop.node import State

# From AtspiRole.
FRAME, MENU, PAGE_TAB, PASSWORD, SCROLL_PANE, TOGGLE_BUTTON, VIEWPORT, WINDOW = 23, 33, 37, 40, 49, 62, 68, 69
_BY_ROLE = {
    "alertdialog": (2,),
    "dialog": (9, 16, 19, 22),  # the colour, file and font choosers too
    "window": (FRAME, WINDOW, 28),
    "button": (43, TOGGLE_BUTTON, 129),
    "checkbox": (7,),
    "radio": (44,),
    "switch": (130,),
    "combobox": (11,),
    "textbox": (PASSWORD, 60, 61, 77, 79),  # a terminal, a text, an edit bar, an entry
    "spinbutton": (52,),
    "slider": (15, 51),
    "progressbar": (42, 103),
    "scrollbar": (48,),
    "link": (88,),
    "text": (29, 73, 81, 116),  # a label, a paragraph, a caption, static text
    "heading": (83,),
    "img": (26, 27),
    "listbox": (31, 98),
    "option": (32,),
    "menubar": (34,),
    "menu": (MENU, 41),
    "menuitem": (35, 59),
    "menuitemcheckbox": (8,),
    "menuitemradio": (45,),
    "tablist": (38,),
    "tab": (PAGE_TAB,),
    "table": (55,),
    "treegrid": (65, 66),
    "treeitem": (91,),
    "row": (90,),
    "cell": (56,),
    "columnheader": (10, 57),
    "rowheader": (47, 58),
    "toolbar": (63,),
    "tooltip": (64,),
    "status": (54,),
    "alert": (101, 102),  # a notification, an info bar
    "group": (39, 99),  # a panel, a grouping
    "separator": (50,),
    "document": (82, 92, 93, 94, 95, 96),
}
ROLES = {number: role for role, numbers in _BY_ROLE.items() for number in numbers}

# From AtspiStateType.
DEFUNCT, SHOWING, VISIBLE = 1 << 6, 1 << 25, 1 << 30
_SENSITIVE, _READ_ONLY = 1 << 24, 1 << 43
_STATES = {
    1: State.ACTIVE,
    3: State.BUSY,
    4: State.CHECKED,
    7: State.EDITABLE,
    9: State.EXPANDABLE,
    10: State.EXPANDED,
    12: State.FOCUSED,
    16: State.MODAL,
    17: State.MULTILINE,
    18: State.MULTIPLE,
    20: State.PRESSED,
    23: State.SELECTED,
    32: State.MIXED,  # INDETERMINATE
    36: State.INVALID,
    39: State.DEFAULT,
    41: State.CHECKABLE,
    42: State.OPENS,
}


def bits_of(answer: Sequence[int] | None) -> int:
    return answer[0] | answer[1] << 32 if answer and len(answer) > 1 else DEFUNCT


@functools.cache
def states_of(bits: int) -> frozenset[State]:
    states = {name for bit, name in _STATES.items() if bits >> bit & 1}
    states |= set() if bits & _SENSITIVE else {State.DISABLED}
    return frozenset(states - {State.EDITABLE} if bits & _READ_ONLY else states)
