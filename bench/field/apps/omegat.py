"""OmegaT 3.6 (Swing): a translator's workbench with docked panes, a glossary and many small dialogs."""

from xml.etree import ElementTree

from bench.field.documents import Documents, write
from bench.field.job import debian

PROJECT = """<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<omegat><project version="1.0">
<source_dir>__DEFAULT__</source_dir><target_dir>__DEFAULT__</target_dir><tm_dir>__DEFAULT__</tm_dir>
<glossary_dir>__DEFAULT__</glossary_dir><glossary_file>__DEFAULT__</glossary_file>
<dictionary_dir>__DEFAULT__</dictionary_dir>
<source_lang>EN-GB</source_lang><target_lang>FR-FR</target_lang><sentence_seg>true</sentence_seg>
<support_default_translations>true</support_default_translations><remove_tags>false</remove_tags>
</project></omegat>
"""
SOURCES = {
    "letter.utf8": "Thank you for your order.\n\nThe invoice is enclosed.\n",
    "menü.utf8": "Soup of the day\n\nFish pie\n\nApple tart\n\nCheese\n\nCoffee\n",
    "notice.utf8": "The lift is out of order.\n\nPlease use the stairs.\n\nWe are sorry.\n",
}
SETTINGS = """<?xml version="1.0" encoding="UTF-8" ?>
<omegat>
<preference version="1.0">
<project_files_show_on_load>false</project_files_show_on_load>
</preference>
</omegat>
"""


def install(home):
    debian("omegat", "default-jre", "libatk-wrapper-java-jni")


def serve(copy):
    write(copy.data / "settings/omegat.prefs", SETTINGS)
    seed = PROJECTS.path(copy)
    write(seed / "omegat.project", PROJECT)
    # Without the byte order mark, OmegaT takes the glossary for ASCII and writes question marks into it.
    write(seed / "glossary/glossary.txt", "\ufefforder\tcommande\tNot an instruction\n")
    for name, text in SOURCES.items():
        write(seed / "source" / name, text)
    for folder in ("target", "tm", "dictionary", "omegat"):
        (seed / folder).mkdir()
    PROJECTS.hand_out(copy, JOBS)


def terms(project):
    lines = (project / "glossary/glossary.txt").read_text(encoding="utf-8-sig").splitlines()
    return [tuple(line.split("\t")) for line in lines if line]


def has_options(copy, values, _):
    stored = {item.tag: item.text for item in ElementTree.parse(copy.data / "settings/omegat.prefs").iter()}
    wanted = {
        "wf_noSourceText": "true",
        "wf_insertBestMatch": "true",
        "wf_minimalSimilarity": values["similarity"],
        "wf_explanatoryText": values["prefix"],
    }
    return all(stored.get(key) == value for key, value in wanted.items())


def counted(_, values, outputs):
    segments = SOURCES[values["name"]].split("\n\n")
    return (str(outputs["segments"]), outputs["encoding"]) == (str(len(segments)), "UTF-8")


PROJECTS = Documents("omegat --config-dir=%data%/settings {}", "", terms)
LOADED = ("wait", "--text", "Editor - letter.utf8")
OK = ("click", 'role=button[name="OK"]')
JOBS = [
    PROJECTS.editing(
        "glossary-entry",
        [
            LOADED,
            ("menu", "Edit > Create Glossary Entry"),
            ("fill", "label=Source term", "%source%"),
            ("fill", "label=Target term", "%target%"),
            ("fill", "label=Comment", "%comment%"),
            OK,
        ],
        lambda values: [(values["source"], values["target"], values["comment"])],
        record={"source": "receipt", "target": "quittance", "comment": "For rent only"},
        replays=[
            {"source": "due date", "target": "échéance", "comment": "Validé par la comptabilité"},
            {"source": "warehouse", "target": "entrepôt", "comment": "仓库"},
        ],
    ),
    PROJECTS.reading(
        "count-segments",
        [
            LOADED,
            ("menu", "Project > Project Files"),
            ("get", "text", 'role=cell[name="Segments"]', "--row", "%name%", "--into", "segments"),
            ("get", "text", 'role=cell[name="Encoding"]', "--row", "%name%", "--into", "encoding"),
            ("click", 'role=button[name="Close"]'),
        ],
        counted,
        record={"name": "notice.utf8"},
        replays=[{"name": "menü.utf8"}, {"name": "letter.utf8"}],
        refused=[{"name": "contract.utf8"}],
    ),
    PROJECTS.reading(
        "editor-options",
        [
            LOADED,
            ("menu", "Options > Editor"),
            ("check", "label=Leave the segment empty"),
            ("check", "label=Insert the best fuzzy match"),
            ("fill", "label=Minimal similarity", "%similarity%"),
            ("fill", "label=Prefix", "%prefix%"),
            OK,
            ("menu", "Project > Quit"),
        ],
        has_options,
        record={"similarity": "75", "prefix": "CHECK"},
        replays=[{"similarity": "90", "prefix": "à revoir"}, {"similarity": "60", "prefix": "待审"}],
    ),
]
