"""A page that picks up a control's value by a timer gets the time for it, before the value is handed in."""

import pytest

NOTE = """<h1>Note</h1><form onsubmit="tell(kept); return false">
<label>Title <input id=shown></label><label>Place <input id=place value=Rome></label><button>Save</button></form>
<script>let timer, kept = 'old'; const sync = () => kept = shown.value; {}</script>"""
# It does not set its timer anew at each input, but once more for the time that remains.
SHARED_DEBOUNCE = """let due; const check = () => Date.now() < due ? setTimeout(check, due - Date.now()) : sync()
oninput = () => (due = Date.now() + (timer ? 2000 : 1200), timer ||= setTimeout(check, 1200))"""
POLLED = """<h1>Note</h1><label>Title <input id=shown></label>{}
<script>let kept = 'old'; setInterval(() => kept = shown.value, 900)</script>"""


@pytest.mark.parametrize(
    ("when", "submit"),
    [
        ("setInterval(sync, 900)", "click text=Save"),
        ("setInterval('sync()', 900)", "press Enter"),
        ("(function poll() { sync(); setTimeout(poll, 900) })()", "click text=Save"),
        ("shown.oninput = () => (clearTimeout(timer), timer = setTimeout(sync, 1500))", "click text=Save"),
        ("setInterval(() => setTimeout(sync, 300), 500)", "click text=Save"),
        (SHARED_DEBOUNCE, "click text=Save"),
    ],
)
def test_typed_text_is_sent_however_quickly_it_is_saved(inline, site, when, submit):
    site.serve(NOTE.format(when))
    inline.record(site.url, ("batch", "fill #shown Hello", "fill #place Oslo", submit), title="Hello")
    inline.replay(title="Other")
    assert site.told == ["Hello", "Other"]


def test_so_are_a_choice_and_a_tick_in_a_typed_flow(inline, site):
    site.serve(
        """<label>Size <select id=size><option>Small<option>Large</select></label>
        <label><input type=checkbox id=gift> Gift</label><button onclick="tell(kept)">Order</button>
        <script>let kept; setInterval(() => kept = [size.value, gift.checked].join(), 900)</script>"""
    )
    order = '<click name="Order" effect="write"/>'
    inline.write(site.url, f'<select name="Size" value="Large"/>{order}<click role="checkbox" name="Gift"/>{order}')
    inline.replay()
    assert site.told == ["Large,false", "Large,true"]


def test_a_page_may_poll_an_editor_in_its_frame(inline, site):
    site.serve(
        """<iframe id=editor srcdoc="<div contenteditable role=textbox aria-label=Body>old"></iframe>
        <button onclick="tell(kept)">Save</button>
        <script>let kept; setInterval(() => kept = editor.contentDocument.body.innerText.trim(), 900)</script>"""
    )
    inline.write(site.url, '<fill name="Body" value="New text"/><click name="Save" effect="write"/>')
    inline.replay()
    assert site.told == ["New text"]


def test_a_button_that_only_reads_waits_too(inline, site):
    site.serve(
        """<input aria-label=Word id=word><button onclick="length_.textContent = kept.length">Count</button>
        <p id=length_ role=status>none</p><script>let kept = ''; setInterval(() => kept = word.value, 900)</script>"""
    )
    steps = ("fill", "#word", "four"), ("click", "text=Count"), ("get", "text", "#length_", "--into", "letters")
    inline.record(site.url, *steps, word="four")
    assert inline.replay("--json", word="fourteen").data["outputs"] == {"letters": "8"}


def test_a_row_that_shows_another_record_after_the_wait_is_not_clicked(inline, site):
    site.serve(
        """<input aria-label=Note oninput="setTimeout(() => [a.innerText, b.innerText] = ['Bob', 'Ann'], 1500)">
        <table><tr><th>Name<th><tr><td id=a>Ann<td><button onclick="tell(a.innerText)">Send</button>
        <tr><td id=b>Bob<td><button onclick="tell(b.innerText)">Send</button></table>"""
    )
    inline.write(site.url, '<fill name="Note" value="Hello"/><click name="Send" row="Ann" effect="write"/>')
    inline.replay()
    assert site.told == ["Ann"]


@pytest.mark.parametrize(
    ("control", "step"),
    [
        ("<select id=state onchange=tell(kept)><option>Open<option>Done</select>", "select #state Done"),
        ("<a href=#report onclick=tell(kept)>Report</a>", "click text=Report"),
    ],
)
def test_a_select_or_a_link_may_hand_the_text_in(inline, site, control, step):
    site.serve(POLLED.format(control))
    inline.record(site.url, ("batch", "fill #shown Hello", step), title="Hello")
    inline.replay(title="Other")
    assert site.told == ["Hello", "Other"]


def test_a_click_that_changes_a_control_is_an_edit(inline, site):
    site.serve(POLLED.format("<button onclick=shown.value++>More</button><button onclick=tell(kept)>Save</button>"))
    inline.record(site.url, ("batch", "click text=More", "click text=Save"))
    inline.replay()
    assert site.told == ["1", "1"]


def test_so_is_leaving_a_field(inline, site):
    site.serve(NOTE.format("shown.onchange = () => setTimeout(sync, 1500)"))
    inline.record(site.url, ("batch", "fill #shown Hello", "press Tab", "click text=Save"), title="Hello")
    inline.replay(title="Other")
    assert site.told == ["Hello", "Other"]


def test_a_write_stops_if_its_page_leaves_during_the_wait(inline, site):
    page = """<input aria-label=Note oninput="setTimeout(() => location = '/other', 2900)">
    <button onclick="tell(location.pathname)">Save</button>"""
    site.serve({"/": page, "/other": page})
    inline.write(site.url, '<fill name="Note" value="Hello"/><click name="Save" effect="write"/>')
    inline.env["REFRAIN_LOG"] = "trace.log"
    assert "has left by itself" in inline.replay_fails().said and site.told == []
    assert "waited for timers" in (inline.folder / "trace.log").read_text()


def test_a_message_that_a_save_shows_for_a_while_does_not_hold_up_the_next(inline, site):
    site.serve(
        """<input aria-label=Note id=note><button onclick="tell(note.value); note.value = ''; said.innerText = 'Saved';
        setTimeout(() => said.innerText = '', 3000)">Save</button><p id=said role=status>"""
    )
    inline.write(site.url, '<fill name="Note" value="Hello"/><click name="Save" effect="write"/>' * 2)
    inline.env["REFRAIN_LOG"] = "trace.log"
    inline.replay()
    assert "waited for timers" not in (inline.folder / "trace.log").read_text() and site.told == ["Hello", "Hello"]


FLEETING = """<input aria-label=Note oninput=offer()><label><input type=checkbox onchange=offer()> Gift</label>
<div id=box hidden><button onclick="tell('Apply')">Apply</button><ul><li onclick="tell('Hello all')">Hello all</ul></div>
<script>function offer() { box.hidden = false; setTimeout(() => box.hidden = true, 3000) }</script>"""


@pytest.mark.parametrize(
    ("steps", "told"),
    [
        ('<check role="checkbox" name="Gift"/><click name="Apply"/>', "Apply"),
        ('<fill name="Note" value="Hello"/><click name="Apply" optional="true"/>', "Apply"),
        ('<fill name="Note" value="Hello"/><click css="li"/>', "Hello all"),
    ],
)
def test_what_an_edit_offers_for_a_while_is_taken_in_time(inline, site, steps, told):
    site.serve(FLEETING)
    inline.write(site.url, steps)
    inline.replay()
    assert site.told == [told]


def test_a_choice_that_reloads_its_frame_has_not_left_by_itself(inline, site):
    inner = """<form><select aria-label=Land name=land onchange=form.submit()><option>France<option>Italy</select></form>
    <button onclick="tell(location.search)">Save</button>"""
    site.serve({"/": "<iframe src=/inner></iframe><script>setInterval(() => {}, 1000)</script>", "/inner": inner})
    inline.write(site.url, '<select name="Land" value="Italy"/><click name="Save" effect="write"/>')
    inline.replay()
    assert site.told == ["?land=Italy"]


def test_an_autosave_during_the_wait_does_not_pass_for_a_save_that_does_nothing(inline, site):
    site.serve("""<input aria-label=Note oninput="setTimeout(() => tell('draft'), 2000)"><button>Save</button>""")
    inline.write(site.url, '<fill name="Note" value="Hello"/><click name="Save" effect="write"/>')
    assert "it sent nothing" in inline.replay_fails().said and site.told == ["draft"]
