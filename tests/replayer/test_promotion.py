import json
import re
import shutil
from pathlib import Path

import pytest

from refrain.home import home
from tests.support.notes_site import STEPS
from tests.support.scenario import button
from tests.support.shell import FLOW

PROMOTED = "recordings/promoted/flow.xml"


def audit():
    return [json.loads(line) for log in Path(home(), "audit").iterdir() for line in log.read_text().splitlines()]


def test_a_promoted_flow_runs_unasked_until_it_or_what_it_includes_changes(quick, site):
    site.serve(button("Delete") + button("Save"))
    quick.put("part.xml", '<flow format="1"><click name="Save"/></flow>')
    quick.write(site.url, '<!-- why -->\n<click name="Delete"/><include file="part.xml"/>')
    refused = quick.refrain("promote", FLOW, ok=False)
    assert refused.status == 3 and 'Click "Delete"' in refused.err
    assert quick.refrain("promote", FLOW, "--yes").out.strip().endswith(PROMOTED) and site.told == []
    copy = quick.folder / PROMOTED
    copy.write_bytes(text := copy.read_bytes().replace(b"\n", b"\r\n  "))
    quick.refrain("replay", PROMOTED, "--require-promoted")
    assert site.told == ["Delete", "Save"] and b"<!-- why -->" in text
    assert any(line.get("approval", "").startswith("promoted by") for line in audit())
    assert quick.refrain("replay", FLOW, "--require-promoted", "--allow-irreversible", ok=False).status == 3

    copy.write_bytes(text.replace(b'"Delete"', b'"Save"'))
    assert "changed since" in quick.refrain("replay", PROMOTED, "--allow-irreversible", ok=False).err
    copy.write_bytes(text)
    quick.put("part.xml", '<flow format="1"><click name="Delete"/></flow>')
    assert quick.refrain("replay", PROMOTED, ok=False).status == quick.refrain("check", PROMOTED, ok=False).status == 3
    assert len(site.told) == 2
    quick.refrain("promote", PROMOTED, "--yes", "--live")
    assert site.told[2:] == ["Delete", "Delete"]

    shutil.rmtree(Path(home(), "promotions"))  # a seal is no approval
    assert quick.refrain("replay", PROMOTED, ok=False).status == 3


def test_a_flow_that_fails_its_rehearsal_or_was_interrupted_is_not_promoted(quick, site):
    site.serve(button("Save"))
    quick.write(site.url, '<click name="Keep" effect="write"/>')
    assert quick.refrain("promote", FLOW, "--yes", "--timeout", "300ms", ok=False).status == 1
    quick.edit('"Keep"', '"Save"')
    quick.edit('format="1"', 'format="1" interrupted="true"')
    assert quick.refrain("promote", FLOW, "--yes", ok=False).status == 2
    assert not (quick.folder / "recordings").exists()


def test_a_person_promotes_and_approves_at_a_terminal(shell, quick, site):
    site.serve(button("Delete") + button("Pay"))
    shell.write(site.url, '<click name="Delete"/>')
    assert shell.at_terminal("promote", FLOW, answer="n").status == 3 and not (shell.folder / PROMOTED).exists()
    assert 'its label is "Delete"' in shell.at_terminal("promote", FLOW, answer="y").out
    assert (shell.folder / PROMOTED).exists()

    asked = re.search(r"approve (\w+)", quick.refrain("replay", FLOW, ok=False).err)[1]
    assert asked in quick.refrain("approve").out and shell.refrain("approve", asked, ok=False).status == 3
    assert shell.at_terminal("approve", asked, answer="y").status == 0
    quick.refrain("replay", FLOW)
    assert quick.refrain("replay", FLOW, ok=False).status == 3 and site.told == ["Delete"]

    quick.open(site.url)
    asked = re.search(r"approve (\w+)", quick.fails("click", "text=Pay")["hint"])[1]
    assert 'button "Pay"' in shell.at_terminal("approve", asked, answer="y").out
    assert quick.fails("click", "text=Delete")["status"] == 3
    quick.browser("click", "text=Pay")
    assert quick.fails("click", "text=Pay")["status"] == 3 and site.told == ["Delete", "Pay"]
    assert [line["event"] for line in audit()].count("approved") == 2


def test_the_policy_can_switch_the_flags_off(quick, site):
    site.serve(button("Delete"))
    quick.write(site.url, '<click name="Delete"/>')
    quick.put("refrain.toml", "[fence]\napproval_flags = false")
    for argv in (("replay", FLOW, "--allow-irreversible"), ("promote", FLOW, "--yes"), ("promote", FLOW, "--live")):
        assert quick.refrain(*argv, ok=False).status == 3
    assert quick.fails("open", site.url, "--allow-irreversible")["status"] == 3
    quick.open(site.url)
    assert quick.fails("click", "button", "--allow-irreversible")["status"] == 3 and site.told == []


def test_a_dry_run_signs_in_and_stops_short_of_the_first_write(quick, desk):
    desk.flow_for(quick)
    data = quick.refrain("replay", FLOW, "--dry-run", "--json", "--set", "note=a", "--outputs", "o.json").data
    assert 'click button "Save"' in data["rehearsed"] and desk.sign_ins == ["ops"]
    desk.flow_for(
        quick,
        steps=STEPS.replace('<click name="Save" effect="write">', '<press key="Enter">').replace(
            '{{ note }}"/></click>', '{{ note }}"/></press>'
        ),
    )
    assert "POST /save was blocked" in quick.refrain("replay", FLOW, "--dry-run", "--set", "note=a").out
    assert desk.notes == [] and not (quick.folder / "o.json").exists()


def test_a_dry_run_blocks_writes_that_no_step_is_known_to_make(quick, site):
    site.serve(
        "<script>tell('load'); navigator.sendBeacon('/told', 'beacon')</script><input oninput='tell(1)' aria-label=A>"
        + button("Save")
    )
    quick.write(site.url, '<fill name="A" value="x"/><click name="Save"/>')
    assert "Save" in quick.refrain("replay", FLOW, "--dry-run").out and site.posts == []


@pytest.mark.parametrize(
    ("step", "rule"),
    [
        ('<click css="div > div:nth-child(3)"/>', "fragile"),
        ('<click name="Edit" nth="2"/>', "fragile"),
        ('<click name="Save"/>', "unchecked"),
        ('<click name="Go" effect="write"/>', "unchecked"),
        ('<fill name="Password" value="hunter2hunter2"/>', "secret"),
        ('<goto url="/a?api_key=hunter2hunter2"/>', "secret"),
        ('<fill name="From" value="2027-03-01"/>', "date"),
        ('<fill name="From" value="2027年3月1日"/>', "date"),
    ],
)
def test_check_warns_with_a_line_and_a_fix(cli, step, rule):
    cli.write("https://shop.example/", step)
    ran = cli.refrain("check", FLOW, "--json")
    [finding] = ran.data["findings"]
    assert (finding["rule"], finding["line"], finding["level"]) == (rule, 3, "warning") and finding["hint"]
    assert "hunter2" not in ran.said


def test_check_lists_every_error_and_passes_the_shipped_flow_which_show_tells(cli):
    cli.write("https://shop.example/", '<fill name="A" value="{{ nte }}"/>\n<else/>', '<param name="note"/>')
    ran = cli.refrain("check", FLOW, ok=False)
    assert ran.status == 2 and re.search(r"(?s)flow.xml:3: error: .*Did you mean note.*flow.xml:4: error", ran.err)
    shipped = Path(__file__).parents[2] / "recordings" / "refund-order.xml"
    assert "valid, 0 warnings, 1 irreversible step" in cli.refrain("check", shipped).out
    assert 'Click the button "Refund"  [cannot be taken back]' in cli.refrain("show", shipped).out
