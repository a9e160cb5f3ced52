"""Texmaker 5.1 (Qt 5): a LaTeX editor with wizards, a panel for replacing, and settings on pages that icons choose."""

import re

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

REPORT = r"""\documentclass{article}
\begin{document}
\section{Sales}
The north depot sold more than the south depot, says the Depot Council.
\section{Staff}
Ann leads the team, and Annette keeps the books.
\end{document}
"""


def install(home):
    debian("texmaker")


def serve(copy):
    write(REPORTS.path(copy), REPORT)
    REPORTS.hand_out(copy, JOBS)


def lines(file):
    return enumerate(file.read_text(encoding="utf-8").splitlines())


def replaced(values):
    for number, line in enumerate(REPORT.splitlines()):
        edited = re.sub(rf"\b{values['old']}\b", values["new"], line)
        if edited != line:
            yield from ((number, line), (number, edited))


def has_preamble(copy, values, _):
    wanted = {
        rf"\documentclass[12pt,a4paper]{{{values['kind']}}}",
        rf"\author{{{values['author']}}}",
        rf"\title{{{values['title']}}}",
        r"\usepackage{graphicx}",
    }
    return wanted <= {line for _, line in lines(named_file(copy, values))}


def has_settings(copy, values, _):
    """Texmaker stores its settings only as it quits."""
    stored = {line for _, line in lines(copy.data / "config/xm1/texmaker.ini")}
    wanted = {"Font%20Size": values["size"], "TabWidth": values["width"], "TabSpaces": "true"}
    return all(rf"Editor\{key}={value}" in stored for key, value in wanted.items())


REPORTS = Documents("texmaker -n {}", ".tex", lines)
OK = ("click", 'role=button[name="OK"]')
JOBS = [
    REPORTS.editing(
        "replace-word",
        [
            ("menu", "Edit > Replace"),
            ("fill", "label=Find", "%old%"),
            ("fill", "label=Replace", "%new%"),
            ("check", "label=Whole words only"),
            ("check", "label=Case sensitive"),
            ("click", 'role=button[name="Replace All"]'),
            ("menu", "File > Save"),
        ],
        replaced,
        record={"old": "depot", "new": "store"},
        replays=[{"old": "Ann", "new": "Zoë"}],
    ),
    REPORTS.reading(
        "start-document",
        [
            ("menu", "File > New"),
            ("menu", "Wizard > Quick Start"),
            ("select", "label=Document Class", "%kind%"),
            ("select", "label=Typeface Size", "12pt"),
            ("fill", "label=Author", "%author%"),
            ("fill", "label=Title", "%title%"),
            ("check", "label=graphicx Package"),
            OK,
            ("menu", "File > Save As"),
            ("fill", "label=File name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        has_preamble,
        record={"kind": "report", "author": "Eva Holm", "title": "Third quarter", "file": "%data%/autumn.tex"},
        replays=[
            {"kind": "book", "author": "Jürgen Weiß", "title": "Hausordnung", "file": "%data%/Büro.tex"},
            {"kind": "beamer", "author": "Li Na", "title": "年度计划", "file": "%data%/slides.tex"},
        ],
        refused=[{"kind": "poster", "author": "Dev Rao", "title": "Open day", "file": "%data%/wall.tex"}],
    ),
    REPORTS.reading(
        "settings",
        [
            ("menu", "Options > Configure Texmaker"),
            ("click", "text=Editor"),
            ("fill", "label=Editor Font Size", "%size%"),
            ("fill", "label=Tab width (num of spaces)", "%width%"),
            ("check", "label=Replace tab with spaces"),
            OK,
        ],
        has_settings,
        record={"size": "12", "width": "3"},
        replays=[{"size": "14", "width": "2"}, {"size": "11", "width": "6"}],
        refused=[{"size": "13", "width": "500"}],
    ),
]
