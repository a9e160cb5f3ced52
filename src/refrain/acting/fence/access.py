"""Tells which steps change a password, or what someone may do."""

from __future__ import annotations

from refrain.acting.context import StepContext
from refrain.acting.fence.forms import passwords_of, signs_in
from refrain.acting.fence.labels import backs_out, is_readable_label
from refrain.lexicon import Lexicon
from refrain.lexicon.text import shorten
from refrain.targeting.element import Element

_LONGEST_RIGHT = 4  # words; a longer label only mentions one
_LONGEST_TITLE = 6  # words


def risk_to_access(context: StepContext, lexicon: Lexicon) -> str:
    """Why pressing this button, or Enter, changes a password or rights; "" if it does not."""
    element, label = context.element, context.label(lexicon)
    if element is None or "opens" in element.traits or signs_in(context, lexicon):
        return ""
    leads_to_a_page = bool(element.href) and not element.request
    if not leads_to_a_page and not edits_rights(context, lexicon) and _is_a_command(label, lexicon):
        return f'its label is "{shorten(label, 80)}"'
    if "submit" in element.traits and {"import", "username"} <= set(lexicon.meanings.senses(label)):
        return f'it lets people in: "{shorten(label, 80)}"'
    if not _hands_in(context, element, lexicon):
        return ""
    if _sets_a_password(element, label, lexicon):
        return "its form sets a password"
    only_asks = element.request.startswith("GET ") or bool(passwords_of(element))
    title = "" if only_asks else title_about_access(element, lexicon)
    return f'its form is about rights: "{title}"' if title else ""


def edits_rights(context: StepContext, lexicon: Lexicon) -> bool:
    """Whether it presses a button such as "Choose all permissions", which changes a form and does not hand it in."""
    element, label = context.element, context.label(lexicon)
    if element is None or not (context.presses and element.role == "button" and element.form):
        return False
    is_a_part = not {"submit", "opens"} & set(element.traits) and not lexicon.starts_with("commit", label)
    return is_a_part and bool(lexicon.find("access", label)) and not lexicon.find("notices", label)


def is_a_right(text: str, lexicon: Lexicon) -> bool:
    """Whether a box, an option or a list with this label stands for a right."""
    is_short = len(text.split()) <= _LONGEST_RIGHT
    return is_short and bool(lexicon.find("rights", text)) and not lexicon.find("notices", text)


def title_about_access(element: Element, lexicon: Lexicon) -> str:
    """Gives the title of the element's section, dialog or page, if that is about rights; otherwise ""."""
    for title in (*element.sections[:1], element.dialog or element.page.heading):
        refuses = any(lexicon.find(kind, title) for kind in ("failure", "negations"))  # "Permission denied"
        if len(title.split()) <= _LONGEST_TITLE and lexicon.find("access", title) and not refuses:
            return title
    return ""


def _is_a_command(label: str, lexicon: Lexicon) -> bool:
    """Whether it has both a verb and its object, in any order: "Change my password", "Rechte speichern"."""
    has_object = lexicon.find("passwords", label) or is_a_right(label, lexicon)
    return bool(has_object and lexicon.find("creates", label)) and not backs_out(label, lexicon)


def _hands_in(context: StepContext, element: Element, lexicon: Lexicon) -> bool:
    label = context.label(lexicon)
    if not context.submits:
        return context.key == "Enter" and "password" in element.traits
    if any(lexicon.starts_with(kind, label) for kind in ("commit", "creates", "assent")):
        return not backs_out(label, lexicon)
    # With no form, any button with words on it may be the one that hands the fields in.
    is_the_way = "submit" in element.traits or not context.presses or bool(element.text and element.inputs)
    return is_the_way and "dismisses" not in element.traits and not is_readable_label(label, lexicon)


def _sets_a_password(element: Element, label: str, lexicon: Lexicon) -> bool:
    passwords = passwords_of(element)
    new = [each for each in passwords if each.kind == "new-password" or lexicon.find("new_passwords", each.label)]
    if not new and len(passwords) < 2:
        return False
    # Among other fields, as on a profile, passwords that are left empty stay as they are. A new account has none yet.
    adds = "add" in lexicon.meanings.senses(label)[:1]
    return any(each.filled for each in new or passwords) or len(passwords) == len(element.inputs) or adds
