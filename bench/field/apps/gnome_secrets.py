"""GNOME Secrets 7 (GTK 4): a password safe that is unlocked first, with a list of entries that each open a form."""

import json
import subprocess

from bench.field.documents import Documents, write
from bench.field.job import debian

SECRETS = {"master": "fig-Lantern-38", "issued": "oat-Ferry-92"}
PASSWORD = "elm-Window-15"  # of every seeded entry
USERS = {"Bank": "treasurer", "Courier": "dispatch", "Bücherei": "reader-204", "Payroll": "wages"}
SETTINGS = """[org/gnome/World/Secrets]
save-automatically=false
window-size=[1000, 700]
"""
# Both scripts need the library that Debian installs for its own Python.
SEED = """import json, sys, pykeepass
safe = pykeepass.create_database(sys.argv[1], sys.argv[2])
for title, user in json.loads(sys.argv[3]).items():
    safe.add_entry(safe.root_group, title, user, sys.argv[4])
safe.save()
"""
LIST = """import json, sys, pykeepass
entries = pykeepass.PyKeePass(sys.argv[1], sys.argv[2]).entries
print(json.dumps([[each.title or "", each.username or "", each.password or ""] for each in entries]))
"""


def install(home):
    debian("secrets")


def run(script, safe, *arguments):
    return subprocess.check_output(["/usr/bin/python3", "-c", script, safe, SECRETS["master"], *arguments])


def serve(copy):
    write(copy.data / "config/glib-2.0/settings/keyfile", SETTINGS)
    run(SEED, SAFES.path(copy), json.dumps(USERS), PASSWORD)
    SAFES.hand_out(copy, JOBS)


def entries(safe):
    return map(tuple, json.loads(run(LIST, safe)))


def changed(values):
    return [(values["title"], user, PASSWORD) for user in (USERS[values["title"]], values["user"])]


SAFES = Documents("GSK_RENDERER=cairo secrets {}", ".kdbx", entries)
UNLOCK = [("fill", "label=Password", "{{ master }}"), ("click", 'role=button[name="Unlock"]')]
CHOOSE = ("click", "text=%title%")
USER = ("fill", "label=Username", "%user%")
SAVE = [("press", "Control+s"), ("expect", "--text", "Safe saved")]
JOBS = [
    SAFES.editing(
        "new-entry",
        [
            *UNLOCK,
            ("click", 'role=button[name="New Entry or Group"]'),
            ("click", "text=New Entry"),
            ("fill", "label=Title", "%title%"),
            USER,
            ("fill", "label=Password", "{{ issued }}"),
            *SAVE,
        ],
        lambda values: [(values["title"], values["user"], SECRETS["issued"])],
        record={"title": "Printer", "user": "operator"},
        replays=[{"title": "Behörde", "user": "jürgen"}, {"title": "税务局", "user": "li.na"}],
    ),
    SAFES.editing(
        "change-user",
        [*UNLOCK, CHOOSE, USER, *SAVE],
        changed,
        record={"title": "Courier", "user": "shipping"},
        replays=[{"title": "Bücherei", "user": "ausleihe-süd"}, {"title": "Payroll", "user": "salaries"}],
        refused=[{"title": "Insurance", "user": "claims"}],
    ),
    SAFES.reading(
        "read-user",
        [*UNLOCK, CHOOSE, ("get", "value", "label=Username", "--into", "user")],
        lambda _, values, outputs: outputs["user"] == USERS[values["title"]],
        record={"title": "Bank"},
        replays=[{"title": "Bücherei"}, {"title": "Courier"}],
        refused=[{"title": "Insurance"}],
    ),
]
