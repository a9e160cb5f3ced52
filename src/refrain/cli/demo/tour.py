"""Records a refund with the public commands, shows the flow, and replays it for another order."""

from __future__ import annotations

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.syntax import Syntax

from refrain import log
from refrain.cli import render
from refrain.cli.demo.site import USER, Shop
from refrain.errors import Code, RefrainError
from refrain.session.commands import Command

FLOW = "refund-order.xml"
JOB = (
    ("fill", "label=User", USER),
    ("fill", "label=Password", "{{ password }}"),
    ("click", 'role=button[name="Sign in"]'),
    ("goal", "Refund the order"),
    ("click", "text=Open", "--row", "A-1042"),
    ("fill", "label=Reason", "Arrived damaged"),
    ("click", 'role=button[name="Refund"]', "--allow-irreversible"),
    ("get", "text", "td:nth-child(5)", "--row", "A-1042", "--into", "receipt"),
)


def tour(command: Command) -> render.Reply:
    as_json = command.flag("json")
    console = Console(highlight=False, markup=False, soft_wrap=True, quiet=as_json)
    with Shop() as shop, tempfile.TemporaryDirectory(prefix="refrain-demo-") as folder:
        environment = os.environ | {"REFRAIN_SECRET_PASSWORD": shop.password, "REFRAIN_SESSION": f"demo-{os.getpid()}"}
        environment |= {log.VARIABLE: "1"} if command.flag("verbose") else {}

        def run(*argv: str) -> None:
            console.print(f"$ {shlex.join(argv)}", style="bold")
            words = [sys.executable, "-m", "refrain", *(argv[1:] if argv[0] == "refrain" else argv)]
            done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, encoding="utf-8")
            if done.returncode:
                raise RefrainError(Code.INTERNAL, f"The demo stopped. {done.stderr.strip()}", "Run `refrain doctor`.")
            console.print((done.stderr + done.stdout).rstrip(), style="dim")

        console.print("1. Do the job once.\n", style="bold cyan")
        values = ("--set", "order=A-1042", "--set", "reason=Arrived damaged")
        run("browser", "open", shop.url, "--out", FLOW, *values, "--secret", "password")
        try:
            for step in JOB:
                run("browser", *step)
        finally:
            run("browser", "close")
        flow = Path(folder, FLOW).read_text(encoding="utf-8")
        console.print("\n2. This is the flow. The evidence at its foot is left out here.\n", style="bold cyan")
        console.print(Syntax(flow.partition("  <evidence>")[0] + "  ...\n</flow>", "xml", background_color="default"))
        console.print("\n3. Replay it for another order, with no model.\n", style="bold cyan")
        run("refrain", "replay", FLOW, "--set", "order=A-1043", "--set", "reason=Wrong size", "--allow-irreversible")
    stored = {number: vars(order) for number, order in shop.orders.items()}
    if shop.orders["A-1043"].reason != "Wrong size":
        raise RefrainError(Code.INTERNAL, "The replay ended well, but the site did not store the refund.")
    console.print("\n4. What the site has stored.\n", style="bold cyan")
    return render.success({"flow": flow, "orders": stored}, _stored, as_json=as_json)


def _stored(data: render.Data) -> tuple[list[str], list[str]]:
    return [
        f"{number}  " + (f"refunded, receipt {order['receipt']}: {order['reason']}" if order["receipt"] else "paid")
        for number, order in data["orders"].items()
    ], []
