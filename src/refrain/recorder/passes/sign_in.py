"""Marks the steps that are not the job itself: closing banners, and signing in."""

from __future__ import annotations

from dataclasses import replace

from refrain.acting.locate.banners import is_in_banner
from refrain.flow import template
from refrain.lexicon import Lexicon
from refrain.lexicon.text import path_words
from refrain.recorder.entry import Entry

_EDITS = ("fill", "type", "check", "uncheck", "select")


def mark_banners(entries: list[Entry], lexicon: Lexicon) -> list[Entry]:
    """A box that the job opened or typed in is the job's own, whatever it is about."""
    marked: list[Entry] = []
    for entry in entries:
        element = entry.element
        banner = element is not None and entry.verb in ("click", "check", "uncheck") and is_in_banner(element, lexicon)
        if banner and element and marked and (before := marked[-1]).element and not before.banner:
            opened_it = before.verb == "click" and not before.moved and before.observation.changed
            is_way_out = any(lexicon.is_exactly(kind, element.name) for kind in ("refuse", "dismiss"))
            banner = before.element.overlay != element.overlay and (is_way_out or not (opened_it and entry.writes))
        marked.append(replace(entry, banner=banner))
    return marked


def mark_sign_in(entries: list[Entry], lexicon: Lexicon) -> list[Entry]:
    marked = list(entries)
    for at, entry in enumerate(entries):
        if entry.verb not in ("fill", "type") or not entry.element or "password" not in entry.element.traits:
            continue
        end = next((i for i in range(at + 1, len(entries)) if _hands_in(entries[i])), None)
        if end is None or not _signs_in(entries[at : end + 1], lexicon):
            continue
        start = at
        while start > 1 and _leads_up(entries[start - 1], entry, lexicon):
            start -= 1
        if code := next((i for i in range(end + 1, min(end + 4, len(entries))) if _types_a_code(entries[i])), 0):
            handed_in = (i for i in range(code + 1, min(code + 3, len(entries))) if _hands_in(entries[i]))
            end = code if entries[code].writes else next(handed_in, code)
        while end + 1 < len(entries) and entries[end + 1].verb in ("expect", "wait"):
            end += 1
        marked[start : end + 1] = [replace(each, setup=True) for each in marked[start : end + 1]]
    return marked


def _types_a_code(entry: Entry) -> bool:
    return any(map(template.uses_totp, entry.step.values))


def _hands_in(entry: Entry) -> bool:
    submits = entry.verb == "click" or (entry.verb == "press" and entry.step.values[0] == "Enter")
    return submits and not entry.banner and bool(entry.writes or entry.moved or entry.observation.submitted)


def _signs_in(steps: list[Entry], lexicon: Lexicon) -> bool:
    """Adding a user and changing a password also have password fields, and are the job."""
    passwords = {each.element.path for each in steps[:-1] if each.element and "password" in each.element.traits}
    last = steps[-1]
    label = (last.element.submits or last.element.name) if last.element else ""
    if (
        len(passwords) != 1
        or last.risk
        or (
            lexicon.find("commit", label)
            and not lexicon.find("sign_in", label)
            and not lexicon.is_exactly("neutral", label)
        )
    ):
        return False
    asked = " ".join(path_words(str(write)) for write in last.writes)
    return bool(lexicon.find("sign_in", f"{label} {asked}")) or _on_sign_in_page(steps[0], lexicon)


def _leads_up(before: Entry, password: Entry, lexicon: Lexicon) -> bool:
    if before.element is None or password.element is None:
        return False
    if before.verb in _EDITS and before.element.page.url == password.element.page.url:
        return before.element.form == password.element.form and not before.writes
    is_link = before.verb == "click" and lexicon.starts_with("sign_in", before.element.name)
    return is_link or (not before.setup and _on_sign_in_page(before, lexicon))


def _on_sign_in_page(entry: Entry, lexicon: Lexicon) -> bool:
    assert entry.element
    page = entry.element.page
    words = f"{page.heading} {page.title} {entry.element.dialog} {path_words(page.url.partition('?')[0])}"
    return bool(lexicon.find("sign_in", words))
