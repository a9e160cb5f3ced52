"""A GTK form that saves its one field late, or never, in the way that its arguments name."""

import os
import sys
import threading
import time
from pathlib import Path

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

HOW = sys.argv[1:]
box, field, add, label = Gtk.Box(), Gtk.Entry(), Gtk.Button(label="Add"), Gtk.Label(label="Ready")
window = Gtk.Window(title="Notes", child=box)


def save():
    Path("saved").write_text(field.get_text())


def compute():
    while True:
        pass


def count(words):
    GLib.timeout_add(15, lambda: label.set_text(f"{words} {time.monotonic():.2f}") or True)


def ask(*_):
    dialog = Gtk.MessageDialog(transient_for=window, text="Discard it?", buttons=Gtk.ButtonsType.YES_NO)
    dialog.run()
    dialog.destroy()
    return True


def start_over(*_):
    window.hide()
    dialog = Gtk.Dialog(title="Welcome")
    GLib.timeout_add(500, dialog.add_buttons, "New", 1, "Open", 2)
    dialog.run()
    save()


ON_ADD = {
    "at-once": save,
    "logs": lambda: Path("notes.log").write_text("Adding"),
    "on-a-timer": lambda: GLib.timeout_add(4000, save),
    "computes": threading.Thread(target=compute, daemon=True).start,
    "counts": lambda: count("Saving"),
    "crashes": lambda: GLib.timeout_add(1500, os._exit, 3),
    "complains": lambda: GLib.timeout_add(1500, lambda: not ask()),
}
add.connect("clicked", lambda _: [ON_ADD[each]() for each in HOW if each in ON_ADD])
if "animates" in HOW:
    count("Time")
if "asks" in HOW:
    window.connect("delete-event", ask)
if "starts-over" in HOW:
    window.connect("delete-event", start_over)
if "on-quit" in HOW:
    window.connect("delete-event", lambda *_: save())
window.connect("destroy", Gtk.main_quit)
for each in (field, add, label, Gtk.CheckButton(label="Urgent")):
    box.add(each)
window.show_all()
Gtk.main()
