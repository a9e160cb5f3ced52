"""A step's stages, as its trace shows them, and what the retry loop may never do."""

import re
from types import SimpleNamespace

import pytest

from refrain.acting import widgets
from refrain.surfaces.protocol import NotActionable, Receipt
from tests.support.scenario import button
from tests.support.shell import eventually

FORM = "<label>Name <input id=f></label><label>Password <input type=password></label>" + button("Save")
DROPDOWN = """<div role=combobox aria-label=Size tabindex=0 onclick="tell('opened'); list.hidden = false">Choose</div>
<div role=listbox id=list hidden><div role=option>Small</div></div>"""


def stages(trace):
    return re.findall(r"(?m)\d\d:\d\d:\d\d\.\d{3} (?:\[line \d+\] )?(\w+)", trace)


def test_the_trace_has_each_stage_in_order_and_nothing_that_was_typed(inline, site):
    site.serve(FORM)
    inline.open(site.url)
    typed = [
        inline.browser("fill", "label=Name", "Ada Lovelace", "--verbose"),
        inline.browser("fill", "label=Password", "correct-horse-7", "--verbose"),
    ]
    assert all("deliver" in ran.err and "Ada" not in ran.err and "horse" not in ran.err for ran in typed)
    clicked = inline.browser("click", "text=Save", "--verbose")
    assert stages(clicked.err) == ["step", "locate", "admit", "deliver", "observe", "judge", "result"]
    assert 'button "Save"' in clicked.err and "POST /told: done" in clicked.err and not stages(clicked.out)
    assert not stages(inline.browser("hover", "text=Save").said)
    inline.close()

    inline.env |= {"REFRAIN_LOG": "trace.log", "REFRAIN_SECRET_PASSWORD": "correct-horse-7"}
    inline.replay()
    logged = (inline.folder / "trace.log").read_text()
    assert stages(logged).count("judge") >= 4 and "Ada" not in logged and "horse" not in logged
    assert all(re.match(r"\d{4}-\S+ \S+ \[line \d+\] ", line) for line in logged.splitlines())


def test_a_click_says_how_it_was_done_and_a_repeated_list_adds_up(inline, site):
    site.serve("<button onclick='tell([event.ctrlKey, event.shiftKey])'>Pick</button>" + button("Delete"))
    inline.open(site.url)
    picked = inline.browser("click", "text=Pick", "--modifiers", "Shift", "--modifiers", "control")
    assert picked.out.startswith('clicked button "Pick" (modifiers=ctrl,shift)\n') and site.told == ["true,true"]
    assert 'click button=right button "Delete"' in inline.fails("click", "text=Delete", "--button", "right")["message"]


def test_a_drawn_select_that_lacks_the_option_is_opened_only_once(inline, site):
    site.serve(DROPDOWN)
    inline.open(site.url)
    error = inline.fails("select", "role=combobox", "Huge", "--timeout", "500ms")
    assert error["code"] == "NOT_FOUND" and error["delivered"] != "no" and site.told == ["opened"]


async def _blocked_after_a_click(step):
    await step.send(step.as_verb("click"))
    raise NotActionable("its list is not there yet")


async def _sends_nothing(step):
    return Receipt()


@pytest.mark.parametrize(("set_value", "told"), [(_blocked_after_a_click, ["opened"]), (_sends_nothing, [])])
def test_a_faulty_widget_is_neither_started_again_nor_taken_for_done(inline, site, monkeypatch, set_value, told):
    widget = SimpleNamespace(fits=lambda action, element: action.verb == "select", set_value=set_value)
    monkeypatch.setattr(widgets, "WIDGETS", (widget,))
    site.serve(DROPDOWN)
    inline.open(site.url)
    ran = inline.execute("browser", ["select", "role=combobox", "Small", "--timeout", "2s", "--json"])
    eventually(lambda: site.told == told)
    assert ran.status != 0 and (ran.error["delivered"] == "no") == (not told)
