"""KWrite 22.12 (Qt 5, KDE): a text editor with a bar for replacing, and settings on pages with tabs."""

from configparser import ConfigParser

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

ENDINGS = ("UNIX", "DOS/Windows", "Macintosh")
PRICES = """Price list for März
Binder 3 EUR from the north depot
Cable 7 EUR from the south depot
Lamp 35 EUR while the depots have any
"""


def install(home):
    debian("kwrite")


def serve(copy):
    write(LISTS.path(copy), PRICES)
    LISTS.hand_out(copy, JOBS)


def words(file):
    return enumerate(file.read_text(encoding="utf-8").split())


def replaced(values):
    places = [place for place, word in enumerate(PRICES.split()) if word == values["old"]]
    return [(place, word) for place in places for word in (values["old"], values["new"])]


def has_note(copy, values, _):
    return named_file(copy, values).read_text(encoding="utf-8").splitlines() == [values["note"]]


def has_settings(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read(copy.data / "config/kwriterc", encoding="utf-8")
    document = stored["KTextEditor Document"]
    return (document["End of Line"], document["Line Length Limit"]) == (
        str(ENDINGS.index(values["ending"])),
        values["limit"],
    )


LISTS = Documents("kwrite {}", ".txt", words)
SAVE = ("click", 'role=button[name="Save"]')
JOBS = [
    LISTS.editing(
        "replace-word",
        [
            ("menu", "Edit > Replace"),
            ("fill", "label=Find", "%old%"),
            ("fill", "label=Replace", "%new%"),
            ("select", "label=Mode", "Whole words"),
            ("click", 'role=button[name="Replace All"]'),
            ("menu", "File > Save"),
        ],
        replaced,
        record={"old": "EUR", "new": "CHF"},
        replays=[{"old": "depot", "new": "Großlager"}, {"old": "März", "new": "April"}],
    ),
    LISTS.reading(
        "write-note",
        [
            ("menu", "File > New"),
            ("type", "role=textbox", "%note%"),
            ("menu", "File > Save As"),
            ("fill", "label=File name", "%file%"),
            SAVE,
        ],
        has_note,
        record={"note": "Call the bank before noon.", "file": "%data%/monday.txt"},
        replays=[
            {"note": "Schlüssel liegt beim Pförtner.", "file": "%data%/Rückgabe.txt"},
            {"note": "Order 12 reams of paper.", "file": "%data%/to buy.txt"},
        ],
        refused=[{"note": "Water the plants.", "file": "%data%/missing/friday.txt"}],
    ),
    LISTS.reading(
        "settings",
        [
            ("menu", "Settings > Configure KWrite"),
            ("click", "text=Open/Save"),
            ("select", "label=End of line", "%ending%"),
            ("fill", "label=Line length limit", "%limit%"),
            SAVE,
        ],
        has_settings,
        record={"ending": "DOS/Windows", "limit": "4000"},
        replays=[{"ending": "Macintosh", "limit": "2500"}, {"ending": "UNIX", "limit": "8000"}],
        refused=[{"ending": "Amiga", "limit": "3000"}],
    ),
]
