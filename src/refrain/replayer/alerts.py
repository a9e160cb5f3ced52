"""Tells someone that a run has failed: a command, or a webhook."""

from __future__ import annotations

import json
import re
import subprocess
import urllib.request
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from refrain.errors import Code, RefrainError
from refrain.variables import is_private

_COMMAND_TIME, _WEBHOOK_TIME = 60, 10  # seconds


class Alerts:
    def __init__(self, command: str, webhook: str, folder: Path, environment: Mapping[str, str]) -> None:
        self._command, self._webhook = command, webhook or environment.get("REFRAIN_WEBHOOK", "")
        self._folder, self._environment = folder, environment
        if self._webhook and not re.match(r"https?://[^/\s]+\S*$", self._webhook):
            raise RefrainError(Code.INVALID_INPUT, "The webhook is not a web address.", "Start it with https://.")

    def send(self, flow: str, error: RefrainError) -> list[str]:
        """Sends the alerts. Returns what went wrong with sending them."""
        data = error.data or {}
        facts = {"flow": flow, "run": data.get("run", ""), "status": error.exit_status}
        # Chat services show `text`, and would take <!channel> from a page for markup.
        text = re.sub(r"<(?=[!@#]|\w+:)", "< ", f"Refrain: {flow} failed. {error.code}: {error.message}"[:2000])
        told = facts | {"text": text, "error": error.as_json(), "writes": data.get("writes", [])[:100]}
        body = json.dumps(told | ({"counts": data["counts"]} if "counts" in data else {})).encode()
        facts |= {"code": error.code, "message": error.message[:4000]}
        problems = [self._run(facts, body) if self._command else "", self._post(body) if self._webhook else ""]
        return list(filter(None, problems))

    def _run(self, facts: Mapping[str, object], body: bytes) -> str:
        """The command is the caller's own. What a page said reaches it only as data."""
        environment = {name: value for name, value in self._environment.items() if not is_private(name)}
        for name, fact in facts.items():
            environment[f"REFRAIN_{name.upper()}"] = str(fact).replace("\0", "").encode(errors="replace").decode()
        try:
            ran = subprocess.run(
                self._command,
                shell=True,
                input=body,
                cwd=self._folder,
                env=environment,
                stdout=2,
                timeout=_COMMAND_TIME,
            )
        except (OSError, subprocess.TimeoutExpired) as failure:
            return f"--on-failure did not finish: {getattr(failure, 'strerror', f'it took over {_COMMAND_TIME}s')}."
        return f"--on-failure ended with status {ran.returncode}." if ran.returncode else ""

    def _post(self, body: bytes) -> str:
        try:
            request = urllib.request.Request(self._webhook, body, {"Content-Type": "application/json"})
            urllib.request.urlopen(request, timeout=_WEBHOOK_TIME).close()
        except (OSError, HTTPException, ValueError) as failure:  # its address is left out, as it often holds a key
            cause = (
                f"HTTP {failure.code}"
                if isinstance(failure, HTTPError)
                else type(getattr(failure, "reason", failure)).__name__
            )
            return f"The webhook was not delivered: {cause}."
        return ""
