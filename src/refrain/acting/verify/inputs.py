"""What a step's input means for the controls that earlier steps have set. All pure."""

from __future__ import annotations

import re
from enum import Enum, auto

from refrain.acting.context import StepContext
from refrain.flow.verbs import Trait
from refrain.targeting.element import FIELDS, TOGGLES

_EDITING_CHORD = re.compile(
    r"((Shift|Alt|Control|Meta)\w*\+)+([acvxyz]|Arrow\w+|Home|End|Backspace|Delete|Insert)", re.I
)


class Input(Enum):
    NONE = auto()  # it touches no control
    LEAVES = auto()  # for another page
    SETS = auto()  # gives a control the step's own value
    TOGGLES = auto()  # clicks a box, whichever way that leaves it
    FOCUSES = auto()  # clicks into a field, or opens a list
    PICKS = auto()  # clicks an option
    KEYS = auto()  # edits the control with the focus, or moves about in it
    TAB = auto()
    ENTER = auto()
    COMMAND = auto()  # anything else. It may hand controls in, and may be meant to change them


def input_of(context: StepContext) -> Input:
    action, element = context.action, context.element
    role = element.role if element else ""
    if action.has(Trait.EDITS) or action.verb == "upload":
        return Input.SETS
    if action.has(Trait.NAVIGATES):
        return Input.NONE if action.verb == "tab" else Input.LEAVES
    if not action.has(Trait.ACTIVATES | Trait.PRESSES):
        return Input.NONE
    if context.key == "Enter" and not (context.presses and role not in FIELDS | TOGGLES):
        return Input.ENTER
    if context.presses and role in TOGGLES:
        return Input.TOGGLES
    if context.key and not (context.presses and role not in FIELDS):
        return _key(context)
    if context.presses and role == "option":
        return Input.PICKS
    if context.presses and role in FIELDS - {"slider", "spinbutton", "listbox"}:
        return Input.FOCUSES
    return Input.COMMAND


def hands_in(context: StepContext, *, may_write: bool) -> bool:
    """Whether the step must not be taken with a control that has lost its value."""
    action, element = context.action, context.element
    kind = input_of(context)
    if action.is_marked_as_write or kind is Input.ENTER:
        return True
    if kind is not Input.COMMAND:
        return False
    if element is None or not context.presses:
        return context.key != "Escape" and action.verb != "drag"
    if "submit" in element.traits:
        return True
    if "opens" in element.traits or element.role in FIELDS:  # the flow may be about to set the control again
        return False
    runs_a_script = element.role in ("link", "menuitem") or not {"clickable", "wired"}.isdisjoint(element.traits)
    return may_write or element.role == "button" or (runs_a_script and not element.href)


def _key(context: StepContext) -> Input:
    chord = context.action.values[0]
    if chord in ("Tab", "Shift+Tab"):
        return Input.TAB
    is_shortcut = re.search(r"(Control|Meta|Alt)\w*\+", chord) and not _EDITING_CHORD.fullmatch(chord)
    in_a_control = context.element is None or context.element.role in FIELDS | TOGGLES
    is_a_command = is_shortcut or re.fullmatch(r"Escape|F\d+", context.key) or not in_a_control
    return Input.COMMAND if is_a_command else Input.KEYS
