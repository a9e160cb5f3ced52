"""sqlite-web, a browser for one database: rows with their own links, a query page, imports and exports."""

import csv
import sqlite3
from contextlib import closing
from pathlib import Path

from bench.field.job import Job
from bench.field.support import column, pypi, rows, unix_lines

SECRETS = {"password": "field-pass-1"}
CITIES = ["Oslo", "Zürich", "Lyon", "東京", "Oslo", "Zürich", "Oslo"]
FIRMS = [
    f"{name} {kind}"
    for kind in ("Ltd", "& Sons", "GmbH")
    for name in ("Harbour", "O'Neil", "Müller", "North", "Dupont", "Quist", "Vance")
]
PAYMENTS = {
    "january.csv": [("P-101", "120.5"), ("P-102", "80.25")],
    "Zahlungen März.csv": [(f"P-{200 + n}", f"{n + 10}.75") for n in range(14)],
    "O'Neil (2).csv": [("P-301", "9.5")],
    "again.csv": [("P-101", "999.5")],
}


def install(home):
    pypi(home, "sqlite-web==0.8.2")


def serve(copy):
    with closing(sqlite3.connect(copy.data / "books.db")) as db, db:
        db.executescript("""
            create table customers(id integer primary key, name text not null unique, city text,
                                   credit integer check (credit >= 0), notes text);
            create table invoices(id integer primary key, number text, city text, total integer);
            create table payments(reference text unique, amount real);
        """)
        db.executemany(
            "insert into customers values(?, ?, ?, 500, '')",
            [(101 + n, firm, CITIES[n % 7]) for n, firm in enumerate(FIRMS)],
        )
        db.executemany(
            "insert into invoices values(null, ?, ?, ?)",
            [(f"INV-{3001 + n}", CITIES[n % 7], 40 + n) for n in range(45)],
        )
    (copy.data / "outbox").mkdir()
    for name, payments in PAYMENTS.items():
        lines = ["reference,amount", *map(",".join, payments)]
        (copy.data / "outbox" / name).write_text("\n".join(lines) + "\n")
    options = "--no-browser", "--password", "--host=127.0.0.1", f"--port={copy.port}"
    copy.start(
        copy.home / "venv/bin/sqlite_web",
        *options,
        copy.data / "books.db",
        env={"SQLITE_WEB_PASSWORD": SECRETS["password"]},
    )


def inserted(copy, values, _):
    found = rows(copy.data / "books.db", "select city, credit, notes from customers where name = ?", values["name"])
    wanted = values["city"], int(values["credit"]), values["notes"]
    return [(city, credit, unix_lines(notes)) for city, credit, notes in found] == [wanted]


def edited(copy, values, _):
    changed = rows(copy.data / "books.db", "select name, credit from customers where credit != 500 and id < 122")
    return set(changed) == {(each["name"], int(each["credit"])) for each in EDITS[: EDITS.index(values) + 1]}


def deleted(copy, values, _):
    gone = {f"INV-{3001 + n}" for n in range(45)} - set(column(copy.data / "books.db", "select number from invoices"))
    return gone == set(CANCELLED[: CANCELLED.index(values["number"]) + 1])


def imported(copy, values, _):
    stored = rows(copy.data / "books.db", "select reference, cast(amount as text) from payments")
    return all(stored.count(payment) == 1 for payment in PAYMENTS[Path(values["file"]).name])


def exported(copy, values, _):
    wanted = column(copy.data / "books.db", "select number from invoices where city = ?", values["city"])
    with (copy.data / "inbox" / f"{values['city']}.csv").open(encoding="utf-8", newline="") as file:
        return [row["number"] for row in csv.DictReader(file)] == wanted


EDITS = [
    {"name": "North Ltd", "credit": "750"},
    {"name": "O'Neil & Sons", "credit": "12000"},
    {"name": "Müller GmbH", "credit": "0"},
]
CANCELLED = ["INV-3004", "INV-3019", "INV-3044"]
SIGN_IN = [("fill", "input[type=password]", "{{ password }}"), ("press", "Enter")]
JOBS = [
    Job(
        "insert-row",
        "/",
        [
            *SIGN_IN,
            ("click", 'role=link[name="customers"]'),
            ("click", 'role=link[name="Insert"]'),
            ("fill", "label=name", "%name%"),
            ("fill", "label=city", "%city%"),
            ("fill", "label=credit", "%credit%"),
            ("fill", "label=notes", "%notes%"),
            ("click", 'role=button[name="Insert"]'),
        ],
        inserted,
        record={"name": "Lantern Works", "city": "Porto", "credit": "1500", "notes": "Pays by cheque."},
        replays=[
            {"name": 'D\'Arcy "Frères" <SA>', "city": "Besançon", "credit": "25", "notes": "Two sites:\nnorth & south"},
            {
                "name": "山田商店",
                "city": "京都",
                "credit": "480000",
                "notes": "Ring before noon. " * 12 + "Ask for Ken.",
            },
        ],
        refused=[{"name": "Harbour Ltd", "city": "Turin", "credit": "300", "notes": "This name is taken."}],
    ),
    Job(
        "edit-row",
        "/",
        [
            *SIGN_IN,
            ("click", 'role=link[name="customers"]'),
            ("click", "text=Content"),
            ("click", 'role=link[name="Edit"]', "--row", "%name%"),
            ("check", "label=include all columns"),
            ("fill", "label=credit", "%credit%"),
            ("click", 'role=button[name="Update"]'),
        ],
        edited,
        record=EDITS[0],
        replays=EDITS[1:],
        refused=[{"name": "Quist Ltd", "credit": "-200"}],
    ),
    Job(
        "delete-row",
        "/",
        [
            *SIGN_IN,
            ("click", 'role=link[name="invoices"]'),
            ("click", "text=Content"),
            ("click", 'role=link[name="Delete"]', "--row", "%number%"),
            ("click", 'role=button[name="Delete"]'),
        ],
        deleted,
        record={"number": CANCELLED[0]},
        replays=[{"number": number} for number in CANCELLED[1:]],
        refused=[{"number": CANCELLED[0]}],
    ),
    Job(
        "import-file",
        "/",
        [
            *SIGN_IN,
            ("click", 'role=link[name="payments"]'),
            ("click", 'role=link[name="Import"]'),
            ("upload", "label=Input file", "%file%"),
            ("select", "label=Create columns for unrecognized keys?", "No"),
            ("click", 'role=button[name="Import"]'),
        ],
        imported,
        record={"file": "%data%/outbox/january.csv"},
        replays=[{"file": "%data%/outbox/Zahlungen März.csv"}, {"file": "%data%/outbox/O'Neil (2).csv"}],
        refused=[{"file": "%data%/outbox/again.csv"}],
    ),
    Job(
        "export-query",
        "/invoices/query/",
        [
            *SIGN_IN,
            ("fill", "#table-sql", "select number, total from invoices where city = '%city%'"),
            ("click", 'role=button[name="Execute"]'),
            ("download", 'role=button[name="CSV"]', "%data%/inbox/%city%.csv"),
        ],
        exported,
        record={"city": "Lyon"},
        replays=[{"city": "Zürich"}, {"city": "東京"}],
        refused=[{"city": "King's Lynn"}],
    ),
]
