"""Jaxe 3.5 (Swing): an XML editor, here with XHTML pages, a window for replacing text, and Java's file chooser."""

import re
from xml.etree import ElementTree

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

PAGE = """<?xml version="1.0" encoding="UTF-8"?>
<html xmlns="http://www.w3.org/1999/xhtml">
<head><title>{}</title></head>
<body>{}</body>
</html>
"""
NOTICE = ("Parcels go to room 12.", "Keys are in Room 12.", "The canteen opens at noon.", "Canteen cards cost nothing.")
ORIGINALS = {"leave.xhtml": "Ask two weeks ahead.", "congés.xhtml": "Prévenir en février."}


def install(home):
    debian("jaxe", "default-jre", "libatk-wrapper-java-jni")


def serve(copy):
    write(PAGES.path(copy), PAGE.format("Notice", "".join(f"<p>{line}</p>" for line in NOTICE)))
    for name, line in ORIGINALS.items():
        write(copy.data / name, PAGE.format("Rules", f"<p>{line}</p>"))
    PAGES.hand_out(copy, JOBS)


def texts(file):
    return [text.strip() for text in ElementTree.parse(file).getroot().itertext() if text.strip()]


def replaced(values):
    for line in NOTICE:
        edited = re.sub(values["old"], values["new"], line, flags=re.IGNORECASE)
        if edited != line:
            yield from (line, edited)


def has_preferences(copy, values, _):
    entries = ElementTree.parse(copy.data / ".java/.userPrefs/jaxe/prefs.xml").iter("entry")
    stored = {entry.get("key"): entry.get("value") for entry in entries}
    is_ticked = (stored["indenter"], stored["iconeValide"]) == ("true", "false")
    return is_ticked and f".{values['processor'].lower()}." in stored["classeXSLT"]


PAGES = Documents("JDK_JAVA_OPTIONS=-Duser.home=%data% jaxe {}", ".xhtml", texts)
SAVE = ("click", 'role=button[name="Save"]')
JOBS = [
    PAGES.editing(
        "replace-text",
        [
            ("menu", "Edit > Find"),
            ("fill", "label=Find", "%old%"),
            ("fill", "label=Replace with", "%new%"),
            ("check", "label=Ignore case"),
            ("click", 'role=button[name="Replace all"]'),
            ("windows", "%data%/replace-text.xhtml"),
            ("menu", "File > Save"),
        ],
        replaced,
        record={"old": "room 12", "new": "the lodge"},
        replays=[{"old": "canteen", "new": "café"}],
    ),
    PAGES.reading(
        "open-and-copy",
        [
            ("menu", "File > Open"),
            ("fill", "label=File Name", "%data%/%original%"),
            ("click", 'role=button[name="Open"]'),
            ("menu", "File > Save as"),
            ("fill", "label=File Name", "%file%"),
            SAVE,
        ],
        lambda copy, values, _: texts(named_file(copy, values)) == ["Rules", ORIGINALS[values["original"]]],
        record={"original": "leave.xhtml", "file": "%data%/for-the-intranet.xhtml"},
        replays=[{"original": "congés.xhtml", "file": "%data%/règlement.xhtml"}],
        refused=[{"original": "leave.xhtml", "file": "%data%/absent/copy.xhtml"}],
    ),
    PAGES.reading(
        "preferences",
        [
            ("menu", "File > Preferences"),
            ("check", "label=Indent when saving"),
            ("uncheck", "label=Validation icon"),
            ("select", "label=XSLT processor", "%processor%"),
            SAVE,
        ],
        has_preferences,
        record={"processor": "XSLTC"},
        replays=[{"processor": "Saxon"}],
        refused=[{"processor": "Sablotron"}],
    ),
]
