"""Runs the demo from dist/refrain with no Python on PATH, and gives the file's size and start-up cost.

scripts/build-single-file && python -m bench.single_file
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BUILT = Path(__file__).parents[1] / "dist" / "refrain"


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        (programs := Path(folder, "bin")).mkdir()
        for program in Path("/usr/bin").iterdir():  # Debian starts Chromium by a shell script
            if "python" not in program.name:
                (programs / program.name).symlink_to(program)
        assert not shutil.which("python3", path=programs)
        alone = shutil.copy(BUILT, folder)

        def timed(program: str | Path, *argv: str) -> tuple[float, bytes]:
            environment, started = {"PATH": str(programs), "HOME": folder}, time.monotonic()
            done = subprocess.run([program, *argv], env=environment, cwd=folder, capture_output=True)
            assert done.returncode == 0, done
            return round(time.monotonic() - started, 2), done.stdout

        seconds, said = timed(alone, "demo", "--json")
        assert json.loads(said)["data"]["orders"]["A-1043"]["reason"] == "Wrong size"
        assert b"browser open" in timed(alone, "skills", "get", "browser")[1]
        told = {"megabytes": round(BUILT.stat().st_size / 1e6), "demo_seconds": seconds}
        for name, program in (("single_file", alone), ("installed", Path(sys.executable).with_name("refrain"))):
            told[f"version_seconds_{name}"] = statistics.median(timed(program, "--version")[0] for _ in range(5))
    print(json.dumps(told | {"load": os.getloadavg()[0]}))


if __name__ == "__main__":
    main()
