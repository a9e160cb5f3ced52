"""A click with another button or a held key means what the page makes of it, so the compiler keeps it as it is."""

import base64
from pathlib import Path

import pytest

from refrain.flow.editing import Editor
from refrain.flow.lint import lint
from refrain.flow.model import Expect, Flow, Group, Step, Target
from refrain.flow.reader import read_flow
from refrain.flow.writer import write_flow
from refrain.lexicon import load_lexicon
from refrain.recorder.entry import JournalHeader, ReplayStop
from refrain.recorder.journal import JournalContents
from refrain.recorder.recording import Recording
from refrain.recorder.repair import repair_flow
from refrain.surfaces.observation import Request
from refrain.vault import Secret, Vault
from tests.recorder.entries import HOME, compiled, element, entry, lines

PLAIN = [{}, {"button": "left", "modifiers": ""}]
UNUSUAL = [{"button": "right"}, {"button": "middle"}, {"modifiers": "ctrl,shift"}]
HELP = HOME + "help"
FIELD = element("textbox", "Name", traits=("editable",))
PASSWORD = element("textbox", "Password", traits=("editable", "password"))
LINK = element("link", "Help", href="/help")

# For each: the steps around a click with the given options, and the verbs that are left if it is a plain one.
SIMPLIFIED = {
    "focus": (lambda how: [entry("click", FIELD, options=how), entry("fill", FIELD, "Ada")], ["fill"]),
    "checkbox": (
        lambda how: [entry("click", element("checkbox", "Rush", tag="input", type="checkbox"), options=how)],
        ["check"],
    ),
    "detour": (
        lambda how: [entry("click", LINK, options=how, leads_to=HELP), entry("back", url=HELP, leads_to=HOME)],
        [],
    ),
    "after a failure": (
        lambda how: [
            entry("click", LINK, leads_to=HOME + "gone", failed="REJECTED"),
            entry("click", LINK, options=how, leads_to=HELP),
        ],
        ["goto"],
    ),
}


@pytest.mark.parametrize("case", SIMPLIFIED)
def test_only_a_plain_click_is_dropped_or_rewritten(case):
    around, verbs = SIMPLIFIED[case]
    for how in PLAIN:
        assert [step.verb for step in compiled(*around(how)).steps()] == ["open", *verbs]
    for how in UNUSUAL:
        assert [step.options for step in compiled(*around(how)).steps() if step.verb == "click"] == [how]


def test_clicks_on_one_element_stay_apart_and_the_left_button_goes_without_saying():
    flow = compiled(*(entry("click", element("option", "Jug"), options=how) for how in PLAIN + UNUSUAL))
    assert lines(read_flow(write_flow(flow), "job.xml")) == [
        f'<click role="option" name="Jug"{rest}/>'
        for rest in ("", "", ' button="right"', ' button="middle"', ' modifiers="ctrl,shift"')
    ]


@pytest.mark.parametrize("how", PLAIN + UNUSUAL)
def test_only_a_plain_click_closes_a_banner(how):
    flow = compiled(entry("click", element("button", "Accept", overlay="We use cookies"), options=how))
    assert list(flow.steps())[-1].optional is (how in PLAIN)


@pytest.mark.parametrize("how", PLAIN + UNUSUAL)
def test_only_a_plain_click_ends_a_sign_in_and_no_later_click_stands_in_for_it(how):
    sent = (Request("POST", HOME + "login", 302),)
    flow = compiled(
        entry("fill", PASSWORD, "x"),
        entry("click", element("button", "Sign in"), options=how, writes=sent),
        entry("click", element("link", "Sign in history"), leads_to=HELP),
    )
    setups = [[step.verb for step in item.body] for item in flow.body if isinstance(item, Group)]
    assert setups == ([["fill", "click"]] if how in PLAIN else [])


def test_what_an_unusual_click_wrote_is_expected():
    sent = (Request("POST", HOME + "star", 200),)
    step = list(compiled(entry("click", LINK, options={"modifiers": "alt"}, writes=sent)).steps())[-1]
    assert (step.effect, step.expects) == ("write", (Expect("POST /star", "2xx"),))


@pytest.mark.parametrize("how", PLAIN + UNUSUAL)
def test_lint_takes_any_click_on_delete_for_a_write_but_the_right_one(how):
    flow = Flow("job", body=(Step("click", Target("button", "Delete"), options=how),))
    assert [finding.rule for finding in lint(flow, load_lexicon())] == ([] if how == UNUSUAL[0] else ["unchecked"])


def test_the_options_survive_a_repair_and_an_edit_of_the_target():
    source = f'<flow format="1">\n  <open url="{HOME}"/>\n  <click name="Old"/>\n</flow>'.encode()
    contents = JournalContents(
        JournalHeader("job", ".", source=base64.b64encode(source).decode()),
        [entry("click", LINK, options={"button": "right", "modifiers": "shift"})],
        stops=[ReplayStop(step=2, at=0, origin=HOME, then="replace")],
    )
    editor = Editor(repair_flow(contents, load_lexicon(), Path(), interrupted=False)[0], "job.xml")
    editor.set(editor.step(2), {"name": "Manual"})
    assert lines(read_flow(editor.result(), "job.xml")) == [
        '<click role="link" name="Manual" button="right" modifiers="shift"/>'
    ]


def test_a_secret_that_spells_an_option_leaves_the_option_alone(tmp_path):
    recording = Recording.start(tmp_path / "journal.jsonl", JournalHeader("job", "."), Vault())
    how = {"button": "middle", "modifiers": "shift"}
    recording.add(entry("click", LINK, options=how))
    for name, value in how.items():
        assert recording.add_secret(Secret(name, value), "")
    assert recording.journal.read().entries[0].step.options == how
