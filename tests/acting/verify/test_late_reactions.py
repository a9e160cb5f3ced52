"""A page that reacts only as it next draws is still judged by that reaction."""

import pytest

LATER = {
    "a frame": "requestAnimationFrame(go)",
    "two frames": "requestAnimationFrame(() => requestAnimationFrame(go))",
    "a message, then a frame": "const c = new MessageChannel(); c.port1.onmessage = () => requestAnimationFrame(go); c.port2.postMessage(0)",
    "a dialog's close event": "d.show(); d.onclose = go; d.close()",
    "an observer": "const o = new ResizeObserver(() => (o.disconnect(), go())); o.observe(document.body)",
    "a view transition": "document.startViewTransition(go)",
}
PAGE = """<label>Name <input id=f></label><button id=s>Save</button><dialog id=d></dialog><p id=e role=alert class=error></p>
<script>function later(go) { %s }; %s</script>"""
SAVE = '<fill role="textbox" name="Name" value="{{ name }}"/><click role="button" name="Save" effect="write"/>'


def failed_rows(inline, site):
    inline.write(site.url, SAVE, '<param name="name"/>')
    inline.put("rows.csv", "name\n" + "".join(f"bad {n}\n" for n in range(3)))
    return [row["why"] for row in inline.replay_fails("--rows", "rows.csv").data["rows"] if row["status"] != "done"]


@pytest.mark.parametrize("way", LATER)
@pytest.mark.one_in(3)
def test_a_write_is_recorded_and_a_refusal_fails_the_row(inline, site, way):
    site.serve(PAGE % (LATER[way], "s.onclick = () => later(() => tell('it'))"))
    inline.open(site.url)
    assert [inline.browser("click", "#s", "--json").data.get("writes") for _ in range(3)] == [["POST /told 200"]] * 3
    site.serve(PAGE % (LATER[way], "s.onclick = () => later(() => { e.innerText = 'Error: not saved' })"))
    assert ["not saved" in why for why in failed_rows(inline, site)] == [True] * 3


@pytest.mark.parametrize("way", ["two frames", "an observer"])
def test_a_value_that_is_changed_is_not_handed_in(inline, site, way):
    site.serve(
        PAGE
        % (LATER[way], "f.oninput = () => later(() => f.value = f.value.slice(0, 3)); s.onclick = () => tell(f.value)")
    )
    assert len(failed_rows(inline, site)) == 3 and site.told == []


UNSEEN_WAYS = LATER | {
    "a chain of messages": "const c = new MessageChannel(); let n = 4; (c.port1.onmessage = () => n-- ? c.port2.postMessage(0) : go())()",
    "a task": "scheduler.postTask(go)",
    "an element that comes into view": "new IntersectionObserver(go).observe(s)",
    "a scroll listener": "addEventListener('scroll', go); document.body.style.height = '900vh'; scrollTo(0, 9)",
    "a scroll handler": "onscroll = go; document.body.style.height = '900vh'; scrollTo(0, 9)",
    "a box's scroll handler": "e.style.cssText = 'overflow: auto; height: 9px'; e.innerHTML = '<br><br>'; e.onscroll = go; e.scrollTop = 9",
    "a dialog that is only open for a moment": "d.open = true; d.onclose = go; d.close()",
    "a transition's start": "s.ontransitionrun = go; s.style.cssText = 'transition: opacity 1s; opacity: .5'",
}


@pytest.mark.parametrize("way", UNSEEN_WAYS)
@pytest.mark.one_in(3)
def test_a_click_that_set_nothing_off_when_recorded_is_still_judged_by_its_reaction(inline, site, way):
    def page(reaction):
        script = f"s.onclick = () => {{ {reaction} }}; t.onclick = () => tell('sent')"
        return "<button id=t>Hand in</button>" + PAGE % (way_to_react, script)

    way_to_react = UNSEEN_WAYS[way].replace("d.show(); ", "")
    opening = "<script>d.show()</script>" if way == "a dialog's close event" else ""
    site.serve(page("") + opening)
    inline.record(site.url, ("fill", "#f", "Ada"), ("click", "#s"), ("click", "#t"), name="Ada")
    site.serve(page("later(() => { e.innerText = 'Error: not saved' })") + opening)
    inline.put("rows.csv", "name\n" + "".join(f"bad {n}\n" for n in range(3)))
    rows = inline.replay_fails("--rows", "rows.csv").data["rows"]
    assert ["not saved" in row["why"] for row in rows] == [True] * 3 and site.told == []


def test_a_page_that_keeps_an_inputs_events_to_itself_holds_no_step_up(inline, site):
    greedy = "for (const type of ['pointerup', 'beforeinput']) addEventListener(type, e => e.stopImmediatePropagation(), true)"
    site.serve(PAGE % ("", f"{greedy}; s.onclick = () => tell(f.value)"))
    inline.record(site.url, ("fill", "#f", "Ada"), ("click", "#s"))
    assert site.told == ["Ada"]
