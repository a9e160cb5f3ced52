"""PrimeVue: selects of several kinds, a tree select, a virtual table, row editing and a confirmation popup."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

from bench.field.job import Copy
from bench.field.library import VUE, back_end, bundle, button, deletion, reading, writing
from bench.field.samples import COMPANIES, COUNTRIES, articles

CATALOGUE = articles(140)


def install(home: Path) -> None:
    bundle(home, "primevue.js", f"primevue@4.5.5 @primeuix/themes@2.0.3 primeicons@7.0.0 {VUE}", title="Warehouse")


def serve(copy: Copy) -> None:
    tables = {"read-virtual": CATALOGUE, "row-edit": articles(24), "popup-delete": articles(40)}
    refusals = {
        "Quarry Glass": (422, "This customer is over the credit limit"),
        "SKU-705": (200, "The product has open orders"),
    }
    back_end(copy, tables | {"countries": COUNTRIES, "companies": COMPANIES}, refusals)


JOBS = [
    writing(
        "shipment",
        [
            ("select", "label=Customer", "%customer%"),
            ("select", "label=Destination", "%country%"),
            ("select", "label=Extras", "%first%", "%second%"),
            ("click", button("Save")),
        ],
        stores=lambda v: {"customer": v["customer"], "country": v["country"], "extras": [v["first"], v["second"]]},
        record={"customer": "Granite Tools", "country": "Belgium", "first": "Express", "second": "Fragile"},
        replays=[
            {"customer": "Société Lumière", "country": "Türkiye", "first": "Tail lift", "second": "Cooling"},
            {"customer": "Cedar Foods", "country": "Niger", "first": "Customs papers", "second": "Express"},
        ],
        refused=[{"customer": "Quarry Glass", "country": "Chile", "first": "Insurance", "second": "Signature"}],
    ),
    writing(
        "budget",
        [
            ("click", "text=Select a team"),
            ("click", "role=button", "--row", "%department%"),
            ("click", "text=%team%"),
            ("fill", "label=Needed by", "%due%"),
            ("fill", "label=Amount", "%amount%"),
            ("click", button("%period%")),
            ("check", "label=Urgent"),
            ("click", button("Save")),
        ],
        stores=lambda v: {
            "team": v["team"],
            "due": f"{datetime.strptime(v['due'], '%m/%d/%Y'):%F}",
            "amount": float(v["amount"]),
            "period": v["period"],
            "urgent": True,
        },
        record={"department": "Operations", "team": "Fleet", "due": "04/15/2027", "amount": "640", "period": "Monthly"},
        replays=[
            {
                "department": "Sales",
                "team": "Key accounts",
                "due": "12/01/2027",
                "amount": "12500.50",
                "period": "Yearly",
            },
            {"department": "Finance", "team": "Audit", "due": "01/31/2028", "amount": "75", "period": "Monthly"},
        ],
        refused=[{"department": "Sales", "team": "Retail", "due": "02/30/2027", "amount": "300", "period": "Yearly"}],
    ),
    reading(
        "read-virtual",
        [("get", "table", "table", "--into", "rows")],
        columns={"Code": "id", "Name": "name", "Stock": "stock"},
        rows=lambda _: CATALOGUE,
    ),
    writing(
        "row-edit",
        [
            ("click", button("Row Edit"), "--row", "%id%"),
            ("fill", "role=spinbutton", "%stock%"),
            ("click", button("Save Edit")),
        ],
        stores=lambda v: v | {"stock": int(v["stock"])},
        record={"id": "SKU-703", "stock": "180"},
        replays=[{"id": "SKU-722", "stock": "2400"}, {"id": "SKU-708", "stock": "0"}],
        refused=[{"id": "SKU-705", "stock": "95"}],
    ),
    writing(
        "popup-delete",
        [
            ("fill", 'role=textbox[name="Keyword Search"]', "%id%"),
            ("click", button("Delete"), "--row", "%id%"),
            ("click", button("Yes")),
        ],
        stores=deletion,
        record={"id": "SKU-712"},
        replays=[{"id": "SKU-738"}, {"id": "SKU-702"}],
        refused=[{"id": "SKU-705"}],
    ),
]
