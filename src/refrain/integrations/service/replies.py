"""Answers, in the envelope that the commands print with --json."""

from __future__ import annotations

import json
from collections.abc import Mapping

from starlette.responses import Response

from refrain.errors import RefrainError
from refrain.integrations.service.store import OPEN, WAITING, Data, StoredRun


def reply(data: Data, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return _json({"ok": True, "data": data}, status, headers)


def refusal(status: int, error: RefrainError, headers: Mapping[str, str] | None = None) -> Response:
    return _json({"ok": False, "error": error.as_json()}, status, headers)


def summary(run: StoredRun) -> Data:
    told = {name: getattr(run, name) for name in ("id", "kind", "title", "accepted", "status", "progress")}
    # What holds a waiting run is no error of the caller's, who might answer one by sending the job again.
    return told | {
        "error": None if run.status in OPEN else run.error,
        "approval": run.approval if run.status == WAITING else None,
    }


def _json(envelope: Data, status: int, headers: Mapping[str, str] | None) -> Response:
    # As ASCII, since a page or a caller can give half of a surrogate pair, which UTF-8 cannot hold.
    return Response(json.dumps(envelope, default=str), status, headers, "application/json")
