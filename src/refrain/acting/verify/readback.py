"""Reads back what was filled, chosen and checked: at once, and again just before it is handed in."""

from __future__ import annotations

from dataclasses import dataclass

from refrain.acting.action import Action
from refrain.acting.locate.pixels import PixelFinder
from refrain.acting.verify.values import holds, spoiled
from refrain.errors import Code, RefrainError
from refrain.flow.verbs import Trait
from refrain.lexicon.text import shorten
from refrain.surfaces.protocol import ControlState, Receipt, Surface
from refrain.targeting.element import Element

_REMEMBERED = 30


@dataclass(frozen=True)
class _Filled:
    element: Element
    wanted: str
    secret: bool


class Readback:
    def __init__(self, surface: Surface, pixel_finder: PixelFinder) -> None:
        self._surface, self._pixel_finder = surface, pixel_finder
        self._filled: list[_Filled] = []

    def needs_recheck(self, action: Action, element: Element | None) -> bool:
        """Whether the step may hand fields in, by a button or Enter. Picking a suggestion is meant to change one."""
        if not self._filled or element is None or element.pixels:
            return False
        if action.verb == "press":
            return action.values[0].endswith("Enter")
        in_a_picker = element.overlay and not any(each.element.overlay for each in self._filled)
        return action.verb == "click" and ("submit" in element.traits or (element.role == "button" and not in_a_picker))

    async def recheck(self) -> None:
        """Raises if a field no longer holds its value: pages change them when the focus leaves, or scripts load."""
        filled, self._filled = self._filled, []
        for each in filled:
            state = await self._surface.state(each.element)
            if state and not state.recycled and spoiled(each.wanted, each.element.value, state.value, state.beside):
                raise _wrong(each, state.value, "no longer holds", "The page changed it; this step was not taken.")

    async def mismatch(
        self, action: Action, element: Element, receipt: Receipt, *, secret: bool
    ) -> RefrainError | None:
        """The error to fail the step with, if its control does not hold what was just put into it."""
        if not action.has(Trait.EDITS):
            if action.has(Trait.ACTIVATES) and not (action.verb == "press" and action.values[0] == "Tab"):
                self._filled = []  # it may have handed them in, or changed them on purpose
            return None
        if element.pixels:
            shown = await self._pixel_finder.misread(element, action.values[0], secret=secret)
            hint = "It was read by OCR. See that the point is in the field."
            return (
                None
                if shown is None
                else _wrong(_Filled(element, action.values[0], secret), shown, "does not hold", hint)
            )
        state = await self._surface.state(element)
        if state is None or (state.recycled and action.verb != "fill"):
            state = receipt.state
        if state is None:
            return None  # the change took the page elsewhere
        if action.has(Trait.TYPES):
            return self._text_mismatch(action, element, state, secret)
        if (
            action.verb == "select"
            and receipt.state
            and state.chosen != receipt.state.chosen
            and state.value == element.value
        ):
            # A menu of commands goes back to its first entry once it has run one.
            if not self._surface.observation().requests:
                return _refused(f'{element} went back to "{state.value}".')
        elif action.has(Trait.TOGGLES) and state.checked != (action.verb == "check"):
            return _refused(f"{element} is still {'checked' if state.checked else 'unchecked'} after the click.")
        return None

    def _text_mismatch(
        self, action: Action, element: Element, state: ControlState, secret: bool
    ) -> RefrainError | None:
        appends = action.verb == "type" and action.options.get("clear") != "true"
        is_password = "password" in element.traits
        filled = _Filled(element, (element.value if appends else "") + action.values[0], secret or is_password)
        self._filled = [each for each in self._filled if each.element.path != element.path][-_REMEMBERED:]
        shown = state.value[-len(filled.wanted) :] if appends and is_password else state.value
        completed = element.role == "combobox" and shown.casefold().startswith(filled.wanted.casefold())
        if holds(filled.wanted, shown, exactly=is_password) or (completed and filled.wanted):
            self._filled.append(filled)
            return None
        if not shown and not spoiled(filled.wanted, "", shown, state.beside) and filled.wanted[-1:] in ",; ":
            return None
        cut = shown and filled.wanted.startswith(shown)
        hint = f"The field takes {len(shown)} characters." if cut else "The field does not accept this value."
        return _wrong(filled, shown, "does not hold", hint)


def _wrong(filled: _Filled, shown: str, verb: str, hint: str) -> RefrainError:
    values = f'"{shorten(filled.wanted, 200)}": it shows "{shorten(shown, 200)}"'
    return RefrainError(
        Code.EXPECTATION_FAILED, f"{filled.element} {verb} {'the secret' if filled.secret else values}.", hint
    )


def _refused(message: str) -> RefrainError:
    return RefrainError(Code.EXPECTATION_FAILED, message, "The page did not accept the change.")
