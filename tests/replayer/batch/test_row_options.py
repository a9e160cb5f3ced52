"""From the command line's words to the values that a batch's rows are run with."""

from pathlib import Path

import pytest

from refrain.cli.commands import PARSER
from refrain.cli.options import batch_of, inputs_of
from refrain.errors import RefrainError
from refrain.replayer.batch.rows import BatchRows
from refrain.replayer.run import Run

FLOW = """<flow format="2"><param name="name"/><param name="amount" type="number"/><param name="day" type="date"/>
<open url="http://pay.example"/><fill name="Name" value="{{ name }} {{ amount }} {{ day }}"/></flow>"""


@pytest.fixture
def values(tmp_path):
    def values(*options):
        Path(tmp_path, "flow.xml").write_text(FLOW)
        Path(tmp_path, "rows.csv").write_bytes("name;amount;day\nJiří;1.500;03/04/2027\n".encode("cp1250"))
        command = PARSER.parse(["replay", "flow.xml", "--rows", "rows.csv", *options], tmp_path, {})
        run = Run(inputs_of(command))
        return BatchRows(run.bound_inputs, batch_of(command)).validate(run.preflight).texts

    return values


def test_the_options_decide_what_the_file_does_not(values):
    found = values("--encoding", "Windows-1250", "--decimal", "comma", "--date-order", "DMY")
    assert found == {"name": "Jiří", "amount": "1500", "day": "2027-04-03"}


@pytest.mark.parametrize(
    "option", ["--encoding=klingon", "--encoding=rot13", "--encoding=unicode_escape", "--decimal=;", "--date-order=ydm"]
)
def test_a_value_that_an_option_does_not_know_is_refused(values, option):
    with pytest.raises(RefrainError, match=f"is not valid for {option.partition('=')[0]}"):
        values(option)
