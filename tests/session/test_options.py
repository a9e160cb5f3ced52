"""The options that only a live session, or a history of runs, shows to work."""

import json
from pathlib import Path

from refrain.acting.fence import approvals
from refrain.replayer.records import history

FILLER = "".join(f"<tr><td>A-2{number}<td>Paid<td><a href=#{number}>Open</a>" for number in range(40))
ORDERS = f"""<h1>Orders</h1><table><tr><th>Order<th>Status<th>{FILLER}
<tr><td>A-2<td>Unpaid<td><button>Remind</button><tr><td>B-1<td>Paid<td><tr><td>B-1<td>Open<td></table>
<div><div class=card><b>Kiel</b> <span>Sunny</span></div><div class=card><b>Oslo</b> <span>Rain</span></div></div>"""
SOON = ("--timeout", "50ms")


def test_row_and_nth_narrow_a_check_when_it_is_recorded_and_replayed(inline, site):
    site.serve(ORDERS)
    inline.open(site.url, order="A-2")
    for words in (
        ("--text", "Paid", "--row", "A-2"),
        ("text=Paid", "--row", "A-2"),
        ("--text", "Rain", "--row", "Kiel"),
    ):
        assert "the row says" in inline.fails("expect", *words, *SOON)["message"]
    assert "no such row" in inline.fails("expect", "--row", "A-9", *SOON)["message"]
    assert inline.fails("expect", "--text", "Paid", "--row", "B-1")["code"] == "AMBIGUOUS_TARGET"
    assert inline.fails("wait", "text=Remind", "--nth", "2", *SOON)["code"] == "EXPECTATION_FAILED"
    shown = inline.browser("snapshot", "--row", "A-2")
    assert "Unpaid" in shown.out and "A-21" not in shown.out
    assert "is one element" in inline.fails("click", shown.ref("Remind"), "--nth", "2")["message"]
    assert "Oslo" in (last := inline.browser("snapshot", ".card", "--nth", "-1").out) and "Kiel" not in last
    assert "Sunny" not in inline.browser("snapshot", "--interactive").out
    inline.browser("scroll", "--row", "A-2")
    assert inline.browser("eval", "scrollY > 0", "--allow-irreversible").out == "true\n"
    inline.browser("undo")

    inline.browser("expect", "--text", "Unpaid*Remind", "--row", "A-2", "--goal", "Look")
    inline.browser("expect", "--text", "Rain", "--row", "Oslo")
    inline.browser("expect", "--text", "Paid", "--row", "A-2", "--gone")
    inline.browser("expect", ".card", "--nth", "3", "--gone")
    flow = inline.close()
    assert '<goal name="Look">' in flow and 'row="{{ order }}"' in flow and 'nth="3"' in flow
    assert inline.replay("--hand-over", "--quiet", order="A-2").said == ""
    assert 'the row says "A-21 Paid Open"' in inline.replay_fails(*SOON, order="A-21").error["message"]


def test_expectations_inside_a_get_hold_before_anything_is_saved(inline, site):
    site.serve("<h1>Closed for stocktaking</h1>")
    inline.write(site.url, '<get css="h1" save="out.json"><expect text="Orders"/></get><click name="Gone"/>')
    assert inline.replay_fails("--timeout", "300ms").error["code"] == "EXPECTATION_FAILED"
    assert not (inline.folder / "out.json").exists()

    inline.edit('text="Orders"', 'text="Closed"')
    inline.replay("--hand-over", "--timeout", "300ms", ok=False)
    inline.put("mended.xml", "")
    assert "already exists" in inline.fails("resume", "--drop", "--out", "mended.xml")["message"]
    inline.browser("resume", "--drop", "--out", "mended.xml", "--force")
    assert "<get" in (mended := (inline.folder / "mended.xml").read_text()) and "Gone" not in mended
    assert json.loads((inline.folder / "out.json").read_text()) == {"text": "Closed for stocktaking"}


def test_a_recording_takes_its_name_and_can_be_discarded(inline, site):
    inline.browser("open", site.url, "--name", "stocktaking")
    inline.browser("close", "--out", "named.xml")
    assert 'name="stocktaking"' in (inline.folder / "named.xml").read_text()
    inline.open(site.url)
    inline.browser("close", "--discard")
    assert not (inline.folder / "flow.xml").exists()


def test_the_options_about_past_runs(cli):
    record = json.loads((Path(__file__).parents[1] / "formats" / "run-1.json").read_text())
    for second in range(21):
        history.write(record | {"run": f"20261225-1156{second:02}-ffd6bf"})
    assert [len(cli.refrain("runs", "--json", *more).data["runs"]) for more in ((), ("--all",))] == [20, 21]
    cli.refrain("report", "--out", "page.txt")
    cli.refrain("report", "--out", "junit.txt", "--junit")
    assert ["<testsuite" in (cli.folder / name).read_text() for name in ("page.txt", "junit.txt")] == [False, True]


def test_a_request_for_approval_can_be_declined(cli):
    cli.write("http://shop.example/", '<click name="Pay" effect="irreversible"/>')
    cli.refrain("replay", "flow.xml", ok=False)
    cli.refrain("approve", approvals.pending()[0]["id"], "--decline")
    assert approvals.pending() == []


def test_a_run_says_so_if_its_record_cannot_be_written(cli, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    cli.write("http://shop.example/", "")
    monkeypatch.setattr(history, "write", full)
    notes = cli.replay("--json", ok=False).data["notes"]
    assert notes == ["The record of this run could not be written: No space left on device."]
