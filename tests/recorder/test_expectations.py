"""What a write is expected to bring leaves out all that was true of one run only."""

from dataclasses import replace
from pathlib import Path

import pytest

from refrain.lexicon import load_lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.entry import JournalHeader
from refrain.recorder.journal import JournalContents
from refrain.surfaces.observation import Message, Request
from refrain.targeting.element import Page
from tests.recorder.entries import HOME, compiled, element, entry

POST = Request("POST", f"{HOME}orders", status=200, carries=("abcd",))
NEWS = "Would you like to hear of new versions?"


def last_step(*entries, **params):
    contents = JournalContents(JournalHeader("job", ".", params=params), [entry("open", None, HOME), *entries])
    flow = compile_flow(contents, load_lexicon(), Path())[0]
    return list(flow.steps())[-1], flow


def saying(step, *messages):
    messages = tuple(Message(each, live=True, fresh=True) if isinstance(each, str) else each for each in messages)
    return replace(step, observation=replace(step.observation, messages=messages, watched=True))


def texts(step):
    return [each.text for each in step.expects if each.text]


def test_an_uploaded_file_is_expected_by_the_name_of_the_runs_file():
    upload = entry("upload", element("button", "Attach"), "{{ file }}", writes=(POST,))
    step, _ = last_step(saying(upload, "site plan.png uploaded"), file="/scans/site plan.png")
    assert texts(step) == ["{{ file | basename }} uploaded"]


@pytest.mark.parametrize("aside", [NEWS, "Tip: drag rows to sort them", "Welcome to your orders"])
def test_a_tip_or_an_offer_is_not_expected(aside):
    step, _ = last_step(saying(entry("click", element("button", "Save"), writes=(POST,)), aside, "Tilaus lisätty"))
    assert texts(step) == ["Tilaus lisätty"]


def test_the_name_of_the_record_that_a_value_chose_is_not_expected():
    button = replace(element("button", "Save"), page=Page(HOME, heading="Edit Acme Ltd", headings=("Edit Acme Ltd",)))
    search = entry("fill", element("textbox", "Number"), "4711")
    step, _ = last_step(search, saying(entry("click", button, writes=(POST,)), "Acme Ltd was saved"), number="4711")
    assert texts(step) == ["* was saved"]


def test_a_preference_that_is_saved_beside_the_job_is_not_expected():
    writes = (POST, Request("POST", f"{HOME}tips/seen", status=200))
    step, _ = last_step(entry("click", element("button", "Save"), writes=writes))
    assert [each.request for each in step.expects] == ["POST /orders"]


@pytest.mark.parametrize("answered_a_try", [False, True])
def test_an_alert_that_the_page_showed_by_itself_may_come_during_the_write(answered_a_try):
    save, alert = entry("click", element("button", "Save"), writes=(POST,)), Message("Huolto alkaa pian", "alert")
    tries = [replace(saying(save, replace(alert, fresh=True)), failed="IN_DOUBT")] if answered_a_try else []
    step, flow = last_step(*tries, saying(save, alert))
    assert (alert.text in flow.evidence[step.target.seen].errors) is not answered_a_try


@pytest.mark.parametrize(("shown", "expected"), [("Order #4711", ["Order #*"]), ("Repair #4711", [])])
def test_the_kind_of_the_record_that_a_value_chose_is_expected_only_if_its_address_says_it_too(shown, expected):
    search = entry("fill", element("textbox", "Customer"), "Acme Ltd")
    find = entry("click", element("button", "Find"), leads_to=f"{HOME}orders/4711")
    find = replace(find, observation=replace(find.observation, page=Page(f"{HOME}orders/4711", heading=shown)))
    step, _ = last_step(search, find, customer="Acme Ltd")
    assert [each.heading for each in step.expects if each.heading] == expected


@pytest.mark.parametrize(("said", "expected"), [("5 options available.", []), ("Order saved.", ["Order saved."])])
def test_what_only_screen_readers_are_told_is_expected_only_if_it_confirms(said, expected):
    save = entry("click", element("button", "Save"), writes=(POST,))
    step, _ = last_step(saying(save, Message(said, live=True, is_unseen=True, fresh=True)))
    assert texts(step) == expected


@pytest.mark.parametrize(("tone", "expected"), [("alert", ["Korvattu * kohtaa*"]), ("", [])])
def test_an_applications_message_box_is_expected_but_not_its_question(tone, expected):
    said = Message("Korvattu 3 kohtaa", tone, live=True, fresh=True)
    click = saying(entry("click", element("button", "Korvaa")), said)
    observation = replace(click.observation, modals=(said.text,))
    step, _ = last_step(replace(click, step=replace(click.step, on="desktop"), observation=observation))
    assert texts(step) == expected


@pytest.mark.parametrize(
    ("before", "after", "kept"),
    [("No bills", "Trip", ""), ("Failed jobs", "Failed jobs", "Failed jobs"), ("New bill", "Trip", "New bill")],
)
def test_the_heading_of_a_list_that_was_empty_until_the_job_wrote_is_no_evidence(before, after, kept):
    def on_page(step, heading):
        return replace(step, observation=replace(step.observation, page=Page(f"{HOME}bills", heading=heading)))

    going = on_page(entry("goto", None, f"{HOME}bills", leads_to=f"{HOME}bills"), before)
    button = replace(element("button", "Add"), page=going.observation.page)
    flow = compiled(going, on_page(entry("click", button, url=f"{HOME}bills", writes=(POST,)), after))
    assert [each.heading for each in flow.evidence.values()] == [kept]
