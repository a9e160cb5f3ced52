"""AbiWord 3.0 (GTK 3): a word processor with dialogs on tabs, and a long list of formats to save in."""

from xml.etree import ElementTree
from zipfile import ZipFile, is_zipfile

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

PARAGRAPHS = ("Notice to all tenants", "The water is off on Thursday from nine until noon.", "The caretaker")
NOTICE = f"""<?xml version="1.0" encoding="UTF-8"?>
<abiword xmlns="http://www.abisource.com/awml.dtd" fileformat="1.1">
<pagesize pagetype="A4" orientation="portrait" width="8.267717" height="11.692913" units="in" page-scale="1.0"/>
<section>{"".join(f"<p>{text}</p>" for text in PARAGRAPHS)}</section>
</abiword>
"""
PROPERTIES = {"title": "dc.title", "author": "dc.creator", "keywords": "abiword.keywords"}
TEXT_PARTS = {"Office Open XML (.docx)": "word/document.xml", "OpenDocument (.odt)": "content.xml"}


def install(home):
    debian("abiword")


def serve(copy):
    write(NOTICES.path(copy), NOTICE)
    NOTICES.hand_out(copy, JOBS)


def paragraphs(file):
    return enumerate("".join(paragraph.itertext()) for paragraph in ElementTree.parse(file).iterfind(".//{*}p"))


def has_properties(copy, values, _):
    document = ElementTree.parse(NOTICES.path(copy, "properties"))
    stored = {item.get("key"): item.text for item in document.iterfind(".//{*}m")}
    return all(stored.get(key) == values[name] for name, key in PROPERTIES.items())


def has_page(copy, values, _):
    document = ElementTree.parse(NOTICES.path(copy, "page-setup"))
    page, section = document.find("{*}pagesize"), document.find("{*}section")
    margins = dict(part.strip().split(":") for part in section.get("props", "").split(";") if part)
    stored = page.get("pagetype"), page.get("orientation"), float(margins["page-margin-top"].removesuffix("in"))
    return stored == (values["paper"], "landscape", float(values["top"]))


def exported(copy, values, _):
    file = named_file(copy, values)
    if not is_zipfile(file):
        return False
    with ZipFile(file) as archive:
        text = "".join(ElementTree.fromstring(archive.read(TEXT_PARTS[values["format"]])).itertext())
    return all(paragraph in text for paragraph in PARAGRAPHS)


NOTICES = Documents("abiword {}", ".abw", paragraphs)
OK_AND_SAVE = [("click", 'role=button[name="OK"]'), ("menu", "File > Save")]
JOBS = [
    NOTICES.reading(
        "properties",
        [
            ("menu", "File > Properties"),
            ("fill", "label=Title", "%title%"),
            ("fill", "label=Author", "%author%"),
            ("click", 'role=tab[name="Summary"]'),
            ("fill", "label=Keywords", "%keywords%"),
            *OK_AND_SAVE,
        ],
        has_properties,
        record={"title": "Water notice", "author": "Estate office", "keywords": "plumbing repairs"},
        replays=[
            {"title": "Coupure d'eau", "author": "Régie du Léman", "keywords": "été travaux"},
            {"title": "停水通知", "author": "物业处", "keywords": "维修"},
        ],
    ),
    NOTICES.reading(
        "page-setup",
        [
            ("menu", "File > Page Setup"),
            ("select", "label=Paper Size", "%paper%"),
            ("check", 'role=radio[name="Landscape"]'),
            ("click", 'role=tab[name="Margin"]'),
            ("fill", "label=Top", "%top%"),
            *OK_AND_SAVE,
        ],
        has_page,
        record={"paper": "A5", "top": "0.75"},
        replays=[{"paper": "Legal", "top": "1.25"}, {"paper": "A3", "top": "1.50"}],
    ),
    NOTICES.reading(
        "save-a-copy",
        [
            ("menu", "File > Save Copy"),
            ("select", "label=Save file as type", "%format%"),
            ("fill", "label=Name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        exported,
        record={"format": "Office Open XML (.docx)", "file": "%data%/tenants.docx"},
        replays=[
            {"format": "OpenDocument (.odt)", "file": "%data%/Aushang für Mieter.odt"},
            {"format": "Office Open XML (.docx)", "file": "%data%/通知.docx"},
        ],
        refused=[{"format": "OpenDocument (.odt)", "file": "%data%/gone/notice.odt"}],
    ),
]
