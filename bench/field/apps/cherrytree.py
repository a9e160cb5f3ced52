"""CherryTree 0.99 (GTK 3): a notebook with a tree of pages beside the text, which it keeps in one XML file."""

from xml.etree import ElementTree

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

PAGES = {
    "Suppliers": "Paper comes from Lindqvist, and toner from Okafor.",
    "Opening hours": "The front desk is staffed from eight to five.",
    "Büro": "The spare key is with the caretaker.",
    "Travel": "Book trains a week ahead.",
}
SETTINGS = "[state]\nwin_position_x=100\nwin_position_y=100\n[misc]\ncheck_version=false\nreload_doc_last=false\n"


def install(home):
    debian("cherrytree")


def serve(copy):
    write(copy.data / "config/cherrytree/config.cfg", SETTINGS)
    nodes = "".join(
        f'<node name="{name}" unique_id="{number}" prog_lang="custom-colors"><rich_text>{text}</rich_text></node>\n'
        for number, (name, text) in enumerate(PAGES.items(), 1)
    )
    write(NOTEBOOKS.path(copy), f'<?xml version="1.0" encoding="UTF-8"?>\n<cherrytree>\n{nodes}</cherrytree>\n')
    NOTEBOOKS.hand_out(copy, JOBS)


def pages(file):
    """Lists the parent, the name, the tags and the text of each page."""
    for parent in ElementTree.parse(file).iter():
        for node in parent.iterfind("node"):
            text = "".join(part.text or "" for part in node.iterfind("rich_text"))
            yield parent.get("name", ""), node.get("name"), node.get("tags", ""), text


def exported(copy, values, _):
    return named_file(copy, values).read_text(encoding="utf-8").strip() == PAGES[values["page"]]


NOTEBOOKS = Documents("cherrytree {}", ".ctd", pages)
CHOOSE = ("click", "text=%page%")
OK = ("click", 'role=button[name="OK"]')
SAVE = ("menu", "File > Save")
JOBS = [
    NOTEBOOKS.editing(
        "add-page",
        [
            CHOOSE,
            ("menu", "Tree > Add Subnode"),
            ("fill", "label=Node Name", "%name%"),
            ("fill", "label=Tags for Searching", "%tags%"),
            OK,
            ("type", "role=textbox", "%text%"),
            SAVE,
        ],
        lambda values: [(values["page"], values["name"], values["tags"], values["text"])],
        record={"page": "Travel", "name": "Hotels", "tags": "lodging", "text": "Ask for the company rate."},
        replays=[
            {"page": "Büro", "name": "Schlüssel", "tags": "tür", "text": "Rückgabe bis Freitag."},
            {"page": "Opening hours", "name": "假期", "tags": "holidays", "text": "Closed in the first week of May."},
        ],
        refused=[{"page": "Canteen", "name": "Menu", "tags": "food", "text": "Soup on Mondays."}],
    ),
    NOTEBOOKS.editing(
        "delete-page",
        [CHOOSE, ("menu", "Tree > Delete Node"), ("click", 'role=button[name="Yes"]'), SAVE],
        lambda values: [("", values["page"], "", PAGES[values["page"]])],
        record={"page": "Travel"},
        replays=[{"page": "Opening hours"}, {"page": "Büro"}],
        refused=[{"page": "Canteen"}],
    ),
    NOTEBOOKS.reading(
        "export-page",
        [
            CHOOSE,
            ("menu", "File > Export > Export to Plain Text"),
            ("check", "label=Selected Node Only"),
            ("uncheck", "label=Include Node Name"),
            OK,
            ("fill", "label=Name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        exported,
        record={"page": "Opening hours", "file": "%data%/for-the-door.txt"},
        replays=[{"page": "Büro", "file": "%data%/Schlüssel.txt"}, {"page": "Travel", "file": "%data%/出差.txt"}],
        refused=[{"page": "Travel", "file": "%data%/absent/trips.txt"}],
    ),
]
