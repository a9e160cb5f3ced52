"""Takes a name or a cell apart, so that a target can go by one part of it and let the rest vary."""

from __future__ import annotations

import re
from collections.abc import Sequence

from refrain.flow.parameterise import whole_words
from refrain.lexicon.text import fold, tidy

_BETWEEN = re.compile(r" ?[(（<]|[)）>] ?| [-–—·|•] ")


def parts_of(text: str, pieces: Sequence[str] = ()) -> list[str]:
    """Gives "Ann Lee" and "HR" for "Ann Lee (HR)". `pieces` are the texts that the page sets apart in it."""
    parts = (part for piece in pieces or [text] for part in [*([piece] if pieces else []), *_BETWEEN.split(piece)])
    return list(dict.fromkeys(tidy(part) for part in parts if part.strip()))


def has_words(text: str, words: str) -> bool:
    return bool(re.search(whole_words(fold(words)), fold(text)))


def without_words(text: str, words: str) -> str:
    """Gives the rest of the text, folded, and with no punctuation at its ends."""
    rest = re.sub(whole_words(fold(words)), " ", fold(text))
    return re.sub(r"^[\W_]+|[\W_]+$", "", " ".join(rest.split()))
