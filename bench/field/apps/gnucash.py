"""GnuCash 4.13 (GTK 3): double-entry books, with a tree of accounts and forms for customers and accounts."""

import gzip
import re
from hashlib import md5
from xml.etree import ElementTree

from bench.field.documents import Documents, write
from bench.field.job import debian

ACCOUNTS = {"Bank": "BANK", "Büromaterial": "EXPENSE", "Postage": "EXPENSE", "Rent": "EXPENSE", "Sales": "INCOME"}
SPENT = {"Büromaterial": "84.20", "Postage": "17.65", "Rent": "950.00"}
EURO = "<cmdty:space>CURRENCY</cmdty:space><cmdty:id>EUR</cmdty:id>"
SETTINGS = """[org/gnucash/GnuCash/dialogs/new-user]
first-startup=false
[org/gnucash/GnuCash/dialogs/tip-of-the-day]
show-at-startup=false
[org/gnucash/GnuCash/general]
show-splash-screen=false
autosave-interval-minutes=0.0
currency-choice-locale=false
currency-choice-other=true
currency-other='EUR'
"""
# A run that stops half way leaves the book locked, and GnuCash would ask about that in the next one.
LAUNCHER = 'rm -f "$1.LCK"; exec gnucash "$1"\n'


def install(home):
    debian("gnucash")


def guid(tag, name):
    return f'<{tag} type="guid">{md5(name.encode(), usedforsecurity=False).hexdigest()}</{tag}>'


def account(name, kind):
    below_root = f"<act:commodity>{EURO}</act:commodity><act:commodity-scu>100</act:commodity-scu>"
    below_root += guid("act:parent", "Root Account")
    return f"""<gnc:account version="2.0.0"><act:name>{name}</act:name>{guid("act:id", name)}
<act:type>{kind}</act:type>{"" if kind == "ROOT" else below_root}</gnc:account>"""


def payment(name, amount):
    splits = "".join(
        f"""<trn:split>{guid("split:id", name + side)}<split:reconciled-state>n</split:reconciled-state>
<split:value>{cents}/100</split:value><split:quantity>{cents}/100</split:quantity>
{guid("split:account", side)}</trn:split>"""
        for side, cents in ((name, amount.replace(".", "")), ("Bank", f"-{amount.replace('.', '')}"))
    )
    date = "<ts:date>2024-03-04 10:59:00 +0000</ts:date>"
    return f"""<gnc:transaction version="2.0.0">{guid("trn:id", f"paid {name}")}<trn:currency>{EURO}</trn:currency>
<trn:date-posted>{date}</trn:date-posted><trn:date-entered>{date}</trn:date-entered>
<trn:description>March</trn:description><trn:splits>{splits}</trn:splits></gnc:transaction>"""


def serve(copy):
    write(copy.data / "config/glib-2.0/settings/keyfile", SETTINGS)
    write(copy.data / "launch.sh", LAUNCHER)
    prefixes = ("gnc", "act", "book", "cmdty", "trn", "split", "ts")
    lines = [
        '<?xml version="1.0" encoding="utf-8" ?>',
        "<gnc-v2",
        *(f' xmlns:{prefix}="http://www.gnucash.org/XML/{prefix}"' for prefix in prefixes),
        f'><gnc:book version="2.0.0">{guid("book:id", "book")}',
        account("Root Account", "ROOT"),
        *(account(name, kind) for name, kind in ACCOUNTS.items()),
        *(payment(name, amount) for name, amount in SPENT.items()),
        "</gnc:book></gnc-v2>",
    ]
    write(BOOKS.path(copy), "\n".join(lines))
    BOOKS.hand_out(copy, JOBS)


def records(file):
    stored = file.read_bytes()
    book = ElementTree.fromstring(stored if stored.startswith(b"<") else gzip.decompress(stored))
    for each in book.iterfind(".//{*}GncCustomer"):
        yield tuple(each.findtext(path) for path in ("{*}name", "{*}addr/{*}addr1", "{*}addr/{*}email"))
    for each in book.iterfind("{*}book/{*}account"):
        yield tuple(each.findtext(path) for path in ("{*}name", "{*}code", "{*}description"))
    for each in book.iterfind(".//{*}split"):
        yield each.findtext("{*}account"), each.findtext("{*}value")


def has_totals(_, values, outputs):
    shown = [re.sub(r"[^-\d.]", "", str(outputs[name])) for name in ("spent", "balance")]
    return shown == [SPENT[values["account"]], f"-{sum(map(float, SPENT.values())):.2f}"]


BOOKS = Documents("sh %data%/launch.sh {}", ".gnucash", records)
LOADED = ("wait", "text=Bank")
OK_AND_SAVE = [("click", 'role=button[name="OK"]'), ("menu", "File > Save")]
JOBS = [
    BOOKS.editing(
        "new-customer",
        [
            LOADED,
            ("menu", "Business > Customer > New Customer"),
            ("fill", "label=Company Name", "%company%"),
            ("fill", "label=Address", "%street%"),
            ("fill", "label=Email", "%email%"),
            *OK_AND_SAVE,
        ],
        lambda values: [(values["company"], values["street"], values["email"])],
        record={"company": "Quay Street Bakery", "street": "4 Quay Street", "email": "bakery@example.org"},
        replays=[
            {"company": "Müller & Söhne", "street": "Hauptstraße 12", "email": "mueller@example.org"},
            {"company": "东方贸易", "street": "南京路 88 号", "email": "dongfang@example.org"},
        ],
        refused=[{"company": "", "street": "9 Mill Lane", "email": "mill@example.org"}],
    ),
    BOOKS.editing(
        "edit-account",
        [
            LOADED,
            ("click", "text=%account%"),
            ("menu", "Edit > Edit Account"),
            ("fill", "label=Account code", "%code%"),
            ("fill", "label=Description", "%description%"),
            *OK_AND_SAVE,
        ],
        lambda values: [(values["account"], None, None), (values["account"], values["code"], values["description"])],
        record={"account": "Postage", "code": "4910", "description": "Stamps and couriers"},
        replays=[
            {"account": "Büromaterial", "code": "4930", "description": "Papier und Umschläge"},
            {"account": "Rent", "code": "4210", "description": "办公室租金"},
        ],
        refused=[{"account": "Travel", "code": "4660", "description": "Trains and hotels"}],
    ),
    BOOKS.reading(
        "read-totals",
        [
            LOADED,
            ("get", "text", 'role=cell[name="Total"]', "--row", "%account%", "--into", "spent"),
            ("get", "text", 'role=cell[name="Total"]', "--row", "Bank", "--into", "balance"),
            ("menu", "File > Quit"),
        ],
        has_totals,
        record={"account": "Rent"},
        replays=[{"account": "Büromaterial"}, {"account": "Postage"}],
    ),
]
