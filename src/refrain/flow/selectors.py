"""Puts values into CSS selectors and XPaths so that they stay text, and lifts recorded values out of them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from refrain.flow import template
from refrain.flow.parameterise import is_short, whole_words
from refrain.flow.template import Expression, Part

_HOLE = "\0"  # stands for an expression while the selector around it is read
_STRINGS = {
    "css": re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|\\.""", re.DOTALL),
    "xpath": re.compile(r"""("[^"]*"|'[^']*')"""),
}
_CSS_NAME = re.compile(r"(?:[#.]|=\s*)(?:[\w-]|\\.)+")  # an id, a class, or an attribute's value with no quotes


def render_selector(kind: str, written: str, values: template.Values) -> str:
    """`kind` is "css" or "xpath". A value may stand inside quotes, by itself, or in a CSS id or class."""
    evaluated = list(template.evaluated(written, values))
    if all(isinstance(part, str) for part, _ in evaluated):
        return "".join(text for _, text in evaluated)
    texts = iter([text for part, text in evaluated if isinstance(part, Expression)])
    outline = "".join(text if isinstance(part, str) else _HOLE for part, text in evaluated)
    return "".join(
        _filled_string(kind, piece, texts) if is_string else _filled_syntax(kind, piece, texts)
        for piece, is_string in _pieces(kind, outline)
    )


def lift_values(kind: str, written: str, values: Mapping[str, str]) -> str:
    """Replaces each value with its name where it is a string or whole words of one, or of a CSS id or class."""
    if template.names(written):
        return written  # its author has said where they go
    parts: list[Part] = []
    for piece, is_string in _pieces(kind, template.render(written, {})):
        if is_string:
            parts += [piece[0], *_lifted(piece[1:-1], values, kind == "css", inside_name=False), piece[0]]
        elif kind == "css":
            for index, text in enumerate(re.split(f"({_CSS_NAME.pattern})", piece)):
                parts += [text[0], *_lifted(text[1:], values, True, inside_name=True)] if index % 2 else [text]
        else:
            parts.append(piece)
    return template.join(parts)


def _pieces(kind: str, selector: str) -> Iterator[tuple[str, bool]]:
    """Yields the selector's strings, with their quotes, and what is between them. Each says if it is a string."""
    at = 0
    for found in _STRINGS[kind].finditer(selector):
        if found[1]:
            yield from ((selector[at : found.start()], False), (found[1], True))
            at = found.end()
    yield selector[at:], False


def _filled_string(kind: str, string: str, texts: Iterator[str]) -> str:
    if _HOLE not in string:
        return string
    if kind == "xpath":
        return _xpath_string(re.sub(_HOLE, lambda _: next(texts), string[1:-1]))
    return re.sub(_HOLE, lambda _: _in_css_string(next(texts), string[0]), string)


def _filled_syntax(kind: str, syntax: str, texts: Iterator[str]) -> str:
    def spelled(hole: re.Match[str]) -> str:
        text, before, after = next(texts), syntax[: hole.start()], syntax[hole.end() :]
        brackets = before.rstrip()[-1:] + after.lstrip()[:1]
        if kind == "xpath" and brackets == "[]":  # there, any text would be true of every element
            return text if re.fullmatch("[0-9]+", text) else "false()"
        if kind == "xpath":
            return _xpath_string(text)
        if brackets == "()" and re.fullmatch("[0-9]+", text):
            return text
        if re.search(rf"[\w#.{_HOLE}-]$", before) or re.match(rf"[\w{_HOLE}-]", after):
            return _in_css_name(text, starts=not re.search(r"\w-*$", before))
        return '"' + _in_css_string(text, '"') + '"'

    return re.sub(_HOLE, spelled, syntax)


def _xpath_string(text: str) -> str:
    """XPath has no escapes, so a text with both kinds of quote is joined from pieces."""
    if quote := next((each for each in "\"'" if each not in text), ""):
        return quote + text + quote
    return 'concat("' + text.replace('"', '", \'"\', "') + '")'


def _in_css_string(text: str, quote: str) -> str:
    return _escaped(text, lambda _, character: character in (quote, "\\"))


def _in_css_name(text: str, *, starts: bool) -> str:
    def is_syntax(at: int, character: str) -> bool:
        is_plain = character.isalpha() or character == "_" or not character.isascii()
        return not (is_plain or ((at or not starts) and (character.isdigit() or character == "-")))

    return _escaped(text, is_syntax, by_code=True)


def _escaped(text: str, is_syntax: Callable[[int, str], bool], *, by_code: bool = False) -> str:
    def spelled(at: int, character: str) -> str:
        if character < " " or (by_code and is_syntax(at, character)):
            return f"\\{ord(character):06x} "
        return f"\\{character}" if is_syntax(at, character) else character

    return "".join(spelled(*each) for each in enumerate(text))


def _lifted(text: str, values: Mapping[str, str], escapes: bool, *, inside_name: bool) -> list[Part]:
    """A short value counts only as the whole text, or as the end of a name such as `page-2`."""
    parts: list[Part] = [text]
    for name, value in sorted(values.items(), key=lambda item: -len(item[1])):
        spelled = "".join(r"\\?" * (escapes and not each.isalnum()) + re.escape(each) for each in value)
        if is_short(value):
            pattern = rf"(?:^|(?<=[A-Za-z][-_])){spelled}$" if inside_name else f"^{spelled}$"
        else:
            pattern = whole_words(value).replace(re.escape(value), spelled)
        parts = [each for part in parts for each in _with_name(part, pattern, name)]
    return parts


def _with_name(part: Part, pattern: str, name: str) -> Iterator[Part]:
    first, *others = re.split(pattern, part) if isinstance(part, str) else (part,)
    yield first
    for piece in others:
        yield from (Expression(name), piece)
