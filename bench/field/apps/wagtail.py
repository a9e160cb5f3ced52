"""Wagtail's admin on its project template: a rich-text editor, choosers, menus, and lists that search as one types."""

import html
import re
import shutil
from pathlib import Path

from bench.field.job import Job, shell
from bench.field.support import SITES, column, pypi, rows, write_files

SECRETS = {"password": "field-pass-1"}
FILES = ("policy.txt", "Übergabe März.txt", "O'Neil's notes (2).txt", "setup.bat")
# The folder that the server starts in holds all that changes.
SETTINGS = """from .base import DATABASES
DATABASES["default"].update(NAME="site.db", OPTIONS={"timeout": 30, "transaction_mode": "IMMEDIATE"})
MEDIA_ROOT = "media"
WAGTAIL_ENABLE_UPDATE_CHECK = False
WAGTAIL_GRAVATAR_PROVIDER_URL = None
"""


def install(home):
    pypi(home, "wagtail==8.1.1", "Django==5.2.20")
    shell("mkdir project seed; venv/bin/wagtail start office project", home)
    (home / "project/office/settings/local.py").write_text(SETTINGS)
    shutil.copy(SITES / "wagtail_models.py", home / "project/home/models.py")
    manage = "../venv/bin/python ../project/manage.py"
    shell(f"{manage} makemigrations home; {manage} migrate; {manage} shell < {SITES}/wagtail_seed.py", home / "seed")


def serve(copy):
    shutil.copytree(copy.home / "seed", copy.data, dirs_exist_ok=True)
    write_files(copy.data / "outbox", *FILES)
    manage = copy.home / "venv/bin/python", copy.home / "project/manage.py"
    copy.start(*manage, "runserver", "--noreload", f"127.0.0.1:{copy.port}", cwd=copy.data)


def published(copy, values, _):
    query = """select live, audience, valid_until, pinned, body from wagtailcore_page
        join home_noticepage on page_ptr_id = id where title = ?"""
    found = rows(copy.data / "site.db", query, values["title"])
    plain = [(*fields, html.unescape(re.sub("<[^>]*>", "", body))) for *fields, body in found]
    return plain == [(1, values["audience"], values["until"], 1, values["body"])]


def moved(copy, values, _):
    query = """select page.title, parent.title from wagtailcore_page page
        join wagtailcore_page parent on parent.path = substr(page.path, 1, 12)
        where page.depth = 4 and parent.title != 'Notices'"""
    wanted = {(move["page"], move["section"]) for move in MOVES[: MOVES.index(values) + 1]}
    return set(rows(copy.data / "site.db", query)) == wanted


def uploaded(copy, values, _):
    query = """select file, tag.name from wagtaildocs_document document
        join taggit_taggeditem on object_id = document.id join taggit_tag tag on tag.id = tag_id where title = ?"""
    found = rows(copy.data / "site.db", query, values["title"])
    stored = [((copy.data / "media" / file).read_bytes(), tag) for file, tag in found]
    return stored == [((copy.data / "outbox" / Path(values["file"]).name).read_bytes(), values["tag"])]


def unpublished(copy, values, _):
    query = """select title from wagtailcore_page join home_noticepage on page_ptr_id = id
        where not live and last_published_at"""
    wanted = {title for pair in PAIRS[: PAIRS.index(values) + 1] for title in pair.values()}
    return set(column(copy.data / "site.db", query)) == wanted


def downloaded(copy, values, _):
    return (copy.data / "inbox" / f"{values['title']}.txt").read_text(
        encoding="utf-8"
    ) == f"This is {values['title']}.\n"


MOVES = [
    {"page": "Fire drill in 東京", "section": "Archive"},
    {"page": "Parking in King's Lynn", "section": "Events"},
    {"page": "Canteen hours in Oslo", "section": "Archive"},
]
PAIRS = [
    {"one": "Parking in Kraków", "other": "Fire drill in Kraków"},
    {"one": "Lift repairs in King's Lynn", "other": "Parking in 東京"},
    {"one": "Parking in Oslo", "other": "Fire drill in Zürich"},
]
SIGN_IN = [
    ("fill", "label=Username", "editor"),
    ("fill", "label=Password", "{{ password }}"),
    ("click", 'role=button[name="Sign in"]'),
]
JOBS = [
    Job(
        "publish-notice",
        "/admin/pages/4/",
        [
            *SIGN_IN,
            ("click", 'role=link[name="Add child page"]'),
            ("click", 'role=link[name="Notice page"]'),
            ("fill", "label=Title", "%title%"),
            ("select", "label=Audience", "%audience%"),
            ("fill", "label=Valid until", "%until%"),
            ("check", "label=Pinned"),
            ("fill", "[contenteditable=true]", "%body%"),
            ("click", 'role=button[name="More actions"]'),
            ("click", 'role=button[name="Publish"]'),
        ],
        published,
        record={"title": "New bicycle shed", "audience": "Staff", "until": "2041-03-15", "body": "It opens on Monday."},
        replays=[
            {
                "title": 'Zoë\'s "open door" hour',
                "audience": "Everyone",
                "until": "2041-12-01",
                "body": "Café & cake for <all>, it's free.",
            },
            {
                "title": "Lieferungen über Tor 2",
                "audience": "Suppliers",
                "until": "2042-01-31",
                "body": "搬入口が変わります。" + " Ring twice." * 8,
            },
        ],
        refused=[{"title": "Stocktaking", "audience": "Staff", "until": "2041-02-30", "body": "There is no such day."}],
    ),
    Job(
        "move-page",
        "/admin/pages/4/",
        [
            *SIGN_IN,
            ("click", "role=button[name=\"More options for '%page%'\"]"),
            ("click", 'role=link[name="Move"]'),
            ("click", 'role=button[name="Actions"]'),
            ("click", "text=Choose another page"),
            ("fill", "label=Search term", "%section%"),
            ("click", 'role=link[name="%section%"]'),
            ("click", 'role=button[name="Confirm"]'),
            ("click", 'role=button[name="Yes, move this page"]'),
        ],
        moved,
        record=MOVES[0],
        replays=MOVES[1:],
        refused=[{"page": "Parking in Lyon", "section": "Basement"}],
    ),
    Job(
        "upload-document",
        "/admin/documents/",
        [
            *SIGN_IN,
            ("click", 'role=link[name="Add a document"]'),
            ("upload", "input[type=file]", "%file%"),
            ("fill", "label=Title", "%title%"),
            ("fill", ".tagit-new input", "%tag%"),
            ("press", "Enter"),
            ("click", 'role=button[name="Update"]'),
        ],
        uploaded,
        record={"file": f"%data%/outbox/{FILES[0]}", "title": "Travel rules", "tag": "handbook"},
        replays=[
            {"file": f"%data%/outbox/{FILES[1]}", "title": "Protokoll „Schlüssel“", "tag": "gebäude"},
            {"file": f"%data%/outbox/{FILES[2]}", "title": "Sean's minutes & actions", "tag": "meetings"},
        ],
        refused=[{"file": f"%data%/outbox/{FILES[3]}", "title": "Installer", "tag": "software"}],
    ),
    Job(
        "unpublish-pages",
        "/admin/pages/4/",
        [
            *SIGN_IN,
            ("check", "role=checkbox", "--row", "%one%"),
            ("check", "role=checkbox", "--row", "%other%"),
            ("click", "text=Unpublish"),
            ("click", 'role=button[name="Yes, unpublish"]'),
        ],
        unpublished,
        record=PAIRS[0],
        replays=PAIRS[1:],
    ),
    Job(
        "download-document",
        "/admin/documents/",
        [
            *SIGN_IN,
            ("fill", "label=Search term", "%title%"),
            ("download", "a[href^='/documents/']", "%data%/inbox/%title%.txt", "--row", "%title%"),
        ],
        downloaded,
        record={"title": "Lease Oslo"},
        replays=[{"title": "Price list Zürich"}, {"title": "Insurance King's Lynn"}],
        refused=[{"title": "Lease Atlantis"}],
    ),
]
