"""Weka 3.6 (Swing): the viewer of a data mining workbench, which edits a table of records in its cells."""

from bench.field.documents import Documents, named_file, write
from bench.field.job import debian

COLUMNS = {"article": "string", "stock": "numeric", "price": "numeric", "shelf": "numeric"}
ROWS = {"Binder": "40,3,11", "Cable": "25,7,12", "Lamp": "8,35,14", "Toner": "15,60,17"}
LINES = [f"{article},{figures}" for article, figures in ROWS.items()]
VIEWER = "java -Duser.home=%data% -cp /usr/share/java/weka.jar weka.gui.arffviewer.ArffViewer {}"


def install(home):
    debian("weka", "default-jre", "libatk-wrapper-java-jni")


def serve(copy):
    head = [f"@attribute {name} {kind}" for name, kind in COLUMNS.items()]
    write(TABLES.path(copy), "\n".join(["@relation inventory", *head, "@data", *LINES, ""]))
    TABLES.hand_out(copy, JOBS)


def records(file):
    return file.read_text(encoding="utf-8").partition("@data")[2].split()


def repriced(values):
    stock, old, shelf = ROWS[values["article"]].split(",")
    return [f"{values['article']},{stock},{price},{shelf}" for price in (old, values["price"])]


def has_exported(copy, values, _):
    return named_file(copy, values).read_text(encoding="utf-8").split() == [",".join(COLUMNS), *LINES]


TABLES = Documents(VIEWER, ".arff", records)
SAVE = ("menu", "File > Save")
JOBS = [
    TABLES.editing(
        "change-price",
        [("fill", "label=price", "%price%", "--row", "%article%"), SAVE],
        repriced,
        record={"article": "Cable", "price": "7.5"},
        replays=[{"article": "Toner", "price": "64.95"}, {"article": "Binder", "price": "2.75"}],
        refused=[{"article": "Stapler", "price": "9.5"}],
    ),
    TABLES.editing(
        "delete-record",
        [("click", "text=%article%"), ("menu", "Edit > Delete instance"), SAVE],
        lambda values: [f"{values['article']},{ROWS[values['article']]}"],
        record={"article": "Lamp"},
        replays=[{"article": "Binder"}, {"article": "Toner"}],
        refused=[{"article": "Stapler"}],
    ),
    TABLES.reading(
        "export-csv",
        [
            ("menu", "File > Save as"),
            ("select", "label=Files of Type", "CSV file: comma separated files (*.csv)"),
            ("fill", "label=File Name", "%file%"),
            ("click", 'role=button[name="Save"]'),
        ],
        has_exported,
        record={"file": "%data%/march.csv"},
        replays=[{"file": "%data%/Bestände.csv"}, {"file": "%data%/year end.csv"}],
    ),
]
