"""Tells which steps cannot be taken back. It guards against mistakes; it is no sandbox."""

from __future__ import annotations

import re
from urllib.parse import urlsplit

from refrain.acting.action import Action
from refrain.errors import Code, RefrainError
from refrain.flow.model import Effect
from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.surfaces.effects import Question
from refrain.targeting.element import FIELDS, TOGGLES, Element
from refrain.targeting.sought import Sought

_ONLY_SELECT = FIELDS | (TOGGLES - {"switch"}) | {"tab", "treeitem", "columnheader", "heading"}


def risk_of(
    action: Action, element: Element | None, partner: Element | None, question: Question | None, lexicon: Lexicon
) -> str:
    """Why the step needs a person's approval; "" if it does not."""
    if action.effect is Effect.IRREVERSIBLE:
        return "the flow marks it as irreversible"
    if action.effect and _chose_to_lower(action):
        return ""
    key = action.values[0].rpartition("+")[2] if action.verb == "press" else ""
    if action.verb == "eval":
        return "a script can do anything"
    if action.verb == "dialog":
        accepts = question is not None and action.options["answer"] == "accept"
        return _says("the dialog asks", question.text, lexicon) if question and accepts else ""
    if action.verb == "drag" and partner:
        return _says("it drops onto", partner.name, lexicon)
    if element is None:
        return "the Delete key removes whatever is selected" if key == "Delete" else ""
    if action.verb == "select" and "wired" in element.traits and not element.form:  # choosing is all that it takes
        return (
            _says("it chooses", action.values[0], lexicon) if lexicon.starts("irreversible", action.values[0]) else ""
        )
    if key == "Enter" and element.submits:
        label = element.submits
        return _says("Enter submits", label, lexicon) or _assents(label, element, lexicon)
    if key == "Delete" and "editable" not in element.traits:
        return "the Delete key removes whatever is selected"
    if action.verb in ("click", "dblclick", "download", "upload") or key in ("Enter", "Space"):
        return _pressing(element, lexicon)
    return ""


def approve_all(action: Action, risk: str) -> None:
    """The `approve` hook under --allow-irreversible."""


def refuse_unapproved(action: Action, risk: str) -> None:
    """The `approve` hook of a caller that has no approval."""
    raise RefrainError(
        Code.NEEDS_APPROVAL,
        f"Held: {action} cannot be taken back ({risk}).",
        "Nothing was done. If a person approves of this step, run it with --allow-irreversible.",
    )


def _chose_to_lower(action: Action) -> bool:
    """An explicit effect wins, unless it was written for a harmless control and this is no longer that one."""
    aim = action.aim
    return not isinstance(aim, Sought) or ("name" not in aim.given and (aim.evidence is None or aim.has("risky")))


def _pressing(element: Element, lexicon: Lexicon) -> str:
    if element.role in _ONLY_SELECT or "opens" in element.traits or element.type == "file":
        return ""
    worded = element.name if re.search(r"\w", element.name) else ""
    label = worded or element.hint or re.sub(r"[\W_]+", " ", f"{element.html_id} {element.classes}")
    # A link or a row is often named by data, as in "How to delete a file"; a command starts with its verb.
    if element.role != "button" and worded and not lexicon.starts("irreversible", label) and len(label.split()) > 3:
        return ""
    return _says("its label is", label, lexicon) or _assents(label, element, lexicon)


def _assents(label: str, element: Element, lexicon: Lexicon) -> str:
    """ "OK" and "Go" mean whatever was asked or chosen."""
    if not lexicon.starts("assent", label):
        return ""
    if element.dialog:
        return _says("it confirms", element.overlay, lexicon)
    last_of_path = urlsplit(element.page.url).path.rstrip("/").rpartition("/")[2]
    context = (
        element.chosen,
        element.overlay,
        element.page.heading,
        element.near,
        re.sub(r"[\W_]+", " ", last_of_path),
    )
    return next(filter(None, (_says("it confirms", text, lexicon) for text in context)), "")


def _says(how: str, text: str, lexicon: Lexicon) -> str:
    return f'{how} "{shorten(text, 80)}"' if lexicon.found_in("irreversible", lexicon.without("harmless", text)) else ""
