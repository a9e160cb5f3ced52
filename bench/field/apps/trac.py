"""Trac 1.6: forms that preview themselves, a query builder, batch changes and a wiki. Nobody needs to sign in."""

import csv
import shutil
from pathlib import Path

from bench.field.job import Job, shell
from bench.field.support import SITES, column, pypi, rows, unix_lines, write_files

DATABASE = "office/db/trac.db"
FILES = ("quote.txt", "Angebot für März.txt", "O'Neil's notes (2).txt")


def install(home):
    pypi(home, "Trac==1.6", "setuptools==79.0.1")
    admin = "venv/bin/trac-admin office"
    shell(f"{admin} initenv 'Head Office' sqlite:db/trac.db; {admin} permission add anonymous TRAC_ADMIN", home)
    shell(f"for text in description comment; do {admin} config set ticket max_${{text}}_size 1000; done", home)
    shell(f"venv/bin/python {SITES}/trac_seed.py", home)


def serve(copy):
    office = shutil.copytree(copy.home / "office", copy.data / "office")
    write_files(copy.data / "outbox", *FILES)
    (copy.data / "outbox/empty.txt").touch()
    copy.start(copy.home / "venv/bin/tracd", "--single-env", "--hostname=127.0.0.1", f"--port={copy.port}", office)


def created(copy, values, _):
    query = "select description, type, priority, milestone, component, keywords from ticket where summary = ?"
    found = rows(copy.data / DATABASE, query, values["summary"])
    wanted = tuple(values[name] for name in ("details", "type", "priority", "milestone", "component", "keywords"))
    return [(unix_lines(details), *rest) for details, *rest in found] == [wanted]


def resolved(copy, values, _):
    query = """select status, resolution, newvalue from ticket join ticket_change on ticket = id
        where field = 'comment' and summary = ?"""
    return rows(copy.data / DATABASE, query, values["summary"]) == [("closed", values["resolution"], values["comment"])]


def scheduled(copy, values, _):
    query = "select summary from ticket join ticket_change on ticket = id where field = 'milestone' and newvalue = ?"
    return sorted(column(copy.data / DATABASE, query, values["milestone"])) == sorted([values["one"], values["other"]])


def attached(copy, values, _):
    query = "select filename, description from attachment where type = 'wiki' and id = ?"
    return rows(copy.data / DATABASE, query, values["page"]) == [(Path(values["file"]).name, values["description"])]


def exported(copy, values, _):
    query = "select summary from ticket where status != 'closed' and component = ?"
    with (copy.data / "inbox" / f"{values['component']}.csv").open(encoding="utf-8-sig", newline="") as file:
        saved = [row["Summary"] for row in csv.DictReader(file)]
    return sorted(saved) == sorted(column(copy.data / DATABASE, query, values["component"]))


OPEN_TICKETS = "/query?status=!closed&order=id"
JOBS = [
    Job(
        "new-ticket",
        "/",
        [
            ("click", "text=New Ticket"),
            ("fill", "label=Summary", "%summary%"),
            ("fill", "label=Description", "%details%"),
            ("select", "label=Type", "%type%"),
            ("select", "label=Priority", "%priority%"),
            ("select", "label=Milestone", "%milestone%"),
            ("select", "label=Component", "%component%"),
            ("fill", "label=Keywords", "%keywords%"),
            ("click", 'role=button[name="Create ticket"]'),
        ],
        created,
        record={
            "summary": "Replace the doorbell",
            "details": "It rings by itself.",
            "type": "task",
            "priority": "minor",
            "milestone": "Spring move",
            "component": "Facilities",
            "keywords": "entrance",
        },
        replays=[
            {
                "summary": 'Zoë\'s payslip says "0 €"',
                "details": "Two months:\n * März\n * April & <May>",
                "type": "defect",
                "priority": "blocker",
                "milestone": "Audit",
                "component": "Payroll",
                "keywords": "salary, urgent",
            },
            {
                "summary": "受付の案内板",
                "details": "Visitors get lost. " * 20 + "Add signs.",
                "type": "enhancement",
                "priority": "major",
                "milestone": "Büro Zürich",
                "component": "Réception",
                "keywords": "signs",
            },
        ],
        refused=[
            {
                "summary": "Write up the move",
                "details": "Far too long. " * 100,
                "type": "task",
                "priority": "minor",
                "milestone": "Audit",
                "component": "Payroll",
                "keywords": "minutes",
            }
        ],
    ),
    Job(
        "resolve-ticket",
        OPEN_TICKETS,
        [
            ("click", "text=%summary%"),
            ("fill", "#comment", "%comment%"),
            ("click", "text=Modify Ticket"),
            ("check", "label=resolve"),
            ("select", "#action_resolve_resolve_resolution", "%resolution%"),
            ("click", 'role=button[name="Submit changes"]'),
        ],
        resolved,
        record={"summary": "Order toner for Oslo", "comment": "Delivered today.", "resolution": "fixed"},
        replays=[
            {
                "summary": "Order chairs for King's Lynn",
                "comment": 'Sean says "we\'ve enough".',
                "resolution": "wontfix",
            },
            {
                "summary": "Order headsets for 東京",
                "comment": "Schon bestellt, siehe #5 für Näheres.",
                "resolution": "duplicate",
            },
        ],
        refused=[{"summary": "Order desks for Lyon", "comment": "Far too long. " * 100, "resolution": "invalid"}],
    ),
    Job(
        "batch-milestone",
        OPEN_TICKETS,
        [
            ("check", "role=checkbox", "--row", "%one%"),
            ("check", "role=checkbox", "--row", "%other%"),
            ("click", "text=Batch Modify"),
            ("select", "label=Change", "Milestone"),
            ("select", "select[name=batchmod_value_milestone]", "%milestone%"),
            ("click", 'role=button[name="Change tickets"]'),
        ],
        scheduled,
        record={"one": "Order desks for Oslo", "other": "Order badges for Lyon", "milestone": "Summer party"},
        replays=[
            {"one": "Order toner for Zürich", "other": "Order desks for King's Lynn", "milestone": "Year's end"},
            {"one": "Order badges for 東京", "other": "Order chairs for Ghent", "milestone": "Audit"},
        ],
    ),
    Job(
        "attach-to-wiki",
        "/wiki/TitleIndex",
        [
            ("click", 'role=link[name="%page%"]'),
            ("click", 'role=button[name="Attach file"]'),
            ("upload", "input[type=file]", "%file%"),
            ("fill", "label=Description of the file", "%description%"),
            ("click", 'role=button[name="Add attachment"]'),
        ],
        attached,
        record={"page": "OfficeHours", "file": f"%data%/outbox/{FILES[0]}", "description": "From the locksmith"},
        replays=[
            {"page": "Büroregeln", "file": f"%data%/outbox/{FILES[1]}", "description": "Gültig bis Ostern"},
            {"page": "TravelPolicy", "file": f"%data%/outbox/{FILES[2]}", "description": 'Sean\'s "final" draft'},
        ],
        refused=[{"page": "CamelCase", "file": "%data%/outbox/empty.txt", "description": "It has no content"}],
    ),
    Job(
        "export-query",
        OPEN_TICKETS,
        [
            ("select", "label=And", "Component"),
            ("select", "select[name='0_component']", "%component%"),
            ("click", 'role=button[name="Update"]'),
            ("download", "text=Comma-delimited Text", "%data%/inbox/%component%.csv"),
        ],
        exported,
        record={"component": "Payroll"},
        replays=[{"component": "Réception"}, {"component": "Facilities"}],
    ),
]
