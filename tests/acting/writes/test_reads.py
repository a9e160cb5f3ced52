"""Being careful costs no false stop: what only asks is known as a read, and so is signing in."""

import json

import pytest

from tests.support.site import Answer, as_json, redirect

# One address takes every call, and their names are in no language that Refrain knows.
APP = """<h1>Asiakkaat</h1><div role=tablist><b role=tab id=t>Kaikki</b></div><ul id=l></ul>
<button id=m hidden>Lataa</button><button id=p aria-expanded=true>Paneeli</button>
<p id=w hidden><label>Nimi <input id=f></label><button id=go>Kirjaa</button></p><p id=s role=status></p><script>
const rpc = (method, params) => fetch('/rpc', {method: 'POST', body: JSON.stringify({method, params})}).then(r => r.json());
const note = () => fetch('ELSEWHERE/e', {method: 'POST', body: 'seen'}).catch(() => {});
note(); rpc('valikko', []).then(() => m.hidden = false);
t.onclick = () => { note(); rpc('asiakkaat.search', []) };
m.onclick = () => { note(); rpc('asiakkaat.sivu', []).then(a => { l.innerHTML = `<li>${a.result[0].nimi}`; w.hidden = false }) };
p.onclick = () => fetch('/ui', {method: 'POST', body: 'shut'});
f.oninput = () => fetch('/luonnos', {method: 'POST', body: f.value});
go.onclick = () => rpc('asiakkaat.uusi', [f.value]).then(() => s.textContent = 'Kirjattu.');
</script>"""
STEPS = [("click", "#t"), ("click", "#m"), ("click", "#p"), ("fill", "#f", "Ada Byron"), ("click", "#go")]


def app(site, page=APP):
    def rpc(request):
        call = json.loads(request.body)
        if call["method"] == "asiakkaat.uusi":
            site.told.append(call["params"][0])
            return as_json({"result": 7})
        return as_json({"result": [{"nimi": "Eino Leino", "token": "c4nary-Zq81"}]})

    site.serve({"/": page, "POST /rpc": rpc, "POST /e": Answer(status=204), "POST /ui": Answer(status=204)})


def test_calls_that_fetch_drafts_panels_and_analytics_are_no_writes(inline, site):
    app(site)
    top = inline.record(site.url, *STEPS, name="Ada Byron")
    assert top.count("effect=") == 1 and 'name="Kirjaa" effect="write"' in top
    assert "c4nary" not in inline.flow and 'call="asiakkaat.uusi" carries="name"' in inline.flow
    app(site)
    assert "Kirjaa" in inline.replay("--dry-run", "--json", name="Kay Moss").data["rehearsed"]
    assert {path for path, _ in site.posts}.isdisjoint({"/e", "/ui"}) and site.told == []
    assert len(inline.replay("--json", name="Kay Moss").data["writes"]) == 1 and site.told == ["Kay Moss"]
    app(site, APP.replace(">Kirjaa<", " hidden><"))
    ran = inline.replay_fails(name="Lee Park")
    assert (ran.status, ran.error["retry"]) == (1, "safe")


def test_a_field_that_saves_by_itself_is_a_write_though_a_button_follows(inline, site):
    site.serve(
        "<input id=f aria-label=Nimi oninput='tell(f.value)'><button onclick=\"fetch('/next', {method: 'POST'})\">Jatka</button>"
    )
    top = inline.record(site.url, ("fill", "#f", "Ada Byron"), ("click", "button"), name="Ada Byron")
    assert top.count('effect="write"') == 2


def test_a_goto_that_times_out_wrote_nothing(inline, site):
    site.serve({"/": "", "/list": "<h1>List</h1>"})
    inline.record(site.url, ("goto", "/list?page=2"))
    site.serve({"/": "", "/list": Answer(delay=7)})
    ran = inline.replay_fails()
    assert (ran.status, ran.error["retry"]) == (1, "safe")


FORM = "<h1>%s</h1><form method=post action=%s><label>Tunnus <input name=u></label><label>Salasana <input name=p type=password></label><button>%s</button></form>"
JOB = "<h1>Työ</h1><label>Nimi <input id=f></label><button id=go onclick='tell(f.value)'>Kirjaa</button>"
TYPED = """<fill name="Tunnus" value="ops"/><fill name="Salasana" value="{{ password }}"/>%s
<fill name="Nimi" value="{{ name }}"/><click name="Kirjaa" effect="write"/>"""
HEAD = '<param name="name"/><secret name="password"/>'


def guarded(site):
    def enter(request):
        return redirect("/job") if request.query["p"] == "c4nary-Zq81" else site.pages["/"]

    site.serve({"/": FORM % ("Tervetuloa", "/sisaan", "Kirjaudu"), "POST /sisaan": enter, "/job": JOB})


def tries_of_a_wrong_password(inline, site):
    guarded(site)
    inline.env["REFRAIN_SECRET_PASSWORD"] = "last-months-one"
    inline.put("rows.csv", "name\nAnn\nBob\nCyd\n")
    assert inline.replay_fails("--rows", "rows.csv", "--workers", "2").status == 1
    return len(site.posts)


def test_signing_in_is_known_by_its_shape(inline, site):
    guarded(site)
    inline.env["REFRAIN_SECRET_PASSWORD"] = "c4nary-Zq81"
    inline.open(site.url, "--secret", "password", name="Ada Byron")
    for step in (("fill", "[name=u]", "ops"), ("fill", "[name=p]", "{{ password }}"), ("click", "button")):
        inline.browser(*step)
    inline.browser("fill", "#f", "Ada Byron")
    inline.browser("click", "#go")
    assert "Kirjaudu" in inline.close().partition("</setup>")[0].partition("<setup")[2]
    assert tries_of_a_wrong_password(inline, site) == 1


@pytest.mark.parametrize("submit", ['<click name="Kirjaudu" effect="write"/>', '<press key="Enter"/>'])
def test_a_flow_with_no_setup_signs_in_for_its_dry_run_and_tries_a_password_once(inline, site, submit):
    guarded(site)
    inline.env["REFRAIN_SECRET_PASSWORD"] = "c4nary-Zq81"
    inline.write(site.url, TYPED % submit, HEAD)
    assert "Kirjaa" in inline.replay("--dry-run", "--json", name="Kay").data["rehearsed"] and site.told == []
    assert tries_of_a_wrong_password(inline, site) == 1


def test_making_a_login_is_no_signing_in(inline, site):
    site.serve({"/": FORM % ("Logins", "/told", "Create login"), "POST /told": redirect("/job"), "/job": JOB})
    steps = (
        ("fill", "[name=u]", "bob"),
        ("fill", "[name=p]", "c4nary-Zq81"),
        ("click", "button"),
        ("get", "title", "--into", "t"),
    )
    assert "<setup" not in inline.record(site.url, *steps)
    inline.env["REFRAIN_SECRET_PASSWORD"] = inline.env["REFRAIN_SECRET_SALASANA"] = inline.env["REFRAIN_SECRET_P"] = (
        "c4nary-Zq81"
    )
    inline.replay("--dry-run")
    assert len(site.told) == 1


def test_a_form_that_asks_for_the_password_to_sign_is_no_signing_in(inline, site):
    site.serve({"/": FORM % ("Asiakirja", "/told", "Allekirjoita"), "POST /told": "<a href=/>Takaisin</a>"})
    inline.env["REFRAIN_SECRET_PASSWORD"] = "c4nary-Zq81"
    steps = '<fill name="Tunnus" value="Read and agreed"/><fill name="Salasana" value="{{ password }}"/>'
    inline.write(site.url, steps + '<click name="Allekirjoita"/><click name="Takaisin"/>', '<secret name="password"/>')
    assert inline.replay("--dry-run", "--json").data["rehearsed"] and site.told == []


def test_the_last_click_after_signing_in_is_the_job_whatever_it_looks_like(inline, site):
    guarded(site)
    site.pages |= {"/job": "<a href='/x?id=7'>Palauta</a>", "/x": "<h1>Valmis</h1>"}
    steps = ("fill", "[name=u]", "ops"), ("fill", "[name=p]", "c4nary-Zq81"), ("click", "button"), ("click", "a")
    assert 'name="Palauta" effect="write"' in inline.record(site.url, *steps)


ON_THE_SERVER = """<button id=n>Uusi</button><dialog id=d><label>Nimi <input id=f></label><button id=go>Kirjaa</button></dialog>
<script>const w = new WebSocket(`ws://${location.host}/ws`), event = (...args) => w.send('42' + JSON.stringify(['event', args]));
n.onclick = () => event(1); f.oninput = () => event(2, f.value); go.onclick = () => event(3);
w.onmessage = ({data}) => data == 'open' ? d.showModal() : data == 'close' && d.close()</script>"""


def test_where_the_server_keeps_the_form_only_its_button_writes(inline, site):
    def event(text):
        number = json.loads(text[2:])[1][0]
        site.told += ["saved"] * (number == 3)
        return ["open", "ok", "close"][number - 1]

    site.serve({"/": ON_THE_SERVER, "WS /ws": event})
    top = inline.record(site.url, ("click", "#n"), ("fill", "#f", "Ada Byron"), ("click", "#go"), name="Ada Byron")
    assert top.count("effect=") == 1
    assert "Kirjaa" in inline.replay("--dry-run", "--json", name="Kay Moss").data["rehearsed"] and site.told == [
        "saved"
    ]
