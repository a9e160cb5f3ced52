"""`journal-1-full.jsonl` has every event and every key of format 1. Its values are placeholders."""

import json
from pathlib import Path

from refrain.flow.model import Step
from refrain.recorder.entry import Entry
from refrain.recorder.journal import Journal
from refrain.recorder.recording import Recording
from refrain.surfaces.observation import Dialog, Observation
from refrain.vault import Vault

SAMPLE = Path(__file__).with_name("journal-1-full.jsonl")


def events(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def test_keys_that_differ_from_their_fields_are_read():
    first, amended = Journal(SAMPLE, Vault()).read().entries
    assert first.capture.element.name == "name"  # "sighting"
    assert first.observation.url_before == "url_before"  # "effects"
    assert first.observation.dialog == Dialog("kind", "text")  # "question"
    assert (amended.observation.url_before, amended.failed) == ("late", "UNDONE")


def test_what_is_read_is_written_again_with_the_same_keys_and_values(tmp_path):
    """A key that is no longer known would be dropped in silence, so this is what shows that none is lost."""
    old = Journal(SAMPLE, Vault()).read()
    recording = Recording.start(tmp_path / "journal.jsonl", old.header, Vault())
    recording.declare_secret(*old.secrets)
    recording.add_params({"order": "A-1042"})
    recording.add_stop(*old.stops)
    recording.add(old.entries[0])
    at = recording.add(Entry(Step("click")))
    recording.amend(at, Entry(Step("click"), observation=Observation(url_before="late")))
    recording.drop([at])
    recording.add_escalation(*old.escalations)
    recording.note(*old.notes)
    recording.resume(old.stops[0].then)
    recording.interrupt(old.why)

    expected = events(SAMPLE)
    # The header and the stop were read with what later events had added to them.
    expected[0]["opening"]["params"]["order"] = "A-1042"
    expected[3]["stop"]["then"] = "retry"
    assert events(recording.journal.path) == expected
