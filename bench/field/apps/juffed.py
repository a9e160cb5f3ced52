"""JuffEd 0.10 (Qt 5): a text editor with a search bar, and settings on pages that a tree chooses."""

from configparser import ConfigParser

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

NOTICE = """The canteen opens at noon, and the Canteen Committee meets on Friday.
Parcels go to room 12.
Keys are in room 12, next to the canteen.
"""
LINE_ENDINGS = {"Win": "\r\n", "Mac": "\r"}


def install(home):
    debian("juffed")


def serve(copy):
    write(NOTICES.path(copy), NOTICE)
    NOTICES.hand_out(copy, JOBS)


def lines(file):
    return enumerate(file.read_text(encoding="utf-8").splitlines())


def replaced(values):
    for number, line in enumerate(NOTICE.splitlines()):
        if values["old"] in line:
            yield from ((number, line), (number, line.replace(values["old"], values["new"])))


def converted(copy, values, _):
    return named_file(copy, values).read_bytes() == NOTICE.replace("\n", LINE_ENDINGS[values["ending"]]).encode()


def has_settings(copy, values, _):
    """JuffEd stores its settings only as it quits."""
    stored = ConfigParser(interpolation=None)
    stored.read_string((copy.data / "config/juff/juffed.ini").read_text(encoding="utf-8"))
    wanted = {"fontSize": values["size"], "tabStopWidth": values["width"], "replaceTabsWithSpaces": "true"}
    return all(stored["editor"][key] == value for key, value in wanted.items())


NOTICES = Documents("juffed {}", ".txt", lines)
JOBS = [
    NOTICES.editing(
        "replace-text",
        [
            ("menu", "Search > Replace"),
            ("fill", "label=Find", "%old%"),
            ("fill", "label=Replace", "%new%"),
            ("check", "label=Case sensitive"),
            ("click", 'role=button[name="Replace all"]'),
            ("menu", "File > Save"),
        ],
        replaced,
        record={"old": "Parcels", "new": "Deliveries"},
        replays=[{"old": "canteen", "new": "café"}],
    ),
    NOTICES.reading(
        "save-with-endings",
        [
            ("menu", "Format > Line endings > %ending%"),
            ("menu", "File > Save as"),
            ("fill", "label=File name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        converted,
        record={"ending": "Win", "file": "%data%/for-the-printer.txt"},
        replays=[{"ending": "Mac", "file": "%data%/Aushang-Büro.txt"}, {"ending": "Win", "file": "%data%/通知.txt"}],
        refused=[{"ending": "Win", "file": "%data%/absent/notice.txt"}],
    ),
    NOTICES.reading(
        "settings",
        [
            ("menu", "Tools > Settings"),
            ("click", "text=Editor"),
            ("fill", "label=Size", "%size%"),
            ("fill", "label=Tabstop width", "%width%"),
            ("check", "label=Replace tabs with spaces"),
            ("click", 'role=button[name="OK"]'),
        ],
        has_settings,
        record={"size": "12", "width": "3"},
        replays=[{"size": "14", "width": "2"}, {"size": "11", "width": "6"}],
        refused=[{"size": "13", "width": "500"}],
    ),
]
