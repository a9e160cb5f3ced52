"""JXplorer 3.3 (Swing): a browser for LDAP directories, with a tree beside a table. Here it is offline."""

from bench.field.documents import AT_HOME, named_file, write
from bench.field.job import Job, debian

STAFF = {
    "Amara Okafor": ("amara@example.org", "020 7946 0101"),
    "Dennis Pratt": ("dennis@example.org", "020 7946 0102"),
    "Lucy Tran": ("lucy@example.org", "020 7946 0103"),
    "Tom Weller": ("weller@example.org", "020 7946 0104"),
}


def install(home):
    debian("jxplorer", "default-jre", "libatk-wrapper-java-jni")


def serve(copy):
    people = "".join(
        f"\ndn: cn={name},o=Office\nobjectClass: inetOrgPerson\ncn: {name}\nsn: {name.split()[1]}\n"
        f"mail: {mail}\ntelephoneNumber: {phone}\n"
        for name, (mail, phone) in STAFF.items()
    )
    write(copy.data / "staff.ldif", f"version: 1\ndn: o=Office\nobjectClass: organization\no: Office\n{people}")


def entries(file):
    """Gives the mail address and the phone number of each person in an LDIF file, by distinguished name."""
    blocks = file.read_text(encoding="utf-8").split("\n\n")
    records = [dict(line.partition(": ")[::2] for line in block.splitlines()) for block in blocks]
    return {record["dn"]: (record["mail"], record["telephoneNumber"]) for record in records if "mail" in record}


def has_read(_, values, outputs):
    return (outputs["mail"], outputs["phone"]) == STAFF[values["name"]]


def has_phone(copy, values, _):
    staff = STAFF | {values["name"]: (STAFF[values["name"]][0], values["phone"])}
    return entries(named_file(copy, values)) == {f"cn={name},o=Office": details for name, details in staff.items()}


def has_moved(copy, values, _):
    wanted = {f"cn={values['name']},o={values['branch']}": STAFF[values["name"]]}
    return entries(named_file(copy, values)) == wanted


START = f"{AT_HOME} JDK_JAVA_OPTIONS=-Duser.home=%data% jxplorer"
CHOOSE = [
    ("menu", "LDIF > View Offline"),
    ("fill", "label=File Name", "%data%/staff.ldif"),
    ("click", 'role=button[name="Open"]'),
    ("click", "text=%name%"),
]
TABLE = ("click", 'role=tab[name="Table Editor"]')
SAVE = [
    ("click", 'role=button[name="OK"]'),
    ("fill", "label=File Name", "%file%"),
    ("click", 'role=button[name="Save"]'),
]
JOBS = [
    Job(
        "read-entry",
        START,
        [
            *CHOOSE,
            TABLE,
            ("get", "text", 'role=cell[name="value"]', "--row", "mail", "--into", "mail"),
            ("get", "text", 'role=cell[name="value"]', "--row", "telephoneNumber", "--into", "phone"),
        ],
        has_read,
        record={"name": "Dennis Pratt"},
        replays=[{"name": "Tom Weller"}, {"name": "Amara Okafor"}],
        refused=[{"name": "Harold Finch"}],
        desktop=True,
    ),
    Job(
        "change-phone",
        START,
        [
            *CHOOSE,
            TABLE,
            ("fill", "label=value", "%phone%", "--row", "telephoneNumber"),
            ("click", 'role=button[name="Submit"]'),
            ("menu", "LDIF > Export Full Tree"),
            *SAVE,
        ],
        has_phone,
        record={"name": "Lucy Tran", "phone": "020 7946 0201", "file": "%data%/monday.ldif"},
        replays=[
            {"name": "Dennis Pratt", "phone": "020 7946 0202", "file": "%data%/geändert.ldif"},
            {"name": "Tom Weller", "phone": "+44 20 7946 0203", "file": "%data%/friday.ldif"},
        ],
        refused=[{"name": "Harold Finch", "phone": "020 7946 0204", "file": "%data%/sunday.ldif"}],
        desktop=True,
    ),
    Job(
        "export-entry",
        START,
        [*CHOOSE, ("menu", "LDIF > Export Subtree"), ("fill", "label=New root DN", "cn=%name%,o=%branch%"), *SAVE],
        has_moved,
        record={"name": "Amara Okafor", "branch": "Depot", "file": "%data%/transfer.ldif"},
        replays=[
            {"name": "Lucy Tran", "branch": "Showroom", "file": "%data%/Verkäuferin.ldif"},
            {"name": "Tom Weller", "branch": "Workshop", "file": "%data%/调动.ldif"},
        ],
        refused=[{"name": "Harold Finch", "branch": "Depot", "file": "%data%/nobody.ldif"}],
        desktop=True,
    ),
]
