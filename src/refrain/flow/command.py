"""Splits an application's command line into words. This happens before any value is put in, and no shell sees it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable

from refrain.errors import Code, RefrainError
from refrain.flow import template

_HOLE = "\0"  # stands for an expression, which may have spaces and quotes of its own


def split(line: str) -> list[str]:
    """Splits by spaces and quotes. A backslash is an ordinary character, as Windows paths need."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split, lexer.commenters, lexer.escape = True, "", ""
    try:
        words = list(lexer)
    except ValueError:
        raise RefrainError(Code.INVALID_INPUT, "A quote in the command is never closed.", "Close it.") from None
    if not words:
        raise RefrainError(Code.INVALID_INPUT, "The command is empty.", "Name a program.")
    return words


def words_of(written: str) -> list[str]:
    """Splits a template into one template for each word."""
    parts = template.split(written)
    expressions = iter([part for part in parts if not isinstance(part, str)])
    line = "".join(part.replace(_HOLE, "") if isinstance(part, str) else _HOLE for part in parts)
    return [
        template.join([next(expressions) if piece == _HOLE else piece for piece in re.split(f"({_HOLE})", word)])
        for word in split(line)
    ]


def joined(words: Iterable[str]) -> str:
    """Gives the template that `words_of` splits into these words."""

    def quoted(word: str) -> list[template.Part]:
        parts = [
            shlex.quote(part) if isinstance(part, str) and re.search(r"""[\s'"]""", part) else part
            for part in template.split(word)
        ]
        return parts or ["''"]

    return " ".join(template.join(quoted(word)) for word in words)
