"""An editor ends with exactly the text that it was given, and gives all of its text back."""

import pytest

from refrain.acting.verify.values import editor_holds
from refrain.surfaces.control_state import Locale

CODE = 'if (a) {\n    b("é");\n\n\tc;\n}'


@pytest.mark.parametrize(
    ("wanted", "shown", "editor", "holds"),
    [
        ("a\r\n b", "a\n b", "code", True),
        ("a\n b", "a\n  b", "code", False),
        ("Select", "select", "code", False),
        ("a\n\n  b", "a\n b\n", "rich", True),
        ("a\nb", "a b", "rich", False),
        ("a\n  b", "a\nb", "rich", False),
    ],
)
def test_what_an_editor_may_change(wanted, shown, editor, holds):
    assert editor_holds(wanted, shown, editor, Locale()) == holds


# The code editor draws two lines with their numbers, closes brackets as they are typed, and takes at most 40 characters.
EDITORS = """<label for=source>Script</label><textarea id=source hidden></textarea>
<div id=code style="position:relative;height:60px"><textarea id=keys style="position:absolute;opacity:0;width:1px"></textarea><pre id=lines></pre></div>
<label for=notes>Notes</label><textarea id=notes hidden></textarea>
<div><div role=toolbar><button>Bold</button></div><iframe id=frame srcdoc="<body contenteditable><p>old<p>words"></iframe></div>
<input id=title aria-label=Title oninput="save.disabled = true" onblur="save.disabled = false">
<button id=save onclick="tell(text); tell(frame.contentDocument.body.innerText.replace(/\\n+/g, '|'))">Save</button>
<script>
let text = '', all = false
function put(more) {
  [text, all, keys.value] = [((all ? '' : text) + more).slice(0, 40), false, '']
  lines.innerText = text.split('\\n').slice(0, 2).map((line, n) => `${n + 1} ${line}`).join('\\n')
}
keys.onkeydown = event => { all = event.key == 'a' && (event.ctrlKey || event.metaKey); return !all }
keys.oninput = () => put(keys.value.replace('{', '{}'))
keys.onpaste = event => (put(event.clipboardData.getData('text/plain')), false)
keys.oncopy = event => (event.clipboardData.setData('text/plain', all ? text : ''), false)
put('old\\nlines\\nhere')
</script>"""


def test_editors_are_filled_and_read_by_their_labels_and_boxes(inline, site):
    site.serve(EDITORS)
    inline.open(site.url)
    assert inline.browser("get", "text", "#code", "--json").data["value"] == "old\nlines\nhere"
    assert "does not hold" in inline.fails("fill", "#code", "x" * 41)["message"]
    inline.browser("fill", "label=Script", CODE)
    inline.browser("fill", "label=Notes", "Dear Kay,\nit works.")
    assert inline.browser("get", "value", "label=Notes", "--json").data["value"] == "Dear Kay,\nit works."
    inline.browser("fill", "#title", "Tidy")
    inline.browser("click", "#save")  # which stays disabled until the title is left
    assert sorted(site.told) == ["Dear Kay,|it works.", CODE]


def test_text_that_an_editor_replaces_later_is_not_handed_in(inline, site):
    site.serve(EDITORS + "<script>title.onchange = () => (all = true, put('draft'))</script>")
    inline.open(site.url)
    inline.browser("fill", "#code", CODE)
    inline.browser("fill", "#title", "Tidy")
    assert 'it shows "draft"' in inline.fails("click", "#save")["message"]
    site.serve(
        EDITORS + """<script>save.onmousedown = event => (event.preventDefault(), all = true, put('late'))</script>"""
    )
    inline.browser("goto", site.url)
    inline.browser("fill", "#code", CODE)
    assert 'it shows "late"' in inline.fails("click", "#save")["message"]  # the editor keeps the focus
    assert site.told == []


# It moves the focus to an unseen box for the browser to paste into, and takes it back a moment later.
CATCHES_PASTES = """<div><div id=notes contenteditable aria-label=Notes>old</div>
<div id=catcher contenteditable style="position:absolute;left:-9999px;width:1px"></div></div>
<button onclick="tell([notes.innerText, catcher.innerText, pastes])">Save</button>
<script>let pastes = 0
notes.onpaste = () => {
  pastes++
  const selected = getSelection().getRangeAt(0).cloneRange()
  catcher.focus()
  setTimeout(() => (notes.focus(), getSelection().removeAllRanges(), getSelection().addRange(selected)), 100)
}</script>"""


def test_an_editor_that_catches_a_paste_elsewhere_gets_the_text_once_it_has_the_focus_back(inline, site):
    site.serve(CATCHES_PASTES)
    inline.open(site.url)
    inline.browser("fill", "#notes", "A remake")
    inline.browser("click", "text=Save")
    assert site.told == ["A remake,,1"]


NOTE = """<h1>Note</h1><form onsubmit="tell(copy.value); return false"><input type=hidden id=copy value='<p>old</p>'>
<div contenteditable role=textbox aria-label=Body id=editor>old</div><button>Save</button></form>
<script>let timer; const sync = () => copy.value = editor.innerHTML; {}</script>"""


@pytest.mark.parametrize(
    "when", ["setInterval(sync, 900)", "editor.oninput = () => (clearTimeout(timer), timer = setTimeout(sync, 1500))"]
)
def test_an_editor_gets_the_time_to_copy_its_text_into_its_form(inline, site, when):
    site.serve(NOTE.format(when))
    inline.open(site.url)
    inline.browser("batch", "fill #editor 1.5", "click text=Save", "fill #editor 15", "click text=Save")
    assert site.told == ["1.5", "15"]


def test_the_text_of_an_editor_does_not_name_the_button_beside_it(inline, site):
    site.serve(NOTE.format("editor.oninput = sync"))
    inline.record(site.url, ("fill", "#editor", "Hello"), ("click", "text=Save"), body="Hello")
    inline.replay(body="Dear Kay,\nit works.")
    assert "row=" not in inline.flow and "it works." in site.told[-1]
