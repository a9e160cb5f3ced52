"""The journal leaves Refrain's own keys unmasked, but a user may give a value the same name as one of them."""

import pytest

from refrain.recorder.entry import JournalHeader, ReplayStop
from refrain.recorder.recording import Recording
from refrain.vault import Secret, Vault


@pytest.mark.parametrize("name", ["answer", "button", "code"])
def test_a_value_that_turns_out_to_be_a_secret_is_masked_whatever_its_name(tmp_path, name):
    values = {name: "Rex-1987"}
    recording = Recording.start(tmp_path / "journal.jsonl", JournalHeader("job", ".", params=dict(values)), Vault())
    recording.add_params(values)
    recording.add_stop(ReplayStop(step=1, at=0, variables=values))
    recording.add_secret(Secret(name, "Rex-1987"), "")
    stored = recording.journal.path.read_text()
    assert "Rex-1987" not in stored and stored.count(f"[secret:{name}]") == 3
