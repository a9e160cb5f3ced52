"""Where a compiled step is weaker than it looks. `close` says so, since only a person can tell what was meant."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping

from refrain.flow import template
from refrain.flow.model import Step
from refrain.flow.parameterise import is_short, whole_words
from refrain.recorder.entry import Entry
from refrain.surfaces.observation import Cause


def weaknesses(step: Step, entry: Entry, params: Mapping[str, str], varies: bool) -> Iterator[str]:
    target = step.target
    if any(each.nth or "nth-of-type" in each.css for each in step.targets()) and not entry.nth:
        yield "Only its position tells this target from others"
    if (
        target
        and target.row
        and "{{" not in target.row
        and varies
        and not entry.row
        and entry.capture
        and entry.capture.count == 1
    ):
        yield "This is tied to the row that was recorded; for whichever row a search finds, use --nth 1"
    addresses = [re.sub(r"^\w+://[^/]*", "", text) for text in step.values if step.verb in ("open", "goto")]
    literals = [
        part
        for text in (*addresses, *([target.row] if target else []))
        for part in template.split(text)
        if isinstance(part, str)
    ]
    for name, value in params.items():
        if value.strip() and is_short(value) and any(re.search(whole_words(value), text) for text in literals):
            yield f'"{value}" is too short to be sure of; if it is meant as {template.reference(name)}, write that'
    if (
        step.effect
        and step.expects
        and all(expect.request and expect.status != "3xx" for expect in step.expects)
        and not entry.observation.navigated
    ):
        yield "The page showed no sign that this worked, so only its HTTP status is checked"
    if target and target.via and step.verb in ("click", "drag") and not step.expects:
        yield "Nothing on the screen showed that this worked; add an <expect>"
    if entry.step.on == "desktop" and step.effect and entry.element and entry.element.dialog and not step.expects:
        yield "Nothing showed that this worked; add an <expect>"
    posted = [
        each
        for each in entry.observation.requests
        if each.cause is Cause.DIRECT and each.method != "GET" and not each.own_site
    ]
    if posted and not step.expects and step.verb in ("click", "press"):
        yield "This sent something to another site, and nothing checks the result; add an <expect>"
