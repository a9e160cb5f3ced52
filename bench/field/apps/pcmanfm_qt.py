"""PCManFM-Qt 1.2 (Qt 5): a file manager that shows icons, with preferences on pages that a list chooses from."""

from configparser import ConfigParser

from bench.field.documents import AT_HOME, Documents, write
from bench.field.job import Job, debian

FILES = ("agenda.txt", "budget.csv", "Kündigung.txt", "lease.txt", "报价单.txt")
FOLDERS = ("Archive", "Archive/Old leases", "Entwürfe", "Outbox")
VIEWS = {"Compact View": "compact", "Detailed List View": "detailed", "Thumbnail View": "thumbnail"}


def install(home):
    debian("pcmanfm-qt")


def serve(copy):
    seed = TRAYS.path(copy)
    for name in FILES:
        write(seed / name, name)
    for name in FOLDERS:
        (seed / name).mkdir()
    TRAYS.hand_out(copy, JOBS)


def contents(folder):
    """Gives each path with its text, which is None for a folder."""
    for path in folder.rglob("*"):
        yield str(path.relative_to(folder)), path.read_text(encoding="utf-8") if path.is_file() else None


def moved(values):
    return [(values["name"], values["name"]), (f"{values['folder']}/{values['name']}", values["name"])]


def has_preferences(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read_string((copy.data / "config/pcmanfm-qt/default/settings.conf").read_text(encoding="utf-8"))
    wanted = {
        ("FolderView", "Mode"): VIEWS[values["view"]],
        ("Behavior", "ConfirmTrash"): "true",
        ("Behavior", "ConfirmDelete"): "true",
        ("Behavior", "RecentFilesNumber"): values["recent"],
        ("FolderView", "BigIconSize"): values["size"].split()[0],
    }
    return all(stored[section][key] == value for (section, key), value in wanted.items())


TRAYS = Documents("pcmanfm-qt {}", "", contents)
OK = ("click", 'role=button[name="OK"]')
JOBS = [
    TRAYS.editing(
        "new-folder",
        [
            ("dblclick", "text=%parent%"),
            ("menu", "File > Create New > Folder"),
            ("fill", "label=Please enter a new folder name", "%name%"),
            OK,
        ],
        lambda values: [(f"{values['parent']}/{values['name']}", None)],
        record={"parent": "Archive", "name": "Tax year 2026"},
        replays=[{"parent": "Entwürfe", "name": "Verträge"}, {"parent": "Outbox", "name": "客户资料"}],
        refused=[{"parent": "Archive", "name": "Old leases"}],
    ),
    TRAYS.editing(
        "move-file",
        [("click", "text=%name%"), ("menu", "Edit > Cut"), ("dblclick", "text=%folder%"), ("menu", "Edit > Paste")],
        moved,
        record={"name": "lease.txt", "folder": "Archive"},
        replays=[{"name": "Kündigung.txt", "folder": "Entwürfe"}, {"name": "报价单.txt", "folder": "Outbox"}],
        refused=[{"name": "receipt.txt", "folder": "Outbox"}],
    ),
    Job(
        "preferences",
        f"{AT_HOME} pcmanfm-qt %data%/preferences",
        [
            ("menu", "Edit > Preferences"),
            ("select", "label=Default view mode", "%view%"),
            ("check", 'label=Confirm before moving files into "trash can"'),
            ("fill", "label=Number of recent files", "%recent%"),
            ("click", "text=Display"),
            ("select", "label=Size of big icons", "%size%"),
            OK,
        ],
        has_preferences,
        record={"view": "Compact View", "recent": "10", "size": "64 x 64"},
        replays=[
            {"view": "Detailed List View", "recent": "25", "size": "32 x 32"},
            {"view": "Thumbnail View", "recent": "5", "size": "96 x 96"},
        ],
        desktop=True,
    ),
]
