"""PDF Arranger 1.9 (GTK 3): shows a document's pages as icons, to delete, turn and merge them."""

from contextlib import closing

from pypdfium2 import PdfDocument

from bench.field.apps.qpdfview import write_pdf
from bench.field.documents import Documents, named_file
from bench.field.job import debian

ANNEXES = {"terms.pdf": ("Terms", "Liability"), "Gebühren.pdf": ("Fees",), "site map.pdf": ("North", "South", "East")}


def install(home):
    debian("pdfarranger")


def serve(copy):
    write_pdf(REPORTS.path(copy), "Report", "Summary", "Sales", "Staff", "Outlook")
    for name, headings in ANNEXES.items():
        write_pdf(copy.data / name, "Annex", *headings)
    REPORTS.hand_out(copy, JOBS)


def pages(file):
    """Gives the pixels of each page."""
    with closing(PdfDocument(file.read_bytes())) as document:
        return [page.render().to_pil().tobytes() for page in document]


def has_shortened(copy, values, _):
    wanted = pages(REPORTS.path(copy))
    del wanted[int(values["page"]) - 1]
    return pages(named_file(copy, values)) == wanted


def has_merged(copy, values, _):
    return pages(named_file(copy, values)) == pages(REPORTS.path(copy)) + pages(copy.data / values["annex"])


def has_properties(copy, values, _):
    with closing(PdfDocument(named_file(copy, values).read_bytes())) as document:
        stored = document.get_metadata_dict()
    return (stored["Title"], stored["Subject"]) == (values["title"], values["subject"])


REPORTS = Documents("pdfarranger {}", ".pdf", pages)
SAVE_AS = [
    ("click", 'role=button[name="Save As"]'),
    ("fill", "label=Name", "%file%"),
    ("click", 'role=button[name="Save"]'),
]
JOBS = [
    REPORTS.reading(
        "shorten",
        [("click", "text=shorten page %page%"), ("press", "Delete"), *SAVE_AS],
        has_shortened,
        record={"page": "2", "file": "%data%/for the staff.pdf"},
        replays=[{"page": "4", "file": "%data%/gekürzt.pdf"}, {"page": "1", "file": "%data%/body.pdf"}],
        refused=[{"page": "9", "file": "%data%/whole.pdf"}],
    ),
    REPORTS.reading(
        "merge",
        [
            ("click", 'role=button[name="Import"]'),
            ("click", "text=%annex%"),
            ("click", 'role=button[name="Open"]'),
            *SAVE_AS,
        ],
        has_merged,
        record={"annex": "terms.pdf", "file": "%data%/offer.pdf"},
        replays=[
            {"annex": "Gebühren.pdf", "file": "%data%/vollständig.pdf"},
            {"annex": "site map.pdf", "file": "%data%/visit.pdf"},
        ],
        refused=[{"annex": "warranty.pdf", "file": "%data%/bundle.pdf"}],
    ),
    REPORTS.reading(
        "properties",
        [
            ("click", 'role=button[name="Main Menu"]'),
            ("click", "text=Edit Properties"),
            ("fill", "label=Value", "%title%", "--row", "Title"),
            ("fill", "label=Value", "%subject%", "--row", "Subject"),
            ("click", 'role=button[name="OK"]'),
            *SAVE_AS,
        ],
        has_properties,
        record={"title": "Annual review", "subject": "Finance", "file": "%data%/public.pdf"},
        replays=[
            {"title": "Geschäftsbericht", "subject": "Für den Beirat", "file": "%data%/board.pdf"},
            {"title": "Third quarter", "subject": "Sales", "file": "%data%/autumn.pdf"},
        ],
    ),
]
