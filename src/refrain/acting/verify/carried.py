"""Whether a write still carries the values that it carried when recorded. All pure."""

from __future__ import annotations

import re
from collections.abc import Collection, Mapping

from refrain.acting.verify.moments import is_moment, moment_of
from refrain.acting.verify.values import holds
from refrain.flow.model import Sent
from refrain.surfaces.control_state import Locale
from refrain.surfaces.observation import UNREADABLE, Request, value_digest
from refrain.targeting.element import Element

_ANY_DAY = Locale(today="2000-01-01")  # with it, "tomorrow" is a date


def must_be_sent(text: str, field: Element) -> bool:
    """A page may leave out a field that did not change, and send an id for what was typed to search a list."""
    searches = field.role in ("combobox", "searchbox") and not is_moment(text, Locale())
    return not (searches or holds(text, field.value))


def missing_values(sent: Sent, request: Request, values: Mapping[str, str], due: Collection[str]) -> list[str]:
    """The names of those that it lacks. Each text in `due` must be there, and at least one of all the plain words."""
    if UNREADABLE in request.carries:
        return []
    given = {name: values[name] for name in sent.carries.split() if values.get(name, "").isascii() and name in values}
    absent = [name for name, text in given.items() if value_digest(text) not in request.carries]
    words = [name for name, text in given.items() if _is_words(text)]
    if words and len(absent) == len(given):
        return words
    return [name for name in absent if given[name] in due and (name in words or _is_a_figure(given[name]))]


def _is_words(text: str) -> bool:
    if not re.search(r"[A-Za-z][\w ]{3}\w", text) or is_moment(text, Locale()):
        return False
    try:
        return moment_of(text, _ANY_DAY) is None
    except ValueError:
        return True


def _is_a_figure(text: str) -> bool:
    """A date with its year, or an amount that is long enough to be looked for. Times have too many spellings."""
    if is_moment(text, Locale()):
        return bool(re.search(r"\d{4}", text)) and len(re.findall(r"[^\W_]+", text)) > 2
    is_an_amount = re.fullmatch(r"-?[1-9]\d{0,2}(,?\d{3}){0,2}([.,]\d\d?)?", text)
    return bool(is_an_amount) and len(re.sub(r"[.,]0+$|-", "", text)) > 2
