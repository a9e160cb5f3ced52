"""Reads a Recorder file, and checks it against the schema of @puppeteer/replay."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from refrain.errors import Code, RefrainError
from refrain.flow.grammar import MAX_BYTES, MAX_STEPS

Json = dict[str, Any]
FieldType = tuple[str, Callable[[Any], bool]]  # how to say it, and whether a value is of it

_EXPORT = "In DevTools' Recorder panel, choose Export, then JSON."


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < math.inf


def _list_of(fits: Callable[[Any], bool]) -> Callable[[Any], bool]:
    return lambda value: isinstance(value, list) and all(map(fits, value))


def _one_of(*words: str) -> FieldType:
    return f"one of {', '.join(words)}", lambda value: value in (*words, "")


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_event(value: Any) -> bool:
    is_known = isinstance(value, dict) and value.get("type") == "navigation"
    return is_known and all(_is_text(value.get(key, "")) for key in ("url", "title"))


def _are_selectors(value: Any) -> bool:
    return bool(value) and _list_of(lambda each: _is_text(each) or _list_of(_is_text)(each))(value)


_TEXT: FieldType = "a text", _is_text
_NUMBER: FieldType = "a number", _is_number
_FLAG: FieldType = "true or false", lambda value: isinstance(value, bool)
_SELECTORS: FieldType = "a list of selectors", _are_selectors
_TIMEOUT: FieldType = "from 1 to 9999000 milliseconds", lambda value: _is_number(value) and 1 <= value <= 9_999_000
# A key that ends in ? may be left out.
_FLOW: dict[str, FieldType] = {"title": _TEXT, "timeout?": _TIMEOUT, "steps": ("a list", _list_of(lambda _: True))}
_UNCHECKED = ("selectorAttribute", "parameters")  # in the format, but nothing reads them
_OTHER_TOOLS = {  # the keys that their files have at the top
    "a project of Selenium IDE": {"tests", "suites"},
    "a macro of Ui.Vision": {"Name", "Commands"},
    "a HAR file, which holds requests and no steps": {"log"},
}
_STEP: dict[str, FieldType] = {
    "type": _TEXT,
    "timeout?": _TIMEOUT,
    "target?": ('"main" or an address', lambda value: _is_text(value) and (value in ("main", "") or ":" in value)),
    "frame?": ("a list of whole numbers", _list_of(lambda each: _is_number(each) and each == int(each))),
    "assertedEvents?": ("a list of navigation events", _list_of(_is_event)),
}
_CLICK = {
    "selectors": _SELECTORS,
    **dict.fromkeys(("offsetX", "offsetY", "duration?"), _NUMBER),
    "deviceType?": _one_of("mouse", "pen", "touch"),
    "button?": _one_of("primary", "auxiliary", "secondary", "back", "forward"),
}
STEPS: dict[str, dict[str, FieldType]] = {
    "change": {"selectors": _SELECTORS, "value": _TEXT},
    "click": _CLICK,
    "close": {},
    "customStep": {"name": _TEXT},
    "doubleClick": _CLICK,
    "emulateNetworkConditions": dict.fromkeys(("download", "upload", "latency"), _NUMBER),
    "hover": {"selectors": _SELECTORS},
    "keyDown": {"key?": _TEXT},  # the Recorder writes none for autofill, though its schema asks for one
    "keyUp": {"key?": _TEXT},
    "navigate": {"url": _TEXT},
    "scroll": {"x?": _NUMBER, "y?": _NUMBER, "selectors?": _SELECTORS},
    "setViewport": dict.fromkeys(("width", "height", "deviceScaleFactor"), _NUMBER)
    | dict.fromkeys(("isMobile", "hasTouch", "isLandscape"), _FLAG),
    "waitForElement": {
        "selectors": _SELECTORS,
        "operator?": _one_of(">=", "==", "<="),
        "count?": _NUMBER,
        "visible?": _FLAG,
        "attributes?": ("an object of texts", lambda it: isinstance(it, dict) and all(map(_is_text, it.values()))),
        "properties?": ("an object", lambda value: isinstance(value, dict)),
    },
    "waitForExpression": {"expression": _TEXT},
}


def read_recording(path: Path) -> Json:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise _wrong(f"{path}: {error.strerror}.", "Check the path.") from None
    if len(content) > MAX_BYTES:
        raise _wrong(f"{path} is over {MAX_BYTES // 2**20} MiB.", "Split the recording.")
    try:
        return checked(json.loads(content), str(path))
    except UnicodeError:
        raise _wrong(f"{path} is not UTF-8 text.", "Save it as UTF-8.") from None
    except RecursionError:
        raise _wrong(f"{path} is nested too deep to be a recording.", _EXPORT) from None
    except ValueError as error:
        raise _wrong(f"{path} is not JSON: {error}.", _EXPORT) from None


def checked(recording: Any, source: str) -> Json:
    """Checks the recording. A step of an unknown type passes, so that it can be reported as not carried over."""
    for what, keys in _OTHER_TOOLS.items():
        if isinstance(recording, dict) and "steps" not in recording and keys <= recording.keys():
            hint = "Only Chrome's Recorder is imported. Record the job again there, or with `browser open --headed`."
            raise _wrong(f"{source} is {what}.", hint)
    _check(recording, _FLOW, source)
    if len(recording["steps"]) > MAX_STEPS:
        raise _wrong(f"{source} has over {MAX_STEPS:,} steps.", "Split the recording.")
    for number, step in enumerate(recording["steps"], 1):
        _check(step, _STEP, f"{source}: step {number}")
        _check(step, STEPS.get(step["type"], {}), f"{source}: step {number} ({step['type']})")
    return dict(recording)


def unknown_keys(value: Json, *, is_step: bool) -> list[str]:
    if is_step and value["type"] not in STEPS:
        return []
    known = {key.removesuffix("?") for key in (_STEP | STEPS[value["type"]] if is_step else _FLOW)}
    return [key for key in value if key not in known and key not in _UNCHECKED]


def _check(value: Any, kinds: Mapping[str, FieldType], where: str) -> None:
    if not isinstance(value, dict):
        raise _wrong(f"{where} is not a JSON object.", _EXPORT)
    for written, (description, fits) in kinds.items():
        key = written.removesuffix("?")
        if key not in value and key == written:
            raise _wrong(f'{where} has no "{key}".', f"Add it as {description}, or export the recording again.")
        if key in value and not fits(value[key]):
            raise _wrong(f'{where}: "{key}" is not {description}.', "Mend it, or export the recording again.")


def _wrong(message: str, hint: str) -> RefrainError:
    return RefrainError(Code.INVALID_INPUT, message, hint)
