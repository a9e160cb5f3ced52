"""Tells a program how a run ended, as JSON: a command of the caller's, or a webhook."""

from __future__ import annotations

import json
import socket
import subprocess
import sys
import tempfile
import threading
import urllib.request
from collections.abc import Mapping
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError

from refrain.replayer.notices import robots
from refrain.replayer.notices.answers import LONGEST_ANSWER, refusal_in, without_addresses
from refrain.replayer.notices.ending import Ending
from refrain.replayer.notices.summary import body_of, inert, title_of
from refrain.variables import is_private

COMMAND_TIME, WEBHOOK_TIME = 60, 10  # seconds
_MOST_WRITES = 100
# cmd.exe puts in %NAME% before it reads a line, so a value's & or | would start a command, even inside a .bat file.
# Microsoft's docs of `set` name <>|&^ as special, and those of `cmd` the parentheses. The others quote, expand or end
# a line. The JSON on the command's input has the exact text.
_INERT_IN_CMD = str.maketrans('"()<>&|^%!\r\n\x1a', "'[][]+/      ")


def run_command(command: str, ending: Ending, folder: Path, environment: Mapping[str, str]) -> str:
    """Gives what went wrong, if anything. The command is the caller's own. What a page said reaches it only as data."""
    error = ending.record.get("error", {})
    facts = _facts(ending) | {"code": error.get("code", ""), "message": error.get("message", "")[:4000]}
    variables = {name: value for name, value in environment.items() if not is_private(name)}
    for name, fact in facts.items():
        variables[f"REFRAIN_{name.upper()}"] = str(fact).replace("\0", "").encode(errors="replace").decode()
    if sys.platform == "win32":
        variables["REFRAIN_MESSAGE"] = variables["REFRAIN_MESSAGE"].translate(_INERT_IN_CMD)
    try:
        # On Windows, `timeout` does not cover writing to a full pipe (https://github.com/python/cpython/issues/87512).
        with tempfile.TemporaryFile() as told:
            told.write(_encoded(_told(ending)))
            told.seek(0)
            ran = subprocess.run(
                command, shell=True, stdin=told, cwd=folder, env=variables, stdout=2, timeout=COMMAND_TIME
            )
    except subprocess.TimeoutExpired:
        return f"it took over {COMMAND_TIME}s"
    return f"it ended with status {ran.returncode}" if ran.returncode else ""


def post(webhook: str, ending: Ending) -> str:
    """Gives what went wrong, if anything."""
    problems: list[str] = []
    address, body = robots.request_for(webhook, _told(ending), lambda: _summary(ending))
    # A socket's time-out starts anew with each byte, and does not cover looking up the host.
    sending = threading.Thread(target=lambda: problems.append(_post(address, _encoded(body))), daemon=True)
    sending.start()
    sending.join(WEBHOOK_TIME)
    return without_addresses(problems[0], [webhook]) if problems else f"no answer came within {WEBHOOK_TIME}s"


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """urllib would follow one without the message, and take the sign-in page that it leads to for success."""

    def redirect_request(self, *_: object, **__: object) -> None:
        return None


def _post(webhook: str, body: bytes) -> str:
    try:
        request = urllib.request.Request(webhook, body, {"Content-Type": "application/json"})
        try:
            answer = urllib.request.build_opener(_NoRedirects).open(request, timeout=WEBHOOK_TIME + 1)
        except HTTPError as refusal:
            answer = refusal
        with answer:
            return refusal_in(answer.status, answer.read(LONGEST_ANSWER))
    except (OSError, HTTPException, ValueError) as failure:  # its text is left out, as it may have the address
        return f"the connection failed with {type(getattr(failure, 'reason', failure)).__name__}"


def _facts(ending: Ending) -> dict[str, object]:
    results = str(ending.results[0]) if ending.results else ""
    return {"flow": ending.file, "run": ending.record.get("run", ""), "status": ending.exit_status, "results": results}


def _told(ending: Ending) -> dict[str, object]:
    record = ending.record
    told = _facts(ending) | {"dry_run": record["dry_run"], "writes": record.get("writes", [])[:_MOST_WRITES]}
    if error := record.get("error"):
        text = f"Refrain: {ending.file} failed. {error['code']}: {error['message']}"
        told |= {"text": inert(text[:2000]), "error": error}  # chat services show `text`
    else:
        told |= {"text": inert(f"Refrain: {ending.file} is done."), "outputs": record["outputs"]}
    return told | ({"counts": record["counts"]} if "counts" in record else {})


def _summary(ending: Ending) -> str:
    title = title_of(ending.record, inert)
    run = f"Run {ending.record['run']}" if ending.is_kept else "Tried"
    room = robots.MOST_TEXT - len(title.encode()) - 1
    return f"{title}\n{body_of(ending.record, [f'{run} on {socket.gethostname()}'], inert, room)}"


def _encoded(body: Mapping[str, object]) -> bytes:
    return json.dumps(body, default=str).encode()
