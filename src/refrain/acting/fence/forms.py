"""Tells from its fields what kind of form a step hands in."""

from __future__ import annotations

from urllib.parse import urlsplit

from refrain.acting.context import StepContext
from refrain.lexicon import Lexicon
from refrain.lexicon.text import path_words
from refrain.targeting.element import Element, Input


def passwords_of(element: Element) -> list[Input]:
    return [each for each in element.inputs if each.kind in ("password", "new-password")]


def signs_in(context: StepContext, lexicon: Lexicon) -> bool:
    """Whether the form only proves who someone is: its button or its page says so, or it has a name and a password."""
    element, label = context.element, context.label(lexicon)
    if element is None or lexicon.find("creates", label):
        return False
    if lexicon.find("sign_in", label):
        return True
    passwords = passwords_of(element)
    if _has_message(element, lexicon) or any(lexicon.find("new_passwords", each.label) for each in passwords):
        return False
    titles = (*element.sections[:1], element.page.heading, path_words(urlsplit(element.page.url).path))
    if element.inputs and any(lexicon.find("sign_in", title) for title in titles):
        return len(passwords) < 2 or all(each.kind == "password" for each in passwords)
    return len(passwords) == 1 and len(element.inputs) in (2, 3)


def only_submits(context: StepContext, lexicon: Lexicon) -> bool:
    """Whether a button that says "send" only hands in a form that is no message, such as a sign-in or a search."""
    element, label = context.element, context.label(lexicon)
    if element is None or not context.submits or not element.inputs or _has_message(element, lexicon):
        return False
    if lexicon.is_exactly("sends", label) and signs_in(context, lexicon):
        return True
    # A single plain field may be a chat's.
    is_a_form = len(element.inputs) > 1 or element.inputs[0].kind != "text" or element.request.startswith("GET ")
    return is_a_form and lexicon.is_exactly("send_or_submit", label)


def _has_message(element: Element, lexicon: Lexicon) -> bool:
    return any(each.kind == "lines" or lexicon.find("message_fields", each.label) for each in element.inputs)
