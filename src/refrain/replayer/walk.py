"""The order of a flow's steps. It touches no page: it yields what is to be done, and is sent each answer."""

from __future__ import annotations

from collections.abc import Generator
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.model import Body, Group, Step, steps_of
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.program import PlannedStep
from refrain.replayer.readings import Turn

Walk = Generator[PlannedStep, bool | None, None]


def walk(body: Body, plan: Plan) -> Walk:
    held = False  # the condition of the last <if>
    for item in body:
        if isinstance(item, Step):
            yield plan.program.planned(item)
            continue
        match item.kind:
            case "goal" | "setup" | "include":
                yield from walk(item.body, plan)
                continue
            case "if":
                if held := (yield from _holds(item, plan)):
                    yield from walk(item.body, plan)
            case "else" if not held:
                yield from walk(item.body, plan)
            case "for-each":
                for number, value in enumerate(_items(item, plan), 1):
                    plan.values[item.options["as"]] = value
                    yield from _turn(item, Turn(number, value), plan)
            case "while":
                yield from _repeat(item, plan)
        blank_unread(item.body, plan)


def blank_unread(body: Body, plan: Plan) -> None:
    """Gives an empty value to each variable whose step was not reached."""
    for step in steps_of(body):
        if name := step.options.get("into"):
            plan.values.setdefault(name, [] if step.options.get("what") == "table" else "")


def _repeat(group: Group, plan: Plan) -> Walk:
    rounds, most = 0, int(group.options["max"])
    while (yield from _holds(group, plan)):
        if (rounds := rounds + 1) > most:
            message = f"The condition of <while> still holds after {most:,} rounds."
            error = RefrainError(Code.LIMIT_REACHED, message, "If the job needs more, raise its max.")
            raise plan.program.located(error, plan.program.planned(group))
        yield from _turn(group, Turn(rounds), plan)


def _turn(loop: Group, turn: Turn, plan: Plan) -> Walk:
    outer = plan.turns
    plan.turns = (*outer, turn)
    yield from walk(loop.body, plan)
    plan.turns = outer


def _holds(group: Group, plan: Plan) -> Generator[PlannedStep, bool | None, bool]:
    if group.condition:
        return bool((yield plan.program.planned(group)))
    return bool(_value(group, "test", plan))


def _items(group: Group, plan: Plan) -> list[Any]:
    value = _value(group, "in", plan)
    if isinstance(value, str):
        return [line.strip() for line in value.splitlines() if line.strip()]
    try:
        return list(value)
    except TypeError as failure:
        error = RefrainError(
            Code.INVALID_INPUT, f"<for-each> has no list: {failure}.", "Give a table, a list or lines."
        )
        raise plan.program.located(error, plan.program.planned(group)) from None


def _value(group: Group, attribute: str, plan: Plan) -> Any:
    evaluate = template.holds if attribute == "test" else template.value_of
    try:
        return evaluate(template.sole_expression(group.options[attribute]), plan.values)
    except RefrainError as error:
        raise plan.program.located(error, plan.program.planned(group)) from None
