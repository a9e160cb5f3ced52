"""Makes several `select` steps on a native multi-select add up, as they do on a list that the page draws."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.context import StepContext


class Selections:
    """What was chosen in each multi-select since the last step that was no edit of a form."""

    def __init__(self) -> None:
        self._chosen: dict[str, tuple[str, ...]] = {}  # by the element's handle

    def completed(self, context: StepContext) -> StepContext:
        """Gives a step that also chooses what the steps before it did."""
        action, handle = context.action, _multi_select(context)
        if handle not in self._chosen or action.options.get("clear") == "true":
            return context
        values = tuple(dict.fromkeys((*self._chosen[handle], *action.values)))
        return replace(context, action=replace(action, values=values))

    def note(self, context: StepContext) -> None:
        """Takes a step that has worked."""
        if handle := _multi_select(context):
            self._chosen[handle] = context.action.values

    def forget(self) -> None:
        self._chosen.clear()


def _multi_select(context: StepContext) -> str:
    element = context.element
    is_one = context.action.verb == "select" and element and element.tag == "select" and "multiple" in element.traits
    return element.handle if element and is_one else ""
