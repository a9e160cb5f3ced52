"""Pluma 1.26 (GTK 3): a text editor whose preferences take effect at once, and whose file chooser has extra fields."""

import re
from configparser import ConfigParser

from bench.field.documents import AT_HOME, Documents, named_file, write
from bench.field.job import Job, debian

ROTA = """Monday: Ann at reception, Annette in the post room
Tuesday: Björn at reception, Ann in the post room
Wednesday: Annette at reception, Björn on leave
Visitors sign in at Gate 2, and deliveries go to Gate 21
"""
LINE_ENDINGS = {"Windows": "\r\n", "Mac OS Classic": "\r"}


def install(home):
    debian("pluma")


def serve(copy):
    write(ROTAS.path(copy), ROTA)
    ROTAS.hand_out(copy, JOBS)


def lines(file):
    return enumerate(file.read_text(encoding="utf-8").splitlines())


def replaced(values):
    for number, line in enumerate(ROTA.splitlines()):
        edited = re.sub(rf"\b{values['old']}\b", values["new"], line)
        if edited != line:
            yield from ((number, line), (number, edited))


def converted(copy, values, _):
    return named_file(copy, values).read_bytes() == ROTA.replace("\n", LINE_ENDINGS[values["ending"]]).encode()


def has_preferences(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read_string((copy.data / "config/glib-2.0/settings/keyfile").read_text(encoding="utf-8"))
    wanted = {"tabs-size": values["width"], "right-margin-position": values["column"]}
    wanted |= dict.fromkeys(("display-line-numbers", "display-right-margin", "insert-spaces"), "true")
    return all(stored["org/mate/pluma"][key].removeprefix("uint32 ") == value for key, value in wanted.items())


ROTAS = Documents("pluma {}", ".txt", lines)
JOBS = [
    ROTAS.editing(
        "replace-word",
        [
            ("menu", "Search > Replace"),
            ("fill", "label=Search for", "%old%"),
            ("fill", "label=Replace with", "%new%"),
            ("check", "label=Match entire word only"),
            ("click", 'role=button[name="Replace All"]'),
            ("click", 'role=button[name="Close"]'),
            ("menu", "File > Save"),
        ],
        replaced,
        record={"old": "Gate 2", "new": "the north door"},
        replays=[{"old": "Ann", "new": "Zoë"}],
    ),
    ROTAS.reading(
        "save-with-endings",
        [
            ("menu", "File > Save As"),
            ("fill", "label=Name", "%file%"),
            ("select", "label=Line Ending", "%ending%"),
            ("click", 'role=button[name="Save"]'),
        ],
        converted,
        record={"file": "%data%/rota-for-payroll.txt", "ending": "Windows"},
        replays=[
            {"file": "%data%/répartition.txt", "ending": "Mac OS Classic"},
            {"file": "%data%/值班表.txt", "ending": "Windows"},
        ],
        refused=[{"file": "%data%/absent/rota.txt", "ending": "Windows"}],
    ),
    Job(
        "preferences",
        f"{AT_HOME} pluma",
        [
            ("menu", "Edit > Preferences"),
            ("check", "label=Display line numbers"),
            ("check", "label=Display right margin at column"),
            ("fill", "role=spinbutton", "%column%"),
            ("click", 'role=tab[name="Editor"]'),
            ("fill", "label=Tab width", "%width%"),
            ("check", "label=Insert spaces instead of tabs"),
            ("click", 'role=button[name="Close"]'),
        ],
        has_preferences,
        record={"column": "72", "width": "6"},
        replays=[{"column": "100", "width": "2"}, {"column": "66", "width": "12"}],
        refused=[{"column": "90", "width": "500"}],
        desktop=True,
    ),
]
