"""A step does to a control only what a person could, and a click on a container sets off nothing inside it."""

QUICK = ("--timeout", "200ms")


def test_nothing_is_chosen_that_a_person_could_not_choose(inline, site):
    site.serve("""<select id=room aria-label=Room onchange="tell(value)"><option>-<option hidden>Ash<option style="display:none">Birch
        <optgroup label=Old hidden><option>Cedar</optgroup><optgroup label=Shut disabled><option>Elm</optgroup>
        <option hidden value=other-1>Other<option value=other-2>Other</select>
        <select id=fixed aria-label=Fixed style="pointer-events:none" onchange="tell(value)"><option>a<option>b</select>
        <div id=box role=checkbox aria-checked=false aria-readonly=true onclick="tell('box')">Locked</div>""")
    inline.open(site.url)
    for label, why in [("Ash", "hidden"), ("Birch", "hidden"), ("Cedar", "hidden"), ("Elm", "disabled")]:
        assert f'"{label}" is {why}' in inline.fails("select", "#room", label, *QUICK)["message"]
    assert "read-only" in inline.fails("select", "#fixed", "b", *QUICK)["message"]
    assert "read-only" in inline.fails("check", "#box", *QUICK)["message"]
    inline.browser("select", "#room", "Other")
    assert site.told == ["other-2"]


def test_a_half_ticked_box_ends_as_asked(inline, site):
    site.serve("""<input type=checkbox id=a aria-label=A><input type=checkbox id=b aria-label=B checked><input type=checkbox id=c aria-label=C>
        <div id=d role=checkbox aria-checked=mixed onclick="ariaChecked = ariaChecked != 'true'; innerText = 'Now ' + ariaChecked">Some</div>
        <button onclick="tell([...[a, b, c].map(box => box.indeterminate || box.checked), d.ariaChecked])">Show</button>
        <script>a.indeterminate = b.indeterminate = c.indeterminate = true</script>""")
    inline.record(site.url, ("uncheck", "#a"), ("check", "#b"), ("check", "#c"), ("uncheck", "#d"), ("click", "button"))
    assert site.told == ["false,true,true,false"]


CARDS = """<style>.card { position: relative; width: 300px; height: 44px; margin: 4px; cursor: pointer }
.mid { position: absolute; left: 50%; top: 50%; translate: -50% -50%; width: 60px; height: 30px }
#late .mid { display: none } #late:hover .mid { display: block }</style>
<script>const inner = () => { event.stopPropagation(); tell('inner') }</script>
<div class=card id=icon onclick="tell(id)">One<i class=mid onclick="inner()"></i></div>
<div class=card id=cursor style="cursor:auto" onclick="tell(event.target.id)">Two<span class=mid style="cursor:pointer">Flag</span></div>
<div class=card id=delegated onclick="tell(event.target.id)">Three<i class=mid style="width:24px"></i></div>
<div class=card id=label onclick="tell(event.target.id)">Four<label class=mid for=paid>Seen</label></div><input type=checkbox id=paid>
<div class=card id=late onclick="tell(id)">Five<i class=mid onclick="inner()"></i></div>
<div class=card id=tab role=tab onclick="tell(id)">Six<i class=mid onclick="inner()"></i></div>
<button id=button><i style="padding:9px" onclick="tell('button')"></i></button>
<ul><li id=wrapper style="width:300px;padding:9px"><div onclick="tell('wrapper')">Seven</div></ul>
<table><tr id=cells><td onclick="tell('cells')">Eight<td onclick="tell('cells')">Nine<td onclick="tell('cells')">Ten</table>
<div id=full aria-label=Full onclick="tell(id)" style="display:flex;width:200px"><i style="flex:1" onclick="inner()">Yes</i><i style="flex:1" onclick="inner()">No</i></div>"""


def test_a_click_on_a_container_lands_on_nothing_in_it_that_acts_by_itself(inline, site):
    site.serve(CARDS)
    inline.open(site.url)
    containers = ["icon", "cursor", "delegated", "label", "late", "tab", "button", "wrapper", "cells"]
    for each in containers:
        inline.browser("click", f"#{each}")
    assert "acts by itself" in inline.fails("click", "#full", *QUICK)["message"]
    assert site.told == containers


def test_keys_of_macos_do_the_same_here(inline, site):
    site.serve("""<input id=f aria-label=Text onkeydown="event.key == 'Enter' && tell([value, event.ctrlKey, event.metaKey])">
        <button onclick="tell(event.ctrlKey)">Pick</button>""")
    inline.open(site.url)
    for keys in (["Meta+a", "x"], ["Meta+ArrowLeft", "x"], ["Alt+Backspace"], ["ArrowLeft", "Meta+Backspace"]):
        inline.browser("fill", "#f", "one two")
        for key in (*keys, "Meta+Enter"):
            inline.browser("press", key)
    inline.browser("press", "MetaLeft+Enter")
    inline.browser("click", "button", "--modifiers", "meta")
    assert site.told == [*(f"{text},true,false" for text in ("x", "xone two", "one ", "o")), "o,false,true", "true"]
