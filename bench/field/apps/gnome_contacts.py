"""GNOME Contacts 43 (GTK 4): an address book with a list beside a form, whose records a service of its own keeps."""

import shlex
import subprocess

from bench.field.documents import AT_HOME, write
from bench.field.job import Job, debian
from bench.field.support import column

PEOPLE = {
    "Amara Okafor": "amara@example.org",
    "Dennis Pratt": "dennis@example.org",
    "Inès Moreau": "ines@example.org",
    "Jörg Brandt": "brandt@example.org",
    "Lucy Tran": "lucy@example.org",
    "Tom Weller": "weller@example.org",
}
# The services are started here, and not by the session bus, so that they keep the address book in the copy's folder.
LAUNCHER = """/usr/libexec/evolution-source-registry &
gdbus wait --session org.gnome.evolution.dataserver.Sources5
/usr/libexec/evolution-addressbook-factory &
gdbus wait --session org.gnome.evolution.dataserver.AddressBook10
exec "$@"
"""
SEED = """import dbus, sys
bus, prefix = dbus.SessionBus(), "org.gnome.evolution.dataserver.AddressBook"
factory = bus.get_object(prefix + "10", "/org/gnome/evolution/dataserver/AddressBookFactory")
path, name = factory.OpenAddressBook("system-address-book", dbus_interface=prefix + "Factory")
book = dbus.Interface(bus.get_object(name, path), prefix)
book.Open()
book.CreateContacts(sys.argv[1:], dbus.UInt32(0))
"""
LAUNCH = "sh %data%/launch.sh"


def install(home):
    debian("gnome-contacts", "libglib2.0-bin", "python3-dbus")


def serve(copy):
    write(copy.data / "config/glib-2.0/settings/keyfile", "[org/gnome/Contacts]\ndid-initial-setup=true\n")
    write(copy.data / "launch.sh", LAUNCHER)
    cards = [
        f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nN:{';'.join(reversed(name.split()))};;;\n"
        f"EMAIL;TYPE=WORK:{address}\nEND:VCARD"
        for name, address in PEOPLE.items()
    ]
    words = shlex.split(f"{AT_HOME} dbus-run-session {LAUNCH} /usr/bin/python3 -c")
    command = [word.replace("%data%", str(copy.data)) for word in words]
    subprocess.run([*command, SEED, *cards], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def stored(copy, name):
    """Gives the email addresses and the phone numbers of each card that has this name."""
    found = []
    for card in column(copy.data / "share/evolution/addressbook/system/contacts.db", "select vcard from folder_id"):
        lines = [line.partition(":") for line in card.replace("\r\n ", "").splitlines()]
        if ("FN", ":", name) in lines:
            found.append([[text for key, _, text in lines if key.startswith(kind)] for kind in ("EMAIL", "TEL")])
    return found


def has_contact(copy, values, _):
    email = values.get("email") or PEOPLE[values["name"]]
    return stored(copy, values["name"]) == [[[email], [values["phone"]]]]


START = f"{AT_HOME} {LAUNCH} gnome-contacts"
JOBS = [
    Job(
        "new-contact",
        START,
        [
            ("wait", "text=Amara Okafor"),
            ("click", 'role=button[name="Create new contact"]'),
            ("fill", "label=Add name", "%name%"),
            ("fill", "label=Add email", "%email%"),
            ("fill", "label=Add phone number", "%phone%"),
            ("click", 'role=button[name="Add"]'),
        ],
        has_contact,
        record={"name": "Vera Lindqvist", "email": "vera@example.org", "phone": "020 7946 0101"},
        replays=[
            {"name": "Zoë Marchand", "email": "zoe@example.org", "phone": "020 7946 0102"},
            {"name": "王小明", "email": "wang@example.org", "phone": "020 7946 0103"},
        ],
        desktop=True,
    ),
    Job(
        "add-phone",
        START,
        [
            ("click", "text=%name%"),
            ("click", 'role=button[name="Edit Contact"]'),
            ("fill", "label=Add phone number", "%phone%"),
            ("click", 'role=button[name="Done"]'),
        ],
        has_contact,
        record={"name": "Dennis Pratt", "phone": "020 7946 0201"},
        replays=[{"name": "Inès Moreau", "phone": "020 7946 0202"}, {"name": "Jörg Brandt", "phone": "020 7946 0203"}],
        refused=[{"name": "Harold Finch", "phone": "020 7946 0204"}],
        desktop=True,
    ),
]
