"""A page that picks up a control's value by a timer gets the time for it, before the value is handed in."""

import pytest

NOTE = """<h1>Note</h1><form onsubmit="tell(kept); return false">
<label>Title <input id=shown></label><label>Place <input id=place value=Rome></label><button>Save</button></form>
<script>let timer, kept = 'old'; const sync = () => kept = shown.value; {}</script>"""


@pytest.mark.parametrize(
    ("when", "submit"),
    [
        ("setInterval(sync, 900)", "click text=Save"),
        ("setInterval('sync()', 900)", "press Enter"),
        ("(function poll() { sync(); setTimeout(poll, 900) })()", "click text=Save"),
        ("shown.oninput = () => (clearTimeout(timer), timer = setTimeout(sync, 1500))", "click text=Save"),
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


def test_a_button_that_only_reads_waits_for_a_quick_poll(inline, site):
    site.serve(
        """<input aria-label=Word id=word><button onclick="length_.textContent = kept.length">Count</button>
        <p id=length_ role=status>none</p><script>let kept = ''; setInterval(() => kept = word.value, 240)</script>"""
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
