"""Fluent UI 9 on React: pickers of several kinds, and a data grid with a menu, a drawer and a dialog."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

from bench.field.job import Copy
from bench.field.library import REACT, back_end, bundle, button, deletion, reading, writing
from bench.field.samples import COMPANIES, COUNTRIES, articles

PRODUCTS = articles(25)
SUBMIT = ("click", button("Submit"))
MORE = ("click", button("More"), "--row", "%id%")


def install(home: Path) -> None:
    packages = f"@fluentui/react-components@9.75.3 @fluentui/react-datepicker-compat@0.6.37 {REACT}"
    bundle(home, "fluent.jsx", packages, title="Operations")


def serve(copy: Copy) -> None:
    tables = dict.fromkeys(("read-grid", "drawer-rename", "dialog-remove"), PRODUCTS)
    refusals = {
        "Interpreter": (200, "No interpreter is free on that day"),
        "Quarry Glass": (422, "Quarry Glass has opted out of invitations"),
        "SKU-707": (200, "This product is managed by head office"),
    }
    back_end(copy, tables | {"countries": COUNTRIES, "companies": COMPANIES}, refusals)


JOBS = [
    writing(
        "trip",
        [
            ("select", "label=Destination", "%country%"),
            ("select", "label=Bookings", "%first%", "%second%"),
            ("fill", "label=Departure", "%date%"),
            ("check", "label=Cash advance"),
            SUBMIT,
        ],
        stores=lambda v: {
            "country": v["country"],
            "needs": [v["first"], v["second"]],
            "date": f"{datetime.strptime(v['date'], '%m/%d/%Y'):%F}",
            "advance": True,
        },
        record={"country": "Finland", "first": "Flight", "second": "Hotel", "date": "4/12/2027"},
        replays=[
            {"country": "Türkiye", "first": "Visa", "second": "Rental car", "date": "11/3/2027"},
            {"country": "Guinea", "first": "Hotel", "second": "Train", "date": "2/29/2028"},
        ],
        refused=[{"country": "Japan", "first": "Flight", "second": "Interpreter", "date": "6/14/2027"}],
    ),
    writing(
        "workshop",
        [
            ("select", "label=Invited companies", "%first%", "%second%"),
            ("fill", "label=Seats", "%seats%"),
            ("check", "label=%format%"),
            SUBMIT,
        ],
        stores=lambda v: {"guests": [v["first"], v["second"]], "seats": int(v["seats"]), "format": v["format"]},
        record={"first": "Fjord Paper", "second": "Granite Tools", "seats": "24", "format": "Hybrid"},
        replays=[
            {"first": "Société Lumière", "second": "Cedar Foods", "seats": "120", "format": "Online"},
            {"first": "O'Neill Joinery", "second": "Birch & Sons", "seats": "8", "format": "On site"},
        ],
        refused=[{"first": "Heron Print", "second": "Quarry Glass", "seats": "16", "format": "Online"}],
    ),
    reading(
        "read-grid",
        [("get", "table", "role=grid", "--into", "rows")],
        columns={"Code": "id", "Name": "name", "Stock": "stock"},
        rows=lambda _: PRODUCTS,
    ),
    writing(
        "drawer-rename",
        [
            MORE,
            ("click", 'role=menuitem[name="Rename"]'),
            ("fill", "label=Product name", "%name%"),
            ("click", button("Apply")),
        ],
        record={"id": "SKU-703", "name": "Desk lamp"},
        replays=[{"id": "SKU-724", "name": 'Monitor arm 27"'}, {"id": "SKU-709", "name": "Kuvert, weiß"}],
        refused=[{"id": "SKU-707", "name": "Ring binder"}],
    ),
    writing(
        "dialog-remove",
        [MORE, ("click", 'role=menuitem[name="Remove"]'), ("click", button("Remove"))],
        stores=deletion,
        record={"id": "SKU-702"},
        replays=[{"id": "SKU-723"}, {"id": "SKU-710"}],
        refused=[{"id": "SKU-707"}],
    ),
]
