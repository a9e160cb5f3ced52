"""Lets a page pick up the last edits by a timer, before a step uses them.

Such a page copies a control's value into a hidden field or a variable, and a quick Save would send the old one. Which
timer does that cannot be seen, so each that might gets one turn. A timer of over a second more often hides a notice, or
sends a one-time code. So it counts only if typing started it, and not for a target that may go away meanwhile.
"""

from __future__ import annotations

from refrain import log
from refrain.acting.context import StepContext
from refrain.acting.locate.ready import refuse_while_dialog_is_open
from refrain.acting.verify.inputs import Input, hands_in, input_of
from refrain.flow.verbs import Trait
from refrain.surfaces.protocol import Edit, NotActionable, Pickup, Surface

_CHANGING = (Input.SETS, Input.TOGGLES, Input.PICKS)
_ITEMS = ("option", "listitem", "row", "cell", "gridcell")  # the roles of suggestions


def edit_of(context: StepContext) -> Edit | None:
    """Tab counts, since a page may take a field only as it is left. An edit that writes has been picked up."""
    action, kind = context.action, input_of(context)
    if kind not in (*_CHANGING, Input.KEYS, Input.TAB) or action.is_marked_as_write:
        return None
    types = action.has(Trait.TYPES) or kind not in _CHANGING
    return Edit.TYPING if types and not (action.secrets or action.in_setup) else Edit.OTHER


async def wait_before(context: StepContext, surface: Surface) -> bool:
    """Says whether it had to wait, so that the page may have changed."""
    action, element = context.action, context.element
    if not _may_use_edits(context):
        return False
    may_pass = action.optional or (element is not None and element.role in _ITEMS)
    if (outcome := await surface.await_pickup(debounces=not may_pass)) is Pickup.NOT_DUE:
        return False
    log.trace("locate", "waited for timers that may pick up the last edits")
    refuse_while_dialog_is_open(surface, action.verb)
    only_reads = action.recorded is not None and not action.is_marked_as_write
    if outcome is Pickup.PAGE_LEFT and not only_reads:  # its like on the next page may be another record's
        raise NotActionable("the page with the last edits has left by itself", final=True)
    return True


def _may_use_edits(context: StepContext) -> bool:
    action, kind = context.action, input_of(context)
    if action.is_marked_as_write or hands_in(context, may_write=False):
        return True
    may_send = action.recorded is None or bool(action.recorded.sent)
    if kind is Input.COMMAND:
        return may_send or bool(context.destination)
    return may_send and kind in _CHANGING and not action.has(Trait.TYPES)
