"""Where a flow would not do what was recorded, it refuses to run."""

from dataclasses import replace
from pathlib import Path

import pytest

from refrain.flow.writer import write_flow
from refrain.lexicon import load_lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.entry import JournalHeader
from refrain.recorder.journal import JournalContents
from refrain.surfaces.observation import Dialog, Request
from tests.recorder.entries import HOME, compiled, element, entry
from tests.support.shell import FLOW

SAVE = entry("click", element("button", "Save"), writes=(Request("POST", f"{HOME}save", status=200),))
IN_DOUBT = replace(SAVE, failed="IN_DOUBT")
HELD = replace(SAVE, failed="NEEDS_APPROVAL", writes=(), delivered=False)
MISSED, REASON = replace(HELD, failed="NOT_ACTIONABLE"), entry("fill", element("textbox", "Reason"), "Late")
BROKE = replace(SAVE, failed="NAVIGATION_FAILED", writes=())
ASKS = replace(SAVE, writes=(), observation=replace(SAVE.observation, dialog=Dialog("confirm", "Sure?")))


@pytest.mark.parametrize(
    ("entries", "is_marked"),
    [
        ([SAVE, IN_DOUBT], True),
        ([IN_DOUBT, SAVE], False),
        ([SAVE, replace(SAVE, failed="NOT_FOUND", writes=(), delivered=False)], False),
        ([REASON, MISSED], True),
        ([REASON, MISSED, entry("get", element("status", "Found"), options={"into": "said"})], False),
        ([REASON, entry("click", element("button", "Find"), leads_to=f"{HOME}found"), MISSED], False),
        ([HELD], True),
        ([SAVE, REASON, HELD], True),
        ([SAVE, HELD], False),
        ([HELD, replace(SAVE, writes=(), risk="it deletes")], False),
        ([replace(SAVE, failed="EXPECTATION_FAILED")], True),
        ([replace(SAVE, failed="EXPECTATION_FAILED"), SAVE], False),
        ([BROKE], True),
        ([SAVE, BROKE], True),
        ([BROKE, SAVE], False),
        ([replace(BROKE, failed="TIMEOUT")], True),
        ([SAVE, entry("click", element("link", "Help"), failed="NAVIGATION_FAILED")], False),
        ([SAVE, ASKS], True),
        ([SAVE, ASKS, entry("dialog", options={"answer": "dismiss"})], False),
    ],
)
def test_a_flow_that_lacks_the_end_of_its_job_is_marked(entries, is_marked):
    assert compiled(*entries).interrupted is is_marked


@pytest.mark.parametrize(("field", "is_marked"), [("code", True), ("user", False)])
def test_a_flow_that_fills_a_field_which_only_a_failed_step_brought_is_marked(field, is_marked):
    refused = entry("click", element("button", "Go", form="/form\n/in user"), writes=SAVE.writes, failed="IN_DOUBT")
    refused = replace(refused, observation=replace(refused.observation, forms=("/in user code",)))
    filled = entry("fill", element("textbox", field, field=field), "12")
    assert compiled(refused, filled, SAVE).interrupted is is_marked


@pytest.mark.parametrize(("address", "typed"), [("view/7/edit", "7"), ("", "seven")])
def test_a_value_that_the_flow_would_not_follow_is_refused(cli, address, typed):
    entries = [entry("open", None, HOME + address), entry("fill", element("textbox", "Search"), typed), SAVE]
    flow, _ = compile_flow(
        JournalContents(JournalHeader("job", ".", params={"room": "7"}), entries), load_lexicon(), Path()
    )
    (cli.folder / FLOW).write_bytes(write_flow(flow))
    cli.refrain("check", FLOW)
    cli.put("rows.csv", "room\n7\n8")
    for ran in (cli.replay_fails(room="8"), cli.replay_fails("--rows", "rows.csv")):
        assert ran.status == 2 and '"8"' in ran.error["message"] and "{{ room }}" in ran.error["hint"]


def test_a_recording_that_ends_at_a_held_step_does_not_replay_as_done(inline, site):
    site.serve("<button onclick=tell('gone')>Delete</button>")
    inline.open(site.url)
    assert inline.fails("click", "text=Delete")["code"] == "NEEDS_APPROVAL"
    inline.close()
    assert "interrupted" in inline.replay_fails().error["message"]
