"""The verdict on a delivered step, from facts alone."""

from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.acting.action import Action, Check
from refrain.acting.context import StepContext
from refrain.acting.result import Heal, WriteStatus
from refrain.acting.verify.facts import Facts
from refrain.acting.verify.rules import RULES
from refrain.acting.verify.verdict import judge
from refrain.errors import Code, Delivered
from refrain.flow.pattern import Pattern
from refrain.lexicon import load_lexicon
from refrain.surfaces.observation import Cause, Message, Observation, Request
from refrain.targeting.element import Element, Page

URL = "https://shop.example/orders"
SAVE = Element("1", "button", "Save", page=Page(URL))
SAVED = Check(text=Pattern(("Saved",)))
ERROR = Message("Something went wrong", "error", fresh=True)
LEXICON = load_lexicon()


def post(status, **more):
    return Request("POST", f"{URL}/7", status, cause=Cause.DIRECT, **more)


def facts(*writes, errors=(), element=SAVE, checks=(), shortfalls=(), **seen):
    observation = Observation(**{"page": Page(URL), "url_before": URL, "requests": writes, "messages": errors} | seen)
    context = StepContext(Action("click", checks=checks), element, url=URL)
    return Facts(context, observation, LEXICON, write_requests=writes, errors=errors, shortfalls=shortfalls)


def lingering():
    ok, windows = replace(SAVE, name="OK", dialog="Rename"), Page("app://files", headings=("Files", "Rename"))
    return replace(facts(element=ok, page=windows), may_write=True, windows_before=2)


BROKEN_PAGE = Request("GET", URL, 503, document=True)
CASES = {
    "form invalid": (facts(invalid=("Name is required.",)), Code.EXPECTATION_FAILED, []),
    "write failed": (facts(post(500)), Code.IN_DOUBT, [WriteStatus.IN_DOUBT]),
    "timed out": (facts(unsettled="the page"), Code.TIMEOUT, []),
    "page failed": (facts(requests=(BROKEN_PAGE,), arrival=BROKEN_PAGE), Code.NAVIGATION_FAILED, []),
    "dialog still open": (lingering(), Code.IN_DOUBT, [WriteStatus.IN_DOUBT]),
    "expectation unmet": (
        facts(post(200), checks=(SAVED,), shortfalls=((SAVED, "the page does not say so"),)),
        Code.IN_DOUBT,
        [WriteStatus.IN_DOUBT],
    ),
    "refused on the page": (facts(errors=(ERROR,)), Code.EXPECTATION_FAILED, []),
    "write answered with an error": (facts(post(200), errors=(ERROR,)), Code.IN_DOUBT, [WriteStatus.IN_DOUBT]),
}


@pytest.mark.parametrize("rule", [rule.name for rule in RULES])
def test_each_rule_decides_its_own_case(rule):
    given, code, statuses = CASES[rule]
    verdict = judge(given)
    assert (verdict.rule, verdict.error.code, [write.status for write in verdict.writes]) == (rule, code, statuses)


def test_a_write_that_nothing_speaks_against_is_done():
    verdict = judge(facts(post(303)))
    assert verdict.error is None and [write.status for write in verdict.writes] == [WriteStatus.DONE]


def test_a_refused_write_is_rejected():
    assert [write.status for write in judge(facts(post(422))).writes] == [WriteStatus.REJECTED]


def test_a_healed_expectation_fails_nothing():
    unmet = CASES["expectation unmet"][0]
    assert judge(replace(unmet, heals=(Heal("expectation", "Saved", "Stored"),))).error is None


def test_a_crash_during_a_possible_write_leaves_it_in_doubt():
    verdict = judge_cut_short(replace(facts(), may_write=True), Delivered.YES, Code.BROWSER_CRASHED, blocked=False)
    assert verdict.delivered is Delivered.UNKNOWN and [w.status for w in verdict.writes] == [WriteStatus.IN_DOUBT]


def test_a_step_whose_request_the_fence_blocked_delivered_nothing():
    verdict = judge_cut_short(replace(facts(), may_write=True), Delivered.YES, Code.FORBIDDEN, blocked=False)
    assert verdict.delivered is Delivered.NO and not verdict.writes


@given(st.lists(st.integers(200, 599), min_size=1, max_size=3), st.booleans())
def test_a_step_works_exactly_when_all_its_writes_are_done(statuses, complains):
    writes = [replace(post(status), url=f"{URL}/{at}") for at, status in enumerate(statuses)]
    verdict = judge(facts(*writes, errors=(ERROR,) if complains else ()))
    assert (verdict.error is None) == all(write.status is WriteStatus.DONE for write in verdict.writes)
    assert (verdict.error is None) == (max(statuses) < 400 and not complains)
