"""Quasar on Vue: selects, masked fields, an editor, a paged table with popup editing, and a tree."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy
from bench.field.library import VUE, back_end, bundle, button, reading, writing
from bench.field.samples import COMPANIES, COUNTRIES, articles

PRODUCTS = articles(43)
SUBMIT = ("click", button("Submit"))


def install(home: Path) -> None:
    bundle(home, "quasar.js", f"quasar@2.36.0 @quasar/extras@2.1.0 {VUE}", title="Back office")


def serve(copy: Copy) -> None:
    tables = {"countries": COUNTRIES, "companies": COMPANIES, "read-pages": PRODUCTS, "popup-edit": PRODUCTS}
    refusals = {
        "Juniper Labs": (200, "This company is already a lead"),
        "SKU-709": (422, "A stock count is in progress"),
        "Tax returns": (200, "You may not write to this folder"),
    }
    back_end(copy, tables, refusals)


JOBS = [
    writing(
        "lead",
        [
            ("select", "label=Company", "%company%"),
            ("select", "label=Markets", "%first%", "%second%"),
            ("fill", "label=Phone", "%phone%"),
            ("check", "label=Subscribed to newsletter"),
            SUBMIT,
        ],
        stores=lambda v: {
            "company": v["company"],
            "markets": [v["first"], v["second"]],
            "phone": v["phone"],
            "subscribed": True,
        },
        record={"company": "Alder Freight", "first": "Austria", "second": "Brazil", "phone": "2025550143"},
        replays=[
            {"company": "Birch & Sons", "first": "Canada", "second": "Vietnam", "phone": "3125550188"},
            {"company": "Cedar Foods", "first": "Côte d'Ivoire", "second": "Egypt", "phone": "4155550102"},
        ],
        refused=[{"company": "Juniper Labs", "first": "Chile", "second": "China", "phone": "6175550117"}],
    ),
    writing(
        "minutes",
        [
            ("fill", "label=Date", "%date%"),
            ("check", 'role=radio[name="%audience%"]'),
            ("fill", ".q-editor__content", "%text%"),
            SUBMIT,
        ],
        record={"date": "2027/03/09", "audience": "Management", "text": "The budget was approved."},
        replays=[
            {
                "date": "2027/11/23",
                "audience": "Everyone",
                "text": 'Present: Zoë & Kim\nAgreed: "no meetings" on Fridays',
            },
            {"date": "2028/01/04", "audience": "Team", "text": "Costs are <5% over plan."},
        ],
        refused=[{"date": "2027/13/09", "audience": "Everyone", "text": "Nothing to report."}],
    ),
    reading(
        "read-pages",
        [("get", "table", "table", "--next", button("Next page"), "--into", "rows")],
        columns={"Code": "id", "Name": "name", "Stock": "stock"},
        rows=lambda _: PRODUCTS,
    ),
    writing(
        "popup-edit",
        [
            ("fill", "label=Search", "%id%"),
            ("click", "td.stock", "--row", "%id%"),
            ("fill", "label=Units in stock", "%stock%"),
            ("click", button("Set")),
        ],
        stores=lambda v: v | {"stock": int(v["stock"])},
        record={"id": "SKU-714", "stock": "240"},
        replays=[{"id": "SKU-741", "stock": "0"}, {"id": "SKU-706", "stock": "1500"}],
        refused=[{"id": "SKU-709", "stock": "130"}],
    ),
    writing(
        "tree",
        [
            ("click", "text=%area%"),
            ("click", "text=%parent%"),
            ("click", button("New folder")),
            ("fill", "label=Folder name", "%name%"),
            ("click", button("OK")),
        ],
        stores=lambda v: {"parent": v["parent"], "name": v["name"]},
        record={"area": "Contracts", "parent": "Leases", "name": "Harbour office"},
        replays=[
            {"area": "People", "parent": "Résumés", "name": "Interns '27"},
            {"area": "Finance", "parent": "Budgets", "name": "Q3 & Q4"},
        ],
        refused=[{"area": "Finance", "parent": "Tax returns", "name": "Drafts"}],
    ),
]
