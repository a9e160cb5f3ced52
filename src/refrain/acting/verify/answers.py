"""Compares what a write was answered with, and what the page then showed, with what the recording saw."""

from __future__ import annotations

from urllib.parse import parse_qsl, urlsplit

from refrain.acting.recorded import path_fits
from refrain.flow.model import Sent
from refrain.surfaces.observation import Observation, Request
from refrain.targeting.element import Element

# What a page may show of a write without a word, and how to say that it did not.
SIGNS = {
    "left": "the page stayed where it was",
    "closed": "its dialog is still open",
    "cleared": "its form was not cleared",
    "row": "its row did not change",
}


def signs_of(element: Element | None, observation: Observation) -> set[str]:
    before, after = urlsplit(observation.url_before), urlsplit(observation.page.url)
    same_page = not observation.navigated
    shown = {
        "left": (before.path, before.fragment) != (after.path, after.fragment),
        "closed": same_page and observation.closed_modal and element is not None and bool(element.dialog),
        "cleared": not observation.still_filled,
        "row": observation.row_changed,
    }
    return {sign for sign, holds in shown.items() if holds}


def errors_in(request: Request, sent: Sent | None = None) -> list[str]:
    """The paths at which its answer reports an error that the recorded answer did not."""
    known = sent.marks.split() if sent else []
    return [mark[1:] for marks in request.answers for mark in marks.split() if mark[0] == "!" and mark not in known]


def how_answer_differs(sent: Sent, request: Request) -> str:
    """Gives "" if any of its answers is like the recorded one, or if the browser no longer had one of the two."""
    then = sent.marks.split()
    differences = [_difference(then, marks.split()) for marks in request.answers if marks and then]
    return differences[-1] if differences and all(differences) else ""


def leads_elsewhere(sent: Sent, url: str) -> bool:
    path, _, keys = sent.leads_to.partition("?")
    has_keys = set(filter(None, keys.split("&"))) <= {key for key, _ in parse_qsl(urlsplit(url).query, True)}
    return bool(sent.leads_to) and not (path_fits(path, url) and has_keys)


def _difference(then: list[str], now: list[str]) -> str:
    if then[0] != now[0]:
        # An empty answer may gain a body as a site grows, but then that body must itself say that all is well.
        says_ok = then[0] == "empty" and any(mark.endswith(("=true", "=ok", "=success", "=0")) for mark in now)
        return "" if says_ok else f"is {_KINDS[now[0]]}, and was {_KINDS.get(then[0], then[0])} when recorded"
    constants = dict(mark.split("=", 1) for mark in now if "=" in mark)
    for path, constant in (mark.split("=", 1) for mark in then if "=" in mark):
        if constants.get(path) != constant:
            has = f"{path} = {constants[path]}" if path in constants else f"another {path}"
            return f"has {has}, and had {constant} when recorded"
    members = [mark for mark in then[1:] if "=" not in mark and mark[0] != "!" and mark != "[]"]
    missing = [mark for mark in members if mark not in now]
    needed = [mark for mark in missing if mark.endswith(("{}", ".id")) or mark == "id" or missing == members]
    if needed and not any("=" in mark for mark in then):
        return f"lacks {needed[0].removesuffix('{}')}, which it had when recorded"
    if then == ["json"] and now[1:] and not constants:
        return f"has {now[1]}, and had nothing when recorded"
    return ""


_KINDS = {"json": "JSON", "text": "text", "empty": "empty"}
