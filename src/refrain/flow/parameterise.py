"""Replaces the values that were used while recording with their names: "A-1042" becomes `{{ order }}`."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping
from urllib.parse import quote, quote_plus, unquote_plus

from refrain.flow import template
from refrain.flow.template import Expression, Part
from refrain.lexicon.text import fold, snake_case, squeeze

_ORIGIN = re.compile(r"\w+://[^/?#]*")


def is_short(value: str) -> bool:
    """A short value may turn up by chance, so it is replaced only where it is the whole text."""
    return len(value) < (3 if value.isascii() else 2)


def names_for(value: str, values: Mapping[str, str], labels: Collection[str] = ()) -> list[str]:
    """Gives the names that have this value. If several do, it prefers those that the field's labels mention."""
    names = [name for name, known in values.items() if known == value]
    words = [f"_{snake_case(label)}_" for label in labels]
    exact = [name for name in names if f"_{snake_case(name)}_" in words]
    return exact or [name for name in names if any(f"_{snake_case(name)}_" in each for each in words)] or names


class Parameteriser:
    def __init__(self, values: Mapping[str, str], meant: Collection[str] = ()) -> None:
        """`meant` has the names whose values are known not to be there by chance, short though they are."""
        self.values, self.meant = {name: value for name, value in values.items() if value.strip()}, meant
        long = [(name, value) for name, value in self.values.items() if name in meant or not is_short(value)]
        self._long = sorted(long, key=lambda item: -len(item[1]))

    def text(self, written: str, labels: Collection[str] = ()) -> str:
        """Parameterises a template that will be typed, where case and white space count."""
        parts = template.split(written)
        if len(parts) == 1 and isinstance(parts[0], str) and (names := names_for(parts[0], self.values, labels)):
            return template.reference(names[0])
        return template.join(self._replace_values(parts, lambda value: [value]))

    def label(self, shown: str) -> list[Part]:
        """Parameterises a text that a page shows, which is compared without regard to case."""
        if names := [name for name, value in self.values.items() if fold(value) == fold(shown)]:
            return [Expression(min(names, key=lambda name: self.values[name] != shown))]
        return self._replace_values([shown], lambda value: [squeeze(value)])

    def url(self, written: str, typed: Collection[str] = ()) -> str:
        """Parameterises an address.

        `typed` holds the texts that go into fields. Such a word is in /admin/ by chance, and not as a parameter.
        """
        parts = list(template.split(written))
        if not parts or not isinstance(first := parts[0], str):
            return written
        for name, value in self._long:
            rest = first.removeprefix(value)
            is_base_url = _ORIGIN.match(value) and first.startswith(value)
            if is_base_url and (value.endswith("/") or rest[:1] in ("", "/", "?", "#")):
                return template.join([Expression(name), *self.address([rest, *parts[1:]])])
        origin = found[0] if (found := _ORIGIN.match(first)) else ""
        if (area := re.match(r"/([a-z]+)(?=/)", first[len(origin) :])) and area[1] in typed:
            origin += area[0]
        return template.join([origin, *self.address([first[len(origin) :], *parts[1:]])])

    def address(self, parts: list[Part]) -> list[Part]:
        """Parameterises what follows a URL's host."""
        result: list[Part] = []
        for part in parts:
            for index, piece in enumerate(re.split(r"([?&][^=&#]+=[^&#]*)", part) if isinstance(part, str) else [part]):
                if isinstance(piece, str) and index % 2:
                    result += self._query(*piece.split("=", 1))
                else:
                    result += self._path(piece)
        return result

    def names_in(self, shown: str) -> list[str]:
        """Lists the names whose values are in a text of the page."""
        return [part.source for part in self.label(shown) if isinstance(part, Expression)]

    def mentions(self, shown: str) -> bool:
        return bool(self.names_in(shown))

    def _query(self, key: str, encoded: str) -> list[Part]:
        value = unquote_plus(encoded)
        names = names_for(value, self.values, [key])
        is_its_key = names and (snake_case(names[0]) in snake_case(key).split("_") or key[1:] in ("id", "q"))
        if names and (is_its_key or not is_short(value)):
            return [f"{key}=", Expression(names[0])]
        return [f"{key}=", *self._replace_values([encoded], _encodings)]

    def _path(self, piece: Part) -> list[Part]:
        result = self._replace_values([piece], _encodings)
        for name, value in self.values.items():
            # A short value counts only as a whole segment: after its own name (/orders/7), or anywhere if it is an id.
            named = r"[^/]*" if re.search(r"(?:^|_)(?:id|no|number)$", snake_case(name)) else rf"{re.escape(name)}e?s?"
            pattern = rf"(?i)^(.*/{named}/){re.escape(value)}(?=[/?#]|$)(.*)$"
            if is_short(value) and result and isinstance(result[-1], str) and (found := re.match(pattern, result[-1])):
                result[-1:] = [found[1], Expression(name), found[2]]
        with_slashes = {
            name for name, value in self._long if isinstance(piece, str) and "/" in value and value in piece
        }
        return [
            Expression(f"{part.source} | safe")
            if isinstance(part, Expression) and part.source in with_slashes
            else part
            for part in result
        ]

    def _replace_values(self, parts: Collection[Part], spellings: Callable[[str], list[str]]) -> list[Part]:
        """Replaces each long value, in any of its spellings, with its name."""
        result = list(parts)
        for name, value in self._long:
            options = [
                each for each in spellings(value) if any(isinstance(part, str) and each in part for part in result)
            ]
            if not options:
                continue
            pattern = re.compile("|".join(map(whole_words, options)))
            result = [each for part in result for each in _with_name(part, pattern, name) if each]
        return result


def _with_name(part: Part, value: re.Pattern[str], name: str) -> list[Part]:
    if isinstance(part, Expression):
        return [part]
    first, *others = value.split(part)
    parts: list[Part] = [first]
    for piece in others:
        parts += [Expression(name), piece]
    return parts


def whole_words(text: str) -> str:
    """Gives a regex for the text where it is no part of a longer word, or of a longer number such as 1000.50."""
    start = r"(?:(?<![A-Za-z0-9])|(?<=%[0-9A-F]{2}))" if re.match(r"[A-Za-z0-9]", text) else ""
    end = r"(?![A-Za-z0-9])" if re.search(r"[A-Za-z0-9]$", text) else ""
    if re.fullmatch(r"[\d.,]+", text):
        start, end = start + r"(?<!\d[.,:-])", end + r"(?![.,:-]\d)"
    return start + re.escape(text) + end


def _encodings(value: str) -> list[str]:
    return [
        value,
        quote(value, safe="", errors="replace"),
        quote(value, errors="replace"),
        quote_plus(value, errors="replace"),
    ]
