import ast
import datetime
import itertools
import json
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refrain.flow import template
from refrain.flow.model import Group, Step
from refrain.flow.verbs import VERBS, Trait, Verb
from refrain.integrations.playwright_export.expressions import ExpressionWriter, comment
from refrain.integrations.playwright_export.runtime import Job
from refrain.integrations.playwright_export.script import export
from refrain.replayer.prepare.program import Program
from tests.support.notes_site import STEPS as DESK_STEPS
from tests.support.shell import FLOW
from tests.support.site import Answer

TEXTS = st.text(st.sampled_from("{}'\"\\*#\n\r\0\x85\u2028\ud800 aN李"))
PAGE = """<table><tr><th>Name<th>Stock<th><tr><td>Bell<td>0<td><button onclick="tell('Bell')">Refill</button>
<tr><td>Bellows<td>4<td><button onclick="tell('Bellows')">Refill</button></table>
<button onclick="confirm('Clear 2 rows?') && tell('cleared')">Clear</button><a href=/file download>Report</a>
<button onclick="navigator.clipboard.writeText('copied')">Copy</button>
<label>Scan <input type=file onchange="files[0].text().then(tell)"></label><iframe src=/frame></iframe>
<a href=/bill target=_blank>Bill</a>"""
STEPS = """<get what="table" role="table" into="class"/>
<for-each in="class" as="row"><if test="{{ row.Stock | int &lt; least }}">
<click role="button" name="Refill" row="{{ row.Name }}"><expect request="POST /told"/></click></if></for-each>
<click name="Cookies" optional="true" timeout="100ms"/>
<click name="Clear"/><dialog answer="accept" message="Clear * rows?"><expect request="POST /told"/></dialog>
<download role="link" name="Report" path="out/{{ 名 }}.txt"/><upload name="Scan" file="out/{{ 名 }}.txt"/>
<if text="No such words"><click name="Clear"/></if>
<else><type name="Note" value='"); print({{ 名 }}'/><press key="enter"><expect request="POST /told"/></press></else>
<get role="cell" row="Bellows" column="Stock" into="stock"/>
<click name="Copy"/><clipboard into="key"/><screenshot path="out/{{ 名 }}.png"/>
<download name="Bill" path="out/bill.pdf"/><get name="Bill" what="attr" attribute="href" into="link"/>
<pdf path="out/page.pdf"/>"""


def test_an_exported_test_passes_only_if_the_job_happens(inline, notes_site):
    notes_site.flow_for(inline, steps=DESK_STEPS.replace('effect="write"', 'timeout="2s"'))
    inline.refrain("export", FLOW, "--to", "pytest", "--out", "test_good.py")
    inline.edit('"First"', '"rejected"')
    inline.refrain("export", FLOW, "--to", "pytest", "--out", "test_bad.py")
    ran = inline.python("-m", "pytest", "-q", "-p", "no:refrain")
    assert "1 failed, 1 passed" in ran.out and "FAILED test_bad.py" in ran.out and notes_site.notes == ["First"], (
        ran.said
    )


def test_control_steps_dialogs_files_and_frames_are_carried_over(inline, site):
    frame = "<label>Note <input onkeydown=\"event.key == 'Enter' && tell(value)\"></label>"
    site.serve({"/": PAGE, "/frame": frame, "/file": Answer(b"the report", headers={"Content-Type": "text/plain"})})
    site.pages["/bill"] = Answer(b"%PDF-1.4 bill", headers={"Content-Type": "application/pdf"})
    inline.write(site.url, STEPS, '<param name="least" type="integer" default="3"/><param name="名"/>')
    inline.refrain("export", FLOW, "--out", "job.py")
    ran = inline.python("job.py", "--value", "../x")
    assert site.told == ["Bell", "cleared", "the report", '"); print(../x'], ran.said
    assert json.loads(ran.out)["stock"] == "4" and (inline.folder / "out/.._x.txt").exists()
    assert json.loads(ran.out)["key"] == "copied" and (inline.folder / "out/.._x.png").read_bytes()[1:4] == b"PNG"
    assert json.loads(ran.out)["link"] == f"{site.url}/bill"
    assert (inline.folder / "out/bill.pdf").read_bytes() == b"%PDF-1.4 bill"
    assert (inline.folder / "out/page.pdf").read_bytes().startswith(b"%PDF")


def test_what_cannot_be_exported_is_named_and_the_script_refuses_to_start(cli, site, monkeypatch):
    steps = (
        '<drag name="a" by="5,5"/>\n<fill name="b" value="{{ today | date(\'%d\') }}"/>\n<get what="url" save="a.csv"/>'
    )
    steps += '\n<click name="Route" via="pixels"/>\n<call server="crm" tool="find"/>'
    cli.write(site.url, f'<click name="Go"/>\n{steps}')
    data = cli.refrain("export", FLOW, "--json").data
    assert [line.partition(" ")[0] for line in data["lost"]] == [f"flow.xml:{line}:" for line in range(4, 9)]
    run = next(node for node in ast.parse(data["source"]).body if getattr(node, "name", "") == "run")
    assert isinstance(run.body[1], ast.Raise) and data["source"].count("# TODO") == 5

    cli.put("app.xml", '<flow format="1"><open command="galculator"/><click name="7"/><if text="7"/></flow>')
    assert cli.refrain("export", "app.xml").err.count("no desktop application") == 3

    monkeypatch.setitem(VERBS, "teleport", Verb("teleport", Trait(0), ("Teleport",), target="none"))
    program = Program(Path(FLOW), cli.folder)
    program.flow = replace(program.flow, body=(program.flow.body[0], Step("teleport"), Group("parallel")))
    first, second = export(program, "pytest").lost
    assert "<teleport" in first and "<parallel>" in second


@pytest.mark.parametrize("expect", ["", '<expect request="POST /save"/>'])
def test_a_script_types_what_a_replay_would_and_fails_when_its_second_write_does(inline, site, expect):
    page = "<label>Sum <input onkeydown=\"event.key == 'Enter' && fetch('/save', {method: 'POST', body: value})\">"
    site.serve({"/": page, "POST /save": lambda _: Answer(status=200 if len(site.posts) == 1 else 500)})
    steps = '<fill name="Sum" value="{{ sum }} {{ rush }} {{ sum * 2 }}"/>'
    steps += f'<press key="Enter" timeout="1s">{expect}</press>' * 2
    inline.write(site.url, steps, '<param name="sum" type="number"/><param name="rush" type="boolean"/>')
    inline.refrain("export", FLOW, "--out", "job.py")
    ran = inline.python("job.py", "--sum", "12.50", "--rush", "no")
    assert ran.status == 1 and "/save" in ran.err and site.posts == [("/save", "12.50 false 25")] * 2, ran.said


def test_an_export_heeds_the_fence_and_a_gap_in_its_flow(cli):
    cli.write("https://shop.example/", '<click role="button" name="Delete account"/>')
    cli.edit('format="1"', 'format="1" interrupted="true"')
    data = cli.refrain("export", FLOW, "--json").data
    assert "asks nobody" in data["notes"][0] and "interrupted" in data["lost"][0]
    assert "raise NotImplementedError" in data["source"]
    assert "being read" in cli.refrain("export", FLOW, "--out", FLOW, "--force", ok=False).err
    cli.put("refrain.toml", '[fence]\nforbid = ["delete account"]')
    assert cli.refrain("export", FLOW, ok=False).status == 3


@settings(max_examples=300)
@given(TEXTS, TEXTS, TEXTS)
def test_recorded_text_cannot_become_code(before, after, value):
    coder = ExpressionWriter()
    values = {coder.declare("import"): value, "Job": Job}
    for expression, shown in (("import", value), ("import | upper", value.upper()), ("import + '\"'", value + '"')):
        written = template.join([before, template.Expression(expression), after])
        assert eval(coder.text(written), values) == before + shown + after
    assert ast.parse(comment(before)).body == []


OPERANDS = [
    "900",
    "4321",
    "12.5",
    "12.50",
    "1.500",
    "1,200.00",
    "1200",
    "007",
    "7",
    "0",
    "",
    "no",
    "nein",
    "false",
    "true",
]
OPERANDS += ["Ann", "A-9", "A-10", "2027-03-04", "4 March 2027", 7, 0.1, True, datetime.date(2027, 3, 4)]


@pytest.mark.parametrize(
    "source", ["a == b", "a > b", "a in [b, 1]", "a + b", "a * b", "a | float - b", "not a or b", "a and b"]
)
def test_a_script_works_out_what_a_replay_does_or_else_stops(source):
    coder, expression, agreed = ExpressionWriter(), template.Expression(source), 0
    coder.declare("a"), coder.declare("b")
    code = compile(coder.text(str(expression)), "script", "eval")
    for a, b in itertools.product(OPERANDS, repeat=2):
        try:
            theirs = eval(code, {"a": a, "b": b, "Job": Job})
        except (ValueError, TypeError):
            continue
        assert theirs == template.evaluate(expression, {"a": a, "b": b}), (a, b)
        agreed += 1
    assert agreed > 80


def test_an_imported_target_is_carried_over_unless_only_a_chain_can_say_it(cli):
    steps = """<click name="Go" css="role=*"/><click css='text="Paid"'/><expect css='#a >> b >> says="x"' text="x"/>"""
    cli.write("https://shop.example/", steps + '<click css="frame=2 >> b"/>')
    data = cli.refrain("export", FLOW, "--json").data
    assert all(each in data["source"] for each in ('find(name="Go")', 'find(name="Paid")', 'css="#a >> b")'))
    assert len(data["lost"]) == 1 and "chain" in data["lost"][0]
