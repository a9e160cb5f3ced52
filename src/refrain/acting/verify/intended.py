"""Whether a step is meant to change a control that an earlier step has set. All pure.

`is_current` says that the control is the one that the flow last typed in or opened.
"""

from __future__ import annotations

from refrain.acting.context import StepContext
from refrain.acting.verify.entered import Entered, Kind
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.inputs import Input, input_of
from refrain.acting.verify.moments import is_moment
from refrain.acting.verify.values import mentions
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.observation import UNREADABLE, value_digest
from refrain.targeting.element import Element

_ICON = 48  # pixels: the size of a field's own button, and how far from the field it may be
_SHORTEST_TRACED = 3  # characters: requests are not searched for a shorter value


def is_being_set(entered: Entered, state: ControlState, context: StepContext, *, is_current: bool) -> bool:
    """Asked before the input is complete. Suggestions, calendars and steppers act on the press."""
    kind, element = input_of(context), context.element
    if kind in (Input.SETS, Input.TOGGLES):
        return element is not None and entered.is_set_by(element)
    if kind is Input.ENTER:
        return is_current and _enter_picks(entered, state, context, submits=bool(element and element.submits))
    if element is None or not context.presses or "submit" in element.traits:
        return False
    writes = context.action.is_marked_as_write
    if state.focused and not writes and _is_own_button(element, entered.element):
        return True
    return is_current and _is_a_suggestion(element, entered, state, writes=writes)


def is_handed_in(entered: Entered, state: ControlState, context: StepContext) -> bool:
    """Not if it belongs to another form, to a search that is over, or to a dialog or an editor that has closed."""
    pressed = context.element
    own, form = (each.form.partition("\n")[0] if each else "" for each in (entered.element, pressed))
    if state.hidden and not entered.state.hidden:
        return bool(own) and own == form and not entered.element.dialog
    if entered.offered and (entered.element.role == "searchbox" or entered.element.landmark == "search"):
        return entered.is_in(pressed) or (bool(own) and own == form)
    submits = pressed is not None and ("submit" in pressed.traits or input_of(context) is Input.ENTER)
    return not (submits and form and own != form and (own or entered.offered))


def was_meant(entered: Entered, state: ControlState, facts: Facts, is_current: bool) -> bool:
    """Whether the flow pressed a button or a key in order to change this control, or to hand it over."""
    context, recorded = facts.context, facts.action.recorded
    if is_being_set(entered, state, context, is_current=is_current):
        return True
    if recorded and "keeps" in recorded.traits:
        return False
    is_its_field = entered.is_in(context.element) if context.element else is_current
    if input_of(context) is not Input.ENTER or not is_its_field or entered.element.tag != "input":
        return True
    # Enter commits a field's text. A chat or a search then empties it, but a date picker does so to refuse it.
    is_refused = is_moment(entered.wanted, state.locale) and not facts.observation.submitted
    return _enter_picks(entered, state, context, submits=False) or (entered.was_reset(state) and not is_refused)


def took_option(entered: Entered, state: ControlState, label: str, *, is_current: bool) -> bool:
    """Whether a click on an option has set this control."""
    if entered.element.tag == "select" or entered.kind not in (Kind.TEXT, Kind.CHOICE):
        return False
    if not is_current:
        return not entered.is_kept(state) and entered.is_explained_by(label, state)
    shows_it = entered.is_explained_by(label, state) or (
        entered.element.role == "combobox" and mentions(state.beside, label)
    )
    has_a_list = entered.kind is Kind.CHOICE or entered.takes_suggestions(state)
    return shows_it or (has_a_list and not entered.was_reset(state))


def was_sent_changed(entered: Entered, state: ControlState, facts: Facts) -> bool:
    """A page's own handler of a key may change the text and send it, with no moment between to stop at."""
    if entered.kind is not Kind.TEXT or len(entered.wanted) < _SHORTEST_TRACED or not facts.own_writes:
        return False
    carried = {digest for each in facts.own_writes for digest in each.carries}
    if {value_digest(entered.wanted), UNREADABLE} & carried or entered.is_kept(state) or entered.was_reset(state):
        return False
    return not _enter_picks(entered, state, facts.context, submits=True)


def _enter_picks(entered: Entered, state: ControlState, context: StepContext, *, submits: bool) -> bool:
    """Whether Enter takes a suggestion. One that the page does not mark counts only where nothing is handed in."""
    if context.element and context.element.choice:
        return True
    if entered.was_reset(state):
        return False
    was_steered = entered.kind is Kind.CHOICE and entered.element.tag != "select"
    return was_steered or (entered.takes_suggestions(state) and not (submits or context.action.is_marked_as_write))


def _is_a_suggestion(clicked: Element, entered: Entered, state: ControlState, *, writes: bool) -> bool:
    """Suggestions and the days of a calendar often have no role."""
    if entered.is_explained_by(clicked.name, state):
        return clicked.role != "button" or not writes
    is_plain = clicked.role in ("", "listitem", "cell", "gridcell", "row", "option", "menuitem")
    return is_plain and entered.takes_suggestions(state) and not (writes or entered.was_reset(state))


def _is_own_button(clicked: Element, field: Element) -> bool:
    """Such as the arrows of a number field, or the cross that empties a search."""
    if len(clicked.box) != 4 or len(field.box) != 4 or max(clicked.box[2:]) > _ICON:
        return False
    left, top, width, height = field.box
    return left - _ICON <= clicked.box[0] <= left + width + _ICON and top - _ICON <= clicked.box[1] <= top + height
