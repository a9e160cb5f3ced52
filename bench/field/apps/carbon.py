"""Carbon on React: list boxes, date pickers, and a paged table with batch actions and an overflow menu."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy
from bench.field.library import REACT, back_end, bundle, button, deletion, reading, writing
from bench.field.samples import COUNTRIES, invoices

INVOICES = invoices(36)


def install(home: Path) -> None:
    bundle(home, "carbon.jsx", f"@carbon/react@1.117.0 @carbon/styles@1.121.0 {REACT}", title="Self-service")


def serve(copy: Copy) -> None:
    tables = dict.fromkeys(("read-pages", "batch-delete", "modal-edit"), INVOICES)
    refusals = {"Payroll": (422, "Payroll access is granted by HR"), "INV-4005": (200, "The invoice has been exported")}
    back_end(copy, tables | {"countries": COUNTRIES}, refusals)


JOBS = [
    writing(
        "access",
        [
            ("fill", "label=Employee", "%name%"),
            ("select", "label=Office location", "%country%"),
            ("select", "label=Systems", "%first%", "%second%"),
            ("select", "label=Access level", "%level%"),
            ("click", button("Submit request")),
        ],
        stores=lambda v: {
            "name": v["name"],
            "country": v["country"],
            "level": v["level"],
            "systems": sorted([v["first"], v["second"]]),
        },
        record={"name": "Robin Field", "country": "Denmark", "first": "Billing", "second": "CRM", "level": "Owner"},
        replays=[
            {
                "name": "Zoë D'Arcy",
                "country": "Uruguay",
                "first": "Wiki",
                "second": "Archive",
                "level": "Read and write",
            },
            {"name": "Kim Vale", "country": "Niger", "first": "Help desk", "second": "Reporting", "level": "Read"},
        ],
        refused=[{"name": "Sam Brook", "country": "Italy", "first": "Payroll", "second": "CRM", "level": "Owner"}],
    ),
    writing(
        "leave",
        [
            ("fill", "label=Start date", "%start%"),
            ("fill", "label=End date", "%end%"),
            ("fill", "label=Hours per day", "%hours%"),
            ("check", "label=%kind%"),
            ("check", "label=Notify my team"),
            ("click", button("Book time off")),
        ],
        stores=lambda v: v | {"hours": int(v["hours"]), "notify": True},
        record={"start": "03/15/2027", "end": "03/19/2027", "hours": "6", "kind": "Training"},
        replays=[
            {"start": "12/20/2027", "end": "01/07/2028", "hours": "10", "kind": "Parental leave"},
            {"start": "07/05/2027", "end": "07/09/2027", "hours": "4", "kind": "Vacation"},
        ],
        refused=[{"start": "05/03/2027", "end": "05/04/2027", "hours": "16", "kind": "Training"}],
    ),
    reading(
        "read-pages",
        [("get", "table", "table", "--next", button("Next page"), "--into", "rows")],
        columns={"Invoice": "id", "Customer": "customer", "Amount": "amount"},
        rows=lambda _: INVOICES,
    ),
    writing(
        "batch-delete",
        [("check", "role=checkbox", "--row", "%id%"), ("click", button("Delete"))],
        stores=deletion,
        record={"id": "INV-4003"},
        replays=[{"id": "INV-4010"}, {"id": "INV-4001"}],
        refused=[{"id": "INV-4005"}],
    ),
    writing(
        "modal-edit",
        [
            ("click", button("Options"), "--row", "%id%"),
            ("click", 'role=menuitem[name="Change amount"]'),
            ("fill", "label=New amount", "%amount%"),
            ("click", button("Save")),
        ],
        stores=lambda v: v | {"amount": float(v["amount"])},
        record={"id": "INV-4002", "amount": "1320"},
        replays=[{"id": "INV-4009", "amount": "47.50"}, {"id": "INV-4006", "amount": "905"}],
        refused=[{"id": "INV-4005", "amount": "610"}],
    ),
]
