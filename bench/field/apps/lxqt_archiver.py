"""LXQt Archiver 0.7 (Qt 5): an archive manager with a tree of folders beside a list of files."""

from zipfile import ZipFile

from bench.field.apps.engrampa import FILES, members
from bench.field.documents import Documents, write
from bench.field.job import debian

LOOSE = {"offer.txt": "Twelve desks\n", "Grüße.txt": "Bis bald\n", "price list.csv": "Desk,200\n"}
FOLDERS = ("Accounts", "Büro", "Outbox")


def install(home):
    debian("lxqt-archiver", "zip", "unzip")


def serve(copy):
    with ZipFile(ARCHIVES.path(copy), "w") as archive:
        for name, text in FILES.items():
            archive.writestr(name, text)
    for name, text in LOOSE.items():
        write(copy.data / name, text)
    for folder in FOLDERS:
        (copy.data / folder).mkdir()
    ARCHIVES.hand_out(copy, JOBS)


def has_extracted(copy, values, _):
    there = {file.name: file.read_text(encoding="utf-8") for file in (copy.data / values["folder"]).iterdir()}
    return there == {values["name"]: FILES[values["name"]]}


ARCHIVES = Documents("lxqt-archiver {}", ".zip", members)
OPEN = ("click", 'role=button[name="Open"]')
JOBS = [
    ARCHIVES.editing(
        "add-file",
        [("menu", "Edit > Add Files"), ("click", "text=%name%"), OPEN],
        lambda values: [(values["name"], LOOSE[values["name"]])],
        record={"name": "offer.txt"},
        replays=[{"name": "Grüße.txt"}, {"name": "price list.csv"}],
        refused=[{"name": "invoice.txt"}],
    ),
    ARCHIVES.editing(
        "delete-file",
        [("click", "text=%name%"), ("menu", "Edit > Delete"), ("click", 'role=button[name="Yes"]')],
        lambda values: [(values["name"], FILES[values["name"]])],
        record={"name": "staff.csv"},
        replays=[{"name": "résumé.txt"}, {"name": "budget.csv"}],
        refused=[{"name": "invoice.txt"}],
    ),
    ARCHIVES.reading(
        "extract-file",
        [
            ("click", "text=%name%"),
            ("menu", "File > Extract"),
            ("fill", "label=File name", "%folder%"),
            ("check", "label=Extract selected files"),
            OPEN,
        ],
        has_extracted,
        record={"name": "minutes.txt", "folder": "Outbox"},
        replays=[{"name": "budget.csv", "folder": "Accounts"}, {"name": "staff.csv", "folder": "Büro"}],
        refused=[{"name": "invoice.txt", "folder": "Outbox"}],
    ),
]
