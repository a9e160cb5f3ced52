"""A stock room on Dash 4: its own dropdown, date picker, tabs and data table, with every change sent as a callback."""

from pathlib import Path

from bench.field.job import Job
from bench.field.support import SITES, column, pypi, rows

PRICES = {
    "spring.csv": [("A-501", "4.20"), ("A-502", "5.10")],
    "Preise März.csv": [(f"A-{510 + n}", f"{n + 1}.95") for n in range(12)],
    "O'Neil (2).csv": [("A-530", "0.35"), ("A-531", "0.45"), ("A-532", "0.55")],
}


def install(home):
    pypi(home, "dash==4.5.2")


def serve(copy):
    outbox = copy.data / "outbox"
    outbox.mkdir()
    for name, prices in PRICES.items():
        (outbox / name).write_text("code,price\n" + "".join(f"{code},{price}\n" for code, price in prices))
    (outbox / "guests.csv").write_text("name,table\nAda,4\n")
    copy.start(copy.home / "venv/bin/python", SITES / "dash_stock.py", str(copy.port), cwd=copy.data)


def booked(copy, values, _):
    query = "select article, quantity, day, state from delivery where note = ?"
    wanted = values["article"], int(values["quantity"]), values["day"], values["state"]
    return rows(copy.data / "stock.db", query, values["note"]) == [wanted]


def edited(copy, values, _):
    changed = rows(copy.data / "stock.db", "select code, minimum from article where minimum != 10")
    return set(changed) == {(each["code"], int(each["minimum"])) for each in EDITS[: EDITS.index(values) + 1]}


def listed(copy, values, outputs):
    wanted = rows(copy.data / "stock.db", "select code, name from article where room = ?", values["room"])
    return [(row["Code"], row["Name"]) for row in outputs["stock"]] == wanted


def deleted(copy, values, _):
    left = column(copy.data / "stock.db", "select name from supplier")
    gone = DROPPED[: DROPPED.index(values["name"]) + 1]
    return len(left) == 7 - len(gone) and set(gone).isdisjoint(left)


def imported(copy, values, _):
    stored = rows(copy.data / "stock.db", "select code, price from price")
    return all(stored.count(price) == 1 for price in PRICES[Path(values["file"]).name])


EDITS = [{"code": "A-503", "minimum": "150"}, {"code": "A-511", "minimum": "4"}, {"code": "A-534", "minimum": "1200"}]
DROPPED = ["Müller Büro", "O'Neil Paper", "North"]
JOBS = [
    Job(
        "book-delivery",
        "/",
        [
            ("fill", "label=Delivery note", "%note%"),
            ("select", "#article", "%article%"),
            ("fill", "label=Quantity", "%quantity%"),
            ("fill", 'role=textbox[name="Select Date"]', "%day%"),
            ("press", "Tab"),
            ("check", "label=%state%"),
            ("click", 'role=button[name="Book delivery"]'),
        ],
        booked,
        record={"note": "DN-7741", "article": "Toner M", "quantity": "120", "day": "2025-03-14", "state": "Dented"},
        replays=[
            {
                "note": 'Lieferschein "März" 8',
                "article": "Painter's tape XL",
                "quantity": "6",
                "day": "2025-12-01",
                "state": "Wet",
            },
            {
                "note": "納品書 2024/0229",
                "article": "Marker L",
                "quantity": "2500",
                "day": "2024-02-29",
                "state": "Intact",
            },
        ],
        refused=[{"note": "DN-7741", "article": "Binder S", "quantity": "300", "day": "2025-05-05", "state": "Wet"}],
    ),
    Job(
        "edit-minimum",
        "/",
        [
            ("click", "text=Minimums"),
            ("click", "td[data-dash-column=Minimum]", "--row", "%code%"),
            ("fill", "td input", "%minimum%"),
            ("press", "Enter"),
            ("click", 'role=button[name="Save minimums"]'),
        ],
        edited,
        record=EDITS[0],
        replays=EDITS[1:],
        refused=[{"code": "A-507", "minimum": "a dozen"}],
    ),
    Job(
        "list-room",
        "/",
        [
            ("click", "text=Rooms"),
            ("select", "#room", "%room%"),
            ("get", "table", "#stock table", "--into", "stock", "--next", "button.next-page"),
        ],
        listed,
        record={"room": "Zürich"},
        replays=[{"room": "Oslo"}, {"room": "King's Lynn"}],
    ),
    Job(
        "delete-supplier",
        "/",
        [
            ("click", "text=Suppliers"),
            ("check", "role=checkbox", "--row", "%name%"),
            ("click", 'role=button[name="Delete selected"]'),
            ("dialog", "accept"),
        ],
        deleted,
        record={"name": DROPPED[0]},
        replays=[{"name": name} for name in DROPPED[1:]],
        refused=[{"name": "Harbour Ltd"}],
    ),
    Job(
        "import-prices",
        "/",
        [("click", "text=Prices"), ("upload", "text=Drop a price list here", "%file%")],
        imported,
        record={"file": "%data%/outbox/spring.csv"},
        replays=[{"file": "%data%/outbox/Preise März.csv"}, {"file": "%data%/outbox/O'Neil (2).csv"}],
        refused=[{"file": "%data%/outbox/guests.csv"}],
    ),
]
