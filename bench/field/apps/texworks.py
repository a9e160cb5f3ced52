"""TeXworks 0.6 (Qt 5): an editor for TeX with Qt's own file dialog, and spin boxes that show a unit."""

from configparser import ConfigParser

from bench.field.documents import AT_HOME, Documents, named_file, write
from bench.field.job import Job, debian

OFFER = r"""\documentclass{article}
\begin{document}
We offer CLIENT twelve desks at PRICE each.
Delivery to TOWN is free for every client.
This price holds for CLIENT until the end of May.
\end{document}
"""


def install(home):
    debian("texworks")


def serve(copy):
    write(OFFERS.path(copy), OFFER)
    OFFERS.hand_out(copy, JOBS)


def words(file):
    return file.read_text(encoding="utf-8").split()


def filled_in(values):
    return [values["blank"], *values["text"].split()] * OFFER.count(values["blank"])


def has_copy(copy, values, _):
    return named_file(copy, values).read_text(encoding="utf-8") == OFFER + values["note"]


def has_preferences(copy, values, _):
    stored = ConfigParser(interpolation=None)
    stored.read_string((copy.data / "config/TUG/TeXworks.conf").read_text(encoding="utf-8"))
    wanted = {"tabWidth": values["width"], "syntaxColoring": values["coloring"], "lineNumbers": "true"}
    return all(stored["General"][key] == value for key, value in (wanted | {"toolBarShowText": "true"}).items())


OFFERS = Documents("texworks {}", ".tex", words)
JOBS = [
    OFFERS.editing(
        "fill-in",
        [
            ("menu", "Search > Replace"),
            ("fill", "label=Replace", "%blank%"),
            ("fill", "label=With", "%text%"),
            ("check", "label=Wrap around"),
            ("check", "label=Case sensitive"),
            ("click", 'role=button[name="Replace All"]'),
            ("menu", "File > Save"),
        ],
        filled_in,
        record={"blank": "PRICE", "text": "240 euros"},
        replays=[{"blank": "CLIENT", "text": "Café Lumière"}, {"blank": "TOWN", "text": "Łódź"}],
    ),
    OFFERS.reading(
        "note-and-save-as",
        [
            ("type", "role=textbox", "%note%"),
            ("menu", "File > Save As"),
            ("fill", "label=File name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        has_copy,
        record={"note": "Checked by the sales desk", "file": "%data%/offer-checked.tex"},
        replays=[
            {"note": "Geprüft vom Einkauf", "file": "%data%/Angebot-Büro.tex"},
            {"note": "Second draft", "file": "%data%/报价.tex"},
        ],
        refused=[{"note": "Third draft", "file": "%data%/unknown/offer.tex"}],
    ),
    Job(
        "preferences",
        f"{AT_HOME} texworks %data%/preferences.tex",
        [
            ("menu", "Edit > Preferences"),
            ("check", "label=Show text as well as icons"),
            ("click", 'role=tab[name="Editor"]'),
            ("fill", "label=Tab width", "%width%"),
            ("check", "label=Line numbers"),
            ("select", "label=Syntax coloring", "%coloring%"),
            ("click", 'role=button[name="OK"]'),
        ],
        has_preferences,
        record={"width": "48", "coloring": "ConTeXt"},
        replays=[{"width": "24", "coloring": "BibTeX"}, {"width": "64", "coloring": "LaTeX"}],
        desktop=True,
    ),
]
