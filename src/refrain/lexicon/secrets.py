"""Tells from a field's label, or the name of a parameter or a column, whether its value is a secret."""

from __future__ import annotations

import functools
import re

from refrain.lexicon import Lexicon, shipped_languages
from refrain.lexicon.text import fold, snake_case

_LONGEST_LABEL = 8  # words; a longer one is a question or an instruction, which may mention anything
_SHORTEST_IN_COMPOUND = 6  # letters


@functools.cache
def shipped_lexicon() -> Lexicon:
    """For code that reads no settings."""
    return Lexicon(shipped_languages())


def names_a_secret(label: str, lexicon: Lexicon) -> bool:
    """True for "API key", "Startpasswort" and "user_pw"; false for "API key name", "Token count" and "PIN code"."""
    main = re.sub(r"[(（].*", "", label).strip() or label
    words = re.sub(r"\d+", " ", snake_case(main).replace("_", " ")).split()
    text = " ".join(words)
    if not words or len(words) > _LONGEST_LABEL:
        return False
    texts = (text, fold(main))  # the first has lost its hyphens and apostrophes
    if any(_is_only_about_one(each, lexicon) for each in texts):
        return False
    if any(lexicon.find(kind, each) for kind in ("passwords", "credentials") for each in texts):
        return True
    last = words[-1]
    return text == "pass" or lexicon.is_exactly("credentials_if_last", last) or last.endswith(_endings(lexicon))


@functools.lru_cache(maxsize=4)
def _endings(lexicon: Lexicon) -> tuple[str, ...]:
    """The words for a secret that may end a compound."""
    words = (each for kind in ("passwords", "credentials") for each in lexicon.words(kind))
    return tuple(fold(each).replace(" ", "") for each in words if len(each) >= _SHORTEST_IN_COMPOUND)


def takes_a_secret(labels: tuple[str, ...], value: str, lexicon: Lexicon) -> bool:
    """Whether a value is a secret in a field with these labels. A sentence is one only under a label as short as
    "Recovery phrase"."""
    is_prose = len(re.findall(r"(?<!\S)[^\W\d]{2,}(?!\S)", value)) > 2
    return any(names_a_secret(label, lexicon) and not (is_prose and len(label.split()) > 3) for label in labels)


def _is_only_about_one(text: str, lexicon: Lexicon) -> bool:
    rest = lexicon.without("passwords", lexicon.without("credentials", text))
    return bool(lexicon.find("about_credentials", rest))
