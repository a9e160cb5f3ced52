"""Poedit 3.2 (wxWidgets): an editor of translations, with a list of texts above the fields for one of them."""

import re
from gettext import GNUTranslations

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

TEXTS = {
    "Customer": "Kunde",
    "Delivery note": "",
    "Due date": "Fälligkeit",
    "Invoice": "Rechnung",
    "Invoice number": "",
    "Street": "",
}
HEADER = {
    "Project-Id-Version": "Shop 1",
    "Language-Team": "Sales",
    "Language": "de",
    "MIME-Version": "1.0",
    "Content-Type": "text/plain; charset=UTF-8",
    "Content-Transfer-Encoding": "8bit",
    "Plural-Forms": "nplurals=2; plural=(n != 1);",
}
SETTINGS = "translator_name=Office\ntranslator_email=office@example.org\nuse_tm=0\nenable_spellchecking=0\n"


def install(home):
    debian("poedit")


def serve(copy):
    write(copy.data / "config/poedit/config", SETTINGS)
    header = "".join(f'"{name}: {value}\\n"\n' for name, value in HEADER.items())
    entries = "".join(f'\nmsgid "{source}"\nmsgstr "{german}"\n' for source, german in TEXTS.items())
    write(CATALOGS.path(copy), f'msgid ""\nmsgstr ""\n{header}{entries}')
    CATALOGS.hand_out(copy, JOBS)


def entries(file):
    """Gives each text with its translation, and whether that is marked as needing work."""
    found = re.findall(r'(#, fuzzy\n)?msgid "(.+)"\nmsgstr "(.*)"', file.read_text(encoding="utf-8"))
    return [(source, german, bool(mark)) for mark, source, german in found]


def has_properties(copy, values, _):
    stored = CATALOGS.path(copy, "properties").read_text(encoding="utf-8").splitlines()
    wanted = {"Project-Id-Version": values["project"], "Language-Team": values["team"]}
    return all(f'"{name}: {value}\\n"' in stored for name, value in wanted.items())


def has_compiled(copy, values, _):
    with named_file(copy, values).open("rb") as file:
        compiled = GNUTranslations(file)
    return all(compiled.gettext(source) == (german or source) for source, german in TEXTS.items())


CATALOGS = Documents("poedit {}", ".po", entries)
JOBS = [
    CATALOGS.editing(
        "translate",
        [("click", "text=%source%"), ("fill", "label=Translation", "%german%"), ("menu", "File > Save")],
        lambda values: [(values["source"], german, False) for german in (TEXTS[values["source"]], values["german"])],
        record={"source": "Delivery note", "german": "Lieferschein"},
        replays=[{"source": "Street", "german": "Straße"}, {"source": "Invoice", "german": "Faktura"}],
        refused=[{"source": "Discount", "german": "Rabatt"}],
    ),
    CATALOGS.reading(
        "properties",
        [
            ("menu", "Translation > Properties"),
            ("fill", "label=Project name and version", "%project%"),
            ("fill", "label=Language team", "%team%"),
            ("click", 'role=button[name="OK"]'),
            ("menu", "File > Save"),
        ],
        has_properties,
        record={"project": "Webshop 2.0", "team": "Marketing"},
        replays=[{"project": "Kasse 3.1", "team": "Büro Köln"}, {"project": "Portal 4", "team": "Support"}],
    ),
    CATALOGS.reading(
        "compile",
        [("menu", "File > Compile to MO"), ("fill", "label=Name", "%file%"), ("click", 'role=button[name="Save"]')],
        has_compiled,
        record={"file": "%data%/shop.mo"},
        replays=[{"file": "%data%/geschäft.mo"}, {"file": "%data%/release two.mo"}],
        refused=[{"file": "%data%/missing/shop.mo"}],
    ),
]
