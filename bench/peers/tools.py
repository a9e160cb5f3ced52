"""Installs the peers' commands from npm, and runs any command with its time, output and peak memory."""

import compileall
import json
import os
import platform
import subprocess
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

import refrain
from tests.apps.server import CACHE

PACKAGES = ("agent-browser@0.41.2", "@playwright/cli@0.1.22")
_MODULES = CACHE / "peers" / "node_modules"
# Its native binary, which is faster than its Node launcher.
AGENT_BROWSER = (
    _MODULES
    / "agent-browser"
    / "bin"
    / f"agent-browser-{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"
)
PLAYWRIGHT_CLI = _MODULES / ".bin" / "playwright-cli"


def prepare(folder: Path, browser: str) -> None:
    if not AGENT_BROWSER.exists():
        subprocess.run(
            ["npm", "install", "--silent", "--ignore-scripts", "--prefix", _MODULES.parent, *PACKAGES], check=True
        )
    AGENT_BROWSER.chmod(0o755)
    compileall.compile_dir(Path(refrain.__file__).parent, quiet=1)  # as pip has done for an installed package
    options = {"executablePath": browser, "chromiumSandbox": False}
    (folder / "cli.json").write_text(json.dumps({"browser": {"browserName": "chromium", "launchOptions": options}}))
    os.environ.update(
        AGENT_BROWSER_EXECUTABLE_PATH=browser,
        AGENT_BROWSER_ARGS="--no-sandbox",
        AGENT_BROWSER_NO_VERSION_CHECK="1",
        AGENT_BROWSER_SESSION=f"bench-{os.getpid()}",
        NO_UPDATE_NOTIFIER="1",
        PLAYWRIGHT_MCP_CONFIG=str(folder / "cli.json"),
    )


@dataclass
class Took:
    seconds: float
    output: str
    megabytes: float = 0


def run(*command: object, weighed: bool = False) -> Took:
    """`weighed` samples the proportional memory of the process and all of its children."""
    started, peak, over = time.perf_counter(), [0], threading.Event()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)

    def weigh() -> None:
        while not over.wait(2):
            with suppress(psutil.Error):
                parent = psutil.Process(process.pid)
                peak.append(sum(each.memory_full_info().pss for each in (parent, *parent.children(recursive=True))))

    if weighed:
        threading.Thread(target=weigh, daemon=True).start()
    output = process.communicate()[0]
    took = Took(time.perf_counter() - started, output, max(peak) / 2**20)
    over.set()
    if process.returncode:
        raise SystemExit(f"{command} failed: {output}")
    return took
