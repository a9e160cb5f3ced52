"""A stock room on Dash. It keeps `stock.db` in the folder that it starts in, and takes its port as an argument."""

import base64
import csv
import sqlite3
import sys

from dash import Dash, Input, Output, State, dash_table, dcc, html, no_update

THINGS = ["Stapler", "Toner", "Café filter", "Painter's tape", "Envelope", "Label roll", "付箋", "Binder", "Marker"]
ARTICLES = [f"{thing} {size}" for thing in THINGS for size in ("S", "M", "L", "XL")]
ROOMS = ["Oslo", "Zürich", "King's Lynn"]
db = sqlite3.connect("stock.db", check_same_thread=False, isolation_level=None)
db.executescript("""
    create table article(code, name, room, minimum);
    create table delivery(note, article, quantity, day, state);
    create table supplier(name);
    create table price(code, price);
""")
for n, name in enumerate(ARTICLES):
    db.execute("insert into article values(?, ?, ?, 10)", [f"A-{501 + n}", name, ROOMS[n % 7 % 3]])
for name in ("Harbour Ltd", "Dupont & Fils", "O'Neil Paper", "Müller Büro", "North", "North Trading", "東京文具"):
    db.execute("insert into supplier values(?)", [name])


def articles(where="1", *values):
    found = db.execute(f"select * from article where {where}", values)
    return [dict(zip(("Code", "Name", "Room", "Minimum"), row, strict=True)) for row in found]


def suppliers():
    return [{"Supplier": name} for (name,) in db.execute("select name from supplier")]


def field(label, control):
    return html.Div([html.Label(label, htmlFor=control.id), control], style={"margin": "12px 0", "maxWidth": 420})


def good(text):
    return html.P(text, role="status", style={"color": "green"})


def bad(text):
    return html.P(text, role="alert", style={"color": "crimson"})


def layout():
    columns = [{"id": name, "name": name} for name in ("Code", "Name", "Room")]
    editable = [*columns, {"id": "Minimum", "name": "Minimum", "editable": True}]
    tabs = {
        "Deliveries": [
            field("Delivery note", dcc.Input(id="note")),
            field("Article", dcc.Dropdown(ARTICLES, id="article")),
            field("Quantity", dcc.Input(id="quantity", type="number")),
            field("Arrived on", dcc.DatePickerSingle(id="day", display_format="YYYY-MM-DD")),
            dcc.RadioItems(["Intact", "Dented", "Wet"], "Intact", id="state"),
            html.Button("Book delivery", id="book"),
            html.Div(id="booked"),
        ],
        "Minimums": [
            html.Button("Save minimums", id="save"),
            html.Div(id="saved"),
            dash_table.DataTable(articles(), editable, id="minimums"),
        ],
        "Rooms": [
            field("Room", dcc.Dropdown(ROOMS, id="room")),
            dash_table.DataTable([], columns, id="stock", page_size=6),
        ],
        "Suppliers": [
            dash_table.DataTable(suppliers(), id="suppliers", row_selectable="multi"),
            dcc.ConfirmDialogProvider(html.Button("Delete selected"), id="delete", message="Delete these suppliers?"),
            html.Div(id="deleted"),
        ],
        "Prices": [
            dcc.Upload(
                "Drop a price list here, or click to choose one",
                id="list",
                style={"border": "1px dashed", "padding": 30},
            ),
            html.Div(id="imported"),
        ],
    }
    return html.Main([html.H1("Stock room"), dcc.Tabs([dcc.Tab(parts, label=label) for label, parts in tabs.items()])])


app = Dash(__name__, title="Stock room", prevent_initial_callbacks=True)
app.layout = layout
DELIVERY = [
    State(name, "date" if name == "day" else "value") for name in ("note", "article", "quantity", "day", "state")
]


@app.callback(Output("booked", "children"), Input("book", "n_clicks"), *DELIVERY)
def book(_, *delivery):
    if not all(delivery):
        return bad("Fill in every field.")
    if db.execute("select 1 from delivery where note = ?", delivery[:1]).fetchone():
        return bad("This delivery note is booked already.")
    db.execute("insert into delivery values(?, ?, ?, ?, ?)", delivery)
    return good(f"Booked {delivery[2]} of {delivery[1]}.")


@app.callback(Output("saved", "children"), Input("save", "n_clicks"), State("minimums", "data"))
def save(_, table):
    if not all(str(row["Minimum"]).isdecimal() for row in table):
        return bad("A minimum is a whole number.")
    db.executemany("update article set minimum = cast(:Minimum as integer) where code = :Code", table)
    return good("The minimums are saved.")


@app.callback(Output("stock", "data"), Input("room", "value"))
def stock(room):
    return articles("room = ?", room)


@app.callback(
    Output("deleted", "children"),
    Output("suppliers", "data"),
    Output("suppliers", "selected_rows"),
    Input("delete", "submit_n_clicks"),
    State("suppliers", "data"),
    State("suppliers", "selected_rows"),
)
def delete(_, table, chosen):
    names = [table[n]["Supplier"] for n in chosen or []]
    if not names or "Harbour Ltd" in names:
        return bad("Choose suppliers that have no open orders."), no_update, no_update
    db.executemany("delete from supplier where name = ?", [[name] for name in names])
    return good(f"Deleted {', '.join(names)}."), suppliers(), []


@app.callback(Output("imported", "children"), Input("list", "contents"), State("list", "filename"))
def import_prices(contents, name):
    head, *prices = csv.reader(base64.b64decode(contents.partition(",")[2]).decode().splitlines())
    if head != ["code", "price"]:
        return bad(f"{name} is not a price list.")
    db.executemany("insert into price values(?, ?)", prices)
    return good(f"Imported {len(prices)} prices from {name}.")


app.run(host="127.0.0.1", port=int(sys.argv[1]), dev_tools_disable_version_check=True)
