"""The service's slow checks: schemathesis against its own description, and a stop in the middle of a run.

python -m bench.service [--examples 50]
"""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.service import TOKEN, Service, promote
from tests.support.shell import Shell, eventually
from tests.support.site import Site


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--examples", type=int, default=50)
    examples, loads = parser.parse_args().examples, []
    with tempfile.TemporaryDirectory() as folder, Site() as site, Shell(Path(folder, "work")) as shell:
        # With no model no goal is taken, so no address that schemathesis makes up is ever opened.
        os.environ |= {"REFRAIN_HOME": f"{folder}/home", "REFRAIN_MODEL": ""}
        site.serve({"/": lambda request: loads.append(request.path) or "<h1>Waiting</h1>"})
        shell.write(site.url, '<expect text="Never" timeout="100s"/>')
        promote(shell, "waits")
        with Service(shell) as service:
            run = service.start(flow="waits")
            eventually(lambda: loads, 60)
        assert service.process.returncode == 0
        with Service(shell) as service:
            eventually(lambda: loads[1:], 60)
            service.ask("POST", f"/runs/{run}/cancel")
            assert service.end_of(run)["status"] == "cancelled"
            print("A run that had not written went on after a stop, and was cancelled.", flush=True)
            command = [Path(sys.executable).with_name("schemathesis"), "run", f"{service.url}/openapi.json"]
            command += ["--checks", "all", "--seed", "1", "--max-examples", str(examples)]
            return subprocess.run([*command, "-H", f"Authorization: Bearer {TOKEN}"], cwd=folder).returncode


if __name__ == "__main__":
    sys.exit(main())
