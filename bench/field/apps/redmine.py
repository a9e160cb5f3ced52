"""Redmine 5.0, as Debian 12 has it: forms that redraw themselves, a context menu, and uploads in the background."""

import os
import shutil

from bench.field.job import Job, debian, shell
from bench.field.support import SITES, column, rows, unix_lines, write_files

SECRETS = {"password": "field-pass-1"}
DATABASE = "production:\n  adapter: sqlite3\n  database: <%= Redmine.root.join('redmine.db') %>\n  timeout: 20000\n"
FILES = ("quote.txt", "Angebot für März.txt", "notes (2) 東京.txt")


def install(home):
    debian("dbconfig-no-thanks", "redmine-sqlite", "redmine=5.0.4-*", "puma")
    shell("cp -r /usr/share/redmine app; rm app/instances app/Gemfile.lock app/config/database.yml", home)
    shell("find * -type l | xargs -I{} cp --remove-destination /usr/share/redmine/{} {}", home / "app")
    seed = home / "app/instances/default"
    shell(f"mkdir -p {seed}/{{config,files,log,public,tmp}}")
    (seed / "config/database.yml").write_text(DATABASE)
    (seed / "config/secret_key.txt").write_text("0123456789abcdef" * 4)
    (home / "app/Gemfile.local").write_text("gem 'sqlite3'\ngem 'puma'\n")
    shell(
        f"bundle install --local; ruby bin/rake db:migrate; ruby bin/rails runner {SITES}/redmine_seed.rb", home / "app"
    )


def serve(copy):
    instances = copy.home / "app/instances"
    shutil.copytree(instances / "default", copy.data, dirs_exist_ok=True)
    write_files(copy.data / "outbox", *FILES)
    env = {"REDMINE_INSTANCE": os.path.relpath(copy.data, instances), "RAILS_ENV": "production"}
    copy.start("puma", "--bind", f"tcp://127.0.0.1:{copy.port}", cwd=copy.home / "app", env=env)


def created(copy, values, _):
    query = """select t.name, i.description, p.name, u.firstname || ' ' || u.lastname, i.due_date, i.estimated_hours
        from issues i join trackers t on t.id = tracker_id join enumerations p on p.id = priority_id
        join users u on u.id = assigned_to_id where subject = ?"""
    wanted = (*(values[name] for name in ("tracker", "details", "priority", "assignee", "due")), float(values["hours"]))
    found = rows(copy.data / "redmine.db", query, values["subject"])
    return [(tracker, unix_lines(details), *rest) for tracker, details, *rest in found] == [wanted]


def updated(copy, values, _):
    query = """select s.name, j.notes, a.filename from issues i join issue_statuses s on s.id = status_id
        join journals j on journalized_id = i.id join attachments a on container_id = i.id where i.id = ?"""
    wanted = values["status"], values["note"], os.path.basename(values["file"])
    return rows(copy.data / "redmine.db", query, values["number"]) == [wanted]


def reprioritised(copy, values, _):
    query = """select subject from journal_details d join journals j on j.id = journal_id
        join issues i on i.id = journalized_id join enumerations p on p.id = priority_id
        where prop_key = 'priority_id' and p.name = ?"""
    return sorted(column(copy.data / "redmine.db", query, values["priority"])) == sorted(
        [values["one"], values["other"]]
    )


def listed(copy, values, outputs):
    query = "select subject from issues where status_id in (select id from issue_statuses where is_closed in (0, 'f'))"
    wanted = [
        subject for subject in column(copy.data / "redmine.db", query) if values["words"].lower() in subject.lower()
    ]
    return sorted(row["Subject"] for row in outputs["issues"]) == sorted(wanted)


def time_deleted(copy, values, _):
    left = set(column(copy.data / "redmine.db", "select comments from time_entries"))
    gone = {f"Call-out {700 + n}" for n in range(20)} - left
    return gone == set(CALL_OUTS[: CALL_OUTS.index(values["comment"]) + 1])


CALL_OUTS = ["Call-out 717", "Call-out 711", "Call-out 700"]
SIGN_IN = [
    ("fill", "label=Login", "admin"),
    ("fill", "label=Password", "{{ password }}"),
    ("click", 'role=button[name="Login"]'),
]
JOBS = [
    Job(
        "new-issue",
        "/projects/office/issues",
        [
            *SIGN_IN,
            ("click", 'role=link[name="New issue"]'),
            ("select", "label=Tracker", "%tracker%"),
            ("fill", "label=Subject", "%subject%"),
            ("fill", "label=Description", "%details%"),
            ("select", "label=Priority", "%priority%"),
            ("select", "label=Assignee", "%assignee%"),
            ("fill", "label=Due date", "%due%"),
            ("fill", "label=Estimated time", "%hours%"),
            ("click", 'role=button[name="Create"]'),
        ],
        created,
        record={
            "tracker": "Feature",
            "subject": "Order standing desks",
            "details": "Six for the second floor.",
            "priority": "High",
            "assignee": "Bob Marsh",
            "due": "2041-03-15",
            "hours": "2.5",
        },
        replays=[
            {
                "tracker": "Support",
                "subject": 'Zoë\'s "quiet room" <3rd floor>',
                "details": "Měření hluku:\n\n* mornings\n* evenings",
                "priority": "Low",
                "assignee": "Sean O'Neil",
                "due": "2041-12-01",
                "hours": "12",
            },
            {
                "tracker": "Bug",
                "subject": "会议室の空調",
                "details": "It drips. " * 30 + "Please hurry.",
                "priority": "Normal",
                "assignee": "Ann Lee",
                "due": "2042-01-31",
                "hours": "0.75",
            },
        ],
        refused=[
            {
                "tracker": "Feature",
                "subject": "Paint the hall",
                "details": "White.",
                "priority": "High",
                "assignee": "Ada Stone",
                "due": "2020-01-06",
                "hours": "3.5",
            }
        ],
    ),
    Job(
        "update-issue",
        "/projects/office",
        [
            *SIGN_IN,
            ("fill", "label=Search", "%number%"),
            ("press", "Enter"),
            ("click", 'role=link[name="Edit"]', "--nth", "-1"),  # the same link is above and below the issue
            ("select", "label=Status", "%status%"),
            ("fill", "#issue_notes", "%note%"),
            ("upload", "input[type=file]", "%file%"),
            ("click", 'role=button[name="Submit"]'),
        ],
        updated,
        record={
            "number": "12",
            "status": "In Progress",
            "note": "The quote has come.",
            "file": f"%data%/outbox/{FILES[0]}",
        },
        replays=[
            {
                "number": "7",
                "status": "Resolved",
                "note": "Erledigt, siehe „Angebot“ & Rechnung.",
                "file": f"%data%/outbox/{FILES[1]}",
            },
            {
                "number": "31",
                "status": "Feedback",
                "note": 'Sean asks: "is it *really* broken?"',
                "file": f"%data%/outbox/{FILES[2]}",
            },
        ],
        refused=[
            {
                "number": "999",
                "status": "Resolved",
                "note": "There is no such issue.",
                "file": f"%data%/outbox/{FILES[0]}",
            }
        ],
    ),
    Job(
        "raise-priority",
        "/projects/office/issues",
        [
            *SIGN_IN,
            ("check", "role=checkbox", "--row", "%one%"),
            ("check", "role=checkbox", "--row", "%other%"),
            ("click", 'role=link[name="Actions"]', "--row", "%other%"),
            ("hover", "xpath=//*[@id='context-menu']//a[.='Priority']"),
            ("click", 'role=link[name="%priority%"]'),
        ],
        reprioritised,
        record={"one": "Repair the projector in 東京", "other": "Repair the printer in 東京", "priority": "Urgent"},
        replays=[
            {
                "one": "Repair the visitors' Wi-Fi in Malmö",
                "other": "Repair the café machine in Ghent",
                "priority": "Immediate",
            },
            {"one": "Repair the door lock in Turin", "other": "Repair the badge reader in Ghent", "priority": "High"},
        ],
    ),
    Job(
        "filter-issues",
        "/projects/office/issues",
        [
            *SIGN_IN,
            ("select", "label=Add filter", "Subject"),
            ("fill", "#values_subject", "%words%"),
            ("click", "text=Apply"),
            ("get", "table", "table.issues", "--into", "issues", "--next", "text=Next »"),
        ],
        listed,
        record={"words": "Repair"},
        replays=[{"words": "visitors'"}, {"words": "or"}],
    ),
    Job(
        "delete-time",
        "/projects/office/time_entries",
        [
            *SIGN_IN,
            ("click", 'role=link[name="Delete"]', "--row", "%comment%"),
            ("dialog", "accept"),
        ],
        time_deleted,
        record={"comment": CALL_OUTS[0]},
        replays=[{"comment": comment} for comment in CALL_OUTS[1:]],
        refused=[{"comment": CALL_OUTS[0]}],
    ),
]
