"""A row's password reaches no file or output, whatever its column is called and however its row ends."""

import csv
from pathlib import Path

from tests.support.leaks import leaks
from tests.support.shell import FLOW

PAGE = """<h1>New user</h1><label>Name <input id=n maxlength=5></label>
<label>Start with <input id=p type=password maxlength=14></label><p role=status id=said></p>
<button onclick="tell(n.value + ':' + p.value); said.textContent = 'Added with ' + p.value + ' at /u?token=Zq81xT0pQ7'">
Save</button>"""
STEPS = """<fill name="Name" value="{{ name }}"/><fill name="Start with" value="{{ initial }}"/>
<click name="Save"><expect text="Added"/></click><get role="status" into="said"/>"""


def test_a_column_that_turns_out_to_go_into_a_password_field_is_masked(inline, site):
    site.serve(PAGE)
    inline.write(site.url, STEPS, '<param name="name"/><param name="initial"/>')
    rows = {"Too long": "sunflower", "Kay": "c4n&ry-Zq81", "Lee": "much-too-long-to-fit", "Ann": "marigold"}
    inline.put("rows.csv", "name,initial\n" + "".join(f"{name},{word}\n" for name, word in rows.items()))
    ran = inline.replay("--rows", "rows.csv", "--outputs", "out.csv", "--json", "--verbose", ok=False)
    assert site.told == ["Kay:c4n&ry-Zq81", "Ann:marigold"]
    assert [row["key"] for row in ran.data["rows"]] == [f"[secret:initial] | {name}" for name in rows]
    with Path(inline.folder, "out.csv").open(encoding="utf-8-sig") as file:
        said = [row["said"] for row in csv.DictReader(file) if row["status"] == "done"]
    assert said == ["Added with [secret:initial] at /u?token=Zq81xT0pQ7"] * 2
    inline.refrain("report", ran.data["run"], "--out", "report.html")
    assert not leaks(inline, *rows.values(), but=["rows.csv"])


def test_a_column_is_not_passed_over_for_a_secret_of_the_same_name(cli):
    steps = '<fill name="Name" value="{{ name }}"/><fill name="Password" value="{{ pw }}"/>'
    cli.write("https://shop.example/", steps, '<param name="name"/><secret name="pw"/>')
    cli.put("rows.csv", "name,PW\nKay,c4nary-Zq81\n")
    cli.env["REFRAIN_SECRET_PW"] = "the same for all"
    assert '<param name="pw"/>' in cli.refrain("replay", FLOW, "--rows", "rows.csv", ok=False).err


def test_the_fence_reads_a_flow_on_paper_though_its_address_holds_a_secret(cli):
    cli.write("https://shop.example/?token={{ token }}", '<click name="Delete account"/>', '<secret name="token"/>')
    assert len(cli.refrain("check", FLOW, "--json").data["irreversible"]) == 1


def test_a_password_is_in_no_message_about_rows_that_were_never_run(cli):
    head = '<param name="name"/><param name="Kennwort" choices="a|b"/><param name="initial" type="integer"/>'
    steps = '<fill name="A" value="{{ name }}{{ Kennwort }}"/><fill name="B" value="{{ initial }}"/>'
    cli.write("https://shop.example/", steps + '<click name="Delete" effect="irreversible"/>', head)
    cli.put("rows.csv", "name,Kennwort,initial\nKay,sunflower,1\nLee,a,c4nary-Zq81\n")
    assert "[secret:Kennwort]" in cli.refrain("replay", FLOW, "--rows", "rows.csv", ok=False).err
    cli.edit(' choices="a|b"', "")
    cli.edit(' type="integer"', "")
    assert "NEEDS_APPROVAL" in cli.refrain("replay", FLOW, "--rows", "rows.csv", ok=False).err
    values = ("--set", "name=Kay", "--set", "Kennwort=sunflower", "--set", "initial=c4nary-Zq81")
    assert "NEEDS_APPROVAL" in cli.refrain("replay", FLOW, *values, ok=False).err
    assert not leaks(cli, "sunflower", "c4nary-Zq81", but=["rows.csv"])
