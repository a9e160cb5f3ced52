"""One order form, filled in the same way in each toolkit. A missing toolkit fails, and names its Debian packages."""

import subprocess
from pathlib import Path

import pytest

from tests.surfaces.desktop.driver import Driver

pytestmark = pytest.mark.long

APPS = Path(__file__).parents[2] / "apps"
FORMS = {
    "swing": (("java", APPS / "SwingOrders.java"), "default-jdk libatk-wrapper-java-jni"),
    "gtk4": (("/usr/bin/python3", APPS / "gtk4_orders.py"), "python3-gi gir1.2-gtk-4.0 gir1.2-adw-1"),
    "qt5": (("/usr/bin/python3", APPS / "qt_orders.py", "5"), "python3-pyqt5"),
    "qt6": (("/usr/bin/python3", APPS / "qt_orders.py", "6"), "python3-pyqt6 qt6-qpa-plugins"),
}
ORDERS = [
    {"Name": f"Order {n}", "Amount": str(n * 3) if n % 5 else "", "Paid": str(n % 2 == 0).lower()} for n in range(1, 71)
]


def require(packages):
    found = subprocess.run(["dpkg-query", "--show", *packages.split()], capture_output=True, check=False)
    assert found.returncode == 0, f"Run `sudo apt-get install {packages}`."


@pytest.mark.parametrize("toolkit", FORMS)
def test_a_form_is_filled_and_its_table_is_read_whole(programs, tmp_path, toolkit):
    command, packages = FORMS[toolkit]
    require(packages)
    with Driver(map(str, command), tmp_path, timeout=90) as form:
        for step in (
            ("fill", "label=Customer", "Zoë 王"),
            ("fill", "label=Quantity", "7"),
            ("select", "label=Country", "Country 40"),
            ("check", "label=Urgent"),
            ("click", "text=South"),
            ("click", "text=History"),
            ("click", "text=Order 66"),
            ("menu", "File > Save"),
        ):
            form.do(*step, timeout=60)
        table = "role=treegrid" if toolkit == "gtk4" else "role=table"
        assert form.do("get", "table", table, timeout=60).value == ORDERS
    saved = ["customer=Zoë 王", "quantity=7", "country=Country 40", "urgent=true", "depot=South", "order=Order 66"]
    assert (tmp_path / "saved.txt").read_text().splitlines() == saved


@pytest.mark.parametrize("toolkit", ["gtk4", "qt6"])
def test_an_option_is_chosen_from_a_list_that_is_open_already(programs, tmp_path, toolkit):
    command, packages = FORMS[toolkit]
    require(packages)
    with Driver(map(str, command), tmp_path, timeout=90) as form:
        for step in (("expand", "label=Country"), ("select", "label=Country", "Country 3"), ("menu", "File > Save")):
            form.do(*step, timeout=20)
    assert "country=Country 3" in (tmp_path / "saved.txt").read_text().splitlines()


def test_a_page_in_a_window_of_chromium_is_filled_and_read(programs, tmp_path):
    require("chromium")
    offline = ("--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND")
    page = f"--app={(APPS / 'orders.html').as_uri()}"
    command = ("chromium", "--no-sandbox", "--no-first-run", *offline, f"--user-data-dir={tmp_path}", page)
    with Driver(command, tmp_path, timeout=90) as form:
        for step in (("fill", "label=Customer", "Zoë"), ("select", "label=Country", "Japan"), ("click", "text=Save")):
            form.do(*step, timeout=60)
        assert form.do("get", "text", "text=Saved").value == "Saved Zoë Japan false"
        rows = [{"Name": "Order 1", "Amount": "3"}, {"Name": "Order 2", "Amount": ""}]
        assert form.do("get", "table", "role=table").value == rows
        form.do("click", "text=Archive")
        assert "Archived" in form.snapshot()


INVOICES = {
    "gtk3": (("/usr/bin/python3", APPS / "gtk_invoice.py"), "python3-gi gir1.2-gtk-3.0"),
    "swing": (("java", APPS / "SwingInvoice.java"), FORMS["swing"][1]),
    "qt5": (("/usr/bin/python3", APPS / "qt_invoice.py", "5"), FORMS["qt5"][1]),
    "qt6": (("/usr/bin/python3", APPS / "qt_invoice.py", "6"), FORMS["qt6"][1]),
}


@pytest.mark.parametrize("toolkit", INVOICES)
def test_dates_cells_and_files_are_entered_as_the_application_expects(programs, tmp_path, toolkit):
    command, packages = INVOICES[toolkit]
    require(packages)
    with Driver(map(str, command), tmp_path, timeout=90) as form:

        def take(*steps, row=""):
            for step in steps:
                form.do(*step, row=row, timeout=60)

        def saved():
            return dict(line.split("=") for line in (tmp_path / "saved.txt").read_text().splitlines())

        take(("fill", "label=Due", "2027-03-15"), ("fill", "label=Price", "12.5"), ("select", "label=City", "Paris"))
        take(("fill", "label=City", "Par"), ("fill", "label=Notes", "one"), ("check", "label=Card"))
        take(("fill", "label=Reference", "R-1"), ("click", "text=Apply"))  # it is handed over only as it is left
        head = {"due": "2027-03-15", "price": "12.5", "city": "Par", "notes": "one", "card": "true", "reference": "R-1"}
        assert saved().items() >= head.items()
        take(("click", "text=Lines"))
        take(("fill", 'role=cell[name="Count"]', "7"), ("fill", "label=Remark", "zinc 王"), row="Nut")
        take(("select", "label=Unit", "kg"), ("check", "label=Sent"), row="Nut")
        assert "opens no field" in form.fails("fill", "text=Bolt", "Screw", timeout=20).message
        take(("click", "text=Accounts"), ("expand", "text=Costs"), ("fill", "text=Travel", "Trips"))
        names = [next(iter(row.values())) for row in form.do("get", "table", "role=treegrid").value]
        in_swing = ["All", "Costs", "Trips", *(f"Sales {n}" for n in range(1, 31))]
        assert names == (in_swing if toolkit == "swing" else ["Costs", "Trips", "Sales"])
        take(("menu", "File > Export"), ("fill", "label=Name", str(tmp_path / "out.txt")))
        take(("click", 'role=button[name="Save"]'), ("click", "text=File"), ("click", "text=Save"))
    assert saved().items() >= {"nut": "7,zinc 王,kg", "sent": "true", "account": "Trips", "file": "out.txt"}.items()
