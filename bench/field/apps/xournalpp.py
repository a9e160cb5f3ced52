"""Xournal++ 1.1 (GTK 3): a notebook for handwriting, with a canvas, many tool bars and long pages of preferences."""

import gzip
from contextlib import closing
from xml.etree import ElementTree

from pypdfium2 import PdfDocument

from bench.field.documents import Documents, named_file
from bench.field.job import debian

PAGE = """<page width="595.27559100" height="841.88976400">
<background type="solid" color="#ffffffff" style="lined"/>
<layer><text font="Sans" size="12" x="90" y="90" color="#000000ff">{}</text></layer>
</page>"""
NOTES = ("Site visit", "Measurements", "Open questions", "Next steps")
PAPERS = {"A3": (842, 1191), "A4": (595, 842), "A5": (420, 595), "US Letter": (612, 792)}  # in points


def install(home):
    debian("xournalpp")


def serve(copy):
    pages = "".join(PAGE.format(note) for note in NOTES)
    notebook = f'<xournal creator="Xournal++ 1.1.3" fileversion="4">{pages}</xournal>'
    NOTEBOOKS.path(copy).write_bytes(gzip.compress(notebook.encode()))
    NOTEBOOKS.hand_out(copy, JOBS)


def pages(file):
    for number, page in enumerate(ElementTree.fromstring(gzip.decompress(file.read_bytes())).iter("page"), 1):
        yield number, "size", round(float(page.get("width"))), round(float(page.get("height")))
        yield from ((number, "text", text.text) for text in page.iter("text"))


def exported(copy, values, _):
    first, last = map(int, values["pages"].split("-"))
    with closing(PdfDocument(named_file(copy, values).read_bytes())) as document:
        return tuple(page.get_textpage().get_text_bounded().strip() for page in document) == NOTES[first - 1 : last]


def has_preferences(copy, values, _):
    settings = ElementTree.parse(copy.data / "config/xournalpp/settings.xml")
    stored = {item.get("name"): item.get("value") for item in settings.iter("property")}
    wanted = {"autosaveTimeout": values["minutes"], "defaultSaveName": values["name"], "autoloadPdfXoj": "false"}
    return all(stored[key] == value for key, value in wanted.items())


NOTEBOOKS = Documents("xournalpp {}", ".xopp", pages)
OK = ("click", 'role=button[name="OK"]')
JOBS = [
    NOTEBOOKS.editing(
        "paper-format",
        [
            ("fill", "label=Page", "%page%"),
            ("menu", "Journal > Paper Format"),
            ("select", "label=Template", "%paper%"),
            OK,
            ("menu", "File > Save"),
        ],
        lambda values: [(int(values["page"]), "size", *PAPERS[paper]) for paper in ("A4", values["paper"])],
        record={"page": "2", "paper": "A5"},
        replays=[{"page": "3", "paper": "US Letter"}, {"page": "4", "paper": "A3"}],
    ),
    NOTEBOOKS.reading(
        "export-pages",
        [
            ("menu", "File > Export as..."),
            ("fill", "label=Name", "%file%"),
            ("click", 'role=button[name="Save"]'),
            ("check", "label=Pages"),
            ("fill", "label=Pages", "%pages%"),
            OK,
        ],
        exported,
        record={"file": "%data%/for-the-client.pdf", "pages": "1-2"},
        replays=[{"file": "%data%/Maße.pdf", "pages": "2-4"}, {"file": "%data%/问题.pdf", "pages": "3-4"}],
        refused=[{"file": "%data%/absent/notes.pdf", "pages": "1-3"}],
    ),
    NOTEBOOKS.reading(
        "preferences",
        [
            ("menu", "Edit > Preferences"),
            ("fill", "role=spinbutton", "%minutes%"),
            ("fill", "label=Default Save Name", "%name%"),
            ("uncheck", "label=Enable Autoloading of Journals"),
            OK,
        ],
        has_preferences,
        record={"minutes": "10", "name": "Site notes"},
        replays=[{"minutes": "5", "name": "Réunion d'équipe"}, {"minutes": "25", "name": "会议记录"}],
    ),
]
