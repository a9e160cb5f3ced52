import pytest

from tests.support.scenario import button
from tests.support.shell import FLOW

HELD = {
    "a label": (button("Delete"), [("click", "button")]),
    "a Chinese label": (button("立即支付"), [("click", "button")]),
    "a link": ("<a href=# onclick='tell(1)'>Remove member</a>", [("dblclick", "a")]),
    "an icon": ("<button class=btn-delete onclick='tell(1)' style='padding:9px'></button>", [("click", "button")]),
    "Enter in a form": ("<form onsubmit='tell(1); return false'><input><button>Send</button></form>", [("fill", "input", "a\tb"), ("press", "Enter")]),
    "Space on a button": ("<input>" + button("Pay"), [("click", "input"), ("press", "Tab"), ("press", "Space")]),
    "a confirm": ("<button onclick=\"confirm('Delete it all?') && tell(1)\">Tidy</button>", [("click", "button"), ("dialog", "accept")]),
    "OK in a dialog": (f"<div role=dialog><p>This will erase the disk.</p>{button('OK')}</div>", [("click", "button")]),
    "a chosen action": ("<form onsubmit='tell(1); return false'><select><option>--<option>Delete selected</select><button>Go</button></form>", [("select", "select", "Delete selected"), ("click", "button")]),
    "a script": ("<p>Hi", [("eval", "tell(1).then(() => 0)")]),
}  # fmt: skip


@pytest.mark.parametrize("way", HELD)
def test_an_irreversible_step_is_held_when_recorded_and_when_replayed(inline, site, way):
    page, (*before, last) = HELD[way]
    site.serve(page)
    inline.open(site.url)
    for step in before:
        inline.browser(*step)
    error = inline.fails(*last)
    assert (error["code"], error["status"], error["retry"], site.told) == ("NEEDS_APPROVAL", 3, "safe", [])
    inline.browser(*last, "--allow-irreversible")
    assert inline.close().count('effect="irreversible"') == 1
    site.told.clear()
    assert inline.run("refrain", "replay", FLOW, ok=False).status == 3 and site.told == []


def test_a_flow_typed_by_hand_is_held_too_unless_it_says_otherwise(inline, site):
    site.serve(button("Remove") + button("Remove filters") + button("Save"))
    inline.write(site.url, '<click name="Remove filters"/><click name="Save"/><click name="Remove"/>')
    assert inline.run("refrain", "replay", FLOW, "--json", ok=False).error["code"] == "NEEDS_APPROVAL"
    assert site.told == []
    inline.write(site.url, '<click name="Remove filters"/><click name="Save"/><click css="button:first-of-type"/>')
    assert inline.run("refrain", "replay", FLOW, "--json", ok=False).error["code"] == "NEEDS_APPROVAL"
    assert site.told == ["Remove filters", "Save"]
    inline.write(site.url, '<click name="Remove" effect="write"/>')
    inline.run("refrain", "replay", FLOW)
    inline.write(site.url, '<click name="{{ what }}" effect="write"/>', '<param name="what"/>')
    assert inline.run("refrain", "replay", FLOW, "--set", "what=Remove", ok=False).status == 3
    assert site.told[2:] == ["Remove"]


def test_a_target_that_is_edited_into_a_risky_one_does_not_keep_its_mild_effect(inline, site):
    site.serve(button("Save") + button("Delete"))
    inline.record(site.url, ("click", "text=Save"))
    inline.edit('name="Save"', 'name="Delete"')
    assert inline.refrain("replay", FLOW, ok=False).status == 3 and site.told == ["Save"]
    assert "[cannot be taken back]" in inline.refrain("show", FLOW).out


def test_a_write_that_a_timer_sends_is_waited_for(inline, site):
    site.serve("<button onclick='setTimeout(tell, 1500, 1)'>Save</button>")
    inline.write(site.url, '<click name="Save" effect="write"/>')
    inline.replay()
    assert site.told == ["1"]
