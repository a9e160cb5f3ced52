"""A worker of a batch: one browser context, which signs in once and again when that has expired."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from urllib.parse import urlsplit

from refrain.errors import Code, RefrainError
from refrain.flow import template
from refrain.flow.model import Group, Step, Target, items_of, steps_of
from refrain.flow.validate import templates_of
from refrain.flow.verbs import Trait
from refrain.replayer.batch.shortcut import shows, split_leap, way_out
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.program import PlannedStep, Program
from refrain.replayer.resources import RunResources, Surfaces

_HOPELESS = (Code.BROWSER_CRASHED, Code.LIMIT_REACHED, Code.INTERNAL)
_MOST_MISSES = 2  # in a row; a flow that signs out never finds itself signed in


class LeadIn:
    """The part of a flow that only leads in: its <open>, and the <setup> after that."""

    def __init__(self, program: Program) -> None:
        body, opening = program.flow.body, program.steps[0].step
        kept_open = body if program.surface == "browser" else ()  # an application starts afresh for each row
        self.setups = [item for item in items_of(kept_open) if isinstance(item, Group) and item.kind == "setup"]
        leading = next((at for at, item in enumerate(body) if not _only_leads(item, program)), len(body))
        ends = [
            at + 1 for at, item in enumerate(body[:leading]) if any(each in self.setups for each in items_of((item,)))
        ]
        self.body, rest = body[: max(ends, default=0)], body[max(ends, default=0) :]
        self.leap, self.rest = split_leap(rest) if self.body else ((), rest)
        self.way_in = self.body or (opening, *self.setups)
        signing_in = [text for step in steps_of(tuple(self.setups)) for _, text in templates_of(step)]
        # Rows that differ in these are signed in as someone else, and in those are led somewhere else.
        self.who = {name for text in (*signing_in, *opening.options.values()) for name in template.names(text)}
        self.where = {
            name for step in steps_of(self.way_in) for _, text in templates_of(step) for name in template.names(text)
        }


def _only_leads(item: Step | Group, program: Program) -> bool:
    def leads(planned: PlannedStep) -> bool:
        step = planned.step
        idle = planned.setup or step.verb == "open" or step.has(Trait.CHECKS) or (step.optional and not step.effect)
        return bool(idle) and "into" not in step.options and not planned.is_aside

    return all(leads(program.planned(step)) for step in steps_of((item,)))


class Worker:
    def __init__(self, resources: RunResources, lead_in: LeadIn, gate: asyncio.Lock) -> None:
        """`gate` lets one worker sign in at a time, so that a wrong password is tried once."""
        self._resources, self._lead_in, self._gate = resources, lead_in, gate
        self._surfaces: Surfaces | None = None
        self._who: object = None
        self._landing: tuple[object, str, list[bool]] | None = None  # for which values, where, and what showed there
        self._way_out: Target | None = None  # on the page that the entrance's leap leads to
        self._misses = 0

    async def surfaces_for(self, plan: Plan) -> Surfaces:
        who = plan.site.origin, _values(plan, self._lead_in.who)
        if self._surfaces and who != self._who:
            await self.close()
        if self._surfaces:
            await self._surfaces.start_over()
        else:
            self._surfaces, self._who = await self._resources.surfaces(plan), who
        return self._surfaces

    async def enter(self, interpreter: Interpreter, plan: Plan, check_halt: Callable[[], None]) -> None:
        """Leaves the page where signing in leads."""
        assert self._surfaces
        lead_in, where = self._lead_in, _values(plan, self._lead_in.where)
        if self._landing and self._landing[0] == where and self._misses < _MOST_MISSES:
            self._misses = 0 if await self._is_still_in(interpreter) else self._misses + 1
            if not self._misses:
                return
        async with self._gate:
            check_halt()
            await interpreter.run(lead_in.way_in)
        self._surfaces.may_be_signed_in = True
        if lead_in.body:
            self._landing = where, interpreter.actor.surface.url, await self._showing(interpreter)

    async def leap(self, interpreter: Interpreter) -> None:
        """After `enter`."""
        if self._lead_in.leap:
            await interpreter.run(self._lead_in.leap)
            self._way_out = await way_out(interpreter)

    def may_leap(self, plan: Plan) -> bool:
        return bool(self._way_out and self._landing and self._landing[0] == _values(plan, self._lead_in.where))

    async def leaps_in(self, interpreter: Interpreter) -> bool:
        """In place of `enter` and `leap`. False unless the page shows that it is still signed in."""
        assert self._way_out
        try:
            await interpreter.run(self._lead_in.leap)
            if await shows(interpreter, self._way_out):
                return True
            raise RefrainError(
                Code.EXPECTATION_FAILED, f"The page does not show {self._way_out}.", "Check the sign-in."
            )
        except RefrainError as error:
            if error.code in _HOPELESS or interpreter.has_begun_writing or interpreter.last_result.writes:
                raise  # to go there again would write twice
            return False

    def take_the_long_way(self) -> None:
        """After a row has failed: it may have been signed out after all."""
        self._way_out = None

    async def close(self) -> None:
        surfaces, self._surfaces, self._landing = self._surfaces, None, None
        if surfaces:
            await surfaces.close()

    async def _is_still_in(self, interpreter: Interpreter) -> bool:
        assert self._landing and self._surfaces
        _, url, showed = self._landing
        try:
            await interpreter.return_to(url)
        except RefrainError as error:
            if error.code in _HOPELESS:
                raise
            return False
        return (
            await self._showing(interpreter) == showed
            and urlsplit(interpreter.actor.surface.url)[:3] == urlsplit(url)[:3]
        )

    async def _showing(self, interpreter: Interpreter) -> list[bool]:
        return [await interpreter.sign_in_shows(setup) for setup in self._lead_in.setups]


def _values(plan: Plan, names: set[str]) -> dict[str, str]:
    return {name: plan.texts[name] for name in names & plan.texts.keys()}
