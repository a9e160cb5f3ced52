"""An expenses desk on Gradio 6: drawn selects, a date field, data frames, toasts, and replies that come by a queue."""

import csv
from pathlib import Path

from bench.field.job import Job
from bench.field.support import SITES, pypi, rows, write_files

FILES = ("taxi.txt", "Hotel Zürich März.txt", "lunch (2) 東京.txt")


def install(home):
    pypi(home, "gradio==6.34.0")


def serve(copy):
    write_files(copy.data / "outbox", *FILES)
    env = {"GRADIO_ANALYTICS_ENABLED": "False", "HF_HUB_OFFLINE": "1", "GRADIO_TEMP_DIR": str(copy.data / "uploads")}
    copy.start(copy.home / "venv/bin/python", SITES / "gradio_desk.py", str(copy.port), cwd=copy.data, env=env)


def filed(copy, values, _):
    query = "select person, amount, day, kinds, payment, urgent from claim where purpose = ?"
    kinds = "|".join(sorted([values["kind"], values["also"]]))
    wanted = values["person"], float(values["amount"]), values["day"], kinds, values["payment"], 1
    return rows(copy.data / "desk.db", query, values["purpose"]) == [wanted]


def approved(copy, values, _):
    found = rows(copy.data / "desk.db", "select number, remark from claim where status = 'approved'")
    return set(found) == {(each["number"], each["remark"]) for each in APPROVALS[: APPROVALS.index(values) + 1]}


def budgeted(copy, values, _):
    changed = rows(copy.data / "desk.db", "select team, amount from budget where amount != 750 + 250 * rowid")
    return set(changed) == {(each["team"], int(each["amount"])) for each in BUDGETS[: BUDGETS.index(values) + 1]}


def attached(copy, values, _):
    file = copy.data / "outbox" / Path(values["file"]).name
    query = "select content from receipt where number = ?"
    return rows(copy.data / "desk.db", query, values["number"]) == [(file.read_bytes(),)]


def saved(copy, values, _):
    wanted = rows(copy.data / "desk.db", "select number, amount from claim where person = ?", values["person"])
    with (copy.data / "inbox" / f"{values['person']}.csv").open(encoding="utf-8", newline="") as file:
        return [(number, float(amount)) for number, amount in csv.reader(file)] == wanted


APPROVALS = [
    {"person": "Bob Marsh", "number": "C-2010", "remark": "Within the limit"},
    {"person": "Sean O'Neil", "number": "C-2005", "remark": 'Agreed "by phone"'},
    {"person": "Zoë Müller", "number": "C-2034", "remark": "Geprüft & in Ordnung"},
]
BUDGETS = [
    {"team": "Legal", "amount": "4100"},
    {"team": "Réception", "amount": "980"},
    {"team": "Director's office", "amount": "125000"},
]
JOBS = [
    Job(
        "file-claim",
        "/",
        [
            ("select", "label=Employee", "%person%"),
            ("fill", "label=Purpose", "%purpose%"),
            ("fill", "label=Amount", "%amount%"),
            ("fill", "input.time", "%day%"),
            ("select", "label=Kinds", "%kind%", "%also%"),
            ("check", "label=%payment%"),
            ("check", "label=Urgent"),
            ("click", 'role=button[name="File claim"]'),
        ],
        filed,
        record={
            "person": "Bob Marsh",
            "purpose": "Trade fair",
            "amount": "312.5",
            "day": "2025-03-14",
            "kind": "Travel",
            "also": "Hotel",
            "payment": "Own card",
        },
        replays=[
            {
                "person": "Ann Lee",
                "purpose": 'Zoë\'s "farewell"\n送別会',
                "amount": "1480",
                "day": "2025-12-01",
                "kind": "Café & snacks",
                "also": "Meals",
                "payment": "Company card",
            },
            {
                "person": "Uma Vance",
                "purpose": "Course books for the new apprentices, " * 4 + "and postage",
                "amount": "9.99",
                "day": "2024-02-29",
                "kind": "Books",
                "also": "Travel",
                "payment": "Cash",
            },
        ],
        refused=[
            {
                "person": "Ada Stone",
                "purpose": "Grand piano",
                "amount": "18000",
                "day": "2025-05-05",
                "kind": "Books",
                "also": "Hotel",
                "payment": "Cash",
            }
        ],
    ),
    Job(
        "approve-claim",
        "/",
        [
            ("click", 'role=tab[name="Review"]'),
            ("fill", "label=Search by name", "%person%"),
            ("press", "Enter"),
            ("click", "text=%number%"),
            ("fill", "label=Remark", "%remark%"),
            ("click", 'role=button[name="Approve"]'),
        ],
        approved,
        record=APPROVALS[0],
        replays=APPROVALS[1:],
        refused=[{"person": "Bob Marsh", "number": "C-2010", "remark": "A second time"}],
    ),
    Job(
        "edit-budget",
        "/",
        [
            ("click", 'role=tab[name="Budgets"]'),
            ("dblclick", "[data-col='1']", "--row", "%team%"),
            ("fill", "label=Edit cell", "%amount%"),
            ("press", "Enter"),
            ("click", 'role=button[name="Save budgets"]'),
        ],
        budgeted,
        record=BUDGETS[0],
        replays=BUDGETS[1:],
        refused=[{"team": "Design", "amount": "-300"}],
    ),
    Job(
        "attach-receipt",
        "/",
        [
            ("click", 'role=tab[name="Receipts"]'),
            ("fill", "label=Claim number", "%number%"),
            ("upload", "text=Click to Upload", "%file%"),
            ("click", 'role=button[name="Attach"]'),
        ],
        attached,
        record={"number": "C-2003", "file": f"%data%/outbox/{FILES[0]}"},
        replays=[
            {"number": "C-2017", "file": f"%data%/outbox/{FILES[1]}"},
            {"number": "C-2040", "file": f"%data%/outbox/{FILES[2]}"},
        ],
        refused=[{"number": "C-9999", "file": f"%data%/outbox/{FILES[0]}"}],
    ),
    Job(
        "save-statement",
        "/",
        [
            ("click", 'role=tab[name="Statements"]'),
            ("select", "label=Statement for", "%person%"),
            ("click", 'role=button[name="Prepare"]'),
            ("download", "a[download]", "%data%/inbox/%person%.csv"),
        ],
        saved,
        record={"person": "Joann Leeds"},
        replays=[{"person": "Sean O'Neil"}, {"person": "王 小明"}],
    ),
]
