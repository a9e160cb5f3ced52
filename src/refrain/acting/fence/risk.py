"""Tells which steps cannot be taken back: those that delete, pay, send or change rights."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from refrain.acting.context import StepContext
from refrain.acting.fence.access import is_a_right, risk_to_access, title_about_access
from refrain.acting.fence.confirmation import risk_of_assent
from refrain.acting.fence.forms import only_submits
from refrain.acting.fence.labels import says_irreversible
from refrain.acting.fence.structure import last_part, risk_of_address, risk_of_looks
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
    if context.access_key:
        return _risk_of_access_key(context, lexicon)
    if context.partner and (risk := says_irreversible("it drops onto", context.partner.name, lexicon)):
        return risk
    signs = (_by_label, _by_icons_word, _grants_a_right, risk_of_assent, risk_of_address, risk_to_access, risk_of_looks)
    return next(filter(None, (sign(context, lexicon) for sign in signs)), "")


def _risk_of_access_key(context: StepContext, lexicon: Lexicon) -> str:
    """It is that of a click on whatever the key may set off."""
    if context.reachable is None:
        return "an access key can press any button"
    risks = ((each, risk_of(click, lexicon) or risk_of_choice(click, lexicon)) for each, click in context.as_clicks())
    return next((f"it may press {element}, and {risk}" for element, risk in risks if risk), "")


def risk_of_choice(context: StepContext, lexicon: Lexicon) -> str:
    """The same for the option that the step picks, or the box that it sets."""
    element, verb = context.element, context.action.verb
    clears = verb == "uncheck" or (element is not None and verb != "check" and "checked" in element.traits)
    field = element.name or element.near if element and verb == "select" else ""
    picks_a_row = context.in_application and element is not None and element.role in ("table", "treegrid")
    if lexicon.find("filters", field):
        return ""
    among_rights = (
        element is not None and title_about_access(element, lexicon) and not lexicon.find("notices", element.name)
    )
    for label in context.chosen:
        if lexicon.starts_with("irreversible", lexicon.without("harmless", label)) and not (clears or picks_a_row):
            return f'it chooses "{shorten(label, 80)}"'
        if verb != "menu" and (among_rights or any(is_a_right(text, lexicon) for text in (label, field))):
            return f'it changes rights: "{shorten(label, 80)}"'
    return ""


def risk_of_requests(writes: Sequence[Request], lexicon: Lexicon) -> str:
    """The same for the requests that a step turned out to send. A POST alone is no reason."""
    for write in writes:
        last = last_part(write.url)
        destroys_or_pays = any(lexicon.is_exactly(kind, last) for kind in ("destroying_paths", "paying_paths"))
        changes_rights = re.search(
            r"(?i)/(access_?(mode|level)|permissions?|privileges?|grant)/?$", write.url.partition("?")[0]
        )
        if write.method == "DELETE" or destroys_or_pays or changes_rights:
            return f"it sends {write}"
    return ""


def _grants_a_right(context: StepContext, lexicon: Lexicon) -> str:
    """An item such as "Administrator" in the menu of someone's row. In the site's own menu it only leads to a page."""
    element = context.element
    if element is None or not context.presses or element.href or "opens" in element.traits:
        return ""
    is_an_item = element.role in ("menuitem", "option") or (not element.role and bool(element.overlay))
    in_a_row = element.row_kind in ("table", "list") and element.landmark not in ("navigation", "banner")
    label = element.name or element.text
    return f'it changes rights: "{label}"' if is_an_item and in_a_row and is_a_right(label, lexicon) else ""


def _by_label(context: StepContext, lexicon: Lexicon) -> str:
    element, label = context.element, context.label(lexicon)
    if (
        element is None
        or (context.presses and {"opens", "picks"} & set(element.traits))
        or _only_picks_a_record(context)
        or only_submits(context, lexicon)
    ):
        return ""
    if not context.presses:
        return says_irreversible("Enter presses", label, lexicon, element)
    # A link or a row is often named by data, as in "How to delete a file"; a command leads with its verb.
    if element.role not in ("button", "tool") and label == element.name:
        is_long = len(label.split()) > 3 and not lexicon.starts_with("irreversible", label)
        if is_long or lexicon.starts_with("explains", label):
            return ""
    return says_irreversible("its label is", label, lexicon, element)


def _only_picks_a_record(context: StepContext) -> bool:
    """An application's row "Pay rent" is data. A list with one column may hold commands, which a double click runs."""
    element = context.element
    if element is None or not context.presses or "record" not in element.traits:
        return False
    return context.action.verb == "click" or len(element.cells) > 1


def _by_icons_word(context: StepContext, lexicon: Lexicon) -> str:
    """An icon font may draw the label's verb, as in "delete Selected"."""
    element = context.element
    if element is None or not element.alias:
        return ""
    return _by_label(replace(context, element=replace(element, name=element.alias)), lexicon)
