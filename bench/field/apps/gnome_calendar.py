"""GNOME Calendar 43 (GTK 4): a month of events, with popovers and an editor, whose records a service keeps."""

import re

from bench.field.documents import AT_HOME, write
from bench.field.job import Job, debian

EVENTS = {"Audit": 6, "Board meeting": 10, "Büroumzug": 15, "Fire drill": 21}  # each has its day in May 2024
CALENDAR = "share/evolution/calendar/system/calendar.ics"
SETTINGS = """[org/gnome/calendar]
active-view='month'
weather-settings=(false, false, '', @mv nothing)
window-maximized=false
window-size=(1100, 700)
"""
# The services are started here, and not by the session bus, so that they keep the calendars in the copy's folder.
LAUNCHER = """/usr/libexec/evolution-source-registry &
gdbus wait --session org.gnome.evolution.dataserver.Sources5
/usr/libexec/evolution-calendar-factory &
gdbus wait --session org.gnome.evolution.dataserver.Calendar8
exec "$@"
"""


def install(home):
    debian("gnome-calendar", "libglib2.0-bin")


def serve(copy):
    write(copy.data / "config/glib-2.0/settings/keyfile", SETTINGS)
    write(copy.data / "launch.sh", LAUNCHER)
    events = "".join(
        f"BEGIN:VEVENT\nUID:event-{day}\nSUMMARY:{title}\n"
        f"DTSTART;VALUE=DATE:202405{day:02}\nDTEND;VALUE=DATE:202405{day + 1:02}\nEND:VEVENT\n"
        for title, day in EVENTS.items()
    )
    write(copy.data / CALENDAR, f"BEGIN:VCALENDAR\nVERSION:2.0\n{events}END:VCALENDAR\n")


def stored(copy, title):
    """Gives the first day, the place and the rule for repeating of each event that has this title."""
    found = []
    for event in (copy.data / CALENDAR).read_text(encoding="utf-8").replace("\n ", "").split("BEGIN:VEVENT")[1:]:
        fields = dict(re.findall(r"^([A-Z]+)[^:\n]*:(.*)", event, re.MULTILINE))
        if fields["SUMMARY"] == title:
            found.append((fields["DTSTART"], fields.get("LOCATION", ""), fields.get("RRULE", "")))
    return found


def has_moved(copy, values, _):
    there = [title for title in EVENTS for _, place, _ in stored(copy, title) if place == values["place"]]
    return there == [values["title"]]


def has_event(copy, values, _):
    return stored(copy, values["title"]) == [("20240501", values["place"], f"FREQ={values['repeat'].upper()}")]


def has_calendar(copy, values, _):
    sources = (copy.data / "config/evolution/sources").glob("*.source")
    texts = [source.read_text(encoding="utf-8") for source in sources]
    return sum(f"DisplayName={values['name']}\n" in text and "[Calendar]" in text for text in texts) == 1


START = f"{AT_HOME} GSK_RENDERER=cairo sh %data%/launch.sh gnome-calendar --date 05/01/2024"
LOADED = ("wait", "text=Audit")
PLACE = ("fill", "label=Location", "%place%")
DONE = ("click", 'role=button[name="Done"]')
JOBS = [
    Job(
        "set-location",
        START,
        [("click", "text=%title%"), ("click", 'role=button[name="Edit…"]'), PLACE, DONE],
        has_moved,
        record={"title": "Board meeting", "place": "Room 12"},
        replays=[{"title": "Büroumzug", "place": "Südflügel"}, {"title": "Fire drill", "place": "Car park"}],
        refused=[{"title": "Summer party", "place": "Roof"}],
        desktop=True,
    ),
    Job(
        "new-event",
        START,
        [
            LOADED,
            ("click", 'role=button[name="Add a new event"]'),
            ("fill", "label=Title", "%title%"),
            PLACE,
            ("select", "label=Repeat", "%repeat%"),
            DONE,
        ],
        has_event,
        record={"title": "Payroll", "place": "Accounts", "repeat": "Monthly"},
        replays=[
            {"title": "Jubiläum", "place": "Kantine", "repeat": "Yearly"},
            {"title": "例会", "place": "Room 4", "repeat": "Weekly"},
        ],
        refused=[{"title": "Patrol", "place": "Yard", "repeat": "Hourly"}],
        desktop=True,
    ),
    Job(
        "new-calendar",
        START,
        [
            LOADED,
            ("click", 'role=button[name="Calendars"]'),
            ("click", "text=Manage Calendars…"),
            ("click", "text=Add Calendar…"),
            ("fill", "label=Calendar Name", "%name%"),
            ("click", 'role=button[name="Add"]'),
        ],
        has_calendar,
        record={"name": "Deliveries"},
        replays=[{"name": "Urlaub im Büro"}, {"name": "值班"}],
        desktop=True,
    ),
]
