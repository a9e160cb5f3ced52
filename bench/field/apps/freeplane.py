"""Freeplane 1.7 (Swing): a mind map whose nodes are drawn on a canvas, with deep menus and many dialogs."""

from xml.etree import ElementTree

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

PLAN = """<map version="freeplane 1.7.0">
<node TEXT="Office move" ID="ID_1">
<node TEXT="Book the van" POSITION="right" ID="ID_2"/>
<node TEXT="Label the crates" POSITION="right" ID="ID_3"/>
<node TEXT="Return the crates" POSITION="right" ID="ID_4"/>
<node TEXT="Ask Søren for keys" POSITION="left" ID="ID_5"/>
<node TEXT="Tell the bank" POSITION="left" ID="ID_6"/>
</node>
</map>
"""
SETTINGS = """check_updates_automatically=false
single_instance=false
time_for_automatic_save=100000000
load_last_map=false
load_last_maps=false
always_load_last_maps=false
appwindow_x=0
appwindow_y=0
appwindow_width=1200
appwindow_height=800
"""


def install(home):
    debian("freeplane", "default-jre", "libatk-wrapper-java-jni")


def serve(copy):
    write(copy.data / "config/freeplane/1.7.x/auto.properties", SETTINGS)
    write(MAPS.path(copy), PLAN)
    MAPS.hand_out(copy, JOBS)


def nodes(file):
    return [(node.get("TEXT"), node.get("LINK")) for node in ElementTree.parse(file).iter("node")]


def replaced(values):
    texts = [node.get("TEXT") for node in ElementTree.fromstring(PLAN).iter("node")]
    old, new = values["old"], values["new"]
    return [(each, None) for text in texts if old in text for each in (text, text.replace(old, new))]


MAPS = Documents("freeplane {}", ".mm", nodes)
SAVE = ("menu", "File > Save map")
JOBS = [
    MAPS.editing(
        "link-node",
        [
            ("click", "text=%node%"),
            ("menu", "Edit > Link > Add or modify hyperlink (type)"),
            ("fill", "label=Edit Hyperlink Manually", "%link%"),
            ("click", 'role=button[name="OK"]'),
            SAVE,
        ],
        lambda values: [(values["node"], None), (values["node"], values["link"])],
        record={"node": "Book the van", "link": "https://example.org/vans"},
        replays=[
            {"node": "Ask Søren for keys", "link": "mailto:keys@example.org"},
            {"node": "Return the crates", "link": "https://example.org/returns"},
        ],
        refused=[{"node": "Order the cake", "link": "https://example.org/cakes"}],
    ),
    MAPS.editing(
        "replace-all",
        [
            ("menu", "Edit > Find > Find and replace"),
            ("fill", "label=Find", "%old%"),
            ("fill", "label=Replace", "%new%"),
            ("click", 'role=button[name="Replace all"]'),
            ("click", 'role=button[name="Close"]'),
            SAVE,
        ],
        replaced,
        record={"old": "bank", "new": "insurer"},
        replays=[{"old": "crates", "new": "Kästen"}, {"old": "Søren", "new": "Agnès"}],
    ),
    MAPS.reading(
        "save-as",
        [
            ("menu", "File > Save map as"),
            ("fill", "label=File Name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        lambda copy, values, _: nodes(named_file(copy, values)) == nodes(MAPS.path(copy)),
        record={"file": "%data%/second-floor.mm"},
        replays=[{"file": "%data%/déménagement.mm"}, {"file": "%data%/搬迁.mm"}],
        refused=[{"file": "%data%/lost/plan.mm"}],
    ),
]
