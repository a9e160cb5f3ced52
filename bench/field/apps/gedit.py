"""gedit 44 (GTK 3): a text editor with a header bar, popover menus and a dialog for replacing."""

import re
from configparser import ConfigParser

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

KEYFILE = "config/glib-2.0/settings/keyfile"
LETTER = """Dear Ms Müller,
your order leaves the depot on Monday, says the Depot Council.
Ann will call you, and Annette will send the invoice.
"""


def install(home):
    debian("gedit")


def serve(copy):
    write(LETTERS.path(copy), LETTER)
    LETTERS.hand_out(copy, JOBS)


def lines(file):
    return enumerate(file.read_text(encoding="utf-8").splitlines())


def replaced(values):
    edited = re.sub(rf"\b{values['old']}\b", values["new"], LETTER)
    return set(enumerate(LETTER.splitlines())) ^ set(enumerate(edited.splitlines()))


def has_copy(copy, values, _):
    ending = {"Windows": "\r\n", "Mac OS Classic": "\r", "Unix/Linux": "\n"}[values["ending"]]
    return named_file(copy, values).read_bytes() == LETTER.replace("\n", ending).encode()


def has_preferences(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read(copy.data / KEYFILE, encoding="utf-8")
    editor = stored["org/gnome/gedit/preferences/editor"]
    wanted = (values["width"], "true", values["minutes"])
    return (editor["tabs-size"], editor["auto-save"], editor["auto-save-interval"]) == wanted


LETTERS = Documents("gedit --standalone {}", ".txt", lines)
MENU = ("press", "F10")  # The main menu's button has neither words nor a tooltip.
SAVE = ("click", 'role=button[name="Save"]')
JOBS = [
    LETTERS.editing(
        "replace-word",
        [
            MENU,
            ("click", "text=Find and Replace…"),
            ("fill", "label=Find", "%old%"),
            ("fill", "label=Replace with", "%new%"),
            ("check", "label=Match case"),
            ("check", "label=Match entire word only"),
            ("click", 'role=button[name="Replace All"]'),
            ("click", 'role=button[name="Close"]'),
            SAVE,
        ],
        replaced,
        record={"old": "depot", "new": "warehouse"},
        replays=[{"old": "Ann", "new": "Zoë"}, {"old": "Müller", "new": "Meier"}],
    ),
    LETTERS.reading(
        "save-copy",
        [
            MENU,
            ("click", "text=Save As…"),
            ("fill", "label=Name", "%file%"),
            ("select", "label=Line Ending", "%ending%"),
            SAVE,
        ],
        has_copy,
        record={"file": "%data%/for the bank.txt", "ending": "Windows"},
        replays=[
            {"file": "%data%/Rückfrage.txt", "ending": "Mac OS Classic"},
            {"file": "%data%/archive.txt", "ending": "Unix/Linux"},
        ],
        refused=[{"file": "%data%/missing/letter.txt", "ending": "Windows"}],
    ),
    LETTERS.reading(
        "preferences",
        [
            MENU,
            ("click", "text=Preferences"),
            ("click", 'role=tab[name="Editor"]'),
            ("fill", "label=Tab width", "%width%"),
            ("check", "label=Autosave files every"),
            ("fill", "label=Autosave files every", "%minutes%"),
        ],
        has_preferences,
        record={"width": "4", "minutes": "5"},
        replays=[{"width": "2", "minutes": "15"}, {"width": "6", "minutes": "30"}],
        refused=[{"width": "99", "minutes": "20"}],
    ),
]
