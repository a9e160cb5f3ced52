"""A form's one submit button under another label, and a select that has become radio buttons."""

from dataclasses import replace

import pytest

from refrain.flow.model import Effect, Target
from refrain.lexicon import load_lexicon
from refrain.targeting.bound import BoundTarget
from refrain.targeting.element import Element, Page
from refrain.targeting.resolver import resolve
from refrain.targeting.similarity import appearance_of
from tests.support.site import Site

SUBMIT = Element(
    role="button", tag="button", path="form/button", form="form\n/tickets/7 title team", request="POST /tickets/7",
    traits=("submit", "sole"), page=Page(headings=("All tickets",)),
)  # fmt: skip


def is_followed(then, now, before=SUBMIT, effect=Effect.WRITE, **changes):
    bound = BoundTarget.bind(Target("button", then), appearance_of(before), {}, effect)
    return bool(resolve(bound, [replace(SUBMIT, name=now, **changes)], load_lexicon()).element)


@pytest.mark.parametrize(
    ("then", "now"),
    [("Save", "Create"), ("Save draft", "Create"), ("Submit", "Add"), ("Save", "Create ticket"), ("保存", "提交")],
)
def test_the_only_submit_button_is_followed_to_a_label_that_hands_in(then, now):
    assert is_followed(then, now)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        *[("Save", now) for now in ("Publish", "Send", "Discard", "Don't save", "Frobnicate", "Save all", "Sign in")],
        ("Save", "Create invoice"),
        ("Save", "Save draft"),
        ("Save draft", "Submit"),
        ("Create", "Update"),
        ("Search", "Create"),
    ],
)
def test_it_is_not_followed_to_any_other_label(then, now):
    assert not is_followed(then, now)


def test_it_is_followed_only_while_it_is_alone_in_the_same_form():
    assert is_followed("Save", "Create", form="div/form\n/tickets/8 team title", request="POST /tickets/8")
    assert not is_followed("Save", "Create", form="form\n/tickets/7 title team owner")
    assert not is_followed("Save", "Create", request="POST /tickets/7/copy")
    assert not is_followed("Save", "Create", traits=("submit",))
    assert not is_followed("Save", "Create", before=replace(SUBMIT, traits=("submit",)))
    assert not is_followed("Save", "Create", effect=Effect.IRREVERSIBLE)


def select(label, field, *options):
    choices = "".join(f"<option>{each}" for each in options)
    return f"<p><label for={field}>{label}</label> <select form=f id={field} name={field}>{choices}</select>"


def radios(field, *options):
    return "".join(f"<label><input form=f type=radio name={field} value={each}> {each}</label>" for each in options)


def ticket(outside, inside, label):
    sends = "tell([...new FormData(this).values()].join()); return false"
    return f'<h1>Ticket</h1>{outside}<form id=f onsubmit="{sends}">{inside}<p><button>{label}</button></form>'


def test_a_replay_follows_selects_that_became_radio_buttons_and_a_renamed_submit_button(inline):
    levels, teams = ("Low", "Medium", "High"), ("Sales", "Legal")
    selects = select("Priority", "priority", *levels) + select("Risk", "risk", *levels)
    by_label = (
        f"<fieldset><legend>Risk</legend>{radios('r', *levels)}</fieldset>"
        f"<div><span>Priority</span><div>{radios('p', *levels)}</div></div>"
    )
    by_field = f"<div role=radiogroup aria-label='Who handles it?'>{radios('team', *teams)}</div>"
    steps = [("select", "#priority", "High"), ("select", "#risk", "Medium"), ("select", "#team", "Legal")]
    with Site() as site:
        site.serve(ticket(selects, select("Team", "team", *teams), "Save"))
        inline.record(site.url, *steps, ("click", "text=Save"), team="Legal")
        site.serve(ticket(by_label, by_field, "Create"))
        ran = inline.replay("--json", "--timeout", "5s", team="Sales")
        assert site.told == ["Medium,High,Sales"], ran.said

        clears_priority = "<script>f.onchange = () => document.querySelector('[name=p]').checked = true</script>"
        site.serve(ticket(by_label, by_field, "Create") + clears_priority)
        assert "High" in str(inline.replay_fails("--timeout", "5s", team="Sales").error)
        assert site.told == []
