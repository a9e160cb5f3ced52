"""Mantine on React: a form, a stepper, and a paged table with a menu, a drawer and a confirmation."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

from bench.field.job import Copy
from bench.field.library import REACT, back_end, bundle, button, deletion, reading, writing
from bench.field.samples import COMPANIES, COUNTRIES, invoices

INVOICES = invoices(47)


def install(home: Path) -> None:
    parts = " ".join(f"@mantine/{part}@9.9.1" for part in ("core", "hooks", "dates", "form", "notifications", "modals"))
    bundle(home, "mantine.jsx", f"{parts} dayjs@1.11.23 {REACT}", title="Purchasing")


def serve(copy: Copy) -> None:
    tables = dict.fromkeys(("read-pages", "drawer-edit", "menu-delete"), INVOICES)
    refusals = {"Heron Print": (200, "This supplier is already on file"), "INV-4004": (422, "The period is closed")}
    back_end(copy, tables | {"countries": COUNTRIES, "companies": COMPANIES}, refusals)


JOBS = [
    writing(
        "supplier",
        [
            ("fill", "label=Company name", "%name%"),
            ("select", "label=Country", "%country%"),
            ("select", "label=Categories", "%first%", "%second%"),
            ("check", "label=Preferred supplier"),
            ("click", button("Add supplier")),
        ],
        stores=lambda v: {
            "name": v["name"],
            "country": v["country"],
            "categories": [v["first"], v["second"]],
            "preferred": True,
        },
        record={"name": "Maple Office", "country": "Canada", "first": "Furniture", "second": "Hardware"},
        replays=[
            {"name": 'Café "Le Pont"', "country": "Côte d'Ivoire", "first": "Catering", "second": "Travel"},
            {"name": "Delta Survey", "country": "Guinea", "first": "R&D", "second": "Legal"},
        ],
        refused=[{"name": "Heron Print", "country": "Spain", "first": "Cleaning", "second": "Legal"}],
    ),
    writing(
        "expense",
        [
            ("select", "label=Merchant", "%merchant%"),
            ("fill", "label=Date", "%date%"),
            ("click", button("Next step")),
            ("fill", "label=Amount", "%amount%"),
            ("check", "label=%paid%"),
            ("click", button("Submit claim")),
        ],
        stores=lambda v: v | {"date": f"{datetime.strptime(v['date'], '%B %d, %Y'):%F}", "amount": float(v["amount"])},
        record={"merchant": "Fjord Paper", "date": "March 12, 2027", "amount": "84.25", "paid": "Own card"},
        replays=[
            {"merchant": "Cedar Foods", "date": "November 3, 2026", "amount": "1250.75", "paid": "Cash"},
            {"merchant": "O'Neill Joinery", "date": "February 29, 2028", "amount": "19.99", "paid": "Company card"},
        ],
        refused=[{"merchant": "Juniper Labs", "date": "May 20, 2027", "amount": "7400.15", "paid": "Cash"}],
    ),
    reading(
        "read-pages",
        [("get", "table", "table", "--next", button("next page"), "--into", "rows")],
        columns={"Invoice": "id", "Customer": "customer", "Amount": "amount"},
        rows=lambda _: INVOICES,
    ),
    writing(
        "drawer-edit",
        [
            ("click", button("Actions"), "--row", "%id%"),
            ("click", 'role=menuitem[name="Edit"]'),
            ("select", "label=Status", "%status%"),
            ("fill", "label=Note", "%note%"),
            ("click", button("Save")),
        ],
        record={"id": "INV-4002", "status": "Disputed", "note": "Wrong quantity billed"},
        replays=[
            {"id": "INV-4009", "status": "Paid", "note": 'Transfer marked "März"\nChecked by accounts'},
            {"id": "INV-4006", "status": "Open", "note": "Reminder sent"},
        ],
        refused=[{"id": "INV-4004", "status": "Overdue", "note": "Bounced"}],
    ),
    writing(
        "menu-delete",
        [
            ("fill", "label=Search", "%id%"),
            ("click", button("Actions"), "--row", "%id%"),
            ("click", 'role=menuitem[name="Delete"]'),
            ("click", button("Delete invoice")),
        ],
        stores=deletion,
        record={"id": "INV-4015"},
        replays=[{"id": "INV-4043"}, {"id": "INV-4001"}],
        refused=[{"id": "INV-4004"}],
    ),
]
