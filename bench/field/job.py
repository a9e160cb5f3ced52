"""What a file in `apps/` is made of. It defines:

install(home)   puts the application into that folder. It is called once.
serve(copy)     seeds `copy.data`, and starts a web application with `copy.start`.
JOBS            its jobs, which run in order on one copy.
SECRETS         optional: passwords by name. A step types one as {{ name }}.
"""

from __future__ import annotations

import os
import socket
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil

Values = dict[str, str]
START_TIMEOUT = 300


@dataclass
class Copy:
    """An application as it runs for one round of its jobs."""

    home: Path  # where it is installed
    data: Path  # empty at first, and deleted afterwards
    port: int
    servers: list[subprocess.Popen[bytes]] = field(default_factory=list)

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    def start(self, *command: str | Path, cwd: Path | None = None, env: Values | None = None) -> None:
        """Starts a server, and waits until something listens on the port."""
        log = self.data / "server.log"
        with log.open("ab") as said:
            environment = os.environ | (env or {})
            server = subprocess.Popen(command, cwd=cwd or self.home, env=environment, stdout=said, stderr=said)
        self.servers.append(server)
        give_up = time.monotonic() + START_TIMEOUT
        while server.poll() is None and time.monotonic() < give_up:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.1)
        raise RuntimeError(f"The server did not start:\n{log.read_text(errors='replace')[-3000:]}")

    def stop(self) -> None:
        for server in self.servers:
            with suppress(psutil.NoSuchProcess):
                for child in psutil.Process(server.pid).children(recursive=True):
                    child.kill()
            server.kill()
            server.wait()


@dataclass(frozen=True)
class Job:
    """Steps that are recorded with one set of values, and replayed unedited with the others.

    A step is the arguments of a `browser` or `desktop` command. In it, %name% is the value of that name. In steps,
    values and `start`, %data% is the copy's folder and %url% its address.
    """

    name: str
    start: str  # the path that is opened, or the command that starts a desktop application
    steps: Sequence[Sequence[str]]
    done: Callable[[Copy, Values, dict[str, Any]], bool]  # asks the application's storage; the dict has the outputs
    record: Values = field(default_factory=dict)
    replays: Sequence[Values] = ({},)
    refused: Sequence[Values] = ()  # values that the application turns down
    desktop: bool = False  # it runs on a virtual desktop


def shell(script: str, cwd: Path | None = None) -> None:
    """Runs a script of an installation. It prints only what goes wrong."""
    subprocess.run(["bash", "-euo", "pipefail", "-c", script], cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def debian(*packages: str) -> None:
    """Installs packages, unless they are all there. Two runs of `apt-get update` at once would fail."""
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status}\n", *packages]
    if subprocess.run(query, capture_output=True, text=True, check=False).stdout.split() == ["installed"] * len(
        packages
    ):
        return
    apt = "DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600"
    shell(f"{apt} update; {apt} install --yes --no-install-recommends {' '.join(packages)}")
