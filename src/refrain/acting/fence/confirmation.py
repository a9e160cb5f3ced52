"""Tells which steps say yes to a confirmation. It is that button which acts, and not the one that opened it."""

from __future__ import annotations

import re
from urllib.parse import urljoin, urlsplit

from refrain.acting.context import ONLY_SELECT, StepContext
from refrain.acting.fence.labels import backs_out, is_readable_question, says_irreversible
from refrain.flow.verbs import Trait
from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.targeting.element import Element


def risk_of_assent(context: StepContext, lexicon: Lexicon) -> str:
    """Why the question that the step says yes to needs approval: it is irreversible, or it cannot be read."""
    element = context.element
    for text in context.confirmed(lexicon):
        if risk := says_irreversible("it confirms", text, lexicon, element):
            return risk
    if context.action.verb == "dialog":
        question = "" if any(context.action.values) else context.asked  # a prompt() only asks for a text
    else:
        warns = element is not None and "alert" in element.traits and _says_yes(context, element, lexicon)
        question = element.question if element and warns else ""
    if question and not is_readable_question(question, lexicon):
        return f'it confirms "{shorten(question, 80)}", which Refrain cannot read'
    return ""


def confirms(context: StepContext, opener: StepContext, lexicon: Lexicon) -> bool:
    """Whether the step says yes to a confirmation that `opener`, the last press before it, has brought up."""
    element = context.element
    if context.asked:
        return True
    if element is None or not _says_yes(context, element, lexicon) or lexicon.find("sign_in", context.label(lexicon)):
        return False
    before = opener.element or Element()
    question = element.overlay if context.in_application and element.dialog and element.peers else element.question
    if question and question not in (before.question, before.overlay):
        reports = lexicon.find("done", question) and not re.search(r"[?？]|\bbe\b", question)
        was_there = not element.dialog and element.name in before.peers
        return not (reports or was_there)
    return _is_on_confirmation_page(element, opener)


def answers_or_leaves(context: StepContext) -> bool:
    """Whether a confirmation is over after this step. Ticking its box or typing into it leaves it open."""
    action, element = context.action, context.element
    if action.has(Trait.NAVIGATES) or action.verb in ("dialog", "menu") or context.key in ("Enter", "Escape"):
        return True
    return element is not None and context.presses and element.role not in ONLY_SELECT


def _says_yes(context: StepContext, element: Element, lexicon: Lexicon) -> bool:
    """In a confirmation, every button says yes unless it is known to back out."""
    if not context.presses:
        return context.key == "Enter" and "editable" in element.traits
    label = element.name
    if element.role in ONLY_SELECT or "opens" in element.traits or backs_out(label, lexicon):
        return False
    if lexicon.starts_with("assent", label):
        return True
    if _leads_elsewhere(element):
        return False
    return "dismisses" not in element.traits or "danger" in element.traits


def _leads_elsewhere(element: Element) -> bool:
    """Whether it is a plain link to another page, such as to the record that the question is about."""
    link = urlsplit(element.href)
    acts = element.request or link.query or {"wired", "danger"} & set(element.traits)
    return (
        bool(element.href) and not acts and not link.path.startswith(urlsplit(element.page.url).path.rstrip("/") or "#")
    )


def _is_on_confirmation_page(element: Element, opener: StepContext) -> bool:
    """Such a page is where the opener led, and its button hands in nothing, or a word that was typed to confirm."""
    if not (element.submits or "submit" in element.traits or (element.role == "button" and element.text)):
        return False
    if element.row_kind == "table" or element.landmark not in ("", "main") or len(element.inputs) > 1:
        return False
    here, before = urlsplit(element.page.url), urlsplit(opener.url)
    if (here.path, here.query) == (before.path, before.query):
        return False
    if opener.destination:
        return here.path == urlsplit(urljoin(opener.url, opener.destination)).path
    # After a button, any page may come, such as the list of what is left.
    return element.row_kind != "list" and not element.inputs and element.request.startswith(("POST ", "DELETE "))
