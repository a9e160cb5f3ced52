"""Tells a field that takes a secret, also where the page shows what is typed into it."""

from __future__ import annotations

import re

from refrain.flow.model import Evidence, Target
from refrain.lexicon import Lexicon
from refrain.lexicon.secrets import takes_a_secret
from refrain.targeting.element import Element

# What is typed into these looks something up, or has a form that no secret has.
_OTHER_ROLES = ("searchbox", "combobox", "spinbutton")
_OTHER_TYPES = ("search", "email", "date", "url")


def is_for_a_secret(field: Element, value: str, lexicon: Lexicon) -> bool:
    if "password" in field.traits:
        return True
    if field.role in _OTHER_ROLES or field.type in _OTHER_TYPES:
        return False
    described = field.name.rpartition(" ")[0] if field.pixels else ""  # as in "the token field"
    return takes_a_secret((field.name or field.near, described, field.hint, field.field, field.html_id), value, lexicon)


def shows_a_secret(field: Element, lexicon: Lexicon) -> bool:
    """Whether a field that is for a secret has one in it already, and no word or row of dots that stands for one."""
    has_one = (
        len(field.value) >= 8 and re.fullmatch(r"[!-~]+", field.value) and re.search(r"\d|[a-z][A-Z]", field.value)
    )
    return bool(has_one) and is_for_a_secret(field, field.value, lexicon)


def reads_as_secret(target: Target, evidence: Evidence | None, value: str, lexicon: Lexicon) -> bool:
    """The same from a flow alone, before the field is seen."""
    seen = evidence or Evidence()
    selector = re.findall(r"[\w-]+", target.css + target.xpath)
    field = Element(
        role=target.role,
        name=target.name,
        near=target.near,
        hint=seen.hint,
        field=seen.field,
        html_id=seen.html_id or "".join(selector[-1:]),
        type=seen.type,
        traits=("password",) if seen.type == "password" else (),
    )
    return is_for_a_secret(field, value, lexicon)
