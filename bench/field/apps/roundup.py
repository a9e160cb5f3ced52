"""Roundup's classic tracker: forms laid out in tables, whose captions are cells and no labels."""

import shutil
from pathlib import Path

from bench.field.job import Job, shell
from bench.field.support import SITES, column, pypi, rows, write_files

SECRETS = {"password": "field-pass-1"}
DATABASE = "office/db/db"
FILES = ("quote.txt", "Angebot für März.txt", "O'Neil's notes (2).txt")
UNSET_URL = "http://127.0.0.1:1"
SERVER = """import sys, waitress
from roundup.cgi.wsgi_handler import RequestDispatcher
waitress.serve(RequestDispatcher("office"), host="127.0.0.1", port=sys.argv[1])
"""


def install(home):
    pypi(home, "roundup==2.6.0", "waitress==3.0.2")
    admin = "venv/bin/roundup-admin -i office"
    settings = f"tracker_web={UNSET_URL}/,mail_domain=office.example,mail_host=127.0.0.1,mail_debug=mail.log"
    shell(f"{admin} install classic sqlite {settings}; {admin} initialise {SECRETS['password']}", home)
    shell(f"venv/bin/python {SITES}/roundup_seed.py", home)


def serve(copy):
    office = shutil.copytree(copy.home / "office", copy.data / "office")
    config = office / "config.ini"
    config.write_text(config.read_text().replace(UNSET_URL, copy.url))
    write_files(copy.data / "outbox", *FILES)
    copy.start(copy.home / "venv/bin/python", "-c", SERVER, str(copy.port), cwd=copy.data)


def created(copy, values, _):
    query = """select p._name, u._username, k._name, m._summary, f._name from _issue i
        join _priority p on p.id = i._priority join _user u on u.id = i._assignedto
        join issue_keyword ik on ik.nodeid = i.id join _keyword k on k.id = ik.linkid
        join issue_messages im on im.nodeid = i.id join _msg m on m.id = im.linkid
        join issue_files fi on fi.nodeid = i.id join _file f on f.id = fi.linkid where _title = ?"""
    wanted = (*(values[name] for name in ("priority", "assignee", "keyword", "note")), Path(values["file"]).name)
    return rows(copy.data / DATABASE, query, values["title"]) == [wanted]


def progressed(copy, values, _):
    query = """select s._name, m._summary from _issue i join _status s on s.id = i._status
        join issue_messages on nodeid = i.id join _msg m on m.id = linkid where _title = ?"""
    return rows(copy.data / DATABASE, query, values["title"]) == [(values["status"], values["note"])]


def registered(copy, values, _):
    query = "select _realname, _phone, _organisation, _address from _user where _username = ?"
    wanted = tuple(values[name] for name in ("name", "phone", "firm", "email"))
    return rows(copy.data / DATABASE, query, values["login"]) == [wanted]


def retired(copy, values, _):
    gone = column(copy.data / DATABASE, "select _realname from _user where __retired__")
    return set(gone) == set(LEAVERS[: LEAVERS.index(values["name"]) + 1])


def found(copy, values, outputs):
    query = "select _title from _issue join _user u on u.id = _assignedto where _username = ?"
    wanted = column(copy.data / DATABASE, query, values["assignee"])
    # The table also has rows for its headings and its pager.
    titles = [row["Title"] for row in outputs["issues"] if row.get("ID", "").isdecimal()]
    return sorted(titles) == sorted(wanted)


LEAVERS = ["Eve Hart", "Ann Lee", "王 小明"]
SIGN_IN = [
    ("fill", "[name=__login_name]", "admin"),
    ("fill", "[name=__login_password]", "{{ password }}"),
    ("click", 'role=button[name="Login"]'),
]
JOBS = [
    Job(
        "new-issue",
        "/",
        [
            *SIGN_IN,
            ("click", "a[href='issue?@template=item']"),
            ("fill", "#title", "%title%"),
            ("select", "select[name=priority]", "%priority%"),
            ("select", "select[name=assignedto]", "%assignee%"),
            ("fill", "#keyword", "%keyword%"),
            ("fill", "textarea", "%note%"),
            ("upload", "input[type=file]", "%file%"),
            ("click", 'role=button[name="Submit New Entry"]'),
        ],
        created,
        record={
            "title": "Invoice paid twice",
            "priority": "urgent",
            "assignee": "bob",
            "keyword": "billing",
            "note": "Ask for a refund.",
            "file": f"%data%/outbox/{FILES[0]}",
        },
        replays=[
            {
                "title": 'Zoë\'s badge opens "every" door',
                "priority": "critical",
                "assignee": "zoe",
                "keyword": "sécurité",
                "note": "Bitte sofort prüfen & sperren.",
                "file": f"%data%/outbox/{FILES[1]}",
            },
            {
                "title": "出張の申請 <Tokyo>",
                "priority": "wish",
                "assignee": "sean",
                "keyword": "travel",
                "note": "It's for the spring fair.",
                "file": f"%data%/outbox/{FILES[2]}",
            },
        ],
        refused=[
            {
                "title": "Lost umbrella",
                "priority": "bug",
                "assignee": "ada",
                "keyword": "weather",
                "note": "There is no such keyword.",
                "file": f"%data%/outbox/{FILES[0]}",
            }
        ],
    ),
    Job(
        "progress-issue",
        "/",
        [
            *SIGN_IN,
            ("fill", "#search-text", "%title%"),
            ("press", "Enter"),
            ("click", 'role=link[name="%title%"]'),
            ("select", "select[name=status]", "%status%"),
            ("fill", "textarea", "%note%"),
            ("click", 'role=button[name="Submit Changes"]'),
        ],
        progressed,
        record={"title": "Scanner fails in Oslo", "status": "in-progress", "note": "A technician is booked."},
        replays=[
            {"title": "Franking machine fails in King's Lynn", "status": "resolved", "note": 'It was "off".'},
            {"title": "Shredder fails in Malmö", "status": "deferred", "note": "Väntar på reservdelar."},
        ],
        refused=[{"title": "Fountain fails in Porto", "status": "resolved", "note": "There is no such issue."}],
    ),
    Job(
        "add-user",
        "/",
        [
            *SIGN_IN,
            ("click", "text=Add User"),
            ("fill", "label=Name", "%name%"),
            ("fill", "label=Login Name", "%login%"),
            ("fill", "label=Phone", "%phone%"),
            ("fill", "label=Organisation", "%firm%"),
            ("fill", "label=E-mail address", "%email%"),
            ("click", 'role=button[name="Submit New Entry"]'),
        ],
        registered,
        record={
            "name": "Nora Quist",
            "login": "nquist",
            "phone": "555-0141",
            "firm": "Harbour Ltd",
            "email": "nora@harbour.example",
        },
        replays=[
            {
                "name": "Renée D'Arcy",
                "login": "rdarcy",
                "phone": "+33 1 99 00 12 34",
                "firm": "Dupont & Fils",
                "email": "renee@dupont.example",
            },
            {
                "name": "李 华",
                "login": "lihua",
                "phone": "(010) 5550 0199",
                "firm": '"North" Trading',
                "email": "hua@north.example",
            },
        ],
        refused=[
            {
                "name": "Bob Other",
                "login": "bob",
                "phone": "555-0142",
                "firm": "Harbour Ltd",
                "email": "other@harbour.example",
            }
        ],
    ),
    Job(
        "retire-user",
        "/",
        [*SIGN_IN, ("click", "text=User List"), ("click", 'role=button[name="retire"]', "--row", "%name%")],
        retired,
        record={"name": LEAVERS[0]},
        replays=[{"name": name} for name in LEAVERS[1:]],
        refused=[{"name": "Ann Lee"}],
    ),
    Job(
        "search-issues",
        "/",
        [
            *SIGN_IN,
            ("click", 'role=link[name="Search"]'),
            ("select", "select[name=assignedto]", "%assignee%"),
            ("fill", "[name='@pagesize']", "8"),
            ("press", "Enter"),
            ("get", "table", "table.list", "--into", "issues", "--next", "text=next >>"),
        ],
        found,
        record={"assignee": "ada"},
        replays=[{"assignee": "sean"}, {"assignee": "zoe"}],
    ),
]
