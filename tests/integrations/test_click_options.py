"""A click's button and modifiers pass through import, export and the tools for a model."""

import json
import subprocess
import sys

import refrain
from refrain.integrations.chrome_import.convert import Conversion
from refrain.integrations.model_tools import command_tools
from tests.support.shell import FLOW

PAGE = """<button id=a onmousedown="const keys = ['alt', 'ctrl', 'meta', 'shift'].filter(key => event[key + 'Key']);
tell([event.button, ...keys].join(' '))" oncontextmenu="return false">Item</button>"""
CLICK = {"type": "click", "selectors": ["#a"], "offsetX": 1, "offsetY": 1}
STEPS = [
    CLICK | {"button": "secondary"},
    CLICK | {"button": "auxiliary"},
    {"type": "keyDown", "key": "Shift"},
    {"type": "keyDown", "key": "Control"},
    CLICK,
    {"type": "keyUp", "key": "Shift"},
    CLICK | {"button": "secondary"},
    {"type": "keyUp", "key": "Control"},
    CLICK | {"button": "primary"},
]
SEEN_BY_THE_PAGE = ["2", "1", "0 ctrl shift", "2 ctrl", "0"]


def recording(url, steps=STEPS):
    return {"title": "t", "steps": [{"type": "navigate", "url": url}, *steps]}


def test_import_keeps_the_button_and_the_keys_that_are_down():
    conversion = Conversion(recording("https://shop.example/"), {}, {})
    assert conversion.lost == []
    assert [each.step.options for each in conversion.carried[1:]] == [
        {"button": "right"},
        {"button": "middle"},
        {"modifiers": "ctrl,shift"},
        {"button": "right", "modifiers": "ctrl"},
        {},
    ]


def test_import_names_the_clicks_that_a_flow_cannot_make():
    double = CLICK | {"type": "doubleClick"}
    steps = [CLICK | {"button": "back"}, double | {"button": "secondary"}, {"type": "keyDown", "key": "Alt"}, double]
    lost = Conversion(recording("https://shop.example/", steps), {}, {}).lost
    assert [why.partition("a flow has no ")[2] for _, why in lost] == [
        "click with the button back",
        "dblclick with the button secondary",
        "dblclick with Alt",
    ]


def test_an_exported_script_clicks_as_the_recording_did(inline, site):
    site.serve(PAGE)
    inline.put("clicks.json", json.dumps(recording(site.url)))
    inline.refrain("import", "clicks.json", "--out", FLOW)
    inline.refrain("export", FLOW, "--out", "job.py")
    subprocess.run([sys.executable, inline.folder / "job.py"], check=True, timeout=200)
    assert site.told == SEEN_BY_THE_PAGE


def test_a_model_is_offered_both_on_each_surface(tmp_path):
    asked = {"target": "e1", "button": "right", "modifiers": "ctrl"}
    parsed = {tool.name: tool.parse(asked, tmp_path) for tool in command_tools() if tool.spec.name == "click"}
    assert parsed == {"browser_click": asked, "desktop_click": asked}


def test_a_learning_import_and_python_click_so_and_record_it(inline, site):
    site.serve(PAGE)
    inline.put("clicks.json", json.dumps(recording(site.url)))
    inline.refrain("import", "clicks.json", "--out", FLOW, "--learn")
    assert site.told == SEEN_BY_THE_PAGE
    assert inline.flow.count('button="right"') == 2 and 'modifiers="ctrl,shift"' in inline.flow
    with refrain.record(site.url, inline.folder / "python.xml") as session:
        session.click("#a", button="right", modifiers="shift")
    assert site.told[-1] == "2 shift" and 'modifiers="shift"' in session.path.read_text()
