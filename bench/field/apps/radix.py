"""Radix Themes and Primitives on React: forms, tabs, dialogs, and menus with a submenu."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy
from bench.field.library import REACT, back_end, bundle, button, deletion, writing
from bench.field.samples import COUNTRIES, invoices

OPEN_MENU = ("click", button("Open menu"), "--row", "%id%")


def install(home: Path) -> None:
    packages = f"@radix-ui/themes@3.3.0 radix-ui@1.10.1 @radix-ui/react-icons@1.3.2 {REACT}"
    bundle(home, "radix.jsx", packages, title="Billing")


def serve(copy: Copy) -> None:
    tables = dict.fromkeys(("dialog-edit", "alert-delete", "context-menu"), invoices(26))
    refusals = {
        "taken@": (422, "This person is already a member"),
        "Sunday": (200, "Digests go out on working days only"),
        "INV-4008": (200, "This invoice is locked by an audit"),
    }
    back_end(copy, tables | {"countries": COUNTRIES}, refusals)


JOBS = [
    writing(
        "invite",
        [
            ("fill", "label=Email", "%email%"),
            ("select", "label=Country", "%country%"),
            ("check", 'role=radio[name="%role%"]'),
            ("check", "label=Can see billing"),
            ("click", button("Send invitation")),
        ],
        stores=lambda v: v | {"billing": True},
        record={"email": "robin@example.com", "country": "Brazil", "role": "Editor"},
        replays=[
            {"email": "o'neill@example.org", "country": "Vietnam", "role": "Administrator"},
            {"email": "kim+work@example.net", "country": "Côte d'Ivoire", "role": "Viewer"},
        ],
        refused=[{"email": "taken@example.com", "country": "Chile", "role": "Editor"}],
    ),
    writing(
        "settings",
        [
            ("click", 'role=tab[name="Notifications"]'),
            ("check", "label=Weekly digest"),
            ("uncheck", "label=Product news"),
            ("select", "label=Send on", "%day%"),
            ("fill", "label=Footer", "%footer%"),
            ("click", button("Save preferences")),
        ],
        stores=lambda v: v | {"digest": True, "marketing": False},
        record={"day": "Wednesday", "footer": "Questions go to the front desk"},
        replays=[{"day": "Friday", "footer": 'Grüße,\nthe "night" shift'}, {"day": "Monday", "footer": "Do not reply"}],
        refused=[{"day": "Sunday", "footer": "Have a good week"}],
    ),
    writing(
        "dialog-edit",
        [
            OPEN_MENU,
            ("click", 'role=menuitem[name="Edit"]'),
            ("fill", "label=Customer", "%customer%"),
            ("select", "label=Status", "%status%"),
            ("click", button("Save")),
        ],
        record={"id": "INV-4003", "customer": "Maple Office", "status": "Paid"},
        replays=[
            {"id": "INV-4024", "customer": "Weiß & Partner", "status": "Written off"},
            {"id": "INV-4010", "customer": "Harbour Cafe", "status": "Overdue"},
        ],
        refused=[{"id": "INV-4008", "customer": "Delta Survey", "status": "Open"}],
    ),
    writing(
        "alert-delete",
        [OPEN_MENU, ("click", 'role=menuitem[name="Delete"]'), ("click", button("Continue"))],
        stores=deletion,
        record={"id": "INV-4002"},
        replays=[{"id": "INV-4025"}, {"id": "INV-4011"}],
        refused=[{"id": "INV-4008"}],
    ),
    writing(
        "context-menu",
        [
            ("click", "text=%id%", "--button", "right"),
            ("click", 'role=menuitem[name="Mark as"]'),
            ("click", 'role=menuitem[name="%status%"]'),
        ],
        record={"id": "INV-4006", "status": "Paid"},
        replays=[{"id": "INV-4023", "status": "Written off"}, {"id": "INV-4001", "status": "Overdue"}],
        refused=[{"id": "INV-4008", "status": "Paid"}],
    ),
]
