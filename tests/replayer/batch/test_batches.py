import csv
import gc
import re
import sqlite3
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace

import pytest
from playwright.async_api import Page

from refrain.collector import without_collector
from refrain.home import home
from tests.support.notes_site import HEAD, PASSWORD, STEPS, VERIFY
from tests.support.shell import FLOW, eventually
from tests.support.site import Answer

ROWS = ("replay", FLOW, "--rows", "rows.csv")


def rows(shell, *notes, header="note"):
    shell.put("rows.csv", "\n".join([header, *notes]))


def batch(shell, *options):
    return shell.refrain(*ROWS, "--json", *options, ok=False)


def statuses(ran):
    return [row["status"] for row in ran.data["rows"]]


def test_each_row_is_done_once_by_workers_that_each_sign_in_once(inline, notes_site):
    notes_site.flow_for(inline)
    notes = [f"note {number}" for number in range(7)] + ["=1+1", "twin", "twin"]
    rows(inline, *(f"{note},x" for note in notes), header=" NOTE ,Other")
    ran = inline.refrain(*ROWS, "--workers", "2", "--outputs", "out.csv")
    assert sorted(notes_site.notes) == sorted(notes) and notes_site.sign_ins == ["ops", "ops"]
    assert "rows: 10 done" in ran.out and '"Other"' in ran.err and "\x1b" not in ran.said
    results = list(csv.DictReader((inline.folder / "out.csv").open()))
    assert results[0] == {"note": "note 0", "receipt": "Saved note 0", "status": "done", "why": ""}
    assert results[7]["note"] == "'=1+1"
    again = batch(inline)
    assert again.status == 2 and "--batch" in again.error["hint"] and len(notes_site.notes) == 10
    rows(inline, "twin", "new")
    assert batch(inline).status == 2
    inline.refrain(*ROWS, "--batch", "{{ today }}")
    assert notes_site.notes[10:] == ["twin", "new"]
    assert not [path for path in Path(home()).rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]


def test_a_rerun_retries_only_what_surely_did_not_happen(inline, notes_site):
    notes_site.flow_for(inline)
    rows(inline, "one", "rejected two", "landed three", "lost four", "five")
    ran = batch(inline)
    assert (ran.status, ran.error["code"], ran.error["retry"]) == (4, "IN_DOUBT", "unsafe")
    assert statuses(ran) == ["done", "failed", "in doubt", "in doubt", "done"]
    notes_site.misbehaves = False
    inline.edit('<fill name="Note"', '<fill role="textbox" name="Note"')  # a repaired flow carries on
    rows(inline, "five", "six", "lost four", "landed three", "rejected two", "one")
    ran = batch(inline, "--base-url", notes_site.url + "/")
    assert statuses(ran) == ["done before", "done", "in doubt", "in doubt", "done", "done before"] and ran.status == 4
    doubts = inline.refrain("runs", "resolve", "--json").data["rows"]
    assert [row["key"] for row in doubts] == ["landed three", "lost four"]
    inline.refrain("runs", "resolve", doubts[0]["id"], "--done")
    inline.refrain("runs", "resolve", "lost four", "--not-done")
    assert inline.refrain("runs", "resolve", "one", "--not-done", ok=False).status == 2
    assert batch(inline).status == 0
    assert notes_site.notes == ["one", "landed three", "five", "six", "rejected two", "lost four"]


def test_verify_settles_a_doubt_but_takes_a_no_only_in_a_later_run(inline, notes_site):
    notes_site.flow_for(inline, VERIFY)
    rows(inline, "landed one", "lost two")
    assert statuses(batch(inline)) == ["done", "in doubt"]
    notes_site.misbehaves = False
    assert statuses(batch(inline)) == ["done before", "done"] and notes_site.notes == ["landed one", "lost two"]


def test_verify_does_not_make_a_row_done_that_lacks_an_output(inline, notes_site):
    notes_site.flow_for(inline, VERIFY.replace('<get css="p" into="receipt"/>', ""))
    rows(inline, "landed one")
    ran = batch(inline)
    assert statuses(ran) == ["in doubt"] and '"receipt" was not read' in ran.data["rows"][0]["why"]
    notes_site.flow_for(inline, VERIFY)
    assert batch(inline).data["rows"][0]["outputs"] == {"receipt": "Notes: [landed one]"}
    assert notes_site.notes == ["landed one"]


@pytest.mark.parametrize("verify", [VERIFY, VERIFY.replace("/list", "/nowhere")])
def test_a_row_with_a_landed_write_is_never_restarted(inline, notes_site, verify):
    first = '<fill name="Note" value="head"/><click name="Save" effect="write"/>\n<fill name="Note"'
    notes_site.flow_for(inline, verify, STEPS.replace('<fill name="Note"', first))
    rows(inline, "rejected one")
    assert statuses(batch(inline)) == ["in doubt"]
    notes_site.misbehaves = False
    assert statuses(batch(inline)) == ["in doubt"] and notes_site.notes == ["head"]


def test_a_batch_keeps_its_way_of_telling_rows_apart(inline, notes_site):
    notes_site.flow_for(inline)
    rows(inline, "1,one", "2,rejected", header="Row ID,note")
    assert statuses(batch(inline, "--key", "row_id")) == ["done", "failed"]
    assert batch(inline).status == 2
    rows(inline, "2,two", "1,changed", header="Row ID,note")
    ran = batch(inline, "--key", "Row ID")
    assert notes_site.notes == ["one", "two"] and statuses(ran) == ["done", "changed"] and ran.status == 4
    assert ran.data["rows"][1]["why"] == 'It was run with note = "one", and now has "changed".'


def test_a_new_optional_column_does_not_make_rows_new(inline, notes_site):
    notes_site.flow_for(inline)
    rows(inline, "one", "rejected")
    batch(inline)
    notes_site.flow_for(inline, head=HEAD + '<param name="tag" default=""/>')
    rows(inline, "one,", "two,b", header="note,tag")
    assert statuses(batch(inline)) == ["done before", "done"]


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("note,n\none,1\ntwo,x\nthree,y", (), r'(?s)rows.csv:3: n: "x".*rows.csv:4'),
        ("note,n\none,1\n,2", (), 'rows.csv:3: "note" is empty'),
        ("note,n\none,1\ntwo,1", ("--key", "n"), "rows.csv:3: The key .* line 2"),
        ("nte\none", (), 'no column "note"'),
        ("note\none", ("--set", "note=x"), "both a column and"),
        ("note\none", ("--workers", "0"), "--workers"),
        ("note\none", ("--outputs", "rows.csv"), "would replace"),
    ],
)
def test_every_row_is_validated_before_the_first_runs(cli, notes_site, text, options, words):
    notes_site.flow_for(cli, head=HEAD + '<param name="n" type="integer" default="1"/>')
    cli.put("rows.csv", text)
    ran = batch(cli, *options)
    assert ran.status == 2 and re.search(words, ran.error["message"]) and notes_site.tries == 0


def test_an_expired_sign_in_is_made_again_and_a_wrong_password_is_tried_once(inline, notes_site):
    notes_site.flow_for(inline)
    notes_site.saves_per_sign_in = 2
    rows(inline, *"abcde")
    inline.env["REFRAIN_SECRET_PASSWORD"] = "not the password"
    ran = batch(inline, "--workers", "3")
    assert (ran.status, notes_site.tries, sorted(statuses(ran))) == (1, 1, ["failed", *["not run"] * 4])
    inline.env["REFRAIN_SECRET_PASSWORD"] = PASSWORD
    assert batch(inline).status == 0 and notes_site.notes == list("abcde") and len(notes_site.sign_ins) == 3


def test_a_first_page_that_always_asks_for_a_password_is_answered_once(inline, notes_site):
    asking = notes_site.pages["/"]
    notes_site.pages["/door"] = lambda request: asking(SimpleNamespace(headers={"Cookie": ""}))
    notes_site.flow_for(inline)
    inline.edit(notes_site.url, f"{notes_site.url}/door")
    rows(inline, *"abc")
    assert batch(inline).status == 0 and notes_site.notes == list("abc") and notes_site.sign_ins == ["ops"]


NOTE = "<form method=post action=/save><label>Note <input name=note></label><button>Save</button></form>"


@pytest.mark.parametrize("shown", ["<a href=/out>Log out</a>", ""])
def test_a_page_that_writes_as_it_loads_is_not_loaded_twice_for_a_row(inline, notes_site, shown):
    first = "<a href=/out>Log out</a>" + NOTE
    notes_site.pages["/new"] = lambda _: f"{shown}{NOTE}<script>tell('claim')</script>" if notes_site.notes else first
    notes_site.flow_for(inline, steps=STEPS.replace("</setup>", '</setup><goto url="/new"/>'))
    rows(inline, "a", "b")
    assert (batch(inline).status, notes_site.notes) == (
        (0, ["a", "b"]) if shown else (4, ["a"])
    ) and notes_site.told == ["claim"]


@pytest.mark.parametrize(
    ("way_out", "stranger", "cache", "landings"),
    [
        ("Log out", 200, "no-store", 5),
        ("Log out", 403, "no-store", 5),
        ("Help", 200, "no-store", 8),
        ("Log out", 200, "max-age=600", 8),
    ],
)
@pytest.mark.one_in(3)
def test_only_a_way_to_sign_out_spares_a_row_the_first_page(inline, notes_site, way_out, stranger, cache, landings):
    home, visits = notes_site.pages["/"], []
    notes_site.pages["/"] = lambda request: (visits.append(1), home(request))[1]
    notes_site.pages["/new"] = lambda request: (
        Answer(f"<a href=/out>{way_out}</a>{NOTE}", headers={"Cache-Control": cache})
        if "Notes" in home(request)
        else Answer(NOTE, stranger)
    )
    notes_site.flow_for(inline, steps=STEPS.replace("</setup>", '</setup><goto url="/new"/>'))
    notes_site.saves_per_sign_in = 3
    rows(inline, *"abcde")
    assert batch(inline).status == 0 and notes_site.notes == list("abcde") and len(notes_site.sign_ins) == 2
    assert len(notes_site.posts) == 5 + 2  # a stranger's form was never sent
    assert len(visits) == landings


@pytest.mark.parametrize("limit", ["_REQUESTS_A_TAB", "_PAGES_A_TAB"])
def test_a_tab_that_is_swapped_for_a_new_one_keeps_its_session_storage(inline, site, monkeypatch, limit):
    monkeypatch.setattr(f"refrain.surfaces.web.surface.{limit}", 0)
    site.serve(
        """<input aria-label=Note id=f><script>window.name ||= Math.random()</script>
        <button onclick="tell([sessionStorage.all = (sessionStorage.all ?? '') + f.value, window.name].join())">Save</button>"""
    )
    steps = '<fill name="Note" value="{{ note }}"/><click name="Save" effect="write"/>'
    inline.write(f"{site.url}/#list", steps, '<param name="note"/>')
    rows(inline, *"abc")
    assert batch(inline).status == 0
    notes, tabs = zip(*(told.split(",") for told in site.told), strict=True)
    assert notes == ("a", "ab", "abc") and len(set(tabs)) == 3


def test_the_tabs_that_were_swapped_do_not_stay_in_memory(inline, site, monkeypatch):
    monkeypatch.setattr("refrain.surfaces.web.surface._REQUESTS_A_TAB", 0)
    tabs = []

    def form(_):
        tabs.append(sum(type(each) is Page for each in gc.get_objects()))
        return "<input aria-label=Note id=f><button onclick='tell(f.value)'>Save</button>"

    site.serve({"/": form})
    steps = '<fill name="Note" value="{{ note }}"/><click name="Save" effect="write"/>'
    inline.write(site.url, steps, '<param name="note"/>')
    rows(inline, *"abcdef")
    gc.collect()
    with without_collector():
        assert batch(inline).status == 0 and site.told == list("abcdef")
    assert len(tabs) >= 6 and max(tabs) <= tabs[0] + 1


def test_a_sign_in_that_expires_inside_a_row_costs_no_row(inline, notes_site):
    notes_site.flow_for(inline)
    save = notes_site.pages["POST /save"]
    notes_site.pages["POST /save"] = lambda request: (
        len(notes_site.posts) == 3 and notes_site.tickets.clear(),
        save(request),
    )[1]
    rows(inline, "a", "b")
    assert batch(inline).status == 0 and notes_site.notes == ["a", "b"] and len(notes_site.sign_ins) == 2


def test_rows_that_sign_in_as_different_people_do(inline, notes_site):
    notes_site.flow_for(inline, steps=STEPS.replace('"ops"', '"{{ user }}"'), head=HEAD + '<param name="user"/>')
    rows(inline, "a,ann", "b,ann", "c,bob", header="note,user")
    assert batch(inline).status == 0 and notes_site.sign_ins == ["ann", "bob"]


def test_a_dry_batch_writes_nothing_and_leaves_the_batch_open(inline, notes_site):
    notes_site.flow_for(inline)
    rows(inline, "a", "b")
    assert statuses(batch(inline, "--dry-run")) == ["rehearsed"] * 2 and notes_site.notes == []
    assert statuses(batch(inline)) == ["done"] * 2


def test_a_site_that_fails_every_write_does_not_get_every_row(inline, notes_site):
    notes_site.flow_for(inline)
    rows(inline, *(f"landed {number}" for number in range(7)))
    assert statuses(batch(inline)) == ["in doubt"] * 5 + ["not run"] * 2


def test_after_a_kill_during_a_write_that_row_is_in_doubt_and_a_second_run_is_kept_out(shell, notes_site):
    notes_site.flow_for(shell)
    rows(shell, "a", "stuck b", "c")
    first = shell.start("refrain", *ROWS)
    eventually(lambda: len(notes_site.notes) == 2, 60)
    assert batch(shell).error["code"] == "IN_USE"
    assert shell.refrain("runs", "resolve", "stuck b", "--not-done", "--json", ok=False).error["code"] == "IN_USE"
    first.kill()
    first.communicate()
    assert "killed" in shell.refrain("runs").out
    assert statuses(batch(shell)) == ["done before", "in doubt", "done"] and notes_site.notes == ["a", "stuck b", "c"]


def test_a_ledger_that_cannot_be_written_stops_the_batch_before_the_write(inline, notes_site):
    notes_site.flow_for(inline)
    rows(inline, "rejected")
    batch(inline)
    with closing(sqlite3.connect(Path(home(), "ledger.sqlite"))) as ledger:
        ledger.execute(
            "create trigger full before insert on rows when new.label > 'a' begin select raise(fail, 'disk is full'); end"
        )
    rows(inline, "a", "b", "c")
    ran = batch(inline)
    assert (
        ran.error["code"] == "FILE_ERROR"
        and notes_site.notes == ["a"]
        and statuses(ran) == ["done", "failed", "not run"]
    )


@pytest.mark.linux
def test_a_full_disk_stops_a_run_before_its_write(inline, notes_site):
    notes_site.flow_for(inline)
    rows(inline, "a", "b")

    def fill_up(request, save=notes_site.pages["POST /save"]):
        for log in Path(home(), "audit").iterdir():
            log.unlink()
            log.symlink_to("/dev/full")
        return save(request)

    notes_site.pages["POST /save"] = fill_up
    ran = batch(inline)
    assert ran.error["code"] == "FILE_ERROR" and "No space" in ran.error["message"] and notes_site.notes == ["a"]


@pytest.mark.posix
@pytest.mark.long
def test_a_terminal_gets_a_progress_bar(shell, notes_site):
    notes_site.flow_for(shell)
    rows(shell, "slow a", "slow b")
    assert "1/2" in shell.at_terminal(*ROWS, answer="").out


def test_a_finished_batch_stays_finished_when_other_rows_are_added(inline, notes_site):
    notes_site.flow_for(inline)
    for note, status in (("a", 0), ("rejected", 1), ("a", 2)):
        rows(inline, note)
        assert batch(inline).status == status


def test_a_save_that_posts_to_another_site_is_not_repeated(inline, site):
    site.serve("<button onclick=\"fetch('ELSEWHERE/api', {method: 'POST', mode: 'no-cors'})\">Save</button>")
    assert 'effect="write"' in inline.record(site.url, ("click", "button"))
    inline.write(site.url, '<click name="Save"/><expect text="{{ note }}" timeout="100ms"/>', '<param name="note"/>')
    rows(inline, "a")
    assert statuses(batch(inline)) == statuses(batch(inline)) == ["in doubt"] and len(site.posts) == 2


def test_a_step_that_turns_out_to_delete_is_held_for_the_next_row(inline, site):
    site.serve("<button onclick=\"fetch('/7/delete', {method: 'POST'})\">Tidy</button>")
    rows(inline, "a", "b", "c")
    inline.write(site.url, '<click name="Tidy"><expect request="POST /*/delete"/></click>', '<param name="note"/>')
    assert batch(inline).status == 3 and site.posts == []
    inline.write(site.url, '<click name="Tidy"/>', '<param name="note"/>')
    ran = batch(inline)
    assert statuses(ran) == ["done", "failed", "not run"] and "refrain approve" in ran.error["hint"]


def test_a_password_column_is_in_no_record(inline, notes_site):
    notes_site.flow_for(inline, head='<param name="note"/><param name="password"/>')
    rows(inline, f"a,{PASSWORD}", f"rejected,{PASSWORD}", header="note,password")
    assert PASSWORD not in batch(inline).said and notes_site.notes == ["a"]
    assert not [path for path in Path(home()).rglob("*") if path.is_file() and PASSWORD.encode() in path.read_bytes()]


def test_a_recorded_parameter_is_read_as_its_field_takes_it(inline, site):
    site.serve("""<label>Amount <input id=a type=number step=any></label><label>Due <input id=d type=date></label>
    <button onclick="tell(a.value + ' ' + d.value)">Save</button>""")
    steps = ("fill", "#a", "250"), ("fill", "#d", "2027-01-02"), ("click", "text=Save")
    inline.record(site.url, *steps, amount="250", due="2027-01-02")
    rows(inline, "1.500;25.11.2027", header="amount;due")
    assert "--decimal comma for 1500" in batch(inline).error["hint"]
    assert batch(inline, "--decimal", "comma").status == 0 and site.told[1:] == ["1500 2027-11-25"]


def test_an_option_for_numbers_is_refused_where_all_columns_are_text(cli):
    cli.write("http://shop.example", '<fill name="Note" value="{{ note }}"/>', '<param name="note"/>')
    rows(cli, "1.500")
    assert 'type="number"' in batch(cli, "--decimal", "comma").error["hint"]


def test_a_password_inside_a_value_is_masked_where_it_is_read_back(inline, site):
    site.serve("<label>Source <input></label><p>Yes</p>")
    steps = '<fill name="Source" value="{{ dsn }}"/><get what="value" name="Source" into="v"/><get css="p" into="p"/>'
    inline.write(site.url, steps, '<param name="dsn"/><param name="pass"/>')
    rows(inline, "postgres://app:Canary-3x@db.example/db,Yes", header="dsn,pass")
    ran = batch(inline)
    assert "Canary" not in ran.said and ran.data["rows"][0]["outputs"]["p"] == "Yes"
