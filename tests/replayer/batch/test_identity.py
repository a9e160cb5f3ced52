"""Which rows a run takes for done. The flow, the file and the ledger are real; no step is taken."""

import datetime
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from refrain.errors import RefrainError
from refrain.files import state_folder
from refrain.replayer.batch.flows import identity_of
from refrain.replayer.batch.keys import entry_for
from refrain.replayer.batch.ledger import RowState
from refrain.replayer.batch.resume import resumed
from refrain.replayer.batch.rows import Batch, BatchRows
from refrain.replayer.batch.values import outline, respelt
from refrain.replayer.prepare.inputs import Inputs
from refrain.replayer.run import Run

FORMATS = Path(__file__).parents[2] / "formats"
PAY = """<flow format="1" name="pay"><param name="name"/><param name="amount" type="number"/><param name="day" type="date"/>
<param name="note" default=""/><param name="month"/><open url="http://pay.example"/>
<fill name="Name" value="{{ name }}"/><click name="Save" effect="write"/></flow>"""
UNTYPED = PAY.replace(' type="number"', "").replace(' type="date"', "")
HEADER = "name,amount,day\n"
KAY = "Kay,12.50,2027-11-25\n"


@pytest.fixture
def run(tmp_path):
    """Gives each row's status, and notes the new ones as done. The batch is left unfinished."""

    def statuses(rows, flow=PAY, *, path="flow.xml", key=(), batch="", today=None, **values):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_text(flow)
        (tmp_path / "rows.csv").write_text(rows if rows.startswith("name") else HEADER + rows, encoding="utf-8")
        started = Run(Inputs(Path(path), tmp_path, {}, {"month": "May"} | values))
        started.bound_inputs.today = today or started.bound_inputs.today
        batch_rows = BatchRows(started.bound_inputs, Batch(tmp_path / "rows.csv", key, batch))
        name = batch_rows.name(batch_rows.validate(started.preflight))
        with resumed(batch_rows, name, identity_of(started.program)) as known:
            known.refuse_repeats()
            known.begin()
            found = []
            for row in known.rows:
                if (entry := known.entries.get(row.key)) and entry.has_written:
                    found.append("changed" if known.change(row, entry) else "before")
                else:
                    found.append("new")
                    known.keep(row, entry_for(row, RowState.DONE, "", started.bound_inputs.secret_params))
            return " ".join(found)

    return statuses


@pytest.mark.parametrize("key", [(), ("name",), ("amount", "day")])
def test_values_are_compared_as_their_types(run, key):
    assert run(KAY, key=key) == "new"
    assert run("Lee,3,2027-11-26\nKay,12.5,2027/11/25\n", key=key) == "new before"


def test_equal_rows_are_counted_however_each_is_spelt(run):
    assert run(KAY) == "new"
    assert run("Kay,12.5,2027-11-25\n" + KAY) == "before new"
    assert run(KAY * 3) == "before before new"


@pytest.mark.parametrize("resaved", ["Kay,12.5,2027-11-25", "Kay,12.50,11/25/2027", "KAY,12.50,2027-11-25"])
def test_a_text_that_was_spelt_anew_is_neither_run_again_nor_done(run, resaved):
    run(KAY, UNTYPED)
    assert run(f"{resaved}\nKay,125,2027-11-25\n", UNTYPED) == "changed new"


def test_texts_that_look_alike_are_two_rows_while_both_are_in_the_file(run):
    run("Kay,1.10,x\n", UNTYPED)
    assert run("Kay,1.1,x\nKay,1.10,x\n", UNTYPED) == "new before"


def test_to_give_a_parameter_its_type_settles_a_new_spelling(run):
    run(KAY, UNTYPED)
    assert run("Kay,12.5,2027-11-25\n") == "before"


def test_a_known_key_with_a_new_value_is_changed(run):
    run(KAY, key=("name",))
    assert run("Kay,13,2027-11-25\n", key=("name",)) == "changed"
    assert run("name,amount,day,note\nKay,12.5,2027-11-25,more\n", key=("name",)) == "changed"
    assert run(KAY, key=("name",)) == "before"


def test_each_value_of_set_has_its_own_rows(run):
    assert [run(KAY, month=month) for month in ("May", "June", "May", "June")] == ["new", "new", "before", "before"]
    assert run(KAY, note="") == "before" and run(KAY, note="other") == "new"


def test_another_user_does_not_repeat_the_rows_of_an_unfinished_batch(run):
    flow = PAY.replace("<open", '<param name="user"/><open').replace(
        "<fill", '<setup><fill name="User" value="{{ user }}"/></setup><fill'
    )
    run(KAY, flow, user="ann")
    with pytest.raises(RefrainError, match=r"row 2 was run by .* user = ann"):
        run(KAY, flow, user="bob")
    assert run(KAY, flow, user="bob", month="June") == "new"


def test_a_word_for_a_day_is_no_new_batch_after_midnight(run):
    flow, day = PAY.replace('"month"/>', '"month" type="date"/>'), datetime.date(2027, 1, 1)
    run(KAY, flow, month="today", today=day)
    assert run(KAY, flow, month="today", today=day + datetime.timedelta(1)) == "changed"


def test_a_password_is_compared_but_not_kept(run):
    flow = PAY.replace('<param name="note" default=""/>', '<param name="password"/>')
    rows = "name,amount,day,password\nKay,12.50,2027-11-25,{}\n"
    assert [run(rows.format(each), flow) for each in ("Canary-1", "Canary-1", "Canary-2")] == [
        "new",
        "before",
        "changed",
    ]
    assert not [path for path in state_folder().rglob("*") if path.is_file() and b"Canary" in path.read_bytes()]


def test_a_flow_carries_on_when_it_is_repaired_copied_or_moved(run, tmp_path):
    run(KAY)
    repaired = PAY.replace('"Save"', '"Submit"').replace("<fill", '<click name="New" effect="read"/><fill')
    assert run(KAY, repaired) == "before"
    assert run(KAY, repaired.replace("<fill", '<wait text="Name"/><fill'), path="copy/flow.xml") == "before"
    (tmp_path / "copy/flow.xml").unlink()
    assert run(KAY, repaired.replace('"New"', '"Add"'), path="moved/flow.xml") == "before"


def test_two_flows_of_one_name_have_their_own_rows(run):
    other = PAY.replace('"Save"', '"Print"')
    assert run(KAY) == run(KAY, other, path="other/flow.xml") == "new"
    assert run(KAY) == run(KAY, other, path="other/flow.xml") == "before"


@pytest.mark.parametrize(
    ("path", "flow"),
    [
        ("other/flow.xml", PAY.replace("pay.example", "pay.example/suppliers")),
        ("fixed.xml", PAY.replace('"Save"', '"Submit"')),
        ("flow.xml", PAY.replace('"Save"', '"Print"').replace('"Name"', '"Badge"')),
    ],
)
def test_a_flow_that_may_or_may_not_be_the_same_takes_only_other_rows(run, path, flow):
    run(KAY)
    with pytest.raises(RefrainError, match="row 3 was run by"):
        run("Lee,3,2027-11-26\n" + KAY, flow, path=path)
    assert run("Lee,3,2027-11-26\n", flow, path=path) == "new"


@pytest.mark.parametrize(("sample", "other_month"), [("ledger-1-full.sql", "changed"), ("ledger-2.sql", "new")])
def test_a_ledger_of_each_format_carries_on(run, sample, other_month):
    with closing(sqlite3.connect(state_folder() / "ledger.sqlite")) as ledger, ledger:
        ledger.executescript((FORMATS / sample).read_text(encoding="utf-8"))
    rows = f"Kay,12.50,2027-11-25,\nKay,12.50,2027-11-25,\nLee,3.00,2027-12-03,late\nMax,7.10,2027-12-04,{'long ' * 50}end\n"
    assert run("name,amount,day,note\n" + rows + "Too long,1,2027-12-05,\n") == "before before before before new"
    resaved = rows.replace(".50", ".5").replace("3.00", "3").replace(".10", ".1").replace("2027-11-25", "2027/11/25")
    assert run("name,amount,day,note\n" + resaved) == "before before before before"
    assert run("Kay,12.5,2027/11/25\nLee,4,2027-12-03\n", batch="keyed", key=("name",)) == "before changed"
    assert run(KAY, month="June") == other_month


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("007", "7", True),
        ("+4917012345", "4917012345", True),
        ("1.500", "1500", True),
        ("15%", "0.15", True),
        ("03/04/2027", "3/4/27", True),
        ("2027-03-04", "04.03.2027 00:00", True),
        ("14:30", "2:30:00 PM", True),
        ("14 Mar 2027", "14-Mar-27", True),
        ("March 14, 2027", "14.03.2027", True),
        ("2027-03-14 09:30:15", "3/14/2027 9:30", True),
        ("Łukasz", "?ukasz", True),
        ("李雷", "王芳", False),
        ("09:30:15", "09:30:16", False),
        ("4 Mar 2027", "3 Apr 2027", False),
        ("15", "150", False),
        ("2027-03-04", "2027-04-03", False),
        ("2027-03-04 09:00", "2027-03-04 10:00", False),
        ("A-1", "A-2", False),
    ],
)
def test_which_texts_may_be_one_value(one, other, expected):
    assert respelt(one, other) is respelt(other, one) is expected
    assert outline(one) == outline(other) or not expected


@given(st.decimals(0, 10**9, places=2), st.dates(datetime.date(2000, 1, 1), datetime.date(2099, 1, 1)))
def test_what_a_spreadsheet_does_to_a_text_is_found_again(amount, day):
    pairs = [
        (f"{amount:f}", each) for each in (f"{amount.normalize():f}", f"{amount:,}", f"{amount:f}".replace(".", ","))
    ]
    pairs += [(day.isoformat(), each) for each in (f"{day.month}/{day.day}/{day.year}", f"{day:%d.%m.%y}")]
    assert all(respelt(*pair) and outline(pair[0]) == outline(pair[1]) for pair in pairs)


def test_a_row_that_is_with_temporal_is_settled_by_hand_only_with_force(cli):
    with closing(sqlite3.connect(state_folder() / "ledger.sqlite")) as ledger, ledger:
        ledger.executescript((FORMATS / "ledger-1.sql").read_text(encoding="utf-8"))
        ledger.execute("update rows set run = 'sent refrain/batch/row/0' where id = 3")
    assert "still with Temporal" in cli.refrain("runs", "resolve", "r3", "--not-done", ok=False).err
    assert "will be run again" in cli.refrain("runs", "resolve", "r3", "--not-done", "--force").out
