"""The fifth stage of a step: says from the facts whether it worked, and what became of its writes. It is pure."""

from __future__ import annotations

from dataclasses import dataclass, replace

from refrain.acting.result import StepResult, Write, WriteStatus
from refrain.acting.verify.checks import requests_for
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.messages import new_messages
from refrain.acting.verify.rules import RULES, Objection
from refrain.acting.verify.write_status import (
    effect_in_application,
    form_is_back,
    is_validation,
    posted_to_another_site,
    status_of,
)
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Effect
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import Cause

_BLOCKED = (Code.FORBIDDEN, Code.NEEDS_APPROVAL)
_BLINDING = (Code.INTERRUPTED, Code.BROWSER_CRASHED, Code.APP_CRASHED, Code.INTERNAL)  # a request may leave unseen
_HINTS = {Code.TIMEOUT: "If the site is just slow, raise --timeout.", Code.NAVIGATION_FAILED: "Check the address."}
_QUOTED = 6  # of the page's messages, in an error


@dataclass(frozen=True)
class Verdict:
    facts: Facts
    delivered: Delivered
    writes: tuple[Write, ...] = ()
    effect: Effect | None = None  # what the step turned out to be, where no request can tell
    rule: str = ""  # the one that failed it
    error: RefrainError | None = None

    def added_to(self, result: StepResult) -> StepResult:
        facts = self.facts
        return replace(
            result,
            delivered=self.delivered,
            observation=facts.observation,
            write_requests=facts.write_requests,
            page_errors=tuple(error.text for error in facts.errors),
            unmet=facts.unmet,
            writes=self.writes,
            effect=self.effect,
            heals=result.heals + facts.heals,
        )


def judge(facts: Facts) -> Verdict:
    """For a step that was delivered and observed to its end."""
    for rule in RULES:
        if objection := rule.apply(facts):
            rejected = _was_rejected(facts)
            verdict = _with_writes(Verdict(facts, Delivered.YES, rule=rule.name), rejected=rejected)
            return replace(verdict, error=_error(objection, verdict, rejected=rejected))
    return _with_writes(Verdict(facts, Delivered.YES))


def judge_cut_short(facts: Facts, delivered: Delivered, code: Code, *, blocked: bool) -> Verdict:
    """For a step that an error with this code ended early. `blocked` says that a dry run stopped a request of it."""
    if (blocked or code in _BLOCKED) and not facts.write_requests:
        delivered = Delivered.NO
    elif facts.may_write and code in _BLINDING:
        delivered = Delivered.UNKNOWN
    return _with_writes(Verdict(facts, delivered, rule="cut short"))


def _was_rejected(facts: Facts) -> bool:
    """Whether the page turned down what was typed, so that surely nothing was saved."""
    own = [request for request in facts.write_requests if request.cause is not Cause.EARLIER]
    if len(own) > 1 or not is_validation(facts.errors, facts.element, facts.observation, facts.lexicon):
        return False
    return form_is_back(facts.element, facts.observation) if own and own[0].redirected else True


def _with_writes(verdict: Verdict, *, rejected: bool = False) -> Verdict:
    facts, failed = verdict.facts, bool(verdict.rule)
    if facts.write_requests:
        writes = (
            Write(str(request), status_of(request, failed=failed, rejected=rejected), request.status)
            for request in facts.write_requests
        )
        return replace(verdict, writes=tuple(writes))
    if verdict.delivered is Delivered.NO or facts.action.effect is Effect.READ:
        return verdict
    wrote, effect = _write_with_no_request(facts, failed=failed)
    may_have_left_unseen = verdict.delivered is Delivered.UNKNOWN and (
        facts.action.has(Trait.ACTIVATES) or facts.may_write
    )
    was_held_back = facts.observation.dialog or facts.observation.invalid or rejected
    if was_held_back or not (wrote or may_have_left_unseen):
        return replace(verdict, effect=effect)
    what = f"{facts.action.verb} {facts.element}" if facts.element else str(facts.action)
    return replace(verdict, effect=effect, writes=(Write(what, WriteStatus.IN_DOUBT if failed else WriteStatus.DONE),))


def _write_with_no_request(facts: Facts, *, failed: bool) -> tuple[bool, Effect | None]:
    """Whether the step wrote although its site got no request, and the effect that a recording should give it."""
    action, element, observation = facts.action, facts.element, facts.observation
    activates = action.has(Trait.ACTIVATES)
    if facts.windows_before is not None and facts.may_write and not action.effect:
        effect = Effect.WRITE if failed else effect_in_application(element, facts.windows_before, observation)
        return effect is Effect.WRITE, effect
    if activates and not action.in_setup and posted_to_another_site(element, observation, facts.lexicon):
        return True, Effect.WRITE
    # A write over a WebSocket is known only by the flow's word for it.
    lacks_its_request = any(check.request and not requests_for(check, observation) for check in action.checks)
    only_edits_a_form = element is not None and bool(element.form) and not activates
    return bool(action.effect) and not (lacks_its_request or only_edits_a_form), None


def _error(objection: Objection, verdict: Verdict, *, rejected: bool) -> RefrainError:
    observation = verdict.facts.observation
    shown = verdict.facts.errors or [
        each for each in new_messages(observation) if each.tone != "text" or not observation.navigated
    ]
    quoted = " ".join(f'"{text}"' for text in dict.fromkeys(each.text for each in shown[:_QUOTED]))
    message = objection.message + (f" The page says: {quoted}" if quoted else "")
    statuses = {write.status for write in verdict.writes}
    if WriteStatus.IN_DOUBT in statuses:
        return RefrainError(Code.IN_DOUBT, message, "The write may have happened. Look before you try it again.")
    if WriteStatus.REJECTED in statuses or observation.invalid or rejected:
        hint = "It was rejected, so nothing was saved. Correct the values."
        return RefrainError(Code.EXPECTATION_FAILED, message, hint)
    return RefrainError(objection.code, message, _HINTS.get(objection.code, "This step wrote nothing."))
