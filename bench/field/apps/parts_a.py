"""Parts with one purpose each: CKEditor 5, Summernote, Tabulator, DataTables and Fomantic UI's dropdowns."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy, Job
from bench.field.library import back_end, bundle, button, reading, writing
from bench.field.samples import COUNTRIES, invoices

INVOICES = invoices(110)


def install(home: Path) -> None:
    editors = "ckeditor5@49.2.0 summernote@0.9.1"
    tables = "tabulator-tables@6.7.1 datatables.net-dt@3.1.6"
    bundle(home, "parts_a.js", f"{editors} {tables} fomantic-ui-css@2.9.4 jquery@3.7.1", title="Intranet")


def serve(copy: Copy) -> None:
    refusals = {
        "Fire drill": (200, "An announcement with this title exists."),
        "INV-4007": (422, "This invoice has been booked."),
        "Sam Double": (200, "This agent is already registered."),
    }
    back_end(copy, {"tabulator": INVOICES, "datatables": INVOICES, "countries": COUNTRIES}, refusals)


def announcement(name: str, editor: str) -> Job:
    return writing(
        name,
        [("fill", "label=Title", "%title%"), ("fill", editor, "%text%"), ("click", button("Publish"))],
        record={"title": "Car park", "text": "The car park is closed on Friday."},
        replays=[
            {"title": "Canteen", "text": 'Crème brûlée is "sold out"; soup & bread cost < 4 €.'},
            {"title": "Office move", "text": "We move in May.\nPack your desk by the 3rd.\nThank you"},
        ],
        refused=[{"title": "Fire drill", "text": "Meet in the yard."}],
    )


JOBS = [
    announcement("ckeditor", ".ck-editor__editable"),
    announcement("summernote", ".note-editable"),
    writing(
        "tabulator",
        [
            ("click", "[tabulator-field=amount]", "--row", "%id%"),
            ("fill", "role=spinbutton", "%amount%"),
            ("press", "Enter"),
        ],
        stores=lambda v: v | {"amount": int(v["amount"])},
        record={"id": "INV-4003", "amount": "1450"},
        replays=[{"id": "INV-4011", "amount": "38"}, {"id": "INV-4096", "amount": "2075"}],
        refused=[{"id": "INV-4007", "amount": "990"}, {"id": "INV-4005", "amount": "0"}],
    ),
    reading(
        "datatables",
        [
            ("fill", "label=Search", "%status%"),
            ("get", "table", "#invoices", "--next", 'role=link[name="Next"]', "--into", "rows"),
        ],
        columns={"Invoice": "id", "Customer": "customer", "Amount": "amount"},
        rows=lambda v: [row for row in INVOICES if row["status"] == v["status"]],
        record={"status": "Overdue"},
        replays=[{"status": "Paid"}, {"status": "Open"}],
    ),
    writing(
        "fomantic",
        [
            ("fill", "label=Full name", "%name%"),
            ("select", "label=Country", "%country%"),
            ("select", "label=Languages", "%first%", "%second%"),
            ("check", "label=Willing to travel"),
            ("click", button("Submit")),
        ],
        stores=lambda v: {
            "name": v["name"],
            "country": v["country"],
            "languages": sorted([v["first"], v["second"]]),
            "travels": True,
        },
        record={"name": "Robin Field", "country": "Austria", "first": "English", "second": "German"},
        replays=[
            {"name": "Zoë D'Arcy", "country": "Zambia", "first": "Swahili", "second": "English"},
            {"name": "Kim Vale", "country": "Guinea", "first": "French", "second": "Arabic"},
        ],
        refused=[{"name": "Sam Double", "country": "Spain", "first": "Spanish", "second": "Dutch"}],
    ),
]
