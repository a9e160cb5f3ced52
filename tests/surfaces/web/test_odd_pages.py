"""Pages as they come: ones that are not ready, that are no HTML, or that change what scripts take for granted."""

import re

import pytest

from refrain.surfaces.web.scripts import loader, page_hook
from tests.support.shell import eventually
from tests.support.site import Answer

FORM = "<form method=post action=/in><label>Name <input name=name></label>{}<button>Go</button></form>"
SHOW = "setTimeout(() => document.body.innerHTML = '<button>Orders</button>', 300)"
TURNS = "<style>@keyframes t {to {rotate: 1turn}} i {display: block; width: 30px; height: 30px; animation: t 1s infinite}</style>"
SPLASH = "<div style='position: fixed; inset: 0; background: white'><i></i></div>"
COVERED = """<div style='position: absolute; inset: 0; background: white'><button>Menu</button><p style='margin: 80px'>
    <button>Behind</button><div style='position: absolute; inset: 50px 0 0; background: white'>Loading parts</div></div>"""


def test_a_page_is_given_once_it_can_be_used(inline, site):
    shells = {
        "/blank": f"<div></div><script>{SHOW}</script>",
        "/words": f"Loading…<script>{SHOW}</script>",
        "/spinner": f"{TURNS}<a href=/>Home</a><i></i><script>{SHOW}</script>",
        "/splash": f"{TURNS}<button>Behind</button>{SPLASH}<script>setInterval(() => {SHOW}, 100)</script>",
        "/covered": f"{COVERED}<script>setInterval(() => {SHOW}, 100)</script>",
        "/shell": f"<header><button>Menu</button></header><script>{SHOW}</script>",
    }
    site.serve({"/": "<a href=/blank>Start</a>", **shells})
    inline.open(site.url)
    for path in shells:
        assert "Orders" in inline.execute("browser", ["goto", site.url + path]).out, path


def test_a_layer_that_cannot_be_seen_is_no_splash_screen(inline, site):
    """A context menu lays one over the page, to hear of a click beside it."""
    layer = "<div style='position: fixed; inset: 0; background: black; opacity: 0'></div>"
    site.serve(f"<button>Files</button>{layer}<script>setInterval(() => {SHOW}, 8000)</script>")
    assert "Files" in inline.execute("browser", ["open", site.url]).out


def test_an_answer_that_moves_on_by_itself_is_read_first(inline, site):
    answer = "Could not save. Redirecting…<script>setTimeout(() => location = '/', 2000)</script>"
    site.serve({"/": FORM.format(""), "POST /in": answer})
    inline.open(site.url)
    assert "Could not save" in inline.fails("click", "text=Go")["message"]


def test_a_form_works_whatever_its_page_shadows_or_overrides(inline, site):
    """Every member that the scripts use is the name of a field, of an image, and of a global."""
    words = sorted(set(re.findall(r"(?<=\.)[a-z]\w+|refrain\w+", loader() + page_hook())) - {"submit", "name"})
    fields = "".join(f"<input type=hidden name={word} disabled><img hidden name={word} id={word}>" for word in words)
    library = """<script>Array.prototype.toJSON = () => 'list'; function Map() {} function Request() {} function Event() {}
        const URL = '/api'; var origin = 0, navigation = 0, performance = 0; function addEventListener() {}
        exporter.onclick = () => {
          exporter.attachShadow({mode: 'open'});
          location = window.URL.createObjectURL(new Blob(['Ada'], {type: 'text/plain'}));
        }</script>"""
    site.serve(
        {"/": FORM.format(fields + "<p id=exporter>Export</p>") + "<input>" + library, "POST /in": "<h1>Thanks</h1>"}
    )
    inline.open(site.url)
    assert 'textbox "Name"' in inline.execute("browser", ["snapshot"]).out
    inline.browser("fill", "label=Name", "Ada")
    inline.browser("hover", "form")
    assert "Export" in str(inline.browser("get", "text", "form"))
    inline.browser("download", "text=Export", "export.txt")
    inline.browser("click", "text=Go")
    assert (inline.folder / "export.txt").read_text() == "Ada"
    assert len(site.posts) == 1 and "Ada" in str(site.posts[0])


def test_a_word_that_an_icon_font_draws_is_no_part_of_a_name(inline, site):
    def button(icon, words=""):
        return f"<button onclick=tell('{icon}')><i>{icon}</i>{words}</button>"

    site.serve(
        "<style>i {font-family: Material Icons}</style><h1><i>home</i> Files</h1><label><i>mail</i>To <input></label>"
        f"{button('check', 'Save')}{button('note', ' Save as')}{button('save')}{button('search')}"
        f"{button('add', ' Item')}{button('remove', ' Item')}{button('thumb_up', ' 3')}"
        f"<table><tr><td><i>person</i>Ann<td>{button('edit', ' Edit')}<tr><td><i>person</i>Bo<td>{button('create', ' Edit')}</table>"
    )
    inline.open(site.url)
    shown = inline.execute("browser", ["snapshot"]).out
    names = [
        "Files",
        "To",
        "Save",
        "Save as",
        "save",
        "search",
        "add Item",
        "remove Item",
        "thumb_up 3",
        "Edit",
        "Edit",
    ]
    assert re.findall(r'(?:heading|textbox|button) "(.*?)"', shown) == names and "person" not in shown
    for target in (["text=Save"], ['role=button[name="note Save as"]'], ["text=search"], ["text=Edit", "--row", "Bo"]):
        inline.browser("click", *target)
    assert inline.fails("click", 'role=button[name="Item"]')["code"] == "AMBIGUOUS_TARGET"
    assert site.told == ["check", "note", "search", "create"]


def test_a_document_that_is_no_html_page_can_be_looked_at(inline, site):
    documents = {
        "/xml": Answer(b"<a><select/><b>Total</b></a>", headers={"Content-Type": "application/xml"}),
        "/svg": Answer(
            b"<svg xmlns='http://www.w3.org/2000/svg'><text y='20'>Total</text></svg>",
            headers={"Content-Type": "image/svg+xml"},
        ),
        "/text": Answer(b"Total", headers={"Content-Type": "text/plain"}),
        "/frames": Answer(b"<frameset><frame src=/text></frameset>", headers={"Content-Type": "text/html"}),
    }
    site.serve({"/": "<button onclick=document.documentElement.remove()>Go</button>", **documents})
    inline.open(site.url)
    inline.browser("click", "text=Go", "--timeout", "1s")
    inline.browser("snapshot")
    for path in documents:
        inline.browser("goto", site.url + path)
        inline.browser("scroll", "down")
        inline.browser("expect", "--text", "Total")


@pytest.fixture
def folded(inline, site):
    site.serve(
        "<main><p>Open</p><div style='height: 0; overflow: hidden'><p>Saved</p><button>More</button></div>"
        "<div style='height: 0; overflow: hidden'><p style='position: fixed; top: 0'>Toast</p></div>"
        "<div style='position: fixed; left: 100%'><textarea></textarea><p class=message>Debug failed</p></div>"
        "<button onclick=tell('more')>More</button></main>"
    )
    inline.open(site.url)


def test_clipped_text_is_not_shown(inline, site, folded):
    assert inline.fails("expect", "--text", "Saved", "--timeout", "200ms")["code"] == "EXPECTATION_FAILED"
    assert inline.fails("expect", "--text", "Debug failed", "--timeout", "200ms")["code"] == "EXPECTATION_FAILED"
    inline.browser("expect", "--text", "Toast")
    assert "Saved" not in str(inline.browser("get", "text", "main"))
    inline.browser("click", "text=More")
    assert site.told == ["more"]


def test_a_question_from_a_popup_that_is_still_starting_gets_no_yes(inline, site):
    asking = "javascript:void opener.tell(confirm('Drop all orders?'))"
    site.serve(f'<button id=b>Tools</button><script>b.addEventListener("click", () => open("{asking}"))</script>')
    inline.open(site.url)
    assert "Drop all orders?" in str(inline.browser("click", "text=Tools"))
    eventually(lambda: site.told)
    assert site.told == ["false"]
