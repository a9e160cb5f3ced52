"""Arco Design on Vue, in Chinese: a cascader, date and time pickers, and a paged table with a drawer."""

from __future__ import annotations

from pathlib import Path

from bench.field.job import Copy
from bench.field.library import VUE, back_end, bundle, button, deletion, reading, writing
from bench.field.samples import CHINESE_COMPANIES, contracts

CONTRACTS = contracts(38)
SUBMIT = ("click", button("提交"))
CONFIRM = ("click", button("确定"))


def install(home: Path) -> None:
    bundle(home, "arco.js", f"@arco-design/web-vue@2.59.0 {VUE}", title="渠道管理", lang="zh-CN")


def serve(copy: Copy) -> None:
    tables = dict.fromkeys(("read-pages", "drawer-edit", "modal-delete"), CONTRACTS)
    refusals = {
        "金桥电器": (200, "该经销商已登记"),
        "2027-10-01": (422, "法定假日须另行审批"),
        "HT-3008": (200, "合同已归档"),
    }
    back_end(copy, tables | {"companies": CHINESE_COMPANIES}, refusals)


JOBS = [
    writing(
        "dealer",
        [
            ("select", 'role=textbox[name="输入名称搜索"]', "%dealer%"),
            ("click", 'role=textbox[name="请选择省市"]'),
            ("click", "text=%province%"),
            ("click", "text=%city%"),
            ("check", "label=%kind%"),
            SUBMIT,
        ],
        stores=lambda v: {"dealer": v["dealer"], "city": v["city"], "kinds": [v["kind"]]},
        record={"dealer": "海川电器", "province": "山东", "city": "青岛", "kind": "家电"},
        replays=[
            {"dealer": "青松物流", "province": "福建", "city": "泉州", "kind": "建材"},
            {"dealer": "云帆食品", "province": "四川", "city": "成都", "kind": "家具"},
        ],
        refused=[{"dealer": "金桥电器", "province": "福建", "city": "厦门", "kind": "数码"}],
    ),
    writing(
        "overtime",
        [
            ("fill", 'role=textbox[name="请选择日期"]', "%date%"),
            ("fill", 'role=textbox[name="请选择时间"]', "%time%"),
            CONFIRM,
            ("click", "text=%reward%"),
            ("fill", 'role=textbox[name="请填写事由"]', "%reason%"),
            SUBMIT,
        ],
        record={"date": "2027-03-12", "time": "21:30", "reward": "调休", "reason": "季度结账"},
        replays=[
            {"date": "2027-11-11", "time": "23:45", "reward": "加班费", "reason": "“双十一”值班\n处理退换货"},
            {"date": "2028-01-07", "time": "20:05", "reward": "调休", "reason": "系统升级 v2"},
        ],
        refused=[{"date": "2027-10-01", "time": "18:00", "reward": "加班费", "reason": "盘点"}],
    ),
    reading(
        "read-pages",
        [("get", "table", "table", "--next", ".arco-pagination-item-next", "--into", "rows")],
        columns={"合同编号": "id", "客户": "customer", "金额": "amount"},
        rows=lambda _: CONTRACTS,
    ),
    writing(
        "drawer-edit",
        [
            ("click", button("编辑"), "--row", "%id%"),
            ("select", "#status .arco-select", "%status%"),
            ("fill", "role=spinbutton", "%amount%"),
            CONFIRM,
        ],
        stores=lambda v: v | {"amount": float(v["amount"])},
        record={"id": "HT-3003", "status": "审批中", "amount": "5200"},
        replays=[
            {"id": "HT-3010", "status": "已终止", "amount": "88.5"},
            {"id": "HT-3006", "status": "已生效", "amount": "120000"},
        ],
        refused=[{"id": "HT-3008", "status": "草稿", "amount": "700"}],
    ),
    writing(
        "modal-delete",
        [("click", button("删除"), "--row", "%id%"), CONFIRM],
        stores=deletion,
        record={"id": "HT-3002"},
        replays=[{"id": "HT-3009"}, {"id": "HT-3005"}],
        refused=[{"id": "HT-3008"}],
    ),
]
