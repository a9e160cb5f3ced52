"""Splits a flow into the part that only signs in, which a worker need not repeat, and the part that each row takes."""

from __future__ import annotations

from collections.abc import Iterable

from refrain.flow import template
from refrain.flow.grammar import STATEMENTS
from refrain.flow.model import Body, Group, Step, groups_of, items_of, steps_of
from refrain.flow.validate import templates_of
from refrain.flow.verbs import BROWSER, Trait
from refrain.replayer.prepare.program import PlannedStep, Program


class LeadIn:
    """A flow is `body` (its <open> and the <setup> after that), then `first_goto`, then `rest`."""

    def __init__(self, program: Program) -> None:
        flow, opening = program.flow.body, program.steps[0].step
        kept_open = flow if program.surface == BROWSER else ()  # an application starts afresh for each row
        self.setups = [item for item in items_of(kept_open) if isinstance(item, Group) and item.kind == "setup"]
        leading = next((at for at, item in enumerate(flow) if not _only_leads_in(item, program)), len(flow))
        end = max((at + 1 for at, item in enumerate(flow[:leading]) if self._holds_a_setup(item)), default=0)
        self.body = flow[:end]
        self.first_goto, self.rest = _split_first_goto(flow[end:]) if self.body else ((), flow)
        self.sign_in_steps = self.body or (opening, *self.setups)
        self.signs_in_unmarked = not self.setups and any(program.types_a_secret(each.number) for each in program.steps)
        self.may_sign_in_together = not any(map(_may_use_a_code, steps_of(self.sign_in_steps)))
        # The parameters that say who signs in, and those that say where that leads.
        self.who = _names_in(_templates(tuple(self.setups))) | _names_in(opening.options.values())
        self.where = _names_in(_templates(self.sign_in_steps))

    def _holds_a_setup(self, item: Step | Group) -> bool:
        return any(each in self.setups for each in items_of((item,)))


def _only_leads_in(item: Step | Group, program: Program) -> bool:
    def leads_in(planned: PlannedStep) -> bool:
        step = planned.step
        idle = planned.setup or step.verb == "open" or step.has(Trait.CHECKS) or (step.optional and not step.effect)
        return bool(idle) and "into" not in step.options and not planned.is_aside

    decides = any(group.kind in STATEMENTS for group in groups_of((item,)))
    return not decides and all(leads_in(program.planned(step)) for step in steps_of((item,)))


def _may_use_a_code(step: Step) -> bool:
    """One that is fetched from a mailbox or an application could be another worker's."""
    is_elsewhere = step.verb == "call" or step.surface(BROWSER) != BROWSER
    return is_elsewhere or bool(step.into) or any(map(template.uses_totp, step.values))


def _split_first_goto(body: Body) -> tuple[Body, Body]:
    """The leading <goto>, if it does not matter which page it is taken from, and what follows it."""
    rest = body
    while rest and isinstance(rest[0], Group) and rest[0].kind == "goal":
        rest = (*rest[0].body, *rest[1:])
    first = rest[0] if rest else None
    if not (isinstance(first, Step) and first.verb == "goto") or first.expects or first.effect or first.optional:
        return (), body
    # It is taken again if the sign-in has expired, so it may not be about the row.
    if template.names(first.values[0]) or any(step.verb == "back" for step in steps_of(rest)):
        return (), body
    return rest[:1], rest[1:]


def _templates(body: Body) -> list[str]:
    return [text for step in steps_of(body) for _, text in templates_of(step)]


def _names_in(texts: Iterable[str]) -> set[str]:
    return {name for text in texts for name in template.names(text)}
