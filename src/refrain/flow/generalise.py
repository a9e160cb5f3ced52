"""Turns what a page showed into a pattern that will hold for new values, on another day, and after earlier runs."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import dataclass
from urllib.parse import unquote, urlsplit

from refrain.flow import respelling, template
from refrain.flow.parameterise import Parameteriser, is_short
from refrain.flow.pattern import escape_stars
from refrain.flow.template import Expression, Part
from refrain.lexicon.text import squeeze
from refrain.lexicon.volatile import AMOUNT, GIVEN_NAME, MOMENT, NUMBER, TOKEN

_ANY = "\0"  # stands for a wildcard until the text's own stars have been escaped
_QUOTED = re.compile(r"“[^”]*”|\"[^\"]*\"|「[^」]*」|«[^»]*»|„[^“”]*[“”]|(?<!\w)['‘][^'’]*['’](?!\w)")
_MAIL_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
_SECRET = re.compile(r"\[secret:\w+\]")
_FILE_PATH = re.compile(r"(?!\w+://).*[/\\]([^/\\]+)(\.[A-Za-z]\w{0,7})")
_FILE_NAME = re.compile(r"(?:.*[/\\])?([^/\\]+)\.[A-Za-z]\w{0,7}")
_LIST = re.compile(r"(?<=[\[(])[^\[\]()]+, [^\[\]()]+(?=[\])])")
_LONGEST = 160


@dataclass(frozen=True)
class Generaliser:
    parameteriser: Parameteriser
    data: Collection[str] = ()  # texts that belong to the current record, or that the job changes

    def message(self, shown: str) -> str:
        """Every number becomes a wildcard. So does whatever is quoted, once the job depends on a value."""
        return self._pattern(shown, numbers=True, quotes=bool(self.parameteriser.values))

    def heading(self, shown: str, *, numbers: bool) -> str:
        """Unless `numbers` is set, a number that names something ("Invoice 7", "Step 2") stays."""
        return self._pattern(shown, numbers=numbers, quotes=False)

    def literal(self, shown: str) -> str:
        """Replaces the parameters, and adds no wildcards."""
        parts = self.parameteriser.label(squeeze(shown))
        return _as_pattern(parts)

    def address(self, url: str, *, made_from: Collection[str] = ()) -> str:
        """Gives a pattern for the path, and for a route after `#/`.

        The values named in `made_from` were typed. A site makes its own slug of those, so they become wildcards.
        """
        split = urlsplit(url)
        route = f"#{split.fragment}" if split.fragment[:1] in ("/", "!") else ""
        path = (split.path or "/").partition(";")[0] + route
        segments = []
        for segment in unquote(path.partition("?")[0]).split("/"):
            parts = self.parameteriser.label(segment) if not is_short(segment) else [segment]
            names = {part.source for part in parts if isinstance(part, Expression)}
            rest = "".join(part for part in parts if isinstance(part, str))
            generated = (
                re.search(r"\d", re.sub(r"^v\d+$", "", rest)) or self._with_wildcards(rest, numbers=False) != rest
            )
            generated = generated or _is_a_token(rest) or self._is_a_slug(rest)
            if generated or names & set(made_from) or self._is_ambiguous(names):
                segments.append("*")
            else:
                segments.append(_as_pattern(parts))
        return "/".join(segments)

    def _pattern(self, shown: str, *, numbers: bool, quotes: bool) -> str:
        text = _without_file_lists(squeeze(shown), self.parameteriser.values.values())
        parts: list[Part] = []
        labelled = self.parameteriser.label(text)
        quoted = [self.parameteriser.values[part.source] for part in labelled if isinstance(part, Expression)]
        for part in labelled:
            if isinstance(part, Expression):
                parts.append(_ANY if self._is_ambiguous({part.source}) else part)
            else:
                parts.append(self._with_wildcards(_without_file_names(part, quoted), numbers=numbers))
        written = _as_pattern(parts)
        if quotes:
            written = _QUOTED.sub(lambda quote: quote[0] if "{{" in quote[0] else _ANY, written)
        written = re.sub(rf"{_ANY}(?:[\s,./:-]*{_ANY})*", _ANY, written)
        written = re.sub(
            rf"(?<={_ANY} )([a-z]{{3,}}?)(?:e?s|ies|y)?\b", lambda noun: _singular_or_plural(noun, text), written
        )
        if len(written) > _LONGEST and "{{" not in written[_LONGEST - 40 :]:
            written = written[:_LONGEST].rpartition(" ")[0].rstrip(_ANY) + _ANY
        says_something = "{{" in written or len(re.sub(r"[\W_]", "", written)) >= 2
        return written.replace(_ANY, "*") if says_something else ""

    def _is_a_slug(self, segment: str) -> bool:
        """Whether it is made of some words of a value, as where a site drops the small ones or the last."""
        words = re.findall(r"[^\W_]+", respelling.plain(segment))
        short = [
            respelling.plain(each)
            for each in self.parameteriser.values.values()
            if len(each) <= _LONGEST and "/" not in each
        ]
        return len(words) > 1 and any(all(word in value for word in words) for value in short)

    def _is_ambiguous(self, names: Collection[str]) -> bool:
        """Says whether a value is a secret, or has two names so that there is no telling which the page showed."""
        values = list(self.parameteriser.values.values())
        return any(
            values.count(self.parameteriser.values[name]) > 1 or _SECRET.match(self.parameteriser.values[name])
            for name in names
        )

    def _with_wildcards(self, text: str, *, numbers: bool) -> str:
        text = _SECRET.sub(_ANY, text)
        for known in sorted((*self.data, *self.parameteriser.values.values()), key=len, reverse=True):
            if len(known) > 1 and not (is_short(known) and known.isdecimal()):
                text = respelling.replace_value(text, known, _ANY, numbered=True)
        for value in self.parameteriser.values.values():
            # The value "Approve" comes back as "approved", and "site plan.png" as the title "site plan".
            if re.fullmatch(r"[A-Za-z]{4,}", value):
                text = re.sub(rf"(?i)\b{re.sub('[ey]$', '', value)}\w?(?:ed|ied)\b", _ANY, text)
            elif file := re.fullmatch(r"([^/\\@]{3,})\.[A-Za-z]\w{1,4}", value):
                text = respelling.replace_value(text, file[1], _ANY)
        text = _MAIL_ADDRESS.sub(_ANY, text) if numbers else text
        text = GIVEN_NAME.sub(rf"\1{_ANY}", text)
        for volatile in (MOMENT, TOKEN, NUMBER if numbers else AMOUNT):
            text = volatile.sub(_ANY, text)
        return text


def _without_file_names(text: str, values: Collection[str]) -> str:
    """A title that has a file's whole path may have its name as well, with or without the extension."""
    for path in filter(None, map(_FILE_PATH.fullmatch, values)):
        text = re.sub(rf"(?<!\w){re.escape(path[1])}(?:{re.escape(path[2])})?(?!\w)", _ANY, text)
    return text


def _without_file_lists(text: str, values: Collection[str]) -> str:
    """A title may list the names of its files, as in "[report, terms]". Another file may be sorted to another place."""
    stems = {file[1] for file in map(_FILE_NAME.fullmatch, values) if file}
    return _LIST.sub(lambda names: _ANY if stems & set(names[0].split(", ")) else names[0], text)


def _is_a_token(segment: str) -> bool:
    """Whether a part of a path with no digit is random all the same: it changes case more often than words do."""
    changes = len(re.findall("[a-z][A-Z]|[A-Z]{2}[a-z]", segment))
    return changes >= 2 and changes >= len(segment) / (5 if len(segment) >= 16 else 4)


def _as_pattern(parts: Collection[Part]) -> str:
    return template.join([escape_stars(part) if isinstance(part, str) else part for part in parts])


def _singular_or_plural(noun: re.Match[str], original: str) -> str:
    """After a count, "1 group" may be "2 groups" next time."""
    counted = re.search(rf"(?<![\w#-])\d+ {re.escape(noun[0])}\b", original)
    is_noun = not noun[0].endswith("ed") and noun[0] not in ("has", "was", "and", "for", "from", "with", "successfully")
    return noun[1] + _ANY if counted and is_noun else noun[0]
