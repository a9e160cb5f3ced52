import json
import os
import subprocess
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from refrain.errors import RefrainError
from refrain.flow import template
from refrain.flow.reader import read_flow
from refrain.flow.validate import validate
from refrain.integrations.chrome_import.convert import Conversion
from refrain.integrations.chrome_import.schema import STEPS, checked
from refrain.surfaces.web.discovery import find_browser
from tests.apps.install import PUPPETEER
from tests.support.leaks import leaks
from tests.support.shell import FLOW
from tests.support.site import redirect

HERE = Path(__file__).parent
ORDER = json.loads((HERE / "order.json").read_text(encoding="utf-8"))
CUSTOMER, PASSWORD = ORDER["steps"][4]["value"], ORDER["steps"][7]["value"]
FORM = """<form method=post action=/order><label>Customer <input id=who name=who></label>
<label>Password <input id=key name=key type=password></label>
<label>Product <select name=product><option value=p1>Anvil<option value=p2>Bell</select></label>
<label><input type=checkbox name=wrap> Wrapped</label><input type=hidden name=marks>
<p id=rush ondblclick="document.forms[0].marks.value += 'r'">Rush</p><div id=host></div><button>Order</button></form>
<script>host.attachShadow({mode: 'open'}).innerHTML = `<b onclick="document.forms[0].marks.value += 'g'">Gift</b>`</script>"""
AT = {"selectors": ["#a"], "offsetX": 1, "offsetY": 1}
OPEN = {"type": "navigate", "url": "https://shop.example/"}
LOST = [
    {"type": "customStep", "name": "a --> b", "parameters": {}},
    {"type": "waitForExpression", "expression": "i-- > 0"},
    {"type": "click", **AT, "button": "back", "deviceType": "mouse", "duration": 5, "frame": [0], "timeout": 9},
    {"type": "waitForElement", "selectors": ["li"], "operator": ">=", "count": 3, "visible": True},
    {"type": "waitForElement", "selectors": ["li"], "attributes": {"lang": "de"}},
    {"type": "change", "selectors": ["#file"], "value": "C:\\fakepath\\a.pdf"},
]
NOTED = [
    {"type": "emulateNetworkConditions", "download": 1, "upload": 1, "latency": 1},
    {"type": "scroll", "x": 0, "y": 300},
    {"type": "close"},
]


def puppeteer(*argv):
    assert PUPPETEER.exists(), "run `python -m tests.apps.install`"
    env = os.environ | {"NODE_PATH": str(PUPPETEER / "node_modules")}
    return subprocess.check_output(["node", HERE / "puppeteer.cjs", *argv], env=env, text=True, timeout=200)


def browser_path():
    from playwright.sync_api import sync_playwright

    if chosen := os.environ.get("REFRAIN_BROWSER"):
        return find_browser(chosen, "").path
    with sync_playwright() as playwright:
        return find_browser("", playwright.chromium.executable_path).path


def test_an_import_does_what_puppeteer_does_and_learning_adds_evidence(inline, site):
    site.serve({"/": FORM, "POST /order": redirect("/orders/17"), "/orders/17": "<p id=done role=status>Order placed"})
    # A file holds one selector a step, so only a live session can get past one that is out of date.
    recording = json.dumps(ORDER).replace("http://shop.example", site.url)
    inline.put("stale.json", recording)
    inline.put("order.json", recording.replace('["#gone"], ', ""))
    puppeteer("run", inline.folder / "order.json", browser_path())
    (theirs,) = site.posts
    assert "product=p2&wrap=on&marks=rg" in theirs[1]

    inline.env["REFRAIN_SECRET_PASSWORD"] = PASSWORD
    assert inline.refrain("import", "order.json", "--out", FLOW, "--json").data["lost"] == []
    assert 'url="/orders/*"' in inline.flow and 'viewport="1100x700"' in inline.flow and PASSWORD not in inline.flow
    inline.replay()
    assert site.posts == [theirs] * 2

    learning = ("--learn", "--allow-irreversible", "--timeout", "2s", "--set", f"customer={CUSTOMER}")
    inline.refrain("import", "stale.json", "--out", FLOW, "--force", *learning)
    assert site.posts == [theirs] * 3 and PASSWORD not in inline.flow + "".join(inline.transcript)
    assert "<evidence>" in inline.flow and 'request="POST /order"' in inline.flow
    inline.replay(customer="Ann")
    assert site.posts[3][1] == "who=Ann&" + theirs[1].partition("&")[2]


def is_valid(recording):
    try:
        return bool(checked(recording, "file"))
    except RefrainError:
        return False


@pytest.mark.programs
def test_the_schema_is_the_recorders_own(tmp_path):
    steps = [*ORDER["steps"], *LOST, *NOTED, {"type": "hover", "selectors": ["a"]}]
    cases = [{"title": "t", "steps": [step]} for step in steps]
    cases += [
        [],
        {"steps": []},
        {"title": "t"},
        {"title": "t", "steps": [3]},
        {"title": "t", "steps": [], "timeout": 0},
    ]
    for step in steps:
        # Its parser passes over these three when they are of the wrong type; here that is an error.
        for key in step.keys() - {"type", "target", "timeout", "assertedEvents"}:
            cases += [{"title": "t", "steps": [step | {key: odd}]} for odd in (None, "x", 1.5, True, [2], [["a"]])]
            cases.append({"title": "t", "steps": [{name: step[name] for name in step.keys() - {key}}]})
    (tmp_path / "cases.json").write_text(json.dumps(cases))
    theirs = json.loads(puppeteer("parse", tmp_path / "cases.json"))
    assert set(theirs["types"]) == set(STEPS) == {step["type"] for step in steps}
    differ = [case for case, valid in zip(cases, theirs["valid"], strict=True) if valid != is_valid(case)]
    # JavaScript takes a list for an object.
    assert [case for case in differ if not isinstance(case["steps"][0].get("properties"), list)] == []


def test_what_is_not_carried_over_is_named_and_blocks_promotion(cli):
    held = [{"type": "keyDown", "key": "Shift"}, {"type": "doubleClick", **AT}, {"type": "keyDown", "key": "Tab"}]
    cli.put("odd.json", json.dumps({"title": "t", "steps": [OPEN, *LOST, {"type": "swipe"}, *NOTED, *held]}))
    data = cli.refrain("import", "odd.json", "--out", FLOW, "--json").data
    assert [line.split()[1] for line in data["lost"]] == ["2", "3", "4", "5", "6", "7", "8", "13"]
    assert [note.partition(":")[0] for note in data["notes"][:3]] == ["step 9", "step 10", "step 11"]
    assert cli.flow.count("<!-- step") == 8 and 'key="Shift+Tab"' in cli.flow
    assert "interrupted" in cli.refrain("promote", FLOW, "--yes", ok=False).err
    assert "Nothing was run" in cli.refrain("import", "odd.json", "--learn", ok=False).err


def change(selector, value):
    return {"type": "change", "selectors": [selector], "value": value}


def test_each_password_is_a_secret_of_its_own_and_shows_nowhere(cli):
    steps = [OPEN, change("#password", "ann-"), {"type": "keyUp", "key": "k"}, change("#password", "ann-key-1")]
    steps += [{"type": "keyDown", "key": "Enter"}, change("#password", "bob-key-2")]
    cli.put("two.json", json.dumps({"title": "With ann-key-1", "steps": steps}))
    ran = cli.refrain("import", "two.json", "--out", FLOW, "--set", "order=A-1042")
    typed = [step.values[0] for step in read_flow(cli.flow.encode(), FLOW).steps() if step.verb == "fill"]
    assert typed == ["{{ password }}", "{{ password }}", "{{ password_2 }}"] and "ann-" not in cli.flow
    assert 'No step has the value of "order"' in ran.err
    assert "--secret key" in cli.refrain("import", "two.json", "--set", "key=bob-key-2", ok=False).err


def test_keys_and_tokens_become_secrets_and_a_postcode_does_not(cli):
    token, key, shaped = "c4naryZq81xT0pQ7", "c4nary-Lm55", "ghp_c4naryShapedZq81xT0pQ7"
    arrival = {"type": "navigation", "url": f"https://shop.example/home?token={token}"}
    steps = [{"type": "navigate", "url": f"https://shop.example/?token={token}&page=2"}]
    steps += [{"type": "click", **AT, "assertedEvents": [arrival]}, change("aria/Clé d'API", key)]
    steps += [change("#header", "Bearer ghp_c4n"), {"type": "keyUp", "key": "a"}, change("#header", f"Bearer {shaped}")]
    steps += [change("aria/PIN code", "560001"), {"type": "navigate", "url": f"https://files.example/a?sig={key}x"}]
    cli.put("keys.json", json.dumps({"title": "t", "steps": steps}))
    cli.refrain("import", "keys.json", "--out", FLOW)
    assert not leaks(cli, token, key, "ghp_c4n", but=["keys.json"])
    kept = ("/?token={{ token }}&amp;page=2", '<expect url="/home"/>', "Bearer {{ api_key_2 }}", "560001")
    assert all(text in cli.flow for text in (*kept, 'name="sig" origin="https://files.example ')), cli.flow


def test_learning_takes_no_recorded_text_for_a_reference(cli, site):
    steps = [{"type": "navigate", "url": site.url}, change("#password", PASSWORD), change("#note", "{{password}}")]
    cli.put("note.json", json.dumps({"title": "t", "steps": steps}))
    ran = cli.refrain("import", "note.json", "--learn", ok=False)
    assert ran.status == 2 and "step 3 has text of the form" in ran.err


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "too deep"),
        ('{"title": "t", "steps": []}', "opens no web page"),
        ('{"title": "t", "steps": [{"type": "navigate"}]}', 'step 1 (navigate) has no "url"'),
        ('{"title": "t", "steps": [{"type": "scroll", "y": NaN}]}', '"y" is not a number'),
    ],
    ids=range(5),
)
def test_a_bad_file_is_refused_in_words(cli, content, said):
    cli.put("bad.json", content)
    ran = cli.refrain("import", "bad.json", ok=False)
    assert ran.status == 2 and said in ran.err


@settings(max_examples=150)
@given(st.text(st.sampled_from("{}%#'\"\\<>&-*/[]=\n\0 a李"), min_size=1))
def test_recorded_text_stays_text(text):
    recording = {"title": text, "steps": [OPEN, {"type": "customStep", "name": text}]}
    recording["steps"] += [{"type": "change", "selectors": [f"aria/x{text}", text], "value": text}]
    flow = read_flow(Conversion(recording, {}, {}).xml("n"), "n")
    validate(flow, "n")
    assert template.render(list(flow.steps())[-1].values[0], {}) == text
