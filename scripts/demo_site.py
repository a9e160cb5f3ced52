"""Serves the demo's shop on loopback until Ctrl-C, for the tutorial in docs/first-job.md."""

import contextlib
import threading

from refrain.cli.demo.site import Shop

with Shop() as shop, contextlib.suppress(KeyboardInterrupt):
    print("The shop is running; Ctrl-C stops it. Paste this line into your other terminal:")
    print(f"export SHOP={shop.url} SHOP_PASSWORD={shop.password}", flush=True)
    threading.Event().wait()
