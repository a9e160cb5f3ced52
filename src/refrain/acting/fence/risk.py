"""Tells from labels and addresses which steps cannot be taken back: those that delete, pay, send or change rights."""

from __future__ import annotations

import re
from collections.abc import Sequence
from urllib.parse import parse_qsl, urlsplit

from refrain.acting.context import StepContext
from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.surfaces.observation import Request


def risk_of(context: StepContext, lexicon: Lexicon) -> str:
    """Why the step needs a person's approval; "" if it does not. `risk_of_choice` covers what it chooses."""
    action, element = context.action, context.element
    if action.verb == "eval" or re.match(r"(?is)data:.*(<script|\bon\w+=|%3Cscript|;base64)", context.destination):
        return "a script can do anything"
    if element and action.verb == "call" and {"reads", "destroys"} & set(element.traits):
        return "its server says that it destroys" if "destroys" in element.traits else ""
    in_text = element is not None and "editable" in element.traits
    if context.key == "Delete" and not in_text:
        return "the Delete key removes whatever is selected"
    if action.verb == "press" and re.fullmatch(r"(Shift\+)?Alt\+(Shift\+)?\w", action.values[0]):
        return "an access key can press any button"
    if context.partner and (risk := _says("it drops onto", context.partner.name, lexicon)):
        return risk
    confirms = (_says("it confirms", text, lexicon) for text in context.confirmed(lexicon))
    return _by_label(context, lexicon) or next(filter(None, confirms), "") or _by_address(context, lexicon)


def risk_of_choice(context: StepContext, lexicon: Lexicon) -> str:
    """The same for the option that the step picks, or the box that it sets."""
    element, verb = context.element, context.action.verb
    clears = verb == "uncheck" or (element is not None and verb != "check" and "checked" in element.traits)
    field = element.name or element.near if element and verb == "select" else ""
    if lexicon.find("filters", field):
        return ""
    for label in context.chosen:
        if lexicon.starts_with("irreversible", lexicon.without("harmless", label)) and not clears:
            return f'it chooses "{shorten(label, 80)}"'
        if verb != "menu" and any(_is_a_right(text, lexicon) for text in (label, field)):
            return f'it changes rights: "{shorten(label, 80)}"'
    return ""


def risk_of_requests(writes: Sequence[Request], lexicon: Lexicon) -> str:
    """The same for the requests that a step turned out to send. A POST alone is no reason."""
    for write in writes:
        last = _last_part(write.url)
        destroys_or_pays = any(lexicon.is_exactly(kind, last) for kind in ("destroying_paths", "paying_paths"))
        if write.method == "DELETE" or destroys_or_pays:
            return f"it sends {write}"
    return ""


def _is_a_right(text: str, lexicon: Lexicon) -> bool:
    return len(text.split()) <= 4 and bool(lexicon.find("rights", text)) and not lexicon.find("notices", text)


def _by_label(context: StepContext, lexicon: Lexicon) -> str:
    element, label = context.element, context.label(lexicon)
    if element is None or (context.presses and "opens" in element.traits):
        return ""
    if not context.presses:
        return _says("Enter presses", label, lexicon)
    # A link or a row is often named by data, as in "How to delete a file"; a command starts with its verb.
    is_data = element.role not in ("button", "tool") and label == element.name and len(label.split()) > 3
    return "" if is_data and not lexicon.starts_with("irreversible", label) else _says("its label is", label, lexicon)


def _by_address(context: StepContext, lexicon: Lexicon) -> str:
    """An address such as /orders/7/delete or ?do=remove destroys. With no record in it, /delete is just a page."""
    element, address = context.element, context.destination
    if element and context.submits and (element.submits or "submit" in element.traits):
        if any(lexicon.is_exactly(kind, context.label(lexicon)) for kind in ("dismiss", "backs_out")):
            return ""
        address = element.form.partition("\n")[2].partition(" ")[0]
    elif not re.search(r"\d|=", urlsplit(address).path + urlsplit(address).query):
        return ""
    commands = [value for key, value in parse_qsl(urlsplit(address).query) if key in ("action", "do", "op", "cmd")]
    destroys = any(lexicon.is_exactly("destroying_paths", word) for word in (_last_part(address), *commands))
    return f"it leads to {urlsplit(address).path}" if destroys else ""


def _last_part(url: str) -> str:
    named = [part for part in urlsplit(url).path.split("/") if part and not re.search(r"\d", part)]
    return re.split(r"[._-]", named[-1])[0] if named else ""


def _says(how: str, text: str, lexicon: Lexicon) -> str:
    return f'{how} "{shorten(text, 80)}"' if lexicon.find("irreversible", lexicon.without("harmless", text)) else ""
