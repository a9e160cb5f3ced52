"""Carries a selection from one step to the next: the options of a multi-select, or all of a field's text."""

from __future__ import annotations

import re
from dataclasses import replace

from refrain.acting.context import StepContext

_SELECT_ALL = re.compile(r"(?:Control|Meta|ControlOrMeta)\+[aA]")


class Selections:
    """What was chosen in each multi-select since the last step that wrote, or was no edit of a form."""

    def __init__(self) -> None:
        self._chosen: dict[str, tuple[str, ...]] = {}  # by the element's handle
        self._drawn: dict[str, tuple[str, ...]] = {}  # by the element's path, since its name may follow its value
        self._selected_all: str | None = None  # the field in which the last input did, or "" if that is not known

    def completed(self, context: StepContext) -> StepContext:
        """Gives a step that also chooses what the steps before it did, or that types over what they selected."""
        action, handle = context.action, _multi_select(context)
        if action.verb == "type" and context.element and self._selected_all in ("", context.element.handle):
            return replace(context, action=replace(action, options=action.options | {"clear": "true"}))
        if handle not in self._chosen or action.options.get("clear") == "true":
            return context
        values = tuple(dict.fromkeys((*self._chosen[handle], *action.values)))
        return replace(context, action=replace(action, values=values))

    def kept(self, context: StepContext) -> tuple[str, ...]:
        """What the steps before chose in a drawn select. Only its behaviour tells whether it takes several values."""
        is_afresh = context.action.options.get("clear") == "true"
        return self._drawn.get(context.element.path, ()) if context.element and not is_afresh else ()

    def note(self, context: StepContext) -> None:
        """Takes a step that has worked."""
        selects_all = context.action.verb == "press" and _SELECT_ALL.fullmatch(context.action.values[0])
        self._selected_all = (context.element.handle if context.element else "") if selects_all else None
        if handle := _multi_select(context):
            self._chosen[handle] = context.action.values
        elif context.element and context.action.verb == "select":
            self._drawn[context.element.path] = (*self.kept(context), *context.action.values)

    def forget_choices(self) -> None:
        self._chosen.clear()
        self._drawn.clear()


def _multi_select(context: StepContext) -> str:
    element = context.element
    is_one = context.action.verb == "select" and element and element.tag == "select" and "multiple" in element.traits
    return element.handle if element and is_one else ""
