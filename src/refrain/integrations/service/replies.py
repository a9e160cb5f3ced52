"""Builds the JSON answers, in the same envelope that the commands print with --json."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from starlette.responses import Response

from refrain.errors import Code, RefrainError
from refrain.integrations.service.store import OPEN, WAITING, Data, StoredRun


def reply(data: Data, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return _json({"ok": True, "data": data}, status, headers)


def refusal(status: int, error: RefrainError, headers: Mapping[str, str] | None = None) -> Response:
    return _json({"ok": False, "error": error.without_flag().as_json()}, status, headers)


def malformed(fault: Mapping[str, Any]) -> RefrainError:
    """Words one of pydantic's validation errors. It leaves out the "input", which may be a password."""
    place, said = list(fault["loc"][1:]), fault["msg"]
    if not place or fault["type"] == "json_invalid":
        hint = "Send JSON, with `Content-Type: application/json`."
        return RefrainError(Code.INVALID_INPUT, "The body is not a JSON object.", hint)
    if len(place) == {"params": 3, "rows": 4}.get(place[0]):  # it ends in the first kind that a value may have
        place, said = place[:-1], "A value must be a text, a number or a boolean"
    elif fault["type"] == "extra_forbidden":
        said = "There is no such field"
    name = "".join(f"[{each}]" if isinstance(each, int) else f".{each}" for each in place).removeprefix(".")
    return RefrainError(Code.INVALID_INPUT, f"{name}: {said}.", "GET /openapi.json says what it takes.")


def summary(run: StoredRun) -> Data:
    fields = {name: getattr(run, name) for name in ("id", "kind", "title", "accepted", "status", "progress")}
    # A waiting run shows no error, as a caller might answer one by sending the job again.
    return fields | {
        "error": None if run.status in OPEN else run.error,
        "approval": run.approval if run.status == WAITING else None,
    }


def _json(envelope: Data, status: int, headers: Mapping[str, str] | None) -> Response:
    # As ASCII, since a page or a caller can give half of a surrogate pair, which UTF-8 cannot hold.
    return Response(json.dumps(envelope, default=str), status, headers, "application/json")
