"""What unattended runs of any release left under REFRAIN_HOME must still count. These samples never change."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from refrain.acting.fence.audit import Audit
from refrain.files import state_folder
from refrain.settings import Model, Server, load_settings
from refrain.vault import Vault
from tests.support.notes_site import PASSWORD

SAMPLES = Path(__file__).parent


def test_promotion_1_still_approves_and_ledger_1_still_keeps_rows_from_being_written_twice(inline, notes_site):
    shutil.copy(SAMPLES / "promotion-1.json", state_folder("promotions") / "sample.json")
    with closing(sqlite3.connect(state_folder() / "ledger.sqlite")) as ledger, ledger:
        ledger.executescript((SAMPLES / "ledger-1.sql").read_text())
        ledger.execute("update batches set site = ?", [notes_site.url])
    inline.put("flow.xml", (SAMPLES / "promoted-1.xml").read_text())
    inline.put("rows.csv", "note\none\nrejected two\nlanded three")
    inline.env["REFRAIN_SECRET_PASSWORD"], notes_site.misbehaves = PASSWORD, False
    options = ("--rows", "rows.csv", "--base-url", notes_site.url, "--require-promoted", "--json")
    rows = inline.refrain("replay", "flow.xml", *options, ok=False).data["rows"]
    assert [row["status"] for row in rows] == ["done before", "done", "in doubt"]
    assert rows[0]["outputs"] == {"receipt": "Saved one"} and notes_site.notes == ["rejected two"]


def test_run_1_is_still_listed_and_reported(cli):
    shutil.copy(SAMPLES / "run-1.json", state_folder("runs", "20261225-115606-ffd6bf") / "run.json")
    assert "in doubt" in cli.refrain("runs").out
    cli.refrain("report", "ffd6bf", "--out", "report.html")
    assert "That is not allowed" in (cli.folder / "report.html").read_text(encoding="utf-8")


def test_approval_1_can_still_be_given(cli):
    record = json.loads((SAMPLES / "approval-1.json").read_text()) | {"time": time.time()}
    (state_folder("approvals") / f"{record['id']}.json").write_text(json.dumps(record))
    assert "note = Held" in cli.refrain("approve").out


def test_audit_1_is_added_to_in_its_own_form():
    sample = (SAMPLES / "audit-1.jsonl").read_text()
    log = state_folder("audit") / time.strftime("%Y-%m.jsonl")
    log.write_text(sample)
    first = json.loads(sample.splitlines()[0])
    head = ("format", "time", "user", "event")
    Audit(Vault()).record("action", **{name: fact for name, fact in first.items() if name not in head})
    added = json.loads(log.read_text().removeprefix(sample))
    assert added | {"time": first["time"], "user": first["user"]} == first


def test_settings_1_with_a_fence_a_model_and_tools():
    shutil.copy(SAMPLES / "refrain-1-full.toml", state_folder() / "refrain.toml")
    settings = load_settings()
    assert (settings.keep_runs, settings.keep_days) == (20, 7)
    assert settings.model == Model("sample", "https://models.example/v1", timeout=20, calls=5)
    assert settings.servers == {"notes": Server(("notes-server", "--quiet"), 5, ("NOTES_HOME",))}
    policy = settings.policy
    assert (len(policy.forbid), len(policy.confirm), policy.max_steps, policy.max_time) == (2, 1, 500, 1800)
    assert policy.require_promoted and policy.flags_off
