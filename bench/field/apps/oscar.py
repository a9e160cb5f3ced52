"""The dashboard of Oscar, a shop on Django: forms in tabs, searching selects, a rich-text editor and date pickers."""

import html
import re
import shutil

from bench.field.job import Job, shell
from bench.field.support import SITES, column, pypi, rows

SECRETS = {"password": "field-pass-1"}
ENV = {"PYTHONPATH": str(SITES), "DJANGO_SETTINGS_MODULE": "oscar_shop"}


def install(home):
    pypi(home, "django-oscar[sorl-thumbnail]==4.2.1", "Django==5.2.20")
    # Without this line, the page falls back on the jQuery that Oscar ships.
    shell("sed -i /ajax.googleapis.com/d venv/lib/*/site-packages/oscar/templates/oscar/base.html; mkdir -p seed", home)
    admin = " ".join(f"{name}={value}" for name, value in ENV.items()) + " ../venv/bin/django-admin"
    shell(f"{admin} migrate; {admin} shell < {SITES}/oscar_seed.py", home / "seed")


def serve(copy):
    shutil.copytree(copy.home / "seed", copy.data, dirs_exist_ok=True)
    copy.start(
        copy.home / "venv/bin/django-admin", "runserver", "--noreload", f"127.0.0.1:{copy.port}", cwd=copy.data, env=ENV
    )


def created(copy, values, _):
    query = """select upc, product.description, category.name, partner_sku, num_in_stock, price
        from catalogue_product product join catalogue_productcategory link on link.product_id = product.id
        join catalogue_category category on category.id = category_id
        join partner_stockrecord stock on stock.product_id = product.id where title = ?"""
    found = rows(copy.data / "shop.db", query, values["title"])
    plain = [(upc, html.unescape(re.sub("<[^>]*>", "", text)), *rest) for upc, text, *rest in found]
    texts = (values[name] for name in ("upc", "text", "category", "sku"))
    return plain == [(*texts, int(values["stock"]), float(values["price"]))]


def repriced(copy, values, _):
    query = """select title, price from catalogue_product product join partner_stockrecord on product_id = product.id
        where upc like '400%' and price != upc - 400090"""
    wanted = {(each["title"], float(each["price"])) for each in PRICES[: PRICES.index(values) + 1]}
    return set(rows(copy.data / "shop.db", query)) == wanted


def deleted(copy, values, _):
    left = column(copy.data / "shop.db", "select title from catalogue_product where upc like '400%'")
    gone = DROPPED[: DROPPED.index(values["title"]) + 1]
    return len(left) == 30 - len(gone) and set(gone).isdisjoint(left)


def issued(copy, values, _):
    query = """select voucher.name, voucher.start_datetime, voucher.end_datetime, offer.name
        from voucher_voucher voucher join voucher_voucher_offers on voucher_id = voucher.id
        join offer_conditionaloffer offer on offer.id = conditionaloffer_id where code = ?"""
    wanted = values["name"], values["start"], values["end"], values["offer"]
    return rows(copy.data / "shop.db", query, values["code"]) == [wanted]


def advanced(copy, values, _):
    changed = rows(copy.data / "shop.db", "select number, status from order_order where status != 'Pending'")
    batches = BATCHES[: BATCHES.index(values) + 1]
    return set(changed) == {(batch[key], batch["status"]) for batch in batches for key in ("one", "other")}


PRICES = [
    {"title": "Lantern, blue", "price": "31.5"},
    {"title": "Baker's tray, red", "price": "1299.99"},
    {"title": "風鈴, grey", "price": "7"},
]
DROPPED = ["Doormat, green", "Crème dish, white", "Baker's tray, grey"]
BATCHES = [
    {"one": "100215", "other": "100213", "status": "Packed"},
    {"one": "100210", "other": "100202", "status": "On hold"},
    {"one": "100201", "other": "100216", "status": "Cancelled"},
]
SIGN_IN = [
    ("fill", "label=Username", "manager@shop.example"),
    ("fill", "label=Password", "{{ password }}"),
    ("click", 'role=button[name="Login"]'),
]
SEARCH = [("fill", "input[name=title]", "%title%"), ("click", 'role=button[name="Search"]')]
JOBS = [
    Job(
        "new-product",
        "/dashboard/catalogue/",
        [
            *SIGN_IN,
            ("select", "label=Create a new product of type", "Homeware"),
            ("click", "text=New Product"),
            ("fill", "label=Title", "%title%"),
            ("fill", "label=UPC", "%upc%"),
            ("fill", "#tinymce", "%text%"),
            ("click", 'role=link[name="Categories"]'),
            ("select", "#product_category [role=combobox]", "%category%"),
            ("click", "text=Stock and pricing"),
            ("select", "#product_stock [role=combobox]", "Depot"),
            ("fill", "#id_stockrecords-0-partner_sku", "%sku%"),
            ("fill", "#id_stockrecords-0-num_in_stock", "%stock%"),
            ("fill", "#id_stockrecords-0-price", "%price%"),
            ("click", 'role=button[name="Save"]'),
        ],
        created,
        record={
            "title": "Egg timer",
            "upc": "500101",
            "text": "It rings loudly.",
            "category": "Kitchen",
            "sku": "ET-77",
            "stock": "120",
            "price": "6.5",
        },
        replays=[
            {
                "title": 'Zoë\'s "Moon" lamp',
                "upc": "500102",
                "text": "Soft & warm, für Kinder <3.",
                "category": "Children's room",
                "sku": "ML/8",
                "stock": "4",
                "price": "1049.99",
            },
            {
                "title": "植木鉢",
                "upc": "500103",
                "text": "It stands frost. " * 6 + "Glazed.",
                "category": "Garden",
                "sku": "UB-2024-XL",
                "stock": "2500",
                "price": "18",
            },
        ],
        refused=[
            {
                "title": "Second teapot",
                "upc": "400100",
                "text": "This code is taken.",
                "category": "Kitchen",
                "sku": "TP-2",
                "stock": "300",
                "price": "9.5",
            }
        ],
    ),
    Job(
        "change-price",
        "/dashboard/catalogue/",
        [
            *SIGN_IN,
            *SEARCH,
            ("click", 'role=link[name="%title%"]'),
            ("click", "text=Stock and pricing"),
            ("fill", "#id_stockrecords-0-price", "%price%"),
            ("click", 'role=button[name="Save"]'),
        ],
        repriced,
        record=PRICES[0],
        replays=PRICES[1:],
        refused=[{"title": "Teapot, red", "price": "4.999"}],
    ),
    Job(
        "delete-product",
        "/dashboard/catalogue/",
        [
            *SIGN_IN,
            *SEARCH,
            ("click", 'role=button[name="Actions"]', "--row", "%title%"),
            ("click", 'role=link[name="Delete"]'),
            ("click", 'role=button[name="Delete"]'),
        ],
        deleted,
        record={"title": DROPPED[0]},
        replays=[{"title": title} for title in DROPPED[1:]],
        refused=[{"title": DROPPED[0]}],
    ),
    Job(
        "new-coupon",
        "/dashboard/vouchers/",
        [
            *SIGN_IN,
            ("click", "text=Create new coupon"),
            ("fill", "label=Name", "%name%"),
            ("fill", "label=Code", "%code%"),
            ("fill", "label=Start datetime", "%start%"),
            ("fill", "label=End datetime", "%end%"),
            ("select", "label=Which offers apply", "%offer%"),
            ("click", 'role=button[name="Save"]'),
        ],
        issued,
        record={
            "name": "Newsletter readers",
            "code": "NEWS10",
            "start": "2041-03-01 09:00:00",
            "end": "2041-03-31 18:30:00",
            "offer": "Mother's day",
        },
        replays=[
            {
                "name": 'Fête "d\'été"',
                "code": "ETE-2041",
                "start": "2041-06-21 00:00:00",
                "end": "2041-09-22 23:59:00",
                "offer": "Soldes d'été",
            },
            {
                "name": "春のセール",
                "code": "HARU",
                "start": "2040-02-29 12:15:00",
                "end": "2042-01-05 07:45:00",
                "offer": "Spring sale",
            },
        ],
        refused=[
            {
                "name": "Backwards",
                "code": "BACK5",
                "start": "2041-05-10 10:00:00",
                "end": "2041-05-02 10:00:00",
                "offer": "Spring sale",
            }
        ],
    ),
    Job(
        "advance-orders",
        "/dashboard/orders/",
        [
            *SIGN_IN,
            ("check", "role=checkbox", "--row", "%one%"),
            ("check", "role=checkbox", "--row", "%other%"),
            ("select", "select[name=new_status]", "%status%"),
            ("click", 'role=button[name="Change status"]'),
        ],
        advanced,
        record=BATCHES[0],
        replays=BATCHES[1:],
        refused=[{"one": "100215", "other": "100213", "status": "Cancelled"}],
    ),
]
