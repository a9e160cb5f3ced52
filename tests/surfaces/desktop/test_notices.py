"""An application's answer is held against the recorded one, in a language of which Refrain knows no word."""

import pytest

from tests.apps.desktop import GTK_FORM, button
from tests.support.shell import FLOW

FINDER = """
import sys
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
ANSWERS = {"kissa": "Korvattu 3 kertaa", "koira": "Korvattu 12 kertaa", "kala": "Korvattu 0 kertaa", "hiiri": ""}
main = Gtk.Window(title="Kirje", child=Gtk.Label(label="Hei"))
find = Gtk.Dialog(title="Etsi", transient_for=main)
field, replace, label = Gtk.Entry(), Gtk.Button(label="Korvaa"), Gtk.Label()
def answer(_):
    text = ANSWERS.get(field.get_text(), "Hakusanaa ei ole")
    if sys.argv[1] == "label":
        label.set_text(text)
    elif text:
        box = Gtk.Dialog(title="Tulos", transient_for=find)
        box.get_content_area().add(Gtk.Label(label=text))
        box.add_button("Sulje", 1)
        box.show_all()
replace.connect("clicked", answer)
for each in (field, replace, label):
    find.get_content_area().add(each)
main.show_all()
find.show_all()
Gtk.main()
"""


@pytest.mark.long
@pytest.mark.parametrize("where", ["label", "box"])
@pytest.mark.parametrize(("recorded", "alike"), [("kissa", "koira"), ("hiiri", "hiiri")], ids=["words", "silence"])
def test_an_answer_that_is_unlike_the_recorded_one_fails(inline, where, recorded, alike):
    inline.put("finder.py", FINDER)
    inline.desktop("open", GTK_FORM[0], "finder.py", where, "--virtual", "--out", FLOW, "--set", f"word={recorded}")
    inline.desktop("fill", "role=textbox", recorded)
    inline.desktop("click", button("Korvaa"))
    inline.desktop("get", "value", "role=textbox", "--into", "word_left")
    inline.close("desktop")
    inline.replay(word=alike)
    assert "Hakusanaa ei ole" in inline.replay_fails(word="lintu").said
    assert "Korvattu 0" in inline.replay_fails(word="kala").said
