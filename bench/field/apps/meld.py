"""Meld 3.22 (GTK 3): compares two files or folders side by side, with a header bar in place of menus."""

from configparser import ConfigParser

from bench.field.documents import Documents, write
from bench.field.job import debian

FILES = ("agenda.txt", "budget.txt", "contract.txt", "menü.txt", "minutes.txt")
SIDES = ("draft", "final")
KEYFILE = "config/glib-2.0/settings/keyfile"


def install(home):
    debian("meld")


def serve(copy):
    write(copy.data / KEYFILE, "[org/gnome/meld/window-state]\nwidth=1000\nheight=600\n")
    for side in SIDES:
        for name in FILES:
            write(FOLDERS.path(copy) / side / name, wording(name, side))
    FOLDERS.hand_out(copy, JOBS)


def wording(name, side):
    return f"This is {name}.\nIt is the {side} version.\n"


def contents(folder):
    return [(file.parent.name, file.name, file.read_text(encoding="utf-8")) for file in folder.glob("*/*")]


def overwritten(values):
    return [("final", values["name"], wording(values["name"], side)) for side in SIDES]


def has_preferences(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read_string((copy.data / KEYFILE).read_text(encoding="utf-8"))
    wanted = {"indent-width": values["width"], "show-line-numbers": "true", "style-scheme": repr(values["colours"])}
    return all(stored["org/gnome/meld"][key].lower() == value.lower() for key, value in wanted.items())


FOLDERS = Documents("meld {0}/draft {0}/final", "", contents)
JOBS = [
    FOLDERS.editing(
        "copy-file",
        [("click", "text=%name%", "--nth", "1"), ("click", 'role=button[name="Copy to right"]')],
        overwritten,
        record={"name": "budget.txt"},
        replays=[{"name": "menü.txt"}, {"name": "contract.txt"}],
        refused=[{"name": "invoice.txt"}],
    ),
    FOLDERS.editing(
        "merge-change",
        [
            ("dblclick", "text=%name%", "--nth", "1"),
            ("click", 'role=button[name="Push current change to the right"]'),
            ("click", 'role=button[name="Save file in this pane"]', "--nth", "2"),
        ],
        overwritten,
        record={"name": "agenda.txt"},
        replays=[{"name": "minutes.txt"}, {"name": "menü.txt"}],
        refused=[{"name": "invoice.txt"}],
    ),
    FOLDERS.reading(
        "preferences",
        [
            ("press", "F10"),  # The main menu's button has neither words nor a tooltip.
            ("click", "text=Preferences"),
            ("fill", "label=Tab width", "%width%"),
            ("check", "label=Show line numbers"),
            ("select", "label=Syntax highlighting color scheme", "%colours%"),
        ],
        has_preferences,
        record={"width": "4", "colours": "Tango"},
        replays=[{"width": "2", "colours": "Kate"}, {"width": "6", "colours": "Cobalt"}],
        refused=[{"width": "50", "colours": "Tango"}],
    ),
]
