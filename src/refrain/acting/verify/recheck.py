"""Remembers the controls that steps have set, and reads them again just before a step hands them in.

A control may change because the flow means it to: by a suggestion, a key, or a button such as "Clear". It may also
change because the focus left it, a script came late, or another control was set. Only those are faults.
"""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import urlsplit

from refrain.acting.action import Action, Mode
from refrain.acting.context import StepContext
from refrain.acting.verify.entered import Entered, Kind, Pick, after_pick, as_choice
from refrain.acting.verify.inputs import Input, hands_in, input_of
from refrain.acting.verify.moments import is_moment
from refrain.acting.verify.verdict import Verdict
from refrain.errors import Code, RefrainError
from refrain.flow.verbs import Trait
from refrain.surfaces.control_state import ControlState
from refrain.surfaces.observation import UNREADABLE, value_digest
from refrain.surfaces.protocol import Selector, Surface
from refrain.targeting.element import Element

_REMEMBERED = 500  # controls
_NOT_TAKEN = (
    "The page changed it, so this step was not taken. Set it after the step that changes it, "
    "and write the value as the page does."
)

Reading = tuple[Entered, ControlState | None]


@dataclass(frozen=True)
class Aftermath:
    error: RefrainError | None = None
    kept_all: bool = False  # there were controls to change, and the step left each as it was


class Recheck:
    def __init__(self, surface: Surface, mode: Mode) -> None:
        self._surface, self._mode = surface, mode
        self._entered: list[Entered] = []
        self._current: Element | None = None  # the field that a key or a picked option would change
        self._lost: dict[str, ControlState] = {}  # by handle: those that were wrong before this step's input

    def note_set(self, action: Action, element: Element) -> tuple[str, ...]:
        """For a step that sets a control anew. Gives the options that were chosen in it before."""
        earlier = next((each.labels for each in self._entered if each.is_in(element)), ())
        self._forget(element)
        self._current = element
        if action.has(Trait.CHOOSES):
            self._note_pick(Pick(" ".join(action.values)))
        elif action.has(Trait.TOGGLES):
            self._note_pick(_pick_of_box(element, checked=action.verb == "check"))
        return earlier

    def remember(self, entered: Entered) -> None:
        self._entered = [*self._entered[-_REMEMBERED:], entered]

    def last_check(self, context: StepContext, *, may_write: bool) -> Callable[[], Awaitable[None]] | None:
        """What to run once the step's input has moved the focus, but can still be called off."""
        self._lost = {}
        stops = hands_in(context, may_write=may_write)
        if self._entered and (stops or input_of(context) is Input.COMMAND):
            return partial(self._check, context, stops=stops)
        return None

    async def after(self, verdict: Verdict) -> Aftermath:
        """For a step that sets no value of its own: sees which controls it was meant to change."""
        context, observation = verdict.facts.context, verdict.facts.observation
        kind, element = input_of(context), context.element
        if kind is Input.LEAVES or (observation.navigated and kind in (Input.ENTER, Input.COMMAND)):
            self._entered, self._current = [], None
        elif kind is Input.FOCUSES:
            self._current = element
        elif kind is Input.TOGGLES and element:
            await self._after_toggle(element)
        elif kind is Input.PICKS and element:
            await self._after_pick(element.name)
        elif kind is Input.KEYS or (kind is Input.TAB and _picks_a_suggestion(context, self._mode)):
            await self._adopt(element or self._current)
        elif kind in (Input.ENTER, Input.COMMAND) and not observation.dialog:
            return await self._after_command(verdict, kind)
        if kind is Input.TAB:
            self._current = None
        return Aftermath()

    async def _check(self, context: StepContext, *, stops: bool) -> None:
        for entered, state in await self._read(follow=True):
            if state is None or entered.is_kept(state) or self._is_about_to_be_set(entered, state, context):
                continue
            self._lost[entered.element.handle] = state
            if stops and _is_handed_in(entered, state, context):
                raise RefrainError(Code.EXPECTATION_FAILED, f"{entered.element} {entered.change(state)}.", _NOT_TAKEN)

    def _is_about_to_be_set(self, entered: Entered, state: ControlState, context: StepContext) -> bool:
        """Suggestions and calendars act on the press, and a field may complete its text before Enter takes it."""
        kind, element = input_of(context), context.element
        if kind in (Input.SETS, Input.TOGGLES):
            return entered.is_in(element) or _in_one_group(entered.element, element)
        if not entered.is_in(self._current) or (element and "submit" in element.traits):
            return False
        if kind is Input.ENTER:
            return _enter_picks(entered, state, context, submits=bool(element and element.submits))
        return element is not None and context.presses and _is_a_suggestion(element, entered, state, context.action)

    async def _after_command(self, verdict: Verdict, kind: Input) -> Aftermath:
        context = verdict.facts.context
        readings = await self._read()
        if verdict.facts.own_writes or context.action.is_marked_as_write:
            error = self._changed_as_it_was_sent(verdict, readings) if kind is Input.ENTER else None
            self._entered, self._current = [], None
            return Aftermath(error)
        self._entered = []
        for entered, state in readings:
            if state and (entered.is_kept(state) or not self._was_meant(entered, state, verdict, kind)):
                self._entered.append(replace(entered, offered=True))
            elif state and entered.is_in(self._current) and not entered.was_reset(state) and entered.suggests:
                self._entered.append(replace(as_choice(entered.element, state, ()), offered=True))
        if kind is Input.COMMAND and context.element and "opens" in context.element.traits:
            self._current = context.element
        return Aftermath(kept_all=bool(readings) and all(state and each.is_kept(state) for each, state in readings))

    def _was_meant(self, entered: Entered, state: ControlState, verdict: Verdict, kind: Input) -> bool:
        """Whether the flow took the step in order to change this control, or to hand it over."""
        context, recorded = verdict.facts.context, verdict.facts.action.recorded
        lost = self._lost.get(entered.element.handle)
        if lost and (lost.value, lost.checked) == (state.value, state.checked):
            return False
        if self._is_about_to_be_set(entered, state, context):
            return True
        if recorded and "keeps" in recorded.traits:
            return False
        if (
            kind is Input.COMMAND
            or not entered.is_in(context.element or self._current)
            or entered.element.tag != "input"
        ):
            return True
        if _enter_picks(entered, state, context, submits=False):
            return True
        # Enter commits a field's text. A chat or a search then empties it, but a date picker does so to refuse it.
        is_refused = is_moment(entered.wanted, state.locale) and not verdict.facts.observation.submitted
        return entered.was_reset(state) and not is_refused

    def _changed_as_it_was_sent(self, verdict: Verdict, readings: list[Reading]) -> RefrainError | None:
        """A page's own handler of Enter may change the text and send it, with no moment between to stop at."""
        context, writes = verdict.facts.context, verdict.facts.own_writes
        for entered, state in readings:
            if not (state and writes and entered.kind is Kind.TEXT and entered.is_in(context.element or self._current)):
                continue
            carried = {digest for each in writes for digest in each.carries}
            is_sent = len(entered.wanted) < 3 or {value_digest(entered.wanted), UNREADABLE} & carried
            if not (
                is_sent
                or entered.is_kept(state)
                or entered.was_reset(state)
                or _enter_picks(entered, state, context, submits=True)
            ):
                hint = "The page changed it as it sent it. See what was saved."
                return RefrainError(Code.EXPECTATION_FAILED, f"{entered.element} {entered.change(state)}.", hint)
        return None

    async def _after_toggle(self, element: Element) -> None:
        self._forget(element)
        if (state := await self._surface.state(element)) and not state.mixed:
            self._note_pick(_pick_of_box(element, checked=bool(state.checked)))
            self.remember(Entered(Kind.BOX, element, state))

    async def _after_pick(self, label: str) -> None:
        """An option belongs to the field that was last used, or to any that now shows its label."""
        for entered, state in await self._read() if self._entered else ():
            if (
                state
                and not entered.is_in(self._current)
                and not entered.is_kept(state)
                and entered.is_explained_by(label, state)
            ):
                self._forget(entered.element)
        self._note_pick(Pick(label))
        await self._adopt(self._current, label)

    async def _adopt(self, element: Element | None, *labels: str) -> None:
        """Takes whatever the control shows now as its value."""
        if element is None:
            return
        earlier = next((each for each in self._entered if each.is_in(element)), None)
        self._forget(element)
        state = await self._surface.state(element) if earlier or labels else None
        if state and state.checked is None and not state.hidden:
            chosen = as_choice(
                earlier.element if earlier else element, state, (*(earlier.labels if earlier else ()), *labels)
            )
            if earlier or chosen.labels:
                self.remember(replace(chosen, secret=bool(earlier and earlier.secret) or "password" in element.traits))

    async def _read(self, *, follow: bool = False) -> list[Reading]:
        """A control that is gone, or whose node stands for something else by now, has no state."""
        states = await self._surface.states([each.element for each in self._entered]) if self._entered else []
        readings: list[Reading] = []
        for entered, state in zip(self._entered, states, strict=True):
            if state is None and follow and not entered.offered:
                state = await self._state_of_successor(entered.element)
            readings.append((entered, state if state and state.identity == entered.state.identity else None))
        return readings

    async def _state_of_successor(self, element: Element) -> ControlState | None:
        """A page may draw a control anew, or load itself again, when another one is set."""
        if not element.role:
            return None
        found = await self._surface.look_up(Selector("", role=element.role, name=element.name), "get")
        same = [each for each in found.elements if _is_same_control(element, each)]
        return await self._surface.state(same[0]) if len(same) == 1 else None

    def _forget(self, element: Element) -> None:
        self._entered = [
            each
            for each in self._entered
            if not (
                each.is_in(element) or _in_one_group(each.element, element) or _is_same_control(each.element, element)
            )
        ]

    def _note_pick(self, pick: Pick) -> None:
        self._entered = [after_pick(each, pick) for each in self._entered]


def _pick_of_box(element: Element, *, checked: bool) -> Pick:
    label = " ".join([element.name, *(cell.text for cell in element.cells)])
    return Pick(label, None if element.role == "radio" else checked)


def _picks_a_suggestion(context: StepContext, mode: Mode) -> bool:
    """Tab takes the highlighted suggestion. A replay has checked that it is the recorded one."""
    element = context.element
    return bool(element and element.choice) and (mode.recording or context.action.is_recorded)


def _enter_picks(entered: Entered, state: ControlState, context: StepContext, *, submits: bool) -> bool:
    """Whether Enter takes a suggestion. One that the page does not mark counts only where nothing is handed in."""
    if context.element and context.element.choice:
        return True
    if entered.was_reset(state):
        return False
    was_steered = entered.kind is Kind.CHOICE and entered.element.tag != "select"
    return was_steered or (entered.takes_suggestions(state) and not (submits or context.action.is_marked_as_write))


def _is_a_suggestion(clicked: Element, entered: Entered, state: ControlState, action: Action) -> bool:
    """Suggestions and the days of a calendar often have no role."""
    if entered.is_explained_by(clicked.name, state):
        return clicked.role != "button" or not action.is_marked_as_write
    is_plain = clicked.role in ("", "listitem", "cell", "gridcell", "row", "option", "menuitem")
    return is_plain and entered.takes_suggestions(state) and not (action.is_marked_as_write or entered.was_reset(state))


def _is_handed_in(entered: Entered, state: ControlState, context: StepContext) -> bool:
    """Not if it belongs to another form, or to a dialog or an editor that has closed."""
    own, form = (each.form.partition("\n")[0] if each else "" for each in (entered.element, context.element))
    if state.hidden and not entered.state.hidden:
        return bool(own) and own == form and not entered.element.dialog
    pressed = context.element
    submits = pressed is not None and ("submit" in pressed.traits or input_of(context) is Input.ENTER)
    return not (submits and own and form and own != form)


def _in_one_group(one: Element, other: Element | None) -> bool:
    """Checking a radio button clears the others of its group."""
    if other is None or one.role != other.role or not one.role.endswith("radio"):
        return False
    return one.field == other.field and (bool(one.field) or one.sections[:1] == other.sections[:1])


def _is_same_control(one: Element, other: Element) -> bool:
    def place(element: Element) -> tuple[object, ...]:
        first_cell = element.cells[0].text if element.cells and element.row_kind == "table" else ""
        page = urlsplit(element.page.url).path, element.page.heading
        return *page, element.tag, element.name, element.field, element.column, element.dialog, first_cell

    is_pinned = one.path == other.path or (bool(one.html_id) and one.html_id == other.html_id)
    is_named = bool(one.field) and not one.field.endswith("[]") and one.form == other.form and one.role != "checkbox"
    return place(one) == place(other) and (is_pinned or (is_named and one.sections[:1] == other.sections[:1]))
