"""A GTK list with multiple selection and a context menu. It notes what is done to it in log.txt, in its folder."""

import time
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402

MODIFIERS = {
    "alt": Gdk.ModifierType.MOD1_MASK,
    "ctrl": Gdk.ModifierType.CONTROL_MASK,
    "shift": Gdk.ModifierType.SHIFT_MASK,
}


def note(*words):
    with Path("log.txt").open("a", encoding="utf-8") as file:
        print(*words, file=file)


def item(label):
    def chosen(_):
        note(label, *(store[path][0] for path in fruit.get_selection().get_selected_rows()[1]))

    made = Gtk.MenuItem(label=label)
    made.connect("activate", chosen)
    return made


def open_menu(_, event):
    """As in a file manager, a right click selects its row unless that is selected already."""
    if event.button != 3:
        return False
    menu.popup_at_pointer(event)
    hit = fruit.get_path_at_pos(int(event.x), int(event.y))
    return bool(hit) and fruit.get_selection().path_is_selected(hit[0])


def note_release(_, event):
    note("button", event.button, *(name for name, mask in MODIFIERS.items() if event.state & mask))


def hang(_):
    while not Path("go").exists():
        time.sleep(0.02)


store = Gtk.ListStore(str)
for name in ("Apple", "Banana", "Cherry", "Date", "Elder"):
    store.append([name])
fruit = Gtk.TreeView(model=store, height_request=260)
fruit.append_column(Gtk.TreeViewColumn("Fruit", Gtk.CellRendererText(), text=0))
fruit.get_selection().set_mode(Gtk.SelectionMode.MULTIPLE)
fruit.connect("button-press-event", open_menu)
menu, label = Gtk.Menu(attach_widget=fruit), Gtk.MenuItem(label="Label", submenu=Gtk.Menu())
label.get_submenu().append(item("Ripe"))
menu.append(item("Pack"))
menu.append(label)
menu.show_all()
probe, slow = Gtk.Button(label="Probe"), Gtk.Button(label="Hang")
probe.connect("button-release-event", note_release)
slow.connect("clicked", hang)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for widget in (fruit, probe, slow):
    column.add(widget)
window = Gtk.Window(title="Basket", child=column, default_width=400)
window.connect("destroy", Gtk.main_quit)
window.show_all()
Gtk.main()
