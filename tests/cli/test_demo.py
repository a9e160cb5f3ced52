import re
from pathlib import Path

from refrain.cli.demo.site import Shop

RECORDING = Path(__file__).parents[2] / "recordings" / "refund-order.xml"


def steps_of(flow):
    return re.sub(r"127.0.0.1:\d+", "", flow.partition("<evidence>")[0])


def test_the_demo_records_the_flow_that_is_kept_and_the_site_stores_the_replay(shell):
    data = shell.run("refrain", "demo", "--json").data
    assert steps_of(data["flow"]) == steps_of(RECORDING.read_text(encoding="utf-8"))
    assert [order["reason"] for order in data["orders"].values()] == ["", "Arrived damaged", "Wrong size"]


def test_the_kept_flow_is_held_without_approval_and_runs_with_it(shell):
    with Shop() as shop:
        shell.env["REFRAIN_SECRET_PASSWORD"] = shop.password
        replay = (
            "refrain",
            "replay",
            RECORDING,
            "--base-url",
            shop.url,
            "--set",
            "order=A-1041",
            "--set",
            "reason=Late",
        )
        held = shell.run(*replay, "--json", ok=False)
        assert (held.status, held.error["code"], held.data["steps"]) == (3, "NEEDS_APPROVAL", [])
        assert shell.run(*replay, "--allow-irreversible", "--json").data["outputs"] == {"receipt": "R-7000"}
        assert shop.orders["A-1041"].reason == "Late"
