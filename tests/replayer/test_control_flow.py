import datetime
import json

import pytest

from tests.support.scenario import button
from tests.support.shell import FLOW

NOTE = "<label>Note <input id=n></label><button onclick='tell(n.value)'>Save</button>"


def save(text):
    return f'<fill name="Note" value="{text}"/><click name="Save"/>'


def test_if_and_else_ask_the_page_or_the_values(inline, site):
    site.serve(NOTE + "<p>In stock")
    steps = f"""<if text="In stock">{save("yes")}</if><else>{save("no")}</else>
    <if role="button" name="Other"><get css="p" into="unread"/><else>{save("else{{ unread }}")}</else></if>
    <if test="{{{{ n > 2 and rush }}}}">{save("{{ n + 1 }}")}</if>"""
    inline.write(site.url, steps, '<param name="n" type="integer"/><param name="rush" type="boolean" default="no"/>')
    inline.replay(n=10, rush="yes")
    inline.replay(n=10)
    assert site.told == ["yes", "else", "11", "yes", "else"]


def test_for_each_walks_a_table_and_keeps_what_each_round_read(inline, site):
    site.serve(NOTE + "<table><tr><th>Who<th>Due date<tr><td>Ann<td>{{ 1 }}<tr><td>Bob<td>2</table>")
    inner = save("{{ row.Who }}:{{ row['Due date'] }}") + '<get name="Note" what="value" into="typed"/>'
    inline.write(
        site.url, f'<get role="table" what="table" into="rows"/><for-each in="rows" as="row">{inner}</for-each>'
    )
    assert inline.replay("--json").data["outputs"]["typed"] == site.told == ["Ann:{{ 1 }}", "Bob:2"]


def test_while_is_bounded(inline, site):
    site.serve("<button onclick=\"tell('x'); if (++window.n == 3) this.remove()\">More</button><script>n = 0</script>")
    inline.write(site.url, '<while name="More" max="3"><click name="More"/></while>')
    inline.replay()
    inline.edit('max="3"', 'max="2"')
    ran = inline.replay_fails()
    assert (ran.error["code"], ran.status, len(site.told)) == ("LIMIT_REACHED", 4, 5)
    assert inline.replay_fails("--max-steps", "2").error["code"] == "LIMIT_REACHED" and len(site.told) == 5


def test_a_run_ends_at_its_time_limit(inline, site):
    site.serve("<p>Hi")
    inline.write(site.url, '<wait text="Never" timeout="5m"/>')
    assert inline.replay_fails("--max-time", "3s").error["code"] == "LIMIT_REACHED"


def test_an_included_flow_shares_values_keeps_its_folder_and_is_named_in_errors(inline, site):
    site.serve(NOTE + "<h1>Desk</h1>")
    part = f'<flow format="1"><param name="note"/><open url="{site.url}"/>\n{save("{{ note }}")}\n<get role="heading" save="{{{{ note }}}}.json"/></flow>'
    inline.put("parts/note.xml", part)
    inline.write(site.url, """<for-each in="['a', 'b']" as="note"><include file="parts/note.xml"/></for-each>""")
    inline.replay()
    assert site.told == ["a", "b"] and json.loads((inline.folder / "parts/b.json").read_text()) == {"text": "Desk"}
    inline.put("parts/note.xml", part.replace('"Save"', '"Keep"'))
    assert inline.replay_fails().error["message"].startswith("parts/note.xml:2: step 4")
    inline.put("parts/note.xml", '<flow format="1"><include file="../flow.xml"/></flow>')
    assert "includes itself" in inline.replay_fails().error["message"]


def test_on_failure_runs_innermost_first_and_the_failure_stands(inline, site):
    site.serve(NOTE)
    goal = f'<goal name="A"><click name="Missing"/><on-failure>{save("inner {{ failure.code }}")}</on-failure></goal>'
    inline.write(site.url, f"{goal}<on-failure>{save('outer')}</on-failure>")
    ran = inline.replay_fails()
    assert (ran.error["code"], ran.status, site.told) == ("NOT_FOUND", 4, ["inner NOT_FOUND", "outer"])
    inline.edit('<click name="Missing"/>', "")
    inline.replay()
    assert len(site.told) == 2


def test_dates_move_with_the_calendar(inline, site):
    site.serve(NOTE)
    text = "{{ yesterday }} {{ 'first of last month' | date('%d.%m.%Y') }} {{ due }}"
    inline.write(site.url, save(text), '<param name="due" type="date" default="tomorrow"/>')
    inline.replay()
    today, day = datetime.date.today(), datetime.timedelta(1)
    assert site.told == [f"{today - day} {(today.replace(day=1) - day).replace(day=1):%d.%m.%Y} {today + day}"]


@pytest.mark.parametrize(
    ("kind", "value"),
    [('type="integer"', "1.5"), ('type="number"', "1,234"), ('type="date"', "03/04/2027"), ('choices="a|b"', "c")],
)
def test_a_value_of_the_wrong_type_is_refused_with_its_line(cli, site, kind, value):
    cli.write(site.url, save("{{ v }}"), f'<param name="v" {kind}/>')
    ran = cli.replay_fails(v=value)
    assert ran.status == 2 and ran.error["message"].startswith(f"{FLOW}:1: v: ")


def test_a_hand_over_inside_a_loop_goes_on_from_there(inline, site):
    site.serve(button("One") + button("Zwei") + button("Three"))
    inline.write(site.url, """<for-each in="['One', 'Two', 'Three']" as="it"><click name="{{ it }}"/></for-each>""")
    inline.replay_fails("--hand-over")
    inline.browser("eval", "document.querySelectorAll('button')[1].textContent = 'Two'")
    inline.browser("undo")
    inline.browser("resume", "--retry")
    assert site.told[::2] == ["One", "Three"] and len(site.told) == 3
