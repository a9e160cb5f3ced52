"""React Aria Components: fields, a date in segments, a table with a dialog, a board and a file trigger."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy
from bench.field.library import REACT, attachment, attachments, back_end, bundle, button, deletion, writing
from bench.field.samples import COUNTRIES, articles, invoices


def install(home: Path) -> None:
    bundle(home, "aria.jsx", f"react-aria-components@1.23.0 {REACT}", title="Sales")


def serve(copy: Copy) -> None:
    attachments(copy, "spring.csv", "prix d'été.csv", "list 2028.txt", "scan.tiff")
    refusals = {
        "Net 90": (422, "These terms need a manager's approval"),
        "SKU-706": (200, "The product is part of a bundle"),
        "INV-4005": (200, "The invoice is with a collection agency"),
        ".tiff": (200, "Only text files can be imported"),
    }
    back_end(copy, {"countries": COUNTRIES, "dialog-delete": articles(30), "board": invoices(9)}, refusals)


JOBS = [
    writing(
        "quote",
        [
            ("select", 'role=combobox[name="Country"]', "%country%"),
            ("select", "label=Payment terms", "%terms%"),
            ("fill", "label=Price", "%price%"),
            ("check", "label=Binding offer"),
            ("click", button("Create quote")),
        ],
        stores=lambda v: v | {"binding": "yes"},
        record={"country": "Ireland", "terms": "Net 30", "price": "480"},
        replays=[
            {"country": "Türkiye", "terms": "Prepaid", "price": "12750.25"},
            {"country": "Niger", "terms": "Net 14", "price": "99"},
        ],
        refused=[{"country": "Poland", "terms": "Net 90", "price": "3100"}],
    ),
    writing(
        "delivery",
        [
            ("fill", "[data-type=month]", "%month%"),
            ("fill", "[data-type=day]", "%day%"),
            ("fill", "[data-type=year]", "%year%"),
            ("check", "label=%gate%"),
            ("click", button("Schedule")),
        ],
        stores=lambda v: {"date": f"{v['year']}-{v['month']:0>2}-{v['day']:0>2}", "gate": v["gate"]},
        record={"month": "10", "day": "15", "year": "2027", "gate": "Loading bay"},
        replays=[
            {"month": "3", "day": "8", "year": "2028", "gate": "Side door"},
            {"month": "12", "day": "31", "year": "2027", "gate": "Front desk"},
        ],
        refused=[{"month": "11", "day": "20", "year": "2025", "gate": "Side door"}],
    ),
    writing(
        "dialog-delete",
        [("click", button("Delete…"), "--row", "%id%"), ("click", button("Delete"))],
        stores=deletion,
        record={"id": "SKU-704"},
        replays=[{"id": "SKU-729"}, {"id": "SKU-711"}],
        refused=[{"id": "SKU-706"}],
    ),
    writing(
        "board",
        [("drag", "text=%id%", 'role=grid[name="%status%"]')],
        record={"id": "INV-4003", "status": "Paid"},
        replays=[{"id": "INV-4009", "status": "Overdue"}, {"id": "INV-4004", "status": "Open"}],
        refused=[{"id": "INV-4005", "status": "Paid"}],
    ),
    writing(
        "upload",
        [("upload", button("Select a file"), "%file%"), ("click", button("Import"))],
        stores=attachment,
        record={"file": "%data%/spring.csv"},
        replays=[{"file": "%data%/prix d'été.csv"}, {"file": "%data%/list 2028.txt"}],
        refused=[{"file": "%data%/scan.tiff"}],
    ),
]
