"""What is kept or spared on a big page changes no answer."""

import re

from refrain.surfaces.protocol import Selector
from tests.support.shell import FLOW

FORM = """<h1 class=top>Desk</h1><input value="a,b"><input type=checkbox checked><my-box title="(x"></my-box>
<svg><a href=#x></a><foreignObject></foreignObject></svg><p class="a,b" lang=en-GB></p><div id=host></div>
<script>host.attachShadow({mode: 'open'}).innerHTML = '<b role=note>In</b>'</script>"""
SELECTORS = (
    *("h1,h2", "h2,h3", "H2,H1", "form input,input", "my-box,my", "foreignObject,nav", "[role=note],[aria-busy]"),
    *('nav,input[value="a,b"]', "nav,[title='(x']", ":is(nav,h1),:not(i,nav)>b", "nav,input:checked", "[lang|=en],nav"),
    *(r"nav,.a\,b", "nav/*,*/,h1", "[*|href],nav", 'nav,[value="a,b', "h1+input,nav~input", ":host>b,nav"),
)


def test_a_list_of_selectors_finds_what_it_does_on_a_small_page(inline, site):
    site.serve({"/": FORM, "/big": FORM + "<i></i>" * 2100})
    inline.open(site.url)
    surface = inline.live.session.current.surface

    async def found():
        answers = [await surface.look_up(Selector("", css=css), "get") for css in SELECTORS]
        return [[each.path for each in answer.elements] for answer in answers]

    small = inline.wait(found())
    inline.browser("goto", "/big")
    assert inline.wait(found()) == small and sum(map(bool, small)) == len(SELECTORS) - 1
    assert inline.fails("click", "h1,nav:no-such")["code"] == "INVALID_INPUT"


def test_one_of_thousands_of_twins_is_recorded_with_its_likeliest_rivals(inline, site):
    def row(number, style=""):
        name = "Kay" if number in (7, 1500, 1900, 2050) else f"N{number}"
        return f"<tr {style}><td>K-{number:04}<td>{name}<td><button onclick='tell({number})'>Open</button>"

    site.serve(f"<table>{''.join(row(n, 'hidden' if n == 7 else '') for n in range(2100))}</table>")
    inline.open(site.url, key="K-1500")
    surface = inline.live.session.current.surface

    async def captured():
        (element,) = (await surface.look_up(Selector("", css="button", row="K-1500"), "click")).elements
        return await surface.capture(element, reading=False)

    rivals = [each.cells[0].text for each in inline.wait(captured()).rivals]
    assert rivals == ["K-1900", "K-2050", *(f"K-{n:04}" for n in range(29) if n != 7)]
    inline.browser("click", "button", "--row", "K-1500")
    inline.browser("click", "button", "--nth", "3")
    assert re.findall(r'row="(.*?)"|nth="(.*?)"', inline.close()) == [("{{ key }}", ""), ("", "3")]
    inline.replay(key="K-2000")
    assert site.told == ["1500", "2", "2000", "2"]


def test_one_of_thousands_of_twins_is_not_replayed_on_the_row_that_took_its_place(inline, site):
    def page(numbers):
        row = "<div><b>K-{0:04}</b> <button onclick='tell({0})'>Open</button><button>Open</button></div>"
        return "".join(map(row.format, numbers))

    site.serve(page(range(1100)))
    inline.open(site.url)
    inline.browser("click", inline.browser("snapshot", "div:nth-of-type(701)").ref("Open"))
    assert 'row="K-0700"' in inline.close()
    site.serve(page(range(1, 1100)))
    inline.run("refrain", "replay", FLOW, "--timeout", "1s", ok=False)
    assert set(site.told) == {"700"}


def test_one_of_many_twins_in_no_rows_is_known_by_the_text_beside_it(inline, site):
    def page(numbers):
        row = "<x-{0} style=display:block><b>K-{0:04}</b> <button onclick='tell({0})'>Open</button></x-{0}>"
        return "".join(map(row.format, numbers))

    site.serve(page(range(40)))
    inline.open(site.url)
    inline.browser("click", inline.browser("snapshot", "x-20").ref("Open"))
    assert "nth=" not in inline.close()
    site.serve(page(range(1, 40)))
    inline.replay()
    assert site.told == ["20"]


def test_a_text_that_changes_in_place_is_read_anew(inline, site):
    rows = "".join(f"<tr><td>K-{n:04}<td><button onclick='tell({n})'>Open</button>" for n in range(700))
    rename = "document.querySelector('td').firstChild.data = 'Z-9'"
    site.serve(f'<a href=# onclick="{rename}">Rename</a><table>{rows}</table>')
    inline.open(site.url)
    surface = inline.live.session.current.surface

    async def seen():
        return (await surface.look_up(Selector("", css="button", row="Z-9"), "click")).count, await surface.text()

    count, text = inline.wait(seen())
    assert (count, "K-0000" in text) == (0, True) and inline.wait(seen()) == (count, text)
    inline.browser("click", "text=Rename")
    assert inline.wait(seen()) == (1, text.replace("K-0000", "Z-9"))
