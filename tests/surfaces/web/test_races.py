"""Orders of events that a loaded machine brings about, each forced here."""

import asyncio
import threading

import pytest

from refrain.surfaces.web.capture import watcher
from tests.support.scenario import button
from tests.support.shell import verbs_of

SAVE = "<button id=save style='display:block' {} onclick='tell(\"saved\")'>Save</button>"
PUSH = "gap.style.height = gap.offsetHeight + 90 + 'px'"
# The blur comes between a click's press and its release.
BETWEEN_PRESS_AND_RELEASE = {
    "it slides away": PUSH,
    "it is drawn anew": "save.outerHTML += ''",
}


@pytest.mark.parametrize("change", BETWEEN_PRESS_AND_RELEASE)
def test_a_click_that_did_not_arrive_is_tried_again(inline, site, change):
    field = f'<input id=f aria-label=Name onblur="{BETWEEN_PRESS_AND_RELEASE[change]}">'
    site.serve(f"<body onclick='event.target.id || tell(\"missed\")'>{field}<div id=gap></div>{SAVE.format('')}")
    inline.record(site.url, ("fill", "#f", "Ada"), ("click", "#save"))
    assert site.told == ["saved"]
    inline.replay()
    assert site.told == ["saved"] * 2


def test_a_click_that_lands_in_a_frame_instead_is_tried_again(inline, site):
    frame = "<iframe id=ad style='position:fixed;inset:0;width:99%;height:99%' hidden></iframe>"
    covers_once = "onpointermove='this.onpointermove = null; ad.hidden = false'"
    site.serve(SAVE.format(covers_once) + frame + "<script>ad.contentWindow.onclick = () => ad.remove()</script>")
    inline.record(site.url, ("click", "#save"))
    assert site.told == ["saved"]


def test_a_press_that_the_page_acts_on_is_not_repeated(inline, site):
    site.serve(
        f'<div id=gap></div><button id=add onmousedown="event.stopPropagation(); {PUSH}">Add</button>'
        f'<button id=send onpointerdown="tell(\'sent\')" onfocus="{PUSH}">Send</button>'
        "<button id=done onclick='tell(gap.offsetHeight)'>Done</button>"
    )
    inline.record(site.url, ("click", "#add"), ("click", "#send"), ("click", "#done"))
    assert site.told == ["sent", "180"]


FILES = """<input id=f aria-label=Filter><div id=gap></div>
<ul>%s</ul><button id=done onclick='tell([...document.querySelectorAll(".on span")].map((each) => each.textContent))'>Done</button>
<script>for (const item of document.querySelectorAll('li')) item.onmousedown = () => item.classList.toggle('on')</script>"""


def files(on_focus):
    item = '<li><span id={0} tabindex=-1 onfocus="{1}"><b>{0}.txt</b></span> <i>2 KB</i>'
    return FILES % "".join(item.format(name, on_focus) for name in ("north", "south"))


def test_an_item_that_becomes_a_button_with_the_focus_is_pressed_once(inline, site):
    site.serve(files("this.role = 'button'"))
    steps = [("click", "text=north.txt"), ("click", "text=south.txt", "--modifiers", "ctrl"), ("click", "#done")]
    inline.record(site.url, ("fill", "#f", "txt"), *steps)
    inline.replay()
    assert site.told == ["north.txt,south.txt"] * 2


def test_a_press_with_a_modifier_is_not_repeated_when_its_item_slides_away(inline, site):
    site.serve(files(PUSH))
    inline.open(site.url)
    error = inline.fails("click", "text=north.txt", "--modifiers", "ctrl")
    assert (error["code"], error["delivered"]) == ("NOT_ACTIONABLE", "yes")
    inline.browser("click", "#done")
    assert site.told == ["north.txt"]


def recorded_by_hand(inline, site, act):
    inline.open(site.url, "--watch")
    inline.wait(act(inline.live.session.current.surface._tabs.current.page))
    return verbs_of(inline.close())[1:]


def test_what_appeared_before_the_pointer_came_is_not_put_down_to_a_hover(inline, site, monkeypatch):
    async def act(page):
        await page.evaluate("list.hidden = false")
        await page.click("text=Berlin")

    monkeypatch.setattr(watcher, "_POLL_INTERVAL", 600)  # no poll sees the list before the pointer does
    site.serve(f"{button('Other')}<div><p>Cities<ul id=list hidden><li>{button('Berlin')}</ul></div>")
    assert recorded_by_hand(inline, site, act) == ["click"]


@pytest.mark.parametrize(
    "request_script",
    ["fetch('/slow').then(show)", "const r = new XMLHttpRequest(); r.open('GET', '/slow'); r.onload = show; r.send()"],
    ids=["fetch", "XMLHttpRequest"],
)
def test_a_late_answer_to_a_click_is_not_put_down_to_a_hover(inline, site, request_script):
    async def act(page):
        await page.click("text=Search")
        await asyncio.sleep(0.8)  # longer than a click's effects are taken for its own without more ado
        await page.hover("text=Results")
        answer.set()
        await page.click("text=Berlin")

    answer = threading.Event()
    page = f"""<button onclick="{request_script}">Search</button><div><p>Results</p><p id=list hidden>{button("Berlin")}
    </div><script>const show = () => list.hidden = false</script>"""
    site.serve({"/": page, "/slow": lambda _: (answer.wait(60), "")[1]})
    assert recorded_by_hand(inline, site, act) == ["click", "click"]


def test_a_menu_that_a_script_opens_on_hover_keeps_its_hover(inline, site):
    async def act(page):
        await page.hover("text=Reports")
        await page.click("text=Monthly")

    menu = f"<ul><li onmouseenter='list.hidden = false'>Reports<ul id=list hidden><li>{button('Monthly')}</ul></ul>"
    site.serve(menu)
    assert recorded_by_hand(inline, site, act) == ["hover", "click"]


def test_a_double_click_is_one_step_even_if_the_recorder_looks_in_the_middle_of_it(inline, site):
    async def act(page):
        await page.click("button")
        await page.mouse.down(click_count=2)
        await asyncio.sleep(0.4)  # several polls
        await page.mouse.up(click_count=2)

    site.serve("<button ondblclick='tell(1)'>Open</button>")
    assert recorded_by_hand(inline, site, act) == ["dblclick"] and site.told == ["1"]
