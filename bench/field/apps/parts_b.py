"""More parts with one purpose each: Tiptap, Handsontable, and layui's form and table in Chinese."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy
from bench.field.library import back_end, bundle, button, deletion, reading, writing
from bench.field.samples import CHINESE_COMPANIES, contracts, invoices

INVOICES = invoices(90)


def install(home: Path) -> None:
    packages = "@tiptap/core@3.35.3 @tiptap/starter-kit@3.35.3 handsontable@18.1.1 layui@2.13.6"
    bundle(home, "parts_b.js", packages, title="Service desk")


def serve(copy: Copy) -> None:
    tables = {"sheet-read": INVOICES, "sheet-edit": INVOICES, "layui-delete": contracts(34)}
    refusals = {
        "T-880": (422, "This ticket is closed."),
        "INV-4006": (200, "This invoice has been booked."),
        "云帆食品": (200, "该客户已停止合作"),
        "HT-3002": (200, "合同已生效，无法删除"),
    }
    back_end(copy, tables | {"companies": CHINESE_COMPANIES}, refusals)


JOBS = [
    writing(
        "tiptap",
        [("fill", "label=Ticket", "%ticket%"), ("fill", ".tiptap", "%text%"), ("click", button("Send reply"))],
        record={"ticket": "T-512", "text": "Your parcel left us today."},
        replays=[
            {"ticket": "T-640", "text": 'Dear Zoë,\nWe refunded 12 € for the "large" size.\nIt\'s on its way.'},
            {"ticket": "T-733", "text": "Delivery takes <3 days & is free."},
        ],
        refused=[{"ticket": "T-880", "text": "Is this still a problem?"}],
    ),
    reading(
        "sheet-read",
        [("get", "table", "#sheet", "--into", "rows")],
        columns={"Invoice": "id", "Customer": "customer", "Amount": "amount"},
        rows=lambda _: INVOICES,
    ),
    writing(
        "sheet-edit",
        [
            ("dblclick", "td.amount", "--row", "%id%"),
            ("fill", "textarea.handsontableInput", "%amount%"),
            ("press", "Enter"),
        ],
        stores=lambda v: v | {"amount": float(v["amount"])},
        record={"id": "INV-4004", "amount": "1180"},
        replays=[{"id": "INV-4009", "amount": "62.5"}, {"id": "INV-4071", "amount": "3400"}],
        refused=[{"id": "INV-4006", "amount": "950"}],
    ),
    writing(
        "layui-form",
        [
            ("fill", "[name=title]", "%title%"),
            ("select", 'role=textbox[name="请选择客户"]', "%customer%"),
            ("fill", "#date", "%date%"),
            ("click", "text=%kind%"),
            ("click", button("立即提交")),
        ],
        record={"title": "办公用品框架协议", "customer": "青松食品", "date": "2027-03-18", "kind": "销售"},
        replays=[
            {"title": "仓库“B区”续租", "customer": "云帆物流", "date": "2027-12-01", "kind": "租赁"},
            {"title": "空调维保 2028", "customer": "海川电器", "date": "2028-02-29", "kind": "采购"},
        ],
        refused=[{"title": "年货订单", "customer": "云帆食品", "date": "2027-01-12", "kind": "销售"}],
    ),
    writing(
        "layui-delete",
        [("click", "text=删除", "--row", "%id%"), ("click", "text=确认删除")],
        stores=deletion,
        record={"id": "HT-3004"},
        replays=[{"id": "HT-3019"}, {"id": "HT-3007"}],
        refused=[{"id": "HT-3002"}],
    ),
]
