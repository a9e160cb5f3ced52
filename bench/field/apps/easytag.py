"""EasyTAG 2.4 (GTK 3): an editor for the tags of sound files, with a list of files beside a form."""

import struct
from configparser import ConfigParser

from bench.field.documents import Documents, write
from bench.field.job import debian

RECORDINGS = {
    "board.mp3": {"TIT2": "Board meeting", "TPE1": "Ann Lee", "TALB": "Minutes"},
    "interview.mp3": {"TIT2": "Interview", "TPE1": "Björn Ek", "TALB": "Hiring"},
    "training.mp3": {"TIT2": "Fire drill", "TPE1": "Carla Ruiz", "TALB": "Safety"},
    "welcome.mp3": {"TIT2": "Welcome talk", "TPE1": "Dev Rao", "TALB": "Induction"},
}
SILENCE = (b"\xff\xfb\x90\x00" + bytes(413)) * 80
ENCODINGS = ("latin-1", "utf-16", "utf-16-be", "utf-8")
KEYFILE = "config/glib-2.0/settings/keyfile"
# These match the seeded tags. Otherwise EasyTAG converts every file as it loads it, and calls it unsaved.
SETTINGS = """[org/gnome/easytag]
id3v2-crc32=false
id3v2-version-4=true
id3v2-convert-old=false
"""


def install(home):
    debian("easytag")


def serve(copy):
    write(copy.data / KEYFILE, SETTINGS)
    FOLDERS.path(copy).mkdir()
    for name, tags in RECORDINGS.items():
        texts = {key: b"\3" + text.encode() for key, text in tags.items()}
        frames = b"".join(struct.pack(">4sIH", key.encode(), len(text), 0) + text for key, text in texts.items())
        (FOLDERS.path(copy) / name).write_bytes(b"ID3\4\0\0" + struct.pack(">I", len(frames)) + frames + SILENCE)
    FOLDERS.hand_out(copy, JOBS)


def tags(folder):
    """Lists the ID3v2 texts of each file. All are under 128 bytes, where a size needs no decoding."""
    for file in folder.iterdir():
        rest = file.read_bytes()[10:]
        while rest[:4].isalnum():
            key, size, _ = struct.unpack_from(">4sIH", rest)
            yield file.name, key.decode(), rest[11 : 10 + size].decode(ENCODINGS[rest[10]]).rstrip("\0")
            rest = rest[10 + size :]


def retagged(values):
    name = values["recording"]
    yield name, "TIT2", RECORDINGS[name]["TIT2"]
    yield from ((name, key, values[field]) for key, field in (("TIT2", "title"), ("TDRC", "year"), ("TCOM", "author")))


def has_read(_, values, outputs):
    seeded = RECORDINGS[values["recording"]]
    return [outputs[name] for name in ("title", "artist", "album")] == list(seeded.values())


def has_preferences(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read_string((copy.data / KEYFILE).read_text(encoding="utf-8"))
    wanted = {"browse-show-hidden": "true", "tag-number-length": values["digits"]}
    return all(stored["org/gnome/easytag"][key].removeprefix("uint32 ") == value for key, value in wanted.items())


FOLDERS = Documents("easytag {}", "", tags)
CHOOSE = ("click", "text=%recording%")
JOBS = [
    FOLDERS.editing(
        "edit-tags",
        [
            CHOOSE,
            ("fill", "label=Title", "%title%"),
            ("fill", "label=Year", "%year%"),
            ("fill", "label=Composer", "%author%"),
            ("menu", "File > Save Files"),
        ],
        retagged,
        record={"recording": "interview.mp3", "title": "Second round", "year": "2024", "author": "Eva Holm"},
        replays=[
            {"recording": "training.mp3", "title": "Brandschutzübung", "year": "2021", "author": "Jürgen Weiß"},
            {"recording": "welcome.mp3", "title": "欢迎词", "year": "2019", "author": "Li Na"},
        ],
        refused=[{"recording": "absent.mp3", "title": "Nothing", "year": "2020", "author": "Nobody"}],
    ),
    FOLDERS.reading(
        "read-tags",
        [
            CHOOSE,
            ("get", "value", "label=Title", "--into", "title"),
            ("get", "value", "label=Artist", "--into", "artist"),
            ("get", "value", "label=Album", "--into", "album"),
        ],
        has_read,
        record={"recording": "training.mp3"},
        replays=[{"recording": "interview.mp3"}, {"recording": "welcome.mp3"}],
        refused=[{"recording": "absent.mp3"}],
    ),
    FOLDERS.reading(
        "preferences",
        [
            ("menu", "Edit > Preferences"),
            ("click", 'role=tab[name="Interface"]'),
            ("check", "label=Search hidden directories"),
            ("click", 'role=tab[name="Tags"]'),
            ("fill", "label=Pad the number of digits in the track field to", "%digits%"),
            ("click", 'role=button[name="Close"]'),
        ],
        has_preferences,
        record={"digits": "3"},
        replays=[{"digits": "5"}, {"digits": "4"}],
        refused=[{"digits": "40"}],
    ),
]
