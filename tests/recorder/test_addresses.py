"""A target keeps what the caller said, and none of the recorded record's data."""

from datetime import date
from pathlib import Path

import pytest

from refrain.errors import RefrainError
from refrain.flow.params import typed
from refrain.lexicon import load_lexicon
from refrain.recorder.compiler import compile_flow
from refrain.recorder.entry import JournalHeader
from refrain.recorder.journal import JournalContents
from refrain.targeting.element import Cell
from tests.recorder.entries import HOME, compiled, element, entry, lines
from tests.support.scenario import button

PEOPLE = {"P-1": "Ann Lee", "P-2": "Bo Chen", "P-3": 'Cy "O\'Neil" [jr]\\'}
STYLE = "<style>.count{background:red}.board{display:flex}svg{height:30px}</style>"


def quoted(text):
    return text.replace('"', "&quot;")


def records(chosen, paid=""):
    """A page that has gone on to show one record."""
    rows = "".join(
        f"""<tr><td>{key}<td>{name}<td class=n ondblclick="tell('count {key}')">{at * 7}
        <td><button onclick="tell('edit {key}')">Edit {name}</button><td><a href=#{at} onclick="tell('file {key}')">{key[2]}.pdf</a>
        <td><i class="icon {"active" * (at == 1)} pin" onclick="tell('pin {key}')">&nbsp;</i><i class="icon star" onclick="tell('star')">&nbsp;</i>"""
        for at, (key, name) in enumerate(PEOPLE.items(), 1)
    )
    cards = "".join(
        f"""<li><a href=#{key} onclick="tell('card {key}')"><b>{city}</b> <span>{at} orders</span> <span>{at} min ago</span></a>"""
        for at, (key, city) in enumerate(zip(PEOPLE, ("Oslo", "Lima East", "Lima"), strict=True), 1)
    )
    files = "".join(
        f"""<li><span {"role=button" * (at == 0)} onclick="tell('open {name}')">{name}</span>"""
        for at, name in enumerate(("notes.txt", "plan.txt", "todo.txt"))
    )
    shapes = "".join(
        f"""<svg data-owner="{quoted(name)}" onclick="tell('shape {key}')"></svg>""" for key, name in PEOPLE.items()
    )
    pager = "".join(f"<button aria-label='Page {n}' onclick=\"tell('page {n}')\">{n}</button>" for n in (1, 2, 3))
    return f"""{STYLE}<h1>Desk</h1><table><tr><th>Key<th>Name<th>Count<th><th>File<th>{rows}</table><ul>{cards}</ul>
        <ul>{files}</ul>{shapes}<nav>{pager}<a href=#paid onclick="tell('paid')">Paid{paid}</a></nav>
        <p id=files><a class=file href=#f onclick="tell('scan')">scan-{chosen}.csv (~{chosen} B)</a></p>
        <ul><li><p>Your number is <b id=number>CN-{chosen}00</b>.</p></ul>"""


def test_other_values_find_their_own_records(inline, site):
    site.serve(records(41))
    steps = [
        ("dblclick", "td.n", "--row", "P-1"), ("click", "text=Edit", "--row", "P-1"), ("click", "a[href='#1']"),
        ("click", ".active"), ("click", "text=Oslo"), ("click", "text=notes.txt"), ("click", '[data-owner="Ann Lee"]'),
        ("click", "xpath=//*[@data-owner='Ann Lee']"), ("click", "text=2"), ("click", 'role=link[name="Paid"]'),
        ("click", "#files a"), ("get", "text", "#number", "--into", "number"),
    ]  # fmt: skip
    inline.record(site.url, *steps, key="P-1", city="Oslo", file="notes.txt", owner="Ann Lee", page="2")
    assert "Bo Chen" not in inline.flow and "Lima" not in inline.flow
    site.serve(records(977, paid=" <span class=count>3</span>"))
    ran = inline.replay("--json", "--strict", key="P-2", city="Lima", file="todo.txt", owner=PEOPLE["P-3"], page="3")
    assert site.told == [
        *("count P-2", "edit P-2", "file P-2", "pin P-2", "card P-3", "open todo.txt", "shape P-3", "shape P-3"),
        *("page 3", "paid", "scan"),
    ]
    assert ran.data["outputs"] == {"number": "CN-97700"}


def insert_form(*columns):
    rows = "".join(
        f"<tr><td>{column}<td>text<td><input id=field_{at}_3 oninput=\"said='{column}'\">"
        for at, column in enumerate(columns, 1)
    )
    twice = f"<table>{rows}</table><table>{rows.replace('field_', 'second_')}</table>"
    return f"<h1>Insert</h1>{twice}<button onclick=tell(said)>Go</button>"


def test_a_number_in_a_selector_leads_no_value_into_another_field(inline, site):
    site.serve(insert_form("code", "customer", "note"))
    assert 'css="#field_2_3"' in inline.record(site.url, ("fill", "#field_2_3", "Ada"), ("click", "text=Go"))
    site.serve(insert_form("code", "region", "customer", "note"))
    assert inline.replay_fails("--timeout", "300ms").error["code"] == "NOT_FOUND"
    assert site.told == []


def test_a_verb_prefers_what_it_can_act_on(inline, site):
    days = "".join(
        "<tr>" * (at % 7 == 0) + f"<td>{button(day, f'day at {at}')}"
        for at, day in enumerate([29, 30, 31, *range(1, 31), 1, 2])
    )
    site.serve(f"""<h1>Login</h1><label>Login <input id=user></label><button aria-label=Login onclick=tell(user.value)>Login</button>
        <div aria-hidden=true>{button("Send", "copy")}</div>{button("Send")}<table>{days}</table>""")
    inline.open(site.url, "--timeout", "90s", day="15")
    for step in [
        ("fill", "label=Login", "ann"),
        *(("click", f"text={text}") for text in ("Login", "Send", "15", "30")),
    ]:
        inline.browser(*step)
    assert "timeout" not in inline.close()
    inline.replay(day="29")
    assert site.told[-4:] == ["ann", "Send", "day at 31", "day at 32"]


def compiled_with(params, *entries):
    contents = JournalContents(JournalHeader("job", ".", params=params), [entry("open", None, HOME), *entries])
    return compile_flow(contents, load_lexicon(), Path())


@pytest.mark.parametrize(("params", "goes"), [({}, True), ({"what": "Reports"}, False)])
def test_the_page_that_a_dropped_step_led_to_is_gone_to_if_no_value_chose_it(params, goes):
    lost = entry("click", element("button", "Reports"), leads_to=f"{HOME}reports", failed="EXPECTATION_FAILED")
    flow, notes = compiled_with(params, lost, entry("fill", element("textbox", "Year"), "2031", url=f"{HOME}reports"))
    assert ('<goto url="/reports"' in lines(flow)[0]) is goes
    assert any("dropped step" in note for note in notes) is not goes


@pytest.mark.parametrize("value", ["", " ", "a|b"])
def test_any_value_that_no_step_has_is_the_only_one_that_is_taken(value):
    [param] = compiled_with({"spare": value}, entry("click", element("button", "Save")))[0].params
    assert typed(param, value, date.today()) == value.strip()
    with pytest.raises(RefrainError, match="not one of its choices"):
        typed(param, "a", date.today())


def test_a_short_value_is_lifted_from_a_row_that_calls_it_by_its_name():
    book = element("button", "Book", cells=(Cell("Room 7"),), row_kind="table")
    flow, _ = compiled_with({"room": "7"}, entry("click", book, row="Room 7"))
    assert 'row="Room {{ room }}"' in lines(flow)[0] and not flow.params[0].choices


def test_an_address_with_no_path_stays_one_on_the_flows_own_site():
    assert lines(compiled(entry("goto", None, f"{HOME.rstrip('/')}?page=2"))) == ['<goto url="/?page=2"/>']
