"""Each caller is told what to do in its own terms, and never of a flag that it does not have."""

import asyncio
import json
from pathlib import Path

import pytest

import refrain
from refrain.errors import RefrainError
from refrain.integrations.service.rows import write_batch
from refrain.replayer.batch.ledger import KeyScheme
from refrain.replayer.batch.rows import BatchRows
from refrain.replayer.prepare.inputs import BoundInputs, Inputs
from refrain.replayer.prepare.program import Program
from refrain.vault import Vault
from tests.support.model import ScriptedModel, calls
from tests.support.scenario import button
from tests.support.shell import FLOW

NOWHERE = "https://shop.example/"  # the runs that name it are refused before a browser starts


def test_python_is_told_of_keywords_and_a_shell_of_flags(inline):
    inline.write(NOWHERE, '<click name="Close" effect="irreversible"/>')
    flow = inline.folder / FLOW
    assert "Or add --allow-irreversible." in inline.refrain("replay", FLOW, ok=False).err
    for call in (lambda: refrain.replay(flow), lambda: asyncio.run(refrain.replay_async(flow))):
        with pytest.raises(RefrainError) as held:
            call()
        assert held.value.hint.endswith("Or pass allow_irreversible=True.") and held.value.approval
        assert "--allow" not in json.dumps(held.value.as_json())
        assert held.value.__notes__ == [f"Hint: {held.value.hint}"]
    with pytest.raises(RefrainError) as exists, refrain.record(NOWHERE, flow):
        pass
    assert exists.value.as_json()["hint"].endswith("Or pass force=True.")


def test_the_service_names_rows_and_keys_as_its_caller_sent_them(inline, tmp_path):
    inline.write(NOWHERE, '<fill name="Note" value="{{ note }}"/>', '<param name="note"/>')
    inputs = Inputs(Path(FLOW), inline.folder, {})
    bound_inputs = BoundInputs(Program(inputs.path, inline.folder), inputs, Vault())

    def rows_of(*rows):
        return BatchRows(bound_inputs, write_batch(tmp_path, {"rows": rows}))

    def refusal(call):
        with pytest.raises(RefrainError) as refused:
            call()
        return f"{refused.value.message} {refused.value.hint}"

    assert refusal(lambda: rows_of({"note": "a"}, {"size": "b"})) == (
        'row 2: There is no column "note". The columns are "size". Give it in every row.'
    )
    assert refusal(lambda: rows_of({"notes": "a"})).endswith('Did you mean "notes" for "note"? Rename it.')
    assert refusal(lambda: rows_of({"note": "a"}).scheme(KeyScheme(("note",), keyed=True))) == (
        '"rows": This batch was begun with "key" note. Go on in the same way, or give a new "batch".'
    )
    # The caller's own text is left as it is, even where it looks like an option.
    assert rows_of({"note": "a", "my --key": "b"}).notices == [
        '"rows": Ignored, as the flow has no use for them: "my --key".'
    ]


def test_do_takes_the_common_options_and_offers_only_flags_that_it_has(inline, site):
    site.serve(button("Delete account"))
    with ScriptedModel() as model, pytest.MonkeyPatch.context() as patch:
        for name, value in model.environment().items():
            patch.setenv(name, value)

        def hint_of(reply, *options):
            model.script(reply)
            return inline.refrain("do", "Leave", "--url", site.url, "--json", *options, ok=False).error["hint"]

        held = hint_of(calls("click", target="button"), "--verbose")
        assert held.startswith("It was not taken. Run this at a terminal") and "--allow" not in held
        assert hint_of(calls("snapshot"), "--max-steps", "1").endswith("Or add --max-steps 2.")
    assert site.told == []
