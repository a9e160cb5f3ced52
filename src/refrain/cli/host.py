"""The entry point of a session's daemon: `python -m refrain.cli.host NAME [browser]`."""

import asyncio
import os
import sys

from refrain import log
from refrain.collector import collect_seldom
from refrain.surfaces.scratch import scratch_folder


def main(name: str, surface: str = "") -> None:
    """For a session that is about to open a browser, Playwright's driver loads beside the rest of Refrain."""
    collect_seldom()
    os.environ.pop(log.VARIABLE, None)  # each command brings its own
    with scratch_folder() as scratch, asyncio.Runner() as runner:
        driver = None
        if surface == "browser":
            from refrain.surfaces.web.driver import EarlyDriver

            driver = EarlyDriver(runner, scratch)
        from refrain.cli.session_commands import answer
        from refrain.session.hosts.daemon import serve

        runner.run(serve(name, answer, scratch, driver))


if __name__ == "__main__":
    main(*sys.argv[1:])
