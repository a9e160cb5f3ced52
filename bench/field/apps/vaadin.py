"""Vaadin's web components, in German: two forms, a virtual grid, a confirmation and an upload."""

from __future__ import annotations

from datetime import datetime
from pathlib import Path

from bench.field.job import Copy
from bench.field.library import attachment, attachments, back_end, bundle, button, deletion, reading, writing
from bench.field.samples import COMPANIES, articles

STOCK = articles(130)
SAVE = ("click", button("Speichern"))
COMPONENTS = (
    "button checkbox combo-box confirm-dialog date-picker form-layout grid integer-field multi-select-combo-box "
    "notification radio-group select text-field time-picker upload vaadin-lumo-styles"
)


def install(home: Path) -> None:
    packages = " ".join(f"@vaadin/{name}@25.3.0" for name in COMPONENTS.split())
    bundle(home, "vaadin.js", packages, title="Auftragsverwaltung", lang="de")


def serve(copy: Copy) -> None:
    attachments(copy, "Quittung.txt", "Bewirtung März.txt", "km-liste.csv", "Makro.xlsm")
    refusals = {
        "Heron Print": (200, "Für diesen Kunden besteht eine Liefersperre"),
        "SKU-704": (422, "Der Artikel wird noch verwendet"),
        ".xlsm": (422, "Dateien mit Makros sind nicht erlaubt"),
    }
    back_end(copy, {"companies": COMPANIES, "read-grid": STOCK, "confirm-delete": articles(60)}, refusals)


JOBS = [
    writing(
        "order",
        [
            ("fill", "label=Betreff", "%subject%"),
            ("select", "label=Kunde", "%customer%"),
            ("select", "label=Bundesländer", "%first%", "%second%"),
            ("select", "label=Zahlungsart", "%payment%"),
            SAVE,
        ],
        stores=lambda v: {
            "subject": v["subject"],
            "customer": v["customer"],
            "regions": [v["first"], v["second"]],
            "payment": v["payment"],
        },
        record={
            "subject": "Wartung Frühjahr",
            "customer": "Fjord Paper",
            "first": "Bayern",
            "second": "Hessen",
            "payment": "Lastschrift",
        },
        replays=[
            {
                "subject": "Messe „Grün & Groß“",
                "customer": "Dünen Bau",
                "first": "Thüringen",
                "second": "Berlin",
                "payment": "Überweisung",
            },
            {
                "subject": "Nachlieferung",
                "customer": "Cedar Foods",
                "first": "Sachsen",
                "second": "Bremen",
                "payment": "Rechnung",
            },
        ],
        refused=[
            {
                "subject": "Kataloge",
                "customer": "Heron Print",
                "first": "Hamburg",
                "second": "Berlin",
                "payment": "Kreditkarte",
            }
        ],
    ),
    writing(
        "appointment",
        [
            ("fill", "label=Datum", "%day%"),
            ("fill", "label=Uhrzeit", "%time%"),
            ("fill", "label=Teilnehmer", "%people%"),
            ("check", "label=%place%"),
            ("check", "label=Erinnerung senden"),
            SAVE,
        ],
        stores=lambda v: v | {"day": f"{datetime.strptime(v['day'], '%d.%m.%Y'):%F}", "reminder": True},
        record={"day": "15.03.2027", "time": "09:30", "people": "4", "place": "Video"},
        replays=[
            {"day": "02.11.2027", "time": "16:00", "people": "12", "place": "Außer Haus"},
            {"day": "29.02.2028", "time": "13:30", "people": "2", "place": "Büro"},
        ],
        refused=[{"day": "10.06.2025", "time": "11:00", "people": "3", "place": "Video"}],
    ),
    reading(
        "read-grid",
        [("get", "table", "vaadin-grid", "--into", "rows")],
        columns={"Artikelnummer": "id", "Bezeichnung": "name", "Bestand": "stock"},
        rows=lambda _: STOCK,
    ),
    writing(
        "confirm-delete",
        [("click", button("Löschen"), "--row", "%id%"), ("click", button("Endgültig löschen"))],
        stores=deletion,
        record={"id": "SKU-703"},
        replays=[{"id": "SKU-706"}, {"id": "SKU-748"}],
        refused=[{"id": "SKU-704"}],
    ),
    writing(
        "upload",
        [("upload", button("Dateien hochladen"), "%file%")],
        stores=attachment,
        record={"file": "%data%/Quittung.txt"},
        replays=[{"file": "%data%/Bewirtung März.txt"}, {"file": "%data%/km-liste.csv"}],
        refused=[{"file": "%data%/Makro.xlsm"}],
    ),
]
