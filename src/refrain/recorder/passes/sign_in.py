"""Marks the steps that sign in, which become the flow's `<setup>`."""

from __future__ import annotations

from dataclasses import replace

from refrain.flow import template
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.lexicon.text import path_words
from refrain.recorder.entry import Entry


def mark_sign_in(entries: list[Entry], lexicon: Lexicon) -> list[Entry]:
    """Starts from each typed password, and extends the sign-in backwards and forwards from there."""
    marked = list(entries)
    for at, entry in enumerate(entries):
        if not (entry.has(Trait.TYPES) and entry.element_is("password")):
            continue
        submit = _next_submit(entries, at + 1, len(entries))
        if submit is None or not _is_sign_in(entries[at : submit + 1], lexicon):
            continue
        start, end = at, _last_step(entries, submit)
        while start > 1 and _leads_up(entries[start - 1], entry, lexicon):
            start -= 1
        marked[start : end + 1] = [replace(each, setup=True) for each in marked[start : end + 1]]
    return marked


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
        sent = not entry.banner and (entry.writes or entry.moved or entry.observation.submitted)
        if sent and (entry.verb == "click" or entry.key == "Enter"):
            return at if entry.step.is_plain_click or entry.key == "Enter" else None
    return None


def _is_sign_in(steps: list[Entry], lexicon: Lexicon) -> bool:
    """Adding a user and changing a password also have password fields, but they are the job itself."""
    passwords = {each.element.path for each in steps[:-1] if each.element and "password" in each.element.traits}
    submit = steps[-1]
    label = (submit.element.submits or submit.element.name) if submit.element else ""
    saves = lexicon.find("commit", label) and not (
        lexicon.find("sign_in", label) or lexicon.is_exactly("neutral", label)
    )
    if len(passwords) != 1 or submit.risk or saves:
        return False
    requests = " ".join(path_words(str(write)) for write in submit.writes)
    return bool(lexicon.find("sign_in", f"{label} {requests}")) or _on_sign_in_page(steps[0], lexicon)


def _leads_up(before: Entry, password: Entry, lexicon: Lexicon) -> bool:
    """Says whether an earlier step is part of the sign-in: another field of its form, or the link to it."""
    if before.element is None or password.element is None:
        return False
    if before.has(Trait.EDITS) and before.element.page.url == password.element.page.url:
        return before.element.form == password.element.form and not before.writes
    is_link = before.step.is_plain_click and lexicon.starts_with("sign_in", before.element.name)
    return is_link or (not before.setup and _on_sign_in_page(before, lexicon))


def _on_sign_in_page(entry: Entry, lexicon: Lexicon) -> bool:
    assert entry.element
    page = entry.element.page
    words = f"{page.heading} {page.title} {entry.element.dialog} {path_words(page.url.partition('?')[0])}"
    return bool(lexicon.find("sign_in", words))
