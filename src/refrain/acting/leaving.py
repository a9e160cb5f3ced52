"""When the field that a step has typed in must be left, since some pages save a field only then. All pure."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.action import Action
from refrain.acting.context import StepContext
from refrain.acting.recorded import is_like
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.inputs import Input, input_of
from refrain.flow.model import Effect, Role, Sent
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import value_digest


def still_typing(before: StepContext | None, taken: StepContext) -> StepContext | None:
    """The step whose field is yet to be left, once another step has worked."""
    if taken.action.has(Trait.TYPES):
        return taken
    return before if input_of(taken) in (Input.KEYS, Input.NONE) else None


def may_save_by_leaving(action: Action) -> bool:
    """Whether it types, and something is to come of that: a write, or what a person has written down to expect."""
    ends_with_a_check = action.is_last and bool(action.checks or action.precedes_check) and not action.is_recorded
    return action.has(Trait.TYPES) and (action.is_marked_as_write or ends_with_a_check)


def is_unsaved(facts: Facts) -> bool:
    """The writes so far may be only those of the field before, which this step has left."""
    recorded = facts.action.recorded

    def was_sent(sent: Sent) -> bool:
        values = recorded.values if recorded else {}
        carried = {value_digest(values[name]) for name in sent.carries.split() if name in values}
        return any(is_like(sent, each) and carried <= set(each.carries) for each in facts.own_writes)

    return not facts.own_writes or not all(map(was_sent, recorded.writes if recorded else ()))


def as_leaving(action: Action) -> Action:
    """The step for leaving its field later. What it had to send and show, it has by then."""
    recorded = action.recorded
    if recorded:
        others = tuple(each for each in recorded.sent if each.role is not Role.WRITE)
        recorded = replace(recorded, sent=others, traits=frozenset())
    return replace(action, checks=(), recorded=recorded, effect=action.effect if action.effect is Effect.READ else None)
