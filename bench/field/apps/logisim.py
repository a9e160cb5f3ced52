"""Logisim 2.7 (Swing): an editor for logic circuits, with a tree of parts, statistics, and a window of options."""

from xml.etree import ElementTree

from bench.field.documents import Documents, write
from bench.field.job import debian

PROJECT = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<project source="2.7.1" version="1.0">
<lib desc="#Wiring" name="0"/><lib desc="#Gates" name="1"/><lib desc="#Base" name="2"/>
<main name="main"/>
<options><a name="gateUndefined" val="ignore"/><a name="simlimit" val="1000"/><a name="simrand" val="0"/></options>
<mappings/>
<toolbar><tool lib="2" name="Poke Tool"/><tool lib="2" name="Edit Tool"/></toolbar>
<circuit name="main">{}</circuit>
</project>
"""
GATES = {"AND Gate": 3, "OR Gate": 2, "NOT Gate": 5}


def install(home):
    debian("logisim", "default-jre", "libatk-wrapper-java-jni")


def serve(copy):
    gates = (
        f'<comp lib="1" loc="({100 + 80 * across},{60 + 80 * down})" name="{name}"/>'
        for down, (name, count) in enumerate(GATES.items())
        for across in range(count)
    )
    write(PROJECTS.path(copy), PROJECT.format("".join(gates)))
    PROJECTS.hand_out(copy, JOBS)


def contents(file):
    for circuit in ElementTree.parse(file).iter("circuit"):
        name = circuit.get("name")
        yield name
        yield from ((name, part.get("name"), part.get("loc")) for part in circuit.iter("comp"))


def has_options(copy, values, _):
    options = ElementTree.parse(PROJECTS.path(copy, "project-options")).iterfind("options/a")
    stored = {option.get("name"): option.get("val") for option in options}
    wanted = (values["iterations"], values["undefined"].split()[0].lower())
    return (stored["simlimit"], stored["gateUndefined"]) == wanted and stored["simrand"] != "0"


def counted(_, values, outputs):
    return (str(outputs["count"]), outputs["library"]) == (str(GATES[values["part"]]), "Gates")


PROJECTS = Documents("java -Duser.home=%data% -jar /usr/bin/logisim -nosplash {}", ".circ", contents)
SAVE = ("menu", "File > Save")
JOBS = [
    PROJECTS.editing(
        "add-circuit",
        [
            ("menu", "Project > Add Circuit"),
            ("fill", "label=Circuit Name", "%name%"),
            ("click", 'role=button[name="OK"]'),
            SAVE,
        ],
        lambda values: [values["name"]],
        record={"name": "Door alarm"},
        replays=[{"name": "Zähler"}, {"name": "加法器"}],
        refused=[{"name": "main"}],
    ),
    PROJECTS.reading(
        "project-options",
        [
            ("menu", "Project > Options"),
            ("select", "label=Iterations until oscillation", "%iterations%"),
            ("select", "label=Gate output when undefined", "%undefined%"),
            ("check", "label=Add noise to component delays"),
            ("click", 'role=button[name="Close Window"]'),
            SAVE,
        ],
        has_options,
        record={"iterations": "5000", "undefined": "Error for undefined inputs"},
        replays=[
            {"iterations": "500", "undefined": "Ignore undefined inputs"},
            {"iterations": "2000", "undefined": "Error for undefined inputs"},
        ],
        refused=[{"iterations": "750", "undefined": "Ignore undefined inputs"}],
    ),
    PROJECTS.reading(
        "count-parts",
        [
            ("menu", "Project > Get Circuit Statistics"),
            ("get", "text", 'role=cell[name="Simple"]', "--row", "%part%", "--into", "count"),
            ("get", "text", 'role=cell[name="Library"]', "--row", "%part%", "--into", "library"),
            ("click", 'role=button[name="Close"]'),
        ],
        counted,
        record={"part": "AND Gate"},
        replays=[{"part": "OR Gate"}, {"part": "NOT Gate"}],
        refused=[{"part": "XOR Gate"}],
    ),
]
