"""Compares what OCR read with what was asked for, and takes a description apart into a label and a row."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import dataclass

from refrain.errors import Code, RefrainError
from refrain.lexicon.text import CJK, fold, squeeze, tidy

# Arrows, bullets and boxes are how OCR spells the icon beside a label. Signs and currencies carry meaning, and stay.
_ORNAMENT = r"[\s|_~^•·›»‹«✓✔\u2190-\u21ff\u2500-\u27bf\u2b00-\u2bff\U0001f300-\U0001faff]"
_TRIMMED = re.compile(rf"^{_ORNAMENT}+|(?:{_ORNAMENT}|[.。])+$")
# Too slight for OCR to read the same way twice: a comma or a stop after a word, and the chevrons of a trail.
_SLIGHT = re.compile(r"(?<=[^\W\d])(?:[,.] | ?[>›»] ?)(?=[^\W\d])")
_SAME_SHAPE = str.maketrans("I|O–—−", "ll0---")
NOUNS = r"button|link|tab|icon|menu item|menu|item|option|text box|text field|input box|field|input|box|label|value"
_QUOTED = re.compile(r'"([^"]+)"|“([^”]+)”|「([^」]+)」|(?<!\w)\'([^\']+)\'(?!\w)')
_IN_ROW = (
    re.compile(r"(?P<label>.+?) (?:in|on|of|for) (?:the )?row (?:of|for|with) (?P<row>.+)", re.IGNORECASE),
    re.compile(r"(?P<label>.+?) (?:in|on) (?:the )?(?P<row>.+?)(?:'s|’s)? row", re.IGNORECASE),
    re.compile(r"(?P<label>.+?) (?:in|on) (?P<row>row .+)", re.IGNORECASE),
    re.compile(r"(?P<label>.+?) (?:next to|beside) (?P<row>.+)", re.IGNORECASE),
    re.compile(r"在?(?P<row>.+?) ?(?:所在|这一|那一|这|那|一)?行(?:中的|里的|的) ?(?P<label>.+)"),
)


@dataclass(frozen=True)
class LabelQuery:
    label: str
    row: str = ""


def bare(text: str) -> str:
    """Returns the text without spaces, and without the ornaments that OCR reads at its ends."""
    text = tidy(unicodedata.normalize("NFKC", text))
    return (tidy(_TRIMMED.sub("", text)) or text).replace(" ", "")


def agrees(read: str, wanted: str) -> bool:
    """Compares whole labels.

    It forgives spaces, case and letters that fonts draw alike, but never a different digit.
    """
    return _is_alike(read, wanted) or _is_alike(_SLIGHT.sub(" ", read), _SLIGHT.sub(" ", wanted))


def _is_alike(read: str, wanted: str) -> bool:
    one, other = bare(read), bare(wanted)
    return bool(one) and (fold(one) == fold(other) or one.translate(_SAME_SHAPE) == other.translate(_SAME_SHAPE))


def is_word(text: str) -> bool:
    """Says whether the text has two or more letters or digits. OCR reads most icons as one character."""
    return sum(map(str.isalnum, text)) >= 2


def aspect_ratio(text: str) -> float:
    """Estimates how many times as wide as tall the text is drawn."""
    return sum(1.05 if re.match(f"[{CJK}]", character) else 0.65 for character in squeeze(text))


def parse_description(description: str, row: str = "") -> list[LabelQuery]:
    """Returns what a description may ask for, the most literal reading first.

    For example, `Add item` is tried as a label before it is tried as the item `Add`.
    """
    description = squeeze(description)
    if not description:
        raise RefrainError(Code.INVALID_INPUT, "The description is empty.", "Give the target's label, such as Save.")
    found = [LabelQuery(label, row) for label in _labels(description)]
    if match := next(filter(None, (pattern.fullmatch(description) for pattern in _IN_ROW)), None):
        found += [LabelQuery(label, row or _unquoted(match["row"])) for label in _labels(match["label"])]
    return list(dict.fromkeys(found))


def _labels(words: str) -> list[str]:
    """Drops only articles and the kind of control. Any other word may narrow the target, and has to match."""
    named = re.fullmatch(rf"(?:the )?(?:{NOUNS}) (?:labell?ed|named|called|that says) (.+)", words, re.IGNORECASE)
    core = re.sub(rf"^the | (?:{NOUNS})$|(?:按钮|链接|图标|输入框|文本框|菜单)$", "", words, flags=re.IGNORECASE)
    without_article = re.sub("^the ", "", words, flags=re.IGNORECASE)
    return [label for label in (words, without_article, _unquoted(named[1] if named else core)) if label]


def _unquoted(words: str) -> str:
    match = _QUOTED.fullmatch(words.strip())
    return match[match.lastindex or 0] if match else words.strip()
