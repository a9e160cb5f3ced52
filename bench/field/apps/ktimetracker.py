"""KTimeTracker 5 (Qt 5, KDE): a tree of tasks with the time spent on each, kept in an iCalendar file."""

import re

from bench.field.documents import Documents, write
from bench.field.job import debian

MINUTES = {"Bookkeeping": 95, "Büroumzug": 240, "Payroll": 50, "Payroll audit": 125, "Stocktaking": 30}
WINDOW = "[MainWindow]\n1600x1000 screen: Height=400\n1600x1000 screen: Width=900\n"


def install(home):
    debian("ktimetracker")


def serve(copy):
    write(copy.data / "config/ktimetrackerrc", WINDOW)
    todos = "".join(
        f"BEGIN:VTODO\nUID:task-{minutes}\nSUMMARY:{name}\nX-KDE-ktimetracker-totalTaskTime:{minutes}\nEND:VTODO\n"
        for name, minutes in MINUTES.items()
    )
    write(TIMESHEETS.path(copy), f"BEGIN:VCALENDAR\nPRODID:-//Office//EN\nVERSION:2.0\n{todos}END:VCALENDAR\n")
    TIMESHEETS.hand_out(copy, JOBS)


def tasks(file):
    """Gives the name, the description and the minutes of each task."""
    for todo in re.findall(r"BEGIN:VTODO\n(.*?)END:VTODO", file.read_text(encoding="utf-8"), re.DOTALL):
        fields = dict(line.partition(":")[::2] for line in todo.splitlines())
        yield fields["SUMMARY"], fields.get("DESCRIPTION", ""), int(fields["X-KDE-ktimetracker-totalTaskTime"])


def has_read(_, values, outputs):
    hours, minutes = divmod(MINUTES[values["name"]], 60)
    return outputs["spent"] == f"{hours}:{minutes:02}"


TIMESHEETS = Documents("ktimetracker {}", ".ics", tasks)
SAVE = ("menu", "File > Save")
JOBS = [
    TIMESHEETS.editing(
        "add-task",
        [
            ("menu", "Task > New Task"),
            ("fill", "label=Task Name", "%name%"),
            ("fill", "label=Task Description", "%notes%"),
            ("click", 'role=button[name="OK"]'),
            SAVE,
        ],
        lambda values: [(values["name"], values["notes"], 0)],
        record={"name": "Tax return", "notes": "Due in May"},
        replays=[{"name": "Jahresabschluß", "notes": "Mit Frau Köhler"}, {"name": "Hiring", "notes": "Two clerks"}],
    ),
    TIMESHEETS.editing(
        "delete-task",
        [("click", "text=%name%"), ("menu", "Task > Delete"), ("click", 'role=button[name="Delete"]'), SAVE],
        lambda values: [(values["name"], "", MINUTES[values["name"]])],
        record={"name": "Stocktaking"},
        replays=[{"name": "Payroll"}, {"name": "Büroumzug"}],
        refused=[{"name": "Gardening"}],
    ),
    TIMESHEETS.reading(
        "read-time",
        [("get", "text", 'role=cell[name="Total Time"]', "--row", "%name%", "--into", "spent")],
        has_read,
        record={"name": "Bookkeeping"},
        replays=[{"name": "Payroll"}, {"name": "Büroumzug"}],
        refused=[{"name": "Gardening"}],
    ),
]
