"""qpdfview 0.5 (Qt 5): a PDF viewer with tabs, bookmarks in SQLite, and settings on several tabs."""

from configparser import ConfigParser

from PIL import Image, ImageDraw

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian
from bench.field.support import rows

CHAPTERS = ("Welcome", "Working hours", "Leave", "Travel", "Expenses", "Safety")
POSITIONS = ("Top", "Bottom", "Left", "Right")
# Bookmarks are kept only if they are to be restored. Without a stored size, the settings' buttons are below the screen.
SETTINGS = """[mainWindow]
restoreBookmarks=true
settingsDialogSize=@Size(500 660)
"""


def install(home):
    debian("qpdfview", "qpdfview-pdf-poppler-plugin", "libqt5sql5-sqlite")


def serve(copy):
    write(copy.data / "config/qpdfview/qpdfview.conf", SETTINGS)
    write_pdf(HANDBOOKS.path(copy), "Staff handbook", *CHAPTERS)
    write_pdf(copy.data / "lease.pdf", "Lease of the second floor", "Rent", "Term")
    write_pdf(copy.data / "Kündigung.pdf", "Notice to quit", "Dear landlord")
    HANDBOOKS.hand_out(copy, JOBS)


def write_pdf(file, title, *headings):
    pages = [Image.new("RGB", (595, 842), "white") for _ in headings]
    for page, heading in zip(pages, headings, strict=True):
        ImageDraw.Draw(page).text((72, 72), heading, fill="black")
    pages[0].save(file, save_all=True, append_images=pages[1:], title=title)


def has_bookmark(copy, values, _):
    database = copy.data / "share/qpdfview/qpdfview/database"
    query = "SELECT label, comment FROM bookmarks_v3 WHERE page = ?"
    return database.exists() and rows(database, query, int(values["page"])) == [(values["label"], values["comment"])]


def has_settings(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read_string((copy.data / "config/qpdfview/qpdfview.conf").read_text(encoding="utf-8"))
    position = str(POSITIONS.index(values["position"]))
    wanted = {"trackRecentlyUsed": "true", "tabPosition": position, "recentlyUsedCount": values["count"]}
    return all(stored["mainWindow"][key] == value for key, value in wanted.items())


HANDBOOKS = Documents("qpdfview {}", ".pdf", lambda file: [file.read_bytes()])
OK = ("click", 'role=button[name="OK"]')
JOBS = [
    HANDBOOKS.reading(
        "add-bookmark",
        [
            ("menu", "Edit > Jump to page"),
            ("fill", "label=Page", "%page%"),
            OK,
            ("menu", "Bookmarks > Add bookmark"),
            ("fill", "label=Label", "%label%"),
            ("fill", "label=Comment", "%comment%"),
            OK,
            ("menu", "File > Exit"),
        ],
        has_bookmark,
        record={"page": "3", "label": "Holiday rules", "comment": "Ask about unpaid days"},
        replays=[
            {"page": "5", "label": "Notes de frais", "comment": "Vérifier en février"},
            {"page": "4", "label": "出差", "comment": "Second class only"},
        ],
    ),
    HANDBOOKS.reading(
        "open-and-copy",
        [
            ("menu", "File > Open in new tab"),
            ("fill", "label=File name", "%data%/%original%"),
            ("click", 'role=button[name="Open"]'),
            ("menu", "File > Save copy"),
            ("fill", "label=File name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        lambda copy, values, _: named_file(copy, values).read_bytes() == (copy.data / values["original"]).read_bytes(),
        record={"original": "lease.pdf", "file": "%data%/for-the-bank.pdf"},
        replays=[{"original": "Kündigung.pdf", "file": "%data%/für-den-Anwalt.pdf"}],
        refused=[{"original": "lease.pdf", "file": "%data%/absent/copy.pdf"}],
    ),
    HANDBOOKS.reading(
        "settings",
        [
            ("menu", "Edit > Settings"),
            ("check", "label=Track recently used"),
            ("click", 'role=tab[name="Interface"]'),
            ("select", "label=Tab position", "%position%"),
            ("fill", "label=Recently used count", "%count%"),
            OK,
        ],
        has_settings,
        record={"position": "Bottom", "count": "15"},
        replays=[{"position": "Left", "count": "8"}, {"position": "Right", "count": "20"}],
        refused=[{"position": "Middle", "count": "12"}],
    ),
]
