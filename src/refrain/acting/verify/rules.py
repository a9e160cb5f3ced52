"""The rules that can fail a delivered step. They are pure, and the first in `RULES` that objects decides.

To add a rule, write a function from Facts to an Objection or None, and give it its place in the table at the end.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from refrain.acting.verify.checks import requests_for, status_fits
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.messages import new_messages
from refrain.acting.verify.write_status import form_is_back
from refrain.acting.writes import is_beacon, is_outage
from refrain.errors import Code
from refrain.flow.verbs import Trait
from refrain.surfaces.observation import Cause, Message, Request


@dataclass(frozen=True)
class Objection:
    message: str
    code: Code = Code.EXPECTATION_FAILED


@dataclass(frozen=True)
class VerdictRule:
    name: str  # as the trace shows it
    apply: Callable[[Facts], Objection | None]
    final: bool = False  # waiting cannot undo it, so the observe stage stops as soon as it applies


def has_failed_for_good(facts: Facts) -> bool:
    return any(rule.apply(facts) for rule in RULES if rule.final)


def dialog_lingers(facts: Facts) -> bool:
    """Whether an application's dialog is still open after its OK. Nothing else would show that it is at work."""
    action, element, windows = facts.action, facts.element, facts.observation.page.headings
    if not (facts.may_write and element and element.dialog) or action.checks or facts.observation.exited:
        return False
    label = element.submits if action.verb == "press" else element.name
    closes = "submit" in element.traits or any(facts.lexicon.starts_with(kind, label) for kind in ("assent", "commit"))
    return closes and element.dialog in windows[1:] and len(windows) == facts.windows_before


def _form_invalid(facts: Facts) -> Objection | None:
    invalid = facts.observation.invalid
    if invalid and facts.action.has(Trait.ACTIVATES) and not facts.write_requests:
        return Objection(f"The form was not sent. {' '.join(invalid)}")
    return None


def _write_failed(facts: Facts) -> Objection | None:
    for request in facts.write_requests:
        succeeded_later = any(str(other) == str(request) and other.succeeded for other in facts.write_requests)
        renewed_its_token = request.status in (401, 419) and succeeded_later
        if request.failed and not (request.cause is Cause.ARRIVAL or renewed_its_token or _is_expected(facts, request)):
            return Objection(f"{request} {_how_it_failed(request)}.")
    return None


def _timed_out(facts: Facts) -> Objection | None:
    awaited = facts.observation.unsettled
    return Objection(f"Time ran out while waiting for {awaited}.", Code.TIMEOUT) if awaited else None


def _page_failed(facts: Facts) -> Objection | None:
    for request in facts.observation.requests:
        brings_its_data = not facts.recording and request.cause is Cause.DIRECT and is_outage(request)
        is_needed = request == facts.observation.arrival or brings_its_data
        if is_needed and request.failed and not (_is_expected(facts, request) or is_beacon(request, facts.lexicon)):
            return Objection(f"{request.url} {_how_it_failed(request)}.", Code.NAVIGATION_FAILED)
    return None


def _dialog_still_open(facts: Facts) -> Objection | None:
    if dialog_lingers(facts) and not (facts.recording or facts.action.is_recorded):
        return Objection("Its dialog is still open. If it should be, give the step an <expect>.")
    return None


def _expectation_unmet(facts: Facts) -> Objection | None:
    if facts.heals or not facts.shortfalls:
        return None
    (check, why), dialog = facts.shortfalls[0], facts.observation.dialog
    return Objection(f"Expected {check}, but {why}." + (f' The page asks: "{dialog.text}".' if dialog else ""))


def _refused_on_the_page(facts: Facts) -> Objection | None:
    """A button such as Save sent nothing and led nowhere, and the page complains."""
    observation, element = facts.observation, facts.element
    if facts.write_requests or not _page_complains(facts):
        return None
    says_commit = element is not None and facts.lexicon.starts_with("commit", element.name)
    stayed = not observation.navigated and observation.page.url == observation.url_before
    if stayed and (observation.submitted or facts.may_write or says_commit):
        return Objection("It was not accepted.")
    return None


def _write_answered_with_error(facts: Facts) -> Objection | None:
    observation = facts.observation
    if not facts.write_requests or not _page_complains(facts):
        return None
    moved_on = observation.page.url != observation.url_before and not form_is_back(facts.element, observation)
    redirected = any(request.redirected for request in facts.write_requests)
    if moved_on and redirected and (facts.recording or facts.action.in_setup):
        return None  # the page that it led to has troubles of its own
    return Objection(f"{facts.write_requests[-1]} was answered with an error.")


def _page_complains(facts: Facts) -> bool:
    """Whether the page shows a new error that speaks against the step, although all its checks hold."""
    expected = [check.text for check in facts.action.checks if check.text and not check.gone]

    def counts(error: Message) -> bool:
        """Text in no message box counts only where nothing else says that the step worked."""
        is_plain = error.tone in ("text", "drawn")
        return not (expected and is_plain) or any(text.is_in(error.text) for text in expected)

    errors = list(filter(counts, facts.errors))
    expects_an_error = any(
        facts.lexicon.find(kind, str(text)) for text in expected for kind in ("failure", "validation")
    )
    if not errors or expects_an_error or not facts.action.has(Trait.ACTIVATES):
        return False
    also_succeeded = any(
        each.tone == "success" and each.text not in facts.observation.said_before and each not in errors
        for each in new_messages(facts.observation)
    )
    return not (also_succeeded and facts.recording)  # the flow will know these errors as ones that come with success


def _is_expected(facts: Facts, request: Request) -> bool:
    """Whether the flow expects this request's status, or the recording saw it fail too."""
    named = [
        check for check in facts.action.checks if check.status and request in requests_for(check, facts.observation)
    ]
    return facts.action.tolerates(str(request)) or any(status_fits(check, request) for check in named)


def _how_it_failed(request: Request) -> str:
    return f"was answered with HTTP {request.status}" if request.status else f"failed with {request.failure}"


RULES = (
    VerdictRule("form invalid", _form_invalid, final=True),
    VerdictRule("write failed", _write_failed, final=True),
    VerdictRule("timed out", _timed_out, final=True),
    VerdictRule("page failed", _page_failed, final=True),
    VerdictRule("dialog still open", _dialog_still_open),
    VerdictRule("expectation unmet", _expectation_unmet),
    VerdictRule("refused on the page", _refused_on_the_page),
    VerdictRule("write answered with an error", _write_answered_with_error),
)
