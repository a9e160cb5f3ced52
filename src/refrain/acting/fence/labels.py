"""What the fence can tell from words alone: whether a text is irreversible, backs out, or can be read at all."""

from __future__ import annotations

import re

from refrain.lexicon import Lexicon
from refrain.lexicon.text import CJK, shorten
from refrain.targeting.element import Element


def says_irreversible(how: str, text: str, lexicon: Lexicon, element: Element | None = None) -> str:
    """Gives `how` with the quoted text, if that deletes, pays, sends or changes rights; otherwise ""."""
    language = element.page.language if element else ""
    if element and element.role == "button" and language.lower().startswith("en"):
        language = ""  # many pages in other languages keep their template's lang="en"
    words = lexicon.without_false_friends(lexicon.without("harmless", text.replace("_", " ")), language)
    return f'{how} "{shorten(text, 80)}"' if lexicon.find("irreversible", words) else ""


def backs_out(label: str, lexicon: Lexicon) -> bool:
    """Whether a button with this label leaves things as they are, as "Cancel" and "No, keep it" do."""
    first_clause = re.split(r"[,，、]", label)[0]
    if any(lexicon.is_exactly(kind, first_clause) for kind in ("backs_out", "dismiss")):
        return True
    if lexicon.is_exactly("assent", first_clause):
        return False
    # "Continue without a backup" has a negation too, but not in front.
    return any(lexicon.starts_with(kind, label) for kind in ("keeps", "negations"))


def is_readable_label(label: str, lexicon: Lexicon) -> bool:
    """Whether the lexicon knows what a control with this label does. "OK" and "Yes" say nothing by themselves."""
    if lexicon.is_exactly("assent", label):
        return False
    known = any(lexicon.find(kind, label) for kind in ("harmless", "changes", "commit", "sign_in"))
    return known or _names_an_action(label, lexicon) or backs_out(label, lexicon)


def is_readable_question(text: str, lexicon: Lexicon) -> bool:
    """Whether a question seems to be in one of the lexicon's languages, so that a delete in it would have been seen."""
    has_known_words = _names_an_action(text, lexicon) or any(
        lexicon.find(kind, text) for kind in ("asks", "common_words")
    )
    return has_known_words or bool(re.search(f"[{CJK}]", text))


def _names_an_action(text: str, lexicon: Lexicon) -> bool:
    # The words for "yes" are short, and mean other things in other languages.
    return bool(set(lexicon.meanings.senses(text)) & lexicon.meanings.actions - {"ok"})
