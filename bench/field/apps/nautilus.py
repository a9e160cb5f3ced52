"""GNOME Files 43 (GTK 4): a file manager with context menus, popovers and small dialogs, here in its list view."""

import tarfile

from bench.field.documents import Documents, write
from bench.field.job import debian

FILES = ("agenda.txt", "budget.txt", "contract.txt", "menü.txt", "minutes.txt")
SETTINGS = """[org/gnome/nautilus/preferences]
default-folder-viewer='list-view'
migrated-gtk-settings=true
"""


def install(home):
    debian("nautilus")


def serve(copy):
    write(copy.data / "config/glib-2.0/settings/keyfile", SETTINGS)
    for name in FILES:
        write(FOLDERS.path(copy) / name, f"This is {name}.\n")
    FOLDERS.hand_out(copy, JOBS)


def contents(folder):
    for path in folder.iterdir():
        if path.is_dir():
            yield path.name, tuple(contents(path))
        elif path.suffix == ".xz":
            with tarfile.open(path) as archive:
                yield path.name, tuple((each.name, archive.extractfile(each).read().decode()) for each in archive)
        else:
            yield path.name, path.read_text(encoding="utf-8")


def renamed(values):
    return [(values[name], f"This is {values['old']}.\n") for name in ("old", "new")]


def packed(values):
    return [(f"{values['archive']}.tar.xz", ((values["name"], f"This is {values['name']}.\n"),))]


# Without a graphics card, GTK's default renderer keeps a core busy, and the folder does not load.
FOLDERS = Documents("GSK_RENDERER=cairo nautilus {}", "", contents)
CREATE = ("click", 'role=button[name="Create"]')
JOBS = [
    FOLDERS.editing(
        "new-folder",
        [
            ("click", 'role=button[name="Current Folder Menu"]'),
            ("click", "text=New Folder…"),
            ("fill", "label=Folder name", "%name%"),
            CREATE,
        ],
        lambda values: [(values["name"], ())],
        record={"name": "Invoices"},
        replays=[{"name": "Verträge"}, {"name": "报告"}],
        refused=[{"name": "In/Out"}],
    ),
    FOLDERS.editing(
        "rename-file",
        [
            ("click", "text=%old%"),
            ("press", "F2"),
            ("fill", "role=textbox", "%new%"),
            ("click", 'role=button[name="Rename"]'),
        ],
        renamed,
        record={"old": "budget.txt", "new": "costs.txt"},
        replays=[{"old": "menü.txt", "new": "déjeuner.txt"}, {"old": "minutes.txt", "new": "notes of May.txt"}],
        refused=[{"old": "agenda.txt", "new": "contract.txt"}],
    ),
    FOLDERS.editing(
        "compress-file",
        [
            ("click", "text=%name%", "--button", "right"),
            ("menu", "Compress"),
            ("fill", "label=Archive name", "%archive%"),
            ("select", "role=combobox", ".tar.xz"),
            CREATE,
        ],
        packed,
        record={"name": "budget.txt", "archive": "for the auditor"},
        replays=[{"name": "contract.txt", "archive": "für den Anwalt"}],
        refused=[{"name": "agenda.txt", "archive": "In/Out"}],
    ),
]
