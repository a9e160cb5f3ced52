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


def test_a_new_page_leaves_out_the_sites_own_controls_but_not_the_next_step(inline, site):
    top = "".join(f"<a href=/{word}>{word}</a> " for word in ("Home", "News", "Help")) + "<button>Dark theme</button>"
    step = top + "<h1>Step %s</h1><form action=/two><button>Next</button></form>"
    site.serve({"/": step % 1, "/two": step % 2})
    inline.open(site.url)
    changes = inline.browser("click", "text=Next", "--json").data["changes"]
    assert '"Step 2"' in changes and 'button "Next"' in changes and "4 more" in changes and "theme" not in changes


def test_links_that_moved_into_a_sidebar_are_left_out_but_not_those_below_the_heading(inline, site):
    def table(*verbs):
        cells = [[f"<td><a href=/two>{word}</a>" for word in (name, *verbs)] for name in ("Ann", "Bo", "Cy", "Di")]
        return "<table>" + "".join("<tr>" + "".join(row) for row in cells) + "</table>"

    site.serve({"/": "<h1>Home</h1>" + table("Add", "Change"), "/two": f"{table('Add')}<h1>Two</h1>{table('Change')}"})
    inline.open(site.url)
    changes = inline.browser("click", "text=Ann", "--json").data["changes"]
    assert changes.count('link "Change"') == 4 and "Add" not in changes and "4 more" in changes
