"""Marks the steps that sign in, which become the flow's `<setup>`. They are known by their shape, in any language."""

from __future__ import annotations

import re
from dataclasses import replace

from refrain.acting.fence.rules import origin_of
from refrain.acting.writes import names
from refrain.acting.writes.sign_in import has_its_shape, makes_an_account
from refrain.flow import template
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.recorder.entry import Entry


def mark_sign_in(entries: list[Entry], lexicon: Lexicon) -> list[Entry]:
    """Starts from each typed password, and extends the sign-in backwards and forwards from there."""
    marked = list(entries)
    for at, entry in enumerate(entries):
        if not (entry.has(Trait.TYPES) and entry.element_is("password")) or marked[at].setup:
            continue
        if (submit := _next_submit(entries, at + 1, len(entries))) is None:
            continue
        start, end = _first_step(entries, at), _last_step(entries, submit)
        if _is_sign_in(marked, start, submit, lexicon) and (
            end + 1 < len(entries) or _says_so(entries[submit], lexicon)
        ):
            marked[submit] = replace(marked[submit], sends_password=True)
            marked[start : end + 1] = [replace(each, setup=True) for each in marked[start : end + 1]]
    return marked


def _first_step(entries: list[Entry], password: int) -> int:
    """The other fields of its form come before it, and perhaps a page for the user's name, or a link to the form."""
    start, field = password, entries[password].element
    assert field

    def same_form(entry: Entry) -> bool:
        element = entry.element
        is_beside = element is not None and (element.page.url, element.form) == (field.page.url, field.form)
        return entry.has(Trait.EDITS) and is_beside and all(each.is_message for each in entry.writes)

    while start > 1 and same_form(entries[start - 1]):
        start -= 1
    before = entries[start - 1]
    brought_it_up = start > 1 and before.has(Trait.SUBMITS) and not (before.banner or before.risk or before.setup)
    if not brought_it_up:
        return start
    gave_a_name = start > 2 and entries[start - 2].has(Trait.TYPES) and not entries[start - 3].has(Trait.EDITS)
    if gave_a_name and start == password and not any(map(names.says_write, before.writes)):
        return start - 2
    is_all_that_came_before = all(
        each.verb == "open" or each.banner or each.has(Trait.LOOKS) for each in entries[: start - 1]
    )
    return start - 1 if is_all_that_came_before and not before.writes else start


def _last_step(entries: list[Entry], submit: int) -> int:
    """A one-time code may follow the password, and checks may follow either."""
    end = submit
    soon_after = range(submit + 1, min(submit + 4, len(entries)))
    if code := next((at for at in soon_after if _types_a_code(entries[at])), None):
        code_submit = None if entries[code].writes else _next_submit(entries, code + 1, code + 3)
        end = code_submit or code
    while end + 1 < len(entries) and entries[end + 1].has(Trait.CHECKS):
        end += 1
    return end


def _types_a_code(entry: Entry) -> bool:
    return any(map(template.uses_totp, entry.step.values))


def _next_submit(entries: list[Entry], start: int, stop: int) -> int | None:
    """Finds the step that sends the form. If an unusual click sent something first, what follows may be the job."""
    for at, entry in enumerate(entries[start:stop], start):
        observation = entry.observation
        sent = (
            entry.writes
            or entry.moved
            or observation.submitted
            or (observation.watched and not observation.asks_password)
        )
        if sent and not entry.banner and (entry.verb == "click" or entry.key == "Enter"):
            return at if entry.step.is_plain_click or entry.key == "Enter" else None
    return None


def _is_sign_in(entries: list[Entry], start: int, submit: int, lexicon: Lexicon) -> bool:
    """Adding a user and changing a password also have password fields, but they are the job itself.

    A sign-in has the right form, comes before any work on its site, and is through when it ends.
    """
    typed = {each.element.path: each for each in entries[start:submit] if each.element and each.has(Trait.TYPES)}
    others = [
        re.sub(r"\{\{.*?\}\}", "x", each.step.values[0]) for each in typed.values() if not each.element_is("password")
    ]
    entry, passwords = entries[submit], len(typed) - len(others)
    if entry.risk or passwords != 1 or makes_an_account(_label(entry), lexicon):
        return False
    if _says_so(entry, lexicon):
        return True
    site = origin_of(entry.observation.url_before)
    work = (each for each in entries[:start] if (each.setup or each.writes) and not each.banner)
    has_begun = any(origin_of(each.observation.url_before) == site for each in work)
    is_through = entry.moved or not entry.observation.asks_password
    stores = any(names.says_write(each) for each in entry.writes if not each.is_message)
    return is_through and not (has_begun or stores) and has_its_shape(entry.element, passwords, others, lexicon)


def _says_so(submit: Entry, lexicon: Lexicon) -> bool:
    """A name can stand in for the rest of the shape: the job may sign in again midway, or do nothing else."""
    return any(map(names.says_sign_in, submit.writes)) or lexicon.is_exactly("sign_in", _label(submit))


def _label(submit: Entry) -> str:
    return (submit.element.submits or submit.element.name) if submit.element else ""
