"""Matches the texts of expectations. `*` is a wildcard and `\\*` a star; a star that comes from a value is literal."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from urllib.parse import unquote, unquote_plus, urlsplit

from refrain.flow import respelling
from refrain.flow.template import Values, evaluated

_NOT_NEGATED = "".join(
    f"(?<!{words})" for words in ("not ", "n't ", "not be ", "n't be ", "not been ", "[未不]", "没有")
)

_LONGEST_RESPELLED = 1000  # characters of a line
_STRAIGHT = str.maketrans("“”‘’", "\"\"''")


def escape_stars(text: str) -> str:
    return text.replace("\\", "\\\\").replace("*", "\\*")


def _fold(text: str) -> str:
    return re.sub(r"\s+", " ", text).casefold().translate(_STRAIGHT)


def _slug(text: str) -> str:
    return re.sub(r"[\s_-]+", "-", text)


class Leeway(Enum):
    """How far a text may differ from a pattern that was made from one recording."""

    NONE = auto()
    SPELLING = auto()  # the site may respell a value, and a count may be singular or plural
    NUMBERING = auto()  # and what the step has made may have got the number of a duplicate


@dataclass(frozen=True)
class Pattern:
    """Literal pieces with a wildcard between each two. Case and the kind of space or quote do not count."""

    pieces: tuple[str, ...]
    values: tuple[str, ...] = ()  # the values of its expressions
    leeway: Leeway = Leeway.NONE

    @classmethod
    def render(cls, template: str, values: Values) -> Pattern:
        pieces, given = [""], []
        for part, text in evaluated(template, values):
            if not isinstance(part, str):
                given.append(text)
                pieces[-1] += text
                continue
            for token in re.split(r"(\\[\\*]|\*+)", part):
                if token.startswith("*"):
                    pieces.append("")
                else:
                    pieces[-1] += token[1] if token in ("\\*", "\\\\") else token
        return cls(tuple(pieces), tuple(given))

    def __str__(self) -> str:
        return "*".join(self.pieces)

    def alternatives(self, joint: str) -> list[Pattern]:
        """Splits this into the patterns that were joined with `joint`."""
        return [
            replace(self, pieces=tuple(each.split("\0")), values=tuple(value for value in self.values if value in each))
            for each in "\0".join(self.pieces).split(joint)
        ]

    def is_all_of(self, text: str) -> bool:
        return self._is_all_of(text) or self._fits_respelled(text, Pattern._is_all_of)

    def is_in(self, text: str) -> bool:
        """Says whether it is in the text as whole words, and not negated: "Saved" is not in "Unsaved" or "Not saved".

        A wildcard stays within a line, so that two unrelated texts cannot match the two ends of a message.
        """
        lines = text.splitlines() if self.leeway is not Leeway.NONE else ()
        return self._is_in(text) or any(self._fits_respelled(line, Pattern._is_in) for line in lines)

    def _fits_respelled(self, text: str, fits: Callable[[Pattern, str], bool]) -> bool:
        if self.leeway is Leeway.NONE or len(text) > _LONGEST_RESPELLED:
            return False
        numbered = self.leeway is Leeway.NUMBERING
        text = respelling.with_values_restored(text, self.values, numbered=numbered)
        if not all(_fold(value).strip() in _fold(text) for value in self.values):
            return False
        texts = {text, respelling.without_counters(text)} if numbered else {text}
        if any(fits(self, each) for each in texts):
            return True
        if len(self.pieces) == 1 or not re.search(r"(?<![\w#./-])[1-9]\d* \w", text):
            return False
        pattern = Pattern(tuple(respelling.uninflected(respelling.plain(piece)) for piece in self.pieces))
        return fits(pattern, respelling.uninflected(respelling.plain(text)))

    def _is_all_of(self, text: str) -> bool:
        text, pieces = _fold(text).strip(), self._folded()
        if len(pieces) == 1:
            return text == pieces[0]
        if not text.startswith(pieces[0]):
            return False
        position = len(pieces[0])
        for piece in pieces[1:-1]:
            if (found := text.find(piece, position)) < 0:
                return False
            position = found + len(piece)
        return text[position:].endswith(pieces[-1])

    def _is_in(self, text: str) -> bool:
        pieces = self._folded()
        for haystack in (text,) if len(pieces) == 1 else text.splitlines():
            haystack, position = _fold(haystack), 0
            for index, piece in enumerate(pieces):
                start = r"(?<![a-z0-9])" if index == 0 and re.match(r"[a-z0-9]", piece) else ""
                start += _NOT_NEGATED if index == 0 and piece else ""
                end = r"(?![a-z0-9])" if index == len(pieces) - 1 and re.search(r"[a-z0-9]$", piece) else ""
                if not (found := re.compile(start + re.escape(piece) + end).search(haystack, position)):
                    break
                position = found.end()
            else:
                return True
        return False

    def matches_url(self, url: str) -> bool:
        """Matches a whole address or a whole path if the pattern starts like one, and otherwise any part of it.

        The query, the fragment and a query inside the fragment count only where the pattern has one. A final slash
        never does.
        """
        written = str(self)
        parts = urlsplit(url if ";" in written else re.sub(r"(?i);\w*sessionid=[^?#/]*", "", url))
        if not re.match(r"/|\w+://", written):
            return any(map(Pattern(("", *self.pieces, "")).is_all_of, (url, unquote_plus(url))))
        literal = written
        for value in self.values:
            literal = literal.replace(value, "")
        base = "" if written.startswith("/") else f"{parts.scheme}://{parts.netloc}"
        page, has_route, route = literal.partition("#")
        query = f"?{parts.query}" if "?" in page else ""
        fragment = has_route and "#" + (parts.fragment if "?" in route else parts.fragment.partition("?")[0])
        paths = {parts.path, parts.path.rstrip("/"), parts.path.rstrip("/") + "/"}
        spellings = {base + path + query + fragment for path in paths}
        spellings |= {base + unquote(path) + unquote_plus(query) + unquote(fragment) for path in paths}
        if any(map(self.is_all_of, spellings)):
            return True
        # A site may put the value "Beta Two" into an address as beta-two.
        slugged = Pattern(tuple(map(_slug, self.pieces)))
        return bool(self.values) and any(slugged.is_all_of(_slug(spelling)) for spelling in spellings)

    def matches_request(self, method: str, url: str) -> bool:
        """Reads the pattern as `METHOD /path`, or as the path alone."""
        first, rest = self.pieces[0], self.pieces[1:]
        if named := re.match(r"([A-Za-z]+) +", first):
            return named[1].upper() == method and replace(self, pieces=(first[named.end() :], *rest)).matches_url(url)
        return self.matches_url(url)

    def _folded(self) -> list[str]:
        pieces = [_fold(piece) for piece in self.pieces]
        pieces[0] = pieces[0].lstrip()
        pieces[-1] = pieces[-1].rstrip()
        return pieces
