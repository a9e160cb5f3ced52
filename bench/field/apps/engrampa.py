"""Engrampa 1.26 (GTK 3): an archive manager with a list of files, whose work is done by other programs."""

from zipfile import ZipFile

from bench.field.documents import Documents
from bench.field.job import debian

FILES = {
    "agenda.txt": "Budget, hiring, any other business\n",
    "budget.csv": "Item,Amount\nDesks,2400\nChairs,1800\n",
    "budget-old.csv": "Item,Amount\nDesks,2100\n",
    "minutes.txt": "The budget was agreed.\n",
    "résumé.txt": "Ten years in purchasing\n",
    "staff.csv": "Name,Room\nAnn,12\nBjörn,14\n",
}


def install(home):
    debian("engrampa", "zip", "unzip")


def serve(copy):
    with ZipFile(ARCHIVES.path(copy), "w") as archive:
        for name, text in FILES.items():
            archive.writestr(name, text)
    ARCHIVES.hand_out(copy, JOBS)


def members(file):
    with ZipFile(file) as archive:
        return [(name, archive.read(name).decode()) for name in archive.namelist()]


def measured(_, values, outputs):
    size = len(FILES[values["name"]].encode())
    return (outputs["size"], str(outputs["count"])) == (f"{size} bytes", str(len(FILES)))


ARCHIVES = Documents("engrampa {}", ".zip", members)
JOBS = [
    ARCHIVES.editing(
        "rename-file",
        [
            ("click", "text=%old%"),
            ("menu", "Edit > Rename"),
            ("fill", "label=New file name", "%new%"),
            ("click", 'role=button[name="Rename"]'),
        ],
        lambda values: [(name, FILES[values["old"]]) for name in (values["old"], values["new"])],
        record={"old": "minutes.txt", "new": "board meeting.txt"},
        replays=[{"old": "staff.csv", "new": "employés.csv"}, {"old": "budget.csv", "new": "预算.csv"}],
        refused=[{"old": "budget-old.csv", "new": "agenda.txt"}],
    ),
    ARCHIVES.editing(
        "delete-file",
        [
            ("click", "text=%name%"),
            ("menu", "Edit > Delete"),
            ("check", "label=Selected files"),
            ("click", 'role=button[name="Delete"]'),
        ],
        lambda values: [(values["name"], FILES[values["name"]])],
        record={"name": "minutes.txt"},
        replays=[{"name": "résumé.txt"}, {"name": "budget.csv"}],
        refused=[{"name": "invoice.txt"}],
    ),
    ARCHIVES.reading(
        "read-size",
        [
            ("get", "text", 'role=cell[name="Size"]', "--row", "%name%", "--into", "size"),
            ("menu", "Archive > Properties"),
            ("get", "text", "label=Number of files", "--into", "count"),
            ("click", 'role=button[name="Close"]'),
        ],
        measured,
        record={"name": "staff.csv"},
        replays=[{"name": "résumé.txt"}, {"name": "budget.csv"}],
        refused=[{"name": "invoice.txt"}],
    ),
]
