"""The fifth stage of a step: says from the facts whether it worked, and what became of its writes. It is pure."""

from __future__ import annotations

from dataclasses import dataclass, replace

from refrain.acting.result import StepResult, Write, WriteStatus
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.messages import new_messages
from refrain.acting.verify.rules import RULES, Objection
from refrain.acting.verify.write_status import was_rejected, writes_of
from refrain.errors import Code, Delivered, RefrainError
from refrain.flow.model import Effect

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
            rejected = was_rejected(facts)
            writes, effect = writes_of(facts, Delivered.YES, failed=True, rejected=rejected)
            verdict = Verdict(facts, Delivered.YES, writes, effect, rule.name)
            return replace(verdict, error=_error(objection, verdict, rejected=rejected))
    return Verdict(facts, Delivered.YES, *writes_of(facts, Delivered.YES))


def judge_cut_short(facts: Facts, delivered: Delivered, code: Code, *, blocked: bool) -> Verdict:
    """For a step that an error with this code ended early. `blocked` says that a dry run stopped a request of it."""
    if (blocked or code in _BLOCKED) and not facts.write_requests:
        delivered = Delivered.NO
    elif facts.may_write and code in _BLINDING:
        delivered = Delivered.UNKNOWN
    return Verdict(facts, delivered, *writes_of(facts, delivered, failed=True), rule="cut short")


def _error(objection: Objection, verdict: Verdict, *, rejected: bool) -> RefrainError:
    observation = verdict.facts.observation
    shown = verdict.facts.errors or [
        each for each in new_messages(observation) if each.tone != "text" or not observation.navigated
    ]
    quotes = tuple(dict.fromkeys(each.text for each in shown[:_QUOTED]))
    quoted = " ".join(f'"{text}"' for text in quotes)
    message = objection.message + (f" The page says: {quoted}" if quoted else "")
    statuses = {write.status for write in verdict.writes}
    if WriteStatus.IN_DOUBT in statuses:
        code, hint = Code.IN_DOUBT, "The write may have happened. Look before you try it again."
    elif WriteStatus.REJECTED in statuses or observation.invalid or rejected:
        code, hint = Code.EXPECTATION_FAILED, "It was rejected, so nothing was saved. Correct the values."
    else:
        code, hint = objection.code, _HINTS.get(objection.code, "This step wrote nothing.")
    return RefrainError(code, message, hint, quotes=quotes)
