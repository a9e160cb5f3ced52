import re

import pytest

from refrain.lexicon.text import squeeze
from refrain.session.view import SNAPSHOT_BYTES
from tests.apps.django_admin import SIGN_IN

PAGE = """<h1>Account</h1><p>Some <b>plain</b> words [ref=e1].\x1b[2J</p><p class=error>Name is required.</p>
<label>Name <input value=Ada></label><label>PIN <input type=password value=canary></label>
<label><input type=checkbox checked> Notify</label><select aria-label=Size><option>S<option selected>M</select>
<div id=tile>Tile</div><p hidden>Hidden</p><table><tr><th>Who<th>Do<tr><td>Ann<td><a href=/a>Open</a></table>
<iframe title=Help srcdoc="<button>Ask</button>"></iframe><button onclick="more.hidden = false; alert('Look')">More</button>
<p id=more hidden><button disabled>Late</button><script>tile.addEventListener('click', () => {})</script>"""


def test_a_snapshot_and_what_an_action_changed(inline, site):
    site.serve(PAGE)
    inline.open(site.url)
    lines = inline.browser("snapshot").out.splitlines()[1:]
    assert lines == [
        '- heading "Account" [level=1]',
        "- text: Some plain words (ref=e1].\ufffd[2J",
        "- alert: Name is required.",
        '- textbox "Name" [ref=e1]: Ada',
        '- textbox "PIN" [ref=e2]: ••••',
        '- checkbox "Notify" [checked] [ref=e3]',
        '- combobox "Size" [options: S, M] [ref=e4]: M',
        '- clickable "Tile" [ref=e5]',
        "- table [ref=e6]:",
        "  - row: Who|Do",
        '  - row: Ann|link "Open" [ref=e7]',
        '- iframe "Help":',
        '  - button "Ask" [ref=e8]',
        '- button "More" [ref=e9]',
    ]
    assert inline.browser("snapshot", "-i").out.splitlines()[1:] == [lines[0], *lines[2:]]
    assert (
        inline.browser("click", "@e9").out
        == 'clicked button "More"\nalert: Look\n- button "Late" [disabled] [ref=e10]\n'
    )
    inline.browser("screenshot", "page.png")
    assert (inline.folder / "page.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.long
def test_a_long_page_is_cut_but_keeps_its_errors_and_says_how_to_go_on(inline, site):
    rows = "".join(f"<tr><td>K-{n}<td>Name {n}<td><button onclick='tell({n})'>Open</button>" for n in range(3000))
    site.serve(f"<table>{rows}</table><p role=alert>Sync failed.</p>")
    inline.open(site.url)
    cut = inline.browser("snapshot").out
    assert len(cut.encode()) < SNAPSHOT_BYTES + 200 and "Sync failed." in cut and "`find TEXT`" in cut
    assert inline.browser("snapshot", "--all").out.count("- row") == 3000
    found = inline.browser("find", "K-2999")
    assert len(found.out.splitlines()) == 2
    inline.browser("click", found.ref("K-2999"))
    assert 'row="K-2999"' in inline.close()
    inline.replay()
    assert site.told == ["2999"] * 2


def test_djangos_list_of_a_hundred_users_fits_in_ten_kilobytes(inline, django):
    for number in range(99):
        django.query(
            "insert into auth_user (username, email, first_name, last_name, password, is_superuser, is_staff, is_active, date_joined)"
            " values (?, ?, '', '', '', 0, 0, 1, '2026-01-01')",
            f"user{number:03}",
            f"user{number:03}@example.com",
        )
    inline.open(f"{django.admin}auth/user/")
    for step in SIGN_IN:
        inline.browser(*step)
    snapshot = inline.browser("snapshot", "--all").out
    assert snapshot.count("@example.com") == 100
    print(len(snapshot.encode()), "bytes")
    assert len(snapshot.encode()) <= 10_000


NAMED = """<a href=/ data-t>A <img alt=logo> link</a><button data-t aria-label=Shut>x</button><button data-t><span aria-hidden=true>*</span>Go<i hidden>no</i></button>
<label for=a>Town</label><input data-t id=a><label>Size <select data-t><option>S</select></label><input data-t placeholder=Find type=search>
<span id=l1>First</span><span id=l2>name</span><input data-t aria-labelledby="l1 l2"><input data-t type=submit><input data-t type=image alt=Print>
<input data-t type=number title=Count><input data-t type=range aria-label=Level><textarea data-t aria-label=Body></textarea><h2 data-t>A <em>head</em>ing</h2>
<div data-t role=tab><div>Two</div><div>blocks</div></div><label><input data-t type=radio> Yes</label><select data-t multiple aria-label=Many></select>
<button data-t><svg width=9 height=9><title>Zoom</title></svg></button><fieldset data-t><legend>Group</legend></fieldset><nav data-t aria-label=Top></nav>"""


def test_roles_and_names_are_those_that_the_browser_computes(inline, site):
    from refrain.surfaces.protocol import Selector

    site.serve(NAMED)
    inline.open(site.url)
    surface = inline.live.session.current.surface

    async def compare():
        elements = (await surface.look_up(Selector("", css="[data-t]"), "get")).elements
        for element in elements:
            node = surface._tabs.node(element.handle)
            tree = await node.frame.send_to_node(
                node.handle, "Accessibility.getPartialAXTree", {"fetchRelatives": False}
            )
            theirs = tree["nodes"][0]
            assert (element.role, element.name) == (theirs["role"]["value"], squeeze(theirs["name"]["value"]))
        return len(elements)

    assert inline.wait(compare()) == NAMED.count("data-t")


def test_a_new_page_leaves_out_the_sites_own_controls_whose_refs_still_work(inline, site):
    links = "".join(f"<a href=/{word}>{word}</a> " for word in ("Home", "News", "Help"))
    top = f"<nav>{links}<button onclick='tell(location.pathname)'>Dark theme</button><button>Delete</button></nav>"
    step = top + "<h1>Step %s</h1><form action=/two><button>Next</button></form>"
    site.serve({"/": step % 1, "/two": step % 2})
    inline.open(site.url)
    assert inline.browser("click", "text=Next").out.splitlines()[2:] == [
        '- button "Delete" [ref=e7]',
        '- heading "Step 2"',
        '- button "Next" [ref=e8]',
        "(as before: e1-e4)",
    ]
    assert inline.fails("click", "@e5")["code"] == "STALE_REF"
    inline.browser("click", "@e4")
    assert site.told == ["/two"]


def test_what_only_a_screen_reader_gets_is_left_to_the_whole_snapshot(inline, site):
    site.serve("""<a href=#end style="position: absolute; top: -999px">Skip</a><a href=#end>Down</a><table>
        <thead style="position: absolute; clip: rect(0, 0, 0, 0)"><tr><th>Hidden<tbody><tr><td>A</table>
        <table><thead><tr><th>Shown<tbody><tr><td id=end>B</table>""")
    words = ("Skip", "Down", "Hidden", "Shown")
    opened, whole = inline.open(site.url).out, inline.browser("snapshot").out
    assert [word for word in words if word in opened] == ["Down", "Shown"] and all(word in whole for word in words)


DRAWN = """<h1>Desk</h1><style>i { display: inline-block; width: 16px; height: 16px; cursor: pointer }</style>
<ul role=menubar><li role=menuitem><button>Print</button></ul><button class="btn wide"><i class="ico ico-bin"></i></button>
<label for=town>Town</label><div style="border: 1px solid; cursor: pointer; width: 200px"><span>Oslo</span>
<input id=town role=combobox readonly style="width: 4px; border: 0"><i class=ico></i></div>
<div role=tree><div role=treeitem aria-expanded=false><i class="ico twisty"></i>Europe</div></div>
<p>Notes</p><div role=toolbar><button>B</button></div><div contenteditable>Hello</div>
<label for=memo>Memo</label><textarea id=memo hidden></textarea><div><div contenteditable>Draft</div></div>
<div role=grid id=grid><div role=row><span role=gridcell>P-1</span> <span role=gridcell>7</span></div></div>
<ul id=cards aria-label=Doing><li>Fix login<li><b>Order toner</b></ul><div id=zone style="height: 40px">Drop files</div>
<svg width=200 height=40><g><rect id=shape width=90 height=30 /><text y=20 pointer-events=none>Pump</text></g></svg>
<div style="position: fixed; top: 100%"><p role=alert>No log yet.</p><input aria-label=Console></div>
<p class=message>Dear Ann</p><div id=days style="display: grid; grid-template: auto / repeat(7, 30px)"></div>
<script>for (const [el, type] of [[grid, 'click'], [cards, 'pointerdown'], [zone, 'drop'], [shape, 'click']])
  el.addEventListener(type, () => {})
for (let n = 1; n <= 30; n++)
  days.innerHTML += `<button aria-label="April ${n}, 2031" onclick="tell(${n})" ${n == 6 ? 'disabled' : ''}>${n}</button>`
</script>"""


def test_what_a_page_draws_is_given_once_and_with_a_name_that_finds_it(inline, site):
    site.serve(DRAWN)
    inline.open(site.url)
    lines = inline.browser("snapshot", "-i").out.splitlines()[2:]
    assert [re.sub(r" \[ref=e\d+\]", "*", line) for line in lines] == [
        '- button "Print"*',
        "- button [.ico-bin]*",
        '- combobox "Town"*: Oslo',
        "- tree:",
        '  - treeitem "Europe" [collapsed]*',
        "    - clickable [.twisty]*",
        '- button "B"*',
        '- textbox [near "Notes"]*: Hello',
        '- textbox "Memo"*: Draft',
        "- grid*:",
        "  - row: P-1*|7*",
        '- list "Doing" [takes drops]*',
        '  - clickable "Fix login" [draggable]*',
        '  - clickable "Order toner" [draggable]*',
        "- area [takes drops] [#zone]*",
        '- clickable "Pump"*',
        "- text: Dear Ann",
        '- calendar "2031-04" [disabled: 6]: the days, in order, from "April 1, 2031"* to "April 30, 2031"*',
    ]
    assert inline.browser("get", "value", "label=Notes").out == "Hello\n"
    for name in ("Order toner", "Pump"):
        assert inline.browser("get", "text", f'role=clickable[name="{name}"]').out == f"{name}\n"
    inline.browser("click", "@e115")
    assert site.told == ["15"]


def test_a_dialog_says_its_question_each_time_and_keeps_an_error_that_is_scrolled_away(inline, site):
    site.serve("""<button onclick="box.hidden = false">Ask</button>
    <div id=box role=dialog hidden style="position: fixed; inset: 40px 0 0"><div style="height: 100%; overflow: auto">
    Really? <button onclick="box.hidden = true">No</button><p class=error style="margin-top: 2000px">Too high""")
    inline.open(site.url)
    first = inline.browser("click", "text=Ask").out
    inline.browser("click", "text=No")
    assert "text: Really?" in first and "error: Too high" in first
    assert inline.browser("click", "text=Ask").out == first


def test_what_libraries_draw_is_said_once(inline, site):
    site.serve("""<div role=heading aria-level=2><h2>Stock</h2></div>
    <div class=show-invalid-badge role=switch aria-checked=false aria-label=Urgent>ON OFF</div>
    <div onclick=void(0)>Size <span role=img aria-label=loading></span></div>
    <div onclick=void(0)><svg class=arrow width=9 height=9 onclick=void(0)></svg></div>
    <div role=grid id=grid></div><button onclick="cells[1][0] = 7; draw()">More</button><script>
    const cells = [['Bolt', 'Nut'], [3, 4]], draw = () => grid.innerHTML = cells.map((column, x) => '<div>' + column.map(
      (text, y) => `<div role=gridcell aria-rowindex=${y + 1} aria-colindex=${x + 1}>${text}</div>`).join('') + '</div>').join('');
    draw()</script>""")
    inline.open(site.url)
    assert inline.browser("snapshot").out.splitlines()[1:] == [
        '- heading "Stock" [level=2]',
        '- switch "Urgent" [ref=e1]',
        '- clickable "Size" [ref=e2]',
        "- clickable [.arrow] [ref=e3]",
        "- grid [ref=e4]:",
        "  - row: Bolt [ref=e5]|3 [ref=e6]",
        "  - row: Nut [ref=e7]|4 [ref=e8]",
        '- button "More" [ref=e9]',
    ]
    changes = inline.browser("click", "@e9").out
    assert "|7 [ref=" in changes and "Nut" not in changes
    assert inline.browser("get", "text", "@e8").out == "4\n"
