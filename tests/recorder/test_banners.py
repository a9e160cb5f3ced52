"""Closing what came unasked is optional. What the job asked for, or did in a dialog, is not."""

from dataclasses import replace

import pytest

from refrain.acting.locate.banners import _ways_out
from refrain.lexicon import load_lexicon
from refrain.surfaces.observation import Request
from tests.recorder.entries import HOME, compiled, element, entry

WELCOME, NOTICE = "Welcome to the editor", "Maintenance on Sunday"
SAVE = entry("click", element("button", "Save"), writes=(Request("POST", f"{HOME}save", status=200),))


def click(label, box, sends="", closes=True):
    writes = (Request("POST", HOME + sends, status=200),) if sends else ()
    step = entry("click", element("button", label, dialog=box, overlay=f"{box} {label}"), writes=writes)
    return replace(step, observation=replace(step.observation, closed_modal=closes, changed=True))


@pytest.mark.parametrize(
    ("entries", "optional"),
    [
        ([click("Close", WELCOME, "api/users/me"), SAVE], [True, False]),
        ([click("Next", WELCOME, closes=False), click("Done", "Your blocks"), SAVE], [True, True, False]),
        ([click("OK", NOTICE), SAVE], [True, False]),
        ([click("Got it", NOTICE, "notices/dismiss"), SAVE], [True, False]),
        ([click("Close", "Ticket 7", "tickets/7/close"), SAVE], [False, False]),
        ([click("Acme Ltd", WELCOME), SAVE], [False, False]),
        ([click("Start", WELCOME, "shifts")], [False]),
        ([click("OK", "Post the welcome pack?", "packs"), SAVE], [False, False]),
        ([entry("click", element("button", "Edit")), click("Close", "Welcome pack", "packs/7"), SAVE], [False] * 3),
        ([SAVE, click("OK", "Order placed"), SAVE], [False, False, False]),
    ],
)
def test_only_what_came_unasked_and_wrote_nothing_of_the_job_is_optional(entries, optional):
    assert [step.optional for step in compiled(*entries).steps()][1:] == optional


@pytest.mark.parametrize(
    ("box", "labels", "chosen"),
    [
        (WELCOME, ["Take me there", "Close"], ["Close"]),
        ("What's new", ["Got it"], ["Got it"]),
        ("Welcome! We use cookies", ["Got it"], []),
        (WELCOME, ["Continue"], []),
        ("This customer is on hold", ["Close"], []),
    ],
)
def test_a_replay_closes_a_welcome_only_in_a_way_that_agrees_to_nothing(box, labels, chosen):
    controls = [element("button", label, dialog=box, overlay=box) for label in labels]
    assert [each.name for each in _ways_out(controls, load_lexicon())] == chosen
