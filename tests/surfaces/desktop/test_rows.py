"""A list whose rows are the records themselves, and are saved as soon as they are changed."""

import pytest

from tests.apps.desktop import GTK_FORM
from tests.support.shell import FLOW

TASKS = """
import pathlib
import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
store = Gtk.ListStore(bool, str, str)
for task in ("Rent", "Milk", "Tax", "Tax"):
    store.append([False, task, "new"])
def save(row, column, value):
    store[row][column] = value
    with pathlib.Path("saved.txt").open("a") as file:
        print(store[row][1], value, file=file)
done, note = Gtk.CellRendererToggle(), Gtk.CellRendererText(editable=True)
done.connect("toggled", lambda _, row: save(row, 0, not store[row][0]))
note.connect("edited", lambda _, row, text: save(row, 2, text))
view = Gtk.TreeView(model=store)
view.append_column(Gtk.TreeViewColumn("Done", done, active=0))
view.append_column(Gtk.TreeViewColumn("Task", Gtk.CellRendererText(), text=1))
view.append_column(Gtk.TreeViewColumn("Note", note, text=2))
Gtk.Window(title="Tasks", child=view, default_width=300).show_all()
Gtk.main()
"""


@pytest.fixture
def saved(inline):
    inline.put("tasks.py", TASKS)
    inline.desktop("open", GTK_FORM[0], "tasks.py", "--virtual", "--out", FLOW, "--set", "task=Rent")
    return inline.folder / "saved.txt"


def test_a_dry_run_ticks_no_row(inline, saved):
    inline.desktop("check", "label=Done", "--row", "Rent")
    inline.close("desktop")
    assert "check checkbox" in inline.replay("--dry-run", task="Milk").out
    assert saved.read_text() == "Rent True\n"


def test_a_place_in_a_row_does_not_choose_between_two_rows_with_one_key(inline, saved):
    refused = inline.desktop("fill", "role=cell", "paid", "--row", "Tax", "--nth", "2", "--json", ok=False)
    assert refused.error["code"] == "AMBIGUOUS_TARGET"
    assert inline.desktop("get", "text", "label=Note", "--row", "Tax", "--nth", "2").out.strip() == "new"
    inline.desktop("fill", "role=cell", "paid", "--row", "Rent", "--nth", "2")
    assert "nth=" in inline.close("desktop")
    assert inline.replay_fails(task="Tax").error["code"] == "AMBIGUOUS_TARGET"
    inline.replay("--dry-run", task="Milk")
    assert saved.read_text() == "Rent paid\n"


def test_a_place_counts_in_all_the_rows_of_a_long_list(inline):
    tasks = TASKS.replace('("Rent", "Milk", "Tax", "Tax")', '("Tax", *map(str, range(70)), "Rent", "Tax")')
    scrolled = "child=Gtk.ScrolledWindow(child=view), default_height=200"
    inline.put("tasks.py", tasks.replace("child=view", scrolled).replace("store[row][1], value", "row, value"))
    inline.desktop("open", GTK_FORM[0], "tasks.py", "--virtual")
    refused = inline.desktop("fill", "role=cell", "paid", "--row", "Tax", "--nth", "2", "--json", ok=False)
    assert refused.error["code"] == "AMBIGUOUS_TARGET"
    inline.desktop("check", "label=Done", "--row", "Tax", "--nth", "2")
    assert (inline.folder / "saved.txt").read_text() == "72 True\n"
