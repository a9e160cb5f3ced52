"""QElectroTech 0.9 (Qt 5): an editor for wiring diagrams, whose sheets have title blocks that dialogs fill in."""

from pathlib import Path
from xml.etree import ElementTree

from bench.field.documents import Documents, write
from bench.field.job import debian

FOLIOS = {"Mains": "Ann Lee", "Lighting": "Björn Ek", "Kühlraum": "Carla Ruiz", "Gates": "Dev Rao"}  # and authors
SIGNATURES = {".svg": b"<?xml", ".jpg": b"\xff\xd8", ".bmp": b"BM"}


def install(home):
    debian("qelectrotech")


def serve(copy):
    for folder in ("elements", "printer", "Prüfer", "archive"):
        (copy.data / folder).mkdir()
    # A file in the place of its folder of backups keeps it from offering one after a run that was cut short.
    write(copy.data / "share/stalefiles", "")
    diagrams = "".join(
        f'<diagram order="{order}" title="{title}" author="{author}" folio="%id/%total" version="0.90"/>\n'
        for order, (title, author) in enumerate(FOLIOS.items(), 1)
    )
    write(PROJECTS.path(copy), f'<project title="Warehouse" version="0.90">\n{diagrams}</project>\n')
    PROJECTS.hand_out(copy, JOBS)


def folios(file):
    for folio in ElementTree.parse(file).iter("diagram"):
        yield folio.get("title"), folio.get("author"), folio.get("plant", ""), folio.get("cols", "17")


def seeded(values):
    """Gives what the seed holds of the folio on a tab, such as "2 - Lighting"."""
    title = values["tab"].partition(" - ")[2]
    return title, FOLIOS[title], "", "17"


def edited(values):
    before = seeded(values)
    return [before, (before[0], values["author"], values["plant"], values["columns"])]


def exported(copy, values, _):
    suffix = values["format"].partition("*")[2].rstrip(")")
    number = list(FOLIOS).index(values["folio"]) + 1
    files = list((copy.data / Path(values["folder"]).name).iterdir())
    is_named = [file.name for file in files] == [f"{number}_{values['folio'].lower()}{suffix}"]
    return is_named and files[0].read_bytes().startswith(SIGNATURES[suffix])


# With an empty collection of symbols, it does not have to read thousands of them as it starts.
PROJECTS = Documents("qelectrotech --common-elements-dir=%data%/elements {}", ".qet", folios)
CHOOSE = ("click", 'role=tab[name="%tab%"]')
SAVE = ("menu", "File > Save")
JOBS = [
    PROJECTS.editing(
        "edit-folio",
        [
            CHOOSE,
            ("menu", "Edit > Folio properties"),
            ("fill", "label=Columns", "%columns%"),
            ("fill", "label=Author", "%author%"),
            ("fill", "label=Plant", "%plant%"),
            ("click", 'role=button[name="OK"]'),
            SAVE,
        ],
        edited,
        record={"tab": "2 - Lighting", "columns": "12", "author": "Eva Holm", "plant": "North hall"},
        replays=[
            {"tab": "3 - Kühlraum", "columns": "20", "author": "Jürgen Weiß", "plant": "Werk Süd"},
            {"tab": "4 - Gates", "columns": "9", "author": "Li Na", "plant": "二号厂"},
        ],
        refused=[{"tab": "5 - Lifts", "columns": "10", "author": "Tom Weller", "plant": "Annex"}],
    ),
    PROJECTS.editing(
        "delete-folio",
        [CHOOSE, ("menu", "Project > Delete this folio"), ("click", 'role=button[name="Yes"]'), SAVE],
        lambda values: [seeded(values)],
        record={"tab": "4 - Gates"},
        replays=[{"tab": "3 - Kühlraum"}, {"tab": "2 - Lighting"}],
        refused=[{"tab": "5 - Lifts"}],
    ),
    PROJECTS.reading(
        "export-folio",
        [
            ("wait", 'role=tab[name="1 - Mains"]'),
            ("menu", "File > Export"),
            ("click", 'role=button[name="Uncheck all"]'),
            ("check", "label=%folio%"),
            ("fill", "label=Target directory", "%folder%"),
            ("select", "label=Format", "%format%"),
            ("click", 'role=button[name="Export"]'),
        ],
        exported,
        record={"folio": "Lighting", "folder": "%data%/printer", "format": "SVG (*.svg)"},
        replays=[
            {"folio": "Gates", "folder": "%data%/Prüfer", "format": "JPEG (*.jpg)"},
            {"folio": "Mains", "folder": "%data%/archive", "format": "Bitmap (*.bmp)"},
        ],
        refused=[{"folio": "Gates", "folder": "%data%/absent", "format": "SVG (*.svg)"}],
    ),
]
