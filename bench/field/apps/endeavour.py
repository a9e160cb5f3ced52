"""Endeavour 43 (GTK 4): lists of tasks whose rows open into editors, and whose records a service keeps."""

import re

from bench.field.apps.gnome_calendar import LAUNCHER
from bench.field.documents import AT_HOME, write
from bench.field.job import Job, debian

TASKS = ("Book the hotel", "Büro streichen", "Order toner", "Renew the lease", "Send the minutes")
FINISHED = ("Order toner", "Büro streichen", "Renew the lease")
STORE = "share/evolution/tasks/system/tasks.ics"


def install(home):
    debian("endeavour", "libglib2.0-bin")


def serve(copy):
    write(copy.data / "launch.sh", LAUNCHER)
    todos = "".join(f"BEGIN:VTODO\nUID:task-{n}\nSUMMARY:{title}\nEND:VTODO\n" for n, title in enumerate(TASKS))
    write(copy.data / STORE, f"BEGIN:VCALENDAR\nVERSION:2.0\n{todos}END:VCALENDAR\n")


def tasks(copy):
    """Gives the title of each task, and whether it is completed."""
    todos = (copy.data / STORE).read_text(encoding="utf-8").split("BEGIN:VTODO")[1:]
    return [(re.search(r"^SUMMARY:(.*)", todo, re.MULTILINE)[1], "STATUS:COMPLETED" in todo) for todo in todos]


def has_completed(copy, values, _):
    completed = {title for title, is_completed in tasks(copy) if is_completed}
    return values["title"] in completed and completed <= set(FINISHED)


def has_task(copy, values, _):
    return tasks(copy).count((values["title"], False)) == 1


def has_list(copy, values, _):
    lists = [file.read_text(encoding="utf-8") for file in copy.data.glob("config/evolution/sources/*.source")]
    return sum("[Task List]" in text and f"DisplayName={values['name']}" in text.splitlines() for text in lists) == 1


START = f"{AT_HOME} GSK_RENDERER=cairo sh %data%/launch.sh endeavour"
INBOX = ("click", "text=Inbox")
JOBS = [
    Job(
        "complete-task",
        START,
        [INBOX, ("check", "label=%title%")],
        has_completed,
        record={"title": FINISHED[0]},
        replays=[{"title": title} for title in FINISHED[1:]],
        refused=[{"title": "Feed the cat"}],
        desktop=True,
    ),
    Job(
        "add-task",
        START,
        [INBOX, ("fill", "label=New task…", "%title%"), ("press", "Enter")],
        has_task,
        record={"title": "Call the auditor"},
        replays=[{"title": "Schlüssel abholen"}, {"title": "File the receipts"}],
        desktop=True,
    ),
    Job(
        "new-list",
        START,
        [
            ("click", 'role=button[name="New List"]'),
            ("fill", "label=List Name", "%name%"),
            ("click", 'role=button[name="Create List"]'),
        ],
        has_list,
        record={"name": "Trade fair"},
        replays=[{"name": "Einkäufe"}, {"name": "Year end"}],
        desktop=True,
    ),
]
