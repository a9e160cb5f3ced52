"""Spares a row one page, where the flow leaves by <goto> as soon as it has signed in.

That the <goto> arrives proves nothing, since a site may take the same work from a stranger. A way to sign out does.
"""

from __future__ import annotations

from refrain.flow import template
from refrain.flow.model import Body, Group, Step, Target, steps_of
from refrain.replayer.interpreter import Interpreter

_ROLES = ("link", "button", "menuitem")


def split_leap(body: Body) -> tuple[Body, Body]:
    """The leading <goto>, if it does not matter which page it is taken from, and what follows."""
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


async def way_out(interpreter: Interpreter) -> Target | None:
    result = interpreter.last_result
    if result.writes or result.risk or result.rehearsed or not _came_afresh(interpreter):
        return None
    lexicon = interpreter.runtime.lexicon
    for each in (await interpreter.actor.surface.gather_like(Target(role="link"), _ROLES)).elements:
        if each.role in _ROLES and "hidden" not in each.traits and lexicon.signs_out(each.name):
            return Target(role=each.role, name=each.name)
    return None


async def shows(interpreter: Interpreter, way_out: Target) -> bool:
    if not _came_afresh(interpreter):
        return False
    found = await interpreter.actor.surface.gather(way_out)
    return any(each.name == way_out.name and "hidden" not in each.traits for each in found.elements)


def _came_afresh(interpreter: Interpreter) -> bool:
    """An address that differs only after its # keeps the page, with all that the last row left in it."""
    observation = interpreter.last_result.observation
    return observation is not None and observation.navigated and not observation.cached
