"""Tells what a control does from all but its label: its address, its request, its icon and its style."""

from __future__ import annotations

import re
from urllib.parse import parse_qsl, urlsplit

from refrain.acting.context import ONLY_SELECT, StepContext
from refrain.acting.fence.forms import signs_in
from refrain.acting.fence.labels import backs_out, is_readable_label, is_readable_question, says_irreversible
from refrain.lexicon import Lexicon
from refrain.lexicon.text import path_words, snake_case
from refrain.targeting.element import Element
from refrain.targeting.icons import irreversible_icon

_COMMAND_KEYS = ("action", "do", "op", "cmd", "intent")


def risk_of_address(context: StepContext, lexicon: Lexicon) -> str:
    """An address such as /orders/7/delete or ?do=remove destroys. With no record in it, /delete is just a page."""
    element, address, label = context.element, context.destination, context.label(lexicon)
    if element and (request := _request(context, element)):
        method, _, action = request.partition(" ")
        if backs_out(label, lexicon) or _signs_out(label, action, lexicon):
            return ""
        if method == "DELETE" or (method != "GET" and lexicon.is_exactly("paying_paths", last_part(action))):
            return f"it sends {method} {urlsplit(action).path}".strip()
        address = action
    elif not re.search(r"\d|=", urlsplit(address).path + urlsplit(address).query):
        return ""
    commands = [value for key, value in parse_qsl(urlsplit(address).query) if key.lstrip("_") in _COMMAND_KEYS]
    destroys = any(lexicon.is_exactly("destroying_paths", word) for word in (last_part(address), *commands))
    return f"it leads to {urlsplit(address).path or address}" if destroys else ""


def risk_of_looks(context: StepContext, lexicon: Lexicon) -> str:
    """Why a control whose label cannot be read, or that has none, looks irreversible; "" if it does not."""
    element = context.element
    if element is None or not context.presses or element.role in ONLY_SELECT or element.type == "file":
        return ""
    traits, has_label = set(element.traits), bool(re.search(r"[^\W\d]", element.name))
    if {"opens", "picks"} & traits or is_readable_label(element.name, lexicon) or signs_in(context, lexicon):
        return ""
    # The answer to a confirm() is a step of its own, so a question that can be read is left to that step.
    is_left_to_answer = says_irreversible("", element.warning, lexicon) or (
        has_label and is_readable_question(element.warning, lexicon)
    )
    if "confirms" in traits or (element.warning and not is_left_to_answer):
        return "it asks for a confirmation, and its label does not say what for"
    # A plain link with words on it is often a record's name, and one with no record in its address opens a page.
    is_plain_link = element.role == "link" and bool(element.href) and not element.request and "wired" not in traits
    as_button = bool(re.search(r"(?i)btn|button", element.classes))
    if is_plain_link and ((has_label and not as_button) or not re.search(r"\d|=", element.href)):
        return ""
    if icon := irreversible_icon(element, lexicon):
        return f'its icon is "{icon}"'
    for name in (element.html_id, element.test_id, element.field, element.value):
        if lexicon.find("destroying_paths", snake_case(name).replace("_", " ")) and "dismisses" not in traits:
            return f'the page calls it "{name}"'
    is_marked = "danger" in traits and (has_label or "dismisses" not in traits)
    return "it is styled as dangerous, and its label does not say what it does" if is_marked else ""


def last_part(url: str) -> str:
    """Gives the first word of the last part of an address that holds no number."""
    named = [part for part in urlsplit(url).path.split("/") if part and not re.search(r"\d", part)]
    return re.split(r"[._-]", named[-1])[0] if named else ""


def _request(context: StepContext, element: Element) -> str:
    """Gives "METHOD address" for a step that hands in a form, or presses a control that names its request."""
    hands_in = context.submits and bool(element.submits or "submit" in element.traits)
    if element.request and (hands_in or context.presses):
        return element.request
    return f"POST {element.form_fields.partition(' ')[0]}" if hands_in else ""


def _signs_out(label: str, address: str, lexicon: Lexicon) -> bool:
    """Some frameworks end a session with a DELETE."""
    last = path_words(urlsplit(address).path.rstrip("/").rpartition("/")[2])
    return last == "session" or any(text and lexicon.signs_out(text) for text in (label, last))
