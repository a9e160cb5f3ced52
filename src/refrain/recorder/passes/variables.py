"""Text that was read and later typed becomes a variable, so that a replay carries over what it reads."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from refrain.errors import RefrainError
from refrain.flow import template
from refrain.flow.parameterise import Parameteriser
from refrain.lexicon.text import snake_case
from refrain.recorder.entry import Entry

_CARRIES = ("fill", "type", "select", "goto", "dialog", "download", "clipboard")
_REACH = 50  # the readings that a step may draw on


def name_what_was_read(entries: list[Entry], taken: Collection[str], params: Mapping[str, str]) -> list[Entry]:
    """Gives `into` to each reading that is used. Lifting later puts the name in the text's place."""
    named, readings = list(entries), list[int]()
    names = {*taken, *(entry.step.options.get("into", "") for entry in entries)}
    for at, entry in enumerate(entries):
        if entry.verb == "get" and entry.read.strip() and entry.read not in params.values():
            readings.append(at)
        typed = [text for text in entry.step.values if entry.verb in _CARRIES]
        for source in reversed(readings[-_REACH:] if typed or entry.row else []):
            reading = named[source]
            if reading.step.options.get("what") in ("url", "title") and [reading.read] != typed:
                continue
            parameteriser = Parameteriser({"_": reading.read})
            lift = parameteriser.url if entry.verb == "goto" else parameteriser.text
            whole = any(lift(text) != text for text in typed) or parameteriser.text(
                template.escape(entry.row)
            ) != template.escape(entry.row)
            cut = "" if whole or not typed or typed[0] in params.values() else _cut(reading.read, typed[0])
            if not (whole or cut):
                continue
            name = reading.step.options.get("into") or _new_name(reading, names)
            named[source] = replace(reading, step=replace(reading.step, options=reading.step.options | {"into": name}))
            if cut:
                named[at] = replace(entry, step=replace(entry.step, values=(f"{{{{ {name} | {cut} }}}}",)))
            if cut or typed == [template.escape(reading.read)]:
                break
    return named


def _cut(read: str, typed: str) -> str:
    """The filter that takes a code such as 4821 out of "Your code is 4821."."""
    found = re.search(rf"(?<![\w-]){re.escape(typed)}(?![\w-]|[.,]\d)", read)
    if not found or len(typed) < 3 or not re.search(r"\d", typed):
        return ""
    before = re.split(r"\S*\d\S*|\n", read[: found.start()])[-1]
    after = re.match(r"[^\w\n]*[^\W\d]*|", read[found.end() :])
    ending = after[0] or read[found.end() : found.end() + 1] if after else ""
    before = " ".join(before.split(" ")[-4:])
    try:
        fits = template.render(f"{{{{ text | between({before!r}, {ending!r}) }}}}", {"text": read}) == typed
    except RefrainError:
        fits = False
    return (f"between({before!r}, {ending!r})" if ending else f"between({before!r})") if fits else ""


def _new_name(reading: Entry, names: set[str]) -> str:
    element = reading.element
    labels = [reading.step.options.get("what", "text")]
    if element:
        labelled = element.near if "labelled" in element.traits else ""
        labels[:0] = [element.name if element.name != element.text else "", element.column, labelled, element.html_id]
    base = next(name for label in labels if template.is_name(name := snake_case(label)) and len(name) <= 30)
    names.add(name := template.unused_name(base, names))
    return name
