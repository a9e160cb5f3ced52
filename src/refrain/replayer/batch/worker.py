"""A worker of a batch: one browser context, which signs in once, and again when that has expired.

Where the flow leaves by <goto> as soon as it has signed in, later rows take a shortcut straight there. That the <goto>
arrives proves nothing, since a site may take the same work from a stranger. A control for signing out does.
"""

from __future__ import annotations

from dataclasses import dataclass
from urllib.parse import urlsplit

from refrain.errors import Code, RefrainError
from refrain.flow.model import Target
from refrain.replayer.batch.lead_in import LeadIn
from refrain.replayer.batch.sign_in_gate import SignInGate
from refrain.replayer.interpreter import Interpreter
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.resources import RunResources, Surfaces
from refrain.replayer.stop import Stopper

_HOPELESS = (Code.BROWSER_CRASHED, Code.LIMIT_REACHED, Code.INTERNAL)
_MOST_MISSES = 2  # in a row; a flow that signs out never finds itself signed in
_SIGN_OUT_ROLES = ("link", "button", "menuitem")


@dataclass(frozen=True)
class _Landing:
    """The page that signing in led to."""

    values: dict[str, str]  # of the parameters that decide where it leads
    url: str
    forms_shown: list[bool]  # for each <setup>, whether its first control showed there


class Worker:
    def __init__(self, resources: RunResources, lead_in: LeadIn, gate: SignInGate) -> None:
        self._resources, self._lead_in, self._gate = resources, lead_in, gate
        self._surfaces: Surfaces | None = None
        self._user: object = None
        self._landing: _Landing | None = None
        self._sign_out: Target | None = None  # on the page that the first <goto> leads to
        self._misses = 0

    async def surfaces_for(self, plan: Plan) -> Surfaces:
        """A row that signs in as someone else gets a new context."""
        user = plan.site.origin, _values(plan, self._lead_in.who)
        if self._surfaces and user != self._user:
            await self.close()
        if self._surfaces:
            await self._surfaces.start_over()
        else:
            self._surfaces, self._user = await self._resources.surfaces(plan), user
        return self._surfaces

    async def sign_in(self, interpreter: Interpreter, stopper: Stopper) -> None:
        """Signs in, unless it still is. Either way it ends on the page that signing in leads to."""
        assert self._surfaces
        lead_in, landing = self._lead_in, self._landing_for(interpreter.plan)
        if landing and self._misses < _MOST_MISSES:
            self._misses = 0 if await self._is_still_signed_in(interpreter, landing) else self._misses + 1
            if not self._misses:
                return
        async with self._gate.turn(self._user):
            stopper.check()
            await interpreter.run(lead_in.sign_in_steps)
            has_worked = interpreter.signed_in and not interpreter.runtime.gate.sign_in.may_have_failed
            if has_worked and lead_in.may_sign_in_together:
                self._gate.note_success(self._user)
        self._surfaces.may_be_signed_in = True
        if lead_in.body:
            values = _values(interpreter.plan, lead_in.where)
            self._landing = _Landing(values, interpreter.actor.surface.url, await self._forms_shown(interpreter))

    async def take_first_goto(self, interpreter: Interpreter) -> None:
        """Comes after `sign_in`, and learns whether later rows can take the shortcut."""
        if self._lead_in.first_goto:
            await interpreter.run(self._lead_in.first_goto)
            self._sign_out = await _find_sign_out(interpreter)

    def has_shortcut(self, plan: Plan) -> bool:
        return bool(self._sign_out and self._landing_for(plan))

    async def take_shortcut(self, interpreter: Interpreter) -> bool:
        """In place of `sign_in` and `take_first_goto`. Returns whether the page shows that it is still signed in."""
        assert self._sign_out
        try:
            await interpreter.run(self._lead_in.first_goto)
            if await _shows(interpreter, self._sign_out):
                return True
            message = f"The page does not show {self._sign_out}."
            raise RefrainError(Code.EXPECTATION_FAILED, message, "Check the sign-in.")
        except RefrainError as error:
            if error.code in _HOPELESS or interpreter.has_begun_writing or interpreter.last_result.writes:
                raise  # to go there again would write twice
            return False

    def forget_shortcut(self) -> None:
        """For after a row has failed: the worker may have been signed out after all."""
        self._sign_out = None

    async def unload(self) -> None:
        """For after an outage, which may have left the page half loaded. The worker stays signed in."""
        self.forget_shortcut()
        if self._surfaces and self._surfaces.browser:
            await self._surfaces.browser.start_over(unload=True)

    async def close(self) -> None:
        surfaces, self._surfaces, self._landing = self._surfaces, None, None
        if surfaces:
            await surfaces.close()

    def _landing_for(self, plan: Plan) -> _Landing | None:
        landing = self._landing
        return landing if landing and landing.values == _values(plan, self._lead_in.where) else None

    async def _is_still_signed_in(self, interpreter: Interpreter, landing: _Landing) -> bool:
        try:
            await interpreter.return_to(landing.url)
        except RefrainError as error:
            if error.code in _HOPELESS:
                raise
            return False
        shows_the_same = await self._forms_shown(interpreter) == landing.forms_shown
        return shows_the_same and urlsplit(interpreter.actor.surface.url)[:3] == urlsplit(landing.url)[:3]

    async def _forms_shown(self, interpreter: Interpreter) -> list[bool]:
        return [await interpreter.sign_in_shows(setup) for setup in self._lead_in.setups]


async def _find_sign_out(interpreter: Interpreter) -> Target | None:
    result = interpreter.last_result
    if result.writes or result.risk or result.rehearsed or not _loaded_afresh(interpreter):
        return None
    lexicon = interpreter.runtime.lexicon
    for each in (await interpreter.actor.surface.gather_like(Target(role="link"), _SIGN_OUT_ROLES)).elements:
        if each.role in _SIGN_OUT_ROLES and "hidden" not in each.traits and lexicon.signs_out(each.name):
            return Target(role=each.role, name=each.name)
    return None


async def _shows(interpreter: Interpreter, sign_out: Target) -> bool:
    if not _loaded_afresh(interpreter):
        return False
    found = await interpreter.actor.surface.gather(sign_out)
    return any(each.name == sign_out.name and "hidden" not in each.traits for each in found.elements)


def _loaded_afresh(interpreter: Interpreter) -> bool:
    """An address that differs only after its # keeps the page, with all that the last row left in it."""
    observation = interpreter.last_result.observation
    return observation is not None and observation.navigated and not observation.cached


def _values(plan: Plan, names: set[str]) -> dict[str, str]:
    return {name: plan.texts[name] for name in names & plan.texts.keys()}
