"""The quick check of a batch's rows gives each row the verdict that a full check of it would."""

import random
from pathlib import Path

import pytest

from refrain.errors import RefrainError
from refrain.replayer.prepare.inputs import BoundInputs, Inputs
from refrain.replayer.prepare.plan import Plan
from refrain.replayer.prepare.preflight import Preflight
from refrain.replayer.prepare.program import Program
from refrain.replayer.prepare.row_checks import RowChecks
from refrain.vault import Vault

POLICY = """format = 1
[fence]
forbid = ["zorb*", { url = "/orders/4711" }, { url = "/orders/*zoë" }, { request = "POST /locked/*" }, { url = "*?mode=quux" }]
confirm = ["Blip"]
origins = ["http://shop.example", "http://shop.example:8001"]
"""
VALUES = [
    *(
        "A-1001",
        "A-1002",
        "4711",
        "4712",
        "8001",
        "8002",
        "99999",
        "Kay Lee",
        "Max Ott",
        "李明",
        "删除",
        "Zoë",
        "Zoé",
        " ",
    ),
    *("Delete", "deletes", "Löschen", "Pay now", "admin", "How to", "zorbing", "Blip", "quux", "locked", "permissions"),
    *("Enter", "0", "7", "a.txt", "b.txt", "shop.example", "http://shop.example/1", "data:,<script>"),
]
STEPS = [
    '<click role="button" name="{{ a }}"/>',
    '<click role="link" name="Make {{ a }}" row="{{ b }}"/>',
    '<select name="Role" value="{{ a }}"/>',
    '<goto url="/orders/{{ a }}"/>',
    '<goto url="/orders/7/{{ a }}"/>',
    '<goto url="/orders/1?do={{ a }}&amp;mode={{ b }}"/>',
    '<goto url="http://shop.example:{{ a }}/"/>',
    '<goto url="{{ a }}"/>',
    '<click name="Go on"><expect request="POST /{{ a }}/{{ b }}"/></click>',
    '<fill name="Note" value="{{ a }}"><expect text="{{ b }}"/></fill>',
    '<fill name="Note" value="{{ 10 / (a | int) }}"/>',
    '<press key="{{ a }}"/>',
    '<upload name="File" file="{{ a }}"/>',
]


def verdict(check, preflight, row):
    preflight.risks.clear()
    try:
        check(row)
    except RefrainError as error:
        return error.code, error.message
    return set(preflight.risks)


@pytest.mark.parametrize("step", STEPS)
def test_no_row_passes_that_a_full_check_would_stop_or_hold(tmp_path, step):
    (tmp_path / "refrain.toml").write_text(POLICY)
    (tmp_path / "a.txt").write_text("")
    params = '<param name="a"/><param name="b" default="x"/>'
    (tmp_path / "f.xml").write_text(f'<flow format="2">{params}<open url="http://shop.example/"/>{step}</flow>')
    given = BoundInputs(Program(Path("f.xml"), tmp_path), Inputs(Path("f.xml"), tmp_path, {}), Vault())
    full, chance = Preflight(given), random.Random(step)
    rows = [{"a": a} for a in VALUES] + [{"a": chance.choice(VALUES), "b": b} for b in VALUES * 2]
    expected = [verdict(lambda row: full.check_plan(Plan(given, row)), full, row) for row in rows]
    assert any(expected) and not all(expected)

    quick = Preflight(given)
    checks = RowChecks(given, quick, {"a", "b"})
    for row in (row for row, found in zip(rows, expected, strict=True) if not found):
        checks.check(row)
    assert not quick.risks
    for row, found in zip(rows, expected, strict=True):
        if isinstance(found, set) and found:  # a risk is noted only for the first of the rows that are alike
            checks = RowChecks(given, quick, {"a", "b"})
            for harmless in (row for row, found in zip(rows, expected, strict=True) if not found):
                checks.check(harmless)
        assert verdict(checks.check, quick, row) == found, row


def test_rows_that_differ_only_in_their_data_are_checked_in_full_once(tmp_path, monkeypatch):
    steps = '<goto url="/orders/{{ a }}?q={{ b }}"/><click role="link" name="{{ b }}"/><fill name="N" value="{{ a }}"/>'
    params = '<param name="a"/><param name="b"/>'
    (tmp_path / "f.xml").write_text(f'<flow format="2">{params}<open url="http://shop.example/"/>{steps}</flow>')
    given = BoundInputs(Program(Path("f.xml"), tmp_path), Inputs(Path("f.xml"), tmp_path, {}), Vault())
    preflight, checked = Preflight(given), []
    monkeypatch.setattr(preflight, "check_plan", lambda plan, only: checked.append(plan.texts["a"]))
    checks = RowChecks(given, preflight, {"a", "b"})
    for number, name in enumerate(["Kayla Byron", "Maximilian Ott", "Jürgen Okafor"], 1000):
        checks.check({"a": f"A-{number}", "b": name})
    assert checked == ["A-1000"]
