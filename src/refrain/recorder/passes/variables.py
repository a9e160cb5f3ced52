"""Turns text that was read and later typed into a variable, so that a replay types what it has read itself."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping
from dataclasses import replace

from refrain.errors import RefrainError
from refrain.flow import template
from refrain.flow.parameterise import Parameteriser
from refrain.flow.verbs import Kind, Trait
from refrain.lexicon.text import snake_case
from refrain.recorder.entry import Entry

_RECENT_READS = 50  # how many a step may draw on


def name_used_reads(entries: list[Entry], taken: Collection[str], params: Mapping[str, str]) -> list[Entry]:
    """Gives `into` to each `get` whose text is used. `assemble` later puts that name in the place of the text."""
    named, reads = list(entries), list[int]()
    names = {*taken, *(entry.step.options.get("into", "") for entry in entries)}
    for at, entry in enumerate(entries):
        if entry.verb == "get" and entry.read.strip() and entry.read not in params.values():
            reads.append(at)
        typed = entry.step.values if entry.has(Trait.REUSES_TEXT) else ()
        if not (typed or entry.row):
            continue
        for source in reversed(reads[-_RECENT_READS:]):
            get = named[source]
            if get.step.options.get("what") in ("url", "title") and typed != (get.read,):
                continue
            whole = _uses_whole(entry, typed, get.read)
            may_use_part = not whole and typed and typed[0] not in params.values()
            cut = _cutting_filter(get.read, typed[0]) if may_use_part else ""
            if not (whole or cut):
                continue
            name = get.step.options.get("into") or _new_name(get, names)
            named[source] = replace(get, step=replace(get.step, options=get.step.options | {"into": name}))
            if cut:
                value = str(template.Expression(f"{name} | {cut}"))
                named[at] = replace(entry, step=replace(entry.step, values=(value,)))
            if cut or typed == (template.escape(get.read),):
                break
    return named


def _uses_whole(entry: Entry, typed: tuple[str, ...], read: str) -> bool:
    """Says whether all of the text that was read is in what a step types, or in the row that it names."""
    parameteriser, row = Parameteriser({"_": read}), template.escape(entry.row)
    parameterise = parameteriser.url if entry.step.value_kind is Kind.URL else parameteriser.text
    return any(parameterise(text) != text for text in typed) or parameteriser.text(row) != row


def _cutting_filter(read: str, typed: str) -> str:
    """Gives the filter that takes a code such as 4821 out of "Your code is 4821.", or "" if there is none."""
    found = re.search(rf"(?<![\w-]){re.escape(typed)}(?![\w-]|[.,]\d)", read)
    if not found or len(typed) < 3 or not re.search(r"\d", typed):
        return ""
    head, tail = read[: found.start()], read[found.end() :]
    since_last_number = re.split(r"\S*\d\S*|\n", head)[-1]
    before = " ".join(since_last_number.split(" ")[-4:])
    next_word = re.match(r"[^\w\n]*[^\W\d]*", tail)
    after = next_word[0] if next_word and next_word[0] else tail[:1]
    cut = f"between({before!r}, {after!r})" if after else f"between({before!r})"
    try:
        return cut if template.render(str(template.Expression(f"text | {cut}")), {"text": read}) == typed else ""
    except RefrainError:
        return ""


def _new_name(get: Entry, names: set[str]) -> str:
    """Names a variable after the label of what was read, and adds the name to `names`."""
    element = get.element
    labels = [get.step.options.get("what", "text")]
    if element:
        labelled = element.near if "labelled" in element.traits else ""
        labels[:0] = [element.name if element.name != element.text else "", element.column, labelled, element.html_id]
    base = next(name for name in map(snake_case, labels) if template.is_name(name) and len(name) <= 30)
    name = template.unused_name(base, names)
    names.add(name)
    return name
