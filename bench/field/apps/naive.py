"""Naive UI on Vue, in Chinese: two forms, a virtual table, a confirmation and an upload."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy
from bench.field.library import VUE, attachment, attachments, back_end, bundle, button, deletion, reading, writing
from bench.field.samples import CHINESE_COMPANIES, contracts

CONTRACTS = contracts(120)
SUBMIT = ("click", button("提交"))


def install(home: Path) -> None:
    bundle(home, "naive.js", f"naive-ui@2.45.3 {VUE}", title="办公平台", lang="zh-CN")


def serve(copy: Copy) -> None:
    attachments(copy, "车票.txt", "住宿发票 (3月).txt", "taxi.csv", "凭证.zip")
    tables = {"companies": CHINESE_COMPANIES, "read-virtual": CONTRACTS, "confirm-delete": contracts(30)}
    refusals = {
        "云帆电器": (200, "该客户由其他同事负责"),
        "HT-3005": (200, "合同已生效，无法删除"),
        ".zip": (422, "不能上传压缩包"),
    }
    back_end(copy, tables, refusals)


JOBS = [
    writing(
        "visit",
        [
            ("fill", "label=拜访主题", "%subject%"),
            ("select", "label=客户", "%customer%"),
            ("select", "label=同行部门", "%first%", "%second%"),
            SUBMIT,
        ],
        stores=lambda v: {"subject": v["subject"], "customer": v["customer"], "teams": [v["first"], v["second"]]},
        record={"subject": "年度续约沟通", "customer": "海川食品", "first": "销售部", "second": "法务部"},
        replays=[
            {"subject": "“春季”新品介绍", "customer": "金桥物流", "first": "总经理办公室", "second": "市场部"},
            {"subject": "售后回访 Q2", "customer": "青松电器", "first": "质量部", "second": "客服部"},
        ],
        refused=[{"subject": "初次拜访", "customer": "云帆电器", "first": "销售部", "second": "研发部"}],
    ),
    writing(
        "meeting",
        [
            ("fill", 'role=textbox[name="选择日期时间"]', "%start%"),
            ("click", button("确认")),
            ("fill", "label=参会人数", "%people%"),
            ("check", "label=%room%"),
            ("check", "role=switch"),
            SUBMIT,
        ],
        stores=lambda v: v | {"people": int(v["people"]), "projector": True},
        record={"start": "2027-03-08 09:30", "people": "16", "room": "二号厅"},
        replays=[
            {"start": "2027-10-21 14:00", "people": "150", "room": "报告厅"},
            {"start": "2028-01-04 18:45", "people": "5", "room": "一号厅"},
        ],
        refused=[{"start": "2027-05-06 10:00", "people": "350", "room": "报告厅"}],
    ),
    reading(
        "read-virtual",
        [("get", "table", ".n-data-table", "--into", "rows")],
        columns={"合同编号": "id", "客户": "customer", "金额": "amount"},
        rows=lambda _: CONTRACTS,
    ),
    writing(
        "confirm-delete",
        [("click", button("删除"), "--row", "%id%"), ("click", button("确认"))],
        stores=deletion,
        record={"id": "HT-3003"},
        replays=[{"id": "HT-3027"}, {"id": "HT-3006"}],
        refused=[{"id": "HT-3005"}],
    ),
    writing(
        "upload",
        [("upload", "text=点击或者拖动文件到该区域来上传", "%file%")],
        stores=attachment,
        record={"file": "%data%/车票.txt"},
        replays=[{"file": "%data%/住宿发票 (3月).txt"}, {"file": "%data%/taxi.csv"}],
        refused=[{"file": "%data%/凭证.zip"}],
    ),
]
